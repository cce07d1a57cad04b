package render

import (
	"io"
	"strings"
	"testing"

	"github.com/tula-eval/tula/shared/internal/eval"
	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/internal/task"
)

func comparisonOf(t testing.TB, systems []*eval.Evaluation) string {
	return written(func(w io.Writer, s []*eval.Evaluation) error { return ComparisonPage(t.Context(), w, s[0], s[1]) }, systems)
}

func TestComparisonPagesOfTheSamples(t *testing.T) {
	for _, task := range task.All() {
		systems := sample(t, task, "sample-hi")
		page := comparisonOf(t, systems)
		if page != comparisonOf(t, systems) {
			t.Errorf("%s: two pages of one comparison differ", task)
		}
		first := *systems[0].Result.Scores.Find(systems[0].Result.Primary)
		wantAll(t, words(page), systems[0].Result.System+" is better by "+first.Spec+", and the lead is real", "By length", "A wins",
			valueText(&first)+" "+intervalText(&first), first.Signature, "Words that A gets right more often")
		wantNone(t, page, "NaN", "Inf%")
	}
	wantAll(t, words(comparisonOf(t, sample(t, "asr", "sample-en"))), "Neither system is clearly better by wer", "may be chance", "By gender")
}

func TestAComparisonPageQuotesTheSegment(t *testing.T) {
	a, b := pairs("we met at noon", "we met at noon"), pairs("we met at noon", "we met at n\ufffdght")
	a.Sources = []string{"हम दोपहर में मिले"}
	page := comparisonOf(t, []*eval.Evaluation{evaluate(t, "asr", "en", a, "wer"), evaluate(t, "asr", "en", b, "wer")})
	wantAll(t, words(page), "Row 1 A gains 25.000 Source हम दोपहर में मिले Reference we met at noon A 0.00 we met at noon B 25.00 we met at n\ufffdght",
		"comes from the file of predictions", "B has the better wer on no segment", "A wins 1 0 ties B wins 0")
	wantAll(t, page, `<mark class="matched">noon</mark>`, `<mark class="unmatched">n`)
}

func TestAComparisonPageNeedsTheSameSegments(t *testing.T) {
	err := ComparisonPage(t.Context(), io.Discard, evaluate(t, "asr", "en", pairs("a", "b")), evaluate(t, "asr", "en", pairs("a", "b", "c", "d")))
	if p := problem.As(err); p == nil || p.Code != problem.SegmentMismatch {
		t.Errorf("got %v", err)
	}
}

func TestAVerdictNamesMetricsThatDisagree(t *testing.T) {
	tested := func(spec string, delta, p float64) eval.Score {
		s := score(spec, 0.5)
		s.Delta, s.PValue = &delta, &p
		return s
	}
	for want, scores := range map[string]eval.Scores{
		"new is better by wer, and the lead is real. new is 2.00 points ahead.": {tested("wer", -0.02, 0.01)},
		"old is better by bleu":                                                     {{}, tested("bleu", -0.02, 0.01)},
		"(p = 0.0100). By chrf, however, old is clearly better.":                    {tested("bleu", 0.02, 0.01), tested("gleu", 0.1, 0.01), tested("chrf", -0.01, 0.04)},
		"by bleu. They have the same score. By chrf, however, new is clearly bette": {tested("bleu", 0, 1), tested("chrf", 0.01, 0.04)},
	} {
		c := &eval.Comparison{Systems: []*eval.Result{{Identity: eval.Identity{System: "old"}}, {Identity: eval.Identity{System: "new"}, Outcome: eval.Outcome{Scores: scores}}}}
		if v := comparisonVerdict(c); !strings.Contains(v.Headline+" "+v.Reason, want) {
			t.Errorf("got %q, want %q", v, want)
		}
	}
}

func TestAComparisonExplainsTextsThatLookTheSame(t *testing.T) {
	a, b := pairs("\u095bरा चलो", "\u095bरा चलो"), pairs("\u095bरा चलो", "ज\u093cरा चलो")
	page := comparisonOf(t, []*eval.Evaluation{evaluate(t, "asr", "hi", a, "wer"), evaluate(t, "asr", "hi", b, "wer")})
	wantAll(t, page, "<mark class=\"alike\">ज\u093cरा</mark>", "U&#43;095B became U&#43;091C U&#43;093C")
}
