package api_test

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/cloud/local"
	"github.com/tula-eval/tula/shared/internal/eval"
	"github.com/tula-eval/tula/shared/internal/model/cache"
	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/metrics"
)

const b = " /v1/benchmarks/asr/b"

type status struct{ Status eval.Status }

func (r response) waits(want eval.Status) {
	r.t.Helper()
	if got := as[status](r.is(http.StatusAccepted)).Status; got != want {
		r.t.Errorf("the status is %q, want %q", got, want)
	}
}

func TestFromUploadToComparison(t *testing.T) {
	r := newRig(t, local.Config{})
	r.call("PUT"+b+"/references/ref.txt", "one two\nthree four\n").is(http.StatusCreated)
	r.call("PUT"+b+"/references/benchmark.json", `{"metrics":["wer"]}`).is(http.StatusCreated)
	const name = "मॉडल 1+2,<b>&.txt"
	location := r.call("PUT"+b+"/predictions/"+url.PathEscape(name), "one two\nthree\n").is(http.StatusAccepted).Header().Get("Location")
	r.call("PUT"+b+"/predictions/worse.txt", "one\nfive\n").is(http.StatusAccepted)
	r.idle()

	result := r.call("GET "+location, "")
	if value(t, result, "wer") != 0.25 || result.Body.String() != r.stored("results/asr/b/"+name+".json") {
		t.Errorf("the result is %s", result.Body)
	}
	report := r.call("GET"+b+"/reports/"+url.PathEscape(name), "").is(http.StatusOK)
	if report.Body.String() != r.stored("reports/asr/b/"+name+".html") || report.Header().Get("Content-Type") != bucket.HTML {
		t.Errorf("the report is not the stored page: %v", report.Header())
	}
	board := as[eval.Leaderboard](r.call("GET"+b+"/leaderboard", "").is(http.StatusOK))
	if len(board.Systems) != 2 || board.Systems[0].System != name {
		t.Errorf("the leaderboard is %+v", board)
	}

	r.s3.touched = nil
	query := url.Values{"baseline": {"worse.txt"}, "system": {name, "worse.txt"}}
	systems := as[eval.Comparison](r.call("GET"+b+"/compare?"+query.Encode(), "").is(http.StatusOK)).Systems
	if len(systems) != 3 || systems[1].System != name || *systems[1].Scores[0].Delta != -0.5 || *systems[2].Scores[0].PValue != 1 {
		t.Errorf("the comparison is %s", marshal(t, systems))
	}
	if slices.Contains(r.s3.touched, "references/asr/b/ref.txt") {
		t.Error("the comparison read the references")
	}
	query["system"] = []string{name}
	diff := r.call("GET"+b+"/compare/diff?"+query.Encode(), "").is(http.StatusOK)
	if page := diff.Body.String(); !strings.Contains(page, "three four") || !strings.Contains(page, "five") || strings.Contains(page, "2,<b>") {
		t.Errorf("the comparison page lacks a reference or an output, or has a name as markup: %s", page)
	}
}

func TestAFailedResultIsFinal(t *testing.T) {
	r := newRig(t, local.Config{})
	r.store("references/asr/b/ref.txt", "a\nb\n")
	r.store("predictions/asr/b/good.txt", "a\nc\n")
	r.store("predictions/asr/b/short.txt", "a\n")
	r.idle()
	if result := as[eval.Result](r.call("GET"+b+"/results/short.txt", "").is(http.StatusOK)); result.Error.Code != problem.SegmentMismatch {
		t.Errorf("the result is %+v", result)
	}
	r.call("GET"+b+"/leaderboard", "").is(http.StatusOK)
	if report := r.call("GET"+b+"/reports/short.txt", "").is(http.StatusOK).Body.String(); !strings.Contains(report, string(problem.SegmentMismatch)) {
		t.Errorf("the report does not say why the file failed: %s", report)
	}
	r.call("GET"+b+"/compare/diff?baseline=good.txt&system=short.txt", "").refuses(404, problem.NotFound, "short.txt")
	r.call("GET"+b+"/compare/diff?baseline=good.txt&system=good.txt&system=short.txt", "").refuses(400, problem.BadRequest, "system")
	r.call("GET"+b+"/compare?baseline=good.txt&system=short.txt", "").refuses(404, problem.NotFound, "short.txt")
	for _, path := range []string{"/results/none.txt", "/reports/none.txt", "/compare?baseline=good.txt&system=none.txt"} {
		r.call("GET"+b+path, "").refuses(404, problem.NotFound, "none.txt")
	}
	r.call("GET"+b+"/compare?baseline=good.txt", "").refuses(422, problem.BadRequest, "query.system")
	r.call("GET"+b+"/compare?system=good.txt", "").refuses(422, problem.BadRequest, "query.baseline")
	r.call("GET"+b+"/compare?baseline=good.txt&system=good.txt&system=", "").refuses(400, problem.BadKey, `""`)
	r.call("GET"+b+"/compare?baseline=good.txt&system=good.txt&system=%zz", "").refuses(400, problem.BadRequest, "query")
	r.call("GET"+b+"/compare?baseline=good.txt&baseline=short.txt&system=good.txt", "").refuses(400, problem.BadRequest, "baseline")
	r.call("GET"+b+"/compare?baseline=good.txt"+strings.Repeat("&system=good.txt", 21), "").refuses(422, problem.BadRequest, "20")
}

