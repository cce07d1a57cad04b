package render

import (
	"context"
	"io"
	"maps"
	"slices"

	"github.com/tula-eval/tula/shared/internal/analysis"
	"github.com/tula-eval/tula/shared/internal/eval"
	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/metrics"
)

// Output is what a system wrote for one segment. The link leads to that segment in its report.
type Output struct {
	Link
	Segment metrics.Segment
}

type segmentPage struct {
	subject
	Method method
	// Neighbours lead to the rows before and after, and Metrics to this row under other metrics.
	Neighbours, Metrics []Link
	// The page has an Example or, for two systems, a Lead.
	Example *example
	Lead    *leadExample
	Others  []otherOutput
}

type otherOutput struct {
	Link
	Output output
}

// Segment writes the page of one segment in full, with other systems' outputs for it.
// It takes one system, or two to compare. The query gives the part and the metric.
func (s *Site) Segment(ctx context.Context, w io.Writer, systems []*eval.Evaluation, q analysis.Query, row int, others []Output) error {
	about, err := s.subject("Row "+number(row), systems, q.Metric)
	if err != nil {
		return err
	}
	at, i := slices.IndexFunc(about.parts, func(views []*analysis.View) bool { return views[0].Part.Name == q.Part }), row-1
	if at < 0 || i < 0 || i >= len(about.parts[at][0].Segments) {
		return problem.Errorf(problem.NotFound, "there is no row %d here; the list of segments links to every row of every part", row)
	}
	v := about.parts[at][0]
	p := segmentPage{subject: about, Method: methodOf(v)}
	for _, field := range slices.Sorted(maps.Keys(v.Part.Groups)) {
		p.Facts = append(p.Facts, safeName(field)+": "+groupName(v.Part.Corpus.Fields[field][i]))
	}
	p.Metrics = metricLinks(v, func(spec string) string { return s.segmentURL(q.Part, spec, i) })
	if i > 0 {
		p.Neighbours = append(p.Neighbours, Link{"Previous row", s.segmentURL(q.Part, v.Spec, i-1)})
	}
	if row < len(v.Segments) {
		p.Neighbours = append(p.Neighbours, Link{"Next row", s.segmentURL(q.Part, v.Spec, i+1)})
	}
	quotes := quoter{room: whole, left: 2 * analysis.Effort}
	if views := about.parts[at]; len(views) == 2 {
		p.Lead = new(quotes.lead(analysis.Pair(views), i))
	} else {
		p.Example = new(quotes.example(v, i))
	}
	// Each of the others is whole on its own page.
	quotes = quoter{left: analysis.Effort}
	for _, other := range others {
		p.Others = append(p.Others, otherOutput{other.Link, quotes.output(v, other.Segment, v.Score(ctx, other.Segment))})
	}
	return writeUnbounded(w, "segment.html", p)
}
