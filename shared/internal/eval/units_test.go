package eval

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tula-eval/tula/shared/internal/input"
	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/internal/task"
)

// cycling returns n values that repeat with a period.
func cycling(format string, n, period int) (values []string) {
	for i := range n {
		values = append(values, fmt.Sprintf(format, i%period))
	}
	return values
}

func TestTheUnitIsTheFirstWithEnoughValues(t *testing.T) {
	const n = 60
	field := func(name string, values int) input.Field {
		return input.Field{Name: name, Values: cycling("v%d", n, values)}
	}
	ids := func(separator string, speakers int) (ids []string) {
		for i, speaker := range cycling("s%d", n, speakers) {
			ids = append(ids, fmt.Sprint(speaker, separator, i))
		}
		return ids
	}
	gaps := input.Field{Name: "speaker", Values: slices.Concat(cycling("v%d", n-5, 10), make([]string, 5))}
	for name, test := range map[string]struct {
		corpus  input.Corpus
		setting string
		want    Resampling
	}{
		"nothing":              {input.Corpus{}, "", Resampling{BySegment, n}},
		"the first field":      {input.Corpus{Units: []input.Field{field("doc", 20), field("speaker", 10)}, IDs: ids("-", 30)}, "", Resampling{"doc", 20}},
		"nine values":          {input.Corpus{Units: []input.Field{field("doc", 9), field("speaker", 10)}}, "", Resampling{"speaker", 10}},
		"a value for each row": {input.Corpus{Units: []input.Field{field("doc", n)}, IDs: ids("_", 12)}, "", Resampling{ByIDPrefix, 12}},
		"blank values":         {input.Corpus{Units: []input.Field{gaps}}, "", Resampling{"speaker", 15}},
		"one prefix":           {input.Corpus{IDs: ids("-", 1)}, "", Resampling{BySegment, n}},
		"no separator":         {input.Corpus{IDs: ids(".", 12)}, "", Resampling{BySegment, n}},
		"a submitter's ids":    {input.Corpus{IDs: ids("-", 12), PredictedIDs: true}, "", Resampling{BySegment, n}},
		"segments on request":  {input.Corpus{Units: []input.Field{field("doc", 20)}}, BySegment, Resampling{BySegment, n}},
		"few on request":       {input.Corpus{Units: []input.Field{field("talk", 3)}}, "talk", Resampling{"talk", 3}},
		"prefixes on request":  {input.Corpus{IDs: ids("-", 3)}, ByIDPrefix, Resampling{ByIDPrefix, 3}},
	} {
		test.corpus.Segments = someCorpus(1, n, 0).Segments
		if got, units := chooseUnits(&test.corpus, test.setting, nil); got != test.want || units.Count(n) != test.want.Units {
			t.Errorf("%s: got %v with %v, want %v", name, got, units, test.want)
		}
	}
}

// spokenBy repeats each segment, as the segments of one speaker.
func spokenBy(c *input.Corpus, times int) *input.Corpus {
	n := len(c.Segments)
	return &input.Corpus{
		Segments: slices.Repeat(c.Segments, times), ReferenceCount: 1,
		Units: []input.Field{{Name: "speaker", Values: cycling("secret%d", n*times, n)}},
	}
}

// A speaker who says the same thing five times is no more evidence than one who says it once.
func TestRepeatsWithinAUnitAddNoEvidence(t *testing.T) {
	a, b := someCorpus(1, 40, 0.3), someCorpus(2, 40, 0.24)
	opts := asking("wer")
	opts.Settings.By = []string{"half"}
	compared := func(times int) (*Result, []*Evaluation) {
		x, y := spokenBy(a, times), spokenBy(b, times)
		x.Fields = map[string][]string{"half": cycling("h%d", 40*times, 2)}
		y.Fields = x.Fields
		evaluations := evaluate(t, opts, x, y)
		return must(Compare(t.Context(), evaluations...)).Systems[1], evaluations
	}
	once, _ := compared(1)
	often, evaluations := compared(5)
	if often.Resampling != (Resampling{"speaker", 40}) || *often.Scores[0].Interval != *once.Scores[0].Interval || *often.Scores[0].PValue != *once.Scores[0].PValue {
		t.Errorf("once gives\n%s\nand five times\n%s", once.JSON(), often.JSON())
	}
	if x, y := once.Groups["half"]["h1"], often.Groups["half"]["h1"]; *x.Scores[0].Interval != *y.Scores[0].Interval || y.Resampling != (Resampling{"speaker", 20}) {
		t.Errorf("a group has %+v once, and %+v five times", x, y)
	}
	board := must(Rank(t.Context(), task.ASR, "", entriesOf(t, evaluations...)))
	if *board.Systems[1].PValue != *once.Scores[0].PValue || board.Resampling != often.Resampling {
		t.Errorf("from stored rows: %s", board.JSON())
	}
	if bytes.Contains(slices.Concat(storedRows(t, evaluations[0].Columns), often.JSON()), []byte("secret")) {
		t.Error("a speaker's name was stored")
	}
	opts.Settings.ResampleBy = BySegment
	if bySegment, _ := compared(5); *bySegment.Scores[0].PValue >= *once.Scores[0].PValue/2 {
		t.Errorf("by segment p is %v, and by speaker %v", *bySegment.Scores[0].PValue, *once.Scores[0].PValue)
	}
}

