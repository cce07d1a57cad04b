package metrics

import "math"

const (
	// terBeam is how far from the diagonal sacrebleu looks. Its distance can
	// therefore exceed the true one, which rules out package align.
	terBeam = 25
	// outside is the distance of a cell that no path within the beam reaches.
	outside = math.MaxInt32 / 4
)

// beamTable is the table of edit distances near its diagonal. Row i and column j
// stand for i predicted and j reference words.
//
// It holds each cell's distance from the start and to the end. A shift changes
// only a few rows, so its cost is found by filling those and joining the two.
type beamTable struct {
	ref               []int32
	rows              []beamRow
	forward, backward []int32
	spare             [2][]int32

	// The alignment. after[j] is how many predicted words go with the first j
	// reference words, not counting insertions that follow them.
	hypWrong, refWrong []bool
	after              []int
}

// beamRow holds columns from to to-1, starting at offset in the table's cells.
type beamRow struct{ from, to, offset int }

// stretch is a row's cells with their first column.
type stretch struct {
	from  int
	cells []int32
}

func (s stretch) at(col int) int32 {
	if i := col - s.from; uint(i) < uint(len(s.cells)) {
		return s.cells[i]
	}
	return outside
}

func (t *beamTable) row(cells []int32, i int) stretch {
	r := t.rows[i]
	return stretch{r.from, cells[r.offset:][:r.to-r.from]}
}

func (t *beamTable) reset(ref []int32, hypLength int) {
	slope, beam := float64(len(ref))/float64(hypLength), terBeam
	if slope/2 > terBeam {
		beam = int(math.Ceil(slope/2 + terBeam))
	}
	size := len(ref) + 1
	t.ref, t.rows = ref, append(t.rows[:0], beamRow{0, size, 0})
	for i := 1; i <= hypLength; i++ {
		diagonal := int(float64(i) * slope)
		r := beamRow{max(diagonal-beam, 0), min(diagonal+beam, len(ref)+1), size}
		t.rows, size = append(t.rows, r), size+r.to-r.from
	}
	t.forward, t.backward = resize(t.forward, size), resize(t.backward, size)
	t.spare = [2][]int32{resize(t.spare[0], len(ref)+1), resize(t.spare[1], len(ref)+1)}
	for j := range len(ref) + 1 {
		t.forward[j] = int32(j)
	}
}

// fillRow computes the row for one more predicted word.
func (t *beamTable) fillRow(row, above stretch, word int32) {
	left, corner := int32(outside), above.at(row.from-1)
	for i := range row.cells {
		j := row.from + i
		if j > 0 && t.ref[j-1] != word {
			corner++
		}
		up := above.at(j)
		left = min(corner, up+1, left+1)
		row.cells[i], corner = left, up
	}
}

// align returns hyp's distance from the reference, and notes the alignment.
func (t *beamTable) align(hyp []int32) int {
	for i, word := range hyp {
		t.fillRow(t.row(t.forward, i+1), t.row(t.forward, i), word)
	}
	t.hypWrong, t.refWrong = resize(t.hypWrong, len(hyp)), resize(t.refWrong, len(t.ref))
	t.after = zeroed(t.after, len(t.ref)+1)
	at := func(i, j int) int32 { return t.row(t.forward, i).at(j) }
	for i, j := len(hyp), len(t.ref); i > 0 || j > 0; {
		switch here := at(i, j); {
		case i > 0 && j > 0 && here == at(i-1, j-1)+differ(hyp[i-1], t.ref[j-1]):
			wrong := hyp[i-1] != t.ref[j-1]
			t.hypWrong[i-1], t.refWrong[j-1], t.after[j] = wrong, wrong, i
			i, j = i-1, j-1
		case i > 0 && here == at(i-1, j)+1:
			t.hypWrong[i-1] = true
			i--
		default:
			t.refWrong[j-1], t.after[j] = true, i
			j--
		}
	}
	return int(at(len(hyp), len(t.ref)))
}

// fillBackward computes each cell's distance to the end, but for the top row's.
func (t *beamTable) fillBackward(hyp []int32) {
	below := t.row(t.backward, len(hyp))
	for i := range below.cells {
		below.cells[i] = int32(len(t.ref) - below.from - i)
	}
	for i := len(hyp) - 1; i > 0; i-- {
		row, right := t.row(t.backward, i), int32(outside)
		for j := row.from + len(row.cells) - 1; j >= row.from; j-- {
			right = min(right, below.at(j)) + 1
			if j < len(t.ref) {
				right = min(right, below.at(j+1)+differ(hyp[i], t.ref[j]))
			}
			row.cells[j-row.from] = right
		}
		below = row
	}
}

// distanceWith returns the distance of words, which differ from the prediction
// last aligned only in words[from:to].
func (t *beamTable) distanceWith(words []int32, from, to int) int {
	above := t.row(t.forward, from)
	for i := from; i < to; i++ {
		r := t.rows[i+1]
		row := stretch{r.from, t.spare[i&1][:r.to-r.from]}
		t.fillRow(row, above, words[i])
		above = row
	}
	best := int32(outside)
	for i, rest := range t.row(t.backward, to).cells {
		best = min(best, above.cells[i]+rest)
	}
	return int(best)
}

func differ(a, b int32) int32 {
	if a == b {
		return 0
	}
	return 1
}
