package analysis

import (
	"math"
	"slices"

	"github.com/tula-eval/tula/shared/metrics"
)

// Moment says what a speaker does at one time, and whether the other side agrees.
type Moment uint8

// The moments.
const (
	Silent Moment = iota
	// Agreed means that the speaker's match speaks too.
	Agreed
	// Confused means that the other side has another speaker instead.
	Confused
	// Alone means that the other side has nobody: the speech was missed, or is false.
	Alone
	// Unscored is speech outside the spans that count.
	Unscored
)

// Timeline shows who speaks when in a recording, at evenly spaced times.
type Timeline struct {
	// Start and End are in seconds.
	Start, End float64
	// Pairs holds each reference speaker and then that speaker's match. Either may be nil.
	Pairs [][2]*Lane
}

// Lane holds one speaker's moments.
type Lane struct {
	Speaker string
	Moments []Moment
}

// Timeline looks at a recording at so many times, with the speakers as the view's metric
// matched them, or else as the first metric that matches speakers did. It is nil if there
// is none, or if a turn has no times.
func (v *View) Timeline(s metrics.Segment, times func(seconds float64) int) *Timeline {
	c := s.Conversation
	if c == nil || v.matcher == nil {
		return nil
	}
	t := &Timeline{Start: math.Inf(1), End: math.Inf(-1)}
	for _, turn := range slices.Concat(c.Reference, c.Prediction) {
		if t.Start, t.End = min(t.Start, turn.Start), max(t.End, turn.End); !turn.Timed {
			return nil
		}
	}
	pairs, ok := v.matcher.Speakers(s)
	if length := t.End - t.Start; !ok || !(length > 0) || math.IsInf(length, 0) {
		return nil
	}
	n := times(t.End - t.Start)
	references, predictions := spansOf(c.Reference), spansOf(c.Prediction)
	for _, pair := range pairs {
		var lanes [2]*Lane
		if !pair.Added {
			lanes[0] = &Lane{pair.Reference, t.covered(references[pair.Reference], n)}
		}
		if !pair.Missed {
			lanes[1] = &Lane{pair.Prediction, t.covered(predictions[pair.Prediction], n)}
		}
		t.Pairs = append(t.Pairs, lanes)
	}
	for i, scored := range t.covered(c.Scored, n) {
		t.judge(i, c.Scored == nil || scored != Silent)
	}
	return t
}

func spansOf(turns []metrics.Turn) map[string][]metrics.Span {
	spans := map[string][]metrics.Span{}
	for _, turn := range turns {
		spans[turn.Speaker] = append(spans[turn.Speaker], turn.Span)
	}
	return spans
}

// covered cuts the timeline into n slices, and marks as Alone those whose middle lies in a span.
func (t *Timeline) covered(spans []metrics.Span, n int) []Moment {
	slice := func(seconds float64) int {
		return int(math.Round(float64(n) * min(max((seconds-t.Start)/(t.End-t.Start), 0), 1)))
	}
	opened := make([]int, n+1)
	for _, span := range spans {
		opened[slice(span.Start)]++
		opened[slice(span.End)]--
	}
	moments, open := make([]Moment, n), 0
	for i := range moments {
		if open += opened[i]; open > 0 {
			moments[i] = Alone
		}
	}
	return moments
}

// judge compares the sides at one time, as the diarisation error rate does.
func (t *Timeline) judge(i int, scored bool) {
	var alone [2][]*Lane
	speaks := func(l *Lane) bool { return l != nil && l.Moments[i] != Silent }
	for _, pair := range t.Pairs {
		for side, lane := range pair {
			switch {
			case !speaks(lane):
			case !scored:
				lane.Moments[i] = Unscored
			case speaks(pair[1-side]):
				lane.Moments[i] = Agreed
			default:
				alone[side] = append(alone[side], lane)
			}
		}
	}
	for k := range min(len(alone[0]), len(alone[1])) {
		alone[0][k].Moments[i], alone[1][k].Moments[i] = Confused, Confused
	}
}
