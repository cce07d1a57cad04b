package local

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/aws/aws-lambda-go/events"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/cloud/dispatch"
	"github.com/tula-eval/tula/shared/internal/eval"
	"github.com/tula-eval/tula/shared/internal/problem"
)

// interrupt has the speech function call first when its event mentions word.
func interrupt(word string, first func()) func(map[string]dispatch.Handler) {
	return func(handlers map[string]dispatch.Handler) {
		score := handlers["asr"]
		handlers["asr"] = func(ctx context.Context, payload json.RawMessage) (events.SQSEventResponse, error) {
			if strings.Contains(string(payload), word) {
				first()
			}
			return score(ctx, payload)
		}
	}
}

// stuck stands for a parser that takes no notice of its context.
func stuck(t *testing.T, word string) (adapt func(map[string]dispatch.Handler), started chan bool) {
	started = make(chan bool, 100)
	return interrupt(word, func() {
		started <- true
		<-t.Context().Done()
	}), started
}

func TestAFileThatKillsTheServerEndsAsInternal(t *testing.T) {
	const variable, fatal, harmless = "TULA_TEST_DYING_SERVER", "predictions/asr/calls/fatal.txt", "predictions/asr/calls/harmless.txt"
	const died = 42
	if dir := os.Getenv(variable); dir != "" {
		serve(t, Config{Dir: dir, adapt: interrupt("fatal", func() { os.Exit(died) })}).keys("")
		return
	}
	dir := t.TempDir()
	s := serve(t, Config{Dir: dir, NoEvents: true})
	s.put("references/asr/calls/ref.txt", "a b c d\n")
	s.put(fatal, "a b c x\n")
	s.put(harmless, "a b c x\n")
	s.Close()
	for start := range fatalTries + 2 {
		server := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		server.Env = append(os.Environ(), variable+"="+dir)
		output, _ := server.CombinedOutput()
		if status := server.ProcessState.ExitCode(); start >= fatalTries && status != 0 || start == 0 && status != died {
			t.Fatalf("start %d ended with status %d: %s", start+1, status, output)
		}
	}
	s = serve(t, Config{Dir: dir})
	if result := s.result(fatal); result.Error == nil || result.Error.Code != problem.Internal || s.result(harmless).Status != eval.Complete {
		t.Errorf("%s%s", result.JSON(), s.result(harmless).JSON())
	}
	s.put(fatal, "a b x x\n")
	if result, left := s.result(fatal), must(os.ReadDir(filepath.Join(dir, triesFolder))); result.Status != eval.Complete || len(left) > 0 {
		t.Errorf("after a new upload, %d tries are counted, and the result is %s", len(left), result.JSON())
	}
}

func TestTheServerStopsDuringStuckWorkAndCountsNoTry(t *testing.T) {
	adapt, started := stuck(t, "slow")
	dir := t.TempDir()
	s := serve(t, Config{Dir: dir, adapt: adapt})
	s.put("predictions/asr/calls/slow.txt", "a\n")
	<-started
	must(0, s.Close())
	if left := must(os.ReadDir(filepath.Join(dir, triesFolder))); len(left) > 0 {
		t.Errorf("%d tries are counted", len(left))
	}
}

func TestOneBenchmarkCannotHoldEveryWorker(t *testing.T) {
	adapt, started := stuck(t, "slow")
	s := serve(t, Config{adapt: adapt})
	for i := range 2 * concurrentEvents {
		key := fmt.Sprintf("predictions/asr/held/slow-%d.txt", i)
		s.put(key, "a\n")
		s.runner.send(dispatch.EnvRecheckQueue("asr"), dispatch.Delivery{Body: `{"kind":"recheck","key":"` + key + `"}`})
	}
	<-started
	const key = "predictions/asr/calls/a.txt"
	awaitWER := func(want float64) {
		for ; ; time.Sleep(pollInterval) {
			if _, data, err := s.bucket.Read(t.Context(), bucket.ResultKey(key)); err == nil {
				if wer := must(eval.ParseResult(data)).Scores.Find("wer"); wer != nil && *wer.Value == want {
					return
				}
			}
		}
	}
	s.put("references/asr/calls/ref.txt", "a b c d\n")
	s.put(key, "a b c x\n")
	awaitWER(0.25)
	s.put("references/asr/calls/ref.txt", "a b c x\n") // which reaches the function through its queue
	awaitWER(0)
}

func TestAFunctionsLimitsApply(t *testing.T) {
	adapt, _ := stuck(t, "slow")
	s := serve(t, Config{Timeout: 20 * time.Millisecond, adapt: adapt})
	s.put("predictions/asr/calls/slow.txt", "a\n")
	if result := s.result("predictions/asr/calls/slow.txt"); result.Error == nil || !strings.Contains(result.Error.Message, "ran out of time") {
		t.Errorf("%s", result.JSON())
	}

	s = serve(t, Config{MemoryMB: 1})
	s.put("references/asr/calls/ref.txt", strings.Repeat("a\n", 600))
	s.put("predictions/asr/calls/a.txt", strings.Repeat("b\n", 600))
	if result := s.result("predictions/asr/calls/a.txt"); result.Error == nil || result.Error.Code != problem.TooLarge {
		t.Errorf("%s", result.JSON())
	}
}

func TestLoadingAgainUndoesNothing(t *testing.T) {
	const references, kept, deleted, added = "references/asr/calls/ref.txt", "predictions/asr/calls/red/a.txt", "predictions/asr/calls/b.txt", "predictions/asr/calls/c.txt"
	folder := fstest.MapFS{references: {Data: []byte("a b c d\n")}, kept: {Data: []byte("a b c x\n")}, deleted: {Data: []byte("a\n")}}
	dir := t.TempDir()
	s := serve(t, Config{Dir: dir})
	if loaded, left, err := s.Load(t.Context(), folder); loaded != 3 || left != 0 || err != nil {
		t.Fatal(loaded, left, err)
	}
	s.put(references, "a b c x\n")
	s.remove(deleted)
	before := must(s.store.Head(kept))
	s.Close()

	s = serve(t, Config{Dir: dir})
	folder[added] = &fstest.MapFile{Data: []byte("a\n")}
	if loaded, left, err := s.Load(t.Context(), folder); loaded != 1 || left != 3 || err != nil {
		t.Fatal(loaded, left, err)
	}
	if wer := *s.result(kept).Scores.Find("wer").Value; wer != 0 || must(s.store.Head(kept)).File != before.File || len(s.keys(deleted)) > 0 || len(s.keys(added)) == 0 {
		t.Errorf("wer is %v, and the bucket holds %q", wer, s.keys(""))
	}
}
