package api_test

import (
	"math"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/tula-eval/tula/shared/internal/eval"
	"github.com/tula-eval/tula/shared/internal/problem"
)

// In these predictions, Hindi has 1 error in 4 words and Tamil 1 in 2. The parts are interleaved.
const twoParts = `"metrics":["wer"],"parts":["hi","ta","hi"],"predictions":["आज धूप","நல்ல","कल बर्फ"]`

func wantTwoParts(t *testing.T, got response) eval.Result {
	t.Helper()
	result := as[eval.Result](got)
	if mean := value(t, got, "wer"); math.Abs(mean-0.375) > 1e-12 || *result.Parts["hi"].Scores[0].Value != 0.25 || result.Parts["ta"].Language != "ta" {
		t.Errorf("want the unweighted mean of 0.25 and 0.5, got %s", got.Body)
	}
	return result
}

func TestPartsInARequest(t *testing.T) {
	r := newQuietRig(t)
	const start = `{"task":"asr","references":["आज धूप","நல்ல நாள்","कल बारिश"],`
	result := wantTwoParts(t, r.call("POST /v1/score", start+twoParts+`,"averages":{"south":["t*"]}}`))
	if south := result.Averages["south"]; len(south.Scores) == 0 || *south.Scores[0].Value != 0.5 {
		t.Errorf("the named mean is %+v", south)
	}
	for more, words := range map[string]string{
		`"parts":["hi"]`: "parts has 1 and predictions has 3", `"parts":[]`: "parts has 0", `"parts":["hi","","hi"]`: "parts[1]",
		`"parts":["a","b","c"],"averages":{"x":["z*"]}`: "z*", `"averages":{"x":["*"]}`: "no part", `"averages":{"x":"*"}`: "body.averages.x: expected array",
	} {
		if got := r.call("POST /v1/score", start+`"predictions":["a","b","c"],`+more+"}"); got.Code != 422 || !strings.Contains(got.Body.String(), words) {
			t.Errorf("%s: got %d %.300s, want %s", more, got.Code, got.Body, words)
		}
	}
}

func TestARequestAgainstStoredParts(t *testing.T) {
	for name, files := range map[string]map[string]string{
		"folders": {"hi/ref.txt": "आज धूप\nकल बारिश\n", "ta/ref.txt": "நல்ல நாள்\n"},
		"a field": {"benchmark.json": `{"parts":"lang"}`, "ref.csv": "lang,text\nhi,आज धूप\nta,நல்ல நாள்\nhi,कल बारिश\n"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newQuietRig(t)
			for path, content := range files {
				r.call("PUT"+b+"/references/"+path, content).is(http.StatusCreated)
			}
			const score = "POST" + b + "/score"
			wantTwoParts(t, r.call(score, "{"+twoParts+"}"))

			lacking := as[eval.Result](r.call(score, `{"parts":["ta"],"predictions":["நல்ல"]}`).is(http.StatusOK))
			if !slices.Equal(lacking.MissingParts, []string{"hi"}) || lacking.Scores[0].Value != nil {
				t.Errorf("without a part, the result is %s", lacking.JSON())
			}
			short := as[eval.Result](r.call(score, `{"parts":["ta","hi"],"predictions":["நல்ல","आज"]}`).is(http.StatusOK))
			if short.Status != eval.Failed || short.Parts["hi"].Error.Code != problem.SegmentMismatch || len(short.Parts["ta"].Scores) == 0 {
				t.Errorf("with a short part, the result is %s", short.JSON())
			}
			r.call(score, `{"predictions":["a","b","c"]}`).refuses(400, problem.BadRequest, `add "parts"`)
			r.call(score, `{"parts":["te"],"predictions":["a"]}`).refuses(400, problem.BadRequest, "te")
		})
	}
}
