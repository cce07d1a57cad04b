package analysis

import (
	"cmp"
	"iter"
	"slices"

	"github.com/tula-eval/tula/shared/metrics"
)

// maxEdits is how many of the commonest edits a list holds.
const maxEdits = 10

// Errors says where one system went wrong.
type Errors struct {
	// Imperfect is how many segments have an error. Sampled is how many of those
	// went into Edits.
	Imperfect, Sampled int
	// Edits lists the commonest substitutions, deletions and insertions, in that order.
	Edits []EditList
	// Forgiven has an entry for each step that [FindSteps] finds.
	Forgiven []Forgiven
	// Keywords is empty unless the part has bwer.
	Keywords Keywords
}

// EditCount says how often an edit was made.
type EditCount struct {
	Edit
	Count int
}

// EditList holds the commonest edits of one kind.
type EditList struct {
	Op metrics.Op
	// Total counts all edits of the kind, listed or not.
	Total     int
	Commonest []EditCount
}

// FindErrors counts the edits, the differences that were forgiven and the keywords. Each count
// is made on an even sample of the segments if all would take more than is allowed.
func (v *View) FindErrors(allowed Budget) Errors {
	var imperfect []int
	for i := range v.Segments {
		if !v.Perfect(i) {
			imperfect = append(imperfect, i)
		}
	}
	found := Errors{Imperfect: len(imperfect), Forgiven: v.countForgiven(allowed), Keywords: v.countKeywords(allowed)}
	counts := map[metrics.Op]map[Edit]int{metrics.Substitution: {}, metrics.Deletion: {}, metrics.Insertion: {}}
	for segment := range v.sample(imperfect, allowed) {
		found.Sampled++
		for e := range v.errorsIn(segment) {
			counts[e.Op][e]++
		}
	}
	for _, op := range []metrics.Op{metrics.Substitution, metrics.Deletion, metrics.Insertion} {
		list := EditList{Op: op, Commonest: commonest(counts[op])}
		for _, n := range counts[op] {
			list.Total += n
		}
		found.Edits = append(found.Edits, list)
	}
	return found
}

// sample yields the chosen segments, or an even sample of them if aligning all
// would take more effort than is allowed.
func (v *View) sample(chosen []int, allowed Budget) iter.Seq[metrics.Segment] {
	return func(yield func(metrics.Segment) bool) {
		total := Budget(1)
		for _, i := range chosen {
			// A segment that can never fit must not shrink the sample of the others.
			if cost := v.cost(v.Segments[i]); cost <= allowed {
				total += cost
			}
		}
		left := 1.25 * allowed // the cost of a sample varies
		for n, i := range chosen {
			if inSample(n, float64(allowed/total)) && left.spend(v.cost(v.Segments[i])) && !yield(v.Segments[i]) {
				return
			}
		}
	}
}

func commonest(counts map[Edit]int) []EditCount {
	order := func(a, b EditCount) int {
		return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.Reference, b.Reference), cmp.Compare(a.Prediction, b.Prediction))
	}
	var kept []EditCount
	for e, n := range counts {
		kept = keepFirst(kept, EditCount{e, n}, maxEdits, order)
	}
	return kept
}

// ByCost returns up to limit segments, those that cost the score most first.
func (v *View) ByCost(limit int) []int {
	var kept []Place
	for i := range v.Segments {
		if kept = append(kept, v.place(i)); len(kept)/2 > limit || i == len(v.Segments)-1 {
			slices.SortFunc(kept, byCost)
			kept = kept[:min(len(kept), limit)]
		}
	}
	indexes := make([]int, len(kept))
	for i, p := range kept {
		indexes[i] = p.Index
	}
	return indexes
}
