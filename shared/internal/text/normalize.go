package text

import (
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/tula-eval/tula/shared/internal/problem"
)

// Norms lists the names that [NewNormalizer] takes.
func Norms() []string { return []string{"none", "space", "basic", "clean", "vistaar"} }

// NewNormalizer returns the normaliser of that name, which is safe for
// concurrent use. Only "vistaar" depends on the language.
func NewNormalizer(name string, l Language) (func(string) string, error) {
	switch name {
	case "none":
		return Trim, nil
	case "space":
		return collapseSpace, nil
	case "basic":
		return basic, nil
	case "clean":
		return clean, nil
	case "vistaar":
		return vistaar(l), nil
	}
	return nil, problem.Errorf(problem.BadSettings, "unknown normaliser %.40q: use one of %s", name, strings.Join(Norms(), ", "))
}

// collapseSpace trims s and leaves one plain space between its words.
func collapseSpace(s string) string {
	s = Trim(s)
	for i := range len(s) {
		if !startsSpace[s[i]] || s[i] == ' ' && s[i+1] != ' ' {
			continue
		}
		if r, _ := decode(s, i); IsSpace(r) {
			var words [64]string
			return strings.Join(Fields(words[:0], s), " ")
		}
	}
	return s
}

// basic lower-cases, and deletes ASCII punctuation and a few Arabic and
// typographic marks.
func basic(s string) string {
	return collapseSpace(strings.Map(func(r rune) rune {
		switch r {
		case '÷', '×', '¦', '”', '…', '“', '–',
			0x061b, 0x0640, 0x060c, 0x061f: // Arabic semicolon, tatweel, comma, question mark
			return -1
		}
		return dropASCIIPunct(r)
	}, Lower(s)))
}

func dropASCIIPunct(r rune) rune {
	if isASCIIPunct(r) {
		return -1
	}
	return r
}

// vistaar is what AI4Bharat's Vistaar benchmark does before it counts errors.
func vistaar(l Language) func(string) string {
	dropMarks := func(r rune) rune {
		if r == 0x0964 || r == 0x0965 || r == 0x06d4 { // dandas, Arabic full stop
			return -1
		}
		return dropASCIIPunct(r)
	}
	if l.Script() == arabic {
		return func(s string) string { return collapseSpace(strings.Map(dropMarks, s)) }
	}
	normalize := indicNormalizer(l.Script())
	return func(s string) string { return collapseSpace(normalize(strings.Map(dropMarks, s))) }
}

// clean removes the differences that a listener could not hear: case,
// punctuation, invisible characters, and the choice among equivalent code
// points or digits. It keeps every vowel sign, virama and nukta.
func clean(s string) string {
	if !isASCII(s) {
		s = strings.Map(plainDigit, composed(Lower(invisibles().rewrite(s))))
		s = strings.ReplaceAll(s, "’", "")
	} else {
		s = Lower(s)
	}
	return collapseSpace(spaceOutPunctuation(strings.ReplaceAll(s, "'", "")))
}

var invisibles = sync.OnceValue(func() *rewriter {
	return newRewriter(slices.Concat(chillus(), replacements(
		"\u200c", "", "\u200d", "", "\u200e", "", "\u200f", "", // joiners, direction marks
		"\u2060", "", "\u00ad", "", "\ufeff", "", // word joiner, soft hyphen, byte order mark
		"\u200b", " ", // zero-width space
	)))
})

// composed returns s in NFC. Package norm breaks up a run of over 30 marks,
// which a looping model can write, with grapheme joiners; those come out again.
func composed(s string) string {
	const joiner = "\u034f"
	if out := norm.NFC.String(s); out == s || !strings.Contains(out, joiner) {
		return out
	}
	parts := strings.Split(s, joiner)
	for i, part := range parts {
		parts[i] = strings.ReplaceAll(norm.NFC.String(part), joiner, "")
	}
	return strings.Join(parts, joiner)
}

// plainDigit maps a decimal digit of any script to ASCII.
func plainDigit(r rune) rune {
	if r < 0x0660 || isIndicLetter(r) || !unicode.IsDigit(r) {
		return r
	}
	// Digits come in runs from zero to nine, and some runs touch.
	zero := r
	for unicode.IsDigit(zero - 1) {
		zero--
	}
	return '0' + (r-zero)%10
}

// isIndicLetter spares most of the Indic blocks a search in Unicode's tables:
// no digit or punctuation mark stands at these places of any of them.
func isIndicLetter(r rune) bool {
	return 0x0900 <= r && r < 0x0e00 && 0x05 <= r&0x7f && r&0x7f < 0x64 || 0x0900 <= r && r < 0x0905
}

// spaceOutPunctuation turns each punctuation mark into a space, unless it
// stands between two digits.
func spaceOutPunctuation(s string) string {
	var out strings.Builder
	copied := 0
	for i := 0; i < len(s); {
		r, size := decode(s, i)
		end := i + size
		if isCleanMark(r) && !betweenDigits(s, i, end) {
			out.Grow(len(s) - copied)
			out.WriteString(s[copied:i])
			if end < len(s) && s[end] != ' ' { // saves collapsing two spaces later
				out.WriteByte(' ')
			}
			copied = end
		}
		i = end
	}
	if copied == 0 {
		return s
	}
	out.WriteString(s[copied:])
	return out.String()
}

func isCleanMark(r rune) bool {
	if r < utf8.RuneSelf {
		return r == '|' || isASCIIPunct(r) && unicode.IsPunct(r)
	}
	return !isIndicLetter(r) && unicode.IsPunct(r)
}

func betweenDigits(s string, start, end int) bool {
	return start > 0 && end < len(s) && isDigit(rune(s[start-1])) && isDigit(rune(s[end]))
}
