package stats

import (
	"context"
	"math"
	"slices"
)

const (
	// Trials is how many random swaps a p-value is based on.
	Trials = 10_000
	// TieMargin is how far apart two scores may be and still be equal. It covers
	// the rounding of floats, and of the fixed point in which means are stored.
	// One error in the largest corpus allowed moves a score a hundred times as much.
	TieMargin = 1e-11
	// With up to fewRows differing rows, there are fewer ways to swap than trials.
	fewRows = 13
)

// Pair holds two systems' rows on one part of a benchmark, a row for each unit.
type Pair struct {
	Value ValueFunc
	A, B  Table
	// Parallel is set if the benchmark has other parts. Parts of equal length then swap
	// the same rows, because they may hold the same sentences in different languages.
	Parallel bool

	trials Sample // kept, because many means may cover one part
}

// PValue tests the unweighted mean over some parts, which may be one. It is a two-sided
// paired randomisation test (Noreen 1989; Riezler and Maxwell 2005): the two systems
// swap each row with probability one half, and both are scored again.
//
// Where few rows differ, it is the share of all the ways to swap them that give at
// least the observed difference. Otherwise it is (such trials + 1) / (trials + 1).
func PValue(ctx context.Context, parts ...*Pair) (float64, error) {
	bits, exact := numberDifferences(parts)
	observed, samples := 0.0, make([]Sample, len(parts))
	for i, p := range parts {
		var err error
		if exact {
			samples[i], err = p.allSwaps(ctx, bits)
		} else {
			samples[i], err = p.randomSwaps(ctx)
		}
		if err != nil {
			return 0, err
		}
		observed += p.Value(p.A.Sum()) - p.Value(p.B.Sum())
	}
	observed /= float64(len(parts))
	extreme, differences := 0, Mean(samples...)
	for _, d := range differences {
		// A swap with an undefined score counts, so that it cannot make a difference look real.
		if !Defined(d) || math.Abs(d) >= math.Abs(observed)-TieMargin {
			extreme++
		}
	}
	if exact {
		return float64(extreme) / float64(len(differences)), nil
	}
	return float64(extreme+1) / (Trials + 1), nil
}

// TooFew reports whether no two systems could be told apart on parts with these
// numbers of units. With n units to swap, the smallest p-value is 2/2^n.
func TooFew(units ...int) bool {
	n := 0
	for _, length := range slices.Compact(slices.Sorted(slices.Values(units))) { // parts of equal length swap together
		n += length
	}
	return math.Ldexp(2, -n) >= Significance
}

// position is a row in all the parts that have one length.
type position struct{ length, row int }

// numberDifferences numbers the positions at which the systems differ, if they are few.
func numberDifferences(parts []*Pair) (bits map[position]int, few bool) {
	bits = map[position]int{}
	for _, p := range parts {
		for row := range p.differing {
			at := position{p.A.Len(), row}
			if _, seen := bits[at]; !seen {
				bits[at] = len(bits)
			}
			if len(bits) > fewRows {
				return nil, false
			}
		}
	}
	return bits, true
}

// differing yields the rows that differ. Swapping the others changes nothing.
func (p *Pair) differing(yield func(row int) bool) {
	var a, b []int64
	for row := range p.A.Len() {
		if a, b = p.A.AppendRow(a[:0], row), p.B.AppendRow(b[:0], row); !slices.Equal(a, b) && !yield(row) {
			return
		}
	}
}

// allSwaps returns the difference after each way to swap. Way w swaps the
// positions whose bits are set in w.
func (p *Pair) allSwaps(ctx context.Context, bits map[position]int) (Sample, error) {
	rows := slices.Collect(p.differing)
	return p.swapper(rows, func(masks []uint64, _ int) {
		for i, row := range rows {
			bit := bits[position{p.A.Len(), row}]
			for way := range masks {
				masks[way] |= (uint64(way) >> bit & 1) << i
			}
		}
	}).differences(ctx, 1<<len(bits))
}

// randomSwaps returns the difference in each trial.
func (p *Pair) randomSwaps(ctx context.Context) (_ Sample, err error) {
	if p.trials != nil {
		return p.trials, nil
	}
	var rows []int
	family := 0 // parts of different families swap independently
	if p.Parallel {
		family = p.A.Len()
		for row := range p.A.Len() {
			rows = append(rows, row)
		}
	} else {
		rows = slices.Collect(p.differing)
	}
	p.trials, err = p.swapper(rows, func(masks []uint64, chunk int) {
		random := newStream(chunk) ^ stream(family)
		for trial := range masks {
			masks[trial] = random.next()
		}
	}).differences(ctx, Trials)
	return p.trials, err
}

func (p *Pair) swapper(rows []int, choose func(masks []uint64, chunk int)) swapper {
	return swapper{value: p.Value, a: p.A.Full(), b: p.B.Full(), rows: rows, choose: choose}
}
