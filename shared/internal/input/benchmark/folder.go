package benchmark

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/tula-eval/tula/shared/internal/input"
	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/internal/settings"
	"github.com/tula-eval/tula/shared/internal/task"
)

// maxParts limits the size of a result and of a leaderboard.
const maxParts = 1000

// Folder is a benchmark's folder, on a disk or in the bucket.
type Folder struct {
	Task, Name string
	// Place is what messages call the folder.
	Place string
	// Files are named by their paths inside the folder. The [Used] ones are enough.
	Files []input.File
	// segmentFiles allows references that are a file for each page or recording.
	// In the bucket those come as a zip.
	segmentFiles bool
}

// Open reads a folder's settings, and finds its references or its parts.
func Open(folder Folder, over Overrides) (*Benchmark, error) {
	b := &Benchmark{Task: folder.Task, Name: folder.Name}
	root := newDirectory(folder.Files)
	var err error
	if b.Stored, err = root.readSettings(); err != nil {
		return nil, err
	}
	var equivalents *input.File
	if name := b.Stored.Equivalents; name != "" {
		if slices.Contains(root.used(), name) {
			equivalents = root.file(name)
		} else if over.Equivalents == nil {
			return nil, problem.Errorf(problem.BadSettings,
				`%s: benchmark.json gives %.80q as "equivalents", and no such file is beside it; add the file, with a name such as equivalents.tsv`, folder.Place, name)
		}
		root = newDirectory(slices.DeleteFunc(slices.Clone(folder.Files), func(f input.File) bool { return f.Name == name }))
	}
	folder.segmentFiles = folder.segmentFiles && takesFolders(folder.Task, cmp.Or(over.Settings.Format, b.Stored.Format))
	if root.chosen() == nil {
		b.parts, err = folder.openParts(root)
	} else if root.layout.references == nil && root.hasParts() {
		b.hint = fmt.Sprintf(". The benchmark's references are %s, so its subfolders are not parts; move that away if they should be", list(root.chosen()))
	}
	if b.parts == nil && err == nil {
		b.whole, err = root.references(folder.Name, folder.segmentFiles)
	}
	if err != nil {
		return nil, problem.At(folder.Place, err)
	}
	return b, b.override(over, equivalents)
}

// takesFolders reports whether each file of a folder may be read as one segment.
// In translation a file is more likely to be a language.
func takesFolders(taskName, format string) bool {
	return taskName == task.ASR || taskName == task.OCR || strings.Contains(strings.ToLower(format), "whole")
}

// openParts returns nil if no subfolder is a part. A source that is beside the
// subfolders serves each part that has none of its own.
func (f Folder) openParts(root directory) (parts []references, err error) {
	folders := subfolders(slices.Collect(maps.Keys(root.files)))
	shared := sync.OnceValues(func() (*input.File, error) {
		source, err := root.source()
		if source != nil {
			*source = input.Reusable(*source)
		}
		return source, err
	})
	for _, name := range slices.Sorted(maps.Keys(folders)) {
		if !layoutOf(folders[name]).isPart() {
			continue
		}
		var files []input.File
		for _, inside := range folders[name] {
			file := root.files[name+"/"+inside]
			file.Name = inside
			files = append(files, file)
		}
		part, err := openPart(name, files, f.segmentFiles)
		if err == nil && part.source == nil {
			part.source, err = shared()
		}
		if err != nil {
			return nil, err
		}
		if parts = append(parts, part); len(parts) > maxParts {
			return nil, errTooManyParts
		}
	}
	return parts, nil
}

var errTooManyParts = problem.Errorf(problem.TooLarge, "the benchmark is over the limit of 1,000 parts; to score many small groups, use --by")

// openPart keeps an error in the part's own files in the part, so that the other
// parts can still be scored. It returns only transient errors.
func openPart(name string, files []input.File, segmentFiles bool) (references, error) {
	d := newDirectory(files)
	d.prefix = name + "/"
	own, err := d.readSettings()
	if err == nil {
		err = problem.At(d.prefix+d.settings, own.CheckPart())
	}
	var part references
	if err == nil {
		part, err = d.references(name, segmentFiles)
	}
	if part.name, part.own, part.err = name, own, problem.As(err); part.err != nil {
		err = nil
	}
	return part, err
}

// directory is a benchmark's folder or a part's, with its files sorted by use.
type directory struct {
	layout
	files map[string]input.File
	// prefix goes in front of the files' names in messages and results.
	prefix string
}

func newDirectory(files []input.File) directory {
	d := directory{files: make(map[string]input.File, len(files))}
	for _, file := range files {
		d.files[file.Name] = file
	}
	d.layout = layoutOf(slices.Collect(maps.Keys(d.files)))
	return d
}

func (d directory) hasParts() bool {
	for _, inside := range subfolders(slices.Collect(maps.Keys(d.files))) {
		if layoutOf(inside).isPart() {
			return true
		}
	}
	return false
}

// file returns nil for an empty name.
func (d directory) file(name string) *input.File {
	file, ok := d.files[name]
	if !ok {
		return nil
	}
	file.Name = d.prefix + name
	return &file
}

func (d directory) readSettings() (settings.Settings, error) {
	return input.ReadSettings(d.file(d.settings), d.file(d.params))
}

func (d directory) source() (*input.File, error) {
	switch len(d.sources) {
	case 0:
		return nil, nil
	case 1:
		return d.file(d.sources[0]), nil
	}
	return nil, problem.Errorf(problem.BadSettings,
		"any of %s could be the sources; keep one file whose name starts with src or source", list(d.sources))
}

// references finds the references and the sources. If no file is the references
// and segmentFiles is set, each file is one segment.
func (d directory) references(name string, segmentFiles bool) (r references, err error) {
	if d.chosen() == nil && segmentFiles {
		if members := d.segmentFiles(); members != nil {
			return references{files: []input.File{{Name: name, Members: members}}}, nil
		}
	}
	if d.chosen() == nil {
		return r, d.noReferences()
	}
	for _, name := range d.chosen() {
		r.files = append(r.files, *d.file(name))
	}
	r.source, err = d.source()
	return r, err
}

func (d directory) segmentFiles() (members []input.File) {
	for _, name := range slices.Sorted(maps.Keys(d.files)) {
		isPage := strings.EqualFold(path.Ext(name), ".html") // hOCR
		if name != d.settings && name != d.params && (isPage || !isDocument(name)) {
			members = append(members, d.files[name])
		}
	}
	return members
}
