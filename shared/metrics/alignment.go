package metrics

import (
	"context"
	"strings"

	"github.com/tula-eval/tula/shared/internal/align"
)

// Op is one step of an [Alignment].
type Op = align.Op

// The steps. A hit or a substitution takes a unit from each side, a deletion one
// from the reference, and an insertion one from the prediction.
const (
	Hit          = align.Hit
	Substitution = align.Substitution
	Deletion     = align.Deletion
	Insertion    = align.Insertion
)

// Alignment shows how an error rate counted one segment.
type Alignment struct {
	// Reference and Prediction hold the units as they were compared, after
	// normalising. Of several references, this is the one that counted. Under
	// compounds=merge, words that were merged are one unit, with their spaces.
	Reference, Prediction []string
	Ops                   []Op
	// Characters is true if the units are code points or graphemes, spaces among
	// them, and false if they are words.
	Characters bool
}

// Align returns the alignment that the metric counts for a segment. It returns
// false unless the metric is wer, cer, mer, wil, wip, ser, oiwer, bwer or uwer, and the
// segment has a reference and is within the metric's limit.
func (m *Metric) Align(s Segment) (Alignment, bool) {
	if m.align == nil || m.checkEquivalents() != nil || checkReferences([]Segment{s}) != nil {
		return Alignment{}, false
	}
	w := newWorker(context.Background())
	w.start(s)
	return m.align(w)
}

func alignClosest(w *worker, rules *textRules) Alignment { return w.pair(rules).align(w, rules) }

// align returns the alignment with the closest reference.
func (p *pair) align(w *worker, rules *textRules) Alignment {
	closest := p.closestReference(w, rules)
	var ref, hyp []string
	if rules.unit == codePoints {
		ref, hyp = strings.Split(p.texts[1+closest], ""), strings.Split(p.texts[0], "")
	} else {
		ref, hyp = spell(p.refs[closest], p.words), spell(p.hyp, p.words)
	}
	a := Alignment{Reference: ref[:0], Prediction: hyp[:0], Characters: rules.unit == codePoints || rules.unit == graphemes}
	p.eachStep(w, closest, rules, func(step align.Step, i, j int) {
		if a.Ops = append(a.Ops, step.Op); step.Ref > 0 {
			a.Reference = append(a.Reference, strings.Join(ref[i:i+step.Ref], " "))
		}
		if step.Hyp > 0 {
			a.Prediction = append(a.Prediction, strings.Join(hyp[j:j+step.Hyp], " "))
		}
	})
	return a
}

// closestReference is the reference of [pair.closest], with no work if there is only one.
func (p *pair) closestReference(w *worker, rules *textRules) int {
	if len(p.refs) == 1 {
		return 0
	}
	return p.closest(w, rules).reference
}

// eachStep visits the steps of the alignment with one reference. With each it gives the
// place in the reference and in the prediction at which the step starts.
func (p *pair) eachStep(w *worker, reference int, rules *textRules, visit func(step align.Step, ref, hyp int)) {
	var steps []align.Step
	if rules.mergesCompounds {
		_, steps = scratch[compoundSearch](w).align(w, p, reference, rules)
	}
	if steps == nil {
		for _, op := range w.aligner.Ops(nil, p.refs[reference], p.hyp) {
			steps = append(steps, op.Step())
		}
	}
	ref, hyp := 0, 0
	for _, step := range steps {
		if ref+step.Ref > len(p.refs[reference]) || hyp+step.Hyp > len(p.hyp) {
			return // the search was abandoned
		}
		visit(step, ref, hyp)
		ref, hyp = ref+step.Ref, hyp+step.Hyp
	}
}

func spell(numbers []int32, words []string) []string {
	units := make([]string, len(numbers))
	for i, n := range numbers {
		units[i] = words[n]
	}
	return units
}
