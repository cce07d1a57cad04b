package guard

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tula-eval/tula/shared/internal/lang/texttest"
	"github.com/tula-eval/tula/shared/internal/problem"
)

// slipped drops rows at a place, or for a negative count adds some, and evens
// the length out at the end.
func slipped(texts []string, at, count int) []string {
	if count > 0 {
		return slices.Concat(texts[:at], texts[at+count:], make([]string, count))
	}
	return slices.Concat(texts[:at], slices.Repeat([]string{"ढ"}, -count), texts[at:len(texts)+count])
}

func TestShiftIsFoundAndPlaced(t *testing.T) {
	const n = 300
	for _, words := range []int{1, 8} {
		references := texttest.MadeUp(3, n, words)
		predictions := texttest.Garbled(1, references, 0.6)
		if s, ok := findShift(segmentsOf(references, predictions)); ok {
			t.Errorf("%d words in line: found %+v", words, s)
		}
		for _, offset := range []int{1, -1, 2, -3, maxShift, -maxShift} {
			for _, at := range []int{0, 123, n - minShifted - max(offset, -offset)} {
				want := shift{start: at + max(0, -offset), offset: offset}
				if got, _ := findShift(segmentsOf(references, slipped(predictions, at, offset))); got.offset != offset || got.start < want.start-1 || got.start > want.start {
					t.Errorf("%d words: got %+v, want %+v", words, got, want)
				}
			}
		}
	}
}

func TestShiftNeedsEightRows(t *testing.T) {
	references := texttest.MadeUp(3, 1000, 6)
	stretch := func(from, to int) []string {
		return slices.Concat(slipped(references[:to], from, 1), references[to:])
	}
	for name, test := range map[string]struct {
		predictions []string
		start       int // -1 for none
	}{
		"seven rows":     {stretch(1000-minShifted, 1000), -1},
		"a stretch":      {stretch(100, 130), 100},
		"a long stretch": {stretch(100, 600), 100},
		"slipped twice":  {slipped(slipped(references, 200, 1), 900, 1), 200},
		"unrelated":      {texttest.MadeUp(4, 1000, 6), -1},
		"all the same":   {slices.Repeat(references[995:996], 1000), -1},
	} {
		if got, ok := findShift(segmentsOf(references, test.predictions)); ok != (test.start >= 0) || ok && got.start != test.start {
			t.Errorf("%s: got %+v, %v", name, got, ok)
		}
	}
}

// A word list repeats each word for each spelling, so most shifted rows still
// meet the right reference.
func TestShiftInAListWithRepeats(t *testing.T) {
	var references []string
	for _, word := range texttest.MadeUp(3, 50, 1) {
		references = append(references, word, word, word)
	}
	if got, ok := findShift(segmentsOf(references, slipped(references, 62, 1))); !ok || got.start != 62 {
		t.Errorf("got %+v, %v", got, ok)
	}
}

func TestShuffledRows(t *testing.T) {
	for _, n := range []int{12, 200, 5000} {
		references := texttest.MadeUp(1, n, 8)
		for name, test := range map[string]struct {
			change func([]string)
			want   string
		}{
			"in order":      {func([]string) {}, ""},
			"shuffled":      {func(p []string) { shuffle(p) }, "rows_shuffled"},
			"sorted":        {slices.Sort[[]string], "rows_shuffled"},
			"most shuffled": {func(p []string) { shuffle(p[n/4:]) }, "rows_shuffled"},
			"unrelated":     {func(p []string) { copy(p, texttest.MadeUp(2, n, 8)) }, ""},
		} {
			predictions := texttest.Garbled(1, references, 0.5)
			test.change(predictions)
			if got, _ := checkOrder(segmentsOf(references, predictions), File{}); string(got.Code) != test.want {
				t.Errorf("%d rows, %s: got %v", n, name, got)
			}
		}
	}
}

func shuffle(texts []string) {
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(texts), func(i, j int) { texts[i], texts[j] = texts[j], texts[i] })
}

func TestRowsOutOfOrderAreRefusedUnlessAllowed(t *testing.T) {
	references := texttest.MadeUp(3, 30, 6)
	segments := segmentsOf(references, slipped(references, 10, 2))
	const says = "row 11: from here on the rows are out of order, and predictions fit the reference 2 rows below"
	if _, err := Check(segments, Options{}); problem.As(err) == nil || problem.As(err).Code != problem.SegmentMismatch || !strings.HasPrefix(err.Error(), says) {
		t.Errorf("got %v", err)
	}
	for _, o := range []Options{{Off: true}, {AnyOrder: true}} {
		if warnings, err := Check(segments, o); err != nil || len(warnings) != 1 || warnings[0].Code != problem.RowsShifted {
			t.Errorf("%+v: got %v, %v", o, warnings, err)
		}
	}
}

// With few possible answers, every wrong one is some other row's reference.
func TestAPoorChoiceFromAListIsInOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, size := range []int{2, 3, 10, 35, 1000} {
		for _, wrong := range []float64{0.2, 0.5} {
			answers := texttest.MadeUp(5, size, 1)
			var references, predictions []string
			for range 1000 {
				right := answers[random.IntN(size)]
				references, predictions = append(references, right), append(predictions, right)
				if random.Float64() < wrong {
					predictions[len(predictions)-1] = answers[random.IntN(size)]
				}
			}
			if warning, found := checkOrder(segmentsOf(references, predictions), File{}); found {
				t.Errorf("%d answers, %v wrong: %v", size, wrong, warning)
			}
		}
	}
}
