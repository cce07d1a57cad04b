// Package message holds the pieces from which package input and its parts write
// errors and warnings: places in files, safe quotations, and the names of settings.
package message

import (
	"fmt"

	"github.com/tula-eval/tula/shared/internal/problem"
)

// The names of settings, written for users of the command and of the bucket alike.
const (
	Format       = `--format ("format" in benchmark.json)`
	IDField      = `--id-field ("id_field" in benchmark.json)`
	RefField     = `--ref-field ("ref_field" in benchmark.json)`
	PredField    = `--pred-field ("pred_field" in benchmark.json)`
	By           = `--by ("by" in benchmark.json)`
	Parts        = `--parts ("parts" in benchmark.json)`
	MissingEmpty = `--missing empty ("missing": "empty" in benchmark.json)`
)

// Origin is the file that a message is about.
type Origin struct {
	Name string
	// Unit is what a place in the file is called, such as "line" or "row".
	Unit string
	// Secret is set for references and sources. No message may quote their text.
	Secret bool
}

// At names a place, as in "ref.txt, line 3".
func (o Origin) At(line int) string { return fmt.Sprintf("%s, %s %d", o.Name, o.Unit, line) }

// Errorf makes an error about one place.
func (o Origin) Errorf(code problem.Code, line int, format string, args ...any) error {
	return problem.Errorf(code, "%s: %s", o.At(line), problem.Phrase(format, args...))
}

// From says whose the file's text is.
func (o Origin) From() problem.Origin {
	if o.Secret {
		return problem.Secret
	}
	return problem.Own
}

// Quote puts a text of this file, such as an id or a field's name, into a message.
func (o Origin) Quote(s string) problem.Text { return problem.Quote(s, o.From()) }

// Count writes "1 row" or "2 rows".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
