package render

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tula-eval/tula/shared/internal/analysis"
	"github.com/tula-eval/tula/shared/internal/input"
	"github.com/tula-eval/tula/shared/internal/lang/text"
	"github.com/tula-eval/tula/shared/metrics"
)

func TestAlignments(t *testing.T) {
	e := evaluate(t, "asr", "hi", pairs("सब ठीक", "सब ठीक", "a b c d", "a x c d", "मैं कल घर जाऊँगा", "मैं घर जाऊँगा जी"), "wer")
	want := `wer finds errors in 2 of 3 segments. Those that cost the score most come first.
These are the word edits that wer counted, on the text as it compared it.
S substituted, D deleted, I inserted, * looks the same but has other code points.

Row 3: wer 50.00 (1 deletion, 1 insertion)
  reference   मैं कल घर जाऊँगा --
  prediction  मैं -- घर जाऊँगा जी
                D           I

Row 2: wer 25.00 (1 substitution)
  reference   a b c d
  prediction  a x c d
                S

Commonest of 1 substitution
Count  Reference  Prediction
    1  b          x

Commonest of 1 deletion
Count  Reference
    1  कल

Commonest of 1 insertion
Count  Prediction
    1  जी
`
	if diff := cmp.Diff(want, alignments(e, 80, false)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	coloured := alignments(e, 80, true)
	wantAll(t, coloured, "\x1b[4;31mकल\x1b[0m")
	if got := regexp.MustCompile("\x1b\\[[0-9;]*m").ReplaceAllString(coloured, ""); got != want {
		t.Errorf("colour changes the layout:\n%s", got)
	}
}

func TestAlignmentsWrap(t *testing.T) {
	e := evaluate(t, "asr", "hi", pairs(strings.Repeat("किताब में ", 20), strings.Repeat("किताबें में ", 20)), "wer")
	got := alignments(e, 40, false)
	for line := range strings.Lines(got) {
		if strings.HasPrefix(line, "  ") && displayWidth(strings.TrimSpace(line))+2 > 40 {
			t.Errorf("too wide: %q", line)
		}
	}
	if n := strings.Count(got, "किताबें"); n != 21 { // once more among the commonest
		t.Errorf("the word is there %d times in:\n%s", n, got)
	}
}

// marked writes a segment's columns as reference/prediction, with marks in brackets.
func marked(t *testing.T, spec, reference, prediction string) string {
	side := func(pieces []piece) (s string) {
		for _, p := range pieces {
			if p.Mark != "" && p.Mark != forgivenMark {
				p.Text = "[" + p.Text + "]"
			}
			s += p.Text
		}
		return s
	}
	var columns []string
	for _, c := range firstAlignment(evaluate(t, "ocr", "", pairs(reference, prediction), spec)).Columns {
		columns = append(columns, strings.TrimSpace(side(c.Reference)+"/"+side(c.Prediction)+" "+c.Letters()))
	}
	return strings.Join(columns, " | ")
}

func TestMarksFallOnWholeGraphemes(t *testing.T) {
	for _, c := range []struct{ spec, reference, prediction, want string }{
		{"cer", "रक्षा में", "रक्शा मे", "र[क्षा]/र[क्शा] S | [में]/[मे] D"},
		{"cer", "कमल", "कामल", "[क]मल/[का]मल I"},
		{"cer", "वर्षा", "वरषा", "व[र्षा]/व[रषा] D"},
		{"cer:unit=grapheme", "रक्षा", "रशा", "र[क्षा]/र[शा] S"},
		{"cer", "பள்ளி", "பல்லி", "ப[ள்ளி]/ப[ல்லி] S×2"},
		{"cer", "லக்ஷம்", "லக்சம்", "ல[க்ஷ]ம்/ல[க்ச]ம் S"},
		{"cer", "ಅಕ್ಷರ", "ಅಕ್ಸರ", "ಅ[ಕ್ಷ]ರ/ಅ[ಕ್ಸ]ರ S"},
		{"cer", "ਪ੍ਰੇਮ", "ਪ੍ਰਮ", "[ਪ੍ਰੇ]ਮ/[ਪ੍ਰ]ਮ D"},
		{"cer", "کتاب", "کباب", "ک[ت]اب/ک[ب]اب S"},
		{"cer", "के लिए", "केलिए", "के[␣]लिए/केलिए D"},
		{"cer", "a\u200bb", "ab", "a[U+200B]b/ab D"},
		{"wer", "\u095bरा", "ज\u093cरा", "[\u095bरा]/[ज\u093cरा] S*"},
		{"wer:norm=clean", "The dog, too", "the cat too", "the/the | [dog]/[cat] S | too/too"},
	} {
		if got := marked(t, c.spec, c.reference, c.prediction); got != c.want {
			t.Errorf("%s of %q and %q: got %q, want %q", c.spec, c.reference, c.prediction, got, c.want)
		}
	}
}

func TestBlocksCoverBothTextsAndEndAtGraphemes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	alphabet := []rune("कषर्ािं \u200da\u0301")
	draw := func() string {
		runes := make([]rune, random.IntN(12))
		for i := range runes {
			runes[i] = alphabet[random.IntN(len(alphabet))]
		}
		return text.Trim(string(runes))
	}
	cer := must(metrics.New("cer", ""))
	for range 3000 {
		reference, prediction := draw(), draw()
		a, _ := cer.Align(metrics.Segment{References: []string{reference}, Predictions: []string{prediction}})
		var above, below []string
		ops := 0
		for b := range graphemeBlocks(a) {
			above, below = text.Graphemes(above, b.reference), text.Graphemes(below, b.prediction)
			ops += b.counts.errors() + b.counts[metrics.Hit]
		}
		if !slices.Equal(above, text.Graphemes(nil, reference)) || !slices.Equal(below, text.Graphemes(nil, prediction)) || ops != len(a.Ops) {
			t.Fatalf("%q and %q became %q and %q, with %d of %d ops", reference, prediction, above, below, ops, len(a.Ops))
		}
	}
}

