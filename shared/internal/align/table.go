package align

import "slices"

// Row i and column j of the distance table hold the distance between the first
// i reference units and the first j predicted ones. Neighbours differ by at
// most one, so only the differences are kept. Along a row each is a byte with
// these bits, so a step that rises is 0.
const (
	noRise = 1
	fall   = 2
)

func difference(step uint8) int { return 1 - int(step&noRise) - int(step>>1) }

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
	a.steps = appendZeros(a.steps, len(hyp)-len(a.steps))
	width := len(hyp) + 1
	size := (len(ref) + 63) / 64 * width
	a.columns = slices.Grow(a.columns[:0], size)[:size]
	for from := 0; from < len(ref); from += 64 {
		stripe := ref[from:min(from+64, len(ref))]
		a.mark(stripe)
		fill(a.columns[from/64*width:], a.steps, hyp, a.masks)
		a.unmark(stripe)
	}
	col := len(hyp)
	for from := (len(ref)+63)&^63 - 64; from >= 0; from -= 64 {
		a.path, col = climb(a.path, a.columns[from/64*width:], ref[from:min(from+64, len(ref))], hyp[:col])
	}
	return top.col + col
}

// climb adds to path the way back through up to 64 rows, from their last cell,
// and returns the column at which it leaves them.
func climb(path []Op, columns []column, ref, hyp []int32) ([]Op, int) {
	j := len(hyp)
	for i := len(ref) - 1; i >= 0; {
		switch row := uint64(1) << (i & 63); {
		case columns[j].rises&row != 0:
			path = append(path, Deletion)
			i--
		case columns[j-1].falls&row != 0:
			path = append(path, Insertion)
			j--
		default:
			j--
			path = append(path, Op(bit(ref[i] != hyp[j]))) // Hit or Substitution
			i--
		}
	}
	return path, j
}

// fill computes 64 rows, and replaces the steps above them by those below. It is
// Myers's recurrence (JACM 46(3), 1999), with his Ph negated as notUp. That takes
// four operations out of the chain from one column to the next.
func fill(columns []column, steps []uint8, hyp []int32, masks [][2]uint64) {
	rises, falls := ^uint64(0), uint64(0)
	columns[0] = column{rises, falls}
	columns, steps = columns[1:][:len(hyp)], steps[:len(hyp)]
	for j, u := range hyp {
		didNotRise, fell := uint64(steps[j]&noRise), uint64(steps[j]>>1)
		equal, level := masks[u][0]|fell, masks[u][0]|falls
		sum := equal&rises + rises
		notUp, down := (sum|(rises|equal))&^falls, (^sum|equal)&rises
		steps[j] = uint8(notUp>>63 + down>>63*fall)
		notUp, down = notUp<<1+didNotRise, down<<1+fell
		rises, falls = down|notUp&^level, level&^notUp
		columns[j] = column{rises, falls}
	}
}
