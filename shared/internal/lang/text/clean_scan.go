package text

import (
	"bytes"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// cleanClass says what norm=clean does to a character.
type cleanClass uint8

const (
	needsRules cleanClass = iota // it depends on the neighbours, or the character is rare
	unchanged
	separator // white space or punctuation, which ends a word
	capital   // an ASCII one
)

// scannedRunes is the end of the characters that cleanTables describe.
const scannedRunes = 0x0e00

// cleanTables lets one scan clean most words, with the same result as the rules.
type cleanTables struct {
	class [scannedRunes]cleanClass
	// notAfter holds, for each Indic character, the characters that it may combine
	// with when it follows them. It is indexed by their last bytes in UTF-8, which
	// several characters share; a false alarm only costs time.
	notAfter [scannedRunes]uint64
}

var loadCleanTables = sync.OnceValue(func() *cleanTables {
	t := new(cleanTables)
	var marks []rune // the Indic characters that NFC may reorder
	for r := range rune(scannedRunes) {
		s := string(r)
		properties := norm.NFD.PropertiesString(s)
		indic := IndicAt(s, 0) != 0
		switch {
		case strings.ContainsRune("%&'-:\u02bc\u09f7\u064a\u0649\u06cc\u0643\u0647", r), dropInvisible(r) != r, PlainDigit(r) != r:
		case properties.Decomposition() != nil && norm.NFC.String(s) != s:
		case IsSpace(r) || isPunctuation(r):
			t.class[r] = separator
		case 'A' <= r && r <= 'Z':
			t.class[r] = capital
		case unicode.ToLower(r) == r && (indic || properties.CCC() == 0):
			t.class[r] = unchanged
		}
		if indic && properties.CCC() != 0 {
			marks = append(marks, r)
		}
		if parts := []rune(string(properties.Decomposition())); indic && len(parts) > 1 {
			last := len(parts) - 1
			t.addSequence(norm.NFC.String(string(parts[:last])) + string(parts[last]))
		}
	}
	for _, first := range marks {
		for _, second := range marks {
			t.addSequence(string([]rune{first, second}))
		}
	}
	for _, pair := range doNotEmit {
		t.addSequence(pair[0])
	}
	t.addSequence(strings.TrimSuffix(chilluNta, "\u0d31"))
	return t
})

// addSequence sends words that hold the last two characters of s to the rules.
func (t *cleanTables) addSequence(s string) {
	if last, size := utf8.DecodeLastRuneInString(s); last < scannedRunes {
		t.notAfter[last] |= 1 << (s[len(s)-size-1] & 63)
	}
}

// skipUnchanged returns the offset of the first character from i on that may change.
func (t *cleanTables) skipUnchanged(s string, i int) int {
	for i < len(s) {
		if r := IndicAt(s, i); r != 0 {
			if t.class[r] != unchanged || i > 0 && t.notAfter[r]>>(s[i-1]&63)&1 != 0 && s[i-1] >= utf8.RuneSelf {
				break
			}
			i += IndicSize
		} else if c := s[i]; c < utf8.RuneSelf {
			// One space between two words stays as it is.
			if t.class[c] != unchanged && (c != ' ' || i == 0 || s[i-1] == ' ' || i+1 == len(s)) {
				break
			}
			i++
		} else if r, size := utf8.DecodeRuneInString(s[i:]); r < scannedRunes && t.class[r] == unchanged {
			i += size
		} else {
			break
		}
	}
	return i
}

// clean handles capitals and plain punctuation as it scans, and gives any word
// with something rarer to the rules.
func (c cleaner) clean(s string) string {
	t := loadCleanTables()
	i := t.skipUnchanged(s, 0)
	if i == len(s) {
		return s
	}
	var buffer [1024]byte
	out := append(buffer[:0], s[:i]...)
	// The word in hand starts at these offsets, unless a space has been copied since.
	wordIn, wordOut := 0, 0
	for copied := 0; i < len(s); {
		if space := strings.LastIndexByte(s[copied:i], ' '); space >= 0 {
			wordIn = copied + space + 1
			wordOut = len(out) - (i - wordIn)
		}
		r, size := utf8.DecodeRuneInString(s[i:])
		class := needsRules
		if r < scannedRunes {
			class = t.class[r]
		}
		switch {
		case class == capital:
			out = append(out, s[i]|0x20)
		case IsSpace(r):
			out = appendSpace(out)
			wordIn, wordOut = i+size, len(out)
		case class == separator && (i == 0 || !isDigit(rune(s[i-1]))) && (r != '.' || i+1 == len(s) || s[i+1] == ' '):
			out = appendSpace(out)
		default:
			if size = strings.IndexFunc(s[i:], IsSpace); size < 0 {
				size = len(s) - i
			}
			out = appendWords(out[:wordOut], c.applyRules(s[wordIn:i+size]))
		}
		if i += size; i < len(s) && s[i] == ' ' {
			copied = i // the next turn decides whether the space is needed
			continue
		}
		copied, i = i, t.skipUnchanged(s, i)
		out = append(out, s[copied:i]...)
	}
	return string(bytes.TrimSuffix(out, []byte(" ")))
}

// appendSpace ends the last word of out, if it has one that is not ended.
func appendSpace(out []byte) []byte {
	if len(out) == 0 || out[len(out)-1] == ' ' {
		return out
	}
	return append(out, ' ')
}

// appendWords appends the words of s, with a space after each.
func appendWords(out []byte, s string) []byte {
	for word := range strings.FieldsFuncSeq(s, IsSpace) {
		out = append(append(out, word...), ' ')
	}
	return out
}