func TestEditsAreTheOnesCounted(t *testing.T) {
	for _, task := range []string{"asr", "ocr", "transliteration"} {
		for _, benchmark := range []string{"sample-hi", "sample-ta", "sample-en"} {
			e := sample(t, task, benchmark)[1]
			s := errorsOf(e)
			if task == "transliteration" {
				s = newErrorSection(analysis.NewView(e.Parts[0], "cer"), quoter{left: analysis.Effort}, 1)
			}
			var drawn opCounts
			for _, x := range s.Examples {
				for _, stretch := range x.Output.Alignments.Items[0].Stretches() {
					for _, c := range stretch.Columns {
						drawn.add(c.counts)
					}
				}
			}
			for _, list := range s.Edits {
				counted := e.Result.Scores.Find(s.Spec).Details[list.Noun+"s"]
				if counted != int64(list.Total) || counted != int64(drawn[list.op]) {
					t.Errorf("%s/%s: %s counted %v %ss; %d are listed and %d drawn", task, benchmark, s.Spec, counted, list.Noun, list.Total, drawn[list.op])
				}
			}
		}
	}
}

func TestWordsHeardInSilenceAreShown(t *testing.T) {
	got := alignments(evaluate(t, "asr", "en", pairs("", "", "", "thank you", "a b", "a b"), "wer"), 0, false)
	wantAll(t, got, "1 of 3 segments", "Row 2: wer n/a (2 insertions)")
}

func TestSeveralReferencesAndCandidates(t *testing.T) {
	c := &input.Corpus{ReferenceCount: 2, IDs: []string{"w1"}, Sources: []string{"दिल्ली"}, Segments: []metrics.Segment{
		{References: []string{"delhi", "dilli"}, Predictions: []string{"dilly", "delhi "}},
	}}
	e := evaluate(t, "transliteration", "en", c, "cer")
	wantAll(t, alignments(e, 0, false), `Row 1, id w1: cer 20.00 (1 substitution)
  source      दिल्ली
  accepted 1  delhi
  accepted 2  dilli
  rank 1      dilly
  rank 2      delhi   (right)
  reference   dill[i]
  prediction  dill[y]
`)
	wantAll(t, words(written(Page, e)), "Source दिल्ली References delhi dilli Predictions dilly delhi ✓ right dilli dilly S")
}

func TestALatticeShowsTheSpellingThatCounted(t *testing.T) {
	c := &input.Corpus{ReferenceCount: 1, Segments: []metrics.Segment{{
		References:  []string{"all right then go"},
		Lattice:     [][]string{{"all right", "alright"}, {"then", ""}, {"go"}},
		Predictions: []string{"alright no"},
	}}}
	wantAll(t, alignments(evaluate(t, "asr", "en", c, "oiwer"), 0, false), "that oiwer counted", "reference   alright go\n  prediction  alright no\n")
}

func TestEditsThatCannotBeSeenAreSpeltOut(t *testing.T) {
	wantAll(t, alignments(evaluate(t, "asr", "hi", pairs("\u095bरा", "ज\u093cरा", "क्\u200dष", "क्ष"), "wer"), 0, false),
		"U+095B became U+091C U+093C", "U+200D became nothing")
	wantAll(t, alignments(evaluate(t, "ocr", "hi", pairs("हैं", "है", "क्\u200dष", "क्ष"), "cer"), 0, false), "1  ◌ं\n", "1  U+200D\n")
}

func TestLongSegmentsAreAbridged(t *testing.T) {
	filler := strings.Repeat("a ", 300)
	got := alignments(evaluate(t, "asr", "en", pairs(filler+"b "+filler, filler+"c "+filler), "wer"), 0, false)
	wantAll(t, got, "… a a a b a a a …", "Left out: the words at each “…”.")

	got = alignments(evaluate(t, "asr", "en", pairs(filler, ""), "wer"), 0, false)
	wantAll(t, got, "(300 deletions)", "Left out: the end of the segment, with 100 more edits")

	got = alignments(evaluate(t, "asr", "en", pairs("x y", "x "+filler+"y"), "wer"), 0, false)
	wantAll(t, got, `(300 insertions)
  reference   x - - - - - - - - …     - - - y
  prediction  x a a a a a a a a …     a a a y
                I I I I I I I I I×289 I I I
              Left out: the words at each “…”.
`)
}
