package eval

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tula-eval/tula/shared/internal/input"
	"github.com/tula-eval/tula/shared/internal/input/benchmark"
	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/internal/settings"
	"github.com/tula-eval/tula/shared/internal/task"
	"github.com/tula-eval/tula/shared/metrics"
)

func corpusOf(references, predictions []string) *input.Corpus {
	c := &input.Corpus{ReferenceCount: 1, Segments: make([]metrics.Segment, len(references))}
	for i := range references {
		c.Segments[i] = metrics.Segment{References: references[i : i+1], Predictions: predictions[i : i+1]}
	}
	return c
}

func asking(specs ...string) Options {
	return Options{Task: task.ASR, Settings: settings.Settings{Language: "hi", Metrics: specs}, Resamples: DefaultResamples}
}

// evaluate scores corpora as the systems a, b, c and so on.
func evaluate(t testing.TB, opts Options, corpora ...*input.Corpus) []*Evaluation {
	t.Helper()
	evaluations, err := Run(t.Context(), opts, systemsOf(opts, corpora)...)
	if err != nil {
		t.Fatal(err)
	}
	return evaluations
}

func codes(warnings []problem.Warning) string {
	var all []string
	for _, w := range warnings {
		all = append(all, string(w.Code))
	}
	return strings.Join(all, " ")
}

func wantProblem(t *testing.T, err error, code problem.Code, mention string) {
	t.Helper()
	if p := problem.As(err); p == nil || p.Code != code || !strings.Contains(p.Message, mention) {
		t.Errorf("got %v, want %s that mentions %q", err, code, mention)
	}
}

func systemsOf(opts Options, corpora []*input.Corpus) []benchmark.System {
	systems := make([]benchmark.System, len(corpora))
	for i, c := range corpora {
		systems[i] = benchmark.System{Name: fmt.Sprintf("%c", 'a'+i), Parts: []benchmark.Part{{Settings: opts.Settings, Corpus: c}}}
	}
	return systems
}

// pending scores corpora as the bucket does before any shard has come back.
func pending(t testing.TB, opts Options, corpora ...*input.Corpus) []*Evaluation {
	t.Helper()
	plan := must(NewPlan(opts, systemsOf(opts, corpora)...))
	return must(plan.Assemble(t.Context(), must(plan.Measure(t.Context())), make([]ModelRows, len(plan.Models))))
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}
