package benchmark

import (
	"cmp"
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/tula-eval/tula/shared/internal/input"
	"github.com/tula-eval/tula/shared/internal/input/format"
	"github.com/tula-eval/tula/shared/internal/input/join"
	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/internal/settings"
)

var errTooManyParts = problem.Errorf(problem.TooLarge, "the benchmark is over the limit of 1,000 parts; to score many small groups, use --by")

// Folder is a benchmark's folder, on a disk or in the bucket.
type Folder struct {
	Task, Name string
	// Place is what messages call the folder.
	Place string
	// Files are named by their paths inside the folder. The [Used] ones are enough.
	Files  []input.File
	Limits input.Limits
	// Pages allows references that are a file for each page or recording. In the bucket those come as a zip.
	Pages bool
}

// Open reads a folder's settings, and finds its references or its parts.
func Open(folder Folder, over Overrides) (*Benchmark, error) {
	b := &Benchmark{Task: folder.Task, Name: folder.Name, Limits: folder.Limits}
	root, err := openDirectory("", folder.Files, nil)
	if err != nil {
		return nil, err
	}
	b.Stored = root.own
	for kind := range over.Resources { // The file that it replaces need not be there.
		*resourceSetting(&root.own, kind) = ""
	}
	root.pages = folder.Pages && input.TakesPages(folder.Task, cmp.Or(over.Settings.Format, b.Stored.Format))
	b.parts, err = root.parts(folder.Name)
	if err == nil && !folder.Pages && b.parts[0].name == "" {
		b.parts[0].SecretName = root.named() == nil && len(root.others) == 1
	}
	if err == nil {
		err = b.unpack(over.Settings, true)
	}
	if err != nil {
		return nil, problem.At(folder.Place, err)
	}
	return b, b.override(over)
}

// unpack unpacks references that are one zip. If that holds a benchmark's folder, and not just
// one set of references, it opens the folder. Rules count only where the bucket reads them.
func (b *Benchmark) unpack(over settings.Settings, inFolder bool) error {
	outer := b.parts[0]
	if outer.name != "" || len(outer.References) != 1 || outer.References[0].Members != nil || !input.IsZip(outer.References[0].Name) {
		return nil
	}
	archive, err := b.Unpack(context.Background(), outer.References[0])
	if err != nil {
		return err
	}
	outer.References[0] = archive
	files, root := slices.Clone(archive.Members), input.Root(archive.Members)
	for i := range files {
		files[i].Name = files[i].Name[len(root):]
	}
	d, err := openDirectory("", files, nil)
	if err != nil {
		return problem.At(archive.Name, err)
	}
	d.pages = input.TakesPages(b.Task, cmp.Or(over.Format, b.Stored.Format, d.own.Format))
	// Pages may have any names, ref-1.txt among them.
	isRef := func(name string) bool { return !d.pages || strings.EqualFold(format.Stem(name), "ref") }
	if len(files) == 1 || d.settings == "" && d.resources == nil && d.partFolders() == nil && !slices.ContainsFunc(d.named(), isRef) {
		return nil
	}
	for _, row := range settings.All() {
		if inFolder && row.Is(settings.Rule) && row.IsSet(d.own) {
			return problem.Errorf(problem.BadSettings, `%s: "%s" has no effect inside a zip; move it to a benchmark.json beside the zip`, archive.Name, row.Key)
		}
	}
	b.Stored = settings.Overlay(d.own, b.Stored)
	b.parts, err = d.parts(archive.Name)
	for i := range b.parts {
		b.parts[i].inherit(outer.Files)
	}
	return problem.At(archive.Name, err)
}

// directory is a benchmark's folder or a part's, with its files sorted by use.
type directory struct {
	layout
	// own holds the settings of its benchmark.json.
	own   settings.Settings
	files map[string]input.File
	// prefix goes in front of the files' names in messages and results.
	prefix string
	// pages is set if each file may be one segment.
	pages bool
}

