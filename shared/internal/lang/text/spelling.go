package text

import (
	"maps"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
)

// NewSpellingFolder returns a function that writes the variant spellings of a
// word in one way, or nil if the language has no rules. docs/lenient.md lists each
// rule, with the pairs of different words that it merges.
func NewSpellingFolder(l Language) func(string) string {
	if l.base == "en" && l.Script() == latin {
		return foldBritishSpellings
	}
	rules := spellingRules(l)
	if rules == nil {
		return nil
	}
	// A visarga is often typed as a colon, which norm=clean has taken for punctuation at
	// the end of a word. So both go there, except in Sanskrit, where the visarga is an ending.
	if script := l.Script(); script != arabic && l.base != "sa" {
		rules = append(rules, spellingRule{script.spell("\u0903"), "", afterWord}, spellingRule{":", "", afterWord})
	}
	f := new(spellingFolder)
	for _, rule := range rules {
		last := rule.from[len(rule.from)-1]
		f.byLastByte[last] = append(f.byLastByte[last], rule)
	}
	return f.fold
}

// spellingRule replaces from with to.
type spellingRule struct {
	from, to string
	// where, if not nil, must accept the characters on each side. They are
	// utf8.RuneError at the ends of the text.
	where func(before, after rune) bool
}

func spellingRules(l Language) []spellingRule {
	switch script := l.Script(); script {
	case devanagari:
		return devanagariSpellings(l.base)
	case bengali:
		rules := append(borrowedNuktas(script), spellingRule{"ত্", "ৎ", atWordEnd})
		if l.base == "as" {
			rules = append(rules, spellingRule{from: "র", to: "ৰ"})
		}
		return rules
	case gurmukhi:
		return append(borrowedNuktas(script), spellingRule{from: "\u0a70", to: "\u0a02"}) // tippi, bindi
	case gujarati:
		return slices.Concat(borrowedNuktas(script), classNasals(script), []spellingRule{chandrabindu(script)})
	case odia:
		return append(borrowedNuktas(script), spellingRule{from: "ଵ", to: "ବ"})
	case telugu:
		return append(classNasals(script), spellingRule{from: "\u0c01"}, spellingRule{from: "ఱ", to: "ర"}) // arasunna
	case kannada:
		return append(borrowedNuktas(script), classNasals(script)...)
	case malayalam:
		return []spellingRule{
			{from: "\u0d4c", to: "\u0d57"},       // the old and the new sign for au
			{from: "\u0d41\u0d4d", to: "\u0d4d"}, // the half u, with and without the sign for u
			{from: "\u0d4e", to: "ർ"},            // dot reph
		}
	case arabic:
		return optionalVowels(l.base)
	}
	return nil
}

func devanagariSpellings(language string) []spellingRule {
	rules := classNasals(devanagari)
	if language == "sa" { // Sanskrit tells the two nasal signs apart
		return rules
	}
	if language != "ks" && language != "sd" { // in these two a nukta marks sounds of their own
		rules = append(rules, borrowedNuktas(devanagari)...)
	}
	switch language {
	case "mr", "kok": // here a chandrabindu is the vowel of "band" or "bond" with a nasal, which may be typed apart
		return append(rules, spellingRule{from: "ऍ", to: "ॲ"}, spellingRule{from: "\u0945\u0902", to: "\u0901"}, spellingRule{from: "\u0949\u0902", to: "\u093e\u0901"})
	case "hi":
		rules = append(rules, spellingRule{"ये", "ए", afterVowel}, spellingRule{"यी", "ई", afterVowel})
	}
	return append(rules, chandrabindu(devanagari))
}

// letter returns the letter of an Indic script that corresponds to a Devanagari one.
func (s Script) letter(r rune) rune { return r + rune(s-devanagari)*0x80 }

// spell is letter for each character of a text.
func (s Script) spell(text string) string { return strings.Map(s.letter, text) }

// borrowedNuktas drops the nukta from the letters for Persian and English sounds.
func borrowedNuktas(s Script) (rules []spellingRule) {
	for _, r := range "कखगजझफ" {
		plain := string(s.letter(r))
		rules = append(rules, spellingRule{from: plain + s.spell("\u093c"), to: plain})
	}
	if s == devanagari || s == gurmukhi { // these also have such letters as single code points
		for i, r := range []rune{0x0958, 0x0959, 0x095a, 0x095b, 0x095e} {
			rules = append(rules, spellingRule{from: string(s.letter(r)), to: string(s.letter([]rune("कखगजफ")[i]))})
		}
	}
	return rules
}

