package api_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/aws/smithy-go"

	"github.com/tula-eval/tula/shared/internal/cloud/local"
	"github.com/tula-eval/tula/shared/internal/problem"
)

// openAnswers joins the answers of every route that a submitter or the team red may read.
func (r *rig) openAnswers(files ...string) string {
	paths := []string{b + "/leaderboard", b + "/leaderboard?format=csv", b + "/leaderboard?best=true", red + "/leaderboard", red + "/predictions", red + "/rules"}
	for _, file := range files {
		paths = append(paths, red+"/results/"+file, b+"/results/red/"+file, b+"/compare?baseline=red/"+files[0]+"&system=red/"+file)
	}
	var all strings.Builder
	for _, path := range paths {
		all.Write(r.call("GET"+path, "").Body.Bytes())
	}
	return all.String()
}

func TestNoOpenRouteQuotesAReference(t *testing.T) {
	r := newRig(t, local.Config{})
	var references strings.Builder
	texts := make([]string, 30)
	for i := range texts {
		texts[i] = fmt.Sprintf("secret sentence %c%c", 'a'+i%26, 'a'+i/26)
		fmt.Fprintf(&references, `{"key": %q, "text": %[1]q}`+"\n", texts[i])
	}
	r.store("references/asr/b/ref.jsonl", references.String())
	r.store("references/asr/b/benchmark.json", `{"id_field": "key"}`)
	rows := strings.Repeat("sentence\n\n"+strings.Repeat("sentence ", 90)+"\n", 10)
	for name, text := range map[string]string{"warned.txt": rows, "other.txt": "x" + rows, "ids.jsonl": `{"key": "1", "prediction": "a"}`} {
		r.store("predictions/asr/b/red/"+name, text)
	}
	r.idle()
	open := r.openAnswers("warned.txt", "other.txt", "ids.jsonl") + r.call("POST"+b+"/score", marshal(t, object{"predictions": lines(rows)})).Body.String()
	if strings.Contains(open, "secret") || !strings.Contains(open, "empty_predictions") {
		t.Errorf("the open routes answered %s", open)
	}
	own := r.call("POST /v1/score", marshal(t, object{"task": "asr", "id_field": "key", "references": object{"ref.jsonl": references.String()}, "predictions": lines(rows)}))
	for _, full := range []response{own, r.call("GET"+b+"/scores/red/warned.txt", "")} {
		if !strings.Contains(full.is(http.StatusOK).Body.String(), "secret") {
			t.Errorf("the references' owner is told only %s", full.Body)
		}
	}
}

func TestOnlyMaintainersReadBlindScores(t *testing.T) {
	r := newRig(t, local.Config{})
	r.store("references/asr/b/benchmark.json", `{"blind": true}`)
	r.store("references/asr/b/ref.txt", "a b c d e f g h\n")
	r.call("PUT"+red+"/predictions/1.txt", "a b c d e f g x\n").is(http.StatusAccepted)
	r.call("PUT"+red+"/predictions/2.txt", "a b c d e f g y\n").is(http.StatusAccepted)
	r.idle()
	if open := r.openAnswers("1.txt", "2.txt"); strings.Contains(open, "0.125") || strings.Contains(open, "12.5") {
		t.Errorf("the open routes answered %s", open)
	}
	r.call("GET"+b+"/compare?baseline=red/1.txt&system=red/2.txt", "").refuses(403, problem.Forbidden, "blind")
	for _, path := range []string{"/scores", "/scores/red/1.txt"} {
		if got := r.call("GET"+b+path, "").is(http.StatusOK); !strings.Contains(got.Body.String(), "0.125") {
			t.Errorf("%s: %s", path, got.Body)
		}
	}
}

func TestDeletions(t *testing.T) {
	r := newRig(t, local.Config{})
	for key, text := range map[string]string{
		"references/asr/b/benchmark.json": `{"blind": true}`, "references/asr/b/ref.txt": "a\n", "references/asr/b/ref2.txt": "b\n", "references/asr/b/.DS_Store": "",
		"references/asr/b/hi/notes.txt": "", "predictions/asr/b/a.txt": "a\n", "predictions/asr/b/a.txt.txt": "a\n", "predictions/asr/b/red/1.txt": "a\n", "predictions/asr/b/red/2.txt": "a\n",
		"outputs/asr/b/job/1.txt": "a\n", "outputs/asr/b/job/_SUCCESS": "", "outputs/asr/b/job2/1.txt": "a\n", "references/asr/b2/ref.txt": "a\n",
	} {
		r.store(key, text)
	}
	r.idle()
	r.call("PUT"+red+"/primary", `{"file": "2.txt"}`).is(http.StatusOK)
	for _, path := range []string{"/predictions/a.txt", "/predictions/red/1.txt", "/predictions/job", "/references/ref2.txt", "/references/hi/notes.txt"} {
		r.call("DELETE"+b+path, "").is(http.StatusNoContent)
		r.call("DELETE"+b+path, "").refuses(404, problem.NotFound, "there is no file")
	}
	r.call("DELETE"+b+"/predictions/red", "").refuses(404, problem.NotFound, "there is no file")
	r.idle()
	if got := r.call("GET"+b+"/leaderboard?format=csv", "").Body.String(); strings.Count(got, ",complete,") != 3 {
		t.Errorf("the leaderboard is %s", got)
	}
	r.call("DELETE"+b, "").is(http.StatusNoContent)
	r.idle()
	r.call("DELETE"+b, "").refuses(404, problem.NotFound, `the benchmarks are "asr/b2"`)
	left, err := r.bucket.ListAll(t.Context(), "")
	must(t, err)
	for _, object := range append(left.Files, left.Ignored...) {
		if !strings.Contains(object.Key, "/b2") && !strings.HasPrefix(object.Key, "slots/") {
			t.Errorf("%s is left", object.Key)
		}
	}
}

func TestAFullDiskIsNamed(t *testing.T) {
	r := newQuietRig(t)
	r.s3.before = func(context.Context, string) error { return &smithy.GenericAPIError{Code: "InsufficientStorage"} }
	r.call("PUT"+b+"/predictions/a.txt", "a\n").refuses(507, problem.DiskFull, "is full")
}
