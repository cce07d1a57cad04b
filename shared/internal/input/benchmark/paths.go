package benchmark

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/tula-eval/tula/shared/internal/input"
	"github.com/tula-eval/tula/shared/internal/input/format"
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
	// Source is a file or a pattern, or is empty.
	Source string
	// Predictions has a file, a zip, a folder or a pattern for each system, perhaps
	// after NAME=. A pattern that holds {system} stands for several.
	Predictions []string
}

// Open finds the references, and lays the given settings over those of a folder.
// The side files that those settings name are paths in the file system too.
func (p Paths) Open(task string, given settings.Settings) (b *Benchmark, err error) {
	over := Overrides{Settings: given, Resources: map[string]input.File{}}
	if p.Source != "" && !isPattern(p.Source) {
		file, err := p.File(p.Source)
		if over.Source = &file; err != nil {
			return nil, err
		}
	}
	for _, kind := range resourceKinds {
		if _, name := cutColumns(kind, *resourceSetting(&given, kind)); name != "" && !isPattern(name) {
			if over.Resources[kind], err = p.File(name); err != nil {
				return nil, err
			}
		}
	}
	switch folder := slices.IndexFunc(p.References, p.IsFolder); {
	case folder >= 0 && len(p.References) > 1:
		return nil, problem.Errorf(problem.BadSettings, "%s is a benchmark's folder, so it must be the only references that are given", p.References[folder])
	case folder >= 0:
		b, err = p.openFolder(task, over)
	default:
		b, err = p.openFiles(task, over)
	}
	if err != nil {
		return nil, err
	}
	p.findLonePage(b)
	b.paths = p.ownPaths(given)
	return b, cmp.Or(p.findSideFiles(b, given), p.checkNames())
}

func (p Paths) openFolder(task string, over Overrides) (*Benchmark, error) {
	dir := p.References[0]
	info, err := fs.Stat(p.FS, path.Clean(dir))
	if err != nil {
		return nil, err
	}
	folder := Folder{Task: task, Name: info.Name(), Place: dir, Pages: true}
	folder.Files, err = p.walk(dir, "", 0)
	top := layoutOf(namesOf(folder.Files), settings.Settings{})
	if err == nil && (top.named() == nil || top.settings != "") {
		folder.Files, err = p.walk(dir, "", maxDepth)
	}
	if err != nil {
		return nil, err
	}
	b, err := Open(folder, over)
	if cause := problem.As(err); cause != nil && strings.HasSuffix(cause.Message, subfolderAdvice) && !input.TakesPages(task, "") {
		err = problem.Errorf(cause.Code, "%s, or name the files by a pattern, as in --ref '%s'. If each file is one segment, use --format whole",
			cause, path.Join(dir, partMark+".txt"))
	}
	return b, err
}

// openFiles opens a benchmark that is not a folder.
func (p Paths) openFiles(task string, over Overrides) (b *Benchmark, err error) {
	b = &Benchmark{Task: task, parts: []partFiles{{}}}
	switch {
	case slices.ContainsFunc(p.References, isPattern):
		b.parts, err = p.findParts(input.TakesPages(task, over.Settings.Format))
	case len(p.References) == 0 && slices.ContainsFunc(p.Predictions, isPattern):
		b.parts, err = p.partsOfPredictions()
	default:
		for _, name := range p.References {
			file, err := p.find(name, problem.NoReferences)
			if err != nil {
				return nil, err
			}
			b.parts[0].References = append(b.parts[0].References, file)
		}
		err = b.unpack(over.Settings, false)
	}
	if err != nil {
		return nil, err
	}
	return b, b.override(over)
}

// findLonePage handles references that are one page or recording. They read as an
// ordinary file, unless the first system is a folder with one file of the same name.
func (p Paths) findLonePage(b *Benchmark) {
	references := b.parts[0].References
	if b.HasParts() || len(references) != 1 || references[0].Members != nil || len(p.Predictions) == 0 {
		return
	}
	page := references[0]
	page.Name = path.Base(page.Name)
	if _, first := p.cutName(p.Predictions[0]); p.IsFolder(first) {
		if files, _ := p.walk(first, "", maxDepth); len(files) == 1 && format.Stem(path.Base(files[0].Name)) == format.Stem(page.Name) {
			references[0] = input.File{Name: references[0].Name, Members: []input.File{page}}
		}
	}
}

// Name is what results and messages call a file or a folder. It is the last step
// of the path, as in the bucket, unless another input ends with the same step.
// A system that was given as NAME=PATH has that name.
func (p Paths) Name(name string) string {
	if given, _ := p.cutName(name); given != "" {
		return given
	}
	base := path.Base(name)
	for _, other := range slices.Concat(p.References, p.Predictions, []string{p.Source}) {
		if _, other = p.cutName(other); other != "" && path.Base(other) == base && path.Clean(other) != path.Clean(name) {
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