// scoredRig holds one scored upload, a.txt, in a bucket that scores nothing more.
func scoredRig(t *testing.T) *rig {
	t.Helper()
	dir := t.TempDir()
	live := newRig(t, local.Config{Dir: dir})
	live.store("references/asr/b/ref.txt", "a b\n")
	live.store("predictions/asr/b/a.txt", "a c\n")
	live.idle()
	must(t, live.server.Close())
	return newRig(t, local.Config{Dir: dir, NoEvents: true})
}

func TestAStaleResultIsNotServed(t *testing.T) {
	paths := []string{"/results/a.txt", "/reports/a.txt", "/compare?baseline=a.txt&system=a.txt", "/compare/diff?baseline=a.txt&system=a.txt"}
	for _, changed := range []string{"/predictions/a.txt", "/references/ref.txt", "/references/ref2.txt"} {
		r := scoredRig(t)
		for _, path := range paths {
			if got := r.call("GET"+b+path, "").is(http.StatusOK).Header().Get("Cache-Control"); got != "no-cache" {
				t.Errorf("%s has Cache-Control %q", path, got)
			}
		}
		r.call("PUT"+b+changed, "x y\n")
		for _, path := range paths {
			r.call("GET"+b+path, "").waits(eval.Waiting)
		}
	}
}

func TestARunningResultIsNotFinal(t *testing.T) {
	started := make(chan struct{}, 1)
	r := newRig(t, local.Config{BERTScore: func(ctx context.Context, _ cache.Store, _ *metrics.Metric, _, _ int, _ ...[]metrics.Segment) (*metrics.Metric, []metrics.Rows, error) {
		started <- struct{}{}
		<-ctx.Done()
		return nil, nil, ctx.Err()
	}})
	r.store("references/translation/b/ref.txt", "a b\n")
	r.store("references/translation/b/benchmark.json", `{"metrics":["chrf","bertscore"]}`)
	r.idle()
	r.store("predictions/translation/b/a.txt", "a c\n")
	<-started
	got := r.call("GET /v1/benchmarks/translation/b/results/a.txt", "")
	for as[eval.Result](got).Status == eval.Waiting { // the result is published after the shards are queued
		got = r.call("GET /v1/benchmarks/translation/b/results/a.txt", "")
	}
	got.waits(eval.Running)
	if result := as[eval.Result](got); result.Scores.Find("chrf") == nil || !slices.Equal(result.Pending, []string{"bertscore"}) {
		t.Errorf("the result is %s", got.Body)
	}
	r.call("GET /v1/benchmarks/translation/b/compare/diff?baseline=a.txt&system=a.txt", "").waits(eval.Waiting)
	comparison := as[eval.Comparison](r.call("GET /v1/benchmarks/translation/b/compare?baseline=a.txt&system=a.txt", "").is(http.StatusAccepted))
	if len(comparison.Systems) != 2 {
		t.Errorf("the comparison so far is %+v", comparison)
	}
}

