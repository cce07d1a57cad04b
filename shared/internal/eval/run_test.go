package eval

import (
	"bytes"
	"context"
	"errors"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tula-eval/tula/shared/internal/input"
	"github.com/tula-eval/tula/shared/internal/input/benchmark"
	"github.com/tula-eval/tula/shared/internal/lang/texttest"
	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/internal/settings"
	"github.com/tula-eval/tula/shared/internal/task"
	"github.com/tula-eval/tula/shared/metrics"
)

func TestCheckListsTheSpecs(t *testing.T) {
	for want, s := range map[string]settings.Settings{
		"cer wer cer:unit=grapheme":     {},
		"mer wer":                       {Metrics: []string{"mer", "wer", "mer"}},
		"cer wer cer:unit=grapheme mer": {Recipe: "default", Metrics: []string{"mer", "wer"}},
		"wer cer:norm=space":            {Recipe: "ulca"},
	} {
		if got, err := Check(task.OCR, s); err != nil || strings.Join(got, " ") != want {
			t.Errorf("%+v: got %v, %v, want %s", s, got, err, want)
		}
	}
}

func TestCheckRefuses(t *testing.T) {
	for _, s := range []settings.Settings{{Language: "oops"}, {Recipe: "oops"}, {Metrics: []string{"oops"}}, {Missing: "oops"}, {Format: "oops"}} {
		_, err := Check(task.ASR, s)
		wantProblem(t, err, problem.BadSettings, "oops")
	}
	_, err := Check("oops", settings.Settings{})
	wantProblem(t, err, problem.BadSettings, "translation")
}

func TestResultRoundTripsInOrder(t *testing.T) {
	c := corpusOf([]string{"secret a b", "secret c", ""}, []string{"x a b", "c", "y"})
	c.Fields = map[string][]string{"who": {"<\u009b>", "b", "silent"}}
	opts := asking("wer", "chrf++", "bleu", "bertscore", "cer")
	opts.Settings.By = []string{"who"}
	data := evaluate(t, opts, c)[0].Result.JSON()
	back, err := ParseResult(data)
	if err != nil {
		t.Fatal(err)
	}
	var specs []string
	for _, s := range back.Scores {
		specs = append(specs, s.Spec)
	}
	if !slices.Equal(specs, opts.Settings.Metrics) {
		t.Errorf("the scores are %v", specs)
	}
	if diff := cmp.Diff(string(data), string(back.JSON())); diff != "" {
		t.Error(diff)
	}
	if bytes.Contains(data, []byte("secret")) || bytes.ContainsRune(data, 0x9b) || back.Groups["who"]["<\u009b>"].Segments != 1 {
		t.Errorf("a reference or a control got out, or a group was lost:\n%s", data)
	}
}

func TestParseResultRefuses(t *testing.T) {
	for _, data := range []string{``, `null`, `[]`, `{"format": 2}`, `{"format": 1, "scores": []}`, `{"format": 1, "scores": {"wer": 1}}`} {
		if _, err := ParseResult([]byte(data)); err == nil {
			t.Errorf("%q was read", data)
		}
	}
}

func TestFailure(t *testing.T) {
	data := string(Failure(Identity{Task: task.ASR}, problem.Errorf(problem.BadFormat, "no")).JSON())
	for _, want := range []string{`"status": "failed"`, `"code": "bad_format"`, `"scores": {}`, `"warnings": []`} {
		if !strings.Contains(data, want) {
			t.Errorf("no %s in\n%s", want, data)
		}
	}
}

func TestUndefinedScoreIsNull(t *testing.T) {
	r := evaluate(t, asking("wer:norm=clean", "wer"), corpusOf([]string{"..."}, []string{"हाँ"}))[0].Result
	if r.Scores[0].Value != nil || r.Scores[0].Interval != nil || r.Scores[1].Value == nil || codes(r.Warnings) != "undefined_score" {
		t.Errorf("got %s", r.JSON())
	}
}

func TestNoResamplesNoIntervals(t *testing.T) {
	opts := asking("wer")
	opts.Resamples = 0
	if data := evaluate(t, opts, corpusOf([]string{"a"}, []string{"b"}))[0].Result.JSON(); bytes.Contains(data, []byte("interval")) {
		t.Errorf("got %s", data)
	}
}

