package api_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"runtime"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/tula-eval/tula/shared/internal/problem"
)

func TestBadBodies(t *testing.T) {
	r := newQuietRig(t)
	with := func(more string) string { return `{"task":"asr","references":["a"],"predictions":["a"]` + more + `}` }
	predicting := func(item string) string { return `{"task":"asr","references":["a"],"predictions":[` + item + `]}` }
	for _, c := range []struct {
		body   string
		status int
		code   problem.Code
		words  string
	}{
		{``, 400, problem.BadRequest, "empty"},
		{"\ufeff", 400, problem.BadRequest, "not valid JSON"},
		{` `, 400, problem.BadRequest, "not valid JSON"},
		{`{"task":`, 400, problem.BadRequest, "not valid JSON"},
		{`{"task":'asr'}`, 400, problem.BadRequest, "at byte 8"},
		{with(``) + with(``), 400, problem.BadRequest, "not valid JSON"},
		{strings.Repeat("[", 100_000), 400, problem.BadRequest, "not valid JSON"},
		{"\xff\xfe{\x00}\x00", 400, problem.BadRequest, "UTF-8"},
		{with(`,"predictions":["b"]`), 400, problem.BadRequest, "duplicate"},
		{predicting("\"caf\xe9\""), 400, problem.BadEncoding, "/predictions/0"},
		{predicting(`"\ud83d"`), 400, problem.BadEncoding, "/predictions/0"},
		{predicting(`["a","\ude00\ud83d"]`), 400, problem.BadEncoding, "/predictions/0/1"},
		{`null`, 422, problem.BadRequest, "expected object"},
		{`[]`, 422, problem.BadRequest, "expected object"},
		{`{}`, 422, problem.BadRequest, "required property task"},
		{with(`,"metric":["wer"]`), 422, problem.BadRequest, "body.metric: unexpected property"},
		{with(`,"Predictions":["b"]`), 422, problem.BadRequest, "Predictions"},
		{with(`,"metrics":"wer"`), 422, problem.BadRequest, "body.metrics: expected array"},
		{with(`,"metrics":[null]`), 422, problem.BadRequest, "body.metrics[0]"},
		{with(`,"language":1e999`), 422, problem.BadRequest, "body.language: expected string"},
		{with(`,"metrics":["wer"` + strings.Repeat(`,"wer"`, 32) + `]`), 422, problem.BadRequest, "32"},
		{`{"task":"speech","references":["a"],"predictions":["a"]}`, 422, problem.BadRequest, "asr, ocr, translation, transliteration"},
		{`{"task":"asr","references":null,"predictions":["a"]}`, 422, problem.BadRequest, "references"},
		{`{"task":"asr","references":"a","predictions":"a"}`, 422, problem.BadRequest, "expected array"},
		{predicting(``), 422, problem.BadRequest, "body.predictions"},
		{predicting(`null`), 422, problem.BadRequest, "body.predictions[0]: expected a string or a list"},
		{predicting(`7`), 422, problem.BadRequest, "body.predictions[0]"},
		{predicting(`[]`), 422, problem.BadRequest, "body.predictions[0]"},
		{predicting(`["a",null]`), 422, problem.BadRequest, "body.predictions[0]"},
		{predicting(`[["a"]]`), 422, problem.BadRequest, "body.predictions[0]"},
		{predicting(`1,2,3,4,5`), 422, problem.BadRequest, "body.predictions[0]: expected a string or a list of strings"},
		{predicting(`"a","b"`), 422, problem.SegmentMismatch, "references has 1 and predictions has 2"},
		{with(`,"metrics":["wre"]`), 422, problem.BadSettings, "wre"},
		{with(`,"blind":true`), 422, problem.BadRequest, "body.blind: unexpected property"},
		{with(`,"strip":["all"]`), 422, problem.BadSettings, "reasoning"},
		{`{"task":"asr","references":["a"],"predictions":{"a.txt":"a"}}`, 400, problem.BadRequest, "as files too"},
		{`{"task":"asr","references":{"../ref.txt":"a"},"predictions":["a"]}`, 422, problem.BadRequest, "name of a file"},
		{with(`,"recipe":"news"`), 422, problem.BadSettings, "news"},
		{with(`,"language":"klingon"`), 422, problem.BadSettings, "klingon"},
	} {
		r.call("POST /v1/score", c.body).refuses(c.status, c.code, c.words)
	}
}

