package render

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/bidi"

	"github.com/tula-eval/tula/shared/internal/analysis"
)

// textStyle holds the lang and dir attributes for a benchmark's text.
type textStyle struct {
	Language    string
	RightToLeft bool
}

func styleOf(v *analysis.View) textStyle { return textStyle{v.Language.String(), v.RightToLeft} }

// phrase is a few printable words that stand without their sentence.
type phrase struct {
	Text  string
	Style textStyle
}

// phrase runs in the language's direction, unless all its letters run the other way.
func (s textStyle) phrase(text string) phrase {
	s.RightToLeft = s.RightToLeft != against(text, s.RightToLeft)
	return phrase{text, s}
}

// stretch is some columns that a page lays out in one direction.
type stretch struct {
	// Opposite is true if that is against the direction of the language.
	Opposite bool
	Columns  []column
}

// stretches prepares columns for a page, which lays them out in the direction of the
// language. That would reverse words that run the other way, such as "New York Times"
// in Urdu. So each run of such words in the reference is laid out the other way.
func stretches(columns []column, rightToLeft bool) (all []stretch) {
	leading := func(c column) string {
		if len(c.Reference) == 0 && against(plain(c.Prediction), rightToLeft) {
			return plain(c.Prediction)
		}
		return plain(c.Reference)
	}
	for len(columns) > 0 {
		n := oppositeRun(columns, leading, rightToLeft)
		opposite := n > 0
		for !opposite && n < len(columns) && !against(leading(columns[n]), rightToLeft) {
			n++
		}
		all, columns = append(all, stretch{opposite, joinOpposite(columns[:n], rightToLeft != opposite)}), columns[n:]
	}
	return all
}

// joinOpposite makes one column of each run of predicted words that go against a stretch's
// direction, such as a name in another script. The browser orders each line inside it.
func joinOpposite(columns []column, rightToLeft bool) (joined []column) {
	for len(columns) > 0 {
		n := max(1, oppositeRun(columns, func(c column) string { return plain(c.Prediction) }, rightToLeft))
		joined, columns = append(joined, joinColumns(columns[:n])), columns[n:]
	}
	return joined
}

// oppositeRun counts the columns at the start whose text runs against a direction.
// Numbers and signs between such words belong to the run, and so do numbers just after
// them, as in "Windows 11".
func oppositeRun(columns []column, textOf func(column) string, rightToLeft bool) (n int) {
	for i, c := range columns {
		switch text := textOf(c); {
		case against(text, rightToLeft):
			n = i + 1
		case n == 0 || c.Gap || hasDirection(text, rightToLeft):
			return n
		case strings.ContainsFunc(text, unicode.IsDigit):
			n = i + 1
		}
	}
	return n
}

// against reports whether s has letters, none of which is written in that direction.
func against(s string, rightToLeft bool) bool {
	return hasDirection(s, !rightToLeft) && !hasDirection(s, rightToLeft)
}

// hasDirection reports whether s has a letter that is written in that direction.
func hasDirection(s string, rightToLeft bool) bool {
	return strings.ContainsFunc(s, func(r rune) bool {
		p, _ := bidi.LookupRune(r)
		if rightToLeft {
			return p.Class() == bidi.R || p.Class() == bidi.AL
		}
		return p.Class() == bidi.L
	})
}

func joinColumns(columns []column) column {
	join := func(words, word []piece) []piece {
		if len(words) > 0 && len(word) > 0 {
			words = append(words, piece{Text: " "})
		}
		return append(words, word...)
	}
	joined := columns[0]
	joined.Reference, joined.Prediction = slices.Clip(joined.Reference), slices.Clip(joined.Prediction)
	for _, c := range columns[1:] {
		joined.Reference, joined.Prediction = join(joined.Reference, c.Reference), join(joined.Prediction, c.Prediction)
		joined.counts.add(c.counts)
		joined.alike = joined.alike || c.alike
	}
	return joined
}
