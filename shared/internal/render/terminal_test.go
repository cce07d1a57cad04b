package render

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tula-eval/tula/shared/internal/eval"
	"github.com/tula-eval/tula/shared/internal/problem"
)

func score(spec string, value float64, interval ...float64) eval.Score {
	s := eval.Score{Spec: spec, Value: &value, Signature: spec + ":x=1", HigherIsBetter: spec != "wer"}
	if interval != nil {
		s.Interval = (*eval.Interval)(interval)
	}
	return s
}

// plainResult returns the result of a benchmark that has no parts.
func plainResult(system string, o eval.Outcome) *eval.Result {
	return &eval.Result{Identity: eval.Identity{System: system}, Primary: "wer", Outcome: o, Parts: eval.Outcomes{"": o}}
}

func comparisonText(c *eval.Comparison, sorted bool) string {
	return written(func(w io.Writer, c *eval.Comparison) error { return ComparisonTable(w, c, sorted) }, c)
}

func TestTable(t *testing.T) {
	wer := score("wer", 1.23456, 0.9, 1.5)
	wer.Details = map[string]any{"insertions": 4, "hits": int64(1_000_000), "zeta": []float64{0.5, 1.0 / 3}, "deletions": 3}
	r := &eval.Result{
		Format: eval.Format, Identity: eval.Identity{Task: "asr", Benchmark: "bench", System: "a.txt"}, Status: eval.Running,
		Primary: "wer", Pending: []string{"bertscore"},
	}
	r.Outcome = eval.Outcome{
		Extent: eval.Extent{Language: "hi", Segments: 1200, ReferenceCount: 2, Resampling: eval.Resampling{ResampledBy: "speaker", Units: 40}},
		Scores: eval.Scores{{Spec: "ter", Signature: "ter:x=1"}, wer},
		Groups: map[string]map[string]eval.Group{"speaker": {
			"spk10": {Segments: 1, Scores: eval.Scores{score("wer", 0.5, 0.25, 0.75)}},
			"spk2":  {Segments: 2, Scores: eval.Scores{score("wer", 0)}},
			"":      {Segments: 3},
			"हिंदी": {Segments: 4, Scores: eval.Scores{score("wer", 1), score("ter", 0.1)}},
			"中文":    {Segments: 5},
		}},
		Warnings: []problem.Warning{problem.Warnf(problem.UndefinedScore, "ter is undefined")},
	}
	r.Parts = eval.Outcomes{"": r.Outcome}
	want := `a.txt: asr/bench, language hi, 1,200 segments, up to 2 references, resampled by speaker (40 units)

Metric       Score     95% interval  Better  Signature
wer         123.46  [90.00, 150.00]  lower   wer:x=1
ter            n/a                   lower   ter:x=1
bertscore  pending

Metric  Details
wer     hits 1000000, deletions 3, insertions 4, zeta 0.5 / 0.3333

speaker  Segments     wer    95% interval    ter
(empty)         3     n/a                    n/a
spk2            2    0.00                    n/a
spk10           1   50.00  [25.00, 75.00]    n/a
हिंदी            4  100.00                  10.00
中文            5     n/a                    n/a

warning (undefined_score): ter is undefined
`
	for how, r := range map[string]*eval.Result{"fresh": r, "stored": must(eval.ParseResult(r.JSON()))} {
		if diff := cmp.Diff(want, written(Table, r)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", how, diff)
		}
	}
}

func TestTableOfFailure(t *testing.T) {
	r := eval.Failure(eval.Identity{Task: "ocr", System: "a.txt"}, problem.Errorf(problem.BadEncoding, "line 2 is not UTF-8"))
	if got, want := written(Table, r), "a.txt: ocr, Tula "+eval.Version+"\n\nfailed (bad_encoding): line 2 is not UTF-8\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestTableWithoutIntervalsHasNoSuchColumn(t *testing.T) {
	got := written(Table, plainResult("", eval.Outcome{Scores: eval.Scores{score("bleu", 0.273)}}))
	wantAll(t, got, "bleu    27.30  higher  bleu:x=1")
	wantNone(t, got, "interval")
}

