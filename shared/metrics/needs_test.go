package metrics_test

import (
	"math"
	"strings"
	"testing"

	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/metrics"
)

// kinds holds one side of a recording, as each kind of file gives it.
var kinds = map[string][]metrics.Turn{
	"stm": turns("A 0 1 a"), "rttm": turns("A 0 1"), "ctm": turns("? 0 1 a"), "untimed": turns("A - a"), "text": nil, "empty": nil,
}

func pairOfKinds(reference, prediction string) []metrics.Segment {
	s := recording(kinds[reference], kinds[prediction])
	if reference == "text" {
		s.References[0] = "a"
	}
	if prediction == "text" {
		s.Predictions[0] = "a"
	}
	return []metrics.Segment{s}
}

func TestAMetricRefusesFilesThatLackWhatItReads(t *testing.T) {
	for _, c := range []struct{ spec, reference, prediction, want string }{
		{"cpwer", "untimed", "untimed", ""},
		{"cpwer", "stm", "empty", ""},
		{"der", "stm", "rttm", ""},
		{"wer", "stm", "text", ""},
		{"cpwer", "stm", "text", "predictions have no speakers"},
		{"wder", "stm", "ctm", "predictions have no speakers"},
		{"cpwer", "text", "stm", "references have no speakers"},
		{"cpwer", "stm", "rttm", "predictions have no words"},
		{"wer", "rttm", "stm", "references have no words"},
		{"bleu", "stm", "rttm", "predictions have no words"},
		{"tcpwer", "stm", "untimed", "predictions have no times"},
		{"jer", "untimed", "rttm", "references have no times"},
		{"uwer", "text", "text", "references have no keywords"},
		{"teds", "text", "text", "references have no tables"},
		{"comet", "text", "text", "references have no sources"},
	} {
		_, err := newMetric(t, c.spec, "en").For(pairOfKinds(c.reference, c.prediction))
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(problem.As(err).Message, c.want) {
			t.Errorf("%s of %s against %s gives %v, want %q", c.spec, c.prediction, c.reference, err, c.want)
		}
	}
}

func TestASignatureCountsTheReferences(t *testing.T) {
	one, two := []metrics.Segment{segment("a", "a", " ")}, []metrics.Segment{segment("a", "a"), segment("a", "a", "b")}
	for _, c := range []struct {
		spec     string
		segments []metrics.Segment
		want     string // empty for a refusal
	}{
		{"mrr", one, "mrr"}, {"mrr", two, "mrr:refs=2"}, {"mrr:refs=2", two, "mrr:refs=2"},
		{"mrr:refs=2", one, ""}, {"mrr:refs=1", two, ""}, {"cpwer", furnished(two...), ""},
	} {
		m, err := newMetric(t, c.spec, "").For(c.segments)
		if (err != nil) != (c.want == "") || err == nil && m.Signature() != c.want {
			t.Errorf("%s gives the error %v or another signature than %q", c.spec, err, c.want)
		}
	}
}