func TestLanguageIsInferredOnlyWhereItMatters(t *testing.T) {
	for _, test := range []struct{ given, spec, reference, language, warnings string }{
		{"", "bleu", "वह घर गया।", "hi", "language_inferred"},
		{"", "wer:norm=vistaar", "वह घर गया।", "hi", "language_inferred"},
		{"", "wer", "वह घर गया।", "", ""},
		{"", "bleu:tok=13a", "वह घर गया।", "", ""},
		{"", "bleu:tok=indic:lang=mr", "तो घरी गेला.", "", ""},
		{"", "bleu", "He went home.", "", ""},
		{"MAR", "bleu", "तो घरी गेला.", "mr", ""},
	} {
		opts := asking(test.spec)
		opts.Settings.Language = test.given
		r := evaluate(t, opts, corpusOf([]string{test.reference}, []string{test.reference + " 1"}))[0].Result
		if r.Language != test.language || codes(r.Warnings) != test.warnings {
			t.Errorf("%+v: got %q and %v", test, r.Language, r.Warnings)
		}
	}
}

func TestAGroupScoresAsACorpusOfItsOwn(t *testing.T) {
	references := texttest.MadeUp(1, 60, 5)
	predictions := texttest.Garbled(1, references, 0.3)
	c := corpusOf(references, predictions)
	c.Fields = map[string][]string{"part": slices.Concat(slices.Repeat([]string{"head"}, 25), slices.Repeat([]string{""}, 35))}
	opts := asking("wer", "bleu", "ribes")
	want := evaluate(t, opts, corpusOf(references[25:], predictions[25:]))[0].Result.Scores
	opts.Settings.By = []string{"part"}
	groups := evaluate(t, opts, c)[0].Result.Groups["part"]
	if diff := cmp.Diff(Group{Segments: 35, Resampling: Resampling{BySegment, 35}, Scores: want}, groups[""]); diff != "" || len(groups) != 2 {
		t.Errorf("%d groups; %s", len(groups), diff)
	}
}

func TestAnUndefinedGroupIsExplained(t *testing.T) {
	c := corpusOf([]string{"क", ""}, []string{"ख", "ग"})
	c.Fields = map[string][]string{"who": {"asha", "noise"}}
	opts := asking("wer")
	opts.Settings.By = []string{"who"}
	r := evaluate(t, opts, c)[0].Result
	if r.Groups["who"]["noise"].Scores[0].Value != nil || codes(r.Warnings) != "undefined_score" || !strings.Contains(r.Warnings[0].Message, "noise") {
		t.Errorf("got %s", r.JSON())
	}
}

func TestTooManyGroups(t *testing.T) {
	values := make([]string, maxGroups+1)
	for i := range values {
		values[i] = strconv.Itoa(i)
	}
	if _, err := groupBy([]string{"id"}, &input.Corpus{Fields: map[string][]string{"id": values[1:]}}); err != nil {
		t.Error(err)
	}
	_, err := groupBy([]string{"id"}, &input.Corpus{Fields: map[string][]string{"id": values}})
	wantProblem(t, err, problem.TooLarge, "--segments")
}

// answering is a model that fails so or, with no error, stands chrF in for BERTScore.
func answering(failure error) ModelScorer {
	return func(ctx context.Context, _ *metrics.Metric, systems [][]metrics.Segment) (*metrics.Metric, []metrics.Rows, error) {
		m, err := metrics.New("chrf", "")
		var all []metrics.Rows
		for _, segments := range systems {
			if len(segments) != len(systems[0]) {
				return nil, nil, errors.New("the systems differ in length")
			}
			rows, _ := metrics.Measure(ctx, segments, m)
			all = append(all, rows...)
		}
		return m, all, errors.Join(err, failure)
	}
}

func TestModelAnswers(t *testing.T) {
	c := corpusOf([]string{"वह घर", "हाँ"}, []string{"वह पर", "हाँ"})
	opts := asking("bertscore", "wer", "chrf")
	with := func(model ModelScorer) *Evaluation {
		opts.Model = model
		return evaluate(t, opts, c)[0]
	}
	if e := with(answering(nil)); *e.Result.Scores[0].Value != *e.Result.Scores[2].Value || e.Columns[0].Spec != "bertscore" || e.Result.Scores[0].Interval == nil {
		t.Errorf("with a model: %s", e.Result.JSON())
	}
	for mention, model := range map[string]ModelScorer{"no model": nil, "get the runtime": answering(problem.Errorf(problem.Unavailable, "get the runtime"))} {
		r := with(model).Result
		if r.Status != Complete || r.Scores[0].Value != nil || codes(r.Warnings) != "unavailable" || !strings.Contains(r.Warnings[0].Message, mention) {
			t.Errorf("unavailable: %s", r.JSON())
		}
	}
	r := pending(t, opts, c)[0].Result
	if r.Status != Running || !slices.Equal(r.Pending, []string{"bertscore"}) || len(r.Scores) != 2 || r.Primary != "bertscore" {
		t.Errorf("pending: %s", r.JSON())
	}
	if r.Fail(problem.Errorf(problem.Internal, "lost")); r.Status != Failed || r.Pending != nil || len(r.Scores) != 2 {
		t.Errorf("failed: %s", r.JSON())
	}
	lost := errors.New("connection lost")
	opts.Model = answering(lost)
	if _, err := Run(t.Context(), opts, benchmark.System{Name: "a", Parts: []benchmark.Part{{Settings: opts.Settings, Corpus: c}}}); !errors.Is(err, lost) || problem.As(err) != nil {
		t.Errorf("a transient error became %v", err)
	}
}

