// Package runes turns UTF-8 into code points quickly. A plain loop guesses wrongly at every
// space between two Indic words, and then takes longer than the edit distance that follows.
package runes

import (
	"slices"
	"unicode/utf8"

	"github.com/tula-eval/tula/shared/internal/lang/text"
)

// Decoder reuses a buffer from one text to the next. The zero value is ready.
type Decoder struct{ padded []byte }

// Append appends the code points that ranging over s gives.
func (d *Decoder) Append(dst []rune, s string) []rune {
	n := len(dst)
	dst = slices.Grow(dst, len(s)+slack)
	added, ok := d.decodeVector(dst[n:cap(dst)], s)
	if !ok {
		added = decodePortable(dst[n:cap(dst)], s)
	}
	return dst[:n+added]
}

// slack is how far the vector code may read or write past the end of a text.
const slack = 16

func decodePortable(dst []rune, s string) (n int) {
	for i := 0; i < len(s); n++ {
		r, size := text.IndicAt(s, i), text.IndicSize
		if r == 0 {
			r, size = utf8.DecodeRuneInString(s[i:])
		}
		dst[n], i = r, i+size
	}
	return n
}
