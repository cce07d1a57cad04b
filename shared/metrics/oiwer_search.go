package metrics

import (
	"slices"

	"github.com/tula-eval/tula/shared/internal/align"
)

// step is one step of an alignment with a lattice. An insertion has no slot and no
// reference word; a deletion has no predicted word.
type step struct {
	op       Op
	slot     int
	ref, hyp int32
}

func countSteps(steps []step) align.Counts {
	var n [4]int
	for _, s := range steps {
		n[s.op]++
	}
	return align.Counts{Hits: n[Hit], Substitutions: n[Substitution], Deletions: n[Deletion], Insertions: n[Insertion]}
}

// latticeSearch finds the path through a lattice that is the fewest edits from a
// prediction. It is the usual table, with a row for each node of the lattice and
// two bits a cell for the way back. Ties go as in voi-oiwer: to the diagonal, then
// the insertion. Between spellings they go to single words, then to the first.
type latticeSearch struct {
	hyp   []int32
	nodes []latticeNode
	moves []byte
	// The distances at the end of the slots so far, and the node there.
	row  []int32
	last int

	best, trial []int32
	accepted    []bool
}

// latticeNode is a word after the node from, or a join of from and other.
type latticeNode struct {
	from, other int
	join        bool
	slot        int
	word        int32 // the first accepted
}

// A cell's move is an [Op], or at a join one of these.
const (
	viaFrom  = 0
	viaOther = 1
)

// latticeStart is the node before the first slot.
const latticeStart = -1

func (s *latticeSearch) start(hyp []int32, vocabulary int) {
	s.hyp, s.nodes, s.moves, s.last = hyp, s.nodes[:0], s.moves[:0], latticeStart
	s.row, s.accepted = resize(s.row, len(hyp)+1), zeroed(s.accepted, vocabulary)
	for j := range s.row {
		s.row[j] = int32(j)
	}
}

func (s *latticeSearch) addSlot(slot int, spellings [][]int32) {
	var singles []int32
	for _, spelling := range spellings {
		if len(spelling) == 1 {
			singles = append(singles, spelling[0])
		}
	}
	end, found, skippable := s.last, false, false
	if len(singles) > 0 {
		s.best = append(s.best[:0], s.row...)
		end, found = s.addWord(s.best, s.last, slot, singles), true
	}
	for _, spelling := range spellings {
		if len(spelling) == 1 || len(spelling) == 0 && skippable {
			continue
		}
		skippable = skippable || len(spelling) == 0
		node := s.last
		s.trial = append(s.trial[:0], s.row...)
		for n := range spelling {
			node = s.addWord(s.trial, node, slot, spelling[n:n+1])
		}
		if found {
			end = s.addJoin(end, node)
		} else {
			s.best, s.trial, end, found = s.trial, s.best, node, true
		}
	}
	if found {
		s.row, s.best, s.last = s.best, s.row, end
	}
}

// rowBytes is the size of one node's moves.
func (s *latticeSearch) rowBytes() int { return len(s.hyp)/4 + 1 }

func (s *latticeSearch) addNode(n latticeNode) (moves []byte) {
	s.nodes = append(s.nodes, n)
	s.moves = append(s.moves, make([]byte, s.rowBytes())...)
	return s.moves[len(s.moves)-s.rowBytes():]
}

// addWord advances row by one word, which may be any of those given.
func (s *latticeSearch) addWord(row []int32, from, slot int, words []int32) int {
	moves := s.addNode(latticeNode{from: from, slot: slot, word: words[0]})
	for _, word := range words {
		s.accepted[word] = true
	}
	corner := row[0]
	row[0], moves[0] = corner+1, byte(Deletion)
	for j := 1; j < len(row); j++ {
		distance, op := corner, Hit
		if !s.accepted[s.hyp[j-1]] {
			distance, op = corner+1, Substitution
		}
		if row[j-1]+1 < distance {
			distance, op = row[j-1]+1, Insertion
		}
		if corner = row[j]; corner+1 < distance {
			distance, op = corner+1, Deletion
		}
		row[j] = distance
		moves[j>>2] |= byte(op) << (j & 3 * 2)
	}
	for _, word := range words {
		s.accepted[word] = false
	}
	return len(s.nodes) - 1
}

// addJoin keeps in s.best the better of it and s.trial, which end at from and other.
func (s *latticeSearch) addJoin(from, other int) int {
	moves := s.addNode(latticeNode{from: from, other: other, join: true})
	for j, distance := range s.trial {
		if distance < s.best[j] {
			s.best[j] = distance
			moves[j>>2] |= viaOther << (j & 3 * 2)
		}
	}
	return len(s.nodes) - 1
}

// path appends the best alignment to an empty slice.
func (s *latticeSearch) path(steps []step) []step {
	for at, j := s.last, len(s.hyp); at != latticeStart || j > 0; {
		node, move := latticeNode{}, byte(Insertion)
		if at != latticeStart {
			node, move = s.nodes[at], s.moves[at*s.rowBytes()+j>>2]>>(j&3*2)&3
		}
		switch op := Op(move); {
		case node.join && move == viaFrom:
			at = node.from
		case node.join:
			at = node.other
		case op == Insertion:
			steps, j = append(steps, step{op: op, hyp: s.hyp[j-1]}), j-1
		case op == Deletion:
			steps, at = append(steps, step{op: op, slot: node.slot, ref: node.word}), node.from
		default:
			if op == Hit {
				node.word = s.hyp[j-1]
			}
			steps, at, j = append(steps, step{op, node.slot, node.word, s.hyp[j-1]}), node.from, j-1
		}
	}
	slices.Reverse(steps)
	return steps
}
