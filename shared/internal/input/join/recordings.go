package join

import (
	"cmp"
	"slices"

	"github.com/tula-eval/tula/shared/internal/input/format"
	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/internal/task"
	"github.com/tula-eval/tula/shared/metrics"
)

// settleRecordings makes a segment of each recording, from rows that are turns or timed
// words. Only the lines of STM stay segments, when they are scored against CTM.
func (j *joiner) settleRecordings() error {
	base, predictions := j.References[0], j.Predictions
	if err := j.ignoreUnscored(base); err != nil {
		return err
	}
	if predictions != nil && len(j.References) == 1 && isSTM(base) && predictions.TimedWords {
		j.References[0], j.Predictions = format.AlignWords(base, predictions, dealWords)
		if j.References[0].Len == 0 {
			return problem.Errorf(problem.NoReferences, "every segment of %s is marked to be ignored; put the references in it", base.Name)
		}
		return j.checkNotEmpty()
	}
	// Speakers are matched over a whole recording, so the metrics that read them ignore channels.
	needsTurns := metrics.NeedsTurns(j.Recipe, append(slices.Clone(j.Metrics), j.Primary))
	byChannel := predictions != nil && !needsTurns && !base.Turns && base.HasChannels() && predictions.HasChannels()
	for _, s := range j.all() {
		if holdsTurns(s) && (predictions == nil || !predictions.HoldsReferences) {
			*s = *s.ByRecording(byChannel)
		}
	}
	if predictions == nil && needsTurns || predictions != nil && !predictions.HoldsReferences && (needsTurns || !pairAsRows(base, predictions)) {
		for _, s := range j.all() {
			if s.Spans != nil {
				*s = *s.ByRecording(false)
				s.Turns = true
			}
		}
	}
	for _, s := range j.all() {
		if s.Extras != nil {
			if err := cmp.Or(s.CheckLimits(), checkTurnsOnce(s)); err != nil {
				return err
			}
		}
	}
	return nil
}

// checkTurnsOnce refuses a recording of which a third of the turns repeat the one before, with its speaker, times and words.
func checkTurnsOnce(s *format.Records) error {
	for row, extra := range s.Extras {
		repeats := 0
		for i := 1; extra != nil && i < len(extra.Turns); i++ {
			if t := extra.Turns[i]; t.Timed && t.End > t.Start && t.Text != "" && t == extra.Turns[i-1] {
				repeats++
			}
		}
		if repeats > 0 && 3*repeats >= len(extra.Turns) {
			return s.ErrorAt(problem.DuplicateID, row, "this recording has its turns twice, as if a second run had been appended; keep each turn once")
		}
	}
	return nil
}

// holdsTurns reports whether a file's format says that its rows are turns or words. Any other
// rows that name a recording and a speaker may be turns, or may each be a segment.
func holdsTurns(s *format.Records) bool { return s.Spans != nil && (s.Turns || s.IDsByPlace) }

func isSTM(s *format.Records) bool { return holdsTurns(s) && !s.Turns && !s.TimedWords }

// pairAsRows reports whether two files, of which one may be a table with recordings and
// speakers, have the same rows. If not, they can be paired only recording by recording.
func pairAsRows(a, b *format.Records) bool {
	if a.Spans == nil {
		a, b = b, a
	}
	switch {
	case a.Spans == nil:
		return true
	case b.Spans != nil:
		return sameSpans(a, b)
	case b.IDs == nil:
		return a.Len == b.Len-b.BlankTail || len(setOf(recordingsOf(a))) != b.Len-b.BlankTail
	}
	return a.IDs != nil && mostShared(a.IDs, b.IDs) || !mostShared(recordingsOf(a), b.IDs)
}

// sameSpans reports whether the rows that would be paired cover the same speech. Equal
// ids prove nothing, since two files may each number their own turns.
func sameSpans(a, b *format.Records) bool {
	var order pairing
	if a.IDs != nil && b.IDs != nil && mostShared(a.IDs, b.IDs) {
		order = newPairing(a.Len)
		order.pairEqual(mapAll(a.IDs, format.BaseName), mapAll(b.IDs, format.BaseName))
	} else if a.Len != b.Len {
		return false
	}
	for i, x := range a.Spans {
		if row := order.at(i); row != unmatched {
			y := b.Spans[row]
			sameTimes := x.Timed && y.Timed && x.Start == y.Start && x.End == y.End
			if format.BaseName(x.Recording) != format.BaseName(y.Recording) || !sameTimes && (x.Timed && y.Timed || x.Speaker != y.Speaker) {
				return false
			}
		}
	}
	return true
}

func recordingsOf(s *format.Records) []string {
	recordings := make([]string, s.Len)
	for i := range recordings {
		recordings[i] = s.Spans[i].Recording
	}
	return recordings
}

// withIDs returns a file's rows as they are when they pair by id: Kaldi text has lost
// its first tokens, and turns are merged into recordings. theirs holds the other file's ids, if known.
func (o Options) withIDs(s *format.Records, theirs []string) *format.Records {
	if kaldi, _ := asKaldi(s); kaldi != nil && o.Task == task.ASR {
		return kaldi
	}
	if holdsTurns(s) || s.Spans != nil && (s.IDs == nil || theirs != nil && !pairAsRows(s, &format.Records{IDs: theirs})) {
		return s.ByRecording(false)
	}
	return s
}
