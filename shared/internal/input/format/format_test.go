package format

import (
	"encoding/json"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestManualListsTheNamesAndFormats(t *testing.T) {
	page, err := os.ReadFile("../../../../docs/formats.md")
	if err != nil {
		t.Fatal(err)
	}
	for role, keys := range map[string][]string{
		"Id": idKeys, "Reference": referenceKeys, "Prediction": predictionKeys, "Source": sourceKeys,
		"Recording": recordingKeys, "Speaker": speakerKeys, "Start": startKeys, "End": endKeys,
	} {
		_, row, _ := strings.Cut(string(page), "\n| "+role+" | `")
		row, _, _ = strings.Cut(row, "` |\n")
		if listed := strings.Split(fieldKey(row), "`,`"); !slices.Equal(listed, keys) {
			t.Errorf("the page's names for %s are %q, want %q", role, listed, keys)
		}
	}
	for _, f := range formats {
		_, row, _ := strings.Cut(string(page), "\n| `"+f.name+"` | ")
		row, _, _ = strings.Cut(row, "\n")
		if row == "" || !all(f.extensions, func(extension string) bool { return strings.Contains(row, "`."+extension+"`") }) {
			t.Errorf("the page's table of formats lacks %s or one of its extensions %q", f.name, f.extensions)
		}
	}
}

// FuzzJSONValues compares the quick ways to take JSON apart with encoding/json.
func FuzzJSONValues(f *testing.F) {
	f.Add(`{"u1": ["a,:]"], "u\"2" : "\u0915\\", "": {"a": 1}}`)
	f.Add(`["\ud83d\ude00", "\\ud83d", "NaN", [], {}]`)
	f.Add(`"\ud83d"`)
	f.Fuzz(func(t *testing.T, content string) {
		hasHalfPair(content)
		if content = strings.TrimSpace(content); !utf8.ValidString(content) || !json.Valid([]byte(content)) {
			return
		}
		if withoutNaN(content) != content {
			t.Fatal("valid JSON was changed")
		}
		switch content[0] {
		case '{':
			var want map[string]json.RawMessage
			got := map[string]json.RawMessage{}
			for _, m := range splitObject(nil, content, 1, MaxSegments) {
				got[m.key] = json.RawMessage(m.value)
			}
			if json.Unmarshal([]byte(content), &want) != nil || !reflect.DeepEqual(got, want) {
				t.Fatalf("split into %q, want %q", got, want)
			}
		case '[':
			var want []json.RawMessage
			same := func(a string, b json.RawMessage) bool { return a == string(b) }
			if got := slices.Collect(inside(content)); json.Unmarshal([]byte(content), &want) != nil || !slices.EqualFunc(got, want, same) {
				t.Fatalf("split into %q, want %q", got, want)
			}
		case '"':
			text := jsonString(content)
			spellsIt := strings.Contains(content, "\ufffd") || strings.Contains(strings.ToLower(content), "ufffd")
			if !spellsIt && hasHalfPair(content) != strings.Contains(text, "\ufffd") || jsonString(jsonQuote(text)) != text {
				t.Fatalf("%s was read as %q", content, text)
			}
		}
	})
}
