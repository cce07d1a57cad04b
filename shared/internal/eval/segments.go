package eval

import (
	"bufio"
	"encoding/json"
	"io"

	"github.com/tula-eval/tula/shared/metrics"
)

// segmentScores is one segment's own scores, each under its spec.
type segmentScores struct {
	System string `json:"system"`
	Part   string `json:"part,omitempty"`
	// Row counts from 1 within the part, in the references' order.
	Row    int              `json:"row"`
	ID     *string          `json:"id,omitempty"`
	Scores bySpec[*float64] `json:"scores"`
	// Counts holds the details of the metrics that have them.
	Counts bySpec[map[string]any] `json:"counts"`
}

// bySpec is in JSON an object whose keys keep their order.
type bySpec[T any] []specValue[T]

type specValue[T any] struct {
	spec  string
	value T
}

func (v specValue[T]) MarshalJSON() ([]byte, error) { return json.Marshal(v.value) }

func (b bySpec[T]) MarshalJSON() ([]byte, error) {
	return marshalObject(b, func(v specValue[T]) string { return v.spec })
}

// WriteSegments writes each segment's own scores and counts as JSON Lines, part
// by part, in the references' order:
//
//	{"system":"a.txt","row":1,"id":"utt-1","scores":{"wer":0.25},"counts":{"wer":{"deletions":1,...}}}
func (e *Evaluation) WriteSegments(w io.Writer) error {
	out := bufio.NewWriter(w)
	for _, part := range e.Parts {
		for row := range part.Segments {
			line, err := json.Marshal(part.segment(e.Result.System, row))
			if err == nil {
				_, err = out.Write(append(escapeControls(line), '\n'))
			}
			if err != nil {
				return err
			}
		}
	}
	return out.Flush()
}

func (p *Part) segment(system string, row int) segmentScores {
	s := segmentScores{System: system, Part: p.Name, Row: row + 1}
	if p.Corpus.IDs != nil {
		s.ID = &p.Corpus.IDs[row]
	}
	for _, c := range p.Columns {
		s.Scores = append(s.Scores, specValue[*float64]{c.Spec, nullable(c.Metric.SegmentValue(c.Rows.Row(row)))})
		if counts := c.Metric.Score(metrics.Rows{Width: c.Rows.Width, Data: c.Rows.Row(row)}).Details; counts != nil {
			s.Counts = append(s.Counts, specValue[map[string]any]{c.Spec, counts})
		}
	}
	return s
}
