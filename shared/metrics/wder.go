package metrics

import (
	"github.com/tula-eval/tula/shared/internal/align"
	"github.com/tula-eval/tula/shared/internal/assign"
)

// The row of WDER.
const (
	wderWrong = iota
	wderAligned
	wderWidth
)

// wderDefinition is the word diarisation error rate (El Shafey et al., Interspeech 2019).
// The words are aligned as in wer, without their speakers. It is the share of the hits and
// substitutions that have the wrong speaker, once the speakers are matched for the fewest
// of those. With no hit or substitution it is undefined.
func wderDefinition() definition {
	d := wordDefinition("wder", "Word diarisation error rate: the share of aligned words with the wrong speaker")
	d.needs = needsWords | needsSpeakers
	d.build = func(s *settings) (formula, error) {
		rules, err := s.textRules(0) // measure reads the turns itself
		return formula{
			rules:      rules,
			readsWords: true,
			width:      wderWidth,
			check:      checkTurns(d.needs),
			measure:    func(w *worker, _ *pair, row []int64) { newTranscript(w, &rules).matchByWords(row) },
			speakers: func(w *worker) []SpeakerPair {
				t := newTranscript(w, &rules)
				return namePairs(t.ref, t.hyp, t.matchByWords(make([]int64, wderWidth)), nil)
			},
			value: func(sum []int64) float64 { return ratio(sum[wderWrong], sum[wderAligned]) },
			details: func(sum []int64) map[string]any {
				return map[string]any{"aligned_words": sum[wderAligned], "wrong_speaker": sum[wderWrong]}
			},
			undefined: "no predicted word is aligned with a word of the references",
		}, err
	}
	return d
}

// matchByWords fills a row of WDER, and returns each reference speaker's match.
func (t *transcript) matchByWords(row []int64) []int {
	refs, hyps := len(t.ref.speakers), len(t.hyp.speakers)
	shared := make([]int64, refs*hyps) // the words that each two speakers have in common
	t.compare(t.refWords.units, t.hypWords.units).eachStep(t.worker, 0, t.rules, func(step align.Step, i, j int) {
		if step.Op == Hit || step.Op == Substitution {
			for _, speaker := range t.refWords.speakers[i : i+step.Ref] {
				shared[speaker*hyps+t.hypWords.speakers[j]]++
				row[wderAligned]++
			}
		}
	})
	matches := assign.Cheapest(refs, hyps, func(r, h int) int64 { return -shared[r*hyps+h] })
	row[wderWrong] = row[wderAligned]
	for r, h := range matches {
		if h >= 0 {
			row[wderWrong] -= shared[r*hyps+h]
		}
	}
	return matches
}
