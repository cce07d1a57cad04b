package analysis

import (
	"cmp"
	"iter"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tula-eval/tula/shared/internal/align"
	"github.com/tula-eval/tula/shared/metrics"
)

// Alignment is the alignment of a segment, or of one speaker's words in it.
type Alignment struct {
	metrics.Alignment
	// Speakers is nil unless the view is [View.BySpeaker].
	Speakers *metrics.SpeakerPair
	// Forgiven holds the hits whose two words were not written alike, as they were
	// written. The key is the index of the hit in Ops.
	Forgiven map[int]Edit
}

// Edit is one operation of an alignment, with the text that it takes from each side.
type Edit struct {
	Op                    metrics.Op
	Reference, Prediction string
}

// Edits yields an alignment's operations in order, hits included, each with its index.
func Edits(a metrics.Alignment) iter.Seq2[int, Edit] {
	return func(yield func(int, Edit) bool) {
		reference, prediction := a.Reference, a.Prediction
		for i, op := range a.Ops {
			e := Edit{Op: op}
			if op != metrics.Insertion {
				e.Reference, reference = reference[0], reference[1:]
			}
			if op != metrics.Deletion {
				e.Prediction, prediction = prediction[0], prediction[1:]
			}
			if !yield(i, e) {
				return
			}
		}
	}
}

// Align aligns a segment of this or another system. It reports false if that costs
// more than is left.
func (v *View) Align(s metrics.Segment, left *Budget) ([]Alignment, bool) {
	if !left.spend(v.cost(s)) {
		return nil, false
	}
	all, ok := v.align(s)
	for i := 0; i < len(all) && v.Forgives(); i++ {
		all[i].Forgiven = v.forgivenHits(s, all[i])
	}
	return all, ok
}

// Forgives reports whether the view's alignments say which hits were forgiven.
func (v *View) Forgives() bool { return v.Counted && !v.Characters }

func (v *View) align(s metrics.Segment) (all []Alignment, ok bool) {
	if v.BySpeaker {
		pairs, ok := v.aligner.Speakers(s)
		for i, pair := range pairs {
			all = append(all, Alignment{Alignment: pair.Alignment, Speakers: &pairs[i]})
		}
		return all, ok
	}
	a, ok := v.aligner.Align(s)
	if !ok {
		return nil, false
	}
	return []Alignment{{Alignment: a}}, true
}

// errorsIn yields the edits of a segment that are not hits.
func (v *View) errorsIn(s metrics.Segment) iter.Seq[Edit] {
	return func(yield func(Edit) bool) {
		all, _ := v.align(s)
		for _, a := range all {
			for _, e := range Edits(a.Alignment) {
				if e.Op != metrics.Hit && !yield(e) {
					return
				}
			}
		}
	}
}

// cost estimates the effort of aligning a segment.
func (v *View) cost(s metrics.Segment) Budget {
	length := func(t string) Budget {
		if v.Characters {
			return Budget(utf8.RuneCountInString(t) + 1)
		}
		return Budget(strings.Count(t, " ") + strings.Count(t, "\n") + 1)
	}
	predicted, referred := length(first(s.Predictions)), Budget(0)
	for _, reference := range s.References {
		referred += length(reference)
	}
	return referred*predicted + unitEffort*(referred+predicted)
}

// compared returns a text as an error rate compares it, after its normalising.
// For other metrics it returns the text as it is.
func (v *View) compared(t string) string {
	if !v.Counted {
		return t
	}
	all, _ := v.align(metrics.Segment{References: []string{t}})
	switch {
	case len(all) == 0:
		return t
	case all[0].Characters:
		return strings.Join(all[0].Reference, "")
	}
	return strings.Join(all[0].Reference, " ")
}

// forgivenHits finds the hits of an alignment of words that are hits only by the metric's rules.
func (v *View) forgivenHits(s metrics.Segment, a Alignment) map[int]Edit {
	reference, prediction := first(s.References), first(s.Predictions)
	if len(s.References) > 1 {
		counted := func(r string) bool { return v.compared(r) == strings.Join(a.Reference, " ") }
		reference = s.References[max(0, slices.IndexFunc(s.References, counted))]
	}
	if c := s.Conversation; c != nil && a.Speakers != nil {
		reference, prediction = saidBy(a.Speakers.Reference, c.Reference, reference), saidBy(a.Speakers.Prediction, c.Prediction, prediction)
	}
	a.Reference, a.Prediction = v.asWritten(a.Reference, reference), v.asWritten(a.Prediction, prediction)
	forgiven := map[int]Edit{}
	for i, e := range Edits(a.Alignment) {
		if e.Op == metrics.Hit && e.Reference != e.Prediction {
			forgiven[i] = e
		}
	}
	return forgiven
}

// saidBy returns a speaker's words in order of time. A side with no turns is all one speaker's.
func saidBy(speaker string, turns []metrics.Turn, all string) string {
	if len(turns) == 0 {
		return all
	}
	turns = slices.DeleteFunc(slices.Clone(turns), func(t metrics.Turn) bool { return t.Speaker != speaker })
	slices.SortStableFunc(turns, func(a, b metrics.Turn) int { return cmp.Compare(a.Start, b.Start) })
	var said strings.Builder
	for _, t := range turns {
		said.WriteString(t.Text + " ")
	}
	return said.String()
}

// asWritten returns, for each unit that the metric made of a text, the words that it came
// from. It puts each word through the metric's rules alone, and aligns the outcome with
// the units. Where they differ, the rules joined several words, as they do in a number.
func (v *View) asWritten(units []string, t string) []string {
	var alone, from []string
	for word := range strings.FieldsSeq(t) {
		if _, known := v.words[word]; !known {
			v.words[word] = strings.Fields(v.compared(word))
		}
		for _, unit := range v.words[word] {
			alone, from = append(alone, unit), append(from, word)
		}
	}
	if slices.Equal(alone, units) {
		return from
	}
	var written, spare []string // spare holds the words that no unit has taken yet
	joined := -1                // the last unit, unless it came from one word alone
	for _, e := range Edits(metrics.Alignment{Reference: from, Prediction: units, Ops: alignUnits(alone, units)}) {
		switch {
		case e.Op == metrics.Hit:
			written, spare, joined = append(written, e.Reference), nil, -1
		case e.Op == metrics.Insertion:
			written = append(written, e.Prediction)
		case e.Op == metrics.Substitution:
			written, spare, joined = append(written, strings.Join(append(spare, e.Reference), " ")), nil, len(written)
		case joined >= 0 && len(written[joined]) < maxJoinedBytes:
			written[joined] += " " + e.Reference
		default:
			spare = append(spare, e.Reference)
		}
	}
	return written
}

// maxJoinedBytes is more than the words of any number take.
const maxJoinedBytes = 1000

// alignUnits aligns two lists of units as they are.
func alignUnits(a, b []string) []metrics.Op {
	numbers := map[string]int32{}
	var numbered [2][]int32
	for side, units := range [][]string{a, b} {
		for _, unit := range units {
			if _, seen := numbers[unit]; !seen {
				numbers[unit] = int32(len(numbers))
			}
			numbered[side] = append(numbered[side], numbers[unit])
		}
	}
	return new(align.Aligner).Ops(nil, numbered[0], numbered[1])
}
