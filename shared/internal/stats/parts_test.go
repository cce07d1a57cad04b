package stats

import (
	"flag"
	"math/rand/v2"
	"testing"

	"github.com/tula-eval/tula/shared/metrics"
)

var suites = flag.Int("suites", 150, "how many benchmarks each simulation makes")

// parallelParts simulates one system on the same sentences in several languages.
// Most of a sentence's difficulty is shared by all of them. The true score is 100.
func parallelParts(random *rand.Rand, parts, segments int) []metrics.Rows {
	all := make([]metrics.Rows, parts)
	for range segments {
		shared := random.Int64N(161)
		for i := range all {
			all[i].Width, all[i].Data = 2, append(all[i].Data, shared+random.Int64N(41), 1)
		}
	}
	return all
}

// Two equally good systems must be told apart one time in twenty, and the mean's
// interval must hold the true score nineteen times in twenty. Parts whose rows are
// not lined up show what treating them as independent would do.
func TestMeansOverParallelParts(t *testing.T) {
	const parts, segments = 6, 64
	simulate := func(suites int, linedUp bool) (covered, falsePositives float64) {
		random := rand.New(rand.NewPCG(1, 2))
		for range suites {
			a, b := parallelParts(random, parts, segments), parallelParts(random, parts, segments)
			var samples []Sample
			var tests []*Pair
			for i := range parts {
				var order Units
				if !linedUp {
					order = random.Perm(segments)
				}
				test := &Pair{Value: rate, A: TableOf(a[i]).ByUnit(order), B: TableOf(b[i]).ByUnit(order), Parallel: true}
				resampled, _ := Resample(t.Context(), []Series{{test.A, rate}}, 400, func(int) {})
				samples, tests = append(samples, resampled[0]), append(tests, test)
			}
			if interval := Mean(samples...).Interval(); interval[0] <= 100 && 100 <= interval[1] {
				covered += 1 / float64(suites)
			}
			if p, _ := PValue(t.Context(), tests...); p < Significance {
				falsePositives += 1 / float64(suites)
			}
		}
		t.Logf("lined up %v: coverage %.3f, false positives %.3f", linedUp, covered, falsePositives)
		return covered, falsePositives
	}
	if covered, wrong := simulate(*suites, true); covered < 0.89 || covered > 0.99 || wrong < 0.01 || wrong > 0.1 {
		t.Errorf("coverage is %.3f and false positives are %.3f", covered, wrong)
	}
	if covered, wrong := simulate(*suites/2, false); covered > 0.8 || wrong < 0.2 {
		t.Errorf("independent draws should fail, but coverage is %.3f and false positives are %.3f", covered, wrong)
	}
}

func TestPartsOfDifferentLengthsSwapIndependently(t *testing.T) {
	var tests []*Pair
	for n := 1; n <= 5; n++ { // sharing their swaps would allow no p below 2/32
		a, b := randomRows(1, n, 2, 1), randomRows(1, n, 2, 1)
		for i := range n {
			a.Row(i)[0] = 0
		}
		tests = append(tests, &Pair{Value: rate, A: TableOf(a), B: TableOf(b), Parallel: true})
	}
	if p, _ := PValue(t.Context(), tests...); p > 0.005 {
		t.Errorf("15 wins in 15 segments have p = %v, want about 2/32768", p)
	}
}

func TestOneSegmentHasNoInterval(t *testing.T) {
	one, _ := Resample(t.Context(), []Series{{TableOf(randomRows(1, 1, 2, 9)), rate}}, 100, func(int) {})
	many, _ := Resample(t.Context(), []Series{{TableOf(randomRows(1, 9, 2, 9)), rate}}, 100, func(int) {})
	oneUnit, _ := Resample(t.Context(), []Series{{TableOf(randomRows(1, 9, 2, 9)).ByUnit(make(Units, 9)), rate}}, 100, func(int) {})
	if one[0].Interval() != nil || oneUnit[0].Interval() != nil || Mean(many[0], one[0]).Interval() != nil || many[0].Interval() == nil {
		t.Errorf("got %v, %v and %v", one[0].Interval(), oneUnit[0].Interval(), many[0].Interval())
	}
}