func chandrabindu(s Script) spellingRule {
	return spellingRule{from: s.spell("\u0901"), to: s.spell("\u0902")}
}

// classNasals writes a nasal before a stop of its own class as an anusvara. In
// Devanagari and Gujarati, loanwords also have न for the nasals ञ and ण.
func classNasals(s Script) (rules []spellingRule) {
	dental := "तथदध"
	if s == devanagari || s == gujarati {
		dental += "चछजझटठडढ"
	}
	for _, class := range [][2]string{{"ङ्", "कखगघ"}, {"ञ्", "चछजझ"}, {"ण्", "टठडढ"}, {"न्", dental}, {"म्", "पफबभ"}} {
		stops := s.spell(class[1])
		rules = append(rules, spellingRule{s.spell(class[0]), s.spell("\u0902"), func(before, after rune) bool {
			return afterVowel(before, after) && strings.ContainsRune(stops, after)
		}})
	}
	return rules
}

// afterVowel reports whether a vowel of the same word comes before, written or not.
func afterVowel(before, _ rune) bool {
	const virama = 0x4d
	return (isIndicLetter(before) || before&0x7f <= 2 && 0x0900 <= before && before < 0x0e00) && before&0x7f != virama
}

func atWordEnd(_, after rune) bool {
	return !isIndicLetter(after) && after != 0x200c && after != 0x200d
}

func afterWord(before, after rune) bool { return isIndicLetter(before) && atWordEnd(before, after) }

// optionalVowels drops the marks that these languages write only now and then.
// Kashmiri always writes its vowels, so it is not among them.
func optionalVowels(language string) (rules []spellingRule) {
	if !slices.Contains([]string{"ur", "sd", "fa", "ar", "pa", "pnb", "lah"}, language) {
		return nil
	}
	// The three tanwins, zabar, pesh, zer, tashdid, jazm, and the small alefs, inverted pesh and nasal mark.
	for _, r := range "\u064b\u064c\u064d\u064e\u064f\u0650\u0651\u0652\u0656\u0670\u0657\u0658" {
		rules = append(rules, spellingRule{from: string(r)})
	}
	return rules
}

// spellingFolder applies rules in one scan. It looks a rule up by its last byte,
// because in these scripts that is the byte that tells characters apart.
type spellingFolder struct {
	byLastByte [256][]spellingRule
}

func (f *spellingFolder) fold(s string) string {
	var out strings.Builder
	copied := 0
	for i := range len(s) {
		rules := f.byLastByte[s[i]]
		for n := range rules {
			rule, end := &rules[n], i+1
			start := end - len(rule.from)
			if start < copied || s[start:end] != rule.from || !rule.appliesBetween(s[:start], s[end:]) {
				continue
			}
			out.Grow(len(s) - copied)
			out.WriteString(s[copied:start])
			out.WriteString(rule.to)
			copied = end
		}
	}
	if copied == 0 {
		return s
	}
	out.WriteString(s[copied:])
	return out.String()
}

func (r *spellingRule) appliesBetween(left, right string) bool {
	if r.where == nil {
		return true
	}
	before, _ := utf8.DecodeLastRuneInString(left)
	after, _ := utf8.DecodeRuneInString(right)
	return r.where(before, after)
}

// britishSpellings is Whisper's list, without its entries that are not two
// spellings of one word.
var britishSpellings = sync.OnceValue(func() map[string]string {
	spellings := maps.Clone(whisperSpellings())
	spellings["archaeology"] = "archeology" // the list has a piece of HTML here
	for _, word := range []string{"mhm", "mmm", "tranquilly", "snowploughs", "pummelled", "pummelling", "groyne", "groynes", "philtre", "philtres", "tonne", "tonnes"} {
		delete(spellings, word)
	}
	return spellings
})

// foldBritishSpellings gives each run of lower-case letters its American spelling.
func foldBritishSpellings(s string) string {
	spellings := britishSpellings()
	var out strings.Builder
	copied := 0
	for start := 0; start < len(s); start++ {
		end := start
		for end < len(s) && (isASCIILetter(rune(s[end])) || s[end] >= utf8.RuneSelf) {
			end++
		}
		if end-start > 3 || end-start == 3 && s[start] == 'a' {
			if american, found := spellings[s[start:end]]; found {
				out.WriteString(s[copied:start])
				out.WriteString(american)
				copied = end
			}
		}
		start = end
	}
	if copied == 0 {
		return s
	}
	out.WriteString(s[copied:])
	return out.String()
}
