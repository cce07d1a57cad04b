package metrics

import (
	"slices"
	"strings"

	"github.com/tula-eval/tula/shared/internal/document"
	"github.com/tula-eval/tula/shared/internal/lang/text"
)

// Segment is one utterance, line, sentence, word, page or recording to score.
type Segment struct {
	// References holds each right answer. A blank one is ignored if the segment
	// has another that is not blank.
	References []string
	// Predictions holds the system's candidates, best first. Only the ranking
	// metrics look past the first, and none at all counts as one empty string.
	Predictions []string
	// Lattice, if not nil, is the first reference as a list of slots, each a
	// list of accepted spellings of zero or more words. Only oiwer reads it.
	Lattice [][]string
	// Source is the text that the system was given, if it is known. Only a metric
	// that compares a translation with its source reads it.
	Source string `json:",omitempty"`

	// Conversation, if not nil, says who spoke and when. References and
	// Predictions then hold the same words, in order of time.
	Conversation *Conversation `json:",omitempty"`
	// Tables, if not nil, holds a page's tables. Only teds reads it.
	Tables *Tables `json:",omitempty"`
	// Keywords, if not nil, lists the words that bwer counts and uwer does not.
	Keywords *Keywords `json:",omitempty"`
}

// Conversation is one recording, as the turns of its speakers.
type Conversation struct {
	// Reference and Prediction hold each side's turns, in any order. Turns with
	// no times are taken in the order given. A side that is plain text has none.
	Reference, Prediction []Turn
	// Scored holds the spans in which der and jer count, as a UEM file gives
	// them. If it is nil, all the time counts.
	Scored []Span
}

// Turn is what one speaker said at one time. It may be a single word.
type Turn struct {
	// Speaker is empty if it is not known. The two sides need not use the same names.
	Speaker string
	// Text is empty if only the times are known, as in an RTTM file.
	Text string
	// Span holds the turn's times if Timed is true.
	Span
	Timed bool
}

// Span is a stretch of a recording, in seconds from its start.
type Span struct{ Start, End float64 }

// Tables holds the tables of a page's first reference, and those of its prediction.
type Tables struct{ Reference, Prediction []document.Table }

// Keywords lists words and phrases that matter more than others. Segments that
// have the same list should share one value, so that it is prepared only once. It
// must not change once a metric has read it.
type Keywords struct{ List []string }

// prediction is the first candidate.
func (s *Segment) prediction() string {
	if len(s.Predictions) == 0 {
		return ""
	}
	return s.Predictions[0]
}

// references returns the references that count, of which there is at least one.
// A blank reference beside a real one is only a gap in a file. If it counted, it
// would take away BLEU's brevity penalty, and excuse an empty prediction.
func (s *Segment) references() []string {
	if len(s.References) == 0 {
		return []string{s.firstSpellings()}
	}
	if len(s.References) == 1 || !slices.ContainsFunc(s.References, isBlank) {
		return s.References
	}
	var kept []string
	for i, ref := range s.References {
		if !isBlank(ref) || i == 0 && s.Lattice != nil { // the first stands for the lattice
			kept = append(kept, ref)
		}
	}
	if kept == nil {
		return s.References[:1]
	}
	return kept
}

func isBlank(s string) bool { return text.Trim(s) == "" }

// firstSpellings is the lattice as the metrics other than oiwer read it.
func (s *Segment) firstSpellings() string {
	var words []string
	for _, spellings := range s.Lattice {
		if len(spellings) > 0 && spellings[0] != "" {
			words = append(words, spellings[0])
		}
	}
	return strings.Join(words, " ")
}
