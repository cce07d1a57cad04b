package align

import "slices"

// Row i and column j of the distance table hold the distance between the first
// i reference units and the first j predicted ones. Neighbours differ by at
// most one, so only the differences are kept. Along a row each is a byte: 0 or
// one of these.
const (
	rise = 1
	fall = 2
)

// column holds the differences down 64 rows of one column, a bit for each row.
type column struct{ rises, falls uint64 }

// cell is a place in the table, with its distance where that is known.
type cell struct{ row, col, distance int }

// edge is a stretch of a row: its first cell and the steps to its right. Beyond
// them it rises by one a column, so the zero value is the table's top row.
type edge struct {
	cell
	steps []uint8
}

// tableColumns is the most that a table kept whole holds: 64 KiB.
const tableColumns = 1 << 12

// fitsTable says whether to keep a table whole. One stripe of the banded search
// cannot be divided, so it always is.
func fitsTable(rows, cols int) bool {
	return rows <= stripeRows || (rows+63)/64*cols <= tableColumns
}

// traceTable fills the table between top and end, adds to a.path the way back
// from end to top's row, and returns the column at which it arrives.
func (a *Aligner) traceTable(top edge, end cell) int {
	ref, hyp := a.ref[top.row:end.row], a.hyp[top.col:end.col]
	a.steps = append(a.steps[:0], top.steps[:min(len(top.steps), len(hyp))]...)
	a.steps = repeat(a.steps, rise, len(hyp)-len(a.steps))
	width := len(hyp) + 1
	size := (len(ref) + 63) / 64 * width
	a.columns = slices.Grow(a.columns[:0], size)[:size]
	for from := 0; from < len(ref); from += 64 {
		stripe := ref[from:min(from+64, len(ref))]
		a.mark(stripe)
		fill(a.columns[from/64*width:], a.steps, hyp, a.masks)
		a.unmark(stripe)
	}

	path, columns := a.path, a.columns
	i, j := len(ref)-1, len(hyp)
	for i >= 0 {
		at, row := i>>6*width+j, uint64(1)<<(i&63)
		switch {
		case columns[at].rises&row != 0:
			path = append(path, Deletion)
			i--
		case columns[at-1].falls&row != 0:
			path = append(path, Insertion)
			j--
		default:
			j--
			path = append(path, Op(bit(ref[i] != hyp[j]))) // Hit or Substitution
			i--
		}
	}
	a.path = path
	return top.col + j
}

// fill computes 64 rows, and replaces the steps above them by those below. It
// is Myers's recurrence (JACM 46(3), 1999) in the form that Hyyrö gave it.
func fill(columns []column, steps []uint8, hyp []int32, masks [][2]uint64) {
	rises, falls := ^uint64(0), uint64(0)
	columns[0] = column{rises, falls}
	columns, steps = columns[1:][:len(hyp)], steps[:len(hyp)]
	for j, u := range hyp {
		rose, fell := uint64(steps[j]&rise), uint64(steps[j]>>1)
		equal := masks[u][0] | fell
		level := ((equal&rises + rises) ^ rises) | equal | falls
		up, down := falls|^(level|rises), level&rises
		steps[j] = uint8(up>>63 + down>>63*fall)
		up, down = up<<1+rose, down<<1+fell
		rises, falls = down|^(level|up), level&up
		columns[j] = column{rises, falls}
	}
}