// openDirectory reads a folder's settings. references stands in if they list none.
func openDirectory(prefix string, files []input.File, references []string) (d directory, err error) {
	d = directory{prefix: prefix, files: make(map[string]input.File, len(files))}
	for _, file := range files {
		d.files[file.Name] = file
	}
	d.layout = layoutOf(namesOf(files), d.own)
	if d.own, err = input.ReadSettings(d.file(d.settings), d.file(d.params)); err != nil {
		return d, err
	}
	s := d.own
	if s.References == nil {
		s.References = references
	}
	d.layout = layoutOf(namesOf(files), s)
	return d, nil
}

// file returns nil for a name that is not in the folder.
func (d directory) file(name string) *input.File {
	file, ok := d.files[name]
	if !ok {
		return nil
	}
	file.Name = d.prefix + name
	return &file
}

// partFolders returns the files of each subfolder, or nil if none is a part.
func (d directory) partFolders() map[string][]string {
	folders := subfolders(slices.Collect(maps.Keys(d.files)))
	for _, inside := range folders {
		if d.named() == nil && d.isPartFolder(inside) {
			return folders
		}
	}
	return nil
}

func (d directory) isPartFolder(names []string) bool {
	return layoutOf(names, settings.Settings{References: d.own.References}).isPart()
}

// parts returns the subfolders that are parts, or else the folder itself as the one part.
// Sources and side files beside the subfolders serve each part that has none of its own.
func (d directory) parts(name string) (parts []partFiles, err error) {
	folders := d.partFolders()
	if folders == nil {
		files, err := d.partFiles(name)
		return []partFiles{{Files: files}}, err
	}
	shared, err := d.sideFiles(nil)
	if err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(folders)) {
		if !d.isPartFolder(folders[name]) {
			if firstData(folders[name]) == "" {
				continue
			}
			return nil, problem.Errorf(problem.NoReferences, "the subfolder %s has data and no references, so the mean would leave it out; "+
				"start the name of its references with ref, or move it away if it is no part", problem.Quote(name, problem.Secret))
		}
		var files []input.File
		for _, inside := range folders[name] {
			file := d.files[name+"/"+inside]
			file.Name = inside
			files = append(files, file)
		}
		part, err := openPart(name, files, d.own.References, d.pages)
		if err != nil {
			return nil, err
		}
		part.inherit(shared)
		if parts = append(parts, part); len(parts) > join.MaxParts {
			return nil, errTooManyParts
		}
	}
	return parts, nil
}

// openPart keeps an error in the part's own files in the part, so that the other
// parts can still be scored. It returns only transient errors.
func openPart(name string, files []input.File, references []string, pages bool) (partFiles, error) {
	d, err := openDirectory(name+"/", files, references)
	if d.pages = pages; err == nil {
		err = problem.At(d.prefix+d.settings, d.own.CheckPart())
	}
	part := partFiles{name: name, own: d.own}
	if err == nil {
		part.Files, err = d.partFiles(name)
	}
	if part.err = problem.As(err); part.err != nil {
		err = nil
	}
	return part, err
}

// partFiles finds the files of a folder that has no parts.
func (d directory) partFiles(name string) (input.Files, error) {
	chosen := d.chosen()
	for _, listed := range d.own.References {
		if !slices.Contains(d.references, listed) {
			return input.Files{}, d.noSuchFile("references", listed)
		}
	}
	if d.own.References != nil {
		chosen = slices.Compact(slices.Clone(d.own.References))
	} else if err := checkNoCopies(chosen); err != nil {
		return input.Files{}, err
	}
	if d.holdsPages() {
		d.sources = nil // A page may have any name.
		files, err := d.sideFiles(nil)
		folder, named := input.File{Name: name}, sideFiles(d.own)
		for _, file := range d.files {
			if !slices.Contains(named, file.Name) && path.Ext(file.Name) != ".log" {
				folder.Members = append(folder.Members, file)
			}
		}
		files.References = []input.File{folder}
		return files, err
	}
	if chosen == nil {
		return input.Files{}, d.noReferences()
	}
	files, err := d.sideFiles(chosen)
	for _, name := range chosen {
		files.References = append(files.References, *d.file(name))
	}
	return files, err
}

