package render

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"
)

// Printable escapes every character of s that could control a terminal or reorder
// the text around it, as in \x1b, \n or \u202e. It also escapes bytes that are
// not UTF-8. Joiners stay, because Indic and Arabic spelling needs them.
func Printable(s string) string {
	if utf8.ValidString(s) && !strings.ContainsFunc(s, isControl) {
		return s
	}
	var out strings.Builder
	for s != "" {
		r, size := utf8.DecodeRuneInString(s)
		if isControl(r) || r == utf8.RuneError && size == 1 {
			quoted := strconv.QuoteToASCII(s[:size])
			out.WriteString(quoted[1 : len(quoted)-1])
		} else {
			out.WriteString(s[:size])
		}
		s = s[size:]
	}
	return out.String()
}

func isControl(r rune) bool {
	return unicode.IsControl(r) ||
		r >= '\u2028' && r <= '\u202e' || // line and paragraph separators, embeddings, overrides
		r >= '\u2066' && r <= '\u2069' // isolates
}

// The most bytes that are shown of one piece of text.
const (
	nameBytes    = 300
	messageBytes = 2000
	excerptBytes = 6000
)

// safeName and safeMessage make users' text printable, and shorten it if it is long.
func safeName(s string) string    { return clip(s, nameBytes) }
func safeMessage(s string) string { return clip(s, messageBytes) }

// clip makes s printable, and cuts it with an ellipsis if it has over limit bytes.
func clip(s string, limit int) string {
	if len(s) <= limit {
		return Printable(s)
	}
	end := limit
	for end > limit-utf8.UTFMax && !utf8.RuneStart(s[end]) {
		end--
	}
	return Printable(s[:end]) + "…"
}

// displayWidth counts the cells that a terminal gives to printable text, by the
// rules of wcwidth(3). go-runewidth gives a whole conjunct one cell, which few
// terminals do.
func displayWidth(s string) int {
	cells := 0
	for _, r := range s {
		switch kind := width.LookupRune(r).Kind(); {
		case r <= '\u00ad': // this includes the soft hyphen, the only format character that takes a cell
			cells++
		case unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf):
		case kind == width.EastAsianWide || kind == width.EastAsianFullwidth:
			cells += 2
		default:
			cells++
		}
	}
	return cells
}
