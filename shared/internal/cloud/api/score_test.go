package api_test

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/tula-eval/tula/shared/internal/cloud/local"
	"github.com/tula-eval/tula/shared/internal/eval"
	"github.com/tula-eval/tula/shared/internal/problem"
)

const uploadRoute = "PUT /v1/benchmarks/{task}/{benchmark}/predictions/{file}"

func value(t *testing.T, got response, spec string) float64 {
	t.Helper()
	score := as[eval.Result](got.is(http.StatusOK)).Scores.Find(spec)
	if score == nil || score.Value == nil {
		t.Fatalf("no %s in %s", spec, got.Body)
	}
	return *score.Value
}

func specs(got response) (all []string) {
	for _, score := range as[eval.Result](got.is(http.StatusOK)).Scores {
		all = append(all, score.Spec)
	}
	return all
}

func TestScore(t *testing.T) {
	r := newQuietRig(t)
	for _, c := range []struct {
		name, body, spec string
		want             float64
	}{
		{"strings", `{"task":"asr","language":"hi","references":["आज मौसम अच्छा है","कल"],"predictions":["आज मौसम है","कल"]}`, "wer", 1.0 / 5},
		{"several references", `{"task":"transliteration","references":[["kamal","kamala"],"ram"],"predictions":["kamala","raam"]}`, "top1", 1.0 / 2},
		{"candidates", `{"task":"transliteration","references":["ram"],"predictions":[["raam","rama","rom","ram"]]}`, "mrr", 1.0 / 4},
		{"an empty prediction", `{"task":"asr","references":["a b","c d"],"predictions":["","c d"]}`, "wer", 1.0 / 2},
		{"a surrogate pair", `{"task":"ocr","references":["\ud83d\ude00a"],"predictions":["😀b"]}`, "cer", 1.0 / 2},
		{"a U+FFFD that is meant", `{"task":"ocr","references":["\ufffda"],"predictions":["` + "\ufffd" + `b"]}`, "cer", 1.0 / 2},
		{"a byte order mark", "\ufeff" + `{"task":"ocr","references":["ab"],"predictions":["ac"]}`, "cer", 1.0 / 2},
		{"nulls for settings", `{"task":"ocr","language":null,"metrics":null,"references":[ "ab" ],"predictions":[ [ "ac" ] ]}`, "cer", 1.0 / 2},
	} {
		if got := value(t, r.call("POST /v1/score", c.body), c.spec); got != c.want {
			t.Errorf("%s: %s is %v, want %v", c.name, c.spec, got, c.want)
		}
	}
	if r.s3.touched != nil {
		t.Errorf("scoring a request touched %q", r.s3.touched)
	}
}

