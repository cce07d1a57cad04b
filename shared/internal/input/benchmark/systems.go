package benchmark

import (
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/tula-eval/tula/shared/internal/input"
	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/internal/settings"
)

// Predictions is one system's file, zip or folder.
type Predictions struct {
	// System is the system's name. The file's own name still gives its format.
	System string
	input.File
}

// Systems finds the systems that one of p.Predictions stands for. It is one, unless the path
// holds {system}. Then they are named for what that matches, and come in natural order.
func (p Paths) Systems(b *Benchmark, argument string) (systems []Predictions, err error) {
	name, at := p.cutName(argument)
	switch {
	case isPattern(at) && !b.HasParts():
		return nil, problem.Errorf(problem.BadSettings, "%s holds %s, but the references have no parts; put %[2]s in the path of the references too", at, partMark)
	case name != "" && strings.Contains(at, systemMark):
		return nil, problem.Errorf(problem.BadSettings, "%s gives one name to all that %s matches; leave out one of the two", argument, systemMark)
	case !isPattern(at) && !strings.Contains(at, systemMark):
		file, err := p.Find(at)
		if err != nil {
			return nil, err
		}
		return []Predictions{{p.Name(argument), file}}, nil
	}
	matches, err := p.expand(at, problem.NotFound)
	if err != nil {
		return nil, err
	}
	bySystem := map[string][]match{}
	for _, m := range matches {
		// A pattern such as {system}.txt is not meant to match the benchmark's own files.
		if !slices.Contains(b.paths, m.path) {
			bySystem[m.system] = append(bySystem[m.system], m)
		}
	}
	if len(bySystem) == 0 {
		return nil, problem.Errorf(problem.NotFound, "%s: only the benchmark's own files match this pattern; check the path", at)
	}
	names := slices.Collect(maps.Keys(bySystem))
	input.SortNaturally(names, func(name string) string { return name })
	for _, system := range names {
		file, err := p.gather(at, bySystem[system])
		if err != nil {
			return nil, err
		}
		if system == "" {
			system = p.Name(argument)
		}
		if isPattern(at) {
			file.Name = system
		}
		systems = append(systems, Predictions{system, file})
	}
	return systems, nil
}

// ownPaths lists the benchmark's own files and folders.
func (p Paths) ownPaths(given settings.Settings) (own []string) {
	for _, name := range slices.Concat(p.References, sideFiles(given), []string{p.Source}) {
		if name != "" {
			matches, _ := p.expand(name, problem.NotFound) // Open has found them.
			for _, m := range matches {
				own = append(own, m.path)
			}
		}
	}
	return own
}

// checkNames refuses one NAME for two systems.
func (p Paths) checkNames() error {
	seen := map[string]bool{}
	for _, argument := range p.Predictions {
		name, _ := p.cutName(argument)
		if name != "" && seen[name] {
			return problem.Errorf(problem.BadSettings, "two systems are called %s; give each its own name", problem.Quote(name, problem.Own))
		}
		seen[name] = true
	}
	return nil
}

// gather returns one system's matches. Those of its parts become a folder with a subfolder for each.
func (p Paths) gather(pattern string, matches []match) (folder input.File, err error) {
	if !isPattern(pattern) {
		return p.only(pattern, matches, problem.NotFound)
	}
	for _, m := range matches {
		file, err := p.Find(m.path)
		if err != nil {
			return folder, err
		}
		members := file.Members
		if file.Name = path.Base(m.path); members == nil {
			members = []input.File{file}
		}
		for _, member := range members {
			member.Name = m.part + "/" + member.Name
			folder.Members = append(folder.Members, member)
		}
	}
	return folder, nil
}

// cutName splits NAME=PATH. A path that exists is never split, nor is a pattern that has matches.
func (p Paths) cutName(argument string) (name, at string) {
	name, at, found := strings.Cut(argument, "=")
	if !found || name == "" || at == "" || strings.ContainsAny(name, "{*") {
		return "", argument
	}
	if _, err := fs.Stat(p.FS, path.Clean(argument)); err == nil || p.matchesAny(argument) {
		return "", argument
	}
	return name, at
}

// matchesAny reports whether a path is a pattern that some file matches.
func (p Paths) matchesAny(pattern string) bool {
	if !isPattern(pattern) && !strings.Contains(pattern, systemMark) {
		return false
	}
	_, err := p.expand(pattern, problem.NotFound)
	return err == nil
}

// Find returns the file or the folder at a path.
func (p Paths) Find(name string) (input.File, error) { return p.find(name, problem.NotFound) }
