package metrics

import "github.com/tula-eval/tula/shared/internal/align"

// werDefinition is the word error rate, (S+D+I)/(H+S+D), with the counts pooled
// over the corpus. It equals jiwer 4.0.0, as do the four metrics below. Of several
// references the one with the fewest edits counts, the first on a tie. With no
// reference words at all the rate is undefined.
func werDefinition() definition { return editDefinition("wer", "Word error rate", errorRate) }

// cerDefinition is wer on code points or graphemes, inner spaces included.
func cerDefinition() definition {
	d := editDefinition("cer", "Character error rate", errorRate)
	d.options = []option{normOption(), {name: "unit", values: []string{"codepoint", "grapheme"}}, tagsOption(), spellingOption(), numbersOption()}
	return d
}

// merDefinition is the match error rate, (S+D+I)/(H+S+D+I), of Morris, Maier and
// Green (Interspeech 2004).
func merDefinition() definition {
	return editDefinition("mer", "Match error rate", func(c align.Counts) float64 {
		return ratio(int64(c.Edits()), int64(c.Hits+c.Edits()))
	})
}

// wilDefinition is the word information lost, 1 - wip.
func wilDefinition() definition {
	return editDefinition("wil", "Word information lost", func(c align.Counts) float64 { return 1 - preserved(c) })
}

// wipDefinition is the word information preserved, H/(H+S+D) × H/(H+S+I), from
// the same paper as mer. Empty predictions get 0.
func wipDefinition() definition {
	d := editDefinition("wip", "Word information preserved", preserved)
	d.lowerIsBetter = false
	return d
}

func errorRate(c align.Counts) float64 {
	return ratio(int64(c.Edits()), int64(c.Hits+c.Substitutions+c.Deletions))
}

func preserved(c align.Counts) float64 {
	recall := ratio(int64(c.Hits), int64(c.Hits+c.Substitutions+c.Deletions))
	return recall * ratio(int64(c.Hits), int64(max(c.Hits+c.Substitutions+c.Insertions, 1)))
}

// The row of SER is an error rate's, and then these.
const (
	serWrong = editWidth + iota
	serSegments
	serWidth
)

// serDefinition is the sentence error rate of sclite and Kaldi: the share of
// segments whose words equal those of no reference.
func serDefinition() definition {
	d := editDefinition("ser", "Share of segments with any word error", errorRate)
	buildWER := d.build
	d.build = func(s *settings) (formula, error) {
		f, err := buildWER(s)
		countEdits := f.measure
		f.width, f.undefined = serWidth, ""
		f.measure = func(w *worker, p *pair, row []int64) {
			countEdits(w, p, row)
			row[serWrong], row[serSegments] = int64(min(getCounts(row).Edits(), 1)), 1
		}
		f.value = func(sum []int64) float64 { return ratio(sum[serWrong], sum[serSegments]) }
		f.details = func(sum []int64) map[string]any {
			details := editDetails(sum)
			details["segments_with_errors"] = sum[serWrong]
			return details
		}
		return f, err
	}
	return d
}

// editDefinition makes a metric from a rate over the counts of an alignment.
func editDefinition(name, summary string, rate func(align.Counts) float64) definition {
	d := wordDefinition(name, summary)
	d.build = func(s *settings) (formula, error) {
		u := tokens
		switch s.values["unit"] {
		case "codepoint":
			u = codePoints
		case "grapheme":
			u = graphemes
		}
		rules, err := s.textRules(u)
		f := formula{
			rules:     rules,
			width:     editWidth,
			measure:   func(w *worker, p *pair, row []int64) { addCounts(row, p.closest(w, &rules).counts) },
			value:     func(sum []int64) float64 { return rate(getCounts(sum)) },
			details:   editDetails,
			undefined: noReferenceText,
			align:     func(w *worker) (Alignment, bool) { return alignClosest(w, &rules), true },
		}
		if u != tokens {
			f.measure = countCharacters
		} else if !rules.mergesCompounds {
			f.rules.unit = differingWords
		}
		return f, err
	}
	return d
}

// countCharacters may leave the row to be filled when the worker's queue is flushed.
func countCharacters(w *worker, p *pair, row []int64) {
	if len(p.refs) > 1 || !w.queue.Add(p.refs[0], p.hyp, p.size, (*[editWidth]int64)(row)) {
		addCounts(row, p.fewestEdits(w).counts)
	}
}

// wordDefinition starts the definition of an error rate that has every option of wer.
func wordDefinition(name, summary string) definition {
	options := []option{normOption(), tagsOption(), spellingOption(), numbersOption(), extra("compounds", "keep", "merge")}
	return definition{name: name, summary: summary, lowerIsBetter: true, options: options, takesEquivalents: true}
}

func tagsOption() option     { return extra("tags", "keep", "drop", "all") }
func spellingOption() option { return extra("spelling", "keep", "fold") }
func numbersOption() option  { return extra("numbers", "keep", "digits") }

// The row of an error rate, in the order of the steps of an alignment.
const (
	editHits = iota
	editSubstitutions
	editDeletions
	editInsertions
	editWidth
)

func addCounts(row []int64, c align.Counts) {
	row[editHits] += int64(c.Hits)
	row[editSubstitutions] += int64(c.Substitutions)
	row[editDeletions] += int64(c.Deletions)
	row[editInsertions] += int64(c.Insertions)
}

func getCounts(sum []int64) align.Counts {
	return align.Counts{
		Hits: int(sum[editHits]), Substitutions: int(sum[editSubstitutions]),
		Deletions: int(sum[editDeletions]), Insertions: int(sum[editInsertions]),
	}
}

func editDetails(sum []int64) map[string]any {
	return map[string]any{
		"hits": sum[editHits], "substitutions": sum[editSubstitutions],
		"deletions": sum[editDeletions], "insertions": sum[editInsertions],
	}
}

// edits is how a prediction differs from its closest reference.
type edits struct {
	known     bool
	reference int
	counts    align.Counts
}

// closest returns the reference that needs the fewest edits under the rules, with its counts.
func (p *pair) closest(w *worker, rules *textRules) edits {
	if rules.mergesCompounds {
		return scratch[compoundSearch](w).fewestEdits(w, p, rules)
	}
	return p.fewestEdits(w)
}

// fewestEdits is closest without compounds.
func (p *pair) fewestEdits(w *worker) edits {
	if !p.edits.known {
		for i, ref := range p.refs {
			if c := w.aligner.Count(ref, p.hyp); i == 0 || c.Edits() < p.edits.counts.Edits() {
				c.Hits += p.shared
				p.edits = edits{true, i, c}
			}
		}
	}
	return p.edits
}