func TestSystemsMustShareReferences(t *testing.T) {
	a := benchmark.System{Name: "a", Parts: []benchmark.Part{{Settings: asking("wer").Settings, Corpus: corpusOf([]string{"x", "y"}, []string{"x", "x"})}}}
	_, err := Run(t.Context(), asking("wer"), a, benchmark.System{Name: "b", Parts: []benchmark.Part{{Settings: asking("wer").Settings, Corpus: corpusOf([]string{"x", "z"}, []string{"x", "x"})}}})
	wantProblem(t, err, problem.SegmentMismatch, "row 2")
	_, err = Run(t.Context(), asking("wer"), a, benchmark.System{Name: "b", Parts: []benchmark.Part{{Settings: asking("wer").Settings, Corpus: corpusOf([]string{"x"}, []string{"x"})}}})
	wantProblem(t, err, problem.SegmentMismatch, "2 segments")
}

func TestWatchingChangesNothing(t *testing.T) {
	references := texttest.MadeUp(1, 1500, 8)
	c := corpusOf(references, texttest.Garbled(1, references, 0.2))
	opts := asking("wer", "gleu")
	opts.Resamples = 100
	want := evaluate(t, opts, c)[0].Result.JSON()
	left, calls := map[string]int64{}, 0
	opts.Progress = func(step string, done, total int64) {
		if left[step] = total - done; step == "Scoring a" {
			calls++
		}
	}
	if got := evaluate(t, opts, c)[0].Result.JSON(); !bytes.Equal(got, want) {
		t.Errorf("got %s, want %s", got, want)
	}
	if diff := cmp.Diff(map[string]int64{"Scoring a": 0, "Resampling a": 0}, left); diff != "" || calls < 3 {
		t.Errorf("%d calls; %s", calls, diff)
	}
}

func TestWriteSegments(t *testing.T) {
	c := corpusOf([]string{"a b c d", ""}, []string{"a b c x", "y"})
	c.IDs = []string{"u1", "\x1b\u009b\""}
	var got strings.Builder
	if err := evaluate(t, asking("wer", "top1"), c)[0].WriteSegments(&got); err != nil {
		t.Fatal(err)
	}
	want := `{"system":"a","row":1,"id":"u1","scores":{"wer":0.25,"top1":0},"counts":{"wer":{"deletions":0,"hits":3,"insertions":0,"substitutions":1}}}
{"system":"a","row":2,"id":"\u001b\u009b\"","scores":{"wer":null,"top1":0},"counts":{"wer":{"deletions":0,"hits":0,"insertions":1,"substitutions":0}}}
`
	if diff := cmp.Diff(want, got.String()); diff != "" {
		t.Error(diff)
	}
}

func TestResultIsTheSameOnAnyNumberOfCores(t *testing.T) {
	references := texttest.MadeUp(1, 700, 4)
	a, b := corpusOf(references, texttest.Garbled(1, references, 0.3)), corpusOf(references, texttest.Garbled(2, references, 0.3))
	opts := asking("wer", "bleu")
	opts.Resamples, opts.Settings.By = 200, []string{"third"}
	a.Fields = map[string][]string{"third": slices.Repeat([]string{"x", "y", "z"}, 234)[:700]}
	b.Fields = a.Fields
	on := func(cores int) []byte {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(cores))
		comparison, err := Compare(t.Context(), evaluate(t, opts, a, b)...)
		if err != nil {
			t.Fatal(err)
		}
		return comparison.JSON()
	}
	if one, five := on(1), on(5); !bytes.Equal(one, five) {
		t.Errorf("one core gives\n%s\nand five give\n%s", one, five)
	}
}

func TestIntervalDoesNotDependOnOtherMetrics(t *testing.T) {
	references := texttest.MadeUp(1, 50, 6)
	c := corpusOf(references, texttest.Garbled(1, references, 0.3))
	alone := evaluate(t, asking("chrf"), c)[0].Result.Scores[0]
	among := evaluate(t, asking("wer", "bleu", "chrf", "cer"), c)[0].Result.Scores[2]
	if *alone.Interval != *among.Interval || alone.Interval[0] >= *alone.Value || alone.Interval[1] <= *alone.Value {
		t.Errorf("%v has %v alone and %v among others", *alone.Value, *alone.Interval, *among.Interval)
	}
}
