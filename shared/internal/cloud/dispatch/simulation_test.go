package dispatch_test

import (
	"flag"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/cloud/queue"
	"github.com/tula-eval/tula/shared/internal/cloud/stacktest"
	"github.com/tula-eval/tula/shared/internal/problem"
)

var (
	seeds     = flag.Uint64("seeds", 100, "how many seeds the simulation runs")
	firstSeed = flag.Uint64("first-seed", 0, "the seed that the simulation starts at")
)

// simulate plays one seed, and returns what is wrong once all is quiet.
func simulate(w *world) []string {
	w.chaos.fault, w.chaos.kill = pick(w, 0, 0.01, 0.04), pick(w, 0, 0.01, 0.04)
	w.chaos.duplicate, w.chaos.stall = pick(w, 0.05, 0.3), pick(w, 0.02, 0.1)
	w.chaos.throttle, w.chaos.pageSize = pick(w, 0, 0.1, 0.4), pick(w, 2, 1000)
	s := newStory(w)
	for range s.length {
		s.act()
		for range w.rng.IntN(pick(w, 5, 40, 150)) {
			w.step()
		}
	}
	w.settle()

	// The faults pass, and someone answers the alarm.
	w.chaos.fault, w.chaos.kill, w.chaos.throttle = 0, 0, 0
	w.redrive()
	w.settle()

	// A job may have ended in `internal`, but only if its retries really ran out.
	// Then uploading the file again must be enough.
	for _, key := range slices.Sorted(maps.Keys(w.systems())) {
		if !failedWith(w.scores(key), problem.Internal) {
			continue
		}
		encoded, _ := queue.Key(key).MarshalText()
		named := regexp.MustCompile(regexp.QuoteMeta(path.Dir(string(encoded))) + `/(\.ask-\d+-)?` + regexp.QuoteMeta(path.Base(string(encoded))))
		if !slices.ContainsFunc(w.gaveUp, named.MatchString) {
			return []string{key + " failed with tries left: " + w.scores(key).Error.Message}
		}
		w.counts["internal"]++
		if s, _ := bucket.ParseSubmission(key); w.members(s) != nil {
			key = s.OutputsFolder() + w.members(s)[0].Name
		}
		w.write(key, w.objects[key])
	}
	w.settle()
	if len(w.dead) > 0 {
		return []string{"a dead letter without any fault: " + w.dead[0].body}
	}
	return w.differences()
}

// TestSimulation runs the handlers under duplicated, late and reordered events,
// faults and kills. One seed runs alone with -first-seed N -seeds 1.
func TestSimulation(t *testing.T) {
	stack := stacktest.Load(t)
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		t.Run(fmt.Sprintf("seed=%d", seed), func(t *testing.T) {
			t.Parallel()
			for _, difference := range simulate(newWorld(t, stack, seed)) {
				t.Error(difference)
			}
		})
	}
}

// In this seed a file under predictions/ takes a folder's name while two keepers rank the benchmark.
func TestAClashingFileLeavesNoLeaderboardWaiting(t *testing.T) {
	for _, difference := range simulate(newWorld(t, stacktest.Load(t), 13354)) {
		t.Error(difference)
	}
}

// The simulation is only worth running if it notices a broken protocol.
func TestSimulationFailsWithoutConditionalWrites(t *testing.T) {
	stack := stacktest.Load(t)
	for folder, symptom := range map[string]string{bucket.Scores: "for older inputs", bucket.Slots: "more scored files than"} {
		t.Run(strings.Trim(folder, "/"), func(t *testing.T) {
			t.Parallel()
			for seed := range uint64(1000) {
				w := newWorld(t, stack, seed)
				w.chaos.ignoreConditions, w.rushes = folder, folder == bucket.Slots
				if i := slices.IndexFunc(simulate(w), func(difference string) bool { return strings.Contains(difference, symptom) }); i >= 0 {
					t.Logf("seed %d shows it", seed)
					return
				}
			}
			t.Errorf("no seed showed %q, so the simulation is too gentle", symptom)
		})
	}
}

func TestSimulationFailsIfAFunctionMissesThatABenchmarkIsBlind(t *testing.T) {
	stack := stacktest.Load(t)
	missing := []string{".json showed a hidden score of", "txt.json showed a hidden score"}
	for seed := uint64(0); seed < 100 && len(missing) > 0; seed++ {
		w := newWorld(t, stack, seed)
		w.chaos.staleSettings = &object{body: []byte(`{"metrics": ["wer"]}`), etag: "stale"}
		simulate(w)
		missing = slices.DeleteFunc(missing, func(symptom string) bool { return strings.Contains(strings.Join(w.violations, "\n"), symptom) })
	}
	if len(missing) > 0 {
		t.Errorf("no seed showed %q, so the simulation is too gentle", missing)
	}
}

func TestSimulationMeetsEveryMishap(t *testing.T) {
	stack := stacktest.Load(t)
	missing := []string{"lost writes", "internal", "shortened", "throttled", "put work", "put leaderboards", "AsrFunction", "OcrFunction", "TransliterationFunction",
		"put slots", "found vectors", "closed", "too_many_submissions", "parts", "comet",
		"not_open", "incomplete", "folder", "marked", "hidden", "withdrawn"}
	for seed := uint64(0); seed < 200 && len(missing) > 0; seed++ {
		w := newWorld(t, stack, seed)
		simulate(w)
		missing = slices.DeleteFunc(missing, func(name string) bool { return w.counts[name] > 0 })
	}
	if len(missing) > 0 {
		t.Errorf("never met: %q", missing)
	}
}

func TestSimulationRepeats(t *testing.T) {
	stack := stacktest.Load(t)
	for seed := range uint64(5) {
		first, second := newWorld(t, stack, seed), newWorld(t, stack, seed)
		simulate(first)
		simulate(second)
		if first.rng.Uint64() != second.rng.Uint64() {
			t.Errorf("seed %d ran differently the second time", seed)
		}
	}
}
