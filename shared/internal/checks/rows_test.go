package checks

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tula-eval/tula/shared/internal/lang/texttest"
	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/metrics"
)

func TestWarningsStartAtFivePercentAndFiveRows(t *testing.T) {
	for _, n := range []int{6, 40, 2000} {
		least := map[int]int{6: 4, 40: 5, 2000: 100}[n]
		references := texttest.MadeUp(1, n, 3)
		good, sources := texttest.Garbled(1, references, 0.5), texttest.Garbled(2, references, 1)
		for i := range sources {
			sources[i] += " स्रोत"
		}
		for code, bad := range map[string][]string{
			"empty_predictions":    slices.Repeat([]string{" \u00a0"}, n),
			"script_mismatch":      slices.Repeat([]string{"words"}, n),
			"copies_source":        sources,
			"overlong_predictions": slices.Repeat([]string{strings.Repeat("ढ", 100)}, n),
		} {
			for count, want := range map[int]string{least - 1: "", least: code} {
				c := corpusOf(references, slices.Concat(good[:n-count], bad[n-count:]))
				c.Sources = sources
				got := inspect(c)
				if codes(got) != want || want != "" && !strings.HasPrefix(got[0].Message, fmt.Sprintf("%d of %d ", count, n)) {
					t.Errorf("%s in %d of %d: got %v", code, count, n, got)
				}
			}
		}
	}
}

func TestWarningsInSmallCases(t *testing.T) {
	for name, test := range map[string]struct{ references, predictions, sources, want string }{
		"identical":                {"a|b", "a |b", "", "identical_to_references"},
		"all but one identical":    {"a|b|c", "a|b|d", "", ""},
		"silence rightly empty":    {"||a", "||b", "", ""},
		"numbers have no script":   {"एक|दो", "1|2", "", ""},
		"empty rows match":         {"एक|दो|तीन|चार", "one|two||", "", ""},
		"a name stays as it is":    {"NASA|ISRO|x", "NASA|ISRO|y", "NASA|ISRO|z", ""},
		"source in another script": {"एक|दो", "one|two", "one|two", "script_mismatch copies_source"},
	} {
		c := corpusOf(strings.Split(test.references, "|"), strings.Split(test.predictions, "|"))
		if test.sources != "" {
			c.Sources = strings.Split(test.sources, "|")
		}
		if got := inspect(c); codes(got) != test.want {
			t.Errorf("%s: got %v, want %q", name, got, test.want)
		}
	}
}

func TestAnyReferenceMayGiveTheScript(t *testing.T) {
	c := corpusOf([]string{"एक"}, []string{"ek"})
	c.Segments[0].References = []string{"एक", "eka"}
	if got := inspect(c); got != nil {
		t.Errorf("got %v", got)
	}
}

func TestTurnsWithoutWordsAreNotIdentical(t *testing.T) {
	c := corpusOf([]string{""}, []string{""})
	c.Segments[0].Conversation = &metrics.Conversation{Reference: []metrics.Turn{{Speaker: "A"}}, Prediction: []metrics.Turn{{Speaker: "B"}}}
	if got := inspect(c); got != nil {
		t.Errorf("got %v", got)
	}
}

func TestOnlyMaintainersSeeAnID(t *testing.T) {
	c := corpusOf([]string{"a secret"}, []string{""})
	c.IDs = []string{"a secret"}
	got := inspect(c)[0]
	if strings.Contains(got.Message, "secret") || !strings.Contains(got.Message, "at row 1;") || !strings.Contains(got.For(problem.Maintainer).Message, `row 1 (id "a secret")`) {
		t.Errorf("got %v and %v", got, got.For(problem.Maintainer))
	}
}
