package eval

import (
	"slices"
	"strings"
	"testing"

	"github.com/tula-eval/tula/shared/internal/input"
	"github.com/tula-eval/tula/shared/internal/input/benchmark"
	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/internal/settings"
	"github.com/tula-eval/tula/shared/internal/task"
)

func specsIn(scores Scores) string {
	var specs []string
	for _, s := range scores {
		specs = append(specs, s.Spec)
	}
	return strings.Join(specs, " ")
}

func one(reference, prediction string) *input.Corpus {
	return corpusOf([]string{reference}, []string{prediction})
}

func TestThePrimaryAndTheSpecs(t *testing.T) {
	const speech = "wer cer wer:norm=clean cer:norm=clean"
	for _, test := range []struct {
		task, reference string
		settings        settings.Settings
		primary, specs  string
	}{
		{task.ASR, "वह घर गया", settings.Settings{}, "wer:norm=clean", speech},
		{task.ASR, "<noise> वह घर गया", settings.Settings{}, "wer:norm=clean:tags=drop", speech + " wer:norm=clean:tags=drop"},
		{task.ASR, "वह घर गया", settings.Settings{Recipe: "default", Metrics: []string{"mer"}}, "wer:norm=clean", speech + " mer"},
		{task.ASR, "वह घर गया", settings.Settings{Metrics: []string{"cer", "wer"}}, "cer", "cer wer"},
		{task.ASR, "वह घर गया", settings.Settings{Recipe: "ulca"}, "wer", "wer cer:norm=space"},
		{task.ASR, "वह घर गया", settings.Settings{Primary: "cer"}, "cer", speech},
		{task.ASR, "वह घर गया", settings.Settings{Metrics: []string{"wer"}, Primary: "mer"}, "mer", "wer mer"},
		{task.ASR, "他回家了", settings.Settings{Recipe: "ulca"}, "cer:norm=space", "wer cer:norm=space"},
		{task.Translation, "वह घर गया", settings.Settings{}, "chrf++:tok=indic", "bleu chrf chrf++ gleu ribes meteor chrf++:tok=indic"},
	} {
		r := evaluate(t, Options{Task: test.task, Settings: test.settings}, one(test.reference, "x"))[0].Result
		if r.Primary != test.primary || specsIn(r.Scores) != test.specs || r.Scores.Find(r.Primary).Value == nil {
			t.Errorf("%+v: got %s of %s", test, r.Primary, specsIn(r.Scores))
		}
	}
}

func TestThePrimaryRanksAndNamesTheBest(t *testing.T) {
	references := slices.Repeat([]string{"he went home"}, 8)
	evaluations := evaluate(t, Options{Task: task.ASR},
		corpusOf(references, slices.Repeat([]string{"he went out"}, 8)), corpusOf(references, slices.Repeat([]string{"HE WENT HOME"}, 8)))
	wantRanks(t, entriesOf(t, evaluations...), "b:1 a:2")
	if c := must(Compare(t.Context(), evaluations...)); c.Best != "b" || c.TiedWithBest != nil || c.Primary != "wer:norm=clean" {
		t.Errorf("got %s", c.JSON())
	}
}

func TestTheBestIsTiedWithThoseThatShareItsRank(t *testing.T) {
	if c := must(Compare(t.Context(), erring(t, asking("wer"), 30, 5, 1, 9, 3)...)); c.Best != "c" || !slices.Equal(c.TiedWithBest, []string{"e", "b"}) {
		t.Errorf("got %s, tied with %v", c.Best, c.TiedWithBest)
	}
}

func TestThePrimaryDoesNotDependOnThePartsThatASystemHas(t *testing.T) {
	tagged := one("<noise> वह गया", "वह गया")
	system := benchmark.System{Parts: []benchmark.Part{{Name: "x", Corpus: one("वह गया", "वह")}, {Name: "y", References: tagged.Segments}}}
	r := must(Run(t.Context(), Options{Task: task.ASR}, system))[0].Result
	if r.Primary != "wer:norm=clean:tags=drop" || r.Parts["x"].Scores.Find(r.Primary).Value == nil {
		t.Errorf("got %s", r.JSON())
	}
}

func TestThePrimaryHasAMeanOverLanguages(t *testing.T) {
	r := inParts(t, Options{Task: task.Translation}, parts{"en-hi": one("वह घर गया।", "वह गया।"), "hi-en": one("He went home.", "He went.")})[0].Result
	hindi, english := r.Parts["en-hi"].Scores.Find(r.Primary), r.Parts["hi-en"].Scores.Find(r.Primary)
	if r.Scores.Find(r.Primary).Value == nil || !strings.Contains(hindi.Signature, "tok=indic") || !strings.Contains(english.Signature, "tok=none") {
		t.Errorf("got %s", r.JSON())
	}
}

func TestWordsWithoutSpacesHaveNoScoreUnlessAskedFor(t *testing.T) {
	opts := Options{Task: task.ASR, Settings: settings.Settings{Language: "zh"}}
	e := evaluate(t, opts, one("他回家了", "他回家啦"))[0]
	if r := e.Result; r.Scores.Find("wer").Value != nil || *r.Scores.Find(r.Primary).Value != 0.25 || !strings.Contains(codes(r.Warnings), "unsupported_language") {
		t.Errorf("got %s", r.JSON())
	}
	if slices.ContainsFunc(e.Columns, func(c Column) bool { return c.Spec == "wer" }) {
		t.Error("rows would be stored for a metric that was not measured")
	}
	opts.Settings.Recipe, opts.Settings.Metrics = "default", []string{"wer"}
	if r := evaluate(t, opts, one("他 回家 了", "他 回家 啦"))[0].Result; r.Scores.Find("wer").Value == nil {
		t.Errorf("got %s", r.JSON())
	}
}

func TestAMetricThatNeedsWhatAFileLacksIsRefused(t *testing.T) {
	opts := asking("comet")
	_, err := Run(t.Context(), opts, systemsOf(opts, []*input.Corpus{one("a", "b")})...)
	wantProblem(t, err, problem.BadSettings, "--src")
}

func TestTheSignatureCountsTheReferences(t *testing.T) {
	two := func() *input.Corpus {
		c := someCorpus(1, 8, 0.2)
		c.Segments[3].References = []string{"one", "two"}
		return c
	}
	board := wantRanks(t, entriesOf(t, evaluate(t, asking("bleu"), two(), two())...), "a:1 b:1")
	if got := board.Systems[0].Scores[0].Signature; !strings.HasSuffix(got, ":refs=2") {
		t.Errorf("got %s", got)
	}
}
