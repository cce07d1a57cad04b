package checks

import (
	"strings"

	"github.com/tula-eval/tula/shared/internal/input"
	"github.com/tula-eval/tula/shared/internal/lang/text"
	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/metrics"
)

func corpusOf(references, predictions []string) *input.Corpus {
	c := &input.Corpus{ReferenceCount: 1, Segments: make([]metrics.Segment, len(references))}
	for i := range references {
		c.Segments[i] = metrics.Segment{References: references[i : i+1], Predictions: predictions[i : i+1]}
	}
	return c
}

func codes(warnings []problem.Warning) string {
	var all []string
	for _, w := range warnings {
		all = append(all, string(w.Code))
	}
	return strings.Join(all, " ")
}

func inspect(c *input.Corpus) []problem.Warning {
	_, warnings := Run(c, text.Language{})
	return warnings
}
