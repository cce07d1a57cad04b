// Package checks looks for mistakes in the input that still give a believable
// score: empty or looping predictions, the wrong script and the like. It counts
// and warns, and never changes a score. What makes a score wrong for certain is
// refused earlier, by package guard.
//
// Submitters read the warnings, so no warning quotes a reference.
package checks

import (
	"slices"

	"github.com/tula-eval/tula/shared/internal/input"
	"github.com/tula-eval/tula/shared/internal/input/guard"
	"github.com/tula-eval/tula/shared/internal/lang/text"
	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/metrics"
)

// Counts says how many rows look wrong, for each reason.
type Counts struct {
	// Empty counts empty predictions whose reference is not empty.
	Empty int `json:"empty"`
	// OtherScript counts predictions that share a script with none of their references.
	OtherScript int `json:"other_script"`
	// CopiesSource counts predictions that equal their source and no reference.
	CopiesSource int `json:"copies_source"`
	// Overlong counts predictions that have more than three times the characters
	// of their longest reference, plus 20.
	Overlong int `json:"overlong"`
}

// Add adds another part's counts.
func (c *Counts) Add(other Counts) {
	c.Empty += other.Empty
	c.OtherScript += other.OtherScript
	c.CopiesSource += other.CopiesSource
	c.Overlong += other.Overlong
}

// Run checks a system's segments. language is the one that the user gave for
// the references, or the zero value.
func Run(c *input.Corpus, language text.Language) (Counts, []problem.Warning) {
	in := &inspection{Corpus: c}
	counts := in.countRows()
	in.checkIdentical()
	in.checkPreamble()
	in.checkLanguage(language)
	return counts, in.warnings
}

// inspection is one call of [Run].
type inspection struct {
	*input.Corpus
	warnings []problem.Warning
}

func (in *inspection) warn(code problem.Code, format string, args ...any) {
	in.warnings = append(in.warnings, problem.Warnf(code, format, args...))
}

func (in *inspection) checkIdentical() {
	differs := func(s metrics.Segment) bool {
		return !isReference(s) || s.Conversation != nil && !slices.Equal(s.Conversation.Reference, s.Conversation.Prediction)
	}
	if len(in.Segments) > 0 && !slices.ContainsFunc(in.Segments, differs) {
		in.warn(problem.IdenticalToReferences, "every prediction equals its reference; check that the references were not given as predictions")
	}
}

// found counts the rows that have some fault, and remembers the first one.
type found struct{ count, first int }

func (f *found) add(row, count int) {
	if f.count == 0 {
		f.first = row
	}
	f.count += count
}

// many reports whether count of n rows is worth a warning: at least 5% and 5
// rows, or more than half.
func many(count, n int) bool { return count >= 5 && 20*count >= n || 2*count > n }

// sampleRows is how many rows a costly check reads before it reads them all. A
// fault in 5% of the rows is missed by the sample less than once in 500,000 times.
const sampleRows = 256

// find counts the segments that have a fault. It reads them all only if the
// sample has the fault.
func (in *inspection) find(has func(metrics.Segment) bool) (f found) {
	for row := range guard.Sample(len(in.Segments), sampleRows) {
		if !has(in.Segments[row]) {
			continue
		}
		for row, segment := range in.Segments {
			if has(segment) {
				f.add(row, 1)
			}
		}
		break
	}
	return f
}

// RowName points a reader to segment i. Rows count from 1, in the references' order.
// A submitter does not see the id, which may give the reference away.
func RowName(c *input.Corpus, i int) problem.Text {
	row := problem.Phrase("row %d", i+1)
	if c.IDs == nil {
		return row
	}
	return problem.Phrase("%s (id %s)", row, problem.Quote(c.IDs[i], problem.Secret)).Or(row.String())
}

func isReference(s metrics.Segment) bool {
	p := guard.Prediction(s)
	return slices.ContainsFunc(s.References, func(r string) bool { return text.Trim(r) == p })
}
