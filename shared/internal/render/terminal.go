package render

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/tula-eval/tula/shared/internal/checks"
	"github.com/tula-eval/tula/shared/internal/eval"
	"github.com/tula-eval/tula/shared/internal/problem"
)

// maxGroups is the most values of one field that a table or a page lists.
const maxGroups = 200

// Table writes a result for a terminal: its scores times 100, the primary first, with their
// intervals and signatures, its parts and groups, its checks and warnings, and its error.
func Table(w io.Writer, r *eval.Result) error {
	blocks := []string{heading(r.Identity, resultFacts(r), r.Version)}
	scores := r.Scores.Lead(r.Primary)
	if len(scores)+len(r.Pending) > 0 {
		blocks = append(blocks, scoreTable(r, scores), detailsTable(scores))
	}
	if r.Blind && r.Error == nil {
		blocks = append(blocks, "The file was accepted. The benchmark is blind, so its scores are hidden for now.\n")
	}
	for _, steps := range stepsOf(r.Scores) {
		blocks = append(blocks, stepTable(steps))
	}
	if r.HasParts() {
		blocks = append(blocks, resultPartTable(r, scores), partSignatureTable(resultSignatures(r)))
	}
	for _, g := range groupingsOf(r) {
		title := ""
		if g.part != "" {
			title = "Part " + safeName(g.part) + "\n"
		}
		blocks = append(blocks, title+groupTable(g.field, g.in(r), r.Parts[g.part].Scores.Lead(r.Primary)))
	}
	return writeBlocks(w, append(blocks, checksLine("", r.Checks)+warningLines("", r.Warnings), failureLine("", r.Error)))
}

// grouping is a field that makes groups in one part.
type grouping struct{ part, field string }

func (g grouping) in(r *eval.Result) map[string]eval.Group { return r.Parts[g.part].Groups[g.field] }

func groupingsOf(r *eval.Result) (all []grouping) {
	for _, part := range slices.Sorted(maps.Keys(r.Parts)) {
		for _, field := range slices.Sorted(maps.Keys(r.Parts[part].Groups)) {
			all = append(all, grouping{part, field})
		}
	}
	return all
}

// writeBlocks puts an empty line between blocks of lines.
func writeBlocks(w io.Writer, blocks []string) error {
	blocks = slices.DeleteFunc(blocks, func(block string) bool { return block == "" })
	_, err := io.WriteString(w, strings.Join(blocks, "\n"))
	return err
}

func heading(id eval.Identity, facts []string, version string) string {
	line := safeName(id.Task)
	if id.Benchmark != "" {
		line += "/" + leftToRight(safeName(id.Benchmark))
	}
	if id.System != "" {
		line = leftToRight(safeName(id.System)) + ": " + line
	}
	if version != "" {
		facts = append(facts, "Tula "+safeName(version))
	}
	return strings.Join(append([]string{line}, facts...), ", ") + "\n"
}

func scoreTable(r *eval.Result, scores eval.Scores) string {
	var g textTable
	g.column("Metric", false)
	g.column("Score", true)
	g.column("95% interval", true)
	g.column("Better", false)
	g.column("Signature", false)
	for i, name := range scoreNames(scores) {
		s := scores[i]
		g.row(name, valueText(&s), intervalText(&s), direction(s.HigherIsBetter), Printable(s.Signature))
	}
	for _, spec := range r.Pending {
		g.row(safeName(spec), "pending")
	}
	if parts := len(allParts(r)); parts > 0 {
		return fmt.Sprintf("Unweighted means over %s\n%s", plural(parts, "part"), &g)
	}
	return g.String()
}

func detailsTable(scores eval.Scores) string {
	var g textTable
	g.column("Metric", false)
	g.column("Details", false)
	for i, name := range scoreNames(scores) {
		if details := scores[i].Details; len(details) > 0 {
			g.row(name, detailsText(details))
		}
	}
	if len(g.rows) == 1 {
		return ""
	}
	return g.String()
}

