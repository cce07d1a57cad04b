package align

import (
	"cmp"
	"math"
	"slices"
)

// Join says that several units in a row may count as one unit of the other side,
// as "on" and "line" count as "online".
type Join struct {
	End, Length int   // the units are those from End-Length to End
	Unit        int32 // what they make together
}

// Step is one step of an alignment with joins, and the number of units that it
// takes from each side. A join is a Hit that takes several from one side.
type Step struct {
	Op       Op
	Ref, Hyp int
}

// Step returns the op as a step that joins nothing.
func (op Op) Step() Step { return Step{op, bit(op != Insertion), bit(op != Deletion)} }

// joinCells is the most cells of a table with joins that are kept at once: 1 MiB.
const joinCells = 1 << 18

// Joined appends to dst an alignment with the fewest edits, where a join is no
// edit. refJoins must be in the order of their ends; hypJoins may be reordered.
// bound is the number of edits without joins.
//
// Joins do not suit the bit-parallel search, so this fills a plain table, though
// only the diagonals that a path within the bound can reach.
func (a *Aligner) Joined(dst []Step, ref, hyp []int32, refJoins, hypJoins []Join, bound int) []Step {
	slices.SortFunc(hypJoins, func(x, y Join) int { return cmp.Compare(x.Unit, y.Unit) })
	t := joinTable{ref: ref, hyp: hyp, refJoins: refJoins, hypJoins: hypJoins, depth: 1, cells: a.joinCells}
	for _, join := range refJoins {
		t.depth = max(t.depth, join.Length)
	}
	// A path leaves its diagonal by one for each edit, and by what each join saves.
	reach := bound + saved(refJoins, len(ref)) + saved(hypJoins, len(hyp))
	gap := len(hyp) - len(ref)
	t.lowest = max((gap-reach)/2, -len(ref))
	t.width = min((gap+reach)/2, len(hyp)) - t.lowest + 1 + 2

	start, block := len(dst), max(joinCells/t.width, 1)
	at := cell{row: len(ref), col: len(hyp)}
	Backward(nil, 0, len(ref), block, func(top []int32, from, to int) []int32 {
		for ; from < to && !a.abandoned(); from += block {
			top = t.fill(top, from, min(from+block, to))
		}
		return slices.Clone(top)
	}, func(top []int32, from, _ int) {
		if at.row > from && !a.abandoned() {
			t.fill(top, from, at.row)
			dst, at = t.climb(dst, from, at)
		}
	})
	for range at.col {
		dst = append(dst, Step{Insertion, 0, 1})
	}
	a.joinCells = t.cells
	slices.Reverse(dst[start:])
	return dst
}

// saved is at least the number of units by which joins can shorten a side.
func saved(joins []Join, length int) (units int) {
	for _, join := range joins {
		units += join.Length - 1
	}
	return min(units, length)
}

// joinTable holds a block of rows of the distance table. Each row holds a band of
// diagonals, with an unreachable cell at each end.
type joinTable struct {
	ref, hyp           []int32
	refJoins, hypJoins []Join
	lowest, width      int // the band's first diagonal (column less row), and the cells in a row
	depth              int // how many rows above it a row may depend on
	first              int // the row that cells starts with
	cells              []int32
}

const unreachable = math.MaxInt32 / 2

// index returns the place of a cell in t.cells.
func (t *joinTable) index(row, col int) int { return (row-t.first)*t.width + col - row - t.lowest + 1 }

func (t *joinTable) inBand(row, col int) bool {
	return col >= 0 && t.lowest <= col-row && col-row < t.lowest+t.width-2
}

func (t *joinTable) distance(row, col int) int32 {
	if !t.inBand(row, col) {
		return unreachable
	}
	return t.cells[t.index(row, col)]
}

