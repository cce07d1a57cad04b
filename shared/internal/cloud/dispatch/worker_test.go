package dispatch_test

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/cloud/dispatch"
	"github.com/tula-eval/tula/shared/internal/eval"
	"github.com/tula-eval/tula/shared/internal/model/cache"
	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/metrics"
)

const translation = "predictions/translation/news/a.txt"

func isShard(d *delivery) bool { return d.queue == "ShardQueue" }

// queued uploads a translation, and runs everything but its shards.
func queued(w *world, specs string) *world {
	w.upload("references/translation/news/ref.txt", referenceTexts[0])
	w.upload("references/translation/news/benchmark.json", `{"language": "en", "metrics": ["chrf", `+specs+`]}`)
	w.settle()
	w.upload(translation, predictionTexts[0])
	w.runOnly(func(d *delivery) bool { return !isShard(d) })
	return w
}

// jobs lists the names of the jobs that have a snapshot.
func (w *world) jobs() (names []string) {
	for _, key := range w.keys(bucket.Work) {
		if name := strings.Split(key, "/")[1]; key == bucket.SnapshotKey(name) {
			names = append(names, name)
		}
	}
	return names
}

func failing(err error) func(context.Context, cache.Store, *metrics.Metric, int, int, ...[]metrics.Segment) (*metrics.Metric, []metrics.Rows, error) {
	return func(context.Context, cache.Store, *metrics.Metric, int, int, ...[]metrics.Segment) (*metrics.Metric, []metrics.Rows, error) {
		return nil, nil, err
	}
}

func TestLexicalScoresComeFirstAndShardsCompleteThem(t *testing.T) {
	w := queued(calm(t), `"bertscore", "bertscore:idf=false", "bertscore:idf=true"`)
	result := w.result(translation)
	if result.Status != eval.Running || len(result.Pending) != 3 || result.Scores.Find("chrf") == nil {
		t.Fatalf("%s", result.JSON())
	}
	if len(w.waiting) != 4 {
		t.Errorf("%d shards, want 2 for each of the 2 distinct metrics", len(w.waiting))
	}
	if line := w.leaderboard("leaderboards/translation/news.json").Systems[0]; line.Status != eval.Running || line.Rank == nil {
		t.Errorf("a running result that has the first metric is not ranked: %+v", line)
	}
	w.check()
}

func TestAShardThatFailsForGoodFailsTheJob(t *testing.T) {
	for name, c := range map[string]struct {
		spoil func(*world)
		code  problem.Code
		word  string
	}{
		"refused by the worker": {func(w *world) { w.measure = failing(problem.Errorf(problem.BadSettings, "no such revision")) }, problem.BadSettings, "no such revision"},
		"no runtime":            {func(w *world) { w.measure = failing(problem.Errorf(problem.Unavailable, "no library")) }, problem.Internal, "no library"},
		"out of tries":          {func(w *world) { w.measure = failing(errors.New("passing")) }, problem.Internal, "every try"},
		"snapshot expired":      {func(w *world) { delete(w.objects, bucket.SnapshotKey(w.jobs()[0])) }, problem.Internal, "snapshot"},
		"damaged shard": {func(w *world) {
			w.start(0).finish()
			w.objects[w.keys(bucket.ShardsFolder(w.jobs()[0]))[0]] = object{body: []byte("noise"), etag: "noise"}
		}, problem.Internal, "shards"},
	} {
		t.Run(name, func(t *testing.T) {
			w := queued(calm(t), `"bertscore"`)
			c.spoil(w)
			w.settle()
			w.wantFailure(translation, c.code, c.word)
			if result := w.result(translation); result.Scores.Find("chrf") == nil || len(result.Pending) > 0 {
				t.Errorf("%s", result.JSON())
			}
			if line := w.leaderboard("leaderboards/translation/news.json").Systems[0]; line.Status != eval.Failed || line.Rank == nil {
				t.Errorf("the lexical scores lost their rank: %+v", line)
			}
			if c.code == problem.Internal {
				w.measure = measureByLetters
				w.upload(translation, predictionTexts[0])
				w.check()
			}
		})
	}
}

