package metrics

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
