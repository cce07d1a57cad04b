package metrics

import (
	"time"

	"github.com/tula-eval/tula/shared/internal/timeline"
)

// The row of DER, in microseconds.
const (
	derSpeech = iota
	derMissed
	derFalse
	derConfused
	derWidth
)

const noReferenceSpeech = "the references have no speech in the time that is scored"

// derDefinition is the diarisation error rate of NIST's Rich Transcription evaluations:
// missed, false and confused speech over the reference's speech, pooled. It equals dscore
// with md-eval-22, so overlapping speech is scored and the collar lies on each side of a
// boundary. With no reference speech it is undefined.
func derDefinition() definition {
	d := diarizationDefinition("der", "Diarisation error rate: the share of speech that is missed, false or given to the wrong speaker")
	d.options = []option{collarOption("0")}
	d.build = func(s *settings) (formula, error) {
		collar, err := s.collar()
		f := diarizationFormula(derWidth, func(r timeline.Recording, row []int64) []int {
			e, matches := r.Errors(collar)
			for column, d := range []time.Duration{derSpeech: e.Speech, derMissed: e.Missed, derFalse: e.False, derConfused: e.Confused} {
				row[column] = d.Round(time.Microsecond).Microseconds()
			}
			return matches
		})
		f.value = func(sum []int64) float64 { return ratio(sum[derMissed]+sum[derFalse]+sum[derConfused], sum[derSpeech]) }
		f.details = func(sum []int64) map[string]any {
			seconds := func(column int) float64 { return float64(sum[column]) / 1e6 }
			return map[string]any{
				"reference_seconds": seconds(derSpeech), "missed_seconds": seconds(derMissed),
				"false_seconds": seconds(derFalse), "confused_seconds": seconds(derConfused),
			}
		}
		return f, err
	}
	return d
}

// jerDefinition is the Jaccard error rate of DIHARD II (Ryant et al., Interspeech 2019): the
// mean, over the reference speakers of all recordings, of 1 - the Jaccard index with their
// match. It is dscore's, on exact times and not on frames. With no reference speech it is undefined.
func jerDefinition() definition {
	d := diarizationDefinition("jer", "Jaccard error rate: the mean error in a speaker's time, with every speaker weighing the same")
	d.build = func(*settings) (formula, error) {
		f := diarizationFormula(meanWidth, func(r timeline.Recording, row []int64) []int {
			errors, matches := r.Jaccard()
			for _, e := range errors {
				row[meanTotal] += toFixed(e)
			}
			row[meanCount] = int64(len(errors))
			return matches
		})
		f.value = meanValue
		return f, nil
	}
	return d
}

func diarizationDefinition(name, summary string) definition {
	return definition{name: name, summary: summary, lowerIsBetter: true, needs: needsSpeakers | needsTimes}
}

// diarizationFormula takes a function that fills a row, and returns each reference speaker's match.
func diarizationFormula(width int, fill func(r timeline.Recording, row []int64) []int) formula {
	match := func(w *worker, row []int64) (party, party, []int) {
		ref, hyp, scored := w.segment.parties()
		return ref, hyp, fill(timeline.Recording{Reference: ref.times(), Prediction: hyp.times(), Scored: scored}, row)
	}
	return formula{
		width:   width,
		check:   checkTurns(needsTimes),
		measure: func(w *worker, _ *pair, row []int64) { match(w, row) },
		speakers: func(w *worker) []SpeakerPair {
			ref, hyp, matches := match(w, make([]int64, width))
			return namePairs(ref, hyp, matches, nil)
		},
		undefined: noReferenceSpeech,
	}
}

// times returns when each speaker speaks.
func (p party) times() []timeline.Set {
	sets := make([]timeline.Set, len(p.speakers))
	for _, t := range p.turns {
		sets[t.speaker] = append(sets[t.speaker], t.Span)
	}
	for i := range sets {
		sets[i] = timeline.NewSet(sets[i])
	}
	return sets
}