func TestAShardThatRunsOutOfTimeFailsTheJobAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := queued(calm(t), `"bertscore"`)
		var cancel context.CancelFunc
		w.ctx, cancel = context.WithTimeout(t.Context(), 900*time.Second)
		defer cancel()
		w.measure = func(ctx context.Context, _ cache.Store, _ *metrics.Metric, _, _ int, _ ...[]metrics.Segment) (*metrics.Metric, []metrics.Rows, error) {
			<-ctx.Done()
			return nil, nil, ctx.Err()
		}
		w.start(0).finish()
		w.wantFailure(translation, problem.Internal, "ran out of time")
	})
}

// A slow duplicate leaves a running report behind. Were the job started again for
// that, its shards and rechecks could keep setting each other off.
func TestAJobWithAllItsShardsNeedsNoShardAgain(t *testing.T) {
	const report = "reports/translation/news/a.txt.html"
	w := queued(calm(t), `"bertscore"`)
	running := w.objects[report]
	w.settle()
	clear(w.counts)
	w.objects[report] = running
	w.upload(translation, predictionTexts[0])
	w.check()
	if n := w.counts["BertScoreFunction"]; n > 0 {
		t.Errorf("%d shards ran again", n)
	}
}

func TestShardsAreQueuedAfterASecondWriteThatSeemedLost(t *testing.T) {
	w := queued(calm(t), `"bertscore"`)
	w.waiting = nil
	w.upload(translation, predictionTexts[0])
	planner := w.start(slices.IndexFunc(w.waiting, func(d *delivery) bool { return d.function == "TranslationFunction" }))
	for !slices.ContainsFunc(w.waiting, isShard) {
		planner.advance()
	}
	// Before its second look the result goes, so the shards find nothing to do.
	delete(w.objects, bucket.ScoresKey(translation))
	w.runOnly(isShard)
	w.chaos.loseAnswer = true
	planner.finish()
	w.check()
}

func TestALateShardLeavesTheNewerResultAlone(t *testing.T) {
	w := queued(calm(t), `"bertscore"`)
	w.start(0).finish()
	late := w.start(0) // the last shard, held back until just before it would merge
	for len(w.keys(bucket.ShardsFolder(w.jobs()[0]))) < 2 {
		late.advance()
	}
	again := *late.deliveries[0]
	w.upload(translation, predictionTexts[1])
	w.runOnly(func(*delivery) bool { return true })
	newer := w.objects[bucket.ResultKey(translation)].body
	writes := w.counts["put results"]

	late.finish()
	w.enqueue(again)
	again.queue = "FailureQueue"
	w.enqueue(again)
	w.check()
	if !bytes.Equal(newer, w.objects[bucket.ResultKey(translation)].body) || w.counts["put results"] != writes {
		t.Error("the newer result was written to")
	}
}

func TestAModelThatIsNotBakedInIsRefusedBeforeAnyShard(t *testing.T) {
	for _, spec := range []string{`"bertscore:model=roberta-base"`, `"bertscore:layer=18"`, `"bertscore:model=/etc:layer=1"`} {
		w := queued(calm(t), spec)
		w.wantFailure(translation, problem.BadSettings, "BertScoreModels", "FacebookAI/roberta-large")
		if slices.ContainsFunc(w.waiting, isShard) {
			t.Errorf("%s queued a shard", spec)
		}
	}
	if w := queued(calm(t), `"bertscore:layer=3"`); w.result(translation).Status != eval.Running {
		t.Error("a lower layer of a baked model was refused")
	}
}

func TestWithoutAQueueBERTScoreIsNull(t *testing.T) {
	w := calm(t)
	w.env[dispatch.EnvShardQueue] = ""
	result := queued(w, `"bertscore"`).result(translation)
	if result.Status != eval.Complete || result.Scores.Find("bertscore").Value != nil || result.Warnings[0].Code != problem.Unavailable {
		t.Fatalf("%s", result.JSON())
	}
	// Switching it on makes the finished result out of date.
	delete(w.env, dispatch.EnvShardQueue)
	w.changed(translation, false)
	w.check()
}
