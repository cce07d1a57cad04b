package pipeline

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tula-eval/tula/shared/internal/cloud/queue"
	"github.com/tula-eval/tula/shared/internal/eval"
	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/internal/task"
)

func wantWER(t *testing.T, scores eval.Scores, want float64) {
	t.Helper()
	if score := scores.Find("wer"); score == nil || score.Value == nil || *score.Value != want {
		t.Errorf("the scores are %+v, want wer = %v", scores, want)
	}
}

// withParts returns a translation benchmark with the parts news and talks.
func withParts(t *testing.T, metrics string) *rig {
	r := newRig(t, task.Translation)
	r.refer("benchmark.json", `{"language": "en", "metrics": [`+metrics+`]}`)
	r.refer("news/ref.txt", reference)
	r.refer("talks/ref.txt", "one two\nthree four\n")
	r.settle()
	return r
}

var bothParts = zipped("news.txt", reference, "talks.txt", "one two\nthree five\n")

func TestAChangeToAnyPartScoresAgain(t *testing.T) {
	r := withParts(t, `"wer"`)
	r.upload("a.zip", bothParts)
	wantWER(t, r.result("a.zip").Scores, (0+0.25)/2)

	r.refer("talks/ref.txt", "one two\nthree five\n")
	if _, err := r.Result(t.Context(), r.submission("a.zip"), problem.Submitter); !errors.Is(err, ErrWaiting) {
		t.Errorf("a stale result was given: %v", err)
	}
	wantWER(t, r.result("a.zip").Scores, 0)

	r.refer("songs/ref.txt", "la la\n")
	if result := r.result("a.zip"); !slices.Equal(result.MissingParts, []string{"songs"}) || result.Scores[0].Value != nil {
		t.Errorf("%s", result.JSON())
	}
}

func TestAFailedPartLeavesTheOthersRanked(t *testing.T) {
	r := withParts(t, `"wer", "bertscore"`)
	r.upload("a.zip", zipped("news.txt", good, "talks.txt", "one row\n"))
	if result := r.result("a.zip"); result.Status != eval.Failed || len(result.Parts["news"].Scores) != 2 {
		t.Fatalf("%s", result.JSON())
	}
	if place := r.leaderboard().Systems[0].Parts["news"]; place.Rank == nil {
		t.Errorf("the part is not ranked: %+v", r.leaderboard().Systems[0])
	}
}

func TestAZipHoldsAFileForEachPage(t *testing.T) {
	r := newRig(t, task.OCR)
	r.refer("ref.zip", zipped("p1.gt.txt", "the train is late\n", "p2.gt.txt", "tea is very hot\n"))
	r.set("")
	r.upload("a.zip", zipped("p2.txt", "tea is very hot\n", "p1.txt", "the brain is late\n", "p1.png", "\x89PNG"))
	wantWER(t, r.result("a.zip").Scores, 1.0/8)
}

func TestEditingTheEquivalentsScoresAgain(t *testing.T) {
	r := asr(t, `"equivalents": "words.tsv"`)
	r.upload("a.txt", strings.Replace(reference, "tea", "chai", 1))
	r.wantCodes(codes{"a.txt": problem.BadSettings})
	r.refer("words.tsv", "rail\ttrain\n")
	wantWER(t, r.result("a.txt").Scores, 1.0/11)
	r.refer("words.tsv", "rail\ttrain\ntea\tchai\n")
	r.upload("b.txt", poor)
	wantWER(t, r.result("a.txt").Scores, 0)
	if lines := r.leaderboard().Systems; lines[1].PValue == nil {
		t.Errorf("the stored rows could not be tested: %+v", lines)
	}
}

func TestTheReportOfAReplacedFileSaysWhyItFailed(t *testing.T) {
	r := asr(t, "")
	r.upload("a.txt", good)
	r.settle()
	r.upload("a.txt", "one row\n")
	r.wantCodes(codes{"a.txt": problem.SegmentMismatch})
	page, err := r.Report(t.Context(), r.submission("a.txt"))
	if r.must(err); string(page) != string(r.objects[r.submission("a.txt").ReportKey()].body) {
		t.Error("the stored report is not the one that is served")
	}
	wantWords(t, string(page), "a.txt", "ref.txt")
}

// A function of 6 MB takes 1 MiB in a file, as one of 512 MB takes 85 MiB.
func TestTheLimitCoversAllThatARunLoads(t *testing.T) {
	large := strings.Repeat(strings.Repeat("train ", 170)+"late\n", 983) // 96% of 1 MiB, as 82 is of 85
	r := newRig(t, task.ASR)
	r.MemoryMB = 6
	for _, name := range []string{"ref1.txt", "ref2.txt", "ref3.txt"} {
		r.refer(name, large)
	}
	r.set("")
	r.upload("a.txt", large)
	r.wantCodes(codes{"a.txt": ""})
	r.refer("ref4.txt", large)
	r.wantCodes(codes{"a.txt": problem.TooLarge})
	wantWords(t, r.result("a.txt").Error.Message, "MemorySize", "6 MB")

	r = withParts(t, `"wer"`)
	r.MemoryMB = 6
	for _, name := range []string{"news/ref.txt", "news/ref2.txt", "news/ref3.txt", "talks/ref.txt", "talks/ref2.txt"} {
		r.refer(name, large)
	}
	r.upload("a.zip", zipped("news.txt", strings.Repeat("late\n", 983), "talks.txt", strings.Repeat("late\n", 983)))
	if cause := r.result("a.zip").Error; cause == nil || cause.Code != problem.TooLarge {
		t.Errorf("the parts together were not refused: %v", cause)
	}
}

func TestALaterSystemEmbedsOnlyItsPredictions(t *testing.T) {
	r := withParts(t, `"bertscore"`)
	r.ShardCharacters = 40
	shardsOf := func(system, news string) (n int) {
		r.resetCounts()
		r.upload(system, zipped("news.txt", news, "talks.txt", "one\nfour\n"))
		r.step()
		for _, m := range r.waiting {
			if m.Kind == queue.Shard {
				n++
			}
		}
		r.wantCodes(codes{system: ""})
		return n
	}
	first := shardsOf("a.zip", poor)
	if first < 3 || r.embedded != 10 {
		t.Errorf("the first system had %d shards and embedded %d texts, want 10", first, r.embedded)
	}
	if later := shardsOf("b.zip", "a much longer line than any other in the file\nb\nc\n"); later != first || r.embedded != 3 { // the rows of the part that is the same are kept
		t.Errorf("the later system had %d shards and embedded %d texts, want %d and 3", later, r.embedded, first)
	}
}

func TestAnEvaluationWithTextHasTheStoredScores(t *testing.T) {
	r := withParts(t, `"wer", "bertscore:idf=true", "bertscore"`)
	r.upload("red/a.zip", bothParts)
	stored := r.result("red/a.zip")
	r.resetCounts()
	e, err := r.EvaluationWithText(t.Context(), r.submission("red/a.zip"))
	r.must(err)
	if diff := cmp.Diff(string(stored.JSON()), string(e.Result.For(problem.Submitter).JSON())); diff != "" || r.embedded > 0 {
		t.Errorf("%d texts were embedded, and the result differs: %s", r.embedded, diff)
	}
	if got := e.Parts[1].Corpus.Segments[1].Predictions[0]; got != "three five" {
		t.Errorf("the last prediction is %q", got)
	}
}