func TestScoreKeepsTheOrderOfSpecs(t *testing.T) {
	r := newQuietRig(t)
	got := specs(r.call("POST /v1/score", `{"task":"asr","references":["a"],"predictions":["b"],"recipe":"ulca","metrics":["wil","mer"]}`))
	if want := []string{"wer", "cer:norm=space", "wil", "mer"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestBERTScoreIsRefusedByNameAndNullInARecipe(t *testing.T) {
	r := newQuietRig(t)
	r.store("references/translation/b/ref.txt", "a b\n")
	r.store("references/translation/b/benchmark.json", `{"metrics":["bertscore","chrf:case=lower"]}`)
	const direct, stored = "POST /v1/score", "POST /v1/benchmarks/translation/b/score"
	r.call(direct, `{"task":"translation","references":["a b"],"predictions":["a b"],"metrics":["bleu","bertscore:idf=true"]}`).
		refuses(422, problem.BadSettings, uploadRoute)
	r.call(stored, `{"predictions":["a b"],"metrics":["bertscore"]}`).refuses(422, problem.BadSettings, uploadRoute)

	for _, got := range []response{
		r.call(direct, `{"task":"translation","references":["a b"],"predictions":["a b"],"recipe":"ulca"}`),
		r.call(stored, `{"predictions":["a b"]}`),
	} {
		result := as[eval.Result](got)
		warned := slices.ContainsFunc(result.Warnings, func(w problem.Warning) bool {
			return w.Code == problem.Unavailable && strings.Contains(w.Message, uploadRoute)
		})
		if value(t, got, "chrf:case=lower") != 1 || result.Status != eval.Complete || result.Scores.Find("bertscore").Value != nil || !warned {
			t.Errorf("want chrf, and a null bertscore with a warning; got %s", got.Body)
		}
	}
}

func TestBothScoreRoutesEqualAnUpload(t *testing.T) {
	r := newRig(t, local.Config{})
	const folder = "translation/sample-en/"
	for _, name := range []string{"benchmark.json", "ref.txt", "ref2.txt", "src.txt"} {
		r.store("references/"+folder+name, sample(t, "references/"+folder+name))
	}
	predictions := sample(t, "predictions/"+folder+"system-a.txt")
	r.store("predictions/"+folder+"a.txt", predictions)
	r.idle()
	want := as[eval.Result](r.call("GET /v1/benchmarks/"+folder+"results/a.txt", "").is(200))

	stored := as[eval.Result](r.call("POST /v1/benchmarks/"+folder+"score", marshal(t, object{"predictions": lines(predictions)})).is(200))
	var references [][]string
	second := lines(sample(t, "references/"+folder+"ref2.txt"))
	for i, first := range lines(sample(t, "references/"+folder+"ref.txt")) {
		references = append(references, []string{first, second[i]})
	}
	direct := as[eval.Result](r.call("POST /v1/score", marshal(t, object{
		"task": "translation", "language": "en", "references": references, "predictions": lines(predictions),
	})).is(200))
	if diff := cmp.Diff(want.Scores, stored.Scores) + cmp.Diff(want.Scores, direct.Scores); diff != "" || len(want.Scores) == 0 {
		t.Errorf("the scores differ (-upload +request):\n%s", diff)
	}
	if stored.Benchmark != "sample-en" || stored.ReferenceCount != 2 || direct.ReferenceCount != 2 {
		t.Errorf("got benchmark %q, with %d and %d references", stored.Benchmark, stored.ReferenceCount, direct.ReferenceCount)
	}
}

func TestARequestOverridesStoredSettings(t *testing.T) {
	r := newQuietRig(t)
	r.store("references/asr/b/ref.jsonl", `{"id":"2","text":"a b","g":"x"}`+"\n"+`{"id":"1","text":"c d","g":"y"}`)
	r.store("references/asr/b/benchmark.json", `{"language":"hi","recipe":"ulca","metrics":["mer"],"by":["g"]}`)
	const route = "POST /v1/benchmarks/asr/b/score"
	if got := specs(r.call(route, `{"predictions":["a b","c"]}`)); !slices.Equal(got, []string{"wer", "cer:norm=space", "mer"}) {
		t.Errorf("the benchmark's own specs are %q", got)
	}
	got := r.call(route, `{"task":"asr","predictions":["a b","c"],"metrics":["wer"],"language":"ta"}`)
	result := as[eval.Result](got)
	if !slices.Equal(specs(got), []string{"wer"}) || result.Language != "ta" || *result.Groups["g"]["y"].Scores[0].Value != 0.5 {
		t.Errorf("got %s", got.Body)
	}
}

func TestStoredScoreRefusals(t *testing.T) {
	r := newQuietRig(t)
	r.store("references/asr/b/ref.txt", "a\nb\n")
	r.store("references/asr/broken/ref.txt", "a\n")
	r.store("references/asr/broken/benchmark.json", `{"langauge":"hi"}`)
	const route = "POST /v1/benchmarks/asr/b/score"
	r.call(route, `{"predictions":["a"]}`).refuses(422, problem.SegmentMismatch, "ref.txt")
	r.call(route, `{"predictions":["a","b","c"]}`).refuses(422, problem.SegmentMismatch, "ref.txt")
	r.call("POST /v1/benchmarks/asr/none/score", `{"predictions":["a"]}`).refuses(404, problem.NoReferences, "references/asr/none/")
	r.call("POST /v1/benchmarks/asr/broken/score", `{"predictions":["a"]}`).refuses(422, problem.BadSettings, "langauge")
	// Nothing but the path may say what is read.
	r.call(route, `{"task":"ocr","predictions":["a","b"]}`).refuses(400, problem.BadRequest, "path")
	r.call(route, `{"benchmark":"other","predictions":["a","b"]}`).refuses(422, problem.BadRequest, "body.benchmark")
	r.call(route, `{"references":["a","b"],"predictions":["a","b"]}`).refuses(422, problem.BadRequest, "body.references")
	r.call(route+"?benchmark=other", `{"predictions":["a","b"]}`).refuses(422, problem.BadRequest, "query.benchmark")
}

func TestReferencesReplacedWhileRead(t *testing.T) {
	r := newQuietRig(t)
	const key = "references/asr/b/ref.txt"
	r.store(key, "old\n")
	r.s3.before = func(_ context.Context, touched string) error {
		if touched == key {
			r.store(key, "new\n")
		}
		return nil
	}
	if got := value(t, r.call("POST /v1/benchmarks/asr/b/score", `{"predictions":["new"]}`), "wer"); got != 0 {
		t.Errorf("wer is %v against the new references", got)
	}
}

func TestTooMuchWork(t *testing.T) {
	r := newQuietRig(t)
	both := func(texts ...string) string {
		return marshal(t, object{"task": "asr", "references": texts, "predictions": texts})
	}
	r.call("POST /v1/score", both(make([]string, 50_001)...)).refuses(413, problem.TooLarge, uploadRoute)
	r.call("POST /v1/score", both("a", strings.Repeat("a", 100_001))).refuses(413, problem.TooLarge, "segment 2 is too long")
	r.call("POST /v1/score", marshal(t, object{"task": "translation", "references": [][]string{slices.Repeat([]string{"a"}, 40_000)}, "predictions": []string{strings.Repeat("a ", 40_000)}})).
		refuses(413, problem.TooLarge, "too many references")
	r.call("POST /v1/score", both(strings.Repeat("a", 500_001))).refuses(413, problem.TooLarge, "500,000 characters")

	late, cancel := context.WithDeadline(t.Context(), time.Time{}.Add(1))
	defer cancel()
	r.store("references/asr/b/ref.txt", "a\n")
	r.send(request("POST /v1/score", both("a")).WithContext(late)).refuses(413, problem.TooLarge, uploadRoute)
	r.send(request("POST /v1/benchmarks/asr/b/score", `{"predictions":["a"]}`).WithContext(late)).refuses(413, problem.TooLarge, uploadRoute)
}

func TestLargeStoredReferencesAreRefusedUnread(t *testing.T) {
	r := newQuietRig(t)
	for i := range 2 {
		r.store(fmt.Sprintf("references/asr/b/ref%d.txt", i), strings.Repeat("a", 17<<20))
	}
	r.call("POST /v1/benchmarks/asr/b/score", `{"predictions":["a"]}`).refuses(413, problem.TooLarge, uploadRoute)
	if want := []string{"references/asr/b/", "rules/asr/b.json"}; !slices.Equal(r.s3.touched, want) {
		t.Errorf("touched %q, want only the listing and the rules", r.s3.touched)
	}
}

func TestARequestEndsBeforeTheGatewayGivesUp(t *testing.T) {
	r := newQuietRig(t)
	var deadline time.Time
	r.s3.before = func(ctx context.Context, _ string) error {
		deadline, _ = ctx.Deadline()
		return nil
	}
	r.call("POST /v1/benchmarks/asr/b/score", `{"predictions":["a"]}`)
	if left := time.Until(deadline); deadline.IsZero() || left > 25*time.Second {
		t.Errorf("the deadline is %v", deadline)
	}
}

func TestSourcesInARequest(t *testing.T) {
	r := newQuietRig(t)
	const start = `{"task":"translation","metrics":["chrf"],"references":["आज धूप है","कल बारिश होगी"],"predictions":["it is sunny today","कल बारिश"],`
	result := as[eval.Result](r.call("POST /v1/score", start+`"sources":["it is sunny today","it will rain tomorrow"]}`).is(http.StatusOK))
	if result.Checks.CopiesSource != 1 {
		t.Errorf("the checks are %+v", result.Checks)
	}
	r.call("POST /v1/score", start+`"sources":["one"]}`).refuses(422, problem.SegmentMismatch, "sources has 1 and predictions has 2")
}

func TestEquivalentsInARequestEqualAStoredFile(t *testing.T) {
	r := newQuietRig(t)
	r.store("references/asr/b/ref.txt", "डॉक्टर आए\n")
	r.store("references/asr/b/same.tsv", "डॉक्टर\tdoctor\n")
	r.store("references/asr/b/benchmark.json", `{"equivalents":"same.tsv"}`)
	const start = `{"task":"asr","language":"hi","metrics":["wer"],"predictions":["doctor आए"]`
	stored := r.call("POST"+b+"/score", start+"}")
	direct := r.call("POST /v1/score", start+`,"references":["डॉक्टर आए"],"equivalents":[["डॉक्टर","doctor"]]}`)
	if diff := cmp.Diff(as[eval.Result](stored).Scores, as[eval.Result](direct).Scores); diff != "" || value(t, direct, "wer") != 0 {
		t.Errorf("got %s, which differs by %s", direct.Body, diff)
	}
	if got := value(t, r.call("POST"+b+"/score", start+`,"equivalents":[["आए","आये"]]}`), "wer"); got != 0.5 {
		t.Errorf("wer is %v with the request's list in place of the benchmark's", got)
	}
	for _, list := range []string{`["a"]`, `"a"`, `["a","b\tc"]`, `["a","b\nc"]`} {
		r.call("POST"+b+"/score", start+`,"equivalents":[["x","y"],`+list+`]}`).refuses(422, problem.BadSettings, "equivalents[1]")
	}
	r.call("POST"+b+"/score", start+`,"parts":["hi"]}`).refuses(400, problem.BadRequest, "no parts")
}

func TestNewSettingsAndSideFilesInARequest(t *testing.T) {
	r := newQuietRig(t)
	const (
		two  = `"references":["take two aspirin","rest well"],"predictions":["take two aspen","rest well"]`
		turn = ` 1 0 8 <NA> <NA> a <NA> <NA>"`
	)
	for _, c := range []struct {
		task, rest, spec string
		want             float64
	}{
		{"asr", `"references":["a b"],"predictions":["<think>hm</think>a c"],"strip":["reasoning"]`, "wer", 0.5},
		{"asr", `"references":["a b"],"predictions":["Answer: a c"],"extract":"Answer: (.*)"`, "wer", 0.5},
		{"asr", two + `,"primary":"mer"`, "mer", 0.2},
		{"asr", two + `,"metrics":["bwer"],"keywords":["aspirin","rest"]`, "bwer", 0.5},
		{"asr", two + `,"fields":[["ward"],["a"],["b"]],"where":["ward=a"]`, "wer", 1.0 / 3},
		{"asr", `"references":{"ref.rttm":"SPEAKER call` + turn + `},"predictions":{"a.rttm":"SPEAKER call 1 0 3 <NA> <NA> b <NA> <NA>"},"uem":["call 1 0 4"]`, "der", 0.25},
		{"ocr", `"references":{"ref.md":"# ab\n\n**c**"},"predictions":{"a.md":"ab\n\nd"},"recipe":"document"`, "wer", 0.5},
	} {
		if got := value(t, r.call("POST /v1/score", `{"task":"`+c.task+`",`+c.rest+`}`), c.spec); got != c.want {
			t.Errorf("%s: %s is %v, want %v", c.rest, c.spec, got, c.want)
		}
	}
}
