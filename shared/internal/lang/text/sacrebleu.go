package text

import (
	"math/bits"
	"strings"
	"unicode"
	"unicode/utf8"
)

// kind is what a character is to sacrebleu's tokenisers.
type kind uint8

const (
	inWord kind = iota
	space
	number
	alone  // always a token by itself
	stop   // a token by itself, unless it is inside a number
	hyphen // a token by itself after a number
)

// kinds gives each character its kind. A table answers for ASCII.
type kinds struct {
	of    func(rune) kind
	ascii [utf8.RuneSelf]kind
}

var kinds13a, kindsIntl, kindsChinese = newKinds(kind13a), newKinds(kindIntl), newKinds(kindChinese)

func newKinds(of func(rune) kind) *kinds {
	k := &kinds{of: of}
	for b := range k.ascii {
		k.ascii[b] = of(rune(b))
	}
	return k
}

// at returns the kind and the size of the character at s[i].
func (k *kinds) at(s string, i int) (kind, int) {
	if s[i] < utf8.RuneSelf {
		return k.ascii[s[i]], 1
	}
	r, size := utf8.DecodeRuneInString(s[i:])
	return k.of(r), size
}

// tokenize13a is mteval-v13a, the tokeniser of WMT.
func tokenize13a(dst []string, s string) []string {
	s = strings.TrimRightFunc(s, IsSpace)
	s = strings.ReplaceAll(s, "<skipped>", "")
	s = strings.ReplaceAll(s, "-\n", "")
	if strings.Contains(s, "&") {
		s = strings.ReplaceAll(s, "&quot;", `"`)
		s = strings.ReplaceAll(s, "&amp;", "&")
		s = strings.ReplaceAll(s, "&lt;", "<")
		s = strings.ReplaceAll(s, "&gt;", ">")
	}
	return splitByKind(dst, s, kinds13a, space)
}

func kind13a(r rune) kind {
	switch {
	case isASCIILetter(r), r == '\'':
		return inWord
	case IsSpace(r):
		return space
	case isDigit(r):
		return number
	case r == '.', r == ',':
		return stop
	case r == '-':
		return hyphen
	case isASCIIPunct(r):
		return alone
	}
	return inWord
}

// tokenizeIntl is the international mode of mteval-v14.
func tokenizeIntl(dst []string, s string) []string {
	return splitByKind(dst, strings.TrimRightFunc(s, IsSpace), kindsIntl, number)
}

func kindIntl(r rune) kind {
	switch {
	case isASCIILetter(r):
		return inWord
	case IsSpace(r):
		return space
	case unicode.IsPunct(r):
		return stop
	case unicode.IsNumber(r):
		return number
	case unicode.IsSymbol(r):
		return alone
	}
	return inWord
}

// tokenizeChinese makes a token of each Chinese character, and cuts the rest as 13a does.
func tokenizeChinese(dst []string, s string) []string {
	return splitByKind(dst, Trim(s), kindsChinese, number)
}

func kindChinese(r rune) kind {
	switch {
	case r < 0x2001, IsSpace(r):
		return kind13a(r)
	// sacrebleu means U+20000 to U+2A6D6 by the first range, but Python reads
	// only four digits of each escape.
	case r <= 0x2a6d,
		0x2e80 <= r && r <= 0x2fdf, 0x2ff0 <= r && r <= 0x303f, 0x3100 <= r && r <= 0x312f,
		0x31a0 <= r && r <= 0x31ef, 0x3200 <= r && r <= 0x4db5, 0x4e00 <= r && r <= 0x9fbb,
		0xf900 <= r && r <= 0xfa2d, 0xfa30 <= r && r <= 0xfa6a, 0xfa70 <= r && r <= 0xfad9,
		0xfe10 <= r && r <= 0xfe1f, 0xfe30 <= r && r <= 0xfe4f, 0xff00 <= r && r <= 0xffef:
		return alone
	}
	return inWord
}

// splitByKind cuts s in one pass. To a stop, the ends of the text are of the kind edge.
//
// sacrebleu frees stops with two substitutions: one for a stop after anything
// but a number, then one for a stop before anything but a number. Matches of
// the first cannot overlap, so it sees only every other stop of a run, and
// "a..5" gives "a", ".", ".5".
func splitByKind(dst []string, s string, kinds *kinds, edge kind) []string {
	start, previous := 0, edge
	matched := false // whether the first substitution took the previous character as its stop
	end := 0         // of the last character that was not an ASCII letter
	for from := 0; from < len(s); from += 64 {
		var places uint64
		for i := from; i < min(from+64, len(s)); i += 8 {
			places |= pack(notLetters(eightAt(s, i))) << (i & 63)
		}
		for places &= within(len(s) - from); places != 0; places &= places - 1 {
			i := from + bits.TrailingZeros64(places)
			if s[i] == ' ' { // nearly every time
				dst, start, end, previous, matched = appendToken(dst, s[start:i]), i+1, i+1, space, false
				continue
			}
			if i < end {
				continue
			} else if i > end {
				previous, matched = inWord, false
			}
			k, size := kinds.at(s, i)
			end, matched = i+size, k == stop && previous != number && !matched
			cut := matched || k == alone || k == hyphen && previous == number && i > 0
			if k == stop && !matched {
				next := edge
				if end < len(s) {
					next, _ = kinds.at(s, end)
				}
				cut = next != number
			}
			if cut || k == space {
				dst, start = appendToken(dst, s[start:i]), end
			}
			if cut {
				dst = append(dst, s[i:end])
			}
			previous = k
		}
	}
	return appendToken(dst, s[start:])
}

// tokenizeChars makes a token of each code point but white space.
func tokenizeChars(dst []string, s string) []string {
	for s != "" {
		r, size := utf8.DecodeRuneInString(s)
		if !IsSpace(r) {
			dst = append(dst, s[:size])
		}
		s = s[size:]
	}
	return dst
}
