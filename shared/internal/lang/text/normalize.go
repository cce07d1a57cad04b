package text

import (
	"strings"
	"unicode/utf8"

	"github.com/tula-eval/tula/shared/internal/problem"
)

// Norms lists the names that [NewNormalizer] takes.
func Norms() []string {
	return []string{"none", "nfc", "space", "basic", "clean", "vistaar", "voi", "whisper"}
}

// NormUsesLanguage reports whether the normaliser of that name has rules of its own
// for the language, so that a signature must name the language.
func NormUsesLanguage(name string, l Language) bool {
	return name == "vistaar" || name == "voi" || name == "clean" && newCleaner(l) != cleaner{}
}

// NewNormalizer returns the normaliser of that name, which is safe for
// concurrent use.
func NewNormalizer(name string, l Language) (func(string) string, error) {
	switch name {
	case "none":
		return Trim, nil
	case "nfc":
		return func(s string) string { return Trim(composed(s)) }, nil
	case "space":
		return collapseSpace, nil
	case "basic":
		return basic, nil
	case "clean":
		return newCleaner(l).clean, nil
	case "whisper":
		return whisper, nil
	case "vistaar":
		return vistaar(l), nil
	case "voi":
		return voiceOfIndia(l), nil
	}
	return nil, problem.Errorf(problem.BadSettings, "unknown normaliser %.40q: use one of %s", name, strings.Join(Norms(), ", "))
}

// collapseSpace trims s and leaves one plain space between its words.
func collapseSpace(s string) string {
	s = Trim(s)
	for i := range len(s) {
		if startsSpace[s[i]] == 0 || s[i] == ' ' && s[i+1] != ' ' {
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

// voiceOfIndia is what voi-oiwer 0.1.4 does to every text. It runs the Indic NLP
// normaliser by language, not by script, and for only some languages.
func voiceOfIndia(l Language) func(string) string {
	normalize := func(s string) string { return s }
	switch l.base {
	case "as", "bho", "bn", "gu", "hi", "hne", "kn", "ml", "mr", "ne", "or", "pa", "sa", "sd", "ta", "te":
		normalize = indicNormalizer(l.Script())
	}
	return func(s string) string { return collapseSpace(Lower(normalize(strings.Map(voiceOfIndiaMark, s)))) }
}

func voiceOfIndiaMark(r rune) rune {
	switch r {
	case '%':
		return r
	case ',', '‘', 'ʼ', '´', '“', '”',
		0x200b, 0x200c, 0x200d, 0x200e, 0x200f: // zero-width space, joiners, direction marks
		return -1
	case '’', '–', '—', '°', '¬', 0x2011, // non-breaking hyphen
		0x0964, 0x0965, 0x06d4, 0x06ea, 0x06ed: // dandas, Arabic full stop, two Quranic signs
		return ' '
	}
	if isASCIIPunct(r) {
		return ' '
	}
	return r
}
