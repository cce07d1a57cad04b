package render

import (
	"fmt"
	"slices"
)

// The most that is shown of one segment.
const (
	maxColumns     = 200
	maxColumnBytes = 20_000
	// maxInserted is the longest run of inserted columns that is shown whole.
	maxInserted = 16
	// contextColumns are kept on each side of a gap.
	contextColumns = 3
)

// abridge shortens a long segment, and says how: first its long insertions, then
// its runs without errors, then its end.
func abridge(all []column) (shown []column, note string) {
	columns := foldInsertions(all)
	long, size := len(columns) > maxColumns, 0
	var cut opCounts
	for i, c := range columns {
		switch {
		case len(shown) >= maxColumns || size > maxColumnBytes:
			cut.add(c.counts)
		case !long || slices.ContainsFunc(columns[max(0, i-contextColumns):min(len(columns), i+contextColumns+1)], hasError):
			c.Reference, c.Prediction = shownOf(c.Reference, 0, clipPiece), shownOf(c.Prediction, 0, clipPiece)
			shown, size = append(shown, c), size+len(plain(c.Reference))+len(plain(c.Prediction))
		case len(shown) == 0 || !shown[len(shown)-1].Gap:
			shown = append(shown, column{Gap: true})
		}
	}
	switch {
	case cut != opCounts{}:
		note = fmt.Sprintf("Left out: the end of the segment, with %s.", plural(cut.errors(), "more edit"))
	case slices.ContainsFunc(shown, func(c column) bool { return c.Gap }):
		note = "Left out: the words at each “…”."
	}
	return shown, note
}

func clipPiece(p piece) piece {
	p.Text = safeMessage(p.Text)
	return p
}

func hasError(c column) bool { return c.counts.errors() > 0 }

// foldInsertions keeps only the ends of a long insertion. A model that is stuck
// in a loop would otherwise push the reference out of sight.
func foldInsertions(columns []column) []column {
	var folded []column
	for len(columns) > 0 {
		run := slices.IndexFunc(columns, func(c column) bool { return len(c.Reference) > 0 })
		if run < 0 {
			run = len(columns)
		}
		if run <= maxInserted {
			folded, columns = append(folded, columns[:max(run, 1)]...), columns[max(run, 1):]
			continue
		}
		from, to := maxInserted/2, run-contextColumns
		gap := column{Gap: true}
		for _, c := range columns[from:to] {
			gap.counts.add(c.counts)
		}
		folded = append(append(append(folded, columns[:from]...), gap), columns[to:run]...)
		columns = columns[run:]
	}
	return folded
}
