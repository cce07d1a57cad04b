package metrics

import (
	"context"
	"slices"

	"github.com/tula-eval/tula/shared/internal/assign"
	"github.com/tula-eval/tula/shared/internal/document"
	"github.com/tula-eval/tula/shared/internal/problem"
)

// The row of teds is a mean's, over the reference tables, and then these.
const (
	tedsMissed = meanWidth + iota
	tedsAdded
	tedsOtherHeaders // matched tables whose header cells differ in text that is not read
	tedsWidth
)

// tedsDefinition is the tree edit distance based similarity of Zhong, ShafieiBavani and
// Jimeno Yepes (ECCV 2020): 1 - distance / elements, where elements is the larger count
// of the elements below the two tables. For two HTML tables it equals PubTabNet's
// metric.py, except that it is never below 0. A page's tables are matched for the best
// total, and the score is the mean over the reference tables, with 0 for one that has no
// match. With no reference tables it is undefined.
func tedsDefinition() definition {
	build := func(s *settings) (formula, error) {
		readsCells := s.values["cells"] == "compare"
		return formula{
			width:     tedsWidth,
			check:     checkReferenceTables,
			limit:     mostTableElements,
			limitUnit: "elements in its tables",
			limitCure: "check whether the model repeats itself",
			measure:   func(w *worker, _ *pair, row []int64) { measureTables(w, readsCells, row) },
			value:     meanValue,
			details: func(sum []int64) map[string]any {
				return map[string]any{"reference_tables": sum[meanCount], "missed_tables": sum[tedsMissed], "added_tables": sum[tedsAdded]}
			},
			warnings:  warnOfHeaders,
			undefined: "the references have no tables",
		}, nil
	}
	options := []option{{name: "cells", values: []string{"compare", "ignore"}}}
	return definition{name: "teds", summary: "Similarity of tables, as trees", needs: needsTables, options: options, build: build}
}

// The limits on the tables of a reference's page. All that is in them is compared with all
// that is in the prediction's, which may be larger by as much as the reference's are smaller.
// So a looping prediction of a table of usual size is still scored.
const (
	mostTableElements = 4_000
	mostTableBytes    = 200_000
)

func sizeOfTables(tables []document.Table) (elements, bytes int64) {
	for _, table := range tables {
		for n := range table.All() {
			if bytes += int64(len(n.Text)); n.Tag != "" {
				elements++
			}
		}
	}
	return elements, bytes
}

func checkReferenceTables(s *Segment) error {
	if s.Tables == nil {
		return nil
	}
	if elements, bytes := sizeOfTables(s.Tables.Reference); elements > mostTableElements || bytes > mostTableBytes {
		return problem.Errorf(problem.TooLarge, "the reference's tables are over the limit of 4,000 elements or 200,000 bytes of text; split the page, or leave this metric out")
	}
	return nil
}

func (t *Tables) arePastLimit() bool {
	refElements, refBytes := sizeOfTables(t.Reference)
	elements, bytes := sizeOfTables(t.Prediction)
	return refElements*elements > mostTableElements*mostTableElements || refBytes*bytes > mostTableBytes*mostTableBytes
}

func measureTables(w *worker, readsCells bool, row []int64) {
	if w.segment.Tables == nil {
		return
	}
	if w.pastLimit = w.segment.Tables.arePastLimit(); w.pastLimit {
		return
	}
	references, predictions := w.segment.Tables.Reference, w.segment.Tables.Prediction
	row[meanCount], row[tedsAdded] = int64(len(references)), int64(len(predictions))
	for i, match := range matchTables(w, readsCells) {
		if match.prediction < 0 {
			row[tedsMissed]++
			continue
		}
		row[meanTotal] += toFixed(match.score)
		row[tedsAdded]--
		if a, b := &references[i], &predictions[match.prediction]; readsCells && !a.Markdown && !b.Markdown && headersDiffer(a, b) {
			row[tedsOtherHeaders]++
		}
	}
}

// tablePartner is the predicted table that a reference table is matched with, or -1.
type tablePartner struct {
	prediction int
	score      float64
}

