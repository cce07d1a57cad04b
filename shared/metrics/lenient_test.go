package metrics_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/metrics"
)

func lenientMetrics(t testing.TB, language string) (all []*metrics.Metric) {
	specs, err := metrics.Recipe("lenient", "asr", language)
	if err != nil {
		t.Fatal(err)
	}
	for _, spec := range specs {
		all = append(all, newMetric(t, spec, language))
	}
	return all
}

func TestEachLenientStepForgivesItsOwnKind(t *testing.T) {
	s := segment("वह गए और ढाई सौ की टिकट लेकर रेलगाड़ी से आई", "वह, गये और 250 की [खाँसी] टिकट लेकर रेल गाड़ी से आया ।")
	all := lenientMetrics(t, "hi")
	for i, want := range []struct {
		option   string
		edits    int64
		forgiven []metrics.Difference
	}{
		{"norm=clean", 7, []metrics.Difference{{"वह,", "वह"}, {"।", ""}}},
		{"tags=drop", 6, []metrics.Difference{{"[खाँसी]", ""}}},
		{"spelling=fold", 5, []metrics.Difference{{"गये", "गए"}}},
		{"numbers=digits", 3, []metrics.Difference{{"250", "ढाई सौ"}}},
		{"compounds=merge", 1, []metrics.Difference{{"रेल गाड़ी", "रेलगाड़ी"}}},
	} {
		before, m := newMetric(t, all[i].Signature(), ""), newMetric(t, all[i+1].Signature(), "")
		if option, ok := m.StepFrom(before); !ok || option != want.option {
			t.Errorf("step %d is %q, %v, want %s", i, option, ok, want.option)
		}
		d := score(t, m, s).Details
		if edits := d["substitutions"].(int64) + d["deletions"].(int64) + d["insertions"].(int64); edits != want.edits {
			t.Errorf("%s counts %v, want %d edits", want.option, d, want.edits)
		}
		if got := m.Forgiven(before, s); !slices.Equal(got, want.forgiven) {
			t.Errorf("%s forgives %q, want %q", want.option, got, want.forgiven)
		}
	}
	if got := all[5].Tokens("गये, [खाँसी] ढाई सौ"); !slices.Equal(got, []string{"गए", "250"}) {
		t.Errorf("the last step compares %q", got)
	}
	for _, pair := range [][2]*metrics.Metric{{all[0], all[0]}, {all[1], all[0]}, {all[0], all[2]}, {newMetric(t, "cer", ""), all[1]}} {
		if _, ok := pair[1].StepFrom(pair[0]); ok {
			t.Errorf("%s is a step from %s", pair[1].Signature(), pair[0].Signature())
		}
	}
}

func TestLenientRulesForgiveNoOtherNumber(t *testing.T) {
	for _, c := range []struct {
		language, reference, prediction string
		same                            bool
	}{
		{"en", "four five days", "45 days", false},
		{"en", "12 34", "1234", false},
		{"en", "1 2 34", "1234", false},
		{"en", "b 4 5", "b45", false},
		{"en", "call nine one one", "call 911", true},
		{"en", "any one on the b 52", "anyone on the b52", true},
		{"hi", "किराया एक सौ। बीस लोग", "किराया 100 20 लोग", true},
		{"hi", "किराया एक सौ।बीस लोग", "किराया 120 लोग", false},
		{"en", "Twenty? Five [a. b] hundred, and .5 or 2.5 lakh.", "20 500 and 0.5 or 250000", true},
	} {
		all := lenientMetrics(t, c.language)
		if got := score(t, all[len(all)-1], segment(c.prediction, c.reference)).Value; (got == 0) != c.same {
			t.Errorf("%q against %q scores %v", c.prediction, c.reference, got)
		}
	}
}

func TestLenientLeavesOutWhatALanguageLacks(t *testing.T) {
	for language, want := range map[string]string{
		"ta": "wer:norm=clean:tags=drop:numbers=digits:compounds=merge:lang=ta:rules=2",
		"ne": "wer:norm=clean:tags=drop:spelling=fold:compounds=merge:lang=ne:rules=2",
		"":   "wer:norm=clean:tags=drop:compounds=merge:rules=2",
	} {
		if all := lenientMetrics(t, language); all[len(all)-1].Signature() != want {
			t.Errorf("%q ends with %s, want %s", language, all[len(all)-1].Signature(), want)
		}
	}
}

func TestANumberWordStillJoinsACompound(t *testing.T) {
	m := newMetric(t, "wer:numbers=digits:compounds=merge", "en")
	if got := score(t, m, segment("has any one seen it", "has anyone seen it")).Value; got != 0 {
		t.Errorf("got %v", got)
	}
}

