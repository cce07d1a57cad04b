package align

import (
	"math/bits"
	"slices"
)

const (
	// stripeRows is how many rows the banded search fills in one sweep.
	stripeRows = 128
	// checkpoints is how many rows one pass keeps for the way back.
	checkpoints = 32
)

// traceLong aligns a pair whose table is too large to keep.
//
// A pass needs a bound on the distance, and costs in proportion to it. One whose
// bound is too low runs out of cells part of the way down, and how far it got
// suggests the next bound.
func (a *Aligner) traceLong(end cell) int {
	gap, most := max(end.row-end.col, end.col-end.row), max(end.row, end.col)
	slack := stripeRows
	for !a.abandoned() {
		end.distance = min(gap+slack, most)
		kept, reached, ok := a.descend(edge{}, end)
		if ok {
			return a.traceBack(kept, reached)
		}
		expected := slack * end.row / max(reached.row, 1)
		if expected > 6*slack {
			slack = min(expected/3, 8*slack) // too far off to trust
		} else {
			slack = expected + expected/8
		}
	}
	return 0
}

// traceBack follows the way back from end through each of the kept rows.
func (a *Aligner) traceBack(kept []edge, end cell) int {
	for _, top := range slices.Backward(kept) {
		if a.abandoned() {
			return 0
		}
		// Knowing where the alignment ends leaves a far narrower band.
		top.steps = top.steps[:min(len(top.steps), end.col-top.col)]
		narrow := top
		narrow.trimLeft(end)
		var col int
		if fitsTable(end.row-top.row, end.col-narrow.col) {
			col = a.traceTable(narrow, end)
		} else {
			inner, _, _ := a.descend(narrow, end)
			col = a.traceBack(inner, end)
		}
		end = narrow.at(col)
	}
	return end.col
}

// descend fills the table from top down to end, but only the cells from which
// end can be reached within end.distance. It returns evenly spaced rows, top
// first, and end with its true distance; or false and the row where it gave up.
func (a *Aligner) descend(top edge, end cell) (kept []edge, reached cell, ok bool) {
	stripes := (end.row - top.row + stripeRows - 1) / stripeRows
	spacing := (stripes + checkpoints - 1) / checkpoints
	// The steps of the row in hand stay at their columns' own indices.
	row := slices.Grow(a.steps[:0], end.col)[:end.col]
	a.steps = row
	top.steps = row[top.col:][:copy(row[top.col:], top.steps)]
	last := top.at(top.col + len(top.steps))
	for n := 0; top.row < end.row; n++ {
		if !top.trimLeft(end) || a.abandoned() {
			return nil, top.cell, false
		}
		last = top.trimRight(last, end)
		if n%spacing == 0 {
			kept = append(kept, edge{top.cell, slices.Clone(top.steps)})
		}
		stripe := a.ref[top.row:min(top.row+stripeRows, end.row)]

		// Past this column, insertions alone would use up the bound.
		reach := (end.distance-last.distance+last.col+end.col-(end.row-top.row))/2 + len(stripe)
		reach = max(min(reach, end.col), last.col)
		top.steps = appendZeros(top.steps, reach-last.col)
		last.distance += reach - last.col
		last.col = reach

		a.mark(stripe)
		right := sweep(top.steps, a.hyp[top.col:reach], a.masks)
		a.unmark(stripe)
		top.row, top.distance = top.row+len(stripe), top.distance+len(stripe)
		last.row = top.row
		last.distance += right[0].change(len(stripe)) + right[1].change(len(stripe)-64)
	}
	last.distance += end.col - last.col
	last.col = end.col
	return kept, last, last.distance <= end.distance
}

// change is the difference in distance over the column's first rows.
func (c column) change(rows int) int {
	within := uint64(1)<<max(rows, 0) - 1
	return bits.OnesCount64(c.rises&within) - bits.OnesCount64(c.falls&within)
}

// leadsTo says whether a path through c could reach end within end.distance.
func (c cell) leadsTo(end cell) bool {
	gap := (end.row - c.row) - (end.col - c.col)
	return c.distance+max(gap, -gap) <= end.distance
}

// at returns the edge's cell in a column.
func (e edge) at(col int) cell {
	known := e.steps[:min(len(e.steps), col-e.col)]
	distance := e.distance + col - e.col - len(known)
	for _, step := range known {
		distance += difference(step)
	}
	return cell{e.row, col, distance}
}

// trimLeft drops the first cells that cannot lead to end, and says whether any is left.
func (e *edge) trimLeft(end cell) bool {
	first, steps := e.cell, e.steps
	for !first.leadsTo(end) {
		if len(steps) == 0 {
			return false
		}
		first.col++
		first.distance += difference(steps[0])
		steps = steps[1:]
	}
	e.cell, e.steps = first, steps
	return true
}

// trimRight does the same from the edge's last cell, and returns the new one.
func (e *edge) trimRight(last, end cell) cell {
	for !last.leadsTo(end) {
		last.col--
		last.distance -= difference(e.steps[last.col-e.col])
	}
	e.steps = e.steps[:last.col-e.col]
	return last
}

// sweep is fill for 128 rows, keeping only the last column. The processor works
// on the two halves at once, which one long chain of dependent steps forbids.
func sweep(steps []uint8, hyp []int32, masks [][2]uint64) [2]column {
	rises0, falls0 := ^uint64(0), uint64(0)
	rises1, falls1 := ^uint64(0), uint64(0)
	steps = steps[:len(hyp)]
	for j, u := range hyp {
		mask := &masks[u]
		didNotRise, fell := uint64(steps[j]&noRise), uint64(steps[j]>>1)
		equal, level := mask[0]|fell, mask[0]|falls0
		sum := equal&rises0 + rises0
		notUp, down := (sum|(rises0|equal))&^falls0, (^sum|equal)&rises0
		didNotRise, fell, notUp, down = notUp>>63, down>>63, notUp<<1+didNotRise, down<<1+fell
		rises0, falls0 = down|notUp&^level, level&^notUp

		equal, level = mask[1]|fell, mask[1]|falls1
		sum = equal&rises1 + rises1
		notUp, down = (sum|(rises1|equal))&^falls1, (^sum|equal)&rises1
		steps[j] = uint8(notUp>>63 + down>>63*fall)
		notUp, down = notUp<<1+didNotRise, down<<1+fell
		rises1, falls1 = down|notUp&^level, level&^notUp
	}
	return [2]column{{rises0, falls0}, {rises1, falls1}}
}