func TestAGroupOfTheUnitsOwnFieldDrawsSegments(t *testing.T) {
	c := someCorpus(1, 100, 0.3)
	speakers := cycling("s%d", 100, 10)
	c.Units, c.Fields = []input.Field{{Name: "speaker", Values: speakers}}, map[string][]string{"speaker": speakers, "town": speakers}
	opts := asking("wer")
	opts.Settings.By = []string{"speaker", "town"}
	groups := evaluate(t, opts, c)[0].Result.Groups
	if g := groups["speaker"]["s1"]; g.Resampling != (Resampling{BySegment, 10}) || g.Scores[0].Interval == nil {
		t.Errorf("a speaker: %+v", g)
	}
	if g := groups["town"]["s1"]; g.Resampling != (Resampling{"speaker", 1}) || g.Scores[0].Interval != nil {
		t.Errorf("a town with one speaker: %+v", g)
	}
}

func TestPartsDrawTheSameSpeakers(t *testing.T) {
	backwards := func(c *input.Corpus) *input.Corpus {
		other := spokenBy(c, 2)
		slices.Reverse(other.Segments)
		slices.Reverse(other.Units[0].Values)
		return other
	}
	a, b := someCorpus(1, 30, 0.3), someCorpus(2, 30, 0.26)
	evaluations := inParts(t, asking("wer"), parts{"x": spokenBy(a, 3), "y": backwards(a)}, parts{"x": spokenBy(b, 3), "y": backwards(b)})
	second := must(Compare(t.Context(), evaluations...)).Systems[1]
	if mean, part := second.Scores[0], second.Parts["x"].Scores[0]; *mean.Interval != *part.Interval || *mean.PValue != *part.PValue || second.ResampledBy != "speaker" {
		t.Errorf("got %s", second.JSON())
	}
}

func TestTooFewIsNotATie(t *testing.T) {
	for n, wantP := range map[int]float64{5: 2.0 / 32, 6: 2.0 / 64} {
		evaluations := evaluate(t, asking("wer"), someCorpus(1, n, 0), someCorpus(1, n, 1))
		c, board := must(Compare(t.Context(), evaluations...)), must(RankBy(t.Context(), "", evaluations...))
		score, few := c.Systems[1].Scores[0], n == 5
		if *score.PValue != wantP || score.TooFew != few || c.TooFew != few || board.Systems[0].TooFew != few || (*board.Systems[1].Rank == 1) != few {
			t.Errorf("%d segments: %s%s", n, c.JSON(), board.JSON())
		}
	}
	// A large test set on which two systems hardly differ is a real tie.
	if c := must(Compare(t.Context(), erring(t, asking("wer"), 1, 2)...)); c.TooFew || !slices.Equal(c.TiedWithBest, []string{"b"}) {
		t.Errorf("got %s", c.JSON())
	}
}

func TestSystemsInOtherUnitsAreNotCompared(t *testing.T) {
	opts := asking("wer")
	bySpeaker := evaluate(t, opts, spokenBy(someCorpus(1, 20, 0.2), 2))[0]
	opts.Settings.ResampleBy = BySegment
	_, err := Compare(t.Context(), bySpeaker, evaluate(t, opts, spokenBy(someCorpus(2, 20, 0.2), 2))[0])
	wantProblem(t, err, problem.BadSettings, "20 units")
}

// testdata/rows-format3 was written by version 0.3.0. It must never be regenerated.
func TestRowsOfFormat3StillOpen(t *testing.T) {
	var got []string
	for _, c := range must(ReadRows(bytes.NewReader(must(os.ReadFile("testdata/rows-format3"))))) {
		got = append(got, strings.TrimSpace(fmt.Sprintf("%s %s %v %.4f", c.Part, c.Spec, c.Units, c.Metric.Value(c.Rows.Sum()))))
	}
	if diff := cmp.Diff([]string{"x wer [0 1 0] 0.4000", "x top1 [0 1 0] 0.3333", "y wer [] 0.4000", "y top1 [] 0.3333"}, got); diff != "" {
		t.Error(diff)
	}
}
