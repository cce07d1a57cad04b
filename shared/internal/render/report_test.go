package render

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/tula-eval/tula/shared/internal/analysis"
	"github.com/tula-eval/tula/shared/internal/eval"
	"github.com/tula-eval/tula/shared/internal/input"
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
	wantAll(t, words(written(Page, e)), "Predictions to check: 1 empty (row 1), 1 in another script (row 2).", "Scores Tula "+eval.Version)
	wantNone(t, written(func(w io.Writer, s *Site) error { return s.Report(w, e, "") }, &Site{}), "check=")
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

func TestPagesOfABenchmarkInParts(t *testing.T) {
	systems := inParts(t)
	report := written(Page, systems[0])
	wantAll(t, words(report), "Each score is the unweighted mean over 2 parts", "north (1 part) 12 25.00", "Part ta language ta 12 segments", "wer:norm=vistaar:lang=ta")
	wantAll(t, report, `<a href="#ta-part">`, `id="ta-part"`, `id="ta-row-1"`, `<div class="alignment" lang="ta"`, `<div class="alignment" lang="hi"`)
	wantAll(t, words(written(Page, systems[2])), "There are no predictions for ta.")
	wantAll(t, words(written(LeaderboardPage, rank(t, systems))), "Ranked by mean wer", "System Mean north (mean) hi ta good Weakest: ta 37.5 25.0 25.0 50.0",
		"partial – 75.0 75.0 –", "ranked only in the parts that it has")
	wantAll(t, words(comparisonOf(t, systems[1:])), "2 parts 24 segments", "no overall score that can be tested",
		"hi 12 25.00 [25.00, 25.00] 75.00 [75.00, 75.00] A by 50.00 p = 0.00", "hi Row 1 A gains 4.167 in this part")

	e := systems[0]
	e.Parts, e.Result.Parts["ta"] = e.Parts[:1], eval.Outcome{Error: problem.Errorf(problem.BadFormat, "%s is not JSON", problem.Quote("{a", problem.Secret))}
	wantAll(t, words(written(Page, e)), `Part ta Failed bad_format "{a" is not JSON`, "Part hi")
}

func TestThePrimaryScoreLeadsAndJudges(t *testing.T) {
	e := evaluate(t, "asr", "en", pairs("Go home.", "go home", "a b c", "a b d"))
	wantAll(t, words(written(Page, e)), "Signature and details wer:norm=clean primary, lower is better 20.00", "wer:norm=clean finds errors in 1 of 2 segments")
}

func TestForgivenWordsAreMarked(t *testing.T) {
	wantAll(t, written(Page, evaluate(t, "asr", "en", pairs("Go home now.", "go home then"), "wer:norm=clean")),
		`<p><mark class="forgiven" title="Written: Go">go</mark></p><p><mark class="forgiven" title="Written: go">go</mark></p></div><div class="column"><p>home</p>`)
}

// longCorpus has 60 short segments with an error, one without, and one of 3,000 words that are all wrong.
func longCorpus() *input.Corpus {
	c := pairs(append(slices.Repeat([]string{"a b", "a c"}, 60), "right", "right", strings.Repeat("word ", 2999)+"last", strings.Repeat("ward ", 2999)+"lest")...)
	for i := range c.Segments {
		c.IDs = append(c.IDs, fmt.Sprint("1089-", 1000+i))
	}
	return c
}

func TestAWholePageLeavesNothingOut(t *testing.T) {
	e := evaluate(t, "asr", "en", longCorpus(), "wer")
	wantAll(t, words(written(Page, e)), "Left out: the other 11", "--whole", "with 2,800 more edits", "all after the first 6,000 bytes")
	perfect := longCorpus()
	for i, s := range perfect.Segments {
		perfect.Segments[i].Predictions = s.References
	}
	for _, page := range []string{
		written(WholePage, e),
		written(func(w io.Writer, b *eval.Evaluation) error { return WholeComparisonPage(t.Context(), w, e, b) }, evaluate(t, "asr", "en", perfect, "wer")),
	} {
		wantNone(t, page, "Left out", "…")
		for row := range 62 {
			wantAll(t, page, fmt.Sprintf(`<article id="row-%d">`, row+1))
		}
		wantAll(t, page, "ward lest")
	}
}

func TestAnyRowsAreAlignedInFull(t *testing.T) {
	e := evaluate(t, "asr", "en", longCorpus(), "wer")
	rows := func(e *eval.Evaluation, items string) (string, error) {
		var out strings.Builder
		err := AlignedRows(&out, e, strings.Split(items, ","), 0, false)
		return out.String(), err
	}
	for items, want := range map[string]int{"all": 62, "61": 1, "3,7-9": 4, "1089-1002": 1} {
		if got := strings.Count(must(rows(e, items)), "\nRow "); got != want {
			t.Errorf("%s gives %d rows, want %d", items, got, want)
		}
	}
	if got := must(rows(e, "62")); strings.Count(got, "ward") != 2999 || !strings.Contains(got, "lest") {
		t.Errorf("row 62 is cut: %.200s", got)
	}
	for _, items := range []string{"0", "63", "9-7", "1,nothing", "hi:1", ""} {
		if _, err := rows(e, items); problem.As(err) == nil {
			t.Errorf("%q: got %v", items, err)
		}
	}
	inTamil := must(rows(inParts(t)[0], "ta:2"))
	wantAll(t, inTamil, "-- Part ta --", "Row 2:")
	wantNone(t, inTamil, "Part hi")
}

func TestPagesSayWhatChangedTheTextAndWhatWasResampled(t *testing.T) {
	var references, predictions strings.Builder
	for i := range 24 {
		fmt.Fprintf(&references, `{"text": "go home now", "speaker": "s%d", "set": "%d"}`+"\n", i/2, i/22)
		predictions.WriteString([...]string{"Answer: go home</s>\n", "Answer: go now\n"}[i%2])
	}
	files := fstest.MapFS{
		"bench/benchmark.json": {Data: []byte(`{"strip": ["tokens"], "extract": "Answer: (.*)", "where": ["set=0"]}`)},
		"bench/ref.jsonl":      {Data: []byte(references.String())}, "a.txt": {Data: []byte(predictions.String())}, "b.txt": {Data: []byte(predictions.String())},
	}
	systems := scoreFiles(t, files, "asr", "bench", "a.txt", "b.txt")
	for _, page := range []string{written(Page, systems[0]), comparisonOf(t, systems)} {
		wantAll(t, words(page), "resampled by speaker (11 units)", "only where set=0 (2 rows left out)", "strip tokens changed 11 rows", "extract changed 22 rows")
	}
	wantAll(t, words(written(LeaderboardPage, rank(t, systems))), "resampled by speaker (11 units)")
}
