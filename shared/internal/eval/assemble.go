package eval

import (
	"context"
	"slices"

	"github.com/tula-eval/tula/shared/internal/checks"
	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/internal/settings"
	"github.com/tula-eval/tula/shared/internal/stats"
	"github.com/tula-eval/tula/shared/internal/task"
	"github.com/tula-eval/tula/shared/metrics"
)

// Assemble makes each system's evaluation from its rows. models answers
// [Plan.Models], entry by entry.
func (p *Plan) Assemble(ctx context.Context, lexical LexicalRows, models []ModelRows) (_ []*Evaluation, err error) {
	evaluations := make([]*Evaluation, len(p.systems))
	for i, system := range p.systems {
		a := assembly{
			Plan: p, system: i, models: models, samples: map[partSpec]stats.Sample{},
			result:   newResult(Identity{Task: p.opts.Task, Benchmark: p.opts.Benchmark, System: system.Name}),
			progress: p.meter("Resampling "+system.Name, p.opts.Resamples*p.resampledSegments(i)),
		}
		if evaluations[i], err = a.evaluation(ctx, lexical[i]); err != nil {
			return nil, err
		}
	}
	return evaluations, nil
}

// resampledSegments counts a system's segments once, and again for each field that makes groups.
func (p *Plan) resampledSegments(system int) (n int) {
	for _, part := range p.parts {
		if e := part.entries[system]; e.corpus != nil {
			n += len(e.corpus.Segments) * (1 + len(e.groupings))
		}
	}
	return n
}

// assembly is the work of [Plan.Assemble] on one system.
type assembly struct {
	*Plan
	system int
	models []ModelRows
	result *Result
	// samples holds the bootstrap samples that the intervals of means are made from.
	samples  map[partSpec]stats.Sample
	progress *meter
}

type partSpec struct{ part, spec string }

// evaluation scores each part, and then the whole.
func (a assembly) evaluation(ctx context.Context, lexical [][]stats.Table) (*Evaluation, error) {
	r := a.result
	r.Primary, r.Parts = a.primary, Outcomes{}
	e := &Evaluation{Result: r}
	for i, plan := range a.parts {
		switch entry := plan.entries[a.system]; {
		case entry.err != nil:
			r.Parts[plan.name] = Outcome{Error: entry.err, Warnings: []problem.Warning{}}
		case entry.corpus == nil:
			r.MissingParts = append(r.MissingParts, plan.name)
		default:
			part, err := a.part(ctx, plan, lexical[i])
			if err != nil {
				return nil, err
			}
			r.Parts[part.Name], e.Parts, e.Columns = part.Outcome, append(e.Parts, part), append(e.Columns, part.Columns...)
		}
	}
	if r.Outcome = r.Parts[""]; r.HasParts() {
		a.sumUp(e.Parts)
	}
	r.Excluded += a.systems[a.system].Excluded
	r.warn(a.systems[a.system].Warnings...)
	return e, nil
}

// part scores one part as a benchmark of its own.
func (a assembly) part(ctx context.Context, plan *partPlan, lexical []stats.Table) (*Part, error) {
	e := plan.entries[a.system]
	c := e.corpus
	counts, warnings := checks.Run(c, plan.given)
	part := &Part{Name: plan.name, Task: a.opts.Task, Primary: a.primary, Corpus: c, Outcome: Outcome{
		Extent:  Extent{plan.language, len(c.Segments), c.ReferenceCount, c.Excluded, plan.resampling},
		Changed: Changed{c.Stripped, c.Extracted}, Checks: &counts, Warnings: []problem.Warning{},
	}}
	part.Inputs = &Inputs{
		Predictions: c.Predictions, References: c.References, Sources: c.Source, Resources: c.Resources, Settings: plan.settings.Without(settings.Rule),
	}
	part.warn(slices.Concat(warnings, c.Warnings, plan.warnings)...)
	for _, w := range metrics.Check(c.Segments, plan.metrics()...) {
		if w.Code != problem.TagsInReferences || a.opts.Task == task.ASR { // on a page, brackets are text
			part.warn(w)
		}
	}
	for _, chosen := range plan.chosen {
		spec := chosen.spec
		column := Column{Spec: spec, Metric: chosen.metric, Part: plan.name, Units: plan.units}
		place, neural := e.models[spec]
		if !neural {
			column.Rows, lexical = lexical[0], lexical[1:]
		} else if answer := a.models[place.work]; answer.Rows != nil {
			column.Metric, column.Rows = answer.Metric, stats.TableOf(answer.Rows[place.system])
		} else if answer.Unavailable != "" {
			part.Scores = append(part.Scores, Score{Spec: spec, HigherIsBetter: column.Metric.HigherIsBetter(), Signature: column.Metric.Signature()})
			part.warn(problem.Warnf(problem.Unavailable, "%s was left out: %s", spec, answer.Unavailable))
			continue
		} else {
			a.result.await(spec)
			continue
		}
		score := column.Rows.Score(column.Metric)
		part.warn(score.Warnings...)
		if part.Scores = append(part.Scores, column.score(score)); !chosen.void {
			part.Columns = append(part.Columns, column)
		}
	}
	samples, err := a.addIntervals(ctx, part.Scores, part.Columns)
	if err != nil {
		return nil, err
	}
	for i, column := range part.Columns {
		a.samples[partSpec{part.Name, column.Spec}] = samples[i]
	}
	return part, a.scoreGroups(ctx, e.groupings, part)
}

func (r *Result) await(spec string) {
	if r.Status = Running; !slices.Contains(r.Pending, spec) {
		r.Pending = append(r.Pending, spec)
	}
}

func (c Column) score(s metrics.Score) Score {
	return Score{Spec: c.Spec, Value: nullable(s.Value), HigherIsBetter: c.Metric.HigherIsBetter(), Signature: c.Metric.Signature(), Details: s.Details}
}

// addIntervals resamples the columns' units, and returns each column's sample.
func (a assembly) addIntervals(ctx context.Context, scores Scores, columns []Column) ([]stats.Sample, error) {
	if a.opts.Resamples == 0 {
		return make([]stats.Sample, len(columns)), nil
	}
	all := make([]stats.Series, len(columns))
	for i, c := range columns {
		all[i] = stats.Series{Rows: c.Rows.ByUnit(c.Units), Value: c.Metric.Value}
	}
	samples, err := stats.Resample(ctx, all, a.opts.Resamples, func(resamples int) { a.progress.add(resamples * columns[0].Rows.Len()) })
	if err != nil {
		return nil, err
	}
	for i, c := range columns {
		if score := scores.Find(c.Spec); score.Value != nil {
			score.Interval = samples[i].Interval()
		}
	}
	return samples, nil
}
