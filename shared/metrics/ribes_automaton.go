package metrics

import "math"

// anchor is the shortest run of words that ends at a predicted word and stands
// exactly once in the prediction and once in the reference.
type anchor struct {
	length int32 // noAnchor if there is no such run
	place  int32 // where it ends in the reference
}

const noAnchor = math.MaxInt32

// suffixAutomaton (Blumer et al., 1985) has a state for each set of word runs
// that end at the same places of a text. It has at most two states a word, however
// much the text repeats itself, where trying ever longer contexts takes cubic time.
type suffixAutomaton struct {
	states   []suffixState // 0 is the root, which stands for the empty run
	edges    []suffixEdge  // 0 is unused, and ends a list
	fromRoot []int32       // the root's edges, by word
	prefixes []int32       // the state of each prefix of the text
}

type suffixState struct {
	longest  int32 // the length of its longest run
	shorter  int32 // the state of the longest suffix that ends in more places
	firstEnd int32
	ends     int32 // how many places its runs end at, counted up to 3
	edges    int32 // the head of a list
}

type suffixEdge struct{ word, to, next int32 }

// anchors appends an anchor for each word of hyp. Words are numbers below size.
func (a *suffixAutomaton) anchors(dst []anchor, ref, hyp []int32, size int) []anchor {
	a.states = append(a.states[:0], suffixState{shorter: -1})
	a.edges = append(a.edges[:0], suffixEdge{})
	a.fromRoot = zeroed(a.fromRoot, size+1)
	a.prefixes = a.prefixes[:0]
	last := int32(0)
	for _, words := range [][]int32{ref, {int32(size)}, hyp} { // parted by a word that neither has
		for _, word := range words {
			last = a.extend(last, word)
			a.prefixes = append(a.prefixes, last)
		}
	}
	for _, s := range a.prefixes {
		for ; s > 0 && a.states[s].ends < 3; s = a.states[s].shorter {
			a.states[s].ends++
		}
	}
	// A prefix that reaches into hyp ends in one place only, so of its suffixes
	// just the next state's can end in two.
	for _, prefix := range a.prefixes[len(ref)+1:] {
		found := anchor{length: noAnchor}
		if s := &a.states[a.states[prefix].shorter]; s.ends == 2 && int(s.firstEnd) < len(ref) {
			found = anchor{length: a.states[s.shorter].longest + 1, place: s.firstEnd}
		}
		dst = append(dst, found)
	}
	return dst
}

// extend adds a word to the text whose state is last, and returns the new text's.
func (a *suffixAutomaton) extend(last, word int32) int32 {
	added, place := int32(len(a.states)), a.states[last].longest
	a.states = append(a.states, suffixState{longest: place + 1, firstEnd: place})
	for from := last; from >= 0; from = a.states[from].shorter {
		if to := *a.target(from, word); to != 0 {
			shorter := a.split(from, word, to)
			a.states[added].shorter = shorter
			break
		}
		a.link(from, word, added)
	}
	return added
}

// split returns a state whose longest run is from's and the word. If the state
// to holds longer runs too, they no longer end in the same places, and part.
func (a *suffixAutomaton) split(from, word, to int32) int32 {
	state := a.states[to]
	if state.longest == a.states[from].longest+1 {
		return to
	}
	clone := int32(len(a.states))
	a.states = append(a.states, suffixState{longest: a.states[from].longest + 1, shorter: state.shorter, firstEnd: state.firstEnd})
	a.states[to].shorter = clone
	for e := state.edges; e != 0; e = a.edges[e].next {
		a.link(clone, a.edges[e].word, a.edges[e].to)
	}
	for ; from >= 0; from = a.states[from].shorter {
		target := a.target(from, word)
		if *target != to {
			break
		}
		*target = clone
	}
	return clone
}

// target points at the state that a word leads to, or at a 0 if it leads nowhere.
func (a *suffixAutomaton) target(from, word int32) *int32 {
	if from == 0 {
		return &a.fromRoot[word]
	}
	e := a.states[from].edges
	for e != 0 && a.edges[e].word != word {
		e = a.edges[e].next
	}
	return &a.edges[e].to
}

func (a *suffixAutomaton) link(from, word, to int32) {
	if from == 0 {
		a.fromRoot[word] = to
		return
	}
	a.edges = append(a.edges, suffixEdge{word: word, to: to, next: a.states[from].edges})
	a.states[from].edges = int32(len(a.edges) - 1)
}
