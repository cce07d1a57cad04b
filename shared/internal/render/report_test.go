package render

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/tula-eval/tula/shared/internal/analysis"
	"github.com/tula-eval/tula/shared/internal/eval"
	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/internal/task"
)

func TestSamples(t *testing.T) {
	for _, task := range task.All() {
		for _, benchmark := range []string{"sample-hi", "sample-ta", "sample-en"} {
			t.Run(task+"/"+benchmark, func(t *testing.T) { checkSample(t, task, benchmark) })
		}
	}
}

func checkSample(t *testing.T, task, benchmark string) {
	systems := sample(t, task, benchmark)
	board := rank(t, systems)
	public := words(written(LeaderboardPage, board))
	for _, e := range systems {
		page := written(Page, e)
		if page != written(Page, e) {
			t.Error("two pages of one evaluation differ")
		}
		shown := words(page)
		wantAll(t, shown, e.Result.System, "24 segments", "Segments by score", "Commonest edits", "Worst segments", e.Result.Inputs.Predictions.SHA256)
		for _, s := range e.Result.Scores {
			if s.Value != nil {
				figures := fmt.Sprintf("%.2f [%.2f, %.2f]", 100**s.Value, 100*s.Interval[0], 100*s.Interval[1])
				wantAll(t, shown, figures+" "+s.Signature)
				wantAll(t, public, figures, s.Signature)
			}
		}
		for _, w := range e.Result.Warnings {
			if w.Code != problem.Unavailable {
				t.Errorf("a sample has a warning: %v", w)
			}
		}
		for _, segment := range e.Parts[0].Corpus.Segments {
			wantNone(t, public, segment.References...)
		}
	}

	// What testdata/README.md says of the two systems.
	if tied := benchmark == "sample-en" && (task == "asr" || task == "transliteration"); tied {
		wantAll(t, public, "1 tied system-a", "1 tied system-b")
	} else {
		wantAll(t, public, "1 system-a", "2 system-b")
	}
}

func TestPageStates(t *testing.T) {
	cause := problem.Errorf(problem.TooLarge, "the job ran out of time")
	page := func(change func(*eval.Evaluation)) string {
		e := evaluate(t, "translation", "en", pairs("a b c d e", "a b c d f"), "chrf")
		change(e)
		return words(written(Page, e))
	}
	running := page(func(e *eval.Evaluation) { e.Result.Status, e.Result.Pending = eval.Running, []string{"bertscore"} })
	wantAll(t, running, "Not finished when this page was made: bertscore", "higher is better", "chrf does not count these word edits")

	wantAll(t, page(func(e *eval.Evaluation) { e.Result.Fail(cause) }), "Failed too_large the job ran out of time", "chrf higher is better")

	refused := page(func(e *eval.Evaluation) { *e = eval.Evaluation{Result: eval.Failure(e.Result.Identity, cause)} })
	wantAll(t, refused, "Failed too_large")
	wantNone(t, refused, "Scores", "Worst segments")

	stored := page(func(e *eval.Evaluation) { e.Parts = nil })
	wantAll(t, stored, "chrf higher is better")
	wantNone(t, stored, "Worst segments")
}

func TestPageOfNullAndPerfectScores(t *testing.T) {
	for _, c := range []struct{ spec, reference, prediction, want string }{
		{"wer", "", "", "undefined for 1 segment"},
		{"wer", "", "a", "wer lower is better n/a"},
		{"bertscore", "a", "b", "bertscore higher is better n/a"},
		{"wer", "a", "a", "wer finds no error in any segment"},
		{"bleu", "a b c d", "a b c d", "bleu finds no error in any segment"},
	} {
		e := evaluate(t, "translation", "en", pairs(c.reference, c.prediction), c.spec)
		page := written(Page, e)
		wantAll(t, words(page), c.want)
		wantNone(t, page+written(LeaderboardPage, rank(t, []*eval.Evaluation{e})), "NaN", "Inf%")
	}
}

func TestHistogram(t *testing.T) {
	ten := "a b c d e f g h i j"
	c := pairs(ten, ten, ten, ten[2:], ten, ten[6:], ten, ten[6:], ten, "", "a", "x y", "", "")
	e := evaluate(t, "asr", "en", c, "wer", "wip")
	for i, want := range []string{
		"0: 1 segment; ≤10: 1 segment; ≤30: 2 segments; ≤100: 1 segment; >100: 1 segment",
		"<10: 2 segments; <80: 2 segments; <100: 1 segment; 100: 1 segment",
	} {
		if h := newHistogram(analysis.NewView(e.Parts[0], e.Columns[i].Spec), nil); h.Summary != want || h.Undefined != 1 {
			t.Errorf("%s: got %q and %d undefined, want %q and 1", h.Spec, h.Summary, h.Undefined, want)
		}
	}
}

