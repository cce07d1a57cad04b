package metrics

import "strings"

// Segment is one utterance, line, sentence or word to score.
type Segment struct {
	// References holds each right answer.
	References []string
	// Predictions holds the system's candidates, best first. Only the ranking
	// metrics look past the first, and none at all counts as one empty string.
	Predictions []string
	// Lattice, if not nil, is the first reference as a list of slots, each a
	// list of accepted spellings of zero or more words. Only oiwer reads it.
	Lattice [][]string
}

// prediction is the first candidate.
func (s *Segment) prediction() string {
	if len(s.Predictions) == 0 {
		return ""
	}
	return s.Predictions[0]
}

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
