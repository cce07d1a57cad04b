package eval

import (
	"context"
	"errors"

	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/metrics"
)

// ErrPending is a [ModelScorer]'s answer when the rows are made elsewhere, later.
var ErrPending = errors.New("the score is still to come")

// ModelScorer measures each system with a metric that needs a model. It returns
// the metric with the model's revision in its signature, and each system's rows.
type ModelScorer func(ctx context.Context, m *metrics.Metric, systems [][]metrics.Segment) (*metrics.Metric, []metrics.Rows, error)

// modelled is a model's answer: each system's rows, or why there are none.
type modelled struct {
	metric      *metrics.Metric
	rows        []metrics.Rows
	pending     bool
	unavailable string
}

func (r *run) askModels(ctx context.Context, systems []System) error {
	for i, m := range r.plan.metrics {
		if !needsModel(m) {
			continue
		}
		answer := modelled{unavailable: "no model can run here; score with the tula command, or where BERTScore is deployed"}
		if r.Model != nil {
			resolved, rows, err := r.callModel(ctx, m, systems)
			switch p := problem.As(err); {
			case err == nil:
				answer = modelled{metric: resolved, rows: rows}
			case errors.Is(err, ErrPending):
				answer = modelled{pending: true}
			case p != nil && p.Code == problem.Unavailable:
				answer = modelled{unavailable: p.Message}
			default:
				return err
			}
		}
		r.modelled[r.plan.specs[i]] = answer
	}
	return nil
}

// callModel measures systems together where it can, so that they share the work
// on the references. Those that differ in length (see [sameSegments]) cannot.
func (r *run) callModel(ctx context.Context, m *metrics.Metric, systems []System) (*metrics.Metric, []metrics.Rows, error) {
	var together [][]metrics.Segment
	for len(systems) > 0 && (together == nil || len(systems[0].Corpus.Segments) == len(together[0])) {
		together, systems = append(together, systems[0].Corpus.Segments), systems[1:]
	}
	resolved, rows, err := r.Model(ctx, m, together)
	if err != nil || len(systems) == 0 {
		return resolved, rows, err
	}
	_, rest, err := r.callModel(ctx, m, systems)
	return resolved, append(rows, rest...), err
}

func needsModel(m *metrics.Metric) bool {
	_, ok := m.Model()
	return ok
}