func TestTableKeepsTheLargestGroups(t *testing.T) {
	groups := map[string]eval.Group{}
	for i := range maxGroups + 3 {
		groups[fmt.Sprintf("g%d", i)] = eval.Group{Segments: i + 1}
	}
	got := written(Table, plainResult("", eval.Outcome{Groups: map[string]map[string]eval.Group{"field": groups}}))
	wantAll(t, got, "\ng3 ", "\ng202 ", "Left out: 3 smaller groups")
	wantNone(t, got, "\ng2 ")
}

func TestComparisonTable(t *testing.T) {
	system := func(name string, wer, bleu, p float64) *eval.Result {
		scores := eval.Scores{score("wer", wer), score("bleu", bleu)}
		for i, s := range scores {
			scores[i].Delta, scores[i].PValue = new(*s.Value-0.3), &p
		}
		return plainResult(name, eval.Outcome{
			Extent: eval.Extent{Segments: 9, ReferenceCount: 1}, Scores: scores,
			Groups: map[string]map[string]eval.Group{"gender": {"female": {Segments: 9, Scores: eval.Scores{score("wer", wer/2)}}}},
		})
	}
	c := &eval.Comparison{Task: "asr", Primary: "wer", Best: "down", Systems: []*eval.Result{
		system("base", 0.3, 0.3, 0), system("up", 0.4, 0.4, 0.001), system("down", 0.2, 0.2, 0.049), system("near", 0.29, 0.31, 0.05),
	}}
	c.Systems[3].Scores[1] = eval.Score{Spec: "bleu"}
	c.Systems[1].Warnings = []problem.Warning{problem.Warnf(problem.RowsShifted, "see row 3")}
	want := `asr, 9 segments, 1 reference

down is best by wer, and no other system is tied with it.

wer (lower is better), signature wer:x=1
System  Score  Difference  p-value  Verdict
base    30.00                       baseline
up      40.00      +10.00   0.0010  worse
down    20.00      -10.00   0.0490  better
near    29.00       -1.00   0.0500  too close to call

bleu (higher is better), signature bleu:x=1
System  Score  Difference  p-value  Verdict
base    30.00                       baseline
up      40.00      +10.00   0.0010  better
down    20.00      -10.00   0.0490  worse
near      n/a                       not tested

A difference counts where p < 0.05 in a paired test against the baseline.

wer by gender
gender  Segments   base     up   down   near
female         9  15.00  20.00  10.00  14.50

up: warning (rows_shifted): see row 3
`
	if diff := cmp.Diff(want, comparisonText(c, false)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	wantAll(t, comparisonText(c, true), `
down    20.00      -10.00   0.0490  better
near    29.00       -1.00   0.0500  too close to call
base    30.00                       baseline
up      40.00      +10.00   0.0010  worse
`)
}

func TestPrintable(t *testing.T) {
	for in, want := range map[string]string{
		"plain क्\u200dष \ufffd": "plain क्\u200dष \ufffd",
		"\x1b[2J\a":              `\x1b[2J\a`,
		"a\r\nb\t":               `a\r\nb\t`,
		"\u009b31m\x7f":          `\u009b31m\x7f`,
		"\x9b\xff\ufffd":         `\x9b\xff` + "\ufffd",
		"\u202etxt\u2066\u2028":  `\u202etxt\u2066\u2028`,
	} {
		if got := Printable(in); got != want {
			t.Errorf("Printable(%q) = %q, want %q", in, got, want)
		}
	}
}

func TestClipCutsBetweenCodePoints(t *testing.T) {
	if got := clip(strings.Repeat("क", 5), 7); got != "कक…" {
		t.Errorf("got %q", got)
	}
}

func TestDisplayWidth(t *testing.T) {
	for s, want := range map[string]int{"abc": 3, "हिंदी": 4, "தமிழ்": 4, "中文": 4, "e\u0301": 1, "क्\u200dष": 2, "": 0} {
		if got := displayWidth(s); got != want {
			t.Errorf("displayWidth(%q) = %d, want %d", s, got, want)
		}
	}
}
