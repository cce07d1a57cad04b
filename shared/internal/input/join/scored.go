package join

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/tula-eval/tula/shared/internal/input/format"
	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/internal/settings"
	"github.com/tula-eval/tula/shared/metrics"
)

// This file leaves out the stretches of a recording that a UEM file does not list, or that STM marks as ignored.

// UEM holds the spans to score, by recording.
type UEM map[string][]metrics.Span

// NewUEM takes the lines of UEM files.
func NewUEM(lines []format.Span) UEM {
	u := UEM{}
	for _, line := range lines {
		u[recordingKey(line.Recording)] = append(u[recordingKey(line.Recording)], metrics.Span{Start: line.Start, End: line.End})
	}
	for key, spans := range u {
		u[key] = merged(spans)
	}
	return u
}

func recordingKey(name string) string { return strings.ToLower(format.BaseName(name)) }

// merged returns spans in order, with those that overlap made one.
func merged(spans []metrics.Span) (apart []metrics.Span) {
	slices.SortFunc(spans, func(a, b metrics.Span) int { return cmp.Compare(a.Start, b.Start) })
	for _, span := range spans {
		if last := len(apart) - 1; last >= 0 && span.Start < apart[last].End {
			apart[last].End = max(apart[last].End, span.End)
		} else {
			apart = append(apart, span)
		}
	}
	return apart
}

// isOutside reports whether no part of a stretch is in the spans, which are in order and apart.
func isOutside(start, end float64, spans []metrics.Span) bool {
	i, _ := slices.BinarySearchFunc(spans, start, func(span metrics.Span, start float64) int { return cmp.Compare(span.End, start) })
	for ; i < len(spans) && spans[i].Start <= end; i++ {
		if start == end || start < spans[i].End && spans[i].Start < end {
			return false
		}
	}
	return true
}

// ignoreUnscored marks the lines of STM references that lie outside the UEM, before they are merged or aligned.
func (j *joiner) ignoreUnscored(s *format.Records) error {
	if j.UEM == nil || !isSTM(s) {
		return nil
	}
	s.Spans = slices.Clone(s.Spans)
	for row, span := range s.Spans {
		scored := j.UEM[recordingKey(span.Recording)]
		if scored == nil {
			return notInUEM(s, row)
		}
		s.Spans[row].Ignored = span.Ignored || isOutside(span.Start, span.End, scored)
	}
	j.usedUEM = true
	return nil
}

func notInUEM(s *format.Records, row int) error {
	return s.ErrorAt(problem.SegmentMismatch, row, "the UEM file has no line for this recording; add one, or take the recording out of the references")
}

// setScoredSpans tells each recording which spans count, and takes the turns outside them out of its text.
func (j *joiner) setScoredSpans(base joined) error {
	for i := range j.out.Segments {
		segment, row := &j.out.Segments[i], base.order.at(i)
		if segment.Conversation == nil || base.Extra(row) == nil || len(base.Extra(row).Turns) == 0 {
			continue
		}
		turns, scored := base.Extra(row).Turns, []metrics.Span{{End: math.MaxFloat64}}
		if j.UEM != nil {
			if scored, j.usedUEM = j.spansOf(base.Records, row), true; scored == nil {
				return notInUEM(base.Records, row)
			}
		} else if !slices.ContainsFunc(turns, func(t format.Turn) bool { return t.Ignored }) {
			continue
		}
		c := segment.Conversation
		c.Scored = withoutIgnored(scored, turns)
		segment.References, segment.Predictions = scoredText(segment.References, c.Reference, c.Scored), scoredText(segment.Predictions, c.Prediction, c.Scored)
	}
	if j.UEM != nil && !j.usedUEM {
		return problem.Errorf(problem.BadSettings, "%s has no times, so a UEM file has nothing to choose from; leave out %s and any .uem file", base.Name, settings.Name("uem"))
	}
	return nil
}

// spansOf looks a recording up by the name in its turns, or else by its id.
func (j *joiner) spansOf(s *format.Records, row int) []metrics.Span {
	if spans := j.UEM[recordingKey(s.Extra(row).Turns[0].Recording)]; spans != nil {
		return spans
	}
	if s.IDs != nil {
		return j.UEM[recordingKey(s.IDs[row])]
	}
	for _, spans := range j.UEM {
		if len(j.UEM) == 1 && s.Len == 1 { // The file does not name its one recording.
			return spans
		}
	}
	return nil
}

// withoutIgnored cuts the ignored turns out of spans, except where another turn is scored.
func withoutIgnored(spans []metrics.Span, turns []format.Turn) []metrics.Span {
	var ignored, spoken []metrics.Span
	for _, t := range turns {
		if span := (metrics.Span{Start: t.Start, End: t.End}); t.Ignored {
			ignored = append(ignored, span)
		} else {
			spoken = append(spoken, span)
		}
	}
	return subtract(spans, subtract(merged(ignored), merged(spoken)))
}

// subtract returns what is in spans and not in holes. Both are in order and apart. The result is never nil.
func subtract(spans, holes []metrics.Span) []metrics.Span {
	left := []metrics.Span{}
	for _, span := range spans {
		for len(holes) > 0 && holes[0].End <= span.Start {
			holes = holes[1:]
		}
		for i := 0; i < len(holes) && holes[i].Start < span.End; i++ {
			if holes[i].Start > span.Start {
				left = append(left, metrics.Span{Start: span.Start, End: holes[i].Start})
			}
			span.Start = holes[i].End
		}
		if span.Start < span.End {
			left = append(left, span)
		}
	}
	return left
}

// scoredText returns one side's texts without the turns that lie outside the scored spans.
func scoredText(texts []string, turns []metrics.Turn, scored []metrics.Span) []string {
	var kept []string
	for _, t := range turns {
		if !t.Timed || !isOutside(t.Start, t.End, scored) {
			kept = append(kept, t.Text)
		}
	}
	if len(kept) == len(turns) {
		return texts
	}
	return append([]string{strings.Join(strings.Fields(strings.Join(kept, " ")), " ")}, texts[1:]...)
}
