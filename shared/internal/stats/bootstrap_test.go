package stats

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/tula-eval/tula/shared/metrics"
)

func intervalOf(t testing.TB, s Series, resamples int) *Interval {
	t.Helper()
	samples, err := Resample(t.Context(), []Series{s}, resamples, func(int) {})
	if err != nil {
		t.Fatal(err)
	}
	return samples[0].Interval()
}

// The slow bootstrap has other random numbers, so the two agree only as far as
// that many resamples allow: a percentile's error is about 1% of the width.
func TestBootstrapAgreesWithTheObviousOne(t *testing.T) {
	const resamples = 4000
	for _, n := range []int{30, blockRows + 1, 2*blockRows + 77} {
		rows := randomRows(uint64(n), n, 2, 50)
		for i := range n { // a trend, so that draws that favour a block would show
			rows.Row(i)[1] += int64(100 * i / n)
		}
		random, values := rand.New(rand.NewPCG(1, 1)), make([]float64, resamples)
		for r := range values {
			var first, second int64
			for range n {
				row := rows.Row(random.IntN(n))
				first, second = first+row[0], second+row[1]
			}
			values[r] = mixed([]int64{first, second})
		}
		slices.Sort(values)
		low, high := values[resamples/40], values[resamples-1-resamples/40]
		got := intervalOf(t, Series{TableOf(rows), mixed}, resamples)
		if slack := 0.05 * (high - low); math.Abs(got[0]-low) > slack || math.Abs(got[1]-high) > slack {
			t.Errorf("%d rows: got %v, want about [%v %v]", n, *got, low, high)
		}
	}
}

func TestAResampleDrawsWholeRowsAndAsManyAsThereAre(t *testing.T) {
	const n, width = 2*blockRows + 5, 40
	rows := metrics.Rows{Width: width}
	for i := range int64(n) {
		rows.Data = append(rows.Data, 1)
		for c := int64(1); c < width; c++ {
			rows.Data = append(rows.Data, i*c)
		}
	}
	faults := func(sum []int64) float64 {
		for c := 1; c < width; c++ {
			if sum[0] != n || sum[c] != sum[1]*int64(c) {
				return 1
			}
		}
		return 0
	}
	if got := intervalOf(t, Series{TableOf(rows), faults}, batchSize+3); *got != (Interval{}) {
		t.Errorf("some resamples are not sums of %d rows: %v", n, *got)
	}
}

func TestPackedRowsAddExactly(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var packed packedRows
	for range 100 {
		rows := metrics.Rows{Width: 1 + random.IntN(70)}
		rows.Data = make([]int64, rows.Width*(1+random.IntN(4)))
		for c := range rows.Width {
			largest := int64(1)<<random.IntN(65) - 1 // all ones: 0, or -1 at the other end
			for i := range rows.Len() {
				rows.Row(i)[c] = largest >> i
			}
		}
		picks, want := make([]uint16, maxPicks), make([]int64, rows.Width)
		for i := range picks {
			picks[i] = uint16(random.IntN(rows.Len()))
			for c, v := range rows.Row(int(picks[i])) {
				want[c] += v
			}
		}
		got := make([]int64, rows.Width)
		packed.pack(rows.Data, rows.Width)
		if packed.add(got, picks); !slices.Equal(got, want) {
			t.Fatalf("rows %v: got %v, want %v", rows, got, want)
		}
	}
}

func TestPercentiles(t *testing.T) {
	nan := math.NaN()
	for name, test := range map[string]struct {
		values []float64
		want   *Interval
	}{
		"interpolated":       {[]float64{40, 0}, &Interval{1, 39}},
		"one":                {[]float64{3}, &Interval{3, 3}},
		"undefined left out": {[]float64{nan, 40, math.Inf(1), 0}, &Interval{1, 39}},
		"most undefined":     {[]float64{nan, nan, 1}, nil},
	} {
		if got := Sample(test.values).Interval(); fmt.Sprint(got) != fmt.Sprint(test.want) {
			t.Errorf("%s: got %v, want %v", name, got, test.want)
		}
	}
}

// Published intervals must not move between releases, so this pins the draws.
func TestDrawsArePinned(t *testing.T) {
	var zero stream
	if got := zero.next(); got != 0xe220a8397b1dcdaf { // SplitMix64's first output from state 0
		t.Errorf("the generator gives %#x", got)
	}
	rows := metrics.Rows{Width: 1}
	for i := range int64(1000) {
		rows.Data = append(rows.Data, i)
	}
	got := intervalOf(t, Series{TableOf(rows), func(sum []int64) float64 { return float64(sum[0]) }}, 1000)
	// In theory the sum is 499,500, give or take 17,893.
	if want := (Interval{481643.2, 517076.9}); math.Abs(got[0]-want[0]) > 1e-6 || math.Abs(got[1]-want[1]) > 1e-6 {
		t.Errorf("got %v, want %v", *got, want)
	}
}

func TestAResampleCostsOnlyItsValue(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	s := Series{TableOf(randomRows(1, 20, 30, 9)), mixed}
	allocated := func(resamples int) uint64 {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		intervalOf(t, s, resamples)
		runtime.ReadMemStats(&after)
		return after.TotalAlloc - before.TotalAlloc
	}
	if each := float64(allocated(21_000)-allocated(1000)) / 20_000; each > 20 {
		t.Errorf("a resample takes %.1f bytes, want 16: its value, and a sorted copy", each)
	}
}

func TestStatisticsStopWithTheirContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	a, b := randomRows(1, 100, 2, 9), randomRows(2, 100, 2, 9)
	if _, err := Resample(ctx, []Series{{TableOf(a), mixed}}, 10, func(int) {}); !errors.Is(err, context.Canceled) {
		t.Errorf("bootstrap: %v", err)
	}
	if _, err := PValue(ctx, &Pair{Value: mixed, A: TableOf(a), B: TableOf(b)}); !errors.Is(err, context.Canceled) {
		t.Errorf("pValue: %v", err)
	}
}
