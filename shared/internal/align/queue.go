package align

const (
	// abreast is how many pairs a [Queue] aligns at once: one in each 64 bits of a vector.
	abreast = 4
	// queueBlocks is the most blocks of 64 units in the reference of a pair that is queued.
	queueBlocks = 8
	// queueUnits is above every unit of a pair that is queued.
	queueUnits = 256
	// queueColumns is the most units in its prediction.
	queueColumns = 64 * (queueBlocks + 1)
)

// Queue counts the steps of short pairs as [Aligner.Count] does, but several pairs at a
// time, side by side in vector registers. A pair waits until there are enough of about its
// length. The zero value is ready.
type Queue struct {
	groups [queueBlocks]group // by length
	// masks holds, for each lane and unit, the rows of the current block that hold the unit.
	masks   [abreast][queueUnits]uint64
	carries []columns
	table   []columns // block after block
}

// group is the pairs that wait, without their common ends.
type group struct {
	n      int
	refs   [abreast][]int32
	hyps   *[abreast][queueColumns]int32
	widths [abreast]int
	counts [abreast]*[4]int64
}

// columns is a [column] for each lane. As a carry from one block to the next, it holds
// in its top bits the step along the row between them.
type columns struct{ rises, falls [abreast]uint64 }

// Add adds to counts, by the time that [Queue.Flush] returns, how often a best alignment
// takes each [Op]. Every unit must be from 0 to below size. Add does nothing, and returns
// false, if the pair does not suit a queue or the processor lacks the instructions.
func (q *Queue) Add(ref, hyp []int32, size int, counts *[4]int64) bool {
	if !canQueue || size > queueUnits {
		return false
	}
	prefix, suffix := commonEnds(ref, hyp)
	ref, hyp = ref[prefix:len(ref)-suffix], hyp[prefix:len(hyp)-suffix]
	class := (max(len(ref), len(hyp)-64) - 1) / 64
	if len(ref) == 0 || class >= queueBlocks {
		return false
	}
	counts[Hit] += int64(prefix + suffix)
	g := &q.groups[class]
	if g.hyps == nil {
		g.hyps = new([abreast][queueColumns]int32)
	}
	g.refs[g.n], g.widths[g.n], g.counts[g.n] = append(g.refs[g.n][:0], ref...), copy(g.hyps[g.n][:], hyp), counts
	if g.n++; g.n == abreast {
		q.count(g)
	}
	return true
}

// Flush counts the pairs that still wait.
func (q *Queue) Flush() {
	for i := range q.groups {
		if g := &q.groups[i]; g.n > 0 {
			q.count(g)
		}
	}
}

// count empties a group. What a lane computes past its pair's last row or column is never read.
func (q *Queue) count(g *group) {
	var blocks, width int
	for lane, ref := range g.refs[:g.n] {
		blocks, width = max(blocks, (len(ref)+63)/64), max(width, g.widths[lane]+1)
	}
	if len(q.table) < blocks*width {
		q.table = make([]columns, blocks*queueColumns+blocks)
		q.carries = make([]columns, queueColumns+1)
	}
	clear(q.carries[:width])
	for block := range blocks {
		for lane, ref := range g.refs[:g.n] {
			if 64*block < len(ref) {
				markBlock(&q.masks[lane], ref[64*block:min(64*block+64, len(ref))])
			}
		}
		fillAbreast(&q.table[block*width], &q.carries[0], g.hyps, width-1, &q.masks)
	}
	for lane, ref := range g.refs[:g.n] {
		edits, insertions := q.climb(lane, width, len(ref), g.widths[lane])
		deletions := insertions + len(ref) - g.widths[lane]
		counts := g.counts[lane]
		counts[Hit] += int64(len(ref) - edits + insertions)
		counts[Substitution] += int64(edits - insertions - deletions)
		counts[Deletion] += int64(deletions)
		counts[Insertion] += int64(insertions)
	}
	g.n = 0
}

func markBlock(masks *[queueUnits]uint64, block []int32) {
	*masks = [queueUnits]uint64{}
	row := uint64(1)
	for _, u := range block {
		masks[uint8(u)] |= row
		row += row
	}
}

// climb follows the way back through one lane, as the function of that name does. It only
// counts the insertions, because those and the distance give the other counts.
func (q *Queue) climb(lane, width, rows, cols int) (edits, insertions int) {
	edits, j := cols, cols
	for block := (rows - 1) / 64; block >= 0; block-- {
		table, height := q.table[block*width:][:cols+1], min(rows-64*block, 64)
		edits += column{table[cols].rises[lane], table[cols].falls[lane]}.change(height)
		var n int
		n, j = climbBlock(table[:j+1], lane, 1<<(height-1))
		insertions += n
	}
	return edits, insertions + j
}

// climbBlock starts in the last column, at the row whose bit is given. It returns the
// insertions on the way, and the column at which it leaves the block.
func climbBlock(table []columns, lane int, row uint64) (insertions, col int) {
	lane &= abreast - 1
	for col = len(table) - 1; col > 0 && row != 0; {
		if table[col].rises[lane]&row != 0 {
			row >>= 1
			continue
		}
		col--
		inserted := table[col].falls[lane] & row // row or 0, so that no branch is needed
		insertions += bit(inserted != 0)
		row = inserted | (row^inserted)>>1
	}
	return insertions, col
}
