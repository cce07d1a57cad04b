package metrics

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/internal/timeline"
)

const (
	// maxSpeakers is the most speakers that one side of a recording may have.
	maxSpeakers = 256
	// maxHours is the latest time in a recording. It keeps sums of times within an int64.
	maxHours = 100
)

// SpeakerPair is a speaker of the reference, and the speaker of the prediction that a
// metric took to be the same person.
type SpeakerPair struct {
	Reference, Prediction string
	// Missed is true if no predicted speaker was left for the reference's, and Added is
	// true for a predicted speaker who was left over. The other name is then empty.
	Missed, Added bool
	// Alignment holds the two speakers' words. Only cpwer and tcpwer fill it in.
	Alignment Alignment
}

// Speakers returns a recording's speakers as the metric matched them: those of the
// reference in order of appearance, and then those that were added. It returns false unless
// the metric is cpwer, tcpwer, wder, der or jer, and can measure the segment.
func (m *Metric) Speakers(s Segment) ([]SpeakerPair, bool) {
	if m.speakers == nil || m.checkEquivalents() != nil || m.check(&s) != nil {
		return nil, false
	}
	w := newWorker(context.Background())
	w.start(s)
	pairs := m.speakers(w)
	return pairs, !w.pastLimit
}

// party is one side of a recording.
type party struct {
	// speakers holds their names, in order of appearance.
	speakers []string
	// turns is in order of time, if all have times.
	turns []spokenTurn
}

type spokenTurn struct {
	speaker int
	text    string
	timeline.Span
}

// parties returns the two sides of a segment, and the time that is scored. Plain text is
// one turn. As in meeteval, a turn that lies wholly outside the scored time is left out.
func (s *Segment) parties() (ref, hyp party, scored timeline.Set) {
	c := cmp.Or(s.Conversation, &Conversation{})
	spans := []timeline.Span{timeline.Always}
	if c.Scored != nil {
		spans = nil
	}
	for _, span := range c.Scored {
		spans = append(spans, span.exact())
	}
	scored = timeline.NewSet(spans)
	return newParty(c.Reference, s.references()[0], scored), newParty(c.Prediction, s.prediction(), scored), scored
}

// exact returns a span in whole nanoseconds. A UEM may give any large number as an end.
func (s Span) exact() timeline.Span {
	const far = 2 * maxHours * 3600
	return timeline.Seconds(min(max(s.Start, -far), far), min(max(s.End, -far), far))
}

func newParty(turns []Turn, plain string, scored timeline.Set) (p party) {
	if len(turns) == 0 && !isBlank(plain) {
		turns = []Turn{{Text: plain}}
	}
	byStart := func(a, b Turn) int { return cmp.Compare(a.Start, b.Start) }
	if !slices.ContainsFunc(turns, func(t Turn) bool { return !t.Timed }) && !slices.IsSortedFunc(turns, byStart) {
		turns = slices.Clone(turns)
		slices.SortStableFunc(turns, byStart)
	}
	numbers := map[string]int{}
	p.turns = make([]spokenTurn, 0, len(turns))
	for _, t := range turns {
		span := t.exact()
		if t.Timed && !scored.Overlaps(span) {
			continue
		}
		n, known := numbers[t.Speaker]
		if !known {
			n, numbers[t.Speaker] = len(p.speakers), len(p.speakers)
			p.speakers = append(p.speakers, t.Speaker)
		}
		p.turns = append(p.turns, spokenTurn{n, t.Text, span})
	}
	return p
}

// eachPair visits each reference speaker with its match, and then each predicted speaker
// who has none. A speaker who is not there is -1.
func eachPair(matches []int, predicted int, visit func(ref, hyp int)) {
	for ref, hyp := range matches {
		visit(ref, hyp)
	}
	for hyp := range predicted {
		if !slices.Contains(matches, hyp) {
			visit(-1, hyp)
		}
	}
}

// namePairs names the speakers that were matched. If align is not nil, it gives their words.
func namePairs(ref, hyp party, matches []int, align func(ref, hyp int) Alignment) (pairs []SpeakerPair) {
	eachPair(matches, len(hyp.speakers), func(r, h int) {
		pair := SpeakerPair{Missed: h < 0, Added: r < 0}
		if r >= 0 {
			pair.Reference = ref.speakers[r]
		}
		if h >= 0 {
			pair.Prediction = hyp.speakers[h]
		}
		if align != nil {
			pair.Alignment = align(r, h)
		}
		pairs = append(pairs, pair)
	})
	return pairs
}

// checkTurns returns the check of a metric that needs speakers, and perhaps times.
func checkTurns(n needs) func(*Segment) error {
	return func(s *Segment) error {
		c := cmp.Or(s.Conversation, &Conversation{})
		if slices.ContainsFunc(c.Scored, func(s Span) bool { return !(s.Start <= s.End) }) {
			return problem.Errorf(problem.BadFormat, "a scored span ends before it starts; correct the UEM")
		}
		return cmp.Or(checkSide("reference", c.Reference, s.references()[0], n), checkSide("prediction", c.Prediction, s.prediction(), n))
	}
}

func checkSide(name string, turns []Turn, plain string, n needs) error {
	untimed := len(turns) == 0 && !isBlank(plain)
	speakers := map[string]bool{}
	for _, t := range turns {
		switch speakers[t.Speaker] = true; {
		case len(speakers) > maxSpeakers:
			return problem.Errorf(problem.TooLarge, "the %s has more than %d speakers in one recording; give each person one name, or divide the recording", name, maxSpeakers)
		case n&needsTimes == 0:
		case !t.Timed:
			untimed = true
		case !(t.Start <= t.End):
			return problem.Errorf(problem.BadFormat, "a turn of the %s ends before it starts; give each turn its start and its end, not its length", name)
		case max(-t.Start, t.End) > maxHours*3600:
			return problem.Errorf(problem.TooLarge, "a turn of the %s lies more than %d hours from the start; give times in seconds from the start of the recording", name, maxHours)
		}
	}
	if untimed && n&needsTimes != 0 {
		return problem.Errorf(problem.BadFormat, "the %s has no times for some words; give every turn a start and an end", name)
	}
	return nil
}

func collarOption(seconds string) option {
	return option{name: "collar", values: []string{seconds}, free: "seconds"}
}

// collar reads the option, and writes it back in its plainest form.
func (s *settings) collar() (time.Duration, error) {
	seconds, err := strconv.ParseFloat(s.values["collar"], 64)
	if err != nil || !(seconds >= 0 && seconds <= maxHours*3600) {
		return 0, badSettings("%.40q is not a value of the option collar; use a number of seconds from 0 to %d, such as 0.25", s.values["collar"], maxHours*3600)
	}
	s.values["collar"] = strconv.FormatFloat(math.Abs(seconds), 'f', -1, 64)
	return timeline.Seconds(0, seconds).End, nil
}
