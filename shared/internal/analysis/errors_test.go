package analysis

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

var wer, chrf = []string{"wer"}, []string{"chrf"}

func worstRows(v *View) []int { return v.ByCost(v.FindErrors(Effort).Imperfect) }

func TestThePrimaryMetricOrdersAndAligns(t *testing.T) {
	for _, c := range []struct{ task, language, specs, asked, want string }{
		{"asr", "hi", "wip wer", "", "wip characters=false counted=true"},
		{"asr", "hi", "wip cer", "cer", "cer characters=true counted=true"},
		{"asr", "hi", "wip cer", "unknown", "wip characters=false counted=true"},
		{"transliteration", "hi", "top1 cer", "", "top1 characters=true counted=false"},
		{"translation", "hi", "chrf++ bleu", "", "chrf++ characters=false counted=false"},
		{"translation", "zh", "bleu", "", "bleu characters=true counted=false"},
	} {
		part := measure(t, c.task, c.language, strings.Fields(c.specs), "a b c d", "a b c e").Part
		slices.Reverse(part.Columns)
		v := NewView(part, c.asked)
		if got := fmt.Sprintf("%s characters=%t counted=%t", v.Spec, v.Characters, v.Counted); got != c.want {
			t.Errorf("%v: got %q", c, got)
		}
	}
}

func TestTheWorstSegmentsComeFirst(t *testing.T) {
	var texts []string
	for i := range 150 {
		texts = append(texts, strings.Repeat("a ", 150), strings.Repeat("a ", 150-i*7%150)) // each number of deletions once
	}
	v := measure(t, "asr", "en", wer, texts...)
	worst := v.ByCost(50)
	if imperfect := v.FindErrors(Effort).Imperfect; imperfect != 149 || len(worst) != 50 {
		t.Fatalf("%d are imperfect and %d listed", imperfect, len(worst))
	}
	for i, index := range worst {
		if deletions := index * 7 % 150; deletions != 149-i {
			t.Fatalf("example %d has %d deletions", i, deletions)
		}
	}
}

func TestABadSentenceComesBeforeAWrongFragment(t *testing.T) {
	const sentence = "the committee will publish its report on the floods next week"
	v := measure(t, "translation", "en", chrf,
		"Yes", "No", sentence, "a group says something about water in some days", sentence, sentence, sentence, sentence+"s")
	if got := worstRows(v); !slices.Equal(got, []int{1, 0, 3}) || v.Value(0) >= v.Value(1) {
		t.Errorf("the order is %v, with the scores %v and %v", got, v.Value(0), v.Value(1))
	}
}

func TestAPerfectSegmentHasNoError(t *testing.T) {
	for _, spec := range []string{"meteor", "ribes", "bleu", "chrf", "gleu", "ter"} {
		v := measure(t, "translation", "en", []string{spec}, "yes", "yes", "it is late now", "it is late now", "it is late now", "it is early now")
		if got := worstRows(v); !slices.Equal(got, []int{2}) {
			t.Errorf("%s finds errors in %v", spec, got)
		}
	}
	if !measure(t, "translation", "en", []string{"meteor"}, "It is late", "it is late").Perfect(0) {
		t.Error("METEOR ignores case, but the segment is listed")
	}
}

func TestEditsOfALargeCorpusComeFromAnEvenSample(t *testing.T) {
	v := measure(t, "asr", "en", wer, slices.Repeat([]string{"a", "b", "c", "d"}, 500)...)
	found := v.FindErrors(100 * v.cost(v.Segments[0]))
	if found.Sampled < 95 || found.Sampled > 105 {
		t.Errorf("%d segments were counted, want about 100", found.Sampled)
	}
	if edits := found.Edits[0].Commonest; len(edits) != 2 || edits[1].Count < 45 {
		t.Errorf("rows that take turns are not sampled alike: %v", edits)
	}
}

func TestTheLanguageGivesTheDirection(t *testing.T) {
	for _, c := range []struct {
		language, reference string
		want                bool
	}{
		{"ur", "New York Times نے", true},
		{"hi", "کتاب", false},
		{"", "یہ کتاب ہے", true},
		{"", "a book", false},
	} {
		if got := measure(t, "asr", c.language, wer, c.reference, "x").RightToLeft; got != c.want {
			t.Errorf("%v: got %t", c, got)
		}
	}
}

func TestForgivenHitsAreGivenAsWritten(t *testing.T) {
	for _, c := range []struct{ spec, reference, prediction, want string }{
		{"wer", "घर, चलो", "घर, चलो", "map[]"},
		{"wer:norm=clean", "घर, चलो घर।", "घर चलो घर।", "map[0:{0 घर, घर}]"},
		{"wer:norm=clean:tags=drop", "<noise> Home now", "Home now.", "map[1:{0 now now.}]"},
		{"wer:norm=clean:numbers=digits", "दो सौ रुपये दो सौ", "200 रुपये दो सौ", "map[0:{0 दो सौ 200}]"},
		{"wer:compounds=merge", "उस के लिए", "उसके लिए", "map[0:{0 उस के उसके}]"},
	} {
		v := measure(t, "asr", "hi", []string{c.spec}, c.reference, c.prediction)
		if all, _ := v.Align(v.Segments[0], new(Effort)); fmt.Sprint(all[0].Forgiven) != c.want {
			t.Errorf("%v: got %v", c, all[0].Forgiven)
		}
	}
}
