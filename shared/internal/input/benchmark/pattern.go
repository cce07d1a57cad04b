package benchmark

import (
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/tula-eval/tula/shared/internal/input"
	"github.com/tula-eval/tula/shared/internal/input/join"
	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/internal/settings"
)

// These stand for the names of a part and of a system in a path. In a path that
// holds one, * stands for any text within one step.
const (
	partMark   = "{part}"
	systemMark = "{system}"
)

// isPattern reports whether a path stands for a file of each part.
func isPattern(name string) bool { return strings.Contains(name, partMark) }

// findParts makes a part of each name that the references' patterns match. Each
// pattern gives one set of references.
func (p Paths) findParts(pages bool) (found []partFiles, err error) {
	parts := map[string]partFiles{}
	for _, pattern := range p.References {
		if !isPattern(pattern) {
			return nil, problem.Errorf(problem.BadSettings, "%s does not hold %s, and other references do; put it in all of them", pattern, partMark)
		}
		files, err := p.filesOfParts(pattern, problem.NoReferences)
		if err != nil {
			return nil, err
		}
		for _, name := range slices.Sorted(maps.Keys(files)) {
			file, part := files[name], parts[name]
			if file.Members == nil {
				part.name, part.References = name, append(part.References, file)
			} else if len(p.References) > 1 {
				return nil, problem.Errorf(problem.BadSettings, "%s matches folders, so it must be the only references that are given", pattern)
			} else if part, err = openPart(name, file.Members, nil, pages); err != nil {
				return nil, err
			}
			parts[name] = part
		}
	}
	return inOrder(parts)
}

// partsOfPredictions takes the parts from predictions that hold their own references.
func (p Paths) partsOfPredictions() ([]partFiles, error) {
	parts := map[string]partFiles{}
	for _, argument := range p.Predictions {
		if _, pattern := p.cutName(argument); isPattern(pattern) {
			matches, err := p.expand(pattern, problem.NotFound)
			if err != nil {
				return nil, err
			}
			for _, m := range matches {
				parts[m.part] = partFiles{name: m.part}
			}
		}
	}
	return inOrder(parts)
}

func inOrder(parts map[string]partFiles) ([]partFiles, error) {
	if len(parts) > join.MaxParts {
		return nil, errTooManyParts
	}
	return slices.SortedFunc(maps.Values(parts), func(a, b partFiles) int { return strings.Compare(a.name, b.name) }), nil
}

// findSideFiles gives each part its own sources and side files, where their paths are patterns.
func (p Paths) findSideFiles(b *Benchmark, given settings.Settings) error {
	for _, kind := range append([]string{"source"}, resourceKinds...) {
		columns, pattern := []string(nil), p.Source
		if kind != "source" {
			columns, pattern = cutColumns(kind, *resourceSetting(&given, kind))
		}
		switch {
		case !isPattern(pattern):
			continue
		case kind == input.Equivalents:
			return problem.Errorf(problem.BadSettings, "%s holds %s, but all parts have the same equivalents; put them in one file", pattern, partMark)
		case b.parts[0].name == "":
			return problem.Errorf(problem.BadSettings, "%s holds %s, so the references must have a file or a folder for each part", pattern, partMark)
		}
		files, err := p.filesOfParts(pattern, problem.NotFound)
		if err != nil {
			return err
		}
		for i := range b.parts {
			part := &b.parts[i]
			if file, ok := files[part.name]; ok && kind == "source" {
				part.Source = &file
			} else if ok {
				stored := part.Files
				part.Resources = []input.Resource{{Kind: kind, File: file, Columns: columns}}
				part.inherit(stored)
			}
		}
	}
	return nil
}

