package text

import (
	"strings"
	"unicode/utf8"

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
		if r, _ := utf8.DecodeRuneInString(s[i:]); IsSpace(r) {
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
