package metrics

import (
	"math/bits"
	"unicode"
	"unicode/utf8"

	"github.com/tula-eval/tula/shared/internal/align"
)

// longestCompound is the most words that are joined into one. kaldialign has no
// such limit, but without one, time and memory have no useful bound.
const longestCompound = 64

// compoundSearch is compounds=merge: words in a row on one side match, at no cost,
// a word of the other side that is the same without the spaces. The number of
// edits equals that of merge_compounds in kaldialign 0.12, except that numbers do not join.
type compoundSearch struct {
	refJoins, hypJoins []align.Join
	steps              []align.Step

	// spellings holds the text of each of the pair's words: as it is and, under
	// numbers=digits, with small numbers in words again. So "any 1" still joins to
	// "anyone".
	spellings [2][]string
	// outlines is a set of bits, one for the outline of each word of the other side.
	outlines []uint64
	onSide   []bool
	joined   []byte
	// lexicon finds the pair's words. It is filled only when an outline matches.
	lexicon lexicon
	numbers []int32
}

// fewestEdits is the pair's method of that name, with compounds merged.
func (c *compoundSearch) fewestEdits(w *worker, p *pair, rules *textRules) (fewest edits) {
	for i := range p.refs {
		counts, _ := c.align(w, p, i, rules)
		if i == 0 || counts.Edits() < fewest.counts.Edits() {
			fewest = edits{true, i, counts}
		}
	}
	return fewest
}

// align returns the counts against one reference. It also returns the steps if
// merging saves an edit; otherwise the plain alignment stands.
func (c *compoundSearch) align(w *worker, p *pair, reference int, rules *textRules) (align.Counts, []align.Step) {
	ref, plain := p.refs[reference], p.fewestEdits(w).counts
	if reference != p.edits.reference {
		plain = w.aligner.Count(ref, p.hyp)
	}
	if plain.Edits() < 2 { // a split word costs at least two
		return plain, nil
	}
	c.lexicon.reset()
	c.spell(p.words, rules.numberWord)
	c.refJoins, c.hypJoins = c.findJoins(c.refJoins[:0], p, ref, p.hyp), c.findJoins(c.hypJoins[:0], p, p.hyp, ref)
	if len(c.refJoins)+len(c.hypJoins) == 0 {
		return plain, nil
	}
	c.steps = w.aligner.Joined(c.steps[:0], ref, p.hyp, c.refJoins, c.hypJoins, plain.Edits())
	var n [4]int
	for _, step := range c.steps {
		n[step.Op] += max(step.Ref, 1) // so the hits count the words of the reference
	}
	counts := align.Counts{Hits: n[Hit], Substitutions: n[Substitution], Deletions: n[Deletion], Insertions: n[Insertion]}
	if counts.Edits() == plain.Edits() {
		return plain, nil
	}
	return counts, c.steps
}

func (c *compoundSearch) spell(words []string, numberWord func(string) string) {
	c.spellings[0], c.spellings[1] = words, c.spellings[1][:0]
	if numberWord == nil {
		return
	}
	for i, word := range words {
		if word[0] > '9' {
			continue
		}
		if spelled := numberWord(word); spelled != "" {
			if len(c.spellings[1]) == 0 {
				c.spellings[1] = append(c.spellings[1], words...)
			}
			c.spellings[1][i] = spelled
		}
	}
}

// outline hashes what is known of joined words without joining them: their length,
// and bytes near each end. In the Indic scripts the third byte is the first that
// tells letters apart.
func outline(first, last string, length int) uint64 {
	start := first[0]
	if start >= 0xe0 && len(first) > 2 {
		start = first[2]
	}
	return (uint64(length)<<16 | uint64(start)<<8 | uint64(last[len(last)-1])) * 0x9e3779b97f4a7c15
}

// findJoins appends the runs of side's words that make a word of the other side.
func (c *compoundSearch) findJoins(joins []align.Join, p *pair, side, other []int32) []align.Join {
	shift := 64 - 6 - bits.Len(uint(len(other)))
	c.outlines, c.onSide = zeroed(c.outlines, 1<<(64-6-shift)), zeroed(c.onSide, p.size)
	longest := 0
	for _, n := range other {
		word := p.words[n]
		bit := outline(word, word, len(word)) >> shift
		c.outlines[bit>>6] |= 1 << (bit & 63)
		c.onSide[n], longest = true, max(longest, len(word))
	}
	for end := 2; end <= len(side); end++ {
		for _, words := range c.spellings {
			if len(words) == 0 {
				break
			}
			last := words[side[end-1]]
			length := len(last)
			for start := end - 2; start >= max(end-longestCompound, 0); start-- {
				first := words[side[start]]
				if length += len(first); length > longest {
					break
				}
				if bit := outline(first, last, length) >> shift; c.outlines[bit>>6]>>(bit&63)&1 == 0 {
					continue
				}
				c.joined = c.joined[:0]
				for _, n := range side[start:end] {
					c.joined = append(c.joined, words[n]...)
				}
				if n, found := c.find(p, c.joined); found && c.onSide[n] && !joinsNumbers(p.words, side[start:end]) {
					joins = append(joins, align.Join{End: end, Length: end - start, Unit: n})
				}
			}
		}
	}
	return joins
}

func (c *compoundSearch) find(p *pair, word []byte) (int32, bool) {
	if len(c.lexicon.words) == 0 {
		c.numbers = c.lexicon.number(c.numbers[:0], p.words)
	}
	return c.lexicon.find(word)
}

// joinsNumbers reports whether a run of words would make one number of two, as "4 5"
// would make 45. Three or more single digits may join, as in a phone number.
func joinsNumbers(words []string, run []int32) bool {
	for i := 0; i < len(run); {
		n, single := 1, utf8.RuneCountInString(words[run[i]]) == 1
		for ; i+n < len(run) && digitsMeet(words[run[i+n-1]], words[run[i+n]]); n++ {
			single = single && utf8.RuneCountInString(words[run[i+n]]) == 1
		}
		if n == 2 || n > 2 && !single {
			return true
		}
		i += n
	}
	return false
}

func digitsMeet(left, right string) bool {
	last, _ := utf8.DecodeLastRuneInString(left)
	first, _ := utf8.DecodeRuneInString(right)
	return unicode.IsDigit(last) && unicode.IsDigit(first)
}
