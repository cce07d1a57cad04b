package text

import (
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// cleaner is norm=clean. It removes the differences that a listener could not
// hear: case, punctuation, invisible characters, and the choice among code points
// that look alike. It keeps every vowel sign, virama and nukta.
//
// This file has the rules. clean_scan.go finds the few words that need them.
type cleaner struct {
	eyelashRa bool
	sanskrit  bool              // where a visarga ends many words
	letters   *strings.Replacer // from Arabic's letters to the language's own, or nil
}

func newCleaner(l Language) cleaner {
	const (
		arabicYeh, alefMaksura, farsiYeh = "\u064a", "\u0649", "\u06cc"
		arabicKaf, keheh                 = "\u0643", "\u06a9"
		arabicHeh, hehGoal               = "\u0647", "\u06c1"
	)
	switch l.base {
	case "mr", "kok":
		return cleaner{eyelashRa: true}
	case "sa":
		return cleaner{sanskrit: true}
	case "fa":
		return cleaner{letters: strings.NewReplacer(arabicYeh, farsiYeh, alefMaksura, farsiYeh, arabicKaf, keheh)}
	case "ur", "ks":
		return cleaner{letters: strings.NewReplacer(arabicYeh, farsiYeh, alefMaksura, farsiYeh, arabicKaf, keheh, arabicHeh, hehGoal)}
	case "sd":
		return cleaner{letters: strings.NewReplacer(farsiYeh, arabicYeh, alefMaksura, arabicYeh, arabicKaf, keheh)}
	}
	return cleaner{}
}

// applyRules cleans s, but may leave extra spaces. No rule looks past white
// space, so s can be a whole text or one word.
func (c cleaner) applyRules(s string) string {
	if isASCII(s) {
		s = Lower(s)
	} else {
		s = c.unifyLetters(s)
	}
	s = dropGroupingCommas(s)
	return spaceOutPunctuation(strings.ReplaceAll(s, "'", ""))
}

// unifyLetters gives each letter, digit and sign one encoding, in lower case.
func (c cleaner) unifyLetters(s string) string {
	s = expandPresentationForms(s)
	if c.eyelashRa {
		const raViramaJoiner, rraVirama = "\u0930\u094d\u200d", "\u0931\u094d"
		s = strings.ReplaceAll(s, raViramaJoiner+"य", rraVirama+"य")
		s = strings.ReplaceAll(s, raViramaJoiner+"ह", rraVirama+"ह")
	}
	s = lookAlikes().Replace(composed(s))
	s = composed(Lower(strings.Map(dropInvisible, s)))
	s = strings.ReplaceAll(s, chilluNta, "\u0d28\u0d4d\u0d31")
	if c.letters != nil {
		s = c.letters.Replace(s)
	}
	return strings.Map(plainSign, c.colonToVisarga(s))
}

// chilluNta is Malayalam's nta, written with a chillu in place of na.
const chilluNta = "\u0d7b\u0d4d\u0d31"

// expandPresentationForms writes each Arabic presentation form as its letters.
func expandPresentationForms(s string) string {
	isForm := func(r rune) bool { return 0xfb50 <= r && r <= 0xfdff || 0xfe70 <= r && r <= 0xfefc }
	if !strings.ContainsFunc(s, isForm) {
		return s
	}
	var out strings.Builder
	for _, r := range s {
		if isForm(r) {
			out.WriteString(norm.NFKC.String(string(r)))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// lookAlikes replaces the sequences of doNotEmit, and prefers the longest.
var lookAlikes = sync.OnceValue(func() *strings.Replacer {
	table := slices.Clone(doNotEmit[:])
	table = append(table, [2]string{"\u0d15\u0d4d\u200d", "\u0d7f"}) // chillu k, which Unicode's list lacks
	slices.SortStableFunc(table, func(a, b [2]string) int { return len(b[0]) - len(a[0]) })
	var pairs []string
	for _, pair := range table {
		pairs = append(pairs, pair[0], pair[1])
	}
	return strings.NewReplacer(pairs...)
})

func dropInvisible(r rune) rune {
	switch r {
	case 0x200c, 0x200d, 0x200e, 0x200f, // joiners, direction marks
		0x2060, 0x00ad, 0xfeff, 0x0640: // word joiner, soft hyphen, byte order mark, tatweel
		return -1
	case 0x200b: // zero-width space
		return ' '
	}
	return r
}

// composed returns s in NFC. Package norm breaks up a run of over 30 marks, which
// a looping model can write, with grapheme joiners. Those are removed again.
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

// colonToVisarga corrects a colon that was typed inside a Devanagari word, or in Sanskrit after any vowel.
func (c cleaner) colonToVisarga(s string) string {
	if !strings.Contains(s, ":") {
		return s
	}
	var out strings.Builder
	for i := range len(s) {
		if s[i] == ':' && i >= IndicSize {
			before, after := IndicAt(s, i-IndicSize), IndicAt(s, i+1)
			isVisarga := 0x0900 <= before && before <= 0x0963 && 0x0904 <= after && after <= 0x0939
			if c.sanskrit {
				isVisarga = 0x0904 <= before && before <= 0x0939 || 0x093e <= before && before <= 0x094c
			}
			if isVisarga {
				out.WriteRune(0x0903)
				continue
			}
		}
		out.WriteByte(s[i])
	}
	return out.String()
}

// plainSign maps a digit, a minus sign and an apostrophe to ASCII, and the Bengali
// sign that is typed for a danda to the danda.
func plainSign(r rune) rune {
	switch r {
	case '’', 0x02bc: // the modifier letter, which Assamese and Bodo use
		return '\''
	case 0x09f7:
		return '।'
	case '−':
		return '-'
	}
	return PlainDigit(r)
}

// PlainDigit maps a decimal digit of any script to ASCII, and returns any other
// character as it is.
func PlainDigit(r rune) rune {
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

// isIndicLetter saves a search in Unicode's tables for most of the Indic blocks.
// No block has a digit or a punctuation mark at these places.
func isIndicLetter(r rune) bool {
	return 0x0900 <= r && r < 0x0e00 && 0x05 <= r&0x7f && r&0x7f < 0x64 || 0x0900 <= r && r < 0x0905
}

// dropGroupingCommas writes 1,500,000 and 15,00,000 as 1500000. It leaves the
// commas of a list or a decimal, such as 1,2,3 and 3,14.
func dropGroupingCommas(s string) string {
	if !strings.Contains(s, ",") {
		return s
	}
	var out strings.Builder
	for i := 0; i < len(s); {
		end := i
		for end < len(s) && (isDigit(rune(s[end])) || s[end] == ',' && betweenDigits(s, end, end+1)) {
			end++
		}
		number := s[i:max(end, i+1)]
		afterPoint := i > 0 && s[i-1] == '.' && betweenDigits(s, i-1, i)
		if i += len(number); !afterPoint && IsGrouped(number) {
			number = strings.ReplaceAll(number, ",", "")
		}
		out.WriteString(number)
	}
	return out.String()
}

// IsGrouped reports whether the commas in a run of digits and commas stand where
// they would in a large number, in the Indian or the international way.
func IsGrouped(number string) bool {
	if !strings.Contains(number, ",") {
		return false
	}
	groups := strings.Split(number, ",")
	last := len(groups) - 1
	return 1 <= len(groups[0]) && len(groups[0]) <= 3 && len(groups[last]) == 3 &&
		!slices.ContainsFunc(groups[1:last], func(group string) bool { return len(group) != 2 && len(group) != 3 })
}

// spaceOutPunctuation turns each punctuation mark into a space. It keeps a mark
// between two digits, and the minus and the leading point of an amount, and makes
// words of % and &.
func spaceOutPunctuation(s string) string {
	if !strings.ContainsFunc(s, isPunctuation) {
		return s
	}
	out := make([]byte, 0, len(s)+8)
	previous, wordStart := ' ', 0
	for i := 0; i < len(s); {
		r, size := utf8.DecodeRuneInString(s[i:])
		end := i + size
		if IsSpace(previous) || previous == '%' || previous == '&' {
			wordStart = i
		}
		switch {
		case r == '%' || r == '&':
			out = append(out, ' ', s[i], ' ')
		case !isPunctuation(r), betweenDigits(s, i, end):
			out = append(out, s[i:end]...)
		case (r == '-' || r == '–') && i == wordStart && startsWithDigit(strings.TrimPrefix(withoutCurrency(s[end:]), ".")):
			out = append(out, '-')
		case r == '.' && startsWithDigit(s[end:]) && isSignAndCurrency(s[wordStart:i]):
			out = append(out, "0."...)
		default:
			out = append(out, ' ')
		}
		i, previous = end, r
	}
	return string(out)
}

func startsWithDigit(s string) bool { return s != "" && isDigit(rune(s[0])) }

func withoutCurrency(s string) string {
	if r, size := utf8.DecodeRuneInString(s); unicode.Is(unicode.Sc, r) {
		return s[size:]
	}
	return s
}

// isSignAndCurrency reports whether s is at most a sign or a bracket, and then a currency's symbol.
func isSignAndCurrency(s string) bool {
	if r, size := utf8.DecodeRuneInString(s); strings.ContainsRune("(+-–", r) {
		s = s[size:]
	}
	return withoutCurrency(s) == ""
}

func isPunctuation(r rune) bool { return r == '|' || !isIndicLetter(r) && unicode.IsPunct(r) }

func betweenDigits(s string, start, end int) bool {
	return start > 0 && end < len(s) && isDigit(rune(s[start-1])) && isDigit(rune(s[end]))
}
