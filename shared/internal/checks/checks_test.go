package checks

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/tula-eval/tula/shared/internal/lang/text"
	"github.com/tula-eval/tula/shared/internal/lang/texttest"
)

func TestCountsAreExactBelowTheWarnings(t *testing.T) {
	references := texttest.MadeUp(1, 3000, 3)
	predictions := texttest.Garbled(1, references, 0.5)
	limit := 3*utf8.RuneCountInString(references[7]) + 20
	predictions[5], predictions[6] = "", "words"
	predictions[7], references[8], predictions[8] = strings.Repeat("ढ", limit+1), references[7], strings.Repeat("ढ", limit)
	c := corpusOf(references, predictions)
	c.Sources = slices.Repeat([]string{"words"}, 3000)
	if counts, warnings := Run(c, text.Language{}); counts != (Counts{1, 1, 1, 1}) || warnings != nil {
		t.Errorf("got %+v and %v", counts, warnings)
	}
}

func TestPreambles(t *testing.T) {
	for _, test := range []struct {
		prefix           string
		every            int
		inReferencesToo  bool
		want, mentioning string
	}{
		{"यह रहा आपका अनुवाद ", 10, false, "shared_preamble", `"यह रहा आपका"`},
		{"अनुवाद: ", 10, false, "shared_preamble", `"अनुवाद:"`},
		{"<2hi> ", 1, false, "shared_preamble", "400 of 400"},
		{"तो ", 2, false, "shared_preamble", `"तो"`},
		{"तो ", 10, false, "", ""},
		{"यह रहा आपका अनुवाद ", 40, false, "", ""},
		{"यह रहा आपका अनुवाद ", 1, true, "", ""},
	} {
		references := texttest.MadeUp(1, 400, 8)
		predictions := texttest.Garbled(1, references, 0.3)
		for i := 0; i < len(references); i += test.every {
			if predictions[i] = test.prefix + predictions[i]; test.inReferencesToo {
				references[i] = test.prefix + references[i]
			}
		}
		if got := inspect(corpusOf(references, predictions)); codes(got) != test.want || got != nil && !strings.Contains(got[0].Message, test.mentioning) {
			t.Errorf("%+v: got %v", test, got)
		}
	}
}

func TestTheReferencesScripts(t *testing.T) {
	hindi := texttest.MadeUp(1, 100, 4)
	with := func(n int, other string) []string { return slices.Concat(hindi[n:], slices.Repeat([]string{other}, n)) }
	for name, test := range map[string]struct {
		language   string
		references []string
		want       string
	}{
		"right":          {"mr", hindi, ""},
		"wrong":          {"ta", hindi, "language_mismatch"},
		"romanised":      {"hi-Latn", with(100, "ghar gaya"), ""},
		"Chinese":        {"zh", with(100, "他回家了"), ""},
		"some addresses": {"hi", with(10, "www.example.org"), ""},
		"some Tamil":     {"", with(10, "அவர் வந்தார்"), "mixed_languages"},
		"much English":   {"hi", with(50, "He went home"), "mixed_languages"},
	} {
		language, _ := text.ParseLanguage(test.language)
		if _, got := Run(corpusOf(test.references, texttest.Garbled(1, test.references, 0.1)), language); codes(got) != test.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