// filesOfParts returns each part's one match.
func (p Paths) filesOfParts(pattern string, absent problem.Code) (map[string]input.File, error) {
	matches, err := p.expand(pattern, absent)
	if err != nil {
		return nil, err
	}
	byPart, files := map[string][]match{}, map[string]input.File{}
	for _, m := range matches {
		byPart[m.part] = append(byPart[m.part], m)
	}
	for _, part := range slices.Sorted(maps.Keys(byPart)) {
		file, err := p.only(pattern, byPart[part], absent)
		if err != nil {
			return nil, err
		}
		if file.Members == nil || len(file.Members) > 0 { // not a folder of audio alone
			files[part] = file
		}
	}
	if len(files) == 0 {
		return nil, problem.Errorf(absent, "%s: the folders that match this pattern hold no text; check the path", pattern)
	}
	return files, nil
}

// only returns the one match that a part or a system may have, named by its whole path.
func (p Paths) only(pattern string, matches []match, absent problem.Code) (input.File, error) {
	if len(matches) > 1 {
		return input.File{}, problem.Errorf(problem.BadSettings, "%s matches both %s and %s for one name; make the pattern match one file, "+
			"and give each set of references a pattern of its own", pattern, problem.Quote(matches[0].path, problem.Own), problem.Quote(matches[1].path, problem.Own))
	}
	file, err := p.find(matches[0].path, absent)
	file.Name = matches[0].path
	return file, err
}

// match is a path, and what a pattern's marks stood for in it.
type match struct{ path, part, system string }

// expand returns the paths that a pattern matches. absent is the code to give if there is none.
func (p Paths) expand(pattern string, absent problem.Code) ([]match, error) {
	steps := strings.Split(path.Clean(pattern), "/")
	matches := []match{{path: "."}}
	if steps[0] == "" {
		matches[0].path = "/"
	}
	for _, step := range steps {
		var next []match
		for _, m := range matches {
			next = append(next, p.follow(m, step)...)
		}
		matches = next
	}
	matches = slices.DeleteFunc(matches, func(m match) bool {
		_, err := fs.Stat(p.FS, m.path)
		return err != nil
	})
	if len(matches) == 0 {
		return nil, problem.Errorf(absent, "%s: no file matches this pattern; check the path", pattern)
	}
	return matches, nil
}

// follow returns where one step of a pattern leads from a match of the steps before it.
func (p Paths) follow(from match, step string) (matches []match) {
	if !isPattern(step) && !strings.Contains(step, systemMark) && !strings.Contains(step, "*") {
		from.path = path.Join(from.path, step)
		return []match{from}
	}
	// A mark takes as little as it can, and stands for the same name wherever it is.
	shape := regexp.MustCompile("(?s)^" + strings.NewReplacer(
		regexp.QuoteMeta(partMark), "(?P<part>"+literalOrAny(from.part)+")",
		regexp.QuoteMeta(systemMark), "(?P<system>"+literalOrAny(from.system)+")",
		regexp.QuoteMeta("*"), ".*",
	).Replace(regexp.QuoteMeta(strings.ToValidUTF8(step, "\ufffd"))) + "$")
	// A step that ends in a wildcard must not take a README or a backup.
	isOpen := strings.HasSuffix(step, "*") || strings.HasSuffix(step, "}")
	entries, _ := fs.ReadDir(p.FS, from.path) // what is not a folder has no matches
	for _, entry := range entries {
		name, m := entry.Name(), from
		groups := shape.FindStringSubmatch(name)
		fits := groups != nil && !input.Skipped(name) && (!isOpen || !input.IsDocument(name) || input.IsZip(name))
		for i := 1; i < len(groups); i++ {
			mark := &m.part
			if shape.SubexpNames()[i] == "system" {
				mark = &m.system
			}
			fits, *mark = fits && (*mark == "" || *mark == groups[i]), groups[i]
		}
		if m.path = path.Join(from.path, name); fits {
			matches = append(matches, m)
		}
	}
	return matches
}

func literalOrAny(known string) string {
	if known == "" {
		return ".+?"
	}
	return regexp.QuoteMeta(strings.ToValidUTF8(known, "\ufffd"))
}
