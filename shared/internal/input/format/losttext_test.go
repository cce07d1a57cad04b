package format

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tula-eval/tula/shared/internal/problem"
)

// noText matches what holds no text in any format: the inside of a tag, except for ALTO's
// CONTENT, a key of JSON, and what a sample marks as dropped.
var noText = regexp.MustCompile(`(?s)⟦.*?⟧|<\w+ CONTENT="|</?[a-zA-Z][^<>⟦]*>|"\w+":`)

// places lists the offsets in a sample at which a word could start or end.
func places(content string) (found []int) {
	spans := noText.FindAllStringIndex(content, -1)
	isEdge := func(at int) bool {
		return at < 0 || at == len(content) || strings.IndexByte(" \t\n<>\"',|", content[at]) >= 0
	}
	for at := range len(content) + 1 {
		isInside := slices.ContainsFunc(spans, func(span []int) bool {
			if strings.HasPrefix(content[span[0]:], "⟦") {
				return span[0] <= at && at <= span[1]
			}
			return span[0] < at && at < span[1]
		})
		if !isInside && (isEdge(at-1) || isEdge(at)) {
			found = append(found, at)
		}
	}
	return found
}

// TestNoTextIsLost puts a word at each place of each sample. It must come out, or the file must be refused.
func TestNoTextIsLost(t *testing.T) {
	const mark = "निशान"
	manual, err := os.ReadFile("../../../../docs/formats.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, s := range samples {
		for _, rule := range s.rules {
			if !strings.Contains(strings.Join(strings.Fields(string(manual)), " "), rule) {
				t.Errorf("%s: the manual does not name the rule for %s", s.format, rule)
			}
		}
		kept := 0
		for _, at := range places(s.content) {
			for _, word := range []string{mark, " " + mark + " ", "\n" + mark + "\n", "<novel>" + mark + "</novel>"} {
				content := s.content[:at] + word + s.content[at:]
				got, err := Read(t.Context(), fileOf(s.format, s.file(t, content)))
				switch {
				case problem.As(err) != nil:
				case err != nil:
					t.Fatal(err)
				case strings.Contains(allText(got), mark):
					kept++
				default:
					t.Errorf("%s: the word is lost in %q", s.format, content[max(0, at-40):min(len(content), at+len(word)+30)])
				}
			}
		}
		if kept == 0 {
			t.Errorf("%s: no word was ever kept, so the test shows nothing", s.format)
		}
	}
}

// allText is all that the rows pass on to be scored or paired.
func allText(s *Records) string {
	text := fmt.Sprint(s.texts, s.IDs, s.Sources, s.Spans)
	for _, extra := range s.Extras {
		if extra != nil {
			text += fmt.Sprint(extra.Turns)
		}
	}
	return text
}
