package stats

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tula-eval/tula/shared/metrics"
)

func TestByUnitAddsEachUnitsRows(t *testing.T) {
	units := NumberUnits(4, func(row int) byte { return "qpqq"[row] })
	got := TableOf(metrics.Rows{Width: 2, Data: []int64{1, 40_000, 2, 5, 3, 40_000, 4, 0}}).ByUnit(units).Full().Data
	if !slices.Equal(units, Units{0, 1, 0, 0}) || !slices.Equal(got, []int64{8, 80_000, 2, 5}) {
		t.Errorf("the units %v give %v", units, got)
	}
}

// meanErrorRate is the true score of every simulated system.
const meanErrorRate = 0.1

// simulateSpeakers returns the errors and the words of two equally good systems. Each
// speaker has 20 to 60 utterances of 15 words. Speakers differ in difficulty by a
// log-normal factor, and so does each system on each speaker, by less.
func simulateSpeakers(random *rand.Rand, speakers int) (systems [2]metrics.Rows, units Units) {
	const words = 15
	factor := func(sigma float64) float64 { return math.Exp(sigma*random.NormFloat64() - sigma*sigma/2) } // its mean is 1
	for speaker := range speakers {
		utterances, difficulty := 20+random.IntN(41), meanErrorRate*factor(0.5)
		units = append(units, slices.Repeat(Units{speaker}, utterances)...)
		for i := range systems {
			chance := difficulty * factor(0.15)
			for range utterances {
				var errors int64
				for range words {
					if random.Float64() < chance {
						errors++
					}
				}
				systems[i].Width, systems[i].Data = 2, append(systems[i].Data, errors, words)
			}
		}
	}
	return systems, units
}

// An interval must hold the true score about nineteen times in twenty, and two equally
// good systems must be told apart one time in twenty. Drawing segments does neither.
func TestSpeakersAreTheEvidence(t *testing.T) {
	for _, speakers := range []int{10, 30, 100} {
		if speakers == 100 && *suites < 1000 { // only for the manual's figures
			continue
		}
		random := rand.New(rand.NewPCG(3, 4))
		var covered, wrong [2]float64 // by speaker, and by segment
		for range *suites {
			systems, bySpeaker := simulateSpeakers(random, speakers)
			for i, units := range []Units{bySpeaker, nil} {
				pair := &Pair{Value: rate, A: TableOf(systems[0]).ByUnit(units), B: TableOf(systems[1]).ByUnit(units)}
				if interval := intervalOf(t, Series{pair.A, rate}, 1000); interval[0] <= meanErrorRate && meanErrorRate <= interval[1] {
					covered[i] += 1 / float64(*suites)
				}
				if p, _ := PValue(t.Context(), pair); p < Significance {
					wrong[i] += 1 / float64(*suites)
				}
			}
		}
		t.Logf("%d speakers: coverage %.3f and false positives %.3f by speaker, %.3f and %.3f by segment", speakers, covered[0], wrong[0], covered[1], wrong[1])
		if covered[0] < 0.8 || wrong[0] > 0.1 || covered[1] > 0.65 || wrong[1] < 0.1 {
			t.Errorf("%d speakers: the figures above are out of bounds", speakers)
		}
	}
}
