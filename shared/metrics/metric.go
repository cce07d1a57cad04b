// Package metrics scores predictions against references, for speech
// recognition, OCR, translation and transliteration.
//
// Every metric works the same way. [Measure] turns each segment into a short row
// of integers, and [Metric.Value] turns any sum of rows into a score. Adding all
// the rows gives the corpus score; adding some gives a group's or a resample's.
// Integers add exactly, so a score never depends on the order of the segments,
// on how they were split up, or on the number of threads.
//
// A metric is named by a spec such as "bleu" or "wer:norm=clean". Its signature
// is a spec that leaves nothing to a default: publish it beside the score.
// Scores are fractions, so a BLEU of 27.3 is 0.273.
package metrics

import (
	"cmp"
	"math"

	"github.com/tula-eval/tula/shared/internal/problem"
)

// Metric is one metric with every setting fixed. It never changes, and is safe
// for concurrent use.
type Metric struct {
	definition definition
	settings   *settings
	signature  string
	formula
}

// Warning is something to know before publishing a score. It has a Code, such
// as "undefined_score", and a Message.
type Warning = problem.Warning

// Score is what a metric makes of a set of rows.
type Score struct {
	// Value is NaN if the score is undefined. A warning then says why.
	Value float64
	// Details holds the figures behind Value, such as the number of deletions.
	// It is nil if the metric has none, and never holds a NaN.
	Details  map[string]any
	Warnings []Warning
}

// Name is the metric's name without options or shorthand: "chrf" for "chrf++".
func (m *Metric) Name() string { return m.definition.name }

// Signature is a spec that spells out every setting. It names the language if
// that changes the score. Given to [New] with no language, it returns the same metric.
func (m *Metric) Signature() string { return m.signature }

// HigherIsBetter is false for error rates.
func (m *Metric) HigherIsBetter() bool { return !m.definition.lowerIsBetter }

// Value is the score for a sum of this metric's rows, or NaN if it is
// undefined. It allocates nothing.
func (m *Metric) Value(sum []int64) float64 {
	if m.overLimit(sum) {
		return math.NaN()
	}
	return m.value(sum[:m.width])
}

// SegmentValue is the score of one segment, given its row. It equals
// [Metric.Value], except that BLEU leaves out the n-gram orders that a short
// prediction cannot have, as sacrebleu's sentence_bleu does.
func (m *Metric) SegmentValue(row []int64) float64 {
	if m.segmentValue == nil {
		return m.Value(row)
	}
	return m.segmentValue(row)
}

// Score adds up rows that were measured with this metric.
func (m *Metric) Score(rows Rows) Score {
	if rows.Len() == 0 {
		return m.undefinedScore("there are no segments")
	}
	sum := rows.Sum()
	if m.overLimit(sum) {
		return Score{Value: math.NaN(), Warnings: []Warning{m.limitWarning(rows, sum)}}
	}
	score := Score{Value: m.Value(sum)}
	if m.details != nil {
		score.Details = m.details(sum[:m.width])
	}
	if m.warnings != nil {
		score.Warnings = m.warnings(rows)
	}
	if math.IsNaN(score.Value) && m.undefined != "" {
		score.Warnings = append(score.Warnings, m.undefinedScore(m.undefined).Warnings...)
	}
	return score
}

func (m *Metric) undefinedScore(cause string) Score {
	warning := problem.Warnf(problem.UndefinedScore, "%s is undefined: %s", m.signature, cause)
	return Score{Value: math.NaN(), Warnings: []Warning{warning}}
}

// Width is the number of integers in each of the metric's rows.
func (m *Metric) Width() int {
	if m.limit > 0 {
		return m.width + 1 // the last column counts the segments past the limit
	}
	return m.width
}

func (m *Metric) overLimit(sum []int64) bool { return m.limit > 0 && sum[m.width] > 0 }

func (m *Metric) limitWarning(rows Rows, sum []int64) Warning {
	first := 0
	for !m.overLimit(rows.Row(first)) {
		first++
	}
	return problem.Warnf(problem.UndefinedScore,
		"%s is undefined: segment %d is past this metric's limit of %d %s (segments past it: %d of %d); %s",
		m.signature, first+1, m.limit, cmp.Or(m.limitUnit, "tokens"), sum[m.width], rows.Len(), cmp.Or(m.limitCure, "split long segments into sentences"))
}