// fill computes the rows after from and up to to. top holds the t.depth rows that
// end with from, or is nil at the start. It returns those that end with to.
func (t *joinTable) fill(top []int32, from, to int) []int32 {
	size := (t.depth + to - from) * t.width
	t.first, t.cells = from+1-t.depth, slices.Grow(t.cells[:0], size)[:size]
	for i := copy(t.cells, top); i < size; i++ {
		t.cells[i] = unreachable
	}
	for col := 0; top == nil && t.inBand(0, col); col++ {
		t.cells[t.index(0, col)] = int32(col)
	}
	for row := from + 1; row <= to; row++ {
		t.fillRow(row)
	}
	return t.cells[size-t.depth*t.width:]
}

func (t *joinTable) fillRow(row int) {
	if t.inBand(row, 0) {
		t.cells[t.index(row, 0)] = int32(row)
	}
	first, last := max(row+t.lowest, 1), min(row+t.lowest+t.width-3, len(t.hyp))
	if first > last {
		return
	}
	unit, hyp, start := t.ref[row-1], t.hyp[first-1:last], t.index(row, first)
	cells := t.cells[start:][:len(hyp)]
	for _, join := range joinsWith(t.refJoins, row, joinEnd) {
		for i, u := range hyp {
			if u == join.Unit {
				cells[i] = min(cells[i], t.distance(row-join.Length, first+i-1))
			}
		}
	}
	for _, join := range joinsWith(t.hypJoins, int(unit), joinUnit) {
		if first <= join.End && join.End <= last {
			cells[join.End-first] = min(cells[join.End-first], t.distance(row-1, join.End-join.Length))
		}
	}
	left, corner, above := t.cells[start-1], t.cells[start-t.width], t.cells[start-t.width+1:][:len(hyp)]
	for i, u := range hyp {
		left = min(left+1, min(above[i]+1, corner+int32(bit(u != unit)), cells[i]))
		cells[i], corner = left, above[i]
	}
}

func joinEnd(j Join) int  { return j.End }
func joinUnit(j Join) int { return int(j.Unit) }

// joinsWith returns the joins with that key. They must be sorted by it.
func joinsWith(joins []Join, wanted int, key func(Join) int) []Join {
	if len(joins) == 0 {
		return nil
	}
	from, _ := slices.BinarySearchFunc(joins, wanted, func(j Join, wanted int) int { return key(j) - wanted })
	to := from
	for to < len(joins) && key(joins[to]) == wanted {
		to++
	}
	return joins[from:to]
}

// climb appends the way back from a cell until it reaches the row from, or jumps over it.
func (t *joinTable) climb(path []Step, from int, at cell) ([]Step, cell) {
	for at.row > from {
		step := t.stepTo(at.row, at.col)
		path, at.row, at.col = append(path, step), at.row-step.Ref, at.col-step.Hyp
	}
	return path, at
}

// stepTo returns the last step of a best path to a cell. It takes a join only if
// nothing else is as good.
func (t *joinTable) stepTo(row, col int) Step {
	switch here := t.distance(row, col); {
	case col > 0 && t.ref[row-1] == t.hyp[col-1] && t.distance(row-1, col-1) == here:
		return Step{Hit, 1, 1}
	case t.distance(row-1, col)+1 == here:
		return Step{Deletion, 1, 0}
	case t.distance(row-1, col-1)+1 == here:
		return Step{Substitution, 1, 1}
	case t.distance(row, col-1)+1 == here:
		return Step{Insertion, 0, 1}
	default:
		for _, join := range joinsWith(t.refJoins, row, joinEnd) {
			if join.Unit == t.hyp[col-1] && t.distance(row-join.Length, col-1) == here {
				return Step{Hit, join.Length, 1}
			}
		}
		for _, join := range joinsWith(t.hypJoins, int(t.ref[row-1]), joinUnit) {
			if join.End == col && t.distance(row-1, col-join.Length) == here {
				return Step{Hit, 1, join.Length}
			}
		}
	}
	panic("align: a cell has a distance that no step gives")
}
