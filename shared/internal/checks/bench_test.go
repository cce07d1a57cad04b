package checks

import (
	"testing"

	"github.com/tula-eval/tula/shared/internal/lang/texttest"
)

func BenchmarkWarnings(b *testing.B) {
	references := texttest.MadeUp(1, 60_000, 10)
	c := corpusOf(references, texttest.Garbled(1, references, 0.3))
	for b.Loop() {
		inspect(c)
	}
}