func matchTables(w *worker, readsCells bool) []tablePartner {
	tables, d := w.segment.Tables, scratch[treeDistance](w)
	trees := newTableTrees(readsCells)
	scores := make([]float64, len(tables.Reference)*len(tables.Prediction))
	columns := assign.Cheapest(len(tables.Reference), len(tables.Prediction), func(i, j int) int64 {
		a, b := trees.pair(&tables.Reference[i], &tables.Prediction[j])
		score := max(0, 1-d.between(&w.aligner, a, b)/float64(max(a.elements, b.elements, 1)))
		scores[i*len(tables.Prediction)+j] = score
		return -toFixed(score)
	})
	partners := make([]tablePartner, len(columns))
	for i, j := range columns {
		if partners[i].prediction = j; j >= 0 {
			partners[i].score = scores[i*len(tables.Prediction)+j]
		}
	}
	return partners
}

// headersDiffer reports whether both tables have th cells, and with different texts.
func headersDiffer(a, b *document.Table) bool {
	var texts [2][]string
	for i, table := range []*document.Table{a, b} {
		for _, cell := range slices.Concat(table.Rows()...) {
			if cell.Tag == "th" {
				texts[i] = append(texts[i], cell.Plain())
			}
		}
	}
	return texts[0] != nil && texts[1] != nil && !slices.Equal(texts[0], texts[1])
}

func warnOfHeaders(rows Rows) []Warning {
	sum := rows.Sum()
	if sum[tedsOtherHeaders] == 0 {
		return nil
	}
	return []Warning{problem.Warnf(problem.UnreadHeaders,
		"in %d of %d tables the text of the th cells is wrong, and teds does not count that, because PubTabNet's script reads only td cells; "+
			"write td on both sides to have it counted", sum[tedsOtherHeaders], sum[meanCount])}
}

// TableMatch is a table of the reference beside the predicted table that teds compares
// it with. Each is a list of rows. One of them is nil if the other has no match.
type TableMatch struct {
	Reference, Prediction [][]TableCell
	Score                 float64
}

// TableCell is one cell of a [TableMatch].
type TableCell struct {
	Text             string
	RowSpan, ColSpan int
	// Wrong is true if the cell has no partner in the other table, or differs from it.
	Wrong bool
}

// MatchTables returns each reference table of a segment with its match, and then the
// predicted tables that are left over. It returns nil unless the metric is teds and
// the segment is within its limit.
func (m *Metric) MatchTables(s Segment) (matches []TableMatch) {
	if m.Name() != "teds" || s.Tables == nil || s.Tables.arePastLimit() {
		return nil
	}
	w, readsCells := newWorker(context.Background()), m.settings.values["cells"] == "compare"
	w.start(s)
	trees, matched := newTableTrees(readsCells), map[int]bool{}
	for i, partner := range matchTables(w, readsCells) {
		reference := &s.Tables.Reference[i]
		if partner.prediction < 0 {
			matches = append(matches, TableMatch{Reference: cellsOf(reference, nil)})
			continue
		}
		prediction, right := &s.Tables.Prediction[partner.prediction], map[*document.Node]bool{}
		a, b := trees.pair(reference, prediction)
		for x, y := range scratch[treeDistance](w).unchanged(&w.aligner, a, b) {
			if x.tag != "th" || !readsCells || x.source.Plain() == y.source.Plain() {
				right[x.source], right[y.source] = true, true
			}
		}
		matches, matched[partner.prediction] = append(matches, TableMatch{cellsOf(reference, right), cellsOf(prediction, right), partner.score}), true
	}
	for j := range s.Tables.Prediction {
		if !matched[j] {
			matches = append(matches, TableMatch{Prediction: cellsOf(&s.Tables.Prediction[j], nil)})
		}
	}
	return matches
}

func cellsOf(table *document.Table, right map[*document.Node]bool) [][]TableCell {
	rows := [][]TableCell{}
	for _, row := range table.Rows() {
		var cells []TableCell
		for _, cell := range row {
			cells = append(cells, TableCell{cell.Plain(), cell.RowSpan, cell.ColSpan, !right[cell]})
		}
		rows = append(rows, cells)
	}
	return rows
}