func TestRecipesFollowWhatTheFilesHold(t *testing.T) {
	const usual = "wer cer wer cer"
	listed := pairOfKinds("text", "text")
	listed[0].Keywords = someKeywords
	chinese := []metrics.Segment{recording(turns("A - 今天下雨"), turns("A - 今天下雨"))}
	for _, c := range []struct {
		recipe  string
		systems [][]metrics.Segment
		want    string
	}{
		{"conversation", [][]metrics.Segment{pairOfKinds("stm", "stm")}, "cpwer tcpwer wder der jer wer"},
		{"conversation", [][]metrics.Segment{pairOfKinds("untimed", "stm")}, "cpwer wder wer"},
		{"conversation", [][]metrics.Segment{pairOfKinds("stm", "stm"), pairOfKinds("stm", "untimed")}, "cpwer wder wer"},
		{"conversation", [][]metrics.Segment{pairOfKinds("rttm", "stm")}, "der jer"},
		{"conversation", [][]metrics.Segment{pairOfKinds("stm", "rttm")}, "cpwer der jer"},
		{"conversation", [][]metrics.Segment{pairOfKinds("text", "stm")}, "cpwer wer"},
		{"conversation", [][]metrics.Segment{chinese}, "cer cpwer wder wer"},
		{"default", [][]metrics.Segment{pairOfKinds("stm", "stm")}, usual + " cpwer"},
		{"default", [][]metrics.Segment{pairOfKinds("stm", "stm"), pairOfKinds("stm", "ctm")}, usual},
		{"default", [][]metrics.Segment{pairOfKinds("stm", "empty")}, usual},
		{"default", [][]metrics.Segment{listed}, usual + " bwer uwer"},
		{"vistaar", [][]metrics.Segment{listed}, "wer cer"},
	} {
		specs, err := metrics.RecipeFor(c.recipe, "asr", "en", c.systems...)
		if got := strings.ReplaceAll(strings.Join(specs, " "), ":norm=clean", ""); err != nil || strings.ReplaceAll(got, ":norm=vistaar", "") != c.want {
			t.Errorf("%s gives %v, %v, want %s", c.recipe, specs, err, c.want)
		}
	}
	plain := pairOfKinds("text", "text")
	for last, segments := range map[string][]metrics.Segment{"bow": plain, "teds": furnished(plain...)} {
		if specs, err := metrics.RecipeFor("document", "ocr", "en", segments); err != nil || specs[len(specs)-1] != last {
			t.Errorf("document gives %v, %v, want it to end with %s", specs, err, last)
		}
	}
}

func TestThePrimaryDependsOnTheReferences(t *testing.T) {
	part := func(language, reference string) metrics.Part {
		return metrics.Part{Language: language, Segments: []metrics.Segment{segment("<unk> 下雨", reference)}}
	}
	hindi, english, chinese, tagged := part("hi", "घर चलो"), part("en", "go home"), part("zh", "今天下雨"), part("hi", "<noise> घर")
	either := metrics.Part{Segments: []metrics.Segment{{Lattice: [][]string{{"hmm", ""}, {"yes"}}}}}
	for _, c := range []struct {
		task  string
		parts []metrics.Part
		want  string
	}{
		{"asr", []metrics.Part{hindi}, "wer:norm=clean"},
		{"asr", []metrics.Part{english, tagged}, "wer:norm=clean:tags=drop"},
		{"asr", []metrics.Part{either, tagged}, "oiwer:norm=clean:variant=exact:tags=drop"},
		{"asr", []metrics.Part{hindi, chinese}, "cer:norm=clean"},
		{"ocr", []metrics.Part{tagged}, "cer:norm=nfc"},
		{"transliteration", []metrics.Part{hindi}, "top1:norm=nfc"},
		{"translation", []metrics.Part{hindi}, "chrf++:tok=indic"},
		{"translation", []metrics.Part{english}, "chrf++"},
		{"translation", []metrics.Part{english, hindi}, "chrf++:tok=indictrans2"},
		{"translation", []metrics.Part{chinese}, "chrf"},
	} {
		if got := metrics.Primary(c.task, c.parts...); got != c.want {
			t.Errorf("%s of %v is ranked by %s, want %s", c.task, c.parts, got, c.want)
		}
		newMetric(t, c.want, "hi")
	}
}

func TestMetricsThatNeedSpacesHaveNoScoreWithoutThem(t *testing.T) {
	void := map[string]bool{
		"wer": true, "oiwer": true, "cpwer": true, "meteor": true, "ter": true, "chrf++": true, "bleu:tok=13a": true,
		"cer": false, "chrf": false, "bleu": false, "ribes": false, "top1": false, "der": false,
	}
	for language, text := range map[string]string{"zh": "今天一直在下雨", "ja": "きょうは雨です", "th": "วันนี้ฝนตก", "hi": "आज बारिश है", "ko": "오늘 비가 온다"} {
		segments := furnished(segment(text, text), segment("12", "12"))
		for spec, want := range void {
			got := score(t, newMetric(t, spec, language).UnlessUnspaced(segments), segments...)
			warned := len(got.Warnings) == 1 && got.Warnings[0].Code == problem.UnsupportedLanguage
			if want = want && language != "hi" && language != "ko"; math.IsNaN(got.Value) != want || warned != want {
				t.Errorf("%s of %s = %+v", spec, text, got)
			}
		}
	}
}