func TestAxis(t *testing.T) {
	for want, s := range map[string]eval.Score{
		"20 25 30 35 40: 25.00% 10.00% 95.00%":         score("wer", 0.25, 0.22, 0.39),
		"0 100 200 300 400: 87.50% 0.00% 100.00%":      score("wer", 3.5, 0, 4),
		"-10 -5 0 5 10: 50.00% 0.00% 100.00%":          score("bertscore", 0, -0.1, 0.1),
		"0 0.1: 0.00% 0.00% 0.00%":                     score("wer", 0, 0, 0),
		"87 87.2 87.4 87.6 87.8: 37.50% 12.50% 93.75%": score("bertscore", 0.873, 0.871, 0.8775),
	} {
		a := newAxis([]*eval.Score{&s, nil, {}})
		var labels []string
		for _, tick := range a.Ticks {
			labels = append(labels, tick.Label)
		}
		e := a.scoreCell(&s)
		if got := fmt.Sprintf("%s: %s %s %s", strings.Join(labels, " "), e.Dot, e.From, e.To); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestChecksAreShown(t *testing.T) {
	e := evaluate(t, "asr", "hi", pairs("घर", "", "घर", "ghar", "घर", "घर"), "wer")
	wantAll(t, written(Table, e.Result), "predictions to check: 1 empty, 1 in another script\n")
	wantAll(t, words(written(Page, e)), "Predictions to check: 1 empty (row 1 ), 1 in another script (row 2 ).", "Scores Tula "+eval.Version)
	clean := evaluate(t, "asr", "hi", pairs("घर", "घर"), "wer")
	wantNone(t, written(Table, clean.Result)+written(Page, clean), "to check")
}

func TestAReplacementCharacterIsTracedToItsFile(t *testing.T) {
	e := evaluate(t, "asr", "hi", pairs("घर चलो", "घर चल\ufffd"), "wer")
	wantAll(t, words(written(Page, e)), "(U+FFFD) comes from the file of predictions", "U+FFFD comes from the file 1")
	wantAll(t, alignments(e, 80, false), "(U+FFFD) comes from the file of predictions")
}

// Each case gives the reference's columns. Brackets hold those that are laid out against the language.
func TestWordsThatRunTheOtherWayKeepTheirOrder(t *testing.T) {
	for _, c := range []struct{ language, reference, prediction, want string }{
		{"ur", "یہ New York Times ہے", "یہ New York Time ہے", "یہ [New|York|Times] ہے"},
		{"ur", "یہ iPhone 15 Pro ہے", "یہ iPhone پندرہ Pro ہے", "یہ [iPhone|15|Pro] ہے"},
		{"ur", "یہ فون پندرہ پرو ہے", "یہ iPhone 15 Pro ہے", "یہ|فون پندرہ پرو|ہے"},
		{"ur", "Windows 11 - اور 5 ہے", "Windows 10 - اور 5 ہے", "[Windows|11] -|اور|5|ہے"},
		{"ur", "New York ہے", "New کا York ہے", "[New||York] ہے"},
		{"ur", "Google نے", "Google Pixel نے", "[Google|] نے"},
		{"ur", "Google نے", "Google ne", "[Google] نے"},
		{"ur", "New York میں", "نیو یارک میں", "[New York] میں"},
		{"ur", "نیو یارک میں", "New York میں", "نیو یارک|میں"},
		{"hi", "यह नई किताब है", "यह نئی کتاب है", "यह|नई किताब|है"},
		{"hi", "यह New York है", "यह New Yolk है", "यह|New|York|है"},
	} {
		got := shownOf(firstAlignment(evaluate(t, "asr", c.language, pairs(c.reference, c.prediction), "wer")).Stretches(), 0, func(s stretch) string {
			text := strings.Join(shownOf(s.Columns, 0, func(c column) string { return plain(c.Reference) }), "|")
			if s.Opposite {
				return "[" + text + "]"
			}
			return text
		})
		if strings.Join(got, " ") != c.want {
			t.Errorf("%v: got %q", c, got)
		}
	}
}

func TestAFailedWriteIsReported(t *testing.T) {
	reader, closed := io.Pipe()
	reader.Close()
	e := evaluate(t, "asr", "en", pairs("a", "b"))
	for i, err := range []error{Page(closed, e), Table(closed, e.Result), Alignments(closed, e, 0, false)} {
		if !errors.Is(err, io.ErrClosedPipe) {
			t.Errorf("writer %d: got %v", i, err)
		}
	}
}
