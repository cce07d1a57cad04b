package format

import (
	"iter"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
)

// withoutNaN writes null for NaN and Infinity. They are not JSON, but Python
// writes them, as for the error rate of an utterance with no words.
func withoutNaN(text string) string {
	if !strings.Contains(text, "NaN") && !strings.Contains(text, "Infinity") {
		return text
	}
	var mended strings.Builder
	copied, inString := 0, false
	for i := 0; i < len(text); i++ {
		switch {
		case text[i] == '"':
			inString = !inString
		case inString && text[i] == '\\':
			i++
		case !inString && i >= copied && (text[i] == 'N' || text[i] == 'I' || text[i] == '-'):
			for _, word := range []string{"NaN", "Infinity", "-Infinity"} {
				if strings.HasPrefix(text[i:], word) {
					if copied == 0 {
						mended.Grow(len(text) + len(text)/8)
					}
					mended.WriteString(text[copied:i])
					mended.WriteString("null")
					copied = i + len(word)
				}
			}
		}
	}
	if copied == 0 {
		return text
	}
	mended.WriteString(text[copied:])
	return mended.String()
}

// The functions below take apart values that the decoder has already checked.

// member is one key of an object and its JSON value.
type member struct {
	key, value string
	line       int
}

// object is the members of a JSON object, in order and with any repeats.
type object []member

var scanners = sync.Pool{New: func() any { return new(scanner) }}

// inside yields the values in an array, or the keys and values in turn of an object.
func inside(container string) iter.Seq[string] {
	return func(yield func(string) bool) {
		s := scanners.Get().(*scanner)
		s.start(container)
		for _, err := s.ReadToken(); err == nil && s.more(); {
			var value string
			if value, err = s.value(); err != nil || !yield(value) {
				break
			}
		}
		s.start("") // Or the pool would keep the file alive.
		scanners.Put(s)
	}
}

// splitObject appends an object's members, and stops once there are more than most. Any other value has none.
func splitObject(members object, value string, line, most int) object {
	if value[0] != '{' {
		return members
	}
	key := ""
	for item := range inside(value) {
		if key == "" {
			key = item
			continue
		}
		if members, key = append(members, member{jsonString(key), item, line}), ""; len(members) > most {
			break
		}
	}
	return members
}

// isNull reports whether a JSON cell is null or not there.
func isNull(value string) bool { return value == "" || value == "null" }

// jsonString returns a string's text, without a copy unless it has escapes.
func jsonString(value string) string {
	if !strings.Contains(value, `\`) {
		return value[1 : len(value)-1]
	}
	s := scanners.Get().(*scanner)
	defer scanners.Put(s)
	s.unquoted, _ = jsontext.AppendUnquote(s.unquoted[:0], bytesOf(value)) // It fails only for half a pair, which it reads as U+FFFD.
	return string(s.unquoted)
}

// jsonLabel returns a string's text, a number or a boolean as it is written, and "" for any other value.
func jsonLabel(value string) string {
	switch {
	case strings.HasPrefix(value, `"`):
		return jsonString(value)
	case isNull(value) || value == repeatedKey || value[0] == '[' || value[0] == '{':
		return ""
	}
	return value
}

// jsonKind words what a value is, without quoting it.
func jsonKind(value string) string {
	switch value[0] {
	case '[':
		return "a list with something other than strings in it"
	case '{':
		return "an object"
	case repeatedKey[0]:
		return "under a key that its object has twice"
	case 't', 'f':
		return "true or false"
	}
	return "a number"
}

// jsonTexts appends a string, or the strings of a list.
func jsonTexts(texts []string, value string) (_ []string, ok bool) {
	if strings.HasPrefix(value, `"`) {
		return append(texts, jsonString(value)), true
	}
	if !strings.HasPrefix(value, "[") {
		return texts, false
	}
	for item := range inside(value) {
		if item[0] != '"' {
			return texts, false
		}
		texts = append(texts, jsonString(item))
	}
	return texts, true
}

// jsonLattice reads a list of slots, each a spelling or a list of spellings.
func jsonLattice(value string) (slots [][]string, ok bool) {
	if value[0] != '[' {
		return nil, false
	}
	slots = [][]string{}
	for item := range inside(value) {
		slot, ok := jsonTexts(nil, item)
		if !ok || len(slot) == 0 {
			return nil, false
		}
		slots = append(slots, slot)
	}
	return slots, true
}

// hasHalfPair reports whether a value spells a surrogate that is not one of a pair.
// It would be read as U+FFFD, so that two different halves would match.
func hasHalfPair(value string) bool {
	return (strings.Contains(value, `\ud`) || strings.Contains(value, `\uD`)) && !jsontext.Value(bytesOf(value)).IsValid(jsontext.AllowDuplicateNames(true))
}

// jsonQuote writes a text as a JSON string.
func jsonQuote(text string) string {
	quoted, _ := jsontext.AppendQuote(make([]byte, 0, len(text)+2), text) // It fails only for bytes that are not UTF-8.
	return string(quoted)
}
