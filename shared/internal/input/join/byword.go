package join

import (
	"slices"
	"strings"
	"unicode"

	"github.com/tula-eval/tula/shared/internal/input/format"
	"github.com/tula-eval/tula/shared/internal/problem"
)

// wordsOf returns what may be a file's source words: its sources, or the keys of a
// list from word to transliteration.
func wordsOf(s *format.Records) []string {
	if s.Sources == nil && s.IDsByPlace && len(s.IDs) > 0 && !format.LooksLikeID(s.IDs[0]) {
		return s.IDs
	}
	return s.Sources
}

// joinsByWord reports whether both files have source words and no ids to trust.
// Ids that each file numbered for itself are shared, but pair different words.
func joinsByWord(base, other *format.Records) bool {
	if wordsOf(base) == nil || wordsOf(other) == nil {
		return false
	}
	if base.IDs == nil || other.IDs == nil || base.Sources == nil && other.Sources == nil || !mostShared(base.IDs, other.IDs) {
		return true
	}
	order := newPairing(base.Len)
	order.pairEqual(base.IDs, other.IDs)
	return misplacedSource(base, other, order) != unmatched
}

func (j *joiner) joinByWord(base, other *format.Records) (pairing, error) {
	base.Cut(base.Len - base.BlankTail)
	for _, s := range []*format.Records{base, other} {
		if s.JSON {
			if err := checkDistinct(s, s.IDs); err != nil {
				return nil, err
			}
		}
	}
	want, have := wordsOf(base), wordsOf(other)
	if slices.Equal(want, have) {
		return nil, nil
	}
	order := newPairing(base.Len)
	order.pairEqual(want, have)
	if slices.Contains(order, unmatched) {
		order.pairEqual(mapAll(want, looseWord), mapAll(have, looseWord))
	}
	return order, j.checkLeftOvers(base, other, order, describeWord)
}

// looseWord is a source without its case and spaces, which systems often change.
func looseWord(source string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, source)
}

// describeWord names a row's source word, which serves as its id.
func describeWord(s *format.Records, row int) problem.Text {
	return problem.Phrase("the source word %s", s.Quote(wordsOf(s)[row])).Or("the row's source word")
}