// floods are bodies of nearly 4 MiB that are wrong in every item.
func floods() map[string]string {
	list := func(field, item string) string {
		return `{"task":"asr","` + field + `":[` + strings.Repeat(item+",", 4_000_000/(len(item)+1)) + item + `]}`
	}
	var fields strings.Builder
	for i := range 320_000 {
		fmt.Fprintf(&fields, `"f%d":1,`, i)
	}
	return map[string]string{
		"numbers": list("predictions", "1"), "nulls": list("metrics", "null"), "empty lists": list("references", "[]"),
		"nested numbers": list("predictions", "[1]"), "too many strings": list("predictions", `""`), "unknown fields": "{" + fields.String() + `"task":"asr"}`,
	}
}

func TestABodyFullOfMistakesIsRefusedInLittleMemory(t *testing.T) {
	r := newQuietRig(t)
	for name, body := range floods() {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		got := r.call("POST /v1/score", body)
		runtime.ReadMemStats(&after)
		if allocated := (after.TotalAlloc - before.TotalAlloc) >> 20; got.Code/100 != 4 || allocated > 100 {
			t.Errorf("%s: got %d after allocating %d MiB: %.300s", name, got.Code, allocated, got.Body)
		}
	}
}

func BenchmarkRefusal(b *testing.B) {
	r := newQuietRig(b)
	for name, body := range floods() {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				r.call("POST /v1/score", body)
			}
		})
	}
}

func TestARefusalStaysShort(t *testing.T) {
	r := newQuietRig(t)
	long := strings.Repeat("<", 100_000)
	for _, got := range []response{
		r.call("POST /v1/score", `{"`+long+`":1}`),
		r.call("POST /v1/score", `{"`+long+`":"\ud83d"}`),
		r.call("POST /v1/score", `{"`+long+`":1e999}`),
		r.call("GET /"+long, ""),
	} {
		if got.Code/100 != 4 || got.Body.Len() > 16<<10 {
			t.Errorf("got %d with %d bytes", got.Code, got.Body.Len())
		}
	}
}

func TestBodyLimit(t *testing.T) {
	r := newQuietRig(t)
	const put, limit = "PUT /v1/benchmarks/asr/b/predictions/a.txt", 4 << 20
	r.call(put, strings.Repeat("a", limit)).is(http.StatusAccepted)
	for _, route := range []string{put, "POST /v1/score"} {
		declared, chunked := request(route, ""), request(route, strings.Repeat("b", limit+1))
		declared.ContentLength, chunked.ContentLength = limit+1, -1
		r.send(declared).refuses(413, problem.TooLarge, "/upload")
		r.send(chunked).refuses(413, problem.TooLarge, "/upload")
	}
	cut := request(put, "")
	cut.Body = io.NopCloser(io.MultiReader(strings.NewReader("b"), iotest.ErrReader(io.ErrUnexpectedEOF)))
	r.send(cut).refuses(400, problem.BadRequest, "whole")
	if r.stored("predictions/asr/b/a.txt") != strings.Repeat("a", limit) {
		t.Error("a refused upload changed the file")
	}
}

func TestContentTypes(t *testing.T) {
	r := newQuietRig(t)
	send := func(route, mediaType string) response {
		typed := request(route, `{"task":"asr","references":["a"],"predictions":["a"]}`)
		typed.Header.Set("Content-Type", mediaType)
		return r.send(typed)
	}
	for _, mediaType := range []string{"", "text/plain", "application/json", "application/x-www-form-urlencoded", "multipart/form-data; boundary=x", ";"} {
		send("PUT /v1/benchmarks/asr/b/predictions/a.txt", mediaType).refuses(415, problem.BadRequest, "application/octet-stream")
		send("PUT /v1/benchmarks/asr/b/references/ref.txt", mediaType).refuses(415, problem.BadRequest, "application/octet-stream")
	}
	if r.s3.touched != nil {
		t.Errorf("refused uploads touched %q", r.s3.touched)
	}
	send("POST /v1/score", "application/x-www-form-urlencoded").refuses(415, problem.BadRequest, "application/json")
	for _, mediaType := range []string{"", "Application/JSON; charset=utf-8", "application/json; profile=a+b"} {
		send("POST /v1/score", mediaType).is(http.StatusOK)
	}
}

