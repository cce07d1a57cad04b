package api_test

import (
	"net/http"
	"runtime"
	"strings"
	"testing"

	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/internal/ulca"
)

func ulcaMessage(task, datasets string) string {
	return `{"benchmarkingProcessId":"p","modelId":7,"userId":{"a":[1]},"modelTaskType":"` + task + `","targetLanguage":"en","benchmarkDatasets":[` + datasets + `]}`
}

func TestOneULCADatasetCannotFailTheOthers(t *testing.T) {
	r := newQuietRig(t)
	const corpus = `"corpus":[{"src":"x","tgt":"the cat sat down","mtgt":"the cat sat down"}]`
	documents := as[[]ulca.Document](r.call("POST /v1/ulca", ulcaMessage("translation",
		`{"datasetId":"1","metric":"bert",`+corpus+`},{"datasetId":"2","metric":"bleu",`+corpus+`},{"datasetId":"3","metric":"bleu","corpus":[{"tgt":"a","mtgt":null}]}`,
	)).is(http.StatusOK))
	if len(documents) != 3 || documents[0].Error.Code != problem.Unavailable || documents[1].Score == nil || *documents[1].Score != 100 || documents[2].Score != nil {
		t.Errorf("got %s", marshal(t, documents))
	}
	if r.s3.touched != nil {
		t.Errorf("the request touched %q", r.s3.touched)
	}
}

func TestULCARefusals(t *testing.T) {
	r := newQuietRig(t)
	long := strings.Repeat("a", 100_001)
	r.call("POST /v1/ulca", `{}`).refuses(422, problem.BadFormat, "benchmarkingProcessId")
	r.call("POST /v1/ulca", strings.Repeat(" ", 5<<20)).refuses(413, problem.TooLarge, "tula ulca")
	r.call("POST /v1/ulca", `{"a":`).refuses(400, problem.BadRequest, "not valid JSON")
	r.call("POST /v1/ulca", ulcaMessage("asr", `{"corpus":[`+strings.Repeat("1,", 1_000_000)+`1]}`)).
		refuses(422, problem.BadFormat, "corpus cannot be a JSON number")
	r.call("POST /v1/ulca", ulcaMessage("ocr", `{"datasetId":"1","metric":"cer","corpus":[{"tgt":"`+long+`","mtgt":"`+long+`"}]}`)).
		refuses(413, problem.TooLarge, "tula ulca")
}

func TestAULCAMessageCannotTakeMuchMoreMemoryThanItsSize(t *testing.T) {
	r := newQuietRig(t)
	datasets := strings.Repeat(`,{"datasetId":"1","metric":"wer","corpus":[{"tgt":"a","mtgt":"a"}]}`, 10_000)[1:]
	for _, body := range []string{
		strings.Replace(ulcaMessage("asr", datasets), `"p"`, `"`+strings.Repeat("p", 20_000)+`"`, 1),
		ulcaMessage("asr", `{"datasetId":"1","metric":"wer","corpus":[`+strings.Repeat("{},", 50_000)+`{}]}`),
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		r.call("POST /v1/ulca", body).refuses(413, problem.TooLarge, "")
		if runtime.ReadMemStats(&after); after.TotalAlloc-before.TotalAlloc > 100<<20 {
			t.Errorf("allocated %d MiB", (after.TotalAlloc-before.TotalAlloc)>>20)
		}
	}
}
