package analysis

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/tula-eval/tula/shared/internal/eval"
)

// marked writes an output with + around what the reference has, and - around what it lacks.
func marked(spans []Span) (s string) {
	for _, span := range spans {
		sign := map[Difference]string{InReference: "+", NotInReference: "-", LooksAlike: "*"}[span.Difference]
		s += sign + span.Text + sign
	}
	return s
}

func TestWinsTiesAndSubsets(t *testing.T) {
	p := pair(t, "asr", "en", []string{"wer", "wip"},
		"a b c d", "a b c d", "a b c x",
		"a b c d e f", "a b c d x x", "a b c d e f",
		"a b", "x b", "a x",
		"", "", "thanks")
	for _, v := range p {
		v.Part.Corpus.Fields = map[string][]string{"speaker": {"one", "two", "one", "two"}}
		v.Part.Groups = map[string]map[string]eval.Group{"speaker": nil}
	}
	c := compare(p)
	if want := (Record{[2]int{2, 1}, 1}); c.Records["wer"] != want {
		t.Errorf("the record is %v, want %v", c.Records["wer"], want)
	}
	want := [][]Subset{
		{{"up to 5", Record{[2]int{2, 0}, 1}, [2]float64{1. / 6, 3. / 6}}, {"6 to 10", Record{[2]int{0, 1}, 0}, [2]float64{2. / 6, 0}}},
		{{"one", Record{[2]int{1, 0}, 1}, [2]float64{1. / 6, 2. / 6}}, {"two", Record{[2]int{1, 1}, 0}, [2]float64{2. / 6, 1. / 6}}},
	}
	if diff := cmp.Diff(want, [][]Subset{c.ByLength, c.ByField["speaker"]}, cmpopts.EquateApprox(0, 1e-12)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	if lead := p.Lead(c.Costliest[1][0].Index); len(c.Costliest[1]) != 1 || lead.Index != 1 || math.Abs(lead.Gain-2./12) > 1e-12 {
		t.Errorf("the second system leads in %+v", c.Costliest[1])
	}
}

func TestASubsetOfSeveralPartsHasTheirMean(t *testing.T) {
	small := pair(t, "asr", "en", wer, "a", "x", "a")
	large := pair(t, "asr", "en", wer, "a b c d", "a b c d", "a b x x", "a b c d", "a b c d", "a b c d")
	small[0].Part.Name, large[0].Part.Name = "small", "large"
	c := compare(small, large)
	if got := c.ByLength[0].Scores; got != [2]float64{0.5, 0.125} {
		t.Errorf("the scores by length are %v", got)
	}
	if got := fmt.Sprint(c.ByPart); got != "[{large {[1 0] 1} [0 0.25]} {small {[0 1] 0} [1 0]}]" {
		t.Errorf("the scores by part are %s", got)
	}
}

func TestShortSegmentsWithWideMarginsAreListedToo(t *testing.T) {
	long := strings.Repeat("a ", 20)
	texts := slices.Concat(slices.Repeat([]string{long, long, long[10:]}, 30), []string{"yes", "yes", "no"})
	c := compare(pair(t, "asr", "en", wer, texts...))
	if len(c.Costliest[0]) != maxCostliest || len(c.Widest[0]) != 1 || c.Widest[0][0].Index != 30 || len(c.Costliest[1]) != 0 {
		t.Errorf("got %d costliest and the widest %+v", len(c.Costliest[0]), c.Widest[0])
	}
}

func TestDifferencesAreMarked(t *testing.T) {
	for _, c := range []struct{ task, spec, reference, a, b, want string }{
		{"translation", "chrf", "We met at noon today.", "We met at noon today.", "We met by night today!", "We met +at noon+ today+.+ | We met -by night- today-!-"},
		{"translation", "chrf", "go home", "go home", "go home home", "go home | go home -home-"},
		{"translation", "chrf", "वह घर गया।", "वह घर गया।", "", "+वह घर गया।+ | "},
		{"asr", "wer:norm=clean", "The dog, too", "the DOG too.", "The cat too", "the +dog+ too | the -cat- too"},
		{"asr", "wer", "\u095bरा चलो", "\u095bरा चलो", "ज\u093cरा चलो", "+\u095bरा+ चलो | *ज\u093cरा* चलो"},
		{"transliteration", "cer", "ಅಕ್ಷರ", "ಅಕ್ಷರ", "ಅಕ್ಸರ", "ಅ+ಕ್ಷ+ರ | ಅ-ಕ್ಸ-ರ"},
	} {
		lead, _ := pair(t, c.task, "", []string{c.spec}, c.reference, c.a, c.b).Differences(0, new(Effort))
		if got := marked(lead.Outputs[0]) + " | " + marked(lead.Outputs[1]); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestSpansAddUpToTheOutputs(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	alphabet := []rune("कषा् a.ب\u200d\u00a0")
	texts := make([]string, 3)
	for range 300 {
		for i := range texts {
			texts[i] = ""
			for range 1 + random.IntN(12) {
				texts[i] += string(alphabet[random.IntN(len(alphabet))])
			}
		}
		found, _ := pair(t, "translation", "hi", chrf, texts...).Differences(0, new(Effort))
		for side, spans := range found.Outputs {
			if got := strings.NewReplacer("+", "", "-", "", "*", "").Replace(marked(spans)); got != texts[1+side] {
				t.Fatalf("%q became %q", texts[1+side], got)
			}
		}
	}
}

func TestWords(t *testing.T) {
	w := compare(pair(t, "translation", "en", chrf,
		"the river rose", "the river rose", "the stream rose",
		"a river ran", "a river ran", "a stream stream ran",
		"the end", "an end", "the end")).Words
	list := func(counts []WordCount) (s string) {
		for _, c := range counts {
			s += fmt.Sprint(c.Text, c.InReferences, c.Right, c.Wrong, "; ")
		}
		return s
	}
	for want, got := range map[string]string{
		"river2 [2 0] [0 0]; ":   list(w.Right[0]),
		"the2 [1 2] [0 0]; ":     list(w.Right[1]),
		"the end1 [0 1] [0 0]; ": list(w.Pairs[1]),
		"stream0 [0 0] [0 3]; ":  list(w.Wrong[1]),
		"[1 1.125]":              fmt.Sprint(w.Length),
		"2 4 0.857 0.667":        fmt.Sprintf("%d %d %.3f %.3f", w.ByFrequency[1].From, w.ByFrequency[1].InReferences, w.ByFrequency[1].F1(0), w.ByFrequency[1].F1(1)),
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestWordsThatLookAlikeCountAsOne(t *testing.T) {
	w := compare(pair(t, "asr", "hi", wer, "\u095bरा क्\u200dष", "\u095bरा क्\u200dष", "ज\u093cरा क्ष")).Words
	if all := slices.Concat(w.Right[0], w.Right[1], w.Wrong[0], w.Wrong[1], w.Pairs[0]); len(all) > 0 {
		t.Errorf("the tables list %v", all)
	}
}
