package dispatch_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/cloud/dispatch"
	"github.com/tula-eval/tula/shared/internal/cloud/stacktest"
	"github.com/tula-eval/tula/shared/internal/eval"
	"github.com/tula-eval/tula/shared/internal/problem"
)

const (
	refs   = "references/asr/calls/"
	system = "predictions/asr/calls/a.txt"
)

// calm is a world without mishaps, holding one benchmark with references.
func calm(t *testing.T) *world {
	w := newWorld(t, stacktest.Load(t), 1)
	w.upload(refs+"ref.txt", referenceTexts[0])
	w.upload(refs+"benchmark.json", `{"language": "en"}`)
	w.settle()
	return w
}

// wantFailure checks a result's code, and that its message holds each of words.
func (w *world) wantFailure(key string, code problem.Code, words ...string) {
	w.t.Helper()
	result := w.result(key)
	if !failedWith(result, code) {
		w.t.Fatalf("want %s, got %s", code, w.objects[bucket.ResultKey(key)].body)
	}
	for _, word := range words {
		if !strings.Contains(result.Error.Message, word) {
			w.t.Errorf("the message lacks %q: %s", word, result.Error.Message)
		}
	}
}

func TestAnUploadGetsAResultAReportAndARank(t *testing.T) {
	w := calm(t)
	w.upload(system, predictionTexts[0])
	w.check()
	// One word of eleven is dropped, and one is wrong.
	if got := *w.result(system).Scores.Find("wer").Value; got != 2.0/11 {
		t.Errorf("wer = %v, want 2/11", got)
	}
	for key, want := range map[string]string{
		"results/asr/calls/a.txt.json": bucket.JSON, "leaderboards/asr/calls.json": bucket.JSON,
		"reports/asr/calls/a.txt.html": bucket.HTML, "leaderboards/asr/calls.html": bucket.HTML,
	} {
		if got := w.objects[key].contentType; got != want {
			t.Errorf("%s is stored as %q, want %q", key, got, want)
		}
	}
}

func TestBadInputFailsWithoutARetry(t *testing.T) {
	for name, c := range map[string]struct {
		key, text, settings string
		code                problem.Code
		words               []string
	}{
		"no references":    {key: "predictions/asr/other/a.txt", text: "a\n", code: problem.NoReferences, words: []string{"references/asr/other/"}},
		"unequal rows":     {key: system, text: "a\n", code: problem.SegmentMismatch, words: []string{"a.txt", "ref.txt", "3"}},
		"not text":         {key: system, text: "a\nb\n\xff\xfe\x80\n", code: problem.BadEncoding, words: []string{"a.txt", "3", "UTF-8"}},
		"unknown metric":   {key: system, text: predictionTexts[0], settings: `{"metrics": ["wr"]}`, code: problem.BadSettings, words: []string{"benchmark.json", "wr", "wer"}},
		"unknown language": {key: system, text: predictionTexts[0], settings: `{"language": "hindu"}`, code: problem.BadSettings, words: []string{"benchmark.json", "hindu"}},
		"unknown setting":  {key: system, text: predictionTexts[0], settings: `{"lang": "hi"}`, code: problem.BadSettings, words: []string{"benchmark.json", "language"}},
		"no benchmark":     {key: "predictions/asr/a.txt", code: problem.BadKey, words: []string{"predictions/asr/a.txt", "<benchmark>"}},
		"too deep":         {key: "predictions/asr/calls/team/run 1/a.txt", code: problem.BadKey, words: []string{"outputs/<task>"}},
		"no system":        {key: "outputs/asr/calls/a.txt", code: problem.BadKey, words: []string{"<system>/"}},
		"a copied folder":  {key: "predictions/asr/calls/run/1.txt", text: "a\n", code: problem.SegmentMismatch, words: []string{"outputs/asr/calls/"}},
		"no task":          {key: "predictions/out 1+1.txt", code: problem.BadKey},
		"task in capitals": {key: "predictions/ASR/calls/a.txt", code: problem.BadKey, words: []string{"asr, ocr"}},
	} {
		t.Run(name, func(t *testing.T) {
			w := calm(t)
			if c.settings != "" {
				w.upload(refs+"benchmark.json", c.settings)
				w.settle()
			}
			w.upload(c.key, c.text)
			w.check()
			w.wantFailure(c.key, c.code, c.words...)
			if w.counts["AsrFunction"] > 1 || w.counts["put results"] != 1 {
				t.Errorf("%d invocations wrote %d results", w.counts["AsrFunction"], w.counts["put results"])
			}
			w.remove(c.key)
			w.check()
		})
	}
}

func TestOddNamesKeepTheirSpelling(t *testing.T) {
	w := calm(t)
	for _, name := range []string{"a b+c.txt", "100%25.txt", "मॉडल.txt", "<b>&\x1b\uffff?.txt"} {
		w.upload("predictions/asr/calls/"+name, predictionTexts[1])
	}
	w.settle()
	w.upload(refs+"ref.txt", referenceTexts[1])
	w.check()
	if got := len(w.keys(bucket.Results)); got != 4 {
		t.Errorf("%d results, want 4", got)
	}
}

