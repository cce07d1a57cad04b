package metrics

import (
	"slices"
	"time"

	"github.com/tula-eval/tula/shared/internal/align"
	"github.com/tula-eval/tula/shared/internal/assign"
	"github.com/tula-eval/tula/shared/internal/timeline"
)

// The row of cpWER and tcpWER is an error rate's, and then these numbers of speakers.
const (
	cpSpeakers = editWidth + iota
	cpMissed
	cpAdded
	cpWidth
)

// tcpwerLimit is the most pairs of a reference word and a predicted word that may lie within
// the collar of each other, for each word of a recording. Ordinary speech has about 15.
const tcpwerLimit = 250

// cpwerDefinition is the concatenated minimum-permutation word error rate of CHiME-6
// (Watanabe et al., 2020). Each speaker's turns are joined, the speakers are matched for
// the fewest edits, and the counts are pooled. It equals meeteval 0.4.3 in errors and
// length. With no reference words it is undefined.
func cpwerDefinition() definition {
	d := wordDefinition("cpwer", "Word error rate speaker by speaker, with the speakers matched for the fewest errors")
	d.needs = needsWords | needsSpeakers
	d.build = func(s *settings) (formula, error) {
		return permutationFormula(s, d.needs, func(t *transcript, ref, hyp []spokenWords) speakerComparer { return byOrderOnly{t, ref, hyp} })
	}
	return d
}

// tcpwerDefinition is cpwer in which two words are a hit or a substitution only if they
// overlap in time (von Neumann et al., 2023). A turn's time is shared among its words by
// their characters, and a predicted word is its middle point widened by the collar. It
// equals meeteval 0.4.3 in errors and length.
func tcpwerDefinition() definition {
	d := wordDefinition("tcpwer", "cpwer in which a word must also be at the right time")
	d.needs, d.options = needsWords|needsSpeakers|needsTimes, append(d.options, collarOption("5"))
	d.build = func(s *settings) (formula, error) {
		collar, err := s.collar()
		if err != nil {
			return formula{}, err
		}
		f, err := permutationFormula(s, d.needs, func(t *transcript, ref, hyp []spokenWords) speakerComparer { return newByTime(t, ref, hyp, collar) })
		f.limit, f.limitUnit, f.limitCure = tcpwerLimit, "pairs within the collar for each word", "check the times, or use a smaller collar or cpwer"
		return f, err
	}
	return d
}

// speakerComparer aligns the words of a reference speaker with those of a predicted one.
type speakerComparer interface {
	count(ref, hyp int) align.Counts
	align(ref, hyp int) Alignment
}

// permutation is a recording whose speakers have been matched for the fewest edits.
type permutation struct {
	*transcript
	speakerComparer
	refs, hyps []spokenWords
	counts     [][]align.Counts // of each reference speaker with each predicted one
	matches    []int
}

func permutationFormula(s *settings, n needs, newComparer func(t *transcript, ref, hyp []spokenWords) speakerComparer) (formula, error) {
	rules, err := s.textRules(0) // measure reads the turns itself
	match := func(w *worker) *permutation {
		t := newTranscript(w, &rules)
		p := &permutation{transcript: t, refs: t.refWords.bySpeaker(len(t.ref.speakers)), hyps: t.hypWords.bySpeaker(len(t.hyp.speakers))}
		p.speakerComparer = newComparer(t, p.refs, p.hyps)
		p.match()
		return p
	}
	return formula{
		rules:      rules,
		readsWords: true,
		width:      cpWidth,
		check:      checkTurns(n),
		measure:    func(w *worker, _ *pair, row []int64) { match(w).fill(row) },
		speakers:   func(w *worker) []SpeakerPair { return match(w).pairs() },
		value:      func(sum []int64) float64 { return errorRate(getCounts(sum)) },
		details: func(sum []int64) map[string]any {
			details := editDetails(sum)
			details["reference_speakers"], details["missed_speakers"], details["added_speakers"] = sum[cpSpeakers], sum[cpMissed], sum[cpAdded]
			return details
		},
		undefined: noReferenceText,
	}, err
}

func (p *permutation) match() {
	p.counts = make([][]align.Counts, len(p.refs))
	for r := range p.refs {
		p.counts[r] = make([]align.Counts, len(p.hyps))
		for h := 0; h < len(p.hyps) && !p.worker.pastLimit; h++ {
			p.counts[r][h] = p.count(r, h)
		}
	}
	// A speaker with no match costs all its words, so a pair costs its edits less those.
	p.matches = assign.Cheapest(len(p.refs), len(p.hyps), func(r, h int) int64 {
		return int64(p.counts[r][h].Edits() - len(p.refs[r].units) - len(p.hyps[h].units))
	})
}

