package corpus

import (
	"encoding/json"
	"strings"
)

// The functions here take apart values that the decoder has already checked.

// isJSON reports whether line is one JSON value that starts with prefix.
func isJSON(line, prefix string) bool {
	return strings.HasPrefix(line, prefix) && json.Valid([]byte(line))
}

// isNull reports whether a JSON cell is null or not there.
func isNull(value string) bool { return value == "" || value == "null" }

// jsonString returns a string's text, without a copy unless it has escapes.
func jsonString(value string) string {
	if !strings.Contains(value, `\`) {
		return value[1 : len(value)-1]
	}
	var text string
	_ = json.Unmarshal([]byte(value), &text) // Valid, so it cannot fail.
	return text
}

func jsonLabel(value string) string {
	switch value[0] {
	case '"':
		return jsonString(value)
	case '[', '{', 'n':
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
	case 't', 'f':
		return "true or false"
	}
	return "a number"
}

// jsonTexts appends a string, or the strings of a list.
func jsonTexts(texts []string, value string) (_ []string, ok bool) {
	if value[0] == '"' {
		return append(texts, jsonString(value)), true
	}
	var items []*string
	if json.Unmarshal([]byte(value), &items) != nil {
		return texts, false
	}
	for _, item := range items {
		if item == nil {
			return texts, false
		}
		texts = append(texts, *item)
	}
	return texts, true
}

// jsonLattice reads a list of slots, each a spelling or a list of spellings.
func jsonLattice(value string) (slots [][]string, ok bool) {
	var items []json.RawMessage
	if json.Unmarshal([]byte(value), &items) != nil {
		return nil, false
	}
	slots = make([][]string, len(items))
	for i, item := range items {
		if slots[i], ok = jsonTexts(nil, string(item)); !ok || len(slots[i]) == 0 {
			return nil, false
		}
	}
	return slots, true
}
