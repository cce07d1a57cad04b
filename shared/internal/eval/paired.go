package eval

import (
	"context"
	"math"
	"slices"
	"sync"

	"github.com/tula-eval/tula/shared/metrics"
)

const (
	// Trials is how many random swaps a p-value rests on.
	Trials = 10_000
	// tieMargin keeps a trial that equals the observed difference but for
	// rounding, be it of floats or of the fixed point in which means are stored.
	// One error in the largest corpus allowed moves a score a hundred times as much.
	tieMargin = 1e-11
	// fewRows is the most differing rows that have fewer ways to swap than there are trials.
	fewRows = 13
	// chunkRows is how many rows one random number swaps: a bit for each.
	chunkRows = 64
)

// valueFunc scores a sum of rows, as [metrics.Metric.Value] does.
type valueFunc func(sum []int64) float64

// pValue is the two-sided paired approximate randomisation test (Noreen 1989;
// Riezler and Maxwell 2005). A trial swaps each segment's rows between the
// systems with probability one half, and p is (trials whose difference is at
// least the observed one + 1) / (trials + 1). A trial with an undefined score
// counts among them, which errs towards finding no difference.
func pValue(ctx context.Context, value valueFunc, a, b metrics.Rows) (float64, error) {
	a, b = padded(a, b.Len()), padded(b, a.Len())
	var differing []int // swapping the other rows changes nothing
	for i := range a.Len() {
		if !slices.Equal(a.Row(i), b.Row(i)) {
			differing = append(differing, i)
		}
	}
	if len(differing) == 0 {
		return 1, nil
	}
	test := pairedTest{a: a, b: b, differing: differing}
	counts := test.tally()
	moved, err := test.moved(ctx, len(counts))
	if err != nil {
		return 0, err
	}
	sumA, sumB := a.Sum(), b.Sum()
	observed := math.Abs(value(sumA) - value(sumB))
	x, y := make([]int64, a.Width), make([]int64, a.Width)
	extreme := 0
	for swap, count := range counts {
		for c := range x {
			m := moved[c*len(counts)+swap]
			x[c], y[c] = sumA[c]+m, sumB[c]-m
		}
		if d := math.Abs(value(x) - value(y)); !defined(d) || d >= observed-tieMargin {
			extreme += count
		}
	}
	return float64(extreme+1) / (Trials + 1), nil
}

// padded adds rows that count for nothing, up to n; see [sameSegments].
func padded(rows metrics.Rows, n int) metrics.Rows {
	if lacking := n - rows.Len(); lacking > 0 {
		rows.Data = slices.Concat(rows.Data, make([]int64, lacking*rows.Width))
	}
	return rows
}

// pairedTest adds up what each swap moves from one system to the other. A swap
// is a trial, or with few rows one of the ways to swap them, so that each way is
// scored once however many trials chose it.
type pairedTest struct {
	a, b      metrics.Rows
	differing []int
}

func (t *pairedTest) few() bool { return len(t.differing) <= fewRows }

// tally returns how many trials each swap stands for.
func (t *pairedTest) tally() []int {
	if !t.few() {
		return slices.Repeat([]int{1}, Trials)
	}
	counts := make([]int, 1<<len(t.differing))
	random := newStream(0)
	for range Trials {
		counts[random.next()%uint64(len(counts))]++
	}
	return counts
}

// choose fills in which rows of a chunk each swap takes.
func (t *pairedTest) choose(masks []uint64, chunk int) {
	random := newStream(chunk)
	for swap := range masks {
		if masks[swap] = random.next(); t.few() {
			masks[swap] = uint64(swap)
		}
	}
}

// moved returns, column by column, the sum of b - a over each swap's rows.
func (t *pairedTest) moved(ctx context.Context, swaps int) ([]int64, error) {
	var mu sync.Mutex
	var parts [][]int64
	err := spread(ctx, pieces(len(t.differing), chunkRows), func() func(int) {
		part, masks := make([]int64, t.a.Width*swaps), make([]uint64, swaps)
		mu.Lock()
		defer mu.Unlock()
		parts = append(parts, part)
		return func(chunk int) {
			t.choose(masks, chunk)
			rows := t.differing[chunk*chunkRows : min((chunk+1)*chunkRows, len(t.differing))]
			for c := range t.a.Width {
				var gaps [chunkRows]int64
				for i, row := range rows {
					gaps[i] = t.b.Row(row)[c] - t.a.Row(row)[c]
				}
				if gaps != [chunkRows]int64{} { // the references' counts seldom differ
					addSubsets(part[c*swaps:][:swaps], masks, gaps[:len(rows)])
				}
			}
		}
	})
	for _, part := range parts[1:] {
		for i, v := range part {
			parts[0][i] += v
		}
	}
	return parts[0], err
}

// addSubsets adds to each sum the values that its mask picks. With the sums of
// all subsets of each eight values at hand, that takes a look-up for each byte.
func addSubsets(sums []int64, masks []uint64, values []int64) {
	var tables [8][256]int64
	for i, v := range values {
		table, bit := &tables[i/8], 1<<(i%8)
		for subset := range bit {
			table[bit+subset] = table[subset] + v
		}
	}
	used := ^uint64(0) >> (chunkRows - len(values))
	for i, m := range masks[:len(sums)] {
		m &= used
		sums[i] += tables[0][uint8(m)] + tables[1][uint8(m>>8)] + tables[2][uint8(m>>16)] + tables[3][uint8(m>>24)] +
			tables[4][uint8(m>>32)] + tables[5][uint8(m>>40)] + tables[6][uint8(m>>48)] + tables[7][m>>56]
	}
}
