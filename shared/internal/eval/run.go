// Package eval turns joined segments into a result. It also tests one system
// against another, and ranks many.
//
// Scoring is a straight line of four steps, which [Run] takes in one call:
//
//  1. [NewPlan] chooses each part's language and metrics.
//  2. [Plan.Measure] measures the rows of the lexical metrics.
//  3. The caller obtains the rows of [Plan.Models], here or from shards.
//  4. [Plan.Assemble] adds up the rows into scores, groups, means and intervals.
//
// Package benchmark loads the segments, package stats does the statistics,
// package checks finds the warnings, and package render shows the results.
package eval

import (
	"context"

	"github.com/tula-eval/tula/shared/internal/input"
	"github.com/tula-eval/tula/shared/internal/input/benchmark"
	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/internal/settings"
	"github.com/tula-eval/tula/shared/internal/stats"
	"github.com/tula-eval/tula/shared/metrics"
)

// DefaultResamples is how many bootstrap resamples an interval is based on.
const DefaultResamples = 1000

// Options says how to score.
type Options struct {
	Task, Benchmark string
	Settings        settings.Settings
	// Equivalents is the text of the file that Settings.Equivalents names.
	Equivalents string
	// Resamples is how many resamples an interval is based on. With 0 there are no intervals.
	Resamples int
	// Model measures the neural metrics for [Run]. If it is nil or returns
	// [problem.Unavailable], the score is null, with a warning.
	Model ModelScorer
	// Progress, if not nil, is told how far a step has come, one call at a time.
	Progress func(step string, done, total int64)
}

// OptionsFor returns the options that score a benchmark with the usual intervals.
func OptionsFor(b *benchmark.Benchmark) Options {
	return Options{Task: b.Task, Benchmark: b.Name, Settings: b.Settings, Equivalents: b.Equivalents, Resamples: DefaultResamples}
}

// ModelScorer measures each system with a neural metric. It returns the metric
// with the model's revision in its signature, and each system's rows.
type ModelScorer func(ctx context.Context, m *metrics.Metric, systems [][]metrics.Segment) (*metrics.Metric, []metrics.Rows, error)

// ModelRows answers one [ModelWork]. The zero value means that the rows are still
// to come, which makes the result [Running].
type ModelRows struct {
	// Metric has the model's revision in its signature.
	Metric *metrics.Metric
	// Rows holds each system's rows.
	Rows []metrics.Rows
	// Unavailable says why there will be no rows. The score is then null.
	Unavailable string
}

// Column holds one metric's rows on one part, a row for each segment.
type Column struct {
	Spec   string
	Metric *metrics.Metric
	Rows   stats.Table
	// Part is empty if the benchmark has no parts.
	Part string
	// Units is the same for all the columns of a part. It holds numbers, and no name.
	Units stats.Units
}

// Evaluation is a result with what it was made from.
type Evaluation struct {
	Result *Result
	// Columns follows the order of the parts and of the scores, but lacks any that was not measured.
	Columns []Column
	// Parts lists the parts that were scored, in name order. It is nil if the
	// evaluation was read back from the bucket, which does not keep the text.
	Parts []*Part
}

// Part is one scored part, with its text and its rows.
type Part struct {
	// Name is empty for the one part of a plain benchmark. Task and Primary are the result's.
	Name, Task, Primary string
	Outcome
	Corpus  *input.Corpus
	Columns []Column
}

// Run scores systems that were joined to the same references.
func Run(ctx context.Context, opts Options, systems ...benchmark.System) ([]*Evaluation, error) {
	plan, err := NewPlan(opts, systems...)
	if err != nil {
		return nil, err
	}
	// The models go first, so that one that cannot be loaded is refused at once.
	models := make([]ModelRows, len(plan.Models))
	for i, work := range plan.Models {
		if models[i], err = work.measure(ctx, opts.Model); err != nil {
			return nil, inPart(work.Part, err)
		}
	}
	lexical, err := plan.Measure(ctx)
	if err != nil {
		return nil, err
	}
	return plan.Assemble(ctx, lexical, models)
}

func (w ModelWork) measure(ctx context.Context, model ModelScorer) (ModelRows, error) {
	if model == nil {
		return ModelRows{Unavailable: "no model can run here; score with the tula command, or in a bucket that has the neural metrics"}, nil
	}
	metric, rows, err := model(ctx, w.Metric, w.Systems)
	if cause := problem.As(err); cause != nil && cause.Code == problem.Unavailable {
		return ModelRows{Unavailable: cause.Message}, nil
	}
	return ModelRows{Metric: metric, Rows: rows}, err
}