func TestALargeAnswerIsALink(t *testing.T) {
	r := scoredRig(t)
	for path, key := range map[string]string{
		"/results/a.txt": "results/asr/b/a.txt.json", "/reports/a.txt": "reports/asr/b/a.txt.html", "/leaderboard": "leaderboards/asr/b.json",
	} {
		object, data, err := r.bucket.Read(t.Context(), key)
		must(t, err)
		large := strings.Replace(string(data), "a.txt", strings.Repeat("a", 4<<20), 1)
		must(t, r.bucket.Put(t.Context(), key, bucket.Content{Body: []byte(large), Type: bucket.Binary, Metadata: object.Metadata}))
		got := r.call("GET"+b+path, "").is(http.StatusSeeOther)
		link := as[struct{ URL string }](got).URL
		if link != got.Header().Get("Location") || got.Header().Get("Cache-Control") != "no-store" {
			t.Errorf("the body has the URL %q, and the headers are %v", link, got.Header())
		}
		if fetch(t, http.MethodGet, link, "") != large {
			t.Errorf("the link for %s leads elsewhere", path)
		}
	}
}

func TestALargeAnswerThatIsNotStoredIsRefused(t *testing.T) {
	r := newQuietRig(t)
	r.store("references/asr/b/benchmark.json", `{"metrics":["wer"],"by":["g"]}`)
	var references strings.Builder
	for i := range 20 {
		fmt.Fprintf(&references, `{"text":"a","g":"%d%s"}`+"\n", i, strings.Repeat("<", 40_000))
	}
	r.store("references/asr/b/ref.jsonl", references.String())
	r.call("POST"+b+"/score", marshal(t, object{"predictions": make([]string, 20)})).refuses(413, problem.TooLarge, "the answer")
}

func TestALeaderboardAsATable(t *testing.T) {
	r := scoredRig(t)
	got := r.call("GET"+b+"/leaderboard?format=csv", "").is(http.StatusOK)
	if table := got.Body.String(); got.Header().Get("Content-Type") != bucket.CSV || !strings.Contains(table, "a.txt,") || !strings.Contains(table, "50.00") {
		t.Errorf("got %v and %s", got.Header(), table)
	}
	r.call("GET"+b+"/leaderboard?format=xml", "").refuses(422, problem.BadRequest, "query.format")
	r.call("GET"+b+"/leaderboard?best=perhaps", "").refuses(422, problem.BadRequest, "query.best")
	r.call("GET"+b+"/leaderboard?best=true&best=false", "").refuses(400, problem.BadRequest, "best")
}

func TestAMissingLeaderboard(t *testing.T) {
	r := newQuietRig(t)
	r.call("GET"+b+"/leaderboard", "").refuses(404, problem.NotFound, "no references have been uploaded")
	r.store("references/asr/b/ref.txt", "a\n")
	if board := as[eval.Leaderboard](r.call("GET"+b+"/leaderboard", "").is(http.StatusOK)); board.Benchmark != "b" || len(board.Systems) != 0 {
		t.Errorf("got %+v, want an empty leaderboard", board)
	}
	r.store("predictions/asr/b/red/a.txt", "a\n")
	r.call("GET"+b+"/leaderboard", "").waits(eval.Waiting)
}

func TestListingsAreWhole(t *testing.T) {
	r := newQuietRig(t)
	type entry struct{ Task, Benchmark string }
	list := func() []entry {
		return as[struct{ Benchmarks []entry }](r.call("GET /v1/benchmarks", "").is(http.StatusOK)).Benchmarks
	}
	if got := list(); len(got) != 0 {
		t.Errorf("an empty bucket lists %v", got)
	}
	var want []entry
	for i := range 5 {
		want = append(want, entry{"asr", fmt.Sprintf("b%04d", i)})
	}
	want = append(want, entry{"ocr", "a"}, entry{"ocr", "a-b"}, entry{"ocr", "हिंदी 1+1"})
	for _, e := range want {
		r.store("references/"+e.Task+"/"+e.Benchmark+"/ref.txt", "a\n")
	}
	r.store("references/speech/b/ref.txt", "a\n")
	r.s3.touched, r.s3.pageSize = nil, 2
	if got := list(); !slices.Equal(got, want) {
		t.Errorf("got %d benchmarks, ending in %v; want %d", len(got), got[max(0, len(got)-4):], len(want))
	}
	if r.s3.touched[1] != "references/asr/" {
		t.Errorf("the bucket gave no second page: %q", r.s3.touched)
	}
}
