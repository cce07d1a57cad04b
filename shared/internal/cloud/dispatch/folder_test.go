package dispatch_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tula-eval/tula/shared/internal/problem"
)

const run = "predictions/asr/calls/run"

// stream puts a Transcribe file for each of n recordings, a gap apart. SQS delays their
// events as the template says, and the keeper takes those that are ready every 5 seconds.
func (w *world) stream(n int, gap time.Duration, word string, halfway func()) {
	type held struct {
		*delivery
		ready time.Time
	}
	var delayed []held
	start, delay := w.now, time.Duration(w.stack.Queues["OutputsQueue"].Delay)*time.Second
	for tick, i := start, 0; i < n || len(delayed) > 0; tick = tick.Add(5 * time.Second) {
		for ; i < n && start.Add(time.Duration(i)*gap).Before(tick); i++ {
			w.now = start.Add(time.Duration(i) * gap).Truncate(time.Second)
			w.upload(fmt.Sprintf("outputs/asr/calls/run/call-%d.json", i),
				fmt.Sprintf(`{"jobName": "call-%d", "status": "COMPLETED", "results": {"transcripts": [{"transcript": "call %s %d ends"}], "items": []}}`, i, word, i))
			delayed, w.waiting = append(delayed, held{w.waiting[0], w.now.Add(delay)}), nil
			if i == n/2 {
				halfway()
			}
		}
		w.now = tick
		for len(delayed) > 0 && !delayed[0].ready.After(tick) {
			w.waiting, delayed = append(w.waiting, delayed[0].delivery), slices.Delete(delayed, 0, 1)
		}
		w.settle()
	}
}

// With -v, this prints the figures that docs/pipeline.md gives.
func TestTheRequestsOfAFolderAreInLineWithItsFiles(t *testing.T) {
	for _, c := range []struct {
		files   int
		gap     time.Duration
		perFile float64
	}{{5000, 100 * time.Millisecond, 1.5}, {500, time.Second, 4}, {100, time.Minute, 100}} {
		t.Run(fmt.Sprint(c.files), func(t *testing.T) {
			t.Parallel()
			w := calm(t)
			var references strings.Builder
			for i := range c.files {
				fmt.Fprintf(&references, "call-%d call number %d ends\n", i, i)
			}
			w.upload(refs+"ref.txt", references.String())
			w.settle()
			count := func(what string) {
				t.Logf("%s: %d requests, %d scorings, %d results", what, w.counts["calls"], w.counts["put rows"], w.counts["put results"])
				if float64(w.counts["calls"]) > c.perFile*float64(c.files) || w.counts["put rows"] != 1 || w.counts["get outputs"] != c.files {
					t.Errorf("that is too many: %v", w.counts)
				}
			}
			clear(w.counts)
			w.stream(c.files, c.gap, "number", func() { w.wantFailure(run, problem.Incomplete, fmt.Sprintf("of the %d files", c.files)) })
			count("filling the folder")
			if c.gap < time.Minute { // each file that comes alone is a change to be scored
				clear(w.counts)
				w.stream(c.files, c.gap, "lumber", func() {})
				count("replacing every file")
				if got := *w.result(run).Scores.Find("wer").Value; got != 0.25 {
					t.Errorf("wer = %v, want 0.25", got)
				}
			}
			w.check()
		})
	}
}
