package metrics

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// sentenceScore scores one prediction in English.
func sentenceScore(t testing.TB, spec, prediction string, references ...string) Score {
	t.Helper()
	m, err := New(spec, "en")
	if err != nil {
		t.Fatal(err)
	}
	rows, err := Measure(t.Context(), []Segment{{References: references, Predictions: []string{prediction}}}, m)
	if err != nil {
		t.Fatal(err)
	}
	return m.Score(rows[0])
}

// The expected values are those of the official script 1.03.1 and NLTK 3.10.3.
func TestRIBESKnownValues(t *testing.T) {
	for _, c := range []struct {
		name, prediction, references string
		official, legacy             float64
	}{
		{"same order", "a b c d", "a b c d", 1, 1},
		{"a gap", "a c d", "a b c d", 0.967216100482, 0.322405366827},
		{"reversed", "c b a", "a b c", 0, 0},
		{"clauses swapped", "he got wet because it rained", "it rained because he got wet", 0.266666666667, 0.266666666667},
		{"context settles a repeat", "the dog saw the cat", "the cat saw the dog", 0.2, 0.2},
		{"tie of left and right", "a x b", "x b c a x", 0.311835661677, 0.311835661677},
		{"one word that is the reference", "a b", "a", 0.840896415254, 0},
		{"one word of more", "a", "a b", 0, 0},
		{"case is kept", "A b c", "a b c", 0.90360200361, 0.90360200361},
		{"empty prediction", "", "a b", 0, 0},
		{"best reference", "a b c", "c b a|a b c d", 0.967216100482, 0.967216100482},
	} {
		for spec, want := range map[string]float64{"ribes": c.official, "ribes:variant=legacy": c.legacy} {
			got := sentenceScore(t, spec, c.prediction, strings.Split(c.references, "|")...).Value
			if !(math.Abs(got-want) < 1e-9) {
				t.Errorf("%s, %s: got %v, want %v", spec, c.name, got, want)
			}
		}
	}
}

func TestRIBESWithoutReferenceWords(t *testing.T) {
	if got := sentenceScore(t, "ribes", "a b", ""); !math.IsNaN(got.Value) || len(got.Warnings) != 1 {
		t.Errorf("official: got %+v, want the segment left out", got)
	}
	if got := sentenceScore(t, "ribes:variant=legacy", "a b", "").Value; got != 0 {
		t.Errorf("legacy: got %v, want 0", got)
	}
}

func TestRIBESAtItsLimit(t *testing.T) {
	// Only the first and the last word have a context that stands once: the whole text.
	looping := strings.Repeat("la ", ribesLimit)
	if got, want := sentenceScore(t, "ribes", looping, looping).Value, math.Pow(2.0/ribesLimit, 0.25); !(math.Abs(got-want) < 1e-9) {
		t.Errorf("got %v, want %v", got, want)
	}
	if got := sentenceScore(t, "ribes", looping+"la", "la"); !math.IsNaN(got.Value) || len(got.Warnings) != 1 {
		t.Errorf("past the limit: got %+v, want no value and a warning", got)
	}
}

// slowRIBESPlaces tries ever longer contexts, as the definition reads.
func slowRIBESPlaces(ref, hyp []int32, legacy bool) []int32 {
	only := func(text, run []int32) (at int, once bool) {
		count := 0
		for i := 0; i+len(run) <= len(text); i++ {
			if slices.Equal(text[i:i+len(run)], run) {
				at, count = i, count+1
			}
		}
		return at, count == 1
	}
	var places []int32
	for i := range hyp {
		widths := len(hyp)
		if legacy {
			widths = max(i, len(hyp)-i+1)
		}
	search:
		for width := range widths {
			starts := []int{i - width, i}
			if legacy {
				slices.Reverse(starts)
			}
			for _, start := range starts {
				if start < 0 || start+width >= len(hyp) {
					continue
				}
				run := hyp[start : start+width+1]
				at, onceInRef := only(ref, run)
				if _, onceInHyp := only(hyp, run); onceInRef && onceInHyp {
					places = append(places, int32(at+i-start))
					break search
				}
			}
		}
	}
	return places
}

func TestRIBESEqualsTheSlowWay(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var order wordOrder
	for range 3000 {
		size := 1 + random.IntN(6)
		var texts [2][]int32
		for side := range texts {
			for range 1 + random.IntN(16) {
				texts[side] = append(texts[side], random.Int32N(int32(size)))
			}
		}
		ref, hyp, legacy := texts[0], texts[1], random.IntN(2) == 0
		places := order.align(ref, hyp, size, legacy)
		if want := slowRIBESPlaces(ref, hyp, legacy); !slices.Equal(places, want) {
			t.Fatalf("%v against %v, legacy %v: got %v, want %v", hyp, ref, legacy, places, want)
		}
		var ascending int64
		for i, place := range places {
			for _, earlier := range places[:i] {
				if earlier < place {
					ascending++
				}
			}
		}
		if got := order.ascendingPairs(places, len(ref)); got != ascending {
			t.Fatalf("%v has %d ascending pairs, got %d", places, ascending, got)
		}
	}
}

func BenchmarkRIBESLooping(b *testing.B) {
	looping := strings.Repeat("and so on ", ribesLimit/3)
	for b.Loop() {
		sentenceScore(b, "ribes", looping, looping)
	}
}
