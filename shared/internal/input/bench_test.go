package input

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tula-eval/tula/shared/internal/task"
)

const (
	englishLine = "the river had risen in the night and by morning the lower road to the market was under water"
	hindiLine   = "रात में नदी चढ़ आई और सुबह तक सड़क डूब गई"
)

func benchmarkLoad(b *testing.B, references, predictions File) {
	b.Helper()
	in := Inputs{Task: task.ASR, References: of(references), Predictions: predictions}
	b.SetBytes(references.Size + predictions.Size)
	b.ReportAllocs()
	for b.Loop() {
		if _, err := Load(b.Context(), in); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkLines(b *testing.B) {
	for _, size := range []struct {
		name, line string
		rows       int
	}{{"three", hindiLine, 3}, {"english", englishLine, 60_000}, {"hindi", hindiLine, 60_000}} {
		b.Run(size.name, func(b *testing.B) {
			text := strings.Repeat(size.line+"\n", size.rows)
			benchmarkLoad(b, file("ref.txt", text), file("sys.txt", text))
		})
	}
}

// BenchmarkJSONLines joins a million rows to a million in the opposite order.
func BenchmarkJSONLines(b *testing.B) {
	const rows = 1_000_000
	var references, predictions strings.Builder
	for i := range rows {
		fmt.Fprintf(&references, "{\"id\": \"utt-%d\", \"reference\": %q, \"gender\": \"female\"}\n", i, hindiLine)
		fmt.Fprintf(&predictions, "{\"id\": \"utt-%d\", \"prediction\": %q}\n", rows-1-i, hindiLine)
	}
	benchmarkLoad(b, file("ref.jsonl", references.String()), file("sys.jsonl", predictions.String()))
}

func TestLineFilesAllocateNothingForEachRow(t *testing.T) {
	text := strings.Repeat(englishLine+"\n", 5000)
	in := Inputs{Task: task.ASR, References: of(file("ref.txt", text)), Predictions: file("sys.txt", text)}
	allocations := testing.AllocsPerRun(3, func() {
		if _, err := Load(t.Context(), in); err != nil {
			t.Fatal(err)
		}
	})
	if allocations > 1500 {
		t.Errorf("%v allocations for 5,000 rows", allocations)
	}
}
