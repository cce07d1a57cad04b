package metrics

import (
	"slices"
	"strings"

	"github.com/tula-eval/tula/shared/internal/lang/numbers"
)

// keepSentencesApart stops the last step, which reads numbers, from reading one across
// the end of a sentence: "one hundred. Twenty came" holds no 120. The normaliser has
// removed the full stop by then, so a text in which a number was read goes through
// the steps again, one sentence at a time.
func (r *textRules) keepSentencesApart(s *settings) {
	if norm := s.values["norm"]; norm == "none" || norm == "nfc" || norm == "space" {
		return // these leave the marks for the reader to see
	}
	steps, dropTags := slices.Clone(r.steps), func(s string) string { return s }
	if s.values["tags"] != "keep" { // a tag may hold a full stop
		steps, dropTags = steps[1:], steps[0].apply
	}
	sentenceRules := textRules{steps: steps}
	r.steps[len(r.steps)-1].mend = func(raw, edited string) string {
		sentences := numbers.Sentences(dropTags(raw))
		if len(sentences) == 1 {
			return edited
		}
		for i, sentence := range sentences {
			sentences[i] = sentenceRules.prepare(sentence)
		}
		return strings.Join(slices.DeleteFunc(sentences, isBlank), " ")
	}
}
