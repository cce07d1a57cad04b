// Package text turns a segment into what a metric compares: normalised text,
// tokens or graphemes, by the rules of its language.
//
// Published scores rest on the quirks of the Python tools that made them, so
// each normaliser and tokeniser here gives its namesake's output, quirks and
// all. They are written as scanners that return their input, or substrings of
// it, wherever nothing changes. Stemming is in package stem, and synonyms are
// in package wordnet.
package text

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/clipperhouse/uax29/v2/graphemes"
)

// IsSpace reports whether r is white space as Python has it: Unicode's, and
// the separators U+001C to U+001F.
func IsSpace(r rune) bool {
	if r <= ' ' {
		return r >= 0x1c || '\t' <= r && r <= '\r'
	}
	if r < 0x1680 {
		return r == 0x85 || r == 0xa0
	}
	return r <= 0x3000 && unicode.IsSpace(r)
}

// Trim removes white space from both ends of s.
func Trim(s string) string { return strings.TrimFunc(s, IsSpace) }

// startsSpace holds the bytes that a white-space character can start with.
var startsSpace = [256]bool{
	'\t': true, '\n': true, '\v': true, '\f': true, '\r': true, ' ': true,
	0x1c: true, 0x1d: true, 0x1e: true, 0x1f: true,
	0xc2: true, 0xe1: true, 0xe2: true, 0xe3: true,
}

// Fields appends the runs of s between white space to dst.
func Fields(dst []string, s string) []string {
	start := 0
	for i := range len(s) {
		if !startsSpace[s[i]] {
			continue
		}
		size := 1
		if s[i] >= utf8.RuneSelf {
			var r rune
			if r, size = utf8.DecodeRuneInString(s[i:]); !IsSpace(r) {
				continue
			}
		}
		dst = appendToken(dst, s[start:i])
		start = i + size
	}
	return appendToken(dst, s[start:])
}

func appendToken(dst []string, token string) []string {
	if token == "" {
		return dst
	}
	return append(dst, token)
}

// Graphemes appends the extended grapheme clusters of s to dst. A conjunct
// such as क्ष is one cluster, as it has been since Unicode 15.1.
func Graphemes(dst []string, s string) []string {
	for clusters := graphemes.FromString(s); clusters.Next(); {
		dst = append(dst, clusters.Value())
	}
	return dst
}

// indicAt returns the character at s[i] if it is in the Indic blocks, U+0900 to
// U+0DFF, and otherwise 0. It is small enough to be inlined, so a scanner that
// asks it first passes over most of an Indic text without a call.
func indicAt(s string, i int) rune {
	if i+2 < len(s) && s[i] == 0xe0 && s[i+1]-0xa4 < 0x14 && s[i+2]&0xc0 == 0x80 {
		return rune(s[i+1]&0x3f)<<6 | rune(s[i+2]&0x3f)
	}
	return 0
}

// indicSize is the length in UTF-8 of a character that indicAt returns.
const indicSize = 3

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

func isASCIILetter(r rune) bool { return 'a' <= r|0x20 && r|0x20 <= 'z' }

// isASCIIPunct is Python's string.punctuation, which takes in symbols too.
func isASCIIPunct(r rune) bool {
	return '!' <= r && r <= '~' && !isDigit(r) && !isASCIILetter(r)
}
