package metrics

import (
	"strings"

	"github.com/tula-eval/tula/shared/internal/lang/text"
)

// pair is a segment as a metric's rules read it, with each unit as a small number.
// Equal units have equal numbers. Metrics share a pair, so they must not change it.
type pair struct {
	hyp  []int32
	refs [][]int32 // at least one
	// size is above every number. For words, it is the number of distinct ones.
	size int
	// words holds the text of each number, unless the units are code points or letters.
	words []string
	// texts holds the prepared prediction, and then each prepared reference, unless the units are words.
	texts []string
	// shared counts the words that were left out of each side. See differingWords.
	shared int

	rules          *textRules
	sides          [][]int32 // hyp, then refs
	tokens, pieces []string
	lexicon        lexicon
	// What one metric has computed and another may need.
	overlap overlap
	edits   edits
}

func (p *pair) load(texts []string, runes *alphabet) {
	p.texts, p.sides = texts, resize(p.sides, len(texts))
	if p.rules.unit == codePoints || p.rules.unit == letters {
		p.numberRunes(runes)
	} else {
		p.numberWords()
	}
	p.loaded()
}

func (p *pair) loaded() {
	p.hyp, p.refs = p.sides[0], p.sides[1:]
	p.overlap.orders, p.edits.known = 0, false
}

func (p *pair) numberRunes(runes *alphabet) {
	runes.trim()
	for i, s := range p.texts {
		if p.rules.unit == letters && p.rules.tok != "none" {
			s = strings.Join(p.cut(s), " ")
		}
		if p.sides[i] = runes.number(p.sides[i], s); p.rules.unit == letters {
			p.sides[i] = runes.dropSpaces(p.sides[i])
		}
	}
	p.size = len(runes.seen)
}

func (p *pair) numberWords() {
	texts := p.texts
	if p.shared = 0; p.rules.unit == differingWords && len(texts) == 2 {
		var rest [2]string
		rest[0], rest[1], p.shared = text.CutSharedWords(texts[0], texts[1])
		texts = rest[:]
	}
	p.lexicon.reset()
	for i, s := range texts {
		p.sides[i] = p.lexicon.number(p.sides[i][:0], p.cut(s))
	}
	p.words, p.size = p.lexicon.words, len(p.lexicon.words)
}

// cut returns the graphemes or the words of a text. They are valid until the next call.
func (p *pair) cut(s string) []string {
	if p.rules.unit == graphemes {
		p.pieces = text.Graphemes(p.pieces[:0], s)
		return p.pieces
	}
	p.tokens = p.rules.tokenize(p.tokens[:0], s)
	if p.rules.unit != chrfWords {
		return p.tokens
	}
	p.pieces = p.pieces[:0]
	for _, token := range p.tokens {
		p.pieces = splitMark(p.pieces, token)
	}
	return p.pieces
}

// longest is the number of units in the pair's longest text.
func (p *pair) longest() (n int) {
	for _, side := range p.sides {
		n = max(n, len(side))
	}
	return n
}

// resize returns a slice of n elements, in the memory of s if that is enough. The
// elements keep what they held before.
func resize[T any](s []T, n int) []T {
	if n > cap(s) {
		s = append(s[:cap(s)], make([]T, n-cap(s))...)
	}
	return s[:n]
}

// zeroed is resize with every element cleared.
func zeroed[T any](s []T, n int) []T {
	s = resize(s, n)
	clear(s)
	return s
}
