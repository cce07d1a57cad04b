// Package guard refuses segments that would give a believable wrong number: what a
// model left around its answer, a program's times, tags or columns in place of text,
// and rows that are out of order. It runs once, after the join and after package
// strip, so that every format is held to the same tests.
//
// Honest text may hold a time, a bracket or a tab, so no single row decides, and most
// tests ask whether the other side has the same. No message quotes a reference.
package guard

import (
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/tula-eval/tula/shared/internal/input/strip"
	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/internal/settings"
	"github.com/tula-eval/tula/shared/metrics"
)

// File says where one side of the segments came from.
type File struct {
	Name string
	// Place, if not nil, names the file and the line that a row was read from.
	Place func(row int) problem.Text
	// Lines is true if the file was read as lines because nothing named another
	// format. It could then be a table under another name.
	Lines bool
	// Verbatim is true if the user said that each line is text. Only its order is tested.
	Verbatim bool
}

func (f File) at(row int) problem.Text {
	switch {
	case f.Place != nil:
		return f.Place(row)
	case f.Name != "":
		return problem.Phrase("%s, row %d", f.Name, row+1)
	}
	return problem.Phrase("row %d", row+1)
}

// Options holds what the guard needs beside the segments.
type Options struct {
	References, Predictions File
	// Printed is true for OCR. A page may hold any columns of numbers, and speech does not.
	Printed bool
	// Off turns the guard off, and AnyOrder only its test of the order. With either,
	// rows that are out of order give a warning.
	Off, AnyOrder bool
	// Stripped is the setting strip, which has been applied.
	Stripped []string
}

// Check tests one system's segments, which may have no references.
func Check(segments []metrics.Segment, o Options) ([]problem.Warning, error) {
	if !o.Off {
		if found := o.find(segments); found != nil {
			return nil, o.refuse(segments, found)
		}
	}
	warning, found := checkOrder(segments, o.Predictions)
	switch {
	case !found:
		return nil, nil
	case o.Off || o.AnyOrder:
		return []problem.Warning{warning}, nil
	}
	return nil, problem.Errorf(problem.SegmentMismatch, "%s. To score the rows as they are paired now, set %s to off", warning, settings.Name("guard"))
}

// finding is something that one side holds and that is not text.
type finding struct {
	side side
	row  int
	// what completes "the predictions …".
	what problem.Text
	// strip names the cure of package strip that may remove it, and advice is for when none does.
	strip, advice string
	// ofLines is true if it is in most lines, as when a file is in another format.
	ofLines bool
}

// mostSets is how many sets of references are tested.
const mostSets = 8

// find returns the first finding, or nil. What is on both sides is reported for the references.
func (o Options) find(segments []metrics.Segment) *finding {
	references, predictions := side{File: o.References, segments: segments}, side{File: o.Predictions, segments: segments, predicted: true}
	sides := []side{references, predictions}
	// Further sets of references may be from other files, so they are named by number.
	for set := 1; set < mostSets && len(segments) > 0 && set < len(segments[0].References); set++ {
		sides = append(sides, side{File: File{Lines: references.Lines, Verbatim: references.Verbatim}, segments: segments, set: set})
	}
	for _, test := range []func(s, other side) *finding{findLeftovers, o.findStructure, o.findMarkdown, findSharedEnding} {
		for _, s := range sides {
			other := predictions
			if s.predicted {
				other = references
			}
			if s.Verbatim {
				continue
			}
			if found := test(s, other); found != nil {
				found.side = s
				return found
			}
		}
	}
	return nil
}

func (o Options) refuse(segments []metrics.Segment, f *finding) error {
	cure := f.advice
	if cures := o.cures(segments, f); cures != nil {
		cure = "set " + settings.Name("strip") + " to " + strings.Join(cures, ",")
	}
	if f.ofLines && f.side.Lines {
		cure += ". If the file has a format of its own, name it with " + settings.Name("format")
	}
	return problem.Errorf(problem.BadFormat, "%s: the %s %s, which would be scored as text; %s. If it is text, set %s to off",
		f.side.at(f.row), f.side.role(), f.what, cure, settings.Name("guard"))
}

// cures returns the value of strip that removes a finding, and any that lie behind it.
// It tries each cure on a sample, and returns nil if the first does not work.
func (o Options) cures(segments []metrics.Segment, f *finding) (cures []string) {
	var tried []metrics.Segment
	for row := range sample(len(segments)) {
		tried = append(tried, segments[row])
	}
	for f != nil && f.strip != "" && !slices.Contains(o.Stripped, f.strip) {
		rules, err := strip.New([]string{f.strip}, "")
		if err == nil {
			_, err = rules.Apply(tried)
		}
		o.Stripped = append(slices.Clip(o.Stripped), f.strip)
		next := o.find(tried)
		if err != nil || next != nil && next.strip == f.strip {
			break
		}
		cures, f = o.Stripped, next
	}
	return cures
}

// side is the predictions of some segments, or one set of their references.
type side struct {
	File
	segments  []metrics.Segment
	predicted bool
	set       int
}

func (s side) role() string {
	switch {
	case s.predicted:
		return "predictions"
	case s.set > 0:
		return "references of set " + strconv.Itoa(s.set+1)
	}
	return "references"
}

// text returns a row's reference, or the prediction that is scored.
func (s side) text(row int) string {
	texts := s.segments[row].References
	if s.predicted {
		texts = s.segments[row].Predictions
	}
	if s.set >= len(texts) {
		return ""
	}
	return texts[s.set]
}

// count returns the first row that passes a test, and how many do. It reads further
// only if the sample has one, and estimates the number in a file of over 10,000 rows.
func (s side) count(test func(string) bool) (first, n int) {
	const mostRows = 10_000
	for row := range sample(len(s.segments)) {
		if !test(s.text(row)) {
			continue
		}
		first = row
		for row := range Sample(len(s.segments), mostRows) {
			if test(s.text(row)) {
				first, n = min(first, row), n+1
			}
		}
		return first, n * max(len(s.segments), mostRows) / mostRows
	}
	return 0, 0
}

// isAbsent reports whether a side has no text at all, as the references in tula submit.
func (s side) isAbsent() bool {
	for row := range s.segments {
		if s.text(row) != "" {
			return false
		}
	}
	return true
}

// sampleRows is the size of a sample. A fault in 5% of the rows is missed by it less
// than once in 500,000 times.
const sampleRows = 256

func sample(n int) iter.Seq[int] { return Sample(n, sampleRows) }

// Sample yields up to most of n row numbers, in order and spread over the file.
// Each is at another offset in its stretch, so that it cannot keep step with a
// pattern in the file, such as languages that take turns.
func Sample(n, most int) iter.Seq[int] {
	return func(yield func(int) bool) {
		most = min(most, n)
		for i := range most {
			from, to := i*n/most, (i+1)*n/most
			if !yield(from + int(uint64(i+1)*0x9e3779b97f4a7c15>>33)%(to-from)) {
				return
			}
		}
	}
}

// ends cuts the middle out of a long text, so that a test's time does not grow with it.
// A model's marks stand at the ends of a text, or all through it.
func ends(s string) string {
	const size = 1 << 10
	if len(s) <= size {
		return s
	}
	return s[:size/2] + "…" + s[len(s)-size/2:]
}
