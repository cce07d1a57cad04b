// Package timeline compares two accounts of a recording by their times: who spoke when,
// and which words were said when. Times are whole nanoseconds, so results are exact.
// Package metrics prepares the turns and the words, and makes scores of the counts.
package timeline

import (
	"cmp"
	"math"
	"slices"
	"sort"
	"time"
)

// Span is a stretch of a recording.
type Span struct{ Start, End time.Duration }

// Seconds makes a span of two times in seconds.
func Seconds(start, end float64) Span {
	return Span{time.Duration(math.Round(start * 1e9)), time.Duration(math.Round(end * 1e9))}
}

// Always is longer than any recording: it reaches two years each way.
var Always = Span{-1 << 56, 1 << 56}

// Overlaps reports whether each span starts before the other ends.
func (s Span) Overlaps(other Span) bool { return s.Start < other.End && other.Start < s.End }

// Share returns the part of the span that the units from one to another of a total take up.
func (s Span) Share(from, to, total int) Span {
	whole, rest := (s.End-s.Start)/time.Duration(total), (s.End-s.Start)%time.Duration(total)
	at := func(n int) time.Duration {
		return s.Start + whole*time.Duration(n) + rest*time.Duration(n)/time.Duration(total)
	}
	return Span{at(from), at(to)}
}

// MiddleOfShare returns the middle point of a [Span.Share]. It rounds only once, so a
// middle that lies exactly on the edge of another share stays on it.
func (s Span) MiddleOfShare(from, to, total int) Span { return s.Share(from+to, from+to, 2*total) }

// Middle returns the span's middle point.
func (s Span) Middle() time.Duration { return s.Start + (s.End-s.Start)/2 }

// Set is spans in order, none empty and none overlapping another.
type Set []Span

// NewSet merges spans that overlap. Spans that only touch stay apart, as in dscore.
// It reuses the memory of its argument.
func NewSet(spans []Span) Set {
	slices.SortFunc(spans, func(a, b Span) int { return cmp.Compare(a.Start, b.Start) })
	set := spans[:0]
	for _, s := range spans {
		switch last := len(set) - 1; {
		case s.End <= s.Start:
		case last >= 0 && s.Start < set[last].End:
			set[last].End = max(set[last].End, s.End)
		default:
			set = append(set, s)
		}
	}
	return set
}

// Overlaps reports whether a span overlaps any of the set's.
func (set Set) Overlaps(s Span) bool {
	i := set.firstEndingAfter(s.Start)
	return i < len(set) && set[i].Overlaps(s)
}

func (set Set) firstEndingAfter(t time.Duration) int {
	return sort.Search(len(set), func(i int) bool { return set[i].End > t })
}

func (set Set) length() (total time.Duration) {
	for _, s := range set {
		total += s.End - s.Start
	}
	return total
}

// eachCommon visits the spans that lie in both sets.
func (set Set) eachCommon(other Set, visit func(Span)) {
	for len(set) > 0 && len(other) > 0 {
		if a, b := set[0], other[0]; a.Overlaps(b) {
			visit(Span{max(a.Start, b.Start), min(a.End, b.End)})
		}
		if set[0].End < other[0].End {
			set = set[1:]
		} else {
			other = other[1:]
		}
	}
}

// common is the time that lies in both sets.
func (set Set) common(other Set) (total time.Duration) {
	set.eachCommon(other, func(s Span) { total += s.End - s.Start })
	return total
}

// without returns the time that lies in the set and not in the other.
func (set Set) without(other Set) (left Set) {
	gaps := Set{Always}
	for _, s := range other {
		gaps[len(gaps)-1].End = s.Start
		gaps = append(gaps, Span{s.End, Always.End})
	}
	set.eachCommon(NewSet(gaps), func(s Span) { left = append(left, s) })
	return left
}

// cut returns each speaker's spans as they would be if all the time outside the set were
// cut from the recording. No span is divided, so memory stays in line with the turns.
func (set Set) cut(speakers []Set) []Set {
	before := make([]time.Duration, len(set)+1) // the set's time before each of its spans
	for i, s := range set {
		before[i+1] = before[i] + s.End - s.Start
	}
	elapsed := func(t time.Duration) time.Duration {
		i := set.firstEndingAfter(t)
		if i == len(set) {
			return before[i]
		}
		return before[i] + max(t-set[i].Start, 0)
	}
	cut := make([]Set, len(speakers))
	for i, spans := range speakers {
		cut[i] = make(Set, 0, len(spans))
		for _, s := range spans {
			if s = (Span{elapsed(s.Start), elapsed(s.End)}); s.Start < s.End {
				cut[i] = append(cut[i], s)
			}
		}
	}
	return cut
}
