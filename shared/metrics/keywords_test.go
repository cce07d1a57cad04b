package metrics_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tula-eval/tula/shared/metrics"
)

func TestKeywordRatesDivideTheStepsOfWER(t *testing.T) {
	r, steps := rand.New(rand.NewPCG(8, 8)), []string{"hits", "substitutions", "deletions", "insertions"}
	wer, bwer, uwer := newMetric(t, "wer", ""), newMetric(t, "bwer", ""), newMetric(t, "uwer", "")
	for _, s := range randomSegments(8, 300) {
		s.Keywords = &metrics.Keywords{List: []string{"a", "b", "c", "ab", "दो"}[r.IntN(5):]}
		a, _ := wer.Align(s)
		want := map[bool]*[4]int64{true: {}, false: {}}
		for _, op := range a.Ops {
			var word string
			if op != metrics.Deletion {
				word, a.Prediction = a.Prediction[0], a.Prediction[1:]
			}
			if op != metrics.Insertion {
				word, a.Reference = a.Reference[0], a.Reference[1:]
			}
			want[slices.Contains(s.Keywords.List, word)][op]++
		}
		listed, others := score(t, bwer, s).Details, score(t, uwer, s).Details
		for op, step := range steps {
			if listed[step] != want[true][op] || others[step] != want[false][op] {
				t.Fatalf("%v has %v and %v, want %v and %v", s, listed, others, want[true], want[false])
			}
		}
	}
}

func TestKeywordsGoThroughTheMetricsSteps(t *testing.T) {
	for _, c := range []struct {
		spec, keywords, reference, prediction string
		want                                  []metrics.KeywordUse
	}{
		{"bwer", "Insulin", "take insulin", "take", nil},
		{"bwer:norm=clean", "Insulin", "take insulin, INSULIN", "take insulin", []metrics.KeywordUse{{Word: "insulin", InReference: 2, Missed: 1}}},
		{"bwer", "insulin", "take it", "take it insulin", []metrics.KeywordUse{{Word: "insulin", Inserted: 1}}},
		{"bwer", "bank of", "out of a bank of", "out off a bank of", []metrics.KeywordUse{{Word: "bank", InReference: 1}, {Word: "of", InReference: 1}}},
		{"bwer:compounds=merge", "metformin", "a metformin", "a met formin", []metrics.KeywordUse{{Word: "metformin", InReference: 1}}},
		{"uwer", "insulin", "insulin", "insulin", nil},
	} {
		s := segment(c.prediction, c.reference)
		s.Keywords = &metrics.Keywords{List: strings.Split(c.keywords, ",")}
		if got := newMetric(t, c.spec, "en").Keywords(s); !slices.Equal(got, c.want) {
			t.Errorf("%s finds %v in %q, want %v", c.spec, got, c.reference, c.want)
		}
	}
}
