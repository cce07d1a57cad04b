package benchmark

import (
	"encoding/json"

	"github.com/tula-eval/tula/shared/internal/input"
	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/internal/settings"
	"github.com/tula-eval/tula/shared/metrics"
)

// System is one system's predictions, joined to a benchmark's references. A job
// for a neural metric stores it as JSON.
type System struct {
	Name string `json:"name"`
	// Parts lists all of the benchmark's parts, in name order. A plain benchmark has
	// one, whose name is empty.
	Parts []Part `json:"parts,omitempty"`
	// Digest and Warnings are those of the parts together.
	Digest   input.Digest   `json:"digest,omitzero"`
	Warnings input.Warnings `json:"warnings,omitempty"`
	// Excluded counts the rows of the parts that the setting where leaves out whole.
	Excluded int `json:"excluded,omitempty"`
}

// Segments counts the segments of all parts.
func (s System) Segments() (n int) {
	for _, c := range s.Corpora() {
		n += len(c.Segments)
	}
	return n
}

// Corpora lists the corpus of each part that has one.
func (s System) Corpora() (all []*input.Corpus) {
	for _, part := range s.Parts {
		if part.Corpus != nil {
			all = append(all, part.Corpus)
		}
	}
	return all
}

// Part is a system's predictions for one part. If it has neither a Corpus nor an
// Error, the system gave no predictions for the part.
type Part struct {
	Name string `json:"name"`
	// Settings are the benchmark's, with the part's own laid over them.
	Settings settings.Settings `json:"settings"`
	Corpus   *input.Corpus     `json:"corpus,omitempty"`
	Error    *problem.Error    `json:"error,omitempty"`
	// References stands in for a Corpus that is nil, if the references could be read.
	// So what ranks the systems does not depend on which parts each of them has.
	References []metrics.Segment `json:"references,omitempty"`
}

// storedPart is a part whose error keeps in JSON what it hides from submitters.
type storedPart struct {
	*plainPart
	Error *problem.Kept `json:"error,omitempty"`
}

type plainPart Part

// MarshalJSON writes both wordings of the part's error.
func (p Part) MarshalJSON() ([]byte, error) {
	return json.Marshal(storedPart{(*plainPart)(&p), (*problem.Kept)(p.Error)})
}

// UnmarshalJSON reads what MarshalJSON wrote.
func (p *Part) UnmarshalJSON(data []byte) error {
	stored := storedPart{plainPart: (*plainPart)(p)}
	err := json.Unmarshal(data, &stored)
	p.Error = (*problem.Error)(stored.Error)
	return err
}