// holdsPages reports whether each file of the folder is one segment.
func (d directory) holdsPages() bool {
	if !d.pages || d.named() != nil {
		return false
	}
	chosen, named := d.chosen(), sideFiles(d.own)
	for name := range d.files {
		if !input.IsPage(name) || input.Skipped(name) || slices.Contains(named, name) || path.Ext(name) == ".log" {
			continue
		}
		// The only file of data holds all the references, unless a page such as license.txt is beside it.
		if chosen == nil || input.IsDocument(name) && path.Ext(name) == path.Ext(chosen[0]) && !strings.EqualFold(name, "readme.txt") {
			return true
		}
	}
	return false
}

// sideFiles finds the sources and the resources. It refuses misnamed settings, unless that file is the references.
func (d directory) sideFiles(references []string) (files input.Files, err error) {
	if d.misnamed != nil && !slices.Equal(d.misnamed, references) {
		return files, problem.Errorf(problem.BadSettings, "%s looks like the settings, which are read only from benchmark.json; rename it to that, or move it away",
			problem.Quote(d.prefix+d.misnamed[0], problem.Secret))
	}
	if len(d.sources) > 1 {
		return files, problem.Errorf(problem.BadSettings,
			"any of %s could be the sources; keep one file whose name starts with src or source", problem.List(d.sources, problem.Secret))
	} else if d.sources != nil {
		files.Source = d.file(d.sources[0])
	}
	for _, kind := range resourceKinds {
		if columns, name := cutColumns(kind, *resourceSetting(&d.own, kind)); name != "" {
			if d.file(name) == nil || !MayBeUsed(name) || strings.Contains(name, "/") {
				return files, d.noSuchFile(kind, name)
			}
			files.Resources = append(files.Resources, input.Resource{Kind: kind, File: *d.file(name), Columns: columns})
		}
	}
	named, seen := slices.Clone(files.Resources), map[string]string{}
	for _, name := range d.resources {
		kind := input.KindOf(name)
		if slices.ContainsFunc(named, func(r input.Resource) bool { return r.Kind == kind }) {
			continue
		}
		// Each recording may have a UEM file, but two tables of one kind would give the same fields.
		sort := format.Stem(strings.ToLower(name))
		if strings.Contains(strings.ToLower(name), ".docs") {
			sort = ".docs"
		}
		if other := seen[sort]; kind == input.Fields && other != "" {
			return files, problem.Errorf(problem.BadSettings, `either %s or %s could give the fields; keep one, or name it as "fields" in benchmark.json`,
				problem.Quote(other, problem.Secret), problem.Quote(name, problem.Secret))
		}
		seen[sort] = name
		files.Resources = append(files.Resources, input.Resource{Kind: kind, File: *d.file(name)})
	}
	return files, nil
}

func (d directory) noSuchFile(setting, name string) error {
	return problem.Errorf(problem.BadSettings, `%sbenchmark.json gives %s as "%s", and no such file is beside it; add the file, or correct its name`,
		d.prefix, problem.Quote(name, problem.Own), setting)
}

const subfolderAdvice = "If each file is a language, put it in a subfolder of its own, as in en-ta/ref.txt"

// noReferences explains why a folder has none.
func (d directory) noReferences() error {
	if candidates := slices.Concat(d.others, d.zips); len(candidates) > 1 {
		return problem.Errorf(problem.BadSettings,
			"any of %s could be the references; start the name of each file of references with ref. %s", problem.List(candidates, problem.Secret), subfolderAdvice)
	}
	return problem.Errorf(problem.NoReferences, "the benchmark's folder has no references; add a file whose name starts with ref, such as ref.txt")
}

func namesOf(files []input.File) []string {
	names := make([]string, len(files))
	for i, file := range files {
		names[i] = file.Name
	}
	return names
}
