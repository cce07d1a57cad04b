package metrics

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// These tests hold each fast algorithm to a slow, obvious one.

func randomWords(r *rand.Rand, longest, vocabulary int) []string {
	words := make([]string, r.IntN(longest+1))
	for i := range words {
		words[i] = fmt.Sprint(r.IntN(vocabulary))
	}
	return words
}

func slowNgrams(words []string, n int) map[string]int64 {
	counts := map[string]int64{}
	for i := 0; i+n <= len(words); i++ {
		counts[strings.Join(words[i:i+n], " ")]++
	}
	return counts
}

func TestNgramMatchesEqualTheSlowWay(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	m, err := New("gleu:tok=none", "")
	if err != nil {
		t.Fatal(err)
	}
	w := newWorker(context.Background())
	for range 500 {
		longest, vocabulary := []int{3, 20, 300}[r.IntN(3)], []int{1, 2, 5, 400}[r.IntN(4)]
		hyp := randomWords(r, longest, vocabulary)
		s := Segment{Predictions: []string{strings.Join(hyp, " ")}}
		for range 1 + r.IntN(3) {
			s.References = append(s.References, strings.Join(randomWords(r, longest, vocabulary), " "))
		}
		s.References = s.references()
		each, most := make([]byOrder, len(s.References)), byOrder{}
		for order := range maxOrder {
			predicted, clipped := slowNgrams(hyp, order+1), map[string]int64{}
			for i, ref := range s.References {
				for gram, n := range slowNgrams(strings.Fields(ref), order+1) {
					each[i][order] += min(n, predicted[gram])
					clipped[gram] = max(clipped[gram], min(n, predicted[gram]))
				}
			}
			for _, n := range clipped {
				most[order] += n
			}
		}
		w.start(s)
		if got := w.pair(&m.rules).matches(w, maxOrder); got.any != most || !slices.Equal(got.each, each) {
			t.Fatalf("%v: got %v and %v, want %v and %v", s, got.each, got.any, each, most)
		}
	}
}

func TestShiftCostEqualsAWholeNewTable(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	numbers := func(n int) []int32 {
		words := make([]int32, n)
		for i := range words {
			words[i] = r.Int32N(6)
		}
		return words
	}
	var table, fresh beamTable
	for range 400 {
		ref, hyp := numbers(1+r.IntN(200)>>r.IntN(7)), numbers(1+r.IntN(200)>>r.IntN(7))
		table.reset(ref, len(hyp))
		table.align(hyp)
		table.fillBackward(hyp)
		start := r.IntN(len(hyp))
		s := shift{start, 1 + r.IntN(min(len(hyp)-start, terLongestShift)), r.IntN(len(hyp) + 1)}
		from, to := s.apply(hyp)
		fresh.reset(ref, len(hyp))
		if got, want := table.distanceWith(hyp, from, to), fresh.align(hyp); got != want {
			t.Fatalf("%v after %+v against %v: got %d, want %d", hyp, s, ref, got, want)
		}
	}
}

// everyPath spells out a lattice in every way.
func everyPath(slots [][]string) []string {
	paths := []string{""}
	for _, spellings := range slots {
		var longer []string
		for _, path := range paths {
			for _, spelling := range spellings {
				longer = append(longer, path+" "+spelling)
			}
		}
		paths = longer
	}
	return paths
}

func TestExactOIWERHasTheEditsOfTheBestPath(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	exact, _ := New("oiwer:variant=exact", "")
	wer, _ := New("wer", "")
	for range 1000 {
		s := Segment{Predictions: []string{strings.Join(randomWords(r, 7, 4), " ")}, Lattice: make([][]string, 1+r.IntN(4))}
		for i := range s.Lattice {
			for range 1 + r.IntN(3) {
				s.Lattice[i] = append(s.Lattice[i], strings.Join(randomWords(r, 3, 4), " "))
			}
		}
		paths, fewest := everyPath(s.Lattice), math.MaxInt
		for _, path := range paths {
			rows, _ := Measure(t.Context(), []Segment{{References: []string{path}, Predictions: s.Predictions}}, wer)
			fewest = min(fewest, getCounts(rows[0].Data).Edits())
		}
		got, _ := Measure(t.Context(), []Segment{s}, exact)
		a, _ := exact.Align(s)
		isPath := slices.ContainsFunc(paths, func(p string) bool { return slices.Equal(strings.Fields(p), a.Reference) })
		if getCounts(got[0].Data).Edits() != fewest || !isPath || got[0].Data[oiwerLength] != int64(len(a.Reference)) {
			t.Fatalf("%v: got %v along %q, want %d edits", s, got[0].Data, a.Reference, fewest)
		}
	}
}

func TestRankingEqualsTheSlowWay(t *testing.T) {
	r := rand.New(rand.NewPCG(4, 4))
	for range 500 {
		s := Segment{References: append(randomWords(r, 3, 6), "0"), Predictions: randomWords(r, 8, 6)}
		answers := slices.Compact(slices.Sorted(slices.Values(s.References)))
		want := map[string]float64{"accuracy:k=3": 0, "mrr": 0, "map": 0}
		for i, candidate := range s.Predictions {
			if !slices.Contains(answers, candidate) || slices.Contains(s.Predictions[:i], candidate) {
				continue
			}
			want["mrr"] = max(want["mrr"], 1/float64(i+1))
			if i < 3 {
				want["accuracy:k=3"] = 1
			}
			for k := i + 1; k <= len(answers); k++ {
				want["map"] += 1 / float64(k*len(answers))
			}
		}
		for spec, value := range want {
			m, _ := New(spec, "")
			rows, _ := Measure(t.Context(), []Segment{s}, m)
			if got := m.Score(rows[0]).Value; !(math.Abs(got-value) < 1e-11) {
				t.Fatalf("%s of %v = %v, want %v", spec, s, got, value)
			}
		}
	}
}

func TestAnAlphabetNumbersWhatARangeGives(t *testing.T) {
	r := rand.New(rand.NewPCG(11, 11))
	pieces := []string{"a", " ", "\u00e0", "\u00a0", "क", "ख", "\u0800", "\u0fff", "\u1000", "😀", "\xe0", "\xe0\xa4", "\xe0\x80\xa1", "\x95"}
	var a alphabet
	for range 5000 {
		var s string
		for range r.IntN(12) {
			s += pieces[r.IntN(len(pieces))]
		}
		var got []rune
		for _, number := range a.number(nil, s) {
			got = append(got, a.seen[number])
		}
		if !slices.Equal(got, []rune(s)) {
			t.Fatalf("%+q gave %+q", s, got)
		}
	}
}