func TestKeysThatAreNoUploadGetNoResult(t *testing.T) {
	w := calm(t)
	for _, key := range []string{"predictions/", "predictions/asr/calls/", "predictions/asr/calls/.DS_Store", "predictions.txt", system + strings.Repeat("x", bucket.MaxKeyBytes-len(system))} {
		w.upload(key, "")
	}
	w.settle()
	if keys := w.keys(bucket.Results); len(keys) > 0 || len(w.gaveUp) > 0 {
		t.Errorf("wrote %q, and gave up %d times", keys, len(w.gaveUp))
	}
}

func TestARepeatedEventScoresNothing(t *testing.T) {
	w := calm(t)
	w.upload(system, predictionTexts[0])
	w.upload("predictions/asr/calls/short.txt", "a\n")
	w.settle()
	clear(w.counts)
	delete(w.objects, "leaderboards/asr/calls.json")
	w.changed(system, false)
	w.changed("predictions/asr/calls/short.txt", true) // what an event claims does not matter
	w.check()
	if n := w.counts["get predictions"] + w.counts["put results"]; n > 0 {
		t.Errorf("scored again: %v", w.counts)
	}
}

func TestWhatIsLostOrOutdatedIsMadeAgain(t *testing.T) {
	for name, damage := range map[string]func(*world){
		"report":  func(w *world) { delete(w.objects, "reports/asr/calls/a.txt.html") },
		"rows":    func(w *world) { delete(w.objects, "rows/asr/calls/a.txt") },
		"version": func(w *world) { w.objects["scores/asr/calls/a.txt.json"].metadata["scorer"] = "0.0.1" },
	} {
		t.Run(name, func(t *testing.T) {
			w := calm(t)
			w.upload(system, predictionTexts[0])
			w.settle()
			damage(w)
			w.changed(system, false)
			w.check()
			if w.counts["put scores"] != 2 {
				t.Errorf("%d results were written, want 2", w.counts["put scores"])
			}
		})
	}
}

func TestAFunctionsMemorySetsItsLimits(t *testing.T) {
	w := calm(t)
	w.env[dispatch.EnvMemory] = "6"
	w.upload(system, strings.Repeat("a", 1<<20+1))
	w.settle()
	w.wantFailure(system, problem.TooLarge, "a.txt", "1 MiB")

	w.upload(refs+"ref.txt", strings.Repeat("a b\n", 3001))
	w.upload(system, strings.Repeat("a c\n", 3001))
	w.settle()
	w.wantFailure(system, problem.TooLarge, "3001", "3000", "MemorySize")

	w.env[dispatch.EnvMemory] = "7"
	w.changed(system, false)
	w.check()
}

func TestNearItsDeadlineAFunctionWritesTooLarge(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := calm(t)
		var cancel context.CancelFunc
		w.ctx, cancel = context.WithTimeout(t.Context(), 900*time.Second)
		defer cancel()
		clear(w.counts)
		w.upload(system, predictionTexts[0])
		in := w.start(0)
		for w.counts["get references"] < 2 {
			in.advance()
		}
		time.Sleep(870 * time.Second)
		w.settle()
		w.wantFailure(system, problem.TooLarge, "a.txt", "Timeout")

		w.ctx = t.Context()
		w.upload(system, predictionTexts[0])
		w.check()
		if w.result(system).Status != eval.Complete {
			t.Error("uploading again did not retry")
		}
	})
}

func TestLogsHoldNoUserText(t *testing.T) {
	var log bytes.Buffer
	stack := stacktest.Load(t)
	for seed := range uint64(20) {
		w := newWorld(t, stack, seed)
		w.log = slog.New(slog.NewJSONHandler(&log, nil))
		simulate(w)
	}
	for _, want := range []string{"wrote a result", "will be tried again", "s3:GetObject"} {
		if !strings.Contains(log.String(), want) {
			t.Errorf("the log never says %q", want)
		}
	}
	for line := range strings.Lines(log.String()) {
		if !json.Valid([]byte(line)) || strings.Contains(line, "train") || strings.Contains(line, ".txt") || strings.Contains(line, "test set") {
			t.Fatal(line)
		}
	}
}

func TestForeignEventsDoNothing(t *testing.T) {
	w := calm(t)
	w.objects[system] = object{body: []byte(predictionTexts[0]), etag: "x"}
	clear(w.counts)
	w.enqueue(delivery{function: "OcrFunction", body: string(dispatch.Change{Key: system}.Notification())})
	for _, name := range []string{"Asr", "Keeper", "BertScore"} {
		w.enqueue(delivery{function: fmt.Sprint(name, "Function"), body: `{"Service": "Amazon S3", "Event": "s3:TestEvent", "Bucket": "tula"}`})
	}
	w.enqueue(delivery{queue: "OutputsQueue", body: `{"Service": "Amazon S3", "Event": "s3:TestEvent", "Bucket": "tula"}`})
	w.settle()
	if w.counts["calls"] > 0 || len(w.gaveUp)+len(w.dead) > 0 {
		t.Errorf("%v, and gave up %d times", w.counts, len(w.gaveUp))
	}
}
