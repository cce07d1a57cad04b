package dispatch_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/tula-eval/tula/shared/internal/cloud/queue"
)

// While a deployment is half done, the keeper can find every result to be of another version.
func TestFunctionsThatDisagreeStopStartingEachOther(t *testing.T) {
	w := calm(t)
	w.upload(system, predictionTexts[0])
	for steps := 0; len(w.waiting) > 0 && steps < 300; steps++ {
		delete(w.objects, "work/rankings/asr/calls.json")
		if result, exists := w.objects["scores/asr/calls/a.txt.json"]; exists {
			result.metadata["scorer"] = "0.0.1"
		}
		w.start(0).finish()
	}
	if depth := w.counts["depth"]; len(w.waiting)+len(w.violations) > 0 || depth < queue.LastRecheck {
		t.Fatalf("%d messages wait after a chain of %d: %q", len(w.waiting), depth, w.violations)
	}
	if len(w.gaveUp) == 0 || len(w.dead) == 0 {
		t.Error("the chain ended without an alarm")
	}
	// The end of the deployment starts a new chain.
	w.enqueue(delivery{function: "KeeperFunction", body: `{"source": "aws.cloudformation"}`})
	w.check()
}

func TestALongChainDoesNotEndTheOthersInItsBatch(t *testing.T) {
	w := calm(t)
	w.upload(system, predictionTexts[0])
	w.settle()
	w.objects["scores/asr/calls/a.txt.json"].metadata["scorer"] = "0.0.1"
	delete(w.objects, "work/rankings/asr/calls.json")
	for _, depth := range []int{queue.LastRecheck + 1, 1} {
		w.enqueue(delivery{queue: "LeaderboardQueue", depth: depth, body: fmt.Sprintf(`{"kind": "leaderboard", "key": "leaderboards/asr/calls.json", "depth": %d}`, depth)})
	}
	w.check()
}

func TestAKeeperThatIsKeptBusyDoesNotQueueItself(t *testing.T) {
	w := calm(t)
	w.upload(system, predictionTexts[0])
	w.settle()
	w.changed(refs+"ref.txt", false)
	w.runOnly(func(d *delivery) bool { return d.queue != "LeaderboardQueue" })
	for range 20 {
		in := w.start(slices.IndexFunc(w.waiting, func(d *delivery) bool { return d.queue == "LeaderboardQueue" }))
		for in.advance() {
			delete(w.objects, "leaderboards/asr/calls.json")
		}
	}
	if w.check(); w.counts["depth"] > 3 {
		t.Errorf("a chain had %d invocations", w.counts["depth"])
	}
}
