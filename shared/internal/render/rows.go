package render

import (
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/tula-eval/tula/shared/internal/analysis"
	"github.com/tula-eval/tula/shared/internal/eval"
	"github.com/tula-eval/tula/shared/internal/problem"
)

// AlignedRows writes some segments in full, as [Alignments] writes the worst. Each item
// of rows is "all", a row, a range such as 7-9, or an id. With "PART:" in front it
// means only that part.
func AlignedRows(w io.Writer, e *eval.Evaluation, rows []string, width int, colour bool) error {
	t, q := newTerminal(width, colour), quoter{room: whole, left: analysis.Unlimited}
	var blocks []string
	found := map[string]bool{}
	for _, part := range e.Parts {
		v := analysis.NewView(part, "")
		if v == nil {
			continue
		}
		var chosen []int
		for _, item := range rows {
			own := rowsNamed(v, strings.TrimPrefix(item, part.Name+":"))
			chosen, found[item] = append(chosen, own...), found[item] || own != nil
		}
		if chosen != nil {
			blocks = append(blocks, partHeading(part.Name), methodOf(v).Text+"\n"+terminalLegend)
		}
		for _, i := range chosen {
			blocks = append(blocks, t.example(q.example(v, i), v.Characters))
		}
	}
	for _, item := range rows {
		if !found[item] {
			return problem.Errorf(problem.BadSettings, "%s has no row %s; give all, a row such as 7, a range such as 7-9, or an id, and put PART: in front for one part",
				e.Result.System, problem.Quote(item, problem.Own))
		}
	}
	return writeBlocks(w, blocks)
}

// rowsNamed reads an item as rows if it can, and otherwise as an id. So an id such
// as 1089-134686 is not taken for a range, unless there are that many rows.
func rowsNamed(v *analysis.View, item string) (indexes []int) {
	first, last, isRange := strings.Cut(item, "-")
	if !isRange {
		last = first
	}
	from, _ := strconv.Atoi(first)
	to, _ := strconv.Atoi(last)
	if item == "all" {
		from, to = 1, len(v.Segments)
	}
	if from < 1 || from > to || to > len(v.Segments) {
		from = 1 + slices.Index(v.Part.Corpus.IDs, item)
		to = from
	}
	for row := max(from, 1); row <= to; row++ {
		indexes = append(indexes, row-1)
	}
	return indexes
}
