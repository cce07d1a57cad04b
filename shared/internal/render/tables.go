package render

import (
	"github.com/tula-eval/tula/shared/internal/analysis"
	"github.com/tula-eval/tula/shared/metrics"
)

// The most that is drawn of a page's tables.
const (
	maxTables     = 5
	maxTableRows  = 40
	maxTableCells = 20 // in a row
	// maxSpan keeps one cell from making a table that no screen can hold.
	maxSpan = 100
)

// tablePair is a table of the reference beside its match. One of the two may be missing.
type tablePair struct {
	Score string
	Sides [2]drawnTable
}

type drawnTable struct {
	Title string
	Text  textStyle
	Rows  shortList[shortList[metrics.TableCell]]
	// Mark is the class of its wrong cells.
	Mark string
}

// Cut reports whether any row or cell is left out.
func (t drawnTable) Cut() bool {
	cut := t.Rows.Omitted > 0
	for _, row := range t.Rows.Items {
		cut = cut || row.Omitted > 0
	}
	return cut
}

func (q *quoter) tables(v *analysis.View, s metrics.Segment) shortList[tablePair] {
	cell := func(c metrics.TableCell) metrics.TableCell {
		c.Text, c.RowSpan, c.ColSpan = clip(c.Text, q.room.limit(nameBytes)), min(max(c.RowSpan, 1), maxSpan), min(max(c.ColSpan, 1), maxSpan)
		return c
	}
	draw := func(title, mark string, rows [][]metrics.TableCell) drawnTable {
		return drawnTable{title, styleOf(v), firstOf(rows, q.room.limit(maxTableRows), func(row []metrics.TableCell) shortList[metrics.TableCell] {
			return firstOf(row, q.room.limit(maxTableCells), cell)
		}), mark}
	}
	return firstOf(v.Tables(s), q.room.limit(maxTables), func(m metrics.TableMatch) tablePair {
		switch {
		case m.Reference == nil:
			return tablePair{Sides: [2]drawnTable{{Title: "No table in the reference"}, draw("Predicted table", "I", m.Prediction)}}
		case m.Prediction == nil:
			return tablePair{percent(0), [2]drawnTable{draw("Reference table", "D", m.Reference), {Title: "No match"}}}
		}
		return tablePair{percent(m.Score), [2]drawnTable{draw("Reference table", "S", m.Reference), draw("Its match", "S", m.Prediction)}}
	})
}
