package eval

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"

	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/internal/stats"
	"github.com/tula-eval/tula/shared/metrics"
)

// scope says which of a result's scores is meant: a part's, a named mean's or,
// with both names empty, the whole benchmark's.
type scope struct{ part, average string }

func (s scope) score(r *Result, spec string) *Score {
	switch {
	case s.part != "":
		return r.Parts[s.part].Scores.Find(spec)
	case s.average != "":
		return r.Averages[s.average].Scores.Find(spec)
	}
	return r.Scores.Find(spec)
}

// parts lists the parts that the score covers.
func (s scope) parts(r *Result) []string {
	switch {
	case s.part != "":
		return []string{s.part}
	case s.average != "":
		return r.Averages[s.average].Parts
	}
	return slices.Sorted(maps.Keys(r.Parts))
}

// tooFew reports whether the scope has too few units for any test to be significant.
func (s scope) tooFew(r *Result) bool {
	var units []int
	for _, name := range s.parts(r) {
		units = append(units, r.Parts[name].unitCount())
	}
	return stats.TooFew(units...)
}

// checkPaired refuses two defined scores that do not measure the same thing.
func (s scope) checkPaired(a, b *Result, spec string) error {
	if !slices.Equal(s.parts(a), s.parts(b)) {
		return problem.Errorf(problem.SegmentMismatch, "%s and %s have different parts; score both against the same references", a.System, b.System)
	}
	for _, name := range s.parts(a) {
		x, y := a.Parts[name], b.Parts[name]
		if x.Segments != y.Segments {
			return inPart(name, problem.Errorf(problem.SegmentMismatch, "%s has %d segments and %s has %d; score both against the same references",
				a.System, x.Segments, b.System, y.Segments))
		}
		if x.unitCount() != y.unitCount() {
			return inPart(name, problem.Errorf(problem.BadSettings, "%s was resampled in %d units and %s in %d; score both with the same references and settings",
				a.System, x.unitCount(), b.System, y.unitCount()))
		}
		if one, other := x.signature(spec), y.signature(spec); one != other {
			return inPart(name, problem.Errorf(problem.BadSettings, "%s was scored as %s and %s as %s; score both with the same settings",
				a.System, one, b.System, other))
		}
	}
	return nil
}

func (o Outcome) signature(spec string) string {
	if score := o.Scores.Find(spec); score != nil {
		return score.Signature
	}
	return ""
}

// pairing tests two systems on one spec.
type pairing struct {
	a, b  *Evaluation
	spec  string
	parts map[string]*stats.Pair // each runs its trials once, however many means cover it
}

func newPairing(a, b *Evaluation, spec string) *pairing {
	return &pairing{a: a, b: b, spec: spec, parts: map[string]*stats.Pair{}}
}

// pValue tests two scores that checkPaired has accepted.
func (p *pairing) pValue(ctx context.Context, s scope) (float64, error) {
	var pairs []*stats.Pair
	for _, part := range s.parts(p.a.Result) {
		if p.parts[part] == nil {
			a, errA := p.a.column(part, p.spec)
			b, errB := p.b.column(part, p.spec)
			if err := cmp.Or(errA, errB); err != nil {
				return 0, err
			}
			p.parts[part] = &stats.Pair{Value: a.Metric.Value, A: a.Rows.ByUnit(a.Units), B: b.Rows.ByUnit(a.Units), Parallel: part != ""}
		}
		pairs = append(pairs, p.parts[part])
	}
	return stats.PValue(ctx, pairs...)
}

// column finds the rows behind a defined score. A result and its rows are stored
// apart, so one may have been replaced without the other.
func (e *Evaluation) column(part, spec string) (Column, error) {
	i := slices.IndexFunc(e.Columns, func(c Column) bool { return c.Spec == spec && c.Part == part })
	scored := e.Result.Parts[part]
	score := scored.Scores.Find(spec)
	if i < 0 || !score.defined() {
		return Column{}, badRows("%s has none for %s", e.Result.System, spec)
	}
	c := e.Columns[i]
	sameShape := c.Rows.Len() == scored.Segments && c.Units.Count(c.Rows.Len()) == scored.unitCount()
	sameValue := math.Abs(c.Metric.Value(c.Rows.Sum())-*score.Value) <= stats.TieMargin
	if !sameMetric(c.Metric, score.Signature) || !sameShape || !sameValue {
		return Column{}, badRows("those of %s do not give its %s score", e.Result.System, spec)
	}
	return c, nil
}

// sameMetric allows for a stored signature that lacks an option which later versions add.
func sameMetric(m *metrics.Metric, signature string) bool {
	signed, err := metrics.New(signature, "")
	return m.Signature() == signature || err == nil && m.Signature() == signed.Signature()
}
