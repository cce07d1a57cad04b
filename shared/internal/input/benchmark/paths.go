package benchmark

import (
	"errors"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"

	"github.com/tula-eval/tula/shared/internal/input"
	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/internal/settings"
)

// maxDepth ends a walk that follows a link to one of its own folders.
const maxDepth = 16

// Paths names the files of one run in a file system. Paths use slashes.
type Paths struct {
	FS fs.FS
	// References is any number of files, any number of patterns, or one folder.
	References []string
	// Source is a file or a pattern, and Equivalents a file. Both may be empty.
	Source, Equivalents string
	// Predictions has a file, a zip, a folder or a pattern for each system.
	Predictions []string
}

// Open finds the references, and lays the given settings over those of a folder.
func (p Paths) Open(task string, settings settings.Settings) (b *Benchmark, err error) {
	over := Overrides{Settings: settings}
	if !isPattern(p.Source) {
		if over.Source, err = p.optional(p.Source); err != nil {
			return nil, err
		}
	}
	if over.Equivalents, err = p.optional(p.Equivalents); err != nil {
		return nil, err
	}
	switch folder := slices.IndexFunc(p.References, p.IsFolder); {
	case folder >= 0 && len(p.References) > 1:
		return nil, problem.Errorf(problem.BadSettings, "%s is a benchmark's folder, so it must be the only references that are given", p.References[folder])
	case folder >= 0:
		b, err = p.openFolder(task, over)
	default:
		b = &Benchmark{Task: task}
		if err = p.findReferences(b, settings.Format); err == nil {
			err = b.override(over, nil)
		}
	}
	if err == nil && isPattern(p.Source) {
		err = p.findSources(b)
	}
	if err == nil && len(p.Predictions) > 1 {
		b.whole.keep()
		for i := range b.parts {
			b.parts[i].keep()
		}
	}
	return b, err
}

func (p Paths) openFolder(task string, over Overrides) (*Benchmark, error) {
	dir := p.References[0]
	info, err := fs.Stat(p.FS, path.Clean(dir))
	if err != nil {
		return nil, err
	}
	folder := Folder{Task: task, Name: info.Name(), Place: dir, segmentFiles: true}
	if folder.Files, err = p.walk(dir, "", 0); err == nil && !HasNamedReferences(namesOf(folder.Files)) {
		folder.Files, err = p.walk(dir, "", maxDepth)
	}
	if err != nil {
		return nil, err
	}
	b, err := Open(folder, over)
	if cause := problem.As(err); cause != nil && cause.Code == problem.BadSettings && len(layoutOf(namesOf(folder.Files)).others) > 1 && !takesFolders(task, "") {
		err = problem.Errorf(cause.Code, "%s, or name the files by a pattern, as in --ref '%s'. If each file is one segment, use --format whole",
			cause.Message, path.Join(dir, placeholder+".txt"))
	}
	return b, err
}

func (p Paths) findReferences(b *Benchmark, format string) error {
	switch {
	case slices.ContainsFunc(p.References, isPattern):
		return p.findParts(b, takesFolders(b.Task, format))
	case len(p.References) == 0 && slices.ContainsFunc(p.Predictions, isPattern):
		return p.partsOfPredictions(b)
	}
	for _, name := range p.References {
		file, err := p.find(name, problem.NoReferences)
		if err != nil {
			return err
		}
		b.whole.files = append(b.whole.files, file)
	}
	return nil
}

// Find returns the predictions that one of p.Predictions names.
func (p Paths) Find(b *Benchmark, name string) (input.File, error) {
	if !isPattern(name) {
		return p.find(name, problem.NotFound)
	}
	if !b.HasParts() {
		return input.File{}, problem.Errorf(problem.BadSettings,
			"%s holds %s, but the references have no parts; put %[2]s in the path of the references too", name, placeholder)
	}
	matches, err := p.expand(name, problem.NotFound)
	if err != nil {
		return input.File{}, err
	}
	// The matches become a folder with a subfolder for each part.
	folder := input.File{Name: p.Name(name)}
	for _, part := range slices.Sorted(maps.Keys(matches)) {
		for _, match := range matches[part] {
			file, err := p.find(match, problem.NotFound)
			if err != nil {
				return input.File{}, err
			}
			members := file.Members
			if file.Name = path.Base(match); members == nil {
				members = []input.File{file}
			}
			for _, m := range members {
				m.Name = part + "/" + m.Name
				folder.Members = append(folder.Members, m)
			}
		}
	}
	return folder, nil
}

