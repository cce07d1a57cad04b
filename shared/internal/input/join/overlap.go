package join

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/tula-eval/tula/shared/internal/input/format"
)

const (
	// mostAtOnce is how many overlapping turns are searched together.
	mostAtOnce = 8
	// beamWidth is how many ways of dealing the words so far are kept.
	beamWidth = 64
)

// dealWords returns the turn that each timed word belongs to. Both lists are in order of time.
//
// As in sclite, a turn takes the words whose middle comes before its end, and the last turn
// takes the rest. But a word whose middle lies in several turns, because people speak at
// once, goes to the one where it makes the fewest edits.
func dealWords(turns []format.Turn, words []format.Word) []int {
	places, first, spoken := make([]int, len(words)), 0, 0
	for w, word := range words {
		for first < len(turns)-1 && word.Middle >= turns[first].End {
			first++
		}
		places[w] = first
	}
	for _, t := range turns {
		spoken += 1 + strings.Count(t.Text, " ")
	}
	if len(words) > 4*spoken+1000 { // Nearly all are insertions, wherever they go.
		return places
	}
	heard := contestedWords(turns, words, places)
	for i, turn := range fewestEdits(turns, heard) {
		places[heard[i].index] = turn
	}
	return places
}

// contestedWords returns the words that lie in several turns, and the other words of those turns.
func contestedWords(turns []format.Turn, words []format.Word, places []int) []heardWord {
	heard, contested := make([]heardWord, len(words)), make([]bool, len(turns))
	var open []int // the turns that have started and not ended
	next := 0
	for w, word := range words {
		open = slices.DeleteFunc(open, func(i int) bool { return turns[i].End <= word.Middle })
		for ; next < len(turns) && turns[next].Start <= word.Middle; next++ {
			if turns[next].End > word.Middle && len(open) < mostAtOnce {
				open = append(open, next)
			}
		}
		if heard[w] = (heardWord{w, word.Text, []int{places[w]}}); len(open) > 1 {
			heard[w].turns = slices.Clone(open)
			for _, i := range open {
				contested[i] = true
			}
		}
	}
	return slices.DeleteFunc(heard, func(h heardWord) bool { return !contested[h.turns[0]] || h.text == "" })
}

// heardWord is a predicted word, and the turns that it may belong to.
type heardWord struct {
	index int
	text  string
	turns []int
}

// bareWord is a word without its case and the punctuation around it.
func bareWord(word string) string { return strings.ToLower(strings.TrimFunc(word, unicode.IsPunct)) }

// spokenTurn is a turn during the search.
type spokenTurn struct {
	// places lists where each word stands in the turn.
	places map[string][]int32
	length int32
	// slot is its index in [deal.used], or -1 while it has none. last is the last word that it may get.
	slot, last int
}

// deal is one way of dealing the words so far.
type deal struct {
	// used says how many words of each open turn have been aligned.
	used  [mostAtOnce]int32
	edits int32
	last  *choice
}

// choice is the turn that a word was given to, after those of the words before it.
type choice struct {
	turn   int
	before *choice
}

// fewestEdits returns a turn for each word, so that the edit distances of all turns add up
// to the least. It is a beam search over how far each open turn has been aligned. A word is
// an insertion, or replaces the turn's next word, or matches its next occurrence there.
func fewestEdits(turns []format.Turn, words []heardWord) []int {
	spoken := map[int]*spokenTurn{}
	for w, word := range words {
		for _, i := range word.turns {
			if spoken[i] == nil {
				spoken[i] = newSpokenTurn(turns[i].Text)
			}
			spoken[i].last = w
		}
	}
	var taken [mostAtOnce]bool
	deals, grown := []deal{{}}, []deal(nil)
	for w, word := range words {
		grown, word.text = grown[:0], bareWord(word.text)
		for _, i := range word.turns {
			t := spoken[i]
			if free := slices.Index(taken[:], false); t.slot < 0 && free >= 0 {
				t.slot, taken[free] = free, true
			}
			for _, d := range deals {
				d.last = &choice{i, d.last}
				if turns[i].Ignored {
					grown = append(grown, d)
				} else {
					grown = t.align(grown, d, word.text)
				}
			}
		}
		for _, i := range word.turns {
			if t := spoken[i]; t.last == w && t.slot >= 0 { // what is left of the turn is deleted
				for k := range grown {
					d := &grown[k]
					d.edits, d.used[t.slot] = d.edits+t.length-d.used[t.slot], 0
				}
				taken[t.slot] = false
			}
		}
		deals = best(deals[:0], grown)
	}
	chosen := make([]int, len(words))
	for w, c := len(words)-1, deals[0].last; c != nil; w, c = w-1, c.before {
		chosen[w] = c.turn
	}
	return chosen
}

func newSpokenTurn(text string) *spokenTurn {
	t := &spokenTurn{places: map[string][]int32{}, slot: -1}
	for word := range strings.FieldsSeq(text) {
		t.places[bareWord(word)] = append(t.places[bareWord(word)], t.length)
		t.length++
	}
	return t
}

// align appends the ways in which a deal can go on with a word in this turn.
func (t *spokenTurn) align(deals []deal, d deal, word string) []deal {
	add := func(words, edits int32) {
		next := d
		if next.edits += edits; words > 0 {
			next.used[t.slot] += words
		}
		deals = append(deals, next)
	}
	if t.slot >= 0 && d.used[t.slot] < t.length {
		at := d.used[t.slot]
		if i, _ := slices.BinarySearch(t.places[word], at); i < len(t.places[word]) {
			deleted := t.places[word][i] - at
			add(deleted+1, deleted)
		}
		add(1, 1)
	}
	add(0, 1)
	return deals
}

// best appends the cheapest deals to kept. It leaves out a deal that a cheaper one can
// turn into by deleting words, for no more edits.
func best(kept, deals []deal) []deal {
	slices.SortStableFunc(deals, func(a, b deal) int { return cmp.Compare(a.edits, b.edits) })
	for _, d := range deals {
		reaches := func(other deal) bool {
			for slot, used := range d.used {
				if other.used[slot] > used {
					return false
				}
				other.edits += used - other.used[slot]
			}
			return other.edits <= d.edits
		}
		if len(kept) < beamWidth && !slices.ContainsFunc(kept, reaches) {
			kept = append(kept, d)
		}
	}
	return kept
}
