package api

import (
	"errors"
	"testing"

	"github.com/tula-eval/tula/shared/internal/problem"
)

// Whatever valid JSON a body holds, it is read or refused. It is never an error on our side.
func FuzzRequest(f *testing.F) {
	f.Add(`{"task":"asr","references":[["a","b"]],"predictions":["a"],"sources":["s"],"parts":["hi"],"averages":{"all":["*"]},"metrics":["wer"]}`)
	f.Add(`{"task":"ocr","references":{"ref.txt":"a"},"predictions":{"a/b.txt":"a"},"parts":"lang","fields":[["a","b"],"c"],"language":null}`)
	f.Fuzz(func(t *testing.T, body string) {
		if checkJSON([]byte(body)) != nil {
			return
		}
		r, err := parseRequest([]byte(body), false)
		if err == nil {
			err = r.check()
		}
		if _, refused := errors.AsType[*refusal](err); err != nil && !refused && problem.As(err) == nil {
			t.Errorf("%s: %v", body, err)
		}
	})
}
