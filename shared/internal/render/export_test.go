package render

import (
	"encoding/csv"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tula-eval/tula/shared/internal/eval"
)

// exported returns the table of a leaderboard, of results or of evaluations.
func exported(t *testing.T, format TableFormat, what any) string {
	return written(func(w io.Writer, what any) error {
		switch what := what.(type) {
		case *eval.Leaderboard:
			return ExportLeaderboard(w, format, what)
		case []*eval.Result:
			return ExportResult(w, format, what...)
		}
		systems := what.([]*eval.Evaluation)
		return ExportComparison(t.Context(), w, format, must(eval.Compare(t.Context(), systems...)), false, systems...)
	}, what)
}

func TestTablesOfParts(t *testing.T) {
	systems := inParts(t)
	want := `System,Metric,hi,ta,north (mean),Mean
good,wer,25.00,50.00,25.00,37.50
same,wer,25.00,50.00,25.00,37.50
partial,wer,75.00,,75.00,
good,wer:norm=vistaar,25.00,50.00,25.00,37.50
same,wer:norm=vistaar,25.00,50.00,25.00,37.50
partial,wer:norm=vistaar,75.00,,75.00,
# good is best by wer. Tied with it: same.,,,,,
# Scores are times 100. Computed by Tula VERSION.,,,,,
# Intervals and tests are resampled by segment.,,,,,
# Mean: the unweighted mean over 2 parts. A system that lacks one of them has none.,,,,,
# north (mean): the unweighted mean over hi,,,,,
# wer (lower is better): wer:norm=none,,,,,
# wer:norm=vistaar (lower is better): wer:norm=vistaar:lang=hi in hi,,,,,
# wer:norm=vistaar (lower is better): wer:norm=vistaar:lang=ta in ta,,,,,
`
	if diff := cmp.Diff(strings.Replace(want, "VERSION", eval.Version, 1), exported(t, CSV, systems)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	wantAll(t, exported(t, Markdown, systems), `wer

| System | hi | ta | north (mean) | Mean |
| --- | ---: | ---: | ---: | ---: |
| good | **25.00** | **50.00** | **25.00** | **37.50** |
| same | **25.00** | **50.00** | **25.00** | **37.50** |
| partial | 75.00 | n/a | 75.00 | n/a |
`, "- Bold: the best", "- wer (lower is better): wer:norm=none\n")
	wantAll(t, exported(t, LaTeX, systems), `\begin{tabular}{lrrrr}`, `\multicolumn{5}{c}{wer}`, `same & \textbf{25.00} &`, `partial & 75.00 & n/a & 75.00 & n/a \\`)
	wantAll(t, exported(t, CSV, rank(t, systems)), "System,Rank,Status,Metric,hi,ta,north (mean),Mean,Mean wer:norm=vistaar\n",
		"same,1,complete,wer,25.00,50.00,25.00,37.50,37.50\npartial,,complete,wer,75.00,,75.00,,\n")
}

func TestEachColumnHasItsOwnBest(t *testing.T) {
	var systems []*eval.Evaluation
	for _, prediction := range []string{"abcdefgh x", "x ij"} { // both are named "system"
		systems = append(systems, evaluate(t, "asr", "en", pairs(strings.Split(strings.Repeat("|abcdefgh ij|"+prediction, 12), "|")[1:]...), "wer", "cer"))
	}
	wantAll(t, exported(t, Markdown, systems), "| System | wer | cer |", "| system | **50.00** | **18.18** |\n| system | **50.00** | 72.73 |\n")
	wantNone(t, exported(t, Markdown, []*eval.Result{systems[0].Result}), "**", "Bold")
}

var awkwardNames = []string{
	"=SUM(1,2)", " +1", "-x", "@x", "a;=b", "#1", `[a]_b^c~d\e{f}$g&h%i#j`, "*x*", `<b>|"q"` + "`", "a--b", "é ß ð", "हिंदी", "line\nbreak\x1b", `\input{other}`,
}

func awkwardResults() (results []*eval.Result) {
	for _, name := range awkwardNames {
		scores := eval.Scores{score(name, -0.5)}
		results = append(results, &eval.Result{Identity: eval.Identity{System: name}, Outcome: eval.Outcome{Scores: scores}, Parts: eval.Outcomes{name: {Scores: scores}}})
	}
	return results
}

func TestNamesStayTextInASpreadsheet(t *testing.T) {
	for _, record := range must(csv.NewReader(strings.NewReader(exported(t, CSV, awkwardResults()))).ReadAll()) {
		for _, cell := range record {
			for piece := range strings.SplitSeq(cell, ";") {
				if piece = strings.TrimSpace(piece); piece != "" && piece != "-50.00" && strings.ContainsAny(piece[:1], "=+-@") {
					t.Errorf("%q would be a formula", cell)
				}
			}
		}
	}
	wantAll(t, exported(t, CSV, awkwardResults()), "\nहिंदी,", "\n'#1,")
}

func TestNamesStayTextInMarkdown(t *testing.T) {
	wantAll(t, exported(t, Markdown, awkwardResults()), `| \*x\* |`, `| \<b\>\|"q"`, `| line\\nbreak\\x1b |`)
}

func TestNamesStayTextInLaTeX(t *testing.T) {
	table := exported(t, LaTeX, awkwardResults())
	wantAll(t, table, "\n{[}a]\\_b", "\n{*}x{*} &", `\textbackslash{}input\{other\}`, `\ifdefined\Umathchar{}हिंदी\else`)
	if _, err := exec.LookPath("pdflatex"); err != nil {
		t.Skip("pdflatex is not on PATH, so the table is not compiled")
	}
	dir := t.TempDir()
	document := "\\documentclass{article}\\begin{document}\n" + table + exported(t, LaTeX, inParts(t)) + "\\end{document}\n"
	if err := os.WriteFile(filepath.Join(dir, "table.tex"), []byte(document), 0o600); err != nil {
		t.Fatal(err)
	}
	command := exec.CommandContext(t.Context(), "pdflatex", "-draftmode", "-halt-on-error", "-no-shell-escape", "-interaction=nonstopmode", "table.tex")
	command.Dir = dir
	if out, err := command.CombinedOutput(); err != nil {
		t.Errorf("%v:\n%s", err, out[max(0, len(out)-800):])
	}
}

func TestParseTableFormat(t *testing.T) {
	if _, err := ParseTableFormat("tsv"); err == nil || must(ParseTableFormat("latex")) != LaTeX {
		t.Errorf("tsv gave %v", err)
	}
}