func equivalents(t *testing.T, list string) *metrics.Equivalents {
	t.Helper()
	e, err := metrics.ParseEquivalents(list)
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func TestEquivalents(t *testing.T) {
	e := equivalents(t, "मोबाइल\tMobile\tmobile phone\nईमेल\te mail\n")
	plain := segment("mobile phone पर e mail भेजा", "मोबाइल पर ईमेल भेजो")
	lattice := metrics.Segment{Predictions: []string{"mobile phone पर e mail"}, Lattice: [][]string{{"मोबाइल"}, {"पर"}, {"e"}, {"mail"}}}
	for _, c := range []struct {
		spec string
		metrics.Segment
		want float64
	}{
		{"wer", plain, 1.0 / 4},
		{"cer", plain, 1.0 / 19},
		{"wer:norm=clean", segment("MOBILE!", "मोबाइल"), 0},
		{"wer", segment("mobile", "मोबाइल"), 1},
		{"oiwer", plain, 1.0 / 4},
		{"oiwer", lattice, 0},
	} {
		m, err := newMetric(t, c.spec, "hi").WithEquivalents(e)
		if err != nil || !strings.Contains(m.Signature(), ":equivalents="+e.Digest()) {
			t.Fatalf("%s becomes %v, %v", c.spec, m, err)
		}
		// The metric without the list must not lend its prepared texts to the one with it.
		rows, err := metrics.Measure(t.Context(), []metrics.Segment{c.Segment}, newMetric(t, c.spec, "hi"), m)
		if got := m.Score(rows[1]).Value; err != nil || math.Abs(got-c.want) > 1e-12 {
			t.Errorf("%s of %v = %v, %v, want %v", c.spec, c.Segment, got, err, c.want)
		}
	}
	bleu := newMetric(t, "bleu", "hi")
	if m, err := bleu.WithEquivalents(e); m != bleu || err != nil {
		t.Errorf("bleu becomes %v, %v", m, err)
	}
}

func TestASignatureWithADigestNeedsItsList(t *testing.T) {
	e, s := equivalents(t, "a\tb\n"), segment("b c", "a d")
	if saved := equivalents(t, "\ufeffa \t b\t\r\n\r\n"); saved.Digest() != e.Digest() {
		t.Error("the digest depends on how the file was saved")
	}
	m, _ := newMetric(t, "wer", "").WithEquivalents(e)
	again := newMetric(t, m.Signature(), "")
	if got := again.Score(measure(t, m, s)).Value; got != 0.5 {
		t.Errorf("stored rows score %v", got)
	}
	_, withNone := metrics.Measure(t.Context(), []metrics.Segment{s}, again)
	_, withAnother := again.WithEquivalents(equivalents(t, "a\tc\n"))
	for _, err := range []error{withNone, withAnother} {
		if p := problem.As(err); p == nil || p.Code != problem.BadSettings || !strings.Contains(p.Message, e.Digest()) {
			t.Errorf("got %v, want bad settings with the digest", err)
		}
	}
	if again, err := again.WithEquivalents(e); err != nil || score(t, again, s).Value != 0.5 {
		t.Errorf("with its own list: %v", err)
	}
}

func TestBadEquivalents(t *testing.T) {
	for list, want := range map[string]string{"a\tb\nsecret,words\n": "line 2", "\t \n": "empty", "a\t\xff": "UTF-8"} {
		_, err := metrics.ParseEquivalents(list)
		if p := problem.As(err); p == nil || !strings.Contains(p.Message, want) || strings.Contains(p.Message, "secret") {
			t.Errorf("%q gives %v, want a message with %q", list, err, want)
		}
	}
}

func TestCheck(t *testing.T) {
	for _, c := range []struct {
		specs, reference string
		want             []problem.Code
	}{
		{"wer", "a [noise]", []problem.Code{problem.TagsInReferences}},
		{"wer wer:tags=drop", "a [noise]", nil},
		{"bleu", "a [noise]", nil},
		{"wer", "a < b", nil},
		{"wer:norm=whisper", "a [noise]", nil},
		{"wer:norm=whisper", "किताब", []problem.Code{problem.UnsupportedLanguage}},
	} {
		var all []*metrics.Metric
		for spec := range strings.FieldsSeq(c.specs) {
			all = append(all, newMetric(t, spec, ""))
		}
		var got []problem.Code
		for _, w := range metrics.Check([]metrics.Segment{segment("a", c.reference)}, all...) {
			got = append(got, w.Code)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s on %q warns of %v, want %v", c.specs, c.reference, got, c.want)
		}
	}
}

// The values are those of sacrebleu 2.6.0's sentence_bleu.
func TestSegmentValueUsesTheEffectiveOrder(t *testing.T) {
	m := newMetric(t, "bleu", "en")
	for prediction, want := range map[string]float64{"a b c": 1, "a b": 0.6065306597, "a x": 0.3032653299, "": 0, "a b c d": 0.5946035575} {
		if got := m.SegmentValue(measure(t, m, segment(prediction, "a b c")).Data); math.Abs(got-want) > 1e-9 {
			t.Errorf("%q scores %v, want %v", prediction, got, want)
		}
	}
}