// scoreHeadings heads a column for each score. There is room for only the first one's interval.
func scoreHeadings(scores eval.Scores) (headings []string) {
	for i, name := range scoreNames(scores) {
		if headings = append(headings, name); i == 0 {
			headings = append(headings, "95% interval")
		}
	}
	return headings
}

// scoreRowCells writes a group's or a part's own scores under [scoreHeadings].
func scoreRowCells(scores, own eval.Scores) (cells []string) {
	for i, s := range scores {
		if cells = append(cells, valueText(own.Find(s.Spec))); i == 0 {
			cells = append(cells, intervalText(own.Find(s.Spec)))
		}
	}
	return cells
}

func groupTable(field string, groups map[string]eval.Group, scores eval.Scores) string {
	return groupRows(field, groups, scoreHeadings(scores), func(value string) []string { return scoreRowCells(scores, groups[value].Scores) })
}

// resultPartTable has a row for each named mean and each part.
func resultPartTable(r *eval.Result, scores eval.Scores) string {
	var g textTable
	g.column("Part", false)
	g.column("Language", false)
	g.column("Segments", true)
	for _, heading := range scoreHeadings(scores) {
		g.column(heading, true)
	}
	g.column("Note", false)
	row := func(name, language, segments string, own eval.Scores, note string) {
		g.row(slices.Concat([]string{safeName(name), safeName(language), segments}, scoreRowCells(scores, own), []string{note})...)
	}
	for _, name := range slices.Sorted(maps.Keys(r.Averages)) {
		row(meanName(name), "", "", r.Averages[name].Scores, "over "+plural(len(r.Averages[name].Parts), "part"))
	}
	for _, name := range allParts(r) {
		switch part, has := r.Parts[name]; {
		case !has:
			row(name, "", "", nil, "missing")
		case part.Error != nil:
			row(name, "", "", nil, "failed ("+safeName(string(part.Error.Code))+")")
		default:
			notes := []string{checksText(part.Checks)}
			if part.ResampledBy != r.ResampledBy { // the parts differ, so the heading does not say
				notes = append(notes, resamplingText(part.Resampling))
			}
			row(name, part.Language, number(part.Segments), part.Scores, strings.TrimPrefix(strings.Join(notes, "; "), "; "))
		}
	}
	return g.String()
}

// partSignatureTable lists the signatures that differ from one part to another.
func partSignatureTable(signatures []signature) string {
	var g textTable
	g.column("Metric", false)
	g.column("Signature in each part", false)
	g.column("Parts", false)
	for _, s := range signatures {
		if s.Scope != "" {
			g.row(safeName(s.Spec), Printable(s.Signature), Printable(s.Scope))
		}
	}
	if len(g.rows) == 1 {
		return ""
	}
	return g.String()
}

// groupRows gives each value of a field a row of numbers.
func groupRows(field string, groups map[string]eval.Group, headings []string, cells func(value string) []string) string {
	var g textTable
	g.column(safeName(field), false)
	g.column("Segments", true)
	for _, heading := range headings {
		g.column(heading, true)
	}
	values := largestGroups(groups, maxGroups)
	for _, value := range values {
		g.row(append([]string{groupName(value), number(groups[value].Segments)}, cells(value)...)...)
	}
	if omitted := len(groups) - len(values); omitted > 0 {
		return g.String() + fmt.Sprintf("Left out: %s; the JSON has all.\n", plural(omitted, "smaller group"))
	}
	return g.String()
}

func warningLines(prefix string, warnings []problem.Warning) string {
	var out strings.Builder
	for _, warning := range warnings {
		fmt.Fprintf(&out, "%swarning (%s): %s\n", prefix, safeName(string(warning.Code)), Printable(warning.Message))
	}
	return out.String()
}

func checksLine(prefix string, counts *checks.Counts) string {
	if text := checksText(counts); text != "" {
		return prefix + "predictions to check: " + text + "\n"
	}
	return ""
}

func failureLine(prefix string, cause *problem.Error) string {
	if cause == nil {
		return ""
	}
	return fmt.Sprintf("%sfailed (%s): %s\n", prefix, safeName(string(cause.Code)), Printable(cause.Message))
}
