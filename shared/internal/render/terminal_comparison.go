package render

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/tula-eval/tula/shared/internal/eval"
	"github.com/tula-eval/tula/shared/internal/problem"
)

// ComparisonTable writes a comparison for a terminal: which system is best, and for
// each metric every system's score times 100, its difference from the baseline, and
// the p-value. If sorted is set, the systems are listed best first.
func ComparisonTable(w io.Writer, c *eval.Comparison, sorted bool) error {
	baseline, systems := c.Systems[0], slices.Clone(c.Systems)
	if sorted {
		slices.SortStableFunc(systems, byPrimary)
	}
	blocks := []string{heading(eval.Identity{Task: c.Task, Benchmark: c.Benchmark}, comparisonFacts(c), c.Version), line(bestSentence(c))}
	scores, signatures := baseline.Scores.Lead(c.Primary), resultSignatures(systems...)
	for _, s := range scores {
		blocks = append(blocks, metricTitle(s, signatures)+differenceTable(systems, baseline, s.Spec), comparedPartTable(systems, s.Spec))
	}
	blocks = append(blocks, comparisonKey(systems), partSignatureTable(signatures))
	for _, g := range groupingsOf(baseline) {
		blocks = append(blocks, comparedGroupTable(systems, g, g.in(baseline), scores[0].Spec))
	}
	return writeBlocks(w, append(blocks, comparedRemarks(systems)))
}

func byPrimary(a, b *eval.Result) int {
	return eval.BestFirst(a.Scores.Find(a.Primary), b.Scores.Find(a.Primary))
}

func line(text string) string {
	if text == "" {
		return ""
	}
	return text + "\n"
}

// comparisonKey explains the verdicts and the marks.
func comparisonKey(systems []*eval.Result) string {
	key := fmt.Sprintf("A difference counts where p < %g in a paired test against the baseline.\n", eval.Significance)
	if !systems[0].HasParts() {
		return key
	}
	key += "In a part, + marks a system that is better than the baseline by that test, and - one that is worse.\n"
	for _, system := range systems {
		for _, part := range system.Parts {
			if slices.ContainsFunc(part.Scores, func(s eval.Score) bool { return s.TooFew }) {
				return key + "A ? marks a part that has too few units to test.\n"
			}
		}
	}
	return key
}

func metricTitle(s eval.Score, signatures []signature) string {
	title, how := safeName(s.Spec), "signature "+Printable(s.Signature)
	if s.MeanOfParts > 0 {
		title += ", mean over " + plural(s.MeanOfParts, "part")
	}
	if slices.ContainsFunc(signatures, func(one signature) bool { return one.Spec == s.Spec && one.Scope != "" }) {
		how = "signatures below"
	}
	return fmt.Sprintf("%s (%s is better), %s\n", title, direction(s.HigherIsBetter), how)
}

// comparedRemarks gives the warnings about the benchmark once, and then each
// system's own changed rows, checks, warnings and error.
func comparedRemarks(systems []*eval.Result) string {
	common, own := splitWarnings(shownOf(systems, 0, func(r *eval.Result) []problem.Warning { return r.Warnings }))
	var out strings.Builder
	out.WriteString(warningLines("", common))
	for i, system := range systems {
		prefix := leftToRight(safeName(system.System)) + ": "
		for _, fact := range changeFacts(system) {
			out.WriteString(prefix + line(fact))
		}
		out.WriteString(checksLine(prefix, system.Checks) + warningLines(prefix, own[i]) + failureLine(prefix, system.Error))
	}
	return out.String()
}

func differenceTable(systems []*eval.Result, baseline *eval.Result, spec string) string {
	var g textTable
	g.column("System", false)
	g.column("Score", true)
	g.column("95% interval", true)
	g.column("Difference", true)
	g.column("p-value", true)
	g.column("Verdict", false)
	for _, system := range systems {
		s := system.Scores.Find(spec)
		delta, p, verdict := "", "", verdictText(*s)
		if system == baseline {
			verdict = "baseline"
		} else if isTested(*s) {
			delta, p = changeText(*s.Delta), pText(*s.PValue)
		}
		g.row(systemName(system), valueText(s), intervalText(s), delta, p, verdict)
	}
	return g.String()
}

func systemName(r *eval.Result) string { return cmp.Or(safeName(r.System), "-") }

// comparedPartTable sets the named means and the parts against the systems. Whichever
// are more go down the page. It is empty for a plain benchmark.
func comparedPartTable(systems []*eval.Result, spec string) string {
	const systemsAcross = 4 // fit any terminal
	parts, averages := partsAndAverages(systems)
	rows := [][]string{append([]string{"Part"}, shownOf(systems, 0, systemName)...)}
	row := func(name string, scores func(*eval.Result) eval.Scores) {
		cells := shownOf(systems, 0, func(r *eval.Result) string { return markedValue(scores(r).Find(spec)) })
		rows = append(rows, append([]string{safeName(name)}, cells...))
	}
	for _, name := range slices.Sorted(maps.Keys(averages)) {
		row(meanName(name), func(r *eval.Result) eval.Scores { return r.Averages[name].Scores })
	}
	for _, name := range parts {
		row(name, func(r *eval.Result) eval.Scores { return r.Parts[name].Scores })
	}
	if len(rows) == 1 {
		return ""
	}
	if len(systems) > max(systemsAcross, len(rows)-1) {
		rows = transposed(rows)
		rows[0][0] = "System"
	}
	var g textTable
	for i, heading := range rows[0] {
		g.column(heading, i > 0)
	}
	g.rows = rows
	return g.String()
}

// partsAndAverages lists the named parts of any of the results, and the parts of each named mean.
func partsAndAverages(results []*eval.Result) (parts []string, averages map[string][]string) {
	averages = map[string][]string{}
	for _, r := range results {
		parts = append(parts, allParts(r)...)
		for name, average := range r.Averages {
			averages[name] = average.Parts
		}
	}
	slices.Sort(parts)
	return slices.Compact(parts), averages
}

func transposed(rows [][]string) [][]string {
	columns := make([][]string, len(rows[0]))
	for _, row := range rows {
		for i, cell := range row {
			columns[i] = append(columns[i], cell)
		}
	}
	return columns
}

// markedValue writes a score with a sign after it if it differs from the baseline's.
func markedValue(s *eval.Score) string {
	if s == nil {
		return undefined + "  "
	}
	return valueText(s) + cmp.Or(map[string]string{better: " +", worse: " -", tooFew: " ?"}[verdictText(*s)], "  ")
}

// comparedGroupTable sets the systems side by side on one metric.
func comparedGroupTable(systems []*eval.Result, g grouping, groups map[string]eval.Group, spec string) string {
	title := fmt.Sprintf("%s by %s", safeName(spec), safeName(g.field))
	if g.part != "" {
		title += " in part " + safeName(g.part)
	}
	return line(title) + groupRows(g.field, groups, shownOf(systems, 0, systemName), func(value string) []string {
		return shownOf(systems, 0, func(r *eval.Result) string { return valueText(g.in(r)[value].Scores.Find(spec)) })
	})
}
