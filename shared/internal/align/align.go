// Package align finds the fewest edits that turn a reference into a prediction.
//
// It works on integers, so words, code points and graphemes are all the same to
// it; package metrics does the numbering. The search is Myers's bit-parallel
// one, which fills 64 cells of the distance table at a time. A short pair keeps
// its whole table. A long pair keeps a few rows of it, and only the band that a
// best alignment can pass through.
//
// Several alignments can have the fewest edits. The one chosen is jiwer's: set
// the common prefix and suffix aside, then walk back from the end of the table
// D, taking a deletion if D[i][j] = D[i-1][j]+1, else an insertion if
// D[i][j-1] = D[i-1][j-1]-1, else the diagonal. On a long pair only the total is
// promised to agree.
package align

import "slices"

// Op is one step of an alignment.
type Op uint8

// The steps. A deletion is a reference unit that the prediction lacks.
const (
	Hit Op = iota
	Substitution
	Deletion
	Insertion
)

// Counts holds how often an alignment takes each step.
type Counts struct{ Hits, Substitutions, Deletions, Insertions int }

// Edits is the number of steps that are not hits.
func (c Counts) Edits() int { return c.Substitutions + c.Deletions + c.Insertions }

// Aligner aligns one pair after another and reuses its buffers. The zero value
// is ready. Each goroutine needs its own.
//
// Units may be any integers, but small ones are quickest.
type Aligner struct {
	// Done, if not nil, lets a caller abandon a long pair: once it is closed,
	// calls return early with a result that means nothing.
	Done <-chan struct{}

	ref, hyp []int32     // the pair in hand, as indices of masks
	masks    [][2]uint64 // for each unit, the rows of the current stripe that hold it; zero between stripes
	steps    []uint8     // the row of the table under the current stripe
	table    []lanes
	path     []Op // the alignment so far, last step first

	joinCells []int32
}

// Count counts the steps of a best alignment.
func (a *Aligner) Count(ref, hyp []int32) Counts {
	prefix, suffix := a.align(ref, hyp)
	// Each unit is in one step, so the path's length gives all but the substitutions.
	steps := prefix + len(a.path) + suffix
	insertions, deletions := steps-len(ref), steps-len(hyp)
	substitutions := 0
	for _, op := range a.path {
		substitutions += int(op)
	}
	substitutions -= deletions*int(Deletion) + insertions*int(Insertion)
	return Counts{len(ref) - substitutions - deletions, substitutions, deletions, insertions}
}

// Ops appends to dst the alignment that [Aligner.Count] counts.
func (a *Aligner) Ops(dst []Op, ref, hyp []int32) []Op {
	prefix, suffix := a.align(ref, hyp)
	slices.Reverse(a.path)
	dst = repeat(dst, Hit, prefix)
	dst = append(dst, a.path...)
	return repeat(dst, Hit, suffix)
}

// align leaves in a.path the alignment of what lies between the common ends.
func (a *Aligner) align(ref, hyp []int32) (prefix, suffix int) {
	prefix, suffix = a.load(ref, hyp)
	a.path = a.path[:0]
	end := cell{row: len(a.ref), col: len(a.hyp)}
	var col int
	if fitsTable(end.row, end.col) {
		col = a.traceTable(edge{}, end)
	} else {
		col = a.traceLong(end)
	}
	a.path = repeat(a.path, Insertion, col)
	return prefix, suffix
}

// load takes the pair in hand, less its common ends.
func (a *Aligner) load(ref, hyp []int32) (prefix, suffix int) {
	prefix, suffix = commonEnds(ref, hyp)
	a.ref, a.hyp = ref[prefix:len(ref)-suffix], hyp[prefix:len(hyp)-suffix]

	size := int(allBits(a.ref)|allBits(a.hyp)) + 1
	if size > max(2*(len(ref)+len(hyp)), cap(a.masks), 1<<12) {
		size = a.renumber()
	}
	a.masks = slices.Grow(a.masks[:0], size)[:size]
	return prefix, suffix
}

func commonEnds(ref, hyp []int32) (prefix, suffix int) {
	shorter := min(len(ref), len(hyp))
	for prefix < shorter && ref[prefix] == hyp[prefix] {
		prefix++
	}
	for prefix+suffix < shorter && ref[len(ref)-1-suffix] == hyp[len(hyp)-1-suffix] {
		suffix++
	}
	return prefix, suffix
}

// allBits is at least the largest unit and less than twice it, and quicker to find.
// A negative unit counts as larger than any other.
func allBits(units []int32) uint32 {
	var all int32
	for ; len(units) >= 4; units = units[4:] {
		all |= units[0] | units[1] | units[2] | units[3]
	}
	for _, u := range units {
		all |= u
	}
	return uint32(all)
}

// renumber replaces the pair in hand by one with small units, and returns their number.
func (a *Aligner) renumber() int {
	numbers := map[int32]int32{}
	both := slices.Concat(a.ref, a.hyp)
	for i, u := range both {
		n, known := numbers[u]
		if !known {
			n = int32(len(numbers))
			numbers[u] = n
		}
		both[i] = n
	}
	a.ref, a.hyp = both[:len(a.ref)], both[len(a.ref):]
	return len(numbers)
}

// mark notes where each of up to 128 reference units stands.
func (a *Aligner) mark(stripe []int32) {
	masks, half := a.masks, min(len(stripe), 64)
	for lane, units := range [2][]int32{stripe[:half], stripe[half:]} {
		row := uint64(1)
		for _, u := range units {
			masks[u][lane] |= row
			row += row
		}
	}
}

func (a *Aligner) unmark(stripe []int32) {
	masks := a.masks
	if len(masks) < 4*len(stripe) {
		clear(masks)
		return
	}
	for _, u := range stripe {
		masks[u] = [2]uint64{}
	}
}

func (a *Aligner) abandoned() bool {
	select {
	case <-a.Done:
		return true
	default:
		return false
	}
}

func repeat(dst []Op, op Op, n int) []Op {
	for range n {
		dst = append(dst, op)
	}
	return dst
}

func appendZeros(dst []uint8, n int) []uint8 { return append(dst, make([]uint8, n)...) }

func bit(b bool) int {
	if b {
		return 1
	}
	return 0
}
