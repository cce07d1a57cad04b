package stats

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/tula-eval/tula/shared/metrics"
)

func TestATableKeepsEveryNumber(t *testing.T) {
	for _, odd := range []int64{0, math.MaxUint16, math.MaxUint16 + 1, -1, math.MaxInt64 / 2} {
		for slice := range 3 {
			want, table := metrics.Rows{Width: 3}, NewTable(3, 4)
			for n := range 3 {
				rows := randomRows(uint64(n), 5, 3, 100)
				if n == slice {
					rows.Data[7] = odd
				}
				table.Append(rows)
				want.Data = append(want.Data, rows.Data...)
			}
			if table.Len() != 15 || !slices.Equal(table.Full().Data, want.Data) || !slices.Equal(table.Sum(), want.Sum()) || !slices.Equal(table.Row(7), want.Row(7)) {
				t.Errorf("with %d in slice %d, the table holds %v, want %v", odd, slice, table.Full().Data, want.Data)
			}
		}
	}
}

func TestATableScoresAsItsRowsDo(t *testing.T) {
	var segments []metrics.Segment
	for _, pair := range [][2]string{{"a b c d e", "a b c d e"}, {"a b c d e f", "a x c d e"}, {"g h i", ""}, {"j k", "k j l m"}} {
		turns := func(text string) []metrics.Turn {
			return []metrics.Turn{{Speaker: "s", Text: text, Span: metrics.Span{End: float64(len(text))}, Timed: true}}
		}
		conversation := &metrics.Conversation{Reference: turns(pair[0]), Prediction: turns(pair[1])}
		segments = append(segments, metrics.Segment{References: pair[:1], Predictions: pair[1:], Conversation: conversation})
	}
	for _, info := range metrics.Describe().Metrics {
		m, err := metrics.New(info.Name, "en")
		if err != nil {
			t.Fatal(err)
		}
		if _, needsModel := m.Model(); needsModel {
			continue
		}
		rows, err := metrics.Measure(t.Context(), segments, m)
		if err != nil {
			t.Fatal(err)
		}
		if got, want := TableOf(rows[0]).Score(m), m.Score(rows[0]); fmt.Sprint(got) != fmt.Sprint(want) { // a value may be NaN
			t.Errorf("%s: got %+v, want %+v", info.Name, got, want)
		}
	}
}
