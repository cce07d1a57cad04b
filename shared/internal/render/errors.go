package render

import (
	"fmt"
	"slices"

	"github.com/tula-eval/tula/shared/internal/analysis"
)

const (
	// maxWorst is how many of the worst segments are shown.
	maxWorst = 50
	// minWorst is how many each part of a benchmark gets, however many parts there are.
	minWorst = 3
	// maxOpen is how many items of a long list a page shows before the reader asks for more.
	maxOpen = 10
)

// errorSection is [analysis.Errors] and the worst segments, made ready to show. The
// page and the terminal show the same one.
type errorSection struct {
	Spec   string
	Method method
	// Sampling says what the commonest edits leave out, if anything.
	Sampling            string
	Segments, Imperfect int
	Examples            []example
	Edits               []editList
	// Forgiven has a list for each step of a lenient error rate.
	Forgiven         []forgivenList
	ForgivenSampling string
	// Keywords lists those that were missed most, and KeywordMethod says how they were counted.
	Keywords      []keywordRow
	KeywordMethod string
	// ListURL leads to all the segments.
	ListURL string
}

type keywordRow struct {
	phrase
	Missed                Link
	InReference, Inserted int
}

// newErrorSection analyses one of several parts, which share the time and the room of one page.
func newErrorSection(v *analysis.View, q quoter, parts int) *errorSection {
	q.left /= analysis.Budget(parts)
	found := v.FindErrors(q.left)
	s := &errorSection{
		Spec: safeName(v.Spec), Method: methodOf(v),
		Segments: len(v.Segments), Imperfect: found.Imperfect, ListURL: q.site.listURL(queryOf(v)),
	}
	if found.Sampled < found.Imperfect {
		s.Sampling = fmt.Sprintf("To save time they were counted in %s of the %s with errors.", number(found.Sampled), plural(found.Imperfect, "segment"))
	}
	for _, list := range found.Edits {
		s.Edits = append(s.Edits, editList{kindOf(list.Op), list.Total, newEdits(list.Commonest, styleOf(v), q.site, queryOf(v))})
	}
	for _, f := range found.Forgiven {
		query := analysis.Query{Part: v.Part.Name, Metric: f.Spec, Step: f.Option}
		s.Forgiven = append(s.Forgiven, forgivenList{safeName(f.Option), f.Total, newEdits(f.Commonest, styleOf(v), q.site, query)})
		if f.Sampled {
			s.ForgivenSampling = "To save time they were counted in a sample of the segments."
		}
	}
	if s.KeywordMethod = "These are counted as in " + safeName(found.Keywords.Spec) + "."; found.Keywords.Sampled {
		s.KeywordMethod += " To save time they were counted in a sample of the segments."
	}
	for _, use := range found.Keywords.Missed {
		missed := Link{number(use.Missed), q.site.listURL(analysis.Query{Part: v.Part.Name, Metric: found.Keywords.Spec, Keyword: use.Word})}
		s.Keywords = append(s.Keywords, keywordRow{styleOf(v).phrase(safeName(use.Word)), missed, use.InReference, use.Inserted})
	}
	shown := min(found.Imperfect, max(minWorst, maxWorst/parts))
	if q.room == whole {
		shown = len(v.Segments)
	}
	for _, i := range v.ByCost(shown) {
		s.Examples = append(s.Examples, q.example(v, i))
	}
	return s
}

// shortened returns the section with fewer and smaller examples, for a page that was too large.
func (s *errorSection) shortened(halved halvings) *errorSection {
	if s == nil {
		return nil
	}
	short := *s
	short.Examples = shownOf(s.Examples, halved, func(x example) example {
		// One recording's speakers, or one page's tables, can fill a page.
		if o := &x.Output; halved > 2 && len(o.Alignments.Items)+len(o.Tables.Items) > 1 {
			o.Alignments, o.Tables, o.Shortened = shortList[alignment]{}, shortList[tablePair]{}, true
			o.Note = "Left out: the alignments and the tables, to keep the page small."
		}
		return x
	})
	return &short
}

// HasEdits is false if the errors are not in the words, as with times alone.
func (s *errorSection) HasEdits() bool {
	return slices.ContainsFunc(s.Edits, func(l editList) bool { return l.Total > 0 })
}

// LeavesOut reports whether some segment with errors is not shown.
func (s *errorSection) LeavesOut() bool { return len(s.Examples) < s.Imperfect }

// Selection says which segments are shown.
func (s *errorSection) Selection() string {
	if s.Imperfect == 0 {
		return fmt.Sprintf("%s finds no error in any segment.", s.Spec)
	}
	found := fmt.Sprintf("%s finds errors in %s of %s.", s.Spec, number(s.Imperfect), plural(s.Segments, "segment"))
	if shown := len(s.Examples); s.LeavesOut() {
		return fmt.Sprintf("%s Shown: the %s that cost the score most. Left out: the other %s.", found, number(shown), number(s.Imperfect-shown))
	}
	return found + " Those that cost the score most come first."
}

// Open returns the examples that a page shows at once.
func (s *errorSection) Open() []example { return s.Examples[:min(len(s.Examples), maxOpen)] }

// Folded returns the others.
func (s *errorSection) Folded() []example { return s.Examples[len(s.Open()):] }
