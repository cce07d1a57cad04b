package analysis

import (
	"testing"

	"github.com/tula-eval/tula/shared/internal/eval"
	"github.com/tula-eval/tula/shared/internal/input"
	"github.com/tula-eval/tula/shared/internal/stats"
	"github.com/tula-eval/tula/shared/metrics"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// measure scores a reference, its prediction, the next reference and so on. The first spec is the primary.
func measure(t testing.TB, task, language string, specs []string, texts ...string) *View {
	t.Helper()
	p := &eval.Part{Task: task, Primary: specs[0], Corpus: &input.Corpus{ReferenceCount: 1}}
	p.Language = language
	for i := 0; i < len(texts); i += 2 {
		p.Corpus.Segments = append(p.Corpus.Segments, metrics.Segment{References: texts[i : i+1], Predictions: texts[i+1 : i+2]})
	}
	for _, spec := range specs {
		m := must(metrics.New(spec, language))
		p.Columns = append(p.Columns, eval.Column{Spec: spec, Metric: m, Rows: stats.TableOf(must(metrics.Measure(t.Context(), p.Corpus.Segments, m))[0])})
	}
	return NewView(p, "")
}

// pair scores two systems. The texts are a reference, the two outputs, the next reference and so on.
func pair(t testing.TB, task, language string, specs []string, texts ...string) (p Pair) {
	t.Helper()
	for side := range p {
		var own []string
		for i := 0; i < len(texts); i += 3 {
			own = append(own, texts[i], texts[i+1+side])
		}
		p[side] = measure(t, task, language, specs, own...)
	}
	return p
}

func compare(pairs ...Pair) *Comparison { return Compare(pairs) }
