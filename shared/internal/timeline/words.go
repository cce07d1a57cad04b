package timeline

import (
	"cmp"
	"slices"
	"sort"
	"time"

	"github.com/tula-eval/tula/shared/internal/align"
)

// Heard is one speaker's predicted words, each at a point in time.
type Heard struct {
	units  []int32
	times  []time.Duration // in order
	byTime []int32         // the word at each of those times
}

// NewHeard takes the words in the order of the transcript, which need not be that of their times.
func NewHeard(units []int32, spans []Span) Heard {
	h := Heard{units: units, times: make([]time.Duration, len(units)), byTime: make([]int32, len(units))}
	for i := range h.byTime {
		h.byTime[i] = int32(i)
	}
	slices.SortFunc(h.byTime, func(a, b int32) int {
		return cmp.Or(cmp.Compare(spans[a].Middle(), spans[b].Middle()), cmp.Compare(a, b))
	})
	for i, word := range h.byTime {
		h.times[i] = spans[word].Middle()
	}
	return h
}

// within returns the words that lie strictly inside a window.
func (h Heard) within(window Span) []int32 {
	from, _ := slices.BinarySearch(h.times, window.Start+1)
	n, _ := slices.BinarySearch(h.times[from:], window.End)
	return h.byTime[from : from+n]
}

// Work returns how many pairs of words [Heard.Count] would look at.
func (h Heard) Work(windows []Span) (pairs int) {
	for _, window := range windows {
		pairs += len(h.within(window))
	}
	return pairs
}

// Count counts the steps of an alignment with the fewest edits, in which a reference word
// can be a hit or a substitution only with a predicted word inside its window.
func (h Heard) Count(ref []int32, windows []Span) align.Counts {
	best := h.search(ref, windows, false)
	hits, pairs := int(best.hits), int(best.pairs)
	return align.Counts{Hits: hits, Substitutions: pairs - hits, Deletions: len(ref) - pairs, Insertions: len(h.units) - pairs}
}

// Ops returns the alignment that [Heard.Count] counts.
func (h Heard) Ops(ref []int32, windows []Span) (ops []align.Op) {
	i, j := int32(len(ref)), int32(len(h.units))
	skipTo := func(row, col int32) {
		for ; j > col; j-- {
			ops = append(ops, align.Insertion)
		}
		for ; i > row; i-- {
			ops = append(ops, align.Deletion)
		}
	}
	for p := h.search(ref, windows, true).last; p != nil; p = p.before {
		skipTo(p.row+1, p.col+1)
		op := align.Substitution
		if i, j = p.row, p.col; ref[i] == h.units[j] {
			op = align.Hit
		}
		ops = append(ops, op)
	}
	skipTo(0, 0)
	slices.Reverse(ops)
	return ops
}

// chain is the start of an alignment, as a series of pairs of words.
type chain struct {
	used        int32 // the predicted words up to its last pair
	pairs, hits int32
	last        *link // nil unless the search keeps the pairs
}

type link struct {
	row, col int32
	before   *link
}

// search finds the chain that saves the most edits. Against deleting one word and inserting
// the other, a substitution saves one edit and a hit saves two.
//
// It is Hunt and Szymanski's method (CACM 20(5), 1977) with these two weights. For each
// saving it keeps the chain that reaches it with the fewest predicted words. So its time is
// in line with the pairs that the windows allow, and its memory with the words.
func (h Heard) search(ref []int32, windows []Span, keepPairs bool) chain {
	chains := make([]chain, 1, 2*min(len(ref), len(h.units))+1)
	var sorted []int32
	for row, window := range windows {
		cols := h.within(window)
		if len(cols) == 0 {
			continue
		}
		if !slices.IsSorted(cols) { // the speaker's turns overlap
			sorted = append(sorted[:0], cols...)
			slices.Sort(sorted)
			cols = sorted
		}
		// Going backwards, no chain gets two pairs with this reference word.
		saving := len(chains) - 1
		for _, col := range slices.Backward(cols) {
			saving = lastUpTo(chains[:saving+1], col)
			next, gain := chains[saving], 1
			next.used, next.pairs = col+1, next.pairs+1
			if ref[row] == h.units[col] {
				next.hits, gain = next.hits+1, 2
			}
			if keepPairs {
				next.last = &link{int32(row), col, next.last}
			}
			for s := saving + 1; s <= saving+gain; s++ {
				if s == len(chains) {
					chains = append(chains, next)
				} else if next.used < chains[s].used {
					chains[s] = next
				}
			}
		}
	}
	return chains[len(chains)-1]
}

// lastUpTo returns the last chain that uses at most n words. It is nearly always one of the last few.
func lastUpTo(chains []chain, n int32) int {
	for i := len(chains) - 1; i >= max(len(chains)-4, 0); i-- {
		if chains[i].used <= n {
			return i
		}
	}
	return sort.Search(len(chains), func(i int) bool { return chains[i].used > n }) - 1
}
