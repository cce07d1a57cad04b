package eval

import (
	"bytes"
	"fmt"
	"maps"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tula-eval/tula/shared/internal/input"
	"github.com/tula-eval/tula/shared/internal/input/benchmark"
	"github.com/tula-eval/tula/shared/internal/lang/texttest"
	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/internal/settings"
	"github.com/tula-eval/tula/shared/internal/task"
)

type parts = map[string]*input.Corpus

// inParts scores systems as a, b, c and so on. A nil corpus is a missing part.
func inParts(t testing.TB, opts Options, systems ...parts) []*Evaluation {
	t.Helper()
	var all []benchmark.System
	for i, corpora := range systems {
		system := benchmark.System{Name: fmt.Sprintf("%c", 'a'+i)}
		for _, name := range slices.Sorted(maps.Keys(corpora)) {
			system.Parts = append(system.Parts, benchmark.Part{Name: name, Settings: opts.Settings, Corpus: corpora[name]})
		}
		all = append(all, system)
	}
	return must(Run(t.Context(), opts, all...))
}

func someCorpus(seed uint64, n int, wrong float64) *input.Corpus {
	references := texttest.MadeUp(uint64(n), n, 6)
	return corpusOf(references, texttest.Garbled(seed, references, wrong))
}

func TestAPartScoresAsItWouldAloneAndTheMeanIsUnweighted(t *testing.T) {
	opts := asking("wer", "bleu")
	corpora := parts{"x1": someCorpus(1, 200, 0.1), "x2": someCorpus(2, 10, 0.6), "y": someCorpus(3, 30, 0.3)}
	alone := map[string]Scores{}
	for name, c := range corpora {
		alone[name] = evaluate(t, opts, c)[0].Result.Scores
	}
	opts.Settings.Averages = map[string][]string{"xs": {"x*", "x1"}}
	r := inParts(t, opts, corpora)[0].Result
	for name, want := range alone {
		if diff := cmp.Diff(want, r.Parts[name].Scores); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
	x1, x2, y := *alone["x1"][0].Value, *alone["x2"][0].Value, *alone["y"][0].Value
	mean, xs := r.Scores[0], r.Averages["xs"].Scores[0]
	if math.Abs(*mean.Value-(x1+x2+y)/3) > 1e-15 || math.Abs(*xs.Value-(x1+x2)/2) > 1e-15 || mean.MeanOfParts != 3 || xs.MeanOfParts != 2 || r.Segments != 240 {
		t.Errorf("got %s", r.JSON())
	}
	if mean.HigherIsBetter || !r.Scores[1].HigherIsBetter || mean.Interval[0] >= *mean.Value || mean.Interval[1] <= *mean.Value {
		t.Errorf("got %+v", r.Scores)
	}
	if back := must(ParseResult(r.JSON())); !bytes.Equal(back.JSON(), r.JSON()) {
		t.Errorf("the result changed when it was read back: %s", back.JSON())
	}
}

func TestAMeanNeverCoversFewerParts(t *testing.T) {
	opts := asking("wer")
	opts.Settings.Averages = map[string][]string{"first": {"x"}, "second": {"y"}}
	for name, y := range map[string]*input.Corpus{"missing_parts": nil, "undefined_score": corpusOf([]string{"", ""}, []string{"क", "ख"})} {
		r := inParts(t, opts, parts{"x": someCorpus(1, 20, 0.2), "y": y})[0].Result
		if r.Status != Complete || r.Scores[0].Value != nil || r.Averages["second"].Scores[0].Value != nil || r.Averages["first"].Scores[0].Value == nil || codes(r.Warnings) != name {
			t.Errorf("%s: got %s", name, r.JSON())
		}
	}
	// Files that hold their own references show a missing part only beside each other.
	both := inParts(t, asking("wer"), parts{"x": someCorpus(1, 20, 0.2)}, parts{"x": someCorpus(2, 20, 0.2), "y": someCorpus(2, 9, 0.2)})
	if r := both[0].Result; r.Scores[0].Value != nil || !slices.Equal(r.MissingParts, []string{"y"}) {
		t.Errorf("got %s", r.JSON())
	}
}

func TestAFailedPartFailsTheResultAndKeepsTheOthers(t *testing.T) {
	opts := asking("wer", "bertscore")
	system := benchmark.System{Parts: []benchmark.Part{
		{Name: "bad", Settings: opts.Settings, Error: problem.Errorf(problem.BadFormat, "line 3")},
		{Name: "good", Settings: opts.Settings, Corpus: someCorpus(1, 20, 0.2)},
		{Name: "odd", Settings: settings.Settings{Language: "oops", Metrics: opts.Settings.Metrics}, Corpus: someCorpus(1, 20, 0.2)},
	}}
	r := must(Run(t.Context(), opts, system))[0].Result
	if r.Status != Failed || r.Error.Message != "part bad: line 3. These parts failed too: odd" || r.Parts["good"].Scores[0].Value == nil || r.Scores[0].Value != nil {
		t.Errorf("got %s", r.JSON())
	}
	plan := must(NewPlan(opts, system))
	r = must(plan.Assemble(t.Context(), must(plan.Measure(t.Context())), make([]ModelRows, len(plan.Models))))[0].Result
	if r.Status != Running || len(plan.Models) != 1 || plan.Models[0].Part != "good" {
		t.Errorf("the other parts' models must still run: %s", r.JSON())
	}
}

func TestAnAverageMustMatchAPart(t *testing.T) {
	opts := asking("wer")
	opts.Settings.Averages = map[string][]string{"all": {"*"}}
	_, err := Run(t.Context(), opts, benchmark.System{Parts: []benchmark.Part{{Settings: opts.Settings, Corpus: someCorpus(1, 5, 0.2)}}})
	wantProblem(t, err, problem.BadSettings, "matches no part")
}

func TestLanguageOfAPartsName(t *testing.T) {
	const tamil, hindi, english, urdu = "அவர் வந்தார்", "वह घर गया", "He went home", "وہ گھر گیا"
	for want, names := range map[[2]string]string{
		{tamil, "ta"}:      "ta tam Tamil en-ta en_ta en2ta eng_Latn-tam_Taml eng_Latn_tam_Taml ta_in ta-IN flores.en-ta fleurs_tamil hindi-to-tamil",
		{hindi, "mr"}:      "mr hi-mr mar_Deva kathbath-marathi mr-in fleurs_mr test-mr fleurs_mr_in",
		{hindi, "brx"}:     "brx bodo en-brx",
		{hindi, "ks-Deva"}: "ks kashmiri",
		{urdu, "ks-Arab"}:  "ks en-ks kas_Arab",
		{english, "en"}:    "hi-en en_us en-IN en_in en-in eng_Latn english",
		{english, "de"}:    "en-de de_de",
		{english, "zu"}:    "xh-zu",
		{"他回家了", "zh"}:     "en-zh zho_Hans",
		{english, ""}:      "dev test news ta en-ta sd law law_it",
		{hindi, ""}:        "new ta hi-en 1",
	} {
		for name := range strings.FieldsSeq(names) {
			if got := languageOfName(name, corpusOf(want[:1], want[:1]).Segments).String(); got != want[1] {
				t.Errorf("%s with %s: got %q, want %q", name, want[0], got, want[1])
			}
		}
	}
}

func TestARecipeThatDiffersByLanguageStillHasMeans(t *testing.T) {
	opts := Options{Task: task.Translation, Settings: settings.Settings{Recipe: "indictrans2"}}
	english := corpusOf([]string{"He went home at once."}, []string{"He went home at last."})
	for _, into := range []*input.Corpus{english, nil} {
		r := inParts(t, opts, parts{"en-hi": someCorpus(1, 9, 0.2), "hi-en": into})[0].Result
		if got := r.Parts["en-hi"].Scores.Find("chrf++"); got == nil || !strings.Contains(got.Signature, "tok=indic") {
			t.Errorf("got %s", r.JSON())
		}
		if mean := r.Scores.Find("bleu"); into != nil && (mean.Value == nil || mean.Signature != "bleu:case=mixed:smooth=exp") {
			t.Errorf("got %+v", mean)
		}
	}
}

func TestLenientHasAMeanOfTheStepsThatAllPartsHave(t *testing.T) {
	zulu := corpusOf([]string{"uya ekhaya", "yebo"}, []string{"uyaekhaya", "cha"})
	r := inParts(t, Options{Task: task.ASR, Settings: settings.Settings{Recipe: "lenient"}}, parts{"hi": someCorpus(1, 9, 0), "zu": zulu})[0].Result
	shared, numbers := r.Scores.Find("wer:norm=clean:tags=drop:compounds=merge"), r.Scores.Find("wer:norm=clean:tags=drop:spelling=fold:numbers=digits")
	if shared.Value == nil || *shared.Value != (0+1.0/3)/2 || numbers.Value != nil || !strings.Contains(codes(r.Warnings), "undefined_score") {
		t.Errorf("got %s", r.JSON())
	}
}

// reversed gives a corpus keys, and returns a copy of it in the opposite order.
func reversed(c *input.Corpus, keys func(*input.Corpus) *[]string) *input.Corpus {
	for i := range c.Segments {
		*keys(c) = append(*keys(c), fmt.Sprint("key ", i))
	}
	other := &input.Corpus{Segments: slices.Clone(c.Segments)}
	*keys(other) = slices.Clone(*keys(c))
	slices.Reverse(other.Segments)
	slices.Reverse(*keys(other))
	return other
}

// A part that repeats another adds no evidence, in whatever order its rows are.
func TestPartsAreMatchedByIDOrSource(t *testing.T) {
	for name, keys := range map[string]func(*input.Corpus) *[]string{
		"id":     func(c *input.Corpus) *[]string { return &c.IDs },
		"source": func(c *input.Corpus) *[]string { return &c.Sources },
	} {
		a, b := someCorpus(1, 60, 0.3), someCorpus(2, 60, 0.26)
		evaluations := inParts(t, asking("wer"), parts{"x": a, "y": reversed(a, keys)}, parts{"x": b, "y": reversed(b, keys)})
		second := must(Compare(t.Context(), evaluations...)).Systems[1]
		mean, part := second.Scores[0], second.Parts["x"].Scores[0]
		if *mean.Interval != *part.Interval || *mean.PValue != *part.PValue || *mean.PValue < 0.01 || *mean.PValue > 0.99 {
			t.Errorf("by %s: the mean has %v and p = %v, the part %v and p = %v", name, *mean.Interval, *mean.PValue, *part.Interval, *part.PValue)
		}
		board := must(Rank(t.Context(), task.ASR, "", entriesOf(t, evaluations...)))
		if got := *board.Systems[1].PValue; got != *mean.PValue {
			t.Errorf("by %s: from stored rows p is %v, not %v", name, got, *mean.PValue)
		}
	}
}

func TestASystemIsRankedInThePartsThatItHas(t *testing.T) {
	opts := asking("wer")
	opts.Settings.Averages = map[string][]string{"only-x": {"x"}}
	c := withErrors(10, 30, 0, 11)
	board := wantRanks(t, entriesOf(t, inParts(t, opts, parts{"x": c[0], "y": c[0]}, parts{"x": c[1], "y": c[3]}, parts{"x": c[2], "y": nil})...), "a:1 b:2 c:complete")
	var got []string
	for _, s := range board.Systems {
		for _, name := range slices.Sorted(maps.Keys(s.Parts)) {
			got = append(got, fmt.Sprint(s.System, name, *s.Parts[name].Rank))
		}
		got = append(got, fmt.Sprint(s.System, *s.Averages["only-x"].Rank))
	}
	if want := "ax2 ay1 a2 bx3 by1 b3 cx1 c1"; strings.Join(got, " ") != want || board.Parts["y"].Segments != 40 || !strings.Contains(board.Systems[2].Note, "1 of the 2") {
		t.Errorf("got %v, want %s, in %s", got, want, board.JSON())
	}
}

// testdata/rows-format2 was written by version 0.2.0. It must never be regenerated.
func TestRowsOfFormat2StillOpen(t *testing.T) {
	var got []string
	for _, c := range must(ReadRows(bytes.NewReader(must(os.ReadFile("testdata/rows-format2"))))) {
		got = append(got, fmt.Sprintf("%s %s %v %.4f", c.Part, c.Spec, c.Units, c.Metric.Value(c.Rows.Sum())))
	}
	if diff := cmp.Diff([]string{"x wer [] 0.4000", "x top1 [] 0.3333", "y wer [2 1 0] 0.4000", "y top1 [2 1 0] 0.3333"}, got); diff != "" {
		t.Error(diff)
	}
}
