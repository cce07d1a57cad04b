package timeline

import (
	"math"
	"slices"
	"time"

	"github.com/tula-eval/tula/shared/internal/assign"
)

// Recording holds the times at which each speaker of each side speaks.
type Recording struct {
	Reference, Prediction []Set
	// Scored is the time that counts.
	Scored Set
}

// Errors holds the parts of the diarisation error rate. Time in which several speakers
// speak counts once for each.
type Errors struct{ Speech, Missed, False, Confused time.Duration }

// Errors matches the speakers so that they have the most time in common, and measures the
// errors. The time within a collar of a reference turn's start or end is left out, but
// only after the speakers are matched, as in md-eval. It also returns each reference
// speaker's match, or -1.
func (r Recording) Errors(collar time.Duration) (e Errors, matches []int) {
	ref, hyp := r.Scored.cut(r.Reference), r.Scored.cut(r.Prediction)
	matches = assign.Cheapest(len(ref), len(hyp), func(i, j int) int64 { return -int64(ref[i].common(hyp[j])) })
	if collar > 0 {
		scored := r.Scored.without(r.collars(collar))
		ref, hyp = scored.cut(r.Reference), scored.cut(r.Prediction)
	}
	both := paired(ref, hyp)
	e.Confused, e.False = both, -both
	for i, j := range matches {
		if e.Speech += ref[i].length(); j >= 0 {
			e.Confused -= ref[i].common(hyp[j])
		}
	}
	for _, spans := range hyp {
		e.False += spans.length()
	}
	e.Missed = e.Speech - both
	return e, matches
}

// collars returns the time near the starts and ends of the reference's turns. As in
// dscore, the turns are first trimmed to the scored time.
func (r Recording) collars(collar time.Duration) Set {
	var near []Span
	add := func(t time.Duration) { near = append(near, Span{t - collar, t + collar}) }
	turns := slices.Concat(r.Reference...)
	for _, s := range turns {
		for _, t := range []time.Duration{s.Start, s.End} {
			if r.Scored.Overlaps(Span{t, t}) {
				add(t)
			}
		}
	}
	NewSet(turns).eachCommon(r.Scored, func(s Span) {
		add(s.Start)
		add(s.End)
	})
	return NewSet(near)
}

// paired adds up, over time, the number of speakers on whichever side has fewer speaking.
func paired(ref, hyp []Set) (total time.Duration) {
	// An event is a time, with two low bits for its side and for whether a turn starts.
	var events []time.Duration
	for side, speakers := range [][]Set{ref, hyp} {
		for _, spans := range speakers {
			for _, s := range spans {
				events = append(events, s.Start<<2|time.Duration(side<<1|1), s.End<<2|time.Duration(side<<1))
			}
		}
	}
	slices.Sort(events)
	var speaking [2]time.Duration
	for i, event := range events {
		if i > 0 {
			total += (event>>2 - events[i-1]>>2) * min(speaking[0], speaking[1])
		}
		speaking[event>>1&1] += event&1*2 - 1
	}
	return total
}

// Jaccard matches the speakers for the least total Jaccard error: the share of the time
// in which either of two speakers speaks that they do not have in common. It returns the
// error of each reference speaker who speaks in the scored time, which is 1 if there is
// no match. It also returns each reference speaker's match, or -1.
func (r Recording) Jaccard() (errors []float64, matches []int) {
	ref, hyp := r.Scored.cut(r.Reference), r.Scored.cut(r.Prediction)
	index := func(i, j int) float64 {
		if j < 0 {
			return 0
		}
		common := ref[i].common(hyp[j])
		return float64(common) / float64(max(ref[i].length()+hyp[j].length()-common, 1))
	}
	matches = assign.Cheapest(len(ref), len(hyp), func(i, j int) int64 { return -int64(math.Round(index(i, j) * 1e15)) })
	for i, j := range matches {
		if len(ref[i]) > 0 {
			errors = append(errors, 1-index(i, j))
		}
	}
	return errors, matches
}
