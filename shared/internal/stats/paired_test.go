package stats

import (
	"math"
	"math/big"
	"slices"
	"testing"

	"github.com/tula-eval/tula/shared/metrics"
)

func pOf(t testing.TB, value ValueFunc, a, b metrics.Rows) float64 {
	t.Helper()
	p, err := PValue(t.Context(), &Pair{Value: value, A: TableOf(a), B: TableOf(b)})
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// slowP swaps one row at a time, on the same random bits, and compares the
// scores (first column over second) as exact fractions.
func slowP(a, b metrics.Rows) float64 {
	gap := func(x, y []int64) *big.Rat {
		d := new(big.Rat).Sub(big.NewRat(x[0], x[1]), big.NewRat(y[0], y[1]))
		return d.Abs(d)
	}
	streams := make([]stream, pieces(a.Len(), chunkRows))
	for i := range streams {
		streams[i] = newStream(i)
	}
	observed, extreme := gap(a.Sum(), b.Sum()), 0
	for range Trials {
		x, y := make([]int64, 2), make([]int64, 2)
		var mask uint64
		differing := 0
		for i := range a.Len() {
			left, right := a.Row(i), b.Row(i)
			if !slices.Equal(left, right) {
				if differing%chunkRows == 0 {
					mask = streams[differing/chunkRows].next()
				}
				if mask>>(differing%chunkRows)&1 == 1 {
					left, right = right, left
				}
				differing++
			}
			x[0], x[1], y[0], y[1] = x[0]+left[0], x[1]+left[1], y[0]+right[0], y[1]+right[1]
		}
		if gap(x, y).Cmp(observed) >= 0 {
			extreme++
		}
	}
	return float64(extreme+1) / (Trials + 1)
}

func rate(sum []int64) float64 { return float64(sum[0]) / float64(sum[1]) }

func TestPValueEqualsTheObviousOne(t *testing.T) {
	for _, n := range []int{fewRows + 9, chunkRows + 10, 3 * chunkRows} {
		a, b := randomRows(uint64(n), n, 2, 3), randomRows(uint64(n+1000), n, 2, 3)
		for _, sameLengths := range []bool{false, true} { // as for an error rate, where ties abound
			for i := 0; sameLengths && i < n; i++ {
				b.Row(i)[1] = a.Row(i)[1]
			}
			want := slowP(a, b)
			if got, reversed := pOf(t, rate, a, b), pOf(t, rate, b, a); got != want || reversed != want {
				t.Errorf("%d rows: got %v, and %v reversed, want %v", n, got, reversed, want)
			}
		}
	}
}

// slowExactP scores every way to swap the rows of parts that all have n rows.
func slowExactP(n int, parts ...[2]metrics.Rows) float64 {
	gap := func(way int) *big.Rat {
		total := new(big.Rat)
		for _, part := range parts {
			var sums [2][2]int64
			for row := range n {
				for side := range sums {
					taken := part[side^way>>row&1].Row(row)
					sums[side][0], sums[side][1] = sums[side][0]+taken[0], sums[side][1]+taken[1]
				}
			}
			total.Add(total, big.NewRat(sums[0][0], sums[0][1])).Sub(total, big.NewRat(sums[1][0], sums[1][1]))
		}
		return total.Abs(total)
	}
	observed, extreme := gap(0), 0
	for way := range 1 << n {
		if gap(way).Cmp(observed) >= 0 {
			extreme++
		}
	}
	return math.Ldexp(float64(extreme), -n)
}

func TestFewSwapsAreAllCounted(t *testing.T) {
	for _, n := range []int{1, 2, 5, 9, fewRows} {
		var parts [][2]metrics.Rows
		var pairs []*Pair
		for seed := range uint64(3) {
			a, b := randomRows(seed, n, 2, 2), randomRows(seed+10, n, 2, 2)
			parts, pairs = append(parts, [2]metrics.Rows{a, b}), append(pairs, &Pair{Value: rate, A: TableOf(a), B: TableOf(b), Parallel: true})
			if got, _ := PValue(t.Context(), pairs...); got != slowExactP(n, parts...) {
				t.Errorf("%d parts of %d rows: got %v, want %v", len(parts), n, got, slowExactP(n, parts...))
			}
		}
	}
}

// A system that wins everywhere has the smallest p-value that there can be.
func TestTooFewMeansThatNoResultIsSignificant(t *testing.T) {
	for _, lengths := range [][]int{{1}, {5}, {6}, {5, 5, 5}, {2, 3}, {2, 4}, {1, 2, 3, 3}, {2000}} {
		var pairs []*Pair
		for _, n := range lengths {
			wins, losses := slices.Repeat([]int64{1, 1}, n), slices.Repeat([]int64{0, 1}, n)
			pairs = append(pairs, &Pair{Value: rate, A: TableOf(metrics.Rows{Width: 2, Data: wins}), B: TableOf(metrics.Rows{Width: 2, Data: losses}), Parallel: true})
		}
		if p, _ := PValue(t.Context(), pairs...); TooFew(lengths...) != (p >= Significance) {
			t.Errorf("%v: p = %v, and TooFew is %v", lengths, p, TooFew(lengths...))
		}
	}
}

// With wins and losses of one point each, the exact answer is the sign test's.
func TestPValueIsNearTheSignTest(t *testing.T) {
	const wins, losses = 60, 40
	win, loss := []int64{1, 1}, []int64{0, 1}
	a := metrics.Rows{Width: 2, Data: slices.Concat(slices.Repeat(win, wins), slices.Repeat(loss, losses))}
	b := metrics.Rows{Width: 2, Data: slices.Concat(slices.Repeat(loss, wins), slices.Repeat(win, losses))}
	want := 0.0
	for k := range int64(losses + 1) {
		ways, _ := new(big.Int).Binomial(wins+losses, k).Float64()
		want += 2 * ways / math.Pow(2, wins+losses)
	}
	if got := pOf(t, rate, a, b); math.Abs(got-want) > 0.008 {
		t.Errorf("got %v, want about %v", got, want)
	}
}

func TestPValueOfEqualScoresIsOne(t *testing.T) {
	same := randomRows(1, 100, 2, 9)
	if got := pOf(t, rate, same, same); got != 1 {
		t.Errorf("identical systems: %v", got)
	}
	// Both means are 1/4, but in fixed point three thirds fall short of one.
	const third, one = 333_333_333_333, 1_000_000_000_000
	mean := func(sum []int64) float64 { return rate(sum) / one }
	a := metrics.Rows{Width: 2, Data: []int64{third, 1, third, 1, third, 1, 0, 1}}
	b := metrics.Rows{Width: 2, Data: []int64{0, 1, 0, 1, 0, 1, one, 1}}
	if got := pOf(t, mean, a, b); got != 1 {
		t.Errorf("equal means: %v", got)
	}
}

func TestAnUndefinedTrialCountsAsExtreme(t *testing.T) {
	a := metrics.Rows{Width: 2, Data: []int64{1, 1, 0, 0}}
	b := metrics.Rows{Width: 2, Data: []int64{0, 0, 0, 1}}
	if got := pOf(t, rate, a, b); got != 1 {
		t.Errorf("got %v", got)
	}
}
