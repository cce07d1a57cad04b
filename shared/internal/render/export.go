package render

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tula-eval/tula/shared/internal/eval"
)

// ExportResult writes a row for each result, with the signatures underneath. The
// columns are the groups, the parts and the means, in a table for each metric. If there
// are no groups or parts, the columns are the metrics. The primary comes first.
func ExportResult(w io.Writer, format TableFormat, results ...*eval.Result) error {
	return exportResults(results, nil).write(w, format)
}

// ExportComparison writes the systems of a comparison as [ExportResult] does, and
// names the best. The best score of each column is bold, and so are those that a paired
// test cannot tell from it. If sorted is set, the systems are listed best first.
func ExportComparison(ctx context.Context, w io.Writer, format TableFormat, c *eval.Comparison, sorted bool, systems ...*eval.Evaluation) error {
	if sorted {
		systems = slices.SortedStableFunc(slices.Values(systems), func(a, b *eval.Evaluation) int { return byPrimary(a.Result, b.Result) })
	}
	results := shownOf(systems, 0, func(e *eval.Evaluation) *eval.Result { return e.Result })
	// Two systems may have one name, so they are ranked under their numbers.
	numbered := make([]*eval.Evaluation, len(systems))
	for i, e := range systems {
		r := *e.Result
		r.System, numbered[i] = strconv.Itoa(i), &eval.Evaluation{Result: &r, Columns: e.Columns}
	}
	specs := specsOf(results)
	if format == CSV { // it has no bold, so it needs no more tests
		specs = nil
	}
	standings := map[systemSpec]eval.Standing{}
	for _, spec := range specs {
		board, err := eval.RankBy(ctx, spec, numbered...)
		if err != nil {
			return err
		}
		for _, s := range board.Systems {
			i, _ := strconv.Atoi(s.System)
			standings[systemSpec{i, spec}] = s
		}
	}
	x := exportResults(results, standings)
	if x.boldNote = boldNote; groupingsOf(results[0]) != nil {
		x.boldNote += " Groups are not tested."
	}
	if best := bestSentence(c); best != "" {
		x.notes = slices.Insert(x.notes, 0, best)
	}
	return x.write(w, format)
}

var boldNote = fmt.Sprintf("Bold: the best in each column, and those tied with it by a paired test at the %g level.", eval.Significance)

type systemSpec struct {
	system int
	spec   string
}

func specsOf(results []*eval.Result) []string {
	_, specs := metricsOf(shownOf(results, 0, func(r *eval.Result) eval.Scores { return r.Scores.Lead(r.Primary) }), "")
	return specs
}

func newExportCell(s *eval.Score, place eval.Place) exportCell {
	if s == nil {
		return exportCell{}
	}
	return exportCell{value: s.Value, best: place.Rank != nil && *place.Rank == 1 && !place.TooFew, tooFew: place.TooFew}
}

// exportColumn is a group, a part, a named mean or the whole benchmark.
type exportColumn struct {
	name string
	of   func(*eval.Result, eval.Standing) (eval.Scores, eval.Place)
}

func (c exportColumn) cell(r *eval.Result, s eval.Standing, spec string) exportCell {
	scores, place := c.of(r, s)
	return newExportCell(scores.Find(spec), place)
}

// resultColumns lists the groups, the parts, the named means and last the whole.
func resultColumns(results []*eval.Result) []exportColumn {
	columns, whole := groupColumns(fullestOf(results)), "All"
	parts, averages := partsAndAverages(results)
	for _, name := range parts {
		whole, columns = "Mean", append(columns, exportColumn{name, func(r *eval.Result, s eval.Standing) (eval.Scores, eval.Place) {
			return r.Parts[name].Scores, s.Parts[name].Place
		}})
	}
	for _, name := range slices.Sorted(maps.Keys(averages)) {
		columns = append(columns, exportColumn{meanName(name), func(r *eval.Result, s eval.Standing) (eval.Scores, eval.Place) {
			return r.Averages[name].Scores, s.Averages[name].Place
		}})
	}
	return append(columns, exportColumn{whole, func(r *eval.Result, s eval.Standing) (eval.Scores, eval.Place) { return r.Scores, s.Place }})
}

// groupColumns names each group by its value, and also by its part and field if there are several.
func groupColumns(r *eval.Result) (columns []exportColumn) {
	groupings := groupingsOf(r)
	for _, g := range groupings {
		prefix := ""
		if len(groupings) > 1 || g.part != "" {
			prefix = strings.TrimPrefix(g.part+" "+g.field+"=", " ")
		}
		for _, value := range slices.SortedFunc(maps.Keys(g.in(r)), naturalOrder) {
			columns = append(columns, exportColumn{prefix + groupName(value), func(r *eval.Result, _ eval.Standing) (eval.Scores, eval.Place) {
				return g.in(r)[value].Scores, eval.Place{}
			}})
		}
	}
	return columns
}

func exportResults(results []*eval.Result, standings map[systemSpec]eval.Standing) export {
	parts, averages := partsAndAverages(results)
	specs, columns, fullest := specsOf(results), resultColumns(results), fullestOf(results)
	x := export{labels: []string{"System"}, notes: exportNotes(fullest.Resampling, len(parts), averages, resultSignatures(results...))}
	for _, fact := range filterFacts(fullest) {
		x.notes = append(x.notes, "Scored "+fact+".")
	}
	for _, r := range results {
		if facts := changeFacts(r); facts != nil {
			x.notes = append(x.notes, r.System+": "+strings.Join(facts, "; ")+".")
		}
	}
	addTable := func(metric string, cells func(system int, r *eval.Result) []exportCell) {
		table := exportTable{metric: metric}
		for i, r := range results {
			table.rows = append(table.rows, exportRow{[]string{r.System}, cells(i, r)})
		}
		x.tables = append(x.tables, table)
	}
	if len(columns) == 1 {
		x.columns = specs
		addTable("", func(system int, r *eval.Result) []exportCell {
			return shownOf(specs, 0, func(spec string) exportCell { return columns[0].cell(r, standings[systemSpec{system, spec}], spec) })
		})
		return x
	}
	x.columns = shownOf(columns, 0, func(c exportColumn) string { return c.name })
	for _, spec := range specs {
		addTable(spec, func(system int, r *eval.Result) []exportCell {
			return shownOf(columns, 0, func(c exportColumn) exportCell { return c.cell(r, standings[systemSpec{system, spec}], spec) })
		})
	}
	return x
}

func exportNotes(resampling eval.Resampling, parts int, averages map[string][]string, signatures []signature) []string {
	notes := []string{fmt.Sprintf("Scores are times 100. Computed by Tula %s.", eval.Version)}
	if resampling.ResampledBy != "" {
		notes = append(notes, "Intervals and tests are "+resamplingText(resampling)+".")
	}
	if parts > 0 {
		notes = append(notes, fmt.Sprintf("Mean: the unweighted mean over %s. A system that lacks one of them has none.", plural(parts, "part")))
	}
	for _, name := range slices.Sorted(maps.Keys(averages)) {
		notes = append(notes, fmt.Sprintf("%s: the unweighted mean over %s", meanName(name), strings.Join(averages[name], " ")))
	}
	for _, s := range signatures {
		note := fmt.Sprintf("%s (%s is better): %s", s.Spec, s.Better, s.Signature)
		if s.Scope != "" {
			note += " in " + s.Scope
		}
		notes = append(notes, note)
	}
	return notes
}
