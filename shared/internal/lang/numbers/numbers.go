// Package numbers writes number words as digits, so that "दो सौ पचास", "ढाई सौ"
// and "250" are the same to an error rate.
//
// There is one grammar (grammar.go), and a table of words for each language
// (tables/). Only the spellings in a table are read, and words that join several of
// them: many ordinary words sound almost like a number.
//
// Only cardinal numbers are read. Ordinals, and numbers with a case ending, stay
// as they are.
package numbers

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tula-eval/tula/shared/internal/lang/text"
)

// Reader reads the number words of one language. It is safe for concurrent use.
type Reader struct {
	style
	vocabulary
}

// For returns the reader of a language, or nil if the language, in its script, is
// not one of [Languages].
func For(l text.Language) *Reader {
	if load, found := readers[l.String()]; found {
		return load()
	}
	return nil
}

// Supports reports whether [For] has a reader for the language, without loading it.
func Supports(l text.Language) bool { return readers[l.String()] != nil }

// Languages lists the codes of the languages that have a table.
func Languages() []string {
	codes := make([]string, len(styles))
	for i, s := range styles {
		codes[i] = s.language
	}
	return codes
}

// Word returns the usual word for digits that stand for a number up to 100, or ""
// if the language has no single word for them.
func (r *Reader) Word(digits string) string {
	if len(digits) > 3 || digits[0] > '9' {
		return ""
	}
	n, err := strconv.Atoi(digits)
	if err != nil || n < 0 || n >= len(r.usual) || digits[0] == '0' && len(digits) > 1 {
		return ""
	}
	return r.usual[n]
}

// ToDigits replaces each number in s by its digits, with no commas. The rest of s
// stays as it is. Punctuation before or after a word ends a number.
func (r *Reader) ToDigits(s string) string {
	var out strings.Builder
	var wordBuffer [64]string
	var partBuffer [16]part
	run, copied := partBuffer[:0], 0 // the parts of consecutive number words
	endRun := func() {
		for rest := run; len(rest) > 0; {
			digits, used := r.readNumber(rest)
			if used > 0 && digits != s[rest[0].from:rest[used-1].to] {
				out.Grow(len(s) - copied)
				out.WriteString(s[copied:rest[0].from])
				out.WriteString(digits)
				copied = rest[used-1].to
			}
			rest = rest[max(used, 1):]
		}
		run = run[:0]
	}
	end := 0
	for _, word := range text.Fields(wordBuffer[:0], s) {
		for s[end] != word[0] || s[end:end+len(word)] != word { // pass the white space
			end++
		}
		start := end
		end += len(word)
		from, to := withoutPunctuation(word)
		if from > 0 && len(run) > 0 {
			endRun()
		}
		before := len(run)
		run = r.appendParts(run, word[from:to])
		for i := before; i < len(run); i++ {
			run[i].from, run[i].to, run[i].joined = start+from, start+to, i > before
		}
		if len(run) > 0 && (len(run) == before || to < len(word)) {
			endRun()
		}
	}
	endRun()
	if copied == 0 {
		return s
	}
	out.WriteString(s[copied:])
	return out.String()
}

// IsPart reports whether a word could be part of a number of several words.
func (r *Reader) IsPart(word string) bool {
	from, to := withoutPunctuation(word)
	return r.appendParts(nil, word[from:to]) != nil
}

// Sentences cuts a text after each mark that may end a sentence. No number crosses
// those, but a normaliser may remove them before [Reader.ToDigits] can see them.
func Sentences(s string) (sentences []string) {
	start, ended := 0, false
	var before, earlier rune
	for i, r := range s {
		switch {
		case isSentenceEnd(r):
			ended = true
		case !ended, unicode.Is(unicode.Pe, r), unicode.Is(unicode.Quotation_Mark, r): // the sentence's last brackets and quotes
		case !text.IsSpace(r) && !unicode.IsLetter(r) && (!unicode.IsDigit(r) || before == '.' || unicode.IsDigit(earlier)): // as in 2.5
			ended = false
		default:
			sentences, start, ended = append(sentences, s[start:i]), i, false
		}
		before, earlier = r, before
	}
	return append(sentences, s[start:])
}

func isSentenceEnd(r rune) bool {
	switch r {
	case '.', '?', '!', '|', '…', '।', '॥', '\u09f7', '\u06d4', '\u061f': // Bengali's stand-in for a danda, Urdu's full stop and question mark
		return true
	}
	return false
}

// withoutPunctuation returns the offsets of a word less the punctuation and
// symbols at its ends.
func withoutPunctuation(word string) (from, to int) {
	isLetter := func(r rune) bool { return r != 0 && r&0x7f < 0x64 } // no danda or digit
	if last := len(word) - text.IndicSize; last >= 0 && isLetter(text.IndicAt(word, 0)) && isLetter(text.IndicAt(word, last)) ||
		'a' <= word[0] && word[0] <= 'z' && 'a' <= word[len(word)-1] && word[len(word)-1] <= 'z' {
		return 0, len(word)
	}
	isMark := func(r rune) bool { return unicode.IsPunct(r) || unicode.IsSymbol(r) }
	rest := strings.TrimLeftFunc(word, isMark)
	from = len(word) - len(rest)
	return from, from + len(strings.TrimRightFunc(rest, isMark))
}

// appendParts appends what a word says, if it is a number word or digits.
func (r *Reader) appendParts(parts []part, word string) []part {
	if word == "" {
		return parts
	}
	if first, _ := utf8.DecodeRuneInString(word); '0' <= text.PlainDigit(first) && text.PlainDigit(first) <= '9' {
		return appendDigits(parts, word)
	}
	return r.appendWord(parts, word)
}

func appendDigits(parts []part, word string) []part {
	word = strings.Map(text.PlainDigit, word)
	whole, fraction, _ := strings.Cut(word, ".")
	if text.IsGrouped(whole) {
		word, whole = strings.ReplaceAll(whole, ",", "")+word[len(whole):], strings.ReplaceAll(whole, ",", "")
	}
	if strings.Trim(whole+fraction, "0123456789") != "" {
		return parts
	}
	value, err := strconv.ParseFloat(word, 64)
	if err != nil || value >= limit {
		return parts
	}
	return append(parts, part{meaning: meaning{kind: written, value: value}, digits: word})
}