func TestRouterRefusals(t *testing.T) {
	r := newQuietRig(t)
	for _, path := range []string{"/", "/v1", "/docs", "/openapi.json", "/openapi.yaml", "/schemas/Result.json", "/v1/benchmarks/asr/b/rows/a"} {
		r.call("GET "+path, "").refuses(404, problem.NotFound, "/v1/openapi.json")
	}
	r.call("GET /v1/benchmarks/speech/b/leaderboard", "").refuses(422, problem.BadRequest, "path.task")
	for route, allowed := range map[string]string{
		"GET /v1/score": "POST", "DELETE /v1/metrics": "GET", "GET /v1/benchmarks/asr/b/references/ref.txt": "PUT, DELETE",
	} {
		got := r.call(route, "")
		got.refuses(405, problem.BadRequest, allowed)
		if got.Header().Get("Allow") != allowed {
			t.Errorf("%s allows %q", route, got.Header().Get("Allow"))
		}
	}
}

// pathOf fills in a route, with the query that compare needs.
func pathOf(route, benchmark, file string) string {
	if strings.Contains(route, "/compare") {
		route += "?baseline={file}&system={file}"
	}
	return strings.NewReplacer("{task}", "asr", "{benchmark}", benchmark, "{file}", file, "{team}", "red", "{part}", "hi").Replace(route)
}

const anyBody = `{"predictions":["a"]}`

func TestNamesCannotLeaveTheirFolder(t *testing.T) {
	r := newQuietRig(t)
	names := []string{
		".", "..", "%2e", "%2e%2E", "a%2Fb", "%2F", "..%2F..%2Freferences%2Fasr%2Fb", "a%2F..%2Fb", "%252F", "%252e%252e",
		"100%25", "a%3Fb", "a%23b", "a%00", "a%0Ab", "%C2%9B", "%FF", strings.Repeat("a", 961),
	}
	for route := range operations(closedDocument()) {
		for _, name := range names {
			if strings.Contains(route, "{benchmark}") {
				r.call(pathOf(route, name, "a"), anyBody).refuses(400, problem.BadKey, "")
			}
			for _, folder := range []string{"{team}", "{part}"} {
				if strings.Contains(route, folder) {
					r.call(pathOf(strings.Replace(route, folder, name, 1), "b", "a"), anyBody).refuses(400, problem.BadKey, "")
				}
			}
			inQuery := strings.Contains(route, "/compare") && name == "a%2Fb" // which names a team's file
			if pathOf(route, "b", name) != pathOf(route, "b", "a") && !inQuery {
				r.call(pathOf(route, "b", name), anyBody).refuses(400, problem.BadKey, "")
			}
		}
	}
	for _, path := range []string{"b/predictions/.a.txt", "b/predictions/../references/ref.txt", "b//predictions/a", "b/predictions/a/", "/predictions/a"} {
		r.call("PUT /v1/benchmarks/asr/"+path, "a").refuses(400, problem.BadKey, "")
	}
	if r.s3.touched != nil {
		t.Errorf("refused names touched %q", r.s3.touched)
	}
}

func TestFaultsShowNothingAndLogNoUserText(t *testing.T) {
	for name, fail := range map[string]func(string) error{
		"error": func(key string) error { return errors.New("inner workings at " + key) },
		"panic": func(key string) error { panic("inner workings at " + key) },
	} {
		r := newQuietRig(t)
		r.s3.before = func(_ context.Context, key string) error { return fail(key) }
		for route := range operations(closedDocument()) {
			if !strings.Contains(route, "/benchmarks") || strings.HasSuffix(route, "/upload") && !strings.Contains(route, "{team}") { // no call to S3
				continue
			}
			r.log.Reset()
			body := anyBody
			if strings.HasSuffix(route, "/primary") {
				body = `{"file": "secret"}`
			}
			got := r.call(pathOf(route, "secret", "secret"), body)
			got.refuses(500, problem.Internal, "try it again")
			if all := got.Body.String() + r.log.String(); r.log.Len() == 0 || strings.Contains(all, "secret") || strings.Contains(all, "workings") {
				t.Errorf("%s, %s: answered %s and logged %s", route, name, got.Body, &r.log)
			}
		}
	}
}