func (p *permutation) fill(row []int64) {
	row[cpSpeakers] = int64(len(p.refs))
	eachPair(p.matches, len(p.hyps), func(r, h int) {
		switch {
		case h < 0:
			row[editDeletions] += int64(len(p.refs[r].units))
			row[cpMissed]++
		case r < 0:
			row[editInsertions] += int64(len(p.hyps[h].units))
			row[cpAdded]++
		default:
			addCounts(row, p.counts[r][h])
		}
	})
}

func (p *permutation) pairs() []SpeakerPair {
	if p.worker.pastLimit {
		return nil
	}
	return namePairs(p.ref, p.hyp, p.matches, func(r, h int) Alignment {
		switch {
		case h < 0:
			return p.compare(p.refs[r].units, nil).align(p.worker, p.rules)
		case r < 0:
			return p.compare(nil, p.hyps[h].units).align(p.worker, p.rules)
		}
		return p.align(r, h)
	})
}

// byOrderOnly compares two speakers as wer does.
type byOrderOnly struct {
	*transcript
	refs, hyps []spokenWords
}

func (b byOrderOnly) count(r, h int) align.Counts {
	return b.compare(b.refs[r].units, b.hyps[h].units).closest(b.worker, b.rules).counts
}

func (b byOrderOnly) align(r, h int) Alignment {
	return b.compare(b.refs[r].units, b.hyps[h].units).align(b.worker, b.rules)
}

// byTime compares two speakers' words by their order and their times.
type byTime struct {
	*transcript
	refs, hyps []spokenWords
	windows    [][]timeline.Span // for each reference word, when its match may be
	heard      []timeline.Heard
}

func newByTime(t *transcript, refs, hyps []spokenWords, collar time.Duration) *byTime {
	b := &byTime{transcript: t, refs: refs, hyps: hyps}
	widen := func(spans []timeline.Span) []timeline.Span {
		spans = slices.Clone(spans)
		for i, s := range spans {
			spans[i] = timeline.Span{Start: s.Start - collar, End: s.End + collar}
		}
		return spans
	}
	for _, words := range refs {
		b.windows = append(b.windows, widen(words.spans))
	}
	for _, words := range hyps {
		b.heard = append(b.heard, timeline.NewHeard(words.units, words.spans))
	}
	pairs := timeline.NewHeard(t.hypWords.units, t.hypWords.spans).Work(widen(t.refWords.spans))
	t.worker.pastLimit = pairs > tcpwerLimit*(len(t.refWords.units)+len(t.hypWords.units))
	return b
}

func (b *byTime) count(r, h int) align.Counts {
	_, _, counts := b.best(r, h)
	return counts
}

func (b *byTime) align(r, h int) Alignment {
	hyp, heard, _ := b.best(r, h)
	ref := b.refs[r].units
	return Alignment{Reference: spell(ref, b.pair.words), Prediction: spell(hyp, b.pair.words), Ops: heard.Ops(ref, b.windows[r])}
}

// best returns a predicted speaker's words and their counts against a reference speaker.
// Under compounds=merge it also tries the words with their compounds written as the
// reference writes them, where cpwer would merge them and their times agree.
func (b *byTime) best(r, h int) ([]int32, timeline.Heard, align.Counts) {
	ref, windows, hyp := b.refs[r], b.windows[r], b.hyps[h]
	counts := b.heard[h].Count(ref.units, windows)
	if !b.rules.mergesCompounds || counts.Hits+counts.Substitutions == 0 {
		return hyp.units, b.heard[h], counts
	}
	var merged spokenWords
	b.compare(ref.units, hyp.units).eachStep(b.worker, 0, b.rules, func(step align.Step, i, j int) {
		from, at, n := hyp, j, step.Hyp
		if step.Ref+step.Hyp > 2 {
			said := timeline.Span{Start: hyp.spans[j].Middle(), End: hyp.spans[j+step.Hyp-1].Middle()}
			if said.Overlaps(timeline.Span{Start: windows[i].Start, End: windows[i+step.Ref-1].End}) {
				from, at, n = ref, i, step.Ref
			}
		}
		for k := at; k < at+n; k++ {
			merged.add(from.units[k], from.spans[k], h)
		}
	})
	heard := timeline.NewHeard(merged.units, merged.spans)
	if fewer := heard.Count(ref.units, windows); fewer.Edits() < counts.Edits() {
		return merged.units, heard, fewer
	}
	return hyp.units, b.heard[h], counts
}
