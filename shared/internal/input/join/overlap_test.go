package join

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tula-eval/tula/shared/internal/input/format"
)

func timed(start, end float64, text string) format.Turn {
	return format.Turn{Span: format.Span{Start: start, End: end, Timed: true}, Text: text}
}

func distance(a, b []string) int {
	if len(a) == 0 || len(b) == 0 {
		return len(a) + len(b)
	}
	if a[0] == b[0] {
		return distance(a[1:], b[1:])
	}
	return 1 + min(distance(a[1:], b), distance(a, b[1:]), distance(a[1:], b[1:]))
}

func editsOf(turns []format.Turn, words []format.Word, places []int) (edits int) {
	for i, turn := range turns {
		var heard []string
		for w, place := range places {
			if place == i {
				heard = append(heard, words[w].Text)
			}
		}
		edits += distance(strings.Fields(turn.Text), heard)
	}
	return edits
}

// leastEdits tries every way to deal the words that are not yet placed.
func leastEdits(turns []format.Turn, words []format.Word, places []int) int {
	if len(places) == len(words) {
		return editsOf(turns, words, places)
	}
	var edits []int
	for i, turn := range turns {
		if at := words[len(places)].Middle; turn.Start <= at && at < turn.End {
			edits = append(edits, leastEdits(turns, words, append(places, i)))
		}
	}
	return slices.Min(edits)
}

func TestWordsInSeveralTurnsMakeTheFewestEdits(t *testing.T) {
	random := rand.New(rand.NewPCG(30, 0))
	word := func() string { return string(rune('a' + random.IntN(4))) }
	for range 500 {
		var turns []format.Turn
		var words []format.Word
		for i := range 3 { // The first turn covers every word.
			text := ""
			for range random.IntN(5) {
				text += word() + " "
			}
			turns = append(turns, timed(float64(2*i), []float64{9, 3 + 5*random.Float64(), 5 + 3*random.Float64()}[i], text))
		}
		for at := range 8 {
			words = append(words, format.Word{Text: word(), Middle: float64(at)})
		}
		if got, want := editsOf(turns, words, dealWords(turns, words)), leastEdits(turns, words, nil); got != want {
			t.Fatalf("%d edits, and %d are enough, for %v and %v", got, want, turns, words)
		}
	}
}

func BenchmarkDealWords(b *testing.B) {
	random := rand.New(rand.NewPCG(1, 0))
	var turns []format.Turn
	var words []format.Word
	for i := range 1000 { // Two people speak at all times, and one word in five is wrong.
		text := ""
		for k := range 20 {
			word := string(rune('अ' + random.IntN(200)))
			if text += word + " "; random.IntN(5) == 0 {
				word = "x"
			}
			words = append(words, format.Word{Text: word, Middle: float64(10*i + k)})
		}
		turns = append(turns, timed(float64(10*i), float64(10*i+20), text))
	}
	slices.SortStableFunc(words, func(a, b format.Word) int { return int(a.Middle - b.Middle) })
	for b.Loop() {
		dealWords(turns, words)
	}
}
