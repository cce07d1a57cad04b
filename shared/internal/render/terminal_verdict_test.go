package render

import (
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/tula-eval/tula/shared/internal/eval"
)

// rowsWrong scores systems on n rows of one word, in the domains news and talk by turns.
// System number i gets its first wrong[i] rows wrong.
func rowsWrong(t *testing.T, settings string, n int, wrong ...int) []*eval.Evaluation {
	var references strings.Builder
	for row := range n {
		fmt.Fprintf(&references, `{"reference": "word%d", "domain": %q}`+"\n", row, []string{"news", "talk"}[row%2])
	}
	files := fstest.MapFS{"bench/benchmark.json": {Data: []byte(settings)}, "bench/ref.jsonl": {Data: []byte(references.String())}}
	var names []string
	for i, errors := range wrong {
		var lines strings.Builder
		for row := range n {
			fmt.Fprintf(&lines, "word%d%s\n", row, strings.Repeat("x", min(1, max(0, errors-row))))
		}
		names = append(names, fmt.Sprint("s", i))
		files[names[i]] = &fstest.MapFile{Data: []byte(lines.String())}
	}
	return scoreFiles(t, files, "asr", "bench", names...)
}

func TestTooFewIsSaidInEveryTable(t *testing.T) {
	systems := rowsWrong(t, `{"metrics": ["wer"]}`, 5, 0, 5)
	c, board := must(eval.Compare(t.Context(), systems...)), rank(t, systems)
	for name, shown := range map[string]string{
		"terminal": comparisonText(c, false), "csv": exported(t, CSV, systems), "markdown": exported(t, Markdown, systems),
		"latex": exported(t, LaTeX, systems), "leaderboard": exported(t, CSV, board), "leaderboard in markdown": exported(t, Markdown, board),
		"verdict": fmt.Sprint(comparisonVerdict(c)), "leaderboard's verdict": fmt.Sprint(leaderboardVerdict(board)),
	} {
		t.Run(name, func(t *testing.T) {
			wantAll(t, shown, "too few")
			wantNone(t, shown, "too close", "Tied with", "share the first", "**", "textbf", "Bold")
		})
	}
}

func TestGroupsAreColumns(t *testing.T) {
	systems := rowsWrong(t, `{"metrics": ["wer"], "by": ["domain"]}`, 20, 9, 1)
	wantAll(t, exported(t, Markdown, systems), "| System | news | talk | All |", "| s0 | 50.00 | 40.00 | 45.00 |\n| s1 | 10.00 | 0.00 | **5.00** |\n")
	wantAll(t, exported(t, CSV, []*eval.Result{systems[0].Result}), "System,Metric,news,talk,All\ns0,wer,50.00,40.00,45.00\n")
}

func TestASortedTableLeadsWithThePrimaryAndNamesTheBest(t *testing.T) {
	systems := rowsWrong(t, `{"metrics": ["cer", "wer"], "primary": "wer"}`, 20, 12, 2, 1)
	c := must(eval.Compare(t.Context(), systems...))
	table := written(func(w io.Writer, c *eval.Comparison) error {
		return ExportComparison(t.Context(), w, CSV, c, true, systems...)
	}, c)
	wantAll(t, table, "System,wer,cer\ns2,5.00,0.91\ns1,10.00,1.82\ns0,60.00,10.91\n# s2 is best by wer. Tied with it: s1.")
}

func TestManySystemsGoDownThePage(t *testing.T) {
	two := inParts(t)[:2]
	c := must(eval.Compare(t.Context(), two[0], two[1], two[1], two[1], two[1]))
	wantAll(t, comparisonText(c, false), "\nSystem  north (mean)       hi       ta\ngood         25.00    25.00    50.00\n")
}

func TestPartsInDifferentUnitsSayWhich(t *testing.T) {
	r := inParts(t)[0].Result
	tamil := r.Parts["ta"]
	tamil.Resampling = eval.Resampling{ResampledBy: "speaker", Units: 10}
	r.ResampledBy, r.Parts["ta"] = "segment,speaker", tamil
	wantAll(t, written(Table, r), "25.00  resampled by segment\n", "50.00  resampled by speaker (10 units)\n")
}

func TestATableSaysWhatTheSettingsChanged(t *testing.T) {
	r := plainResult("a", eval.Outcome{Changed: eval.Changed{Strip: 3, Extract: 1}, Extent: eval.Extent{Excluded: 2}, Inputs: &eval.Inputs{}})
	s := &r.Inputs.Settings
	s.Where, s.Strip, s.Extract = []string{"lang=hi", "domain!=canary", "lang=ta", "domain!=x"}, []string{"fences"}, "(.*)"
	for _, shown := range []string{written(Table, r), exported(t, Markdown, []*eval.Result{r})} {
		wantAll(t, shown, "only where domain!=canary and domain!=x and lang=hi or lang=ta (2 rows left out)", "strip fences changed 3 rows", "extract changed 1 row")
	}
}

func TestBlindTablesShowTheRulesAndNoScore(t *testing.T) {
	systems := rowsWrong(t, `{"metrics": ["wer"]}`, 20, 9, 1)
	board := rank(t, systems)
	closes := time.Date(2027, 3, 31, 23, 59, 0, 0, time.FixedZone("", 19800))
	board.Rules = &eval.Rules{MaxSubmissions: 20, MaxPerDay: 1, Closes: closes, Blind: true}
	table := exported(t, CSV, board.At(closes.Add(time.Hour)).Blinded())
	wantAll(t, table, "System,Status\ns0,complete\ns1,complete\n# Rules", "up to 20 files for each team; up to 1 file in 24 hours; closed since 2027-03-31 23:59 UTC+05:30; blind")
	wantAll(t, written(Table, systems[0].Result.Blinded()), "accepted", "blind")
	wantNone(t, table+written(Table, systems[0].Result.Blinded()), "45.00")
}
