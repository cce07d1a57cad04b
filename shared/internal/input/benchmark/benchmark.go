// Package benchmark opens what predictions are scored against: a benchmark's
// references, sources, side files, settings and parts. It is the one opener. The
// command, the Go API, the functions and the HTTP API all use it, so a folder means
// the same to each of them.
//
// [Open] takes the files of a folder, and [Paths] finds files in a file system.
// [Benchmark.Load] then takes one system's predictions through the steps of package
// input, and package eval scores the result. A plain benchmark is one part with no name.
package benchmark

import (
	"slices"
	"strings"
	"sync"

	"github.com/tula-eval/tula/shared/internal/input"
	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/internal/settings"
	"github.com/tula-eval/tula/shared/metrics"
)

// Benchmark is a set of references whose settings have been read.
type Benchmark struct {
	// Name is empty unless the references are a folder.
	Task, Name string
	// Stored holds the settings of the folder. Settings is Stored with the
	// caller's overrides laid over it.
	Stored, Settings settings.Settings
	// Equivalents is the text of the file of equivalent words, or is empty.
	Equivalents string
	// Limits may be changed until the first system is loaded.
	input.Limits

	// parts is in name order. A file that a field divides is still one part here.
	parts []partFiles
	// paths lists where its own files are in a file system, so that no pattern takes one for a system.
	paths []string
	// read holds the parts once their references have been read, for all systems.
	read  []input.Part
	mutex sync.Mutex
}

// partFiles is one part before it is read.
type partFiles struct {
	name string
	input.Files
	// own holds the settings in the part's own benchmark.json.
	own settings.Settings
	// err says why the part cannot be scored.
	err *problem.Error
}

// inherit gives the part the sources and the kinds of side file that it has none of.
func (p *partFiles) inherit(from input.Files) {
	if p.Source == nil {
		p.Source = from.Source
	}
	own := slices.Clip(p.Resources)
	for _, r := range from.Resources {
		if !slices.ContainsFunc(own, func(other input.Resource) bool { return other.Kind == r.Kind }) {
			p.Resources = append(slices.Clip(p.Resources), r)
		}
	}
}

// Overrides is what a flag or a request may put in place of a folder's own.
type Overrides struct {
	Settings settings.Settings
	Source   *input.File
	// Resources holds side files by their kind, such as [input.Equivalents].
	Resources map[string]input.File
}

// resourceKinds lists the keys of the settings that name side files.
var resourceKinds = []string{input.Equivalents, input.Fields, input.Keywords, input.UEM}

// resourceSetting returns the setting that names a kind of side file.
func resourceSetting(s *settings.Settings, kind string) *string {
	row, _ := settings.Lookup(kind)
	return row.In(s).(*string)
}

// cutColumns splits a setting such as "domain,docid=en.docs". Only a table of fields has columns.
func cutColumns(kind, setting string) (columns []string, file string) {
	names, file, found := strings.Cut(setting, "=")
	if !found || kind != input.Fields || strings.ContainsAny(names, `/\`) {
		return nil, setting
	}
	for name := range strings.SplitSeq(names, ",") {
		columns = append(columns, strings.TrimSpace(name))
	}
	return columns, file
}

// New returns a benchmark that has settings and no files. The predictions must
// then hold the references too.
func New(task string, over Overrides) (*Benchmark, error) {
	b := &Benchmark{Task: task, parts: []partFiles{{}}}
	return b, b.override(over)
}

// override lays the caller's settings and files over the stored ones, and reads the equivalents.
func (b *Benchmark) override(over Overrides) (err error) {
	b.Settings = settings.Overlay(b.Stored, over.Settings)
	given := input.Files{Source: over.Source}
	for _, kind := range resourceKinds {
		if file, ok := over.Resources[kind]; ok {
			columns, _ := cutColumns(kind, *resourceSetting(&over.Settings, kind))
			given.Resources = append(given.Resources, input.Resource{Kind: kind, File: file, Columns: columns})
			// A result names the file, and not the path by which it was found.
			*resourceSetting(&b.Settings, kind) = strings.TrimPrefix(strings.Join(columns, ",")+"="+file.Name, "=")
		}
	}
	for i := range b.parts {
		part, stored := &b.parts[i], b.parts[i].Files
		isOwn := func(r input.Resource) bool { return *resourceSetting(&part.own, r.Kind) != "" }
		part.Source, part.Resources = given.Source, slices.DeleteFunc(slices.Clone(given.Resources), isOwn)
		part.inherit(stored)
	}
	for _, part := range b.parts {
		for _, r := range part.Resources {
			if r.Kind == input.Equivalents { // Every part has the same.
				b.Equivalents, err = readEquivalents(r.File)
				return err
			}
		}
	}
	return nil
}

// HasParts reports whether the benchmark is scored part by part.
func (b *Benchmark) HasParts() bool { return b.parts[0].name != "" || b.Settings.Parts != "" }

// Size is the stored size of all the references and sources, in bytes.
func (b *Benchmark) Size() (size int64) {
	for _, part := range b.parts {
		for _, file := range part.References {
			size += file.Size
		}
		if part.Source != nil {
			size += part.Source.Size
		}
	}
	return size
}

const maxEquivalentsBytes = 8 << 20

func readEquivalents(file input.File) (string, error) {
	tooLarge := problem.Errorf(problem.TooLarge, "%s is over the limit of 8 MiB for equivalents; list fewer words", file.Name)
	if file.Size > maxEquivalentsBytes {
		return "", tooLarge
	}
	lines, err := input.ReadLines(file)
	if err != nil {
		return "", err
	}
	list := strings.Join(lines, "\n")
	if len(list) > maxEquivalentsBytes {
		return "", tooLarge
	}
	_, err = metrics.ParseEquivalents(list)
	return list, problem.At(file.Name, err)
}
