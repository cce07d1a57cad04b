package checks

import "testing"

func BenchmarkWarnings(b *testing.B) {
	references := madeUp(60_000, 10)
	c := corpusOf(references, garbled(1, references, 0.3))
	for b.Loop() {
		inspect(c)
	}
}