// Name is what results and messages call a file or a folder. It is the last step
// of the path, as in the bucket, unless another input ends with the same step.
func (p Paths) Name(name string) string {
	base := path.Base(name)
	for _, other := range slices.Concat(p.References, p.Predictions, []string{p.Source}) {
		if other != "" && path.Base(other) == base && path.Clean(other) != path.Clean(name) {
			return name
		}
	}
	if info, err := fs.Stat(p.FS, path.Clean(name)); err == nil {
		return info.Name()
	}
	return base
}

// IsFolder reports whether a path names a folder.
func (p Paths) IsFolder(name string) bool {
	info, err := fs.Stat(p.FS, path.Clean(name))
	return err == nil && info.IsDir()
}

// File returns one file. It refuses a folder.
func (p Paths) File(name string) (input.File, error) {
	if p.IsFolder(name) {
		return input.File{}, problem.Errorf(problem.BadFormat, "%s is a folder; name a file in it", name)
	}
	return p.find(name, problem.NotFound)
}

// optional returns nil for an empty path.
func (p Paths) optional(name string) (*input.File, error) {
	if name == "" {
		return nil, nil
	}
	file, err := p.File(name)
	return &file, err
}

// find returns a file or a folder. absent is the code to give if it is not there.
func (p Paths) find(name string, absent problem.Code) (input.File, error) {
	info, err := fs.Stat(p.FS, path.Clean(name))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return input.File{}, problem.Errorf(absent, "%s: there is no such file; check the path", name)
	case errors.Is(err, fs.ErrInvalid):
		return input.File{}, problem.Errorf(absent, "%s is not a path inside the file system; give it without a leading / or ..", name)
	case err != nil:
		return input.File{}, err
	case !info.IsDir():
		return p.file(name, p.Name(name), info), nil
	}
	members, err := p.walk(name, "", maxDepth)
	return input.File{Name: p.Name(name), Members: append([]input.File{}, members...)}, err
}

func (p Paths) file(at, name string, info fs.FileInfo) input.File {
	file := input.File{Name: name, Open: func() (io.ReadCloser, error) { return p.FS.Open(path.Clean(at)) }}
	if info != nil && info.Mode().IsRegular() {
		file.Size = info.Size()
	}
	return file
}

// walk lists the files under a folder, down to the given depth, with prefix in
// front of their names. It follows links.
func (p Paths) walk(dir, prefix string, depth int) (files []input.File, err error) {
	entries, err := fs.ReadDir(p.FS, path.Clean(dir))
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		at, name := path.Join(dir, entry.Name()), prefix+entry.Name()
		if input.Skipped(name) && (!entry.IsDir() || input.Skipped(name+"/file")) {
			continue
		}
		info, err := fs.Stat(p.FS, at)
		switch {
		case err != nil: // a broken link matters only if it is opened
			files = append(files, p.file(at, name, nil))
		case !info.IsDir():
			files = append(files, p.file(at, name, info))
		case depth == 1:
			return nil, problem.Errorf(problem.TooLarge, "%s is more than %d folders deep; check for a link to a folder that holds it", at, maxDepth-1)
		case depth > 1:
			inside, err := p.walk(at, name+"/", depth-1)
			if err != nil {
				return nil, err
			}
			files = append(files, inside...)
		}
	}
	return files, nil
}

func namesOf(files []input.File) []string {
	names := make([]string, len(files))
	for i, file := range files {
		names[i] = file.Name
	}
	return names
}
