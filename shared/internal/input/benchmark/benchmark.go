// Package benchmark opens what predictions are scored against: a benchmark's
// references, sources, settings and parts. It is the one opener. The command, the
// Go API, the functions and the HTTP API all use it, so a folder means the same to
// each of them.
//
// [Open] takes the files of a folder, and [Paths] finds files in a file system.
// Both read only the settings. [Benchmark.Load] then reads the references and one
// system's predictions through package input, and package eval scores the result.
package benchmark

import (
	"cmp"
	"strings"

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

	// These are passed to [input.Inputs]. Set them before calling Load.
	MaxBytes  int64
	Budget    *input.Budget
	NoDigests bool

	// Either whole is used, or parts. A file that a field divides is in whole.
	whole references
	parts []references // in name order
	// hint is added to an error in loading, if the user may have meant the folder to have parts.
	hint string
}

// references holds the files of a benchmark that has no parts, or of one part.
type references struct {
	name   string       // of the part
	files  []input.File // none if the predictions hold the references too
	source *input.File
	// own holds the settings in a part's own benchmark.json.
	own settings.Settings
	// err says why a part cannot be scored.
	err *problem.Error
}

// keep makes the files be read once, however many systems are loaded.
func (r *references) keep() {
	for i, file := range r.files {
		r.files[i] = input.Reusable(file)
	}
	if r.source != nil {
		r.source = new(input.Reusable(*r.source))
	}
}

// Overrides is what a flag or a request may put in place of a folder's own.
type Overrides struct {
	Settings    settings.Settings
	Source      *input.File
	Equivalents *input.File
}

// New returns a benchmark that has settings and no files. The predictions must
// then hold the references too.
func New(task string, over Overrides) (*Benchmark, error) {
	b := &Benchmark{Task: task}
	return b, b.override(over, nil)
}

// override sets b.Settings and reads the equivalents. stored is the file of
// equivalents that the folder's settings name.
func (b *Benchmark) override(over Overrides, stored *input.File) (err error) {
	b.Settings = settings.Overlay(b.Stored, over.Settings)
	if over.Source != nil {
		b.whole.source = over.Source
		shared := input.Reusable(*over.Source)
		for i := range b.parts {
			b.parts[i].source = &shared
		}
	}
	if file := cmp.Or(over.Equivalents, stored); file != nil {
		b.Settings.Equivalents = file.Name
		b.Equivalents, err = readEquivalents(*file)
	}
	return err
}

// HasParts reports whether the benchmark is scored part by part.
func (b *Benchmark) HasParts() bool { return b.parts != nil || b.Settings.Parts != "" }

// Size is the stored size of all the references and sources, in bytes.
func (b *Benchmark) Size() (size int64) {
	for _, r := range append([]references{b.whole}, b.parts...) {
		for _, file := range r.files {
			size += file.Size
		}
		if r.source != nil {
			size += r.source.Size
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
