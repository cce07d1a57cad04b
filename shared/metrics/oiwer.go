package metrics

import "slices"

// The row of OIWER is an error rate's, and the number of words to divide by.
const (
	oiwerLength = editWidth
	oiwerWidth  = editWidth + 1
)

// oiwerLimit is the most words in a prediction, or in all the spellings of a
// lattice. A segment without a lattice has no limit.
const oiwerLimit = 20000

// oiwerDefinition is the orthographically informed word error rate (Bhogale et
// al., 2026): WER against a lattice of accepted spellings. A segment without a
// lattice counts as in wer.
//
// variant=voi equals voi-oiwer 0.1.4 given the same words. That tool guesses which
// spelling of a phrase was meant before it aligns; variant=exact tries them all.
// In both, a slot with an empty spelling may be left out at no cost, where
// voi-oiwer ignores that spelling.
func oiwerDefinition() definition {
	build := func(s *settings) (formula, error) {
		rules, err := s.textRules(tokens)
		o := &oiwer{rules: rules, exact: s.values["variant"] == "exact"}
		rules.unit = 0 // measure reads the lattice itself
		return formula{
			rules:      rules,
			readsWords: true,
			width:      oiwerWidth,
			limit:      oiwerLimit,
			measure:    o.measure,
			value:      func(sum []int64) float64 { return ratio(int64(getCounts(sum).Edits()), sum[oiwerLength]) },
			details:    oiwerDetails,
			undefined:  noReferenceText,
			align:      o.align,
		}, err
	}
	return definition{
		name:             "oiwer",
		summary:          "Word error rate against accepted spellings",
		lowerIsBetter:    true,
		options:          []option{normOption(), {name: "variant", values: []string{"voi", "exact"}}, tagsOption(), spellingOption()},
		takesEquivalents: true,
		build:            build,
	}
}

func oiwerDetails(sum []int64) map[string]any {
	details := editDetails(sum)
	details["reference_length"] = sum[oiwerLength]
	return details
}

type oiwer struct {
	rules textRules
	exact bool
}

func (o *oiwer) measure(w *worker, _ *pair, row []int64) {
	l, ok := o.match(w)
	switch {
	case !ok:
		w.pastLimit = true
	case l != nil:
		addCounts(row, countSteps(l.steps))
		row[oiwerLength] = int64(l.length)
	default:
		p := w.pair(&o.rules)
		closest := p.fewestEdits(w)
		addCounts(row, closest.counts)
		row[oiwerLength] = int64(len(p.refs[closest.reference]))
	}
}

func (o *oiwer) align(w *worker) (a Alignment, ok bool) {
	l, ok := o.match(w)
	if !ok {
		return a, false
	}
	if l == nil {
		return alignClosest(w, &o.rules), true
	}
	a.Prediction = spell(l.hyp, l.lexicon.words)
	for _, s := range l.steps {
		if a.Ops = append(a.Ops, s.op); s.op != Insertion {
			a.Reference = append(a.Reference, l.lexicon.words[s.ref])
		}
	}
	return a, true
}

// match aligns the segment in hand with its lattice. It returns nil if there is
// none or a later reference is closer, and false past the limit.
func (o *oiwer) match(w *worker) (*lattice, bool) {
	if w.segment.Lattice == nil {
		return nil, true
	}
	l := scratch[lattice](w)
	if l.load(&w.segment, o.rules) > oiwerLimit {
		return nil, false
	}
	l.search.start(l.hyp, len(l.lexicon.words))
	for slot, spellings := range l.slots {
		if !o.exact {
			spellings = l.guess(spellings)
		}
		l.search.addSlot(slot, spellings)
	}
	l.steps = l.search.path(l.steps[:0])
	l.length = len(l.steps) - countSteps(l.steps).Insertions
	if !o.exact {
		l.forgive()
	}
	if len(w.segment.References) > 1 {
		p, edits := w.pair(&o.rules), countSteps(l.steps).Edits()
		if closest := p.fewestEdits(w); closest.reference > 0 && closest.counts.Edits() < edits {
			return nil, true
		}
	}
	return l, true
}

// lattice is a segment's lattice and prediction as numbers, and their alignment.
type lattice struct {
	hyp   []int32
	slots [][][]int32
	steps []step
	// length is the number of reference words on the path that was aligned.
	length int

	lexicon lexicon
	words   []string
	inHyp   []int // how often the prediction has each word
	search  latticeSearch
}

// load returns the number of words on the larger side.
//
// Equivalents are not replaced, as they are in plain text, but become further
// spellings of a slot. A phrase that was replaced in the prediction would no longer
// match the same words in two slots.
func (l *lattice) load(s *Segment, rules textRules) int {
	if rules.equivalents != nil {
		rules.steps = rules.steps[:len(rules.steps)-1]
	}
	number := func(dst []int32, text string) []int32 {
		l.words = rules.tokenize(l.words[:0], text)
		return l.lexicon.number(dst[:0], l.words)
	}
	l.lexicon.reset()
	l.hyp, l.slots = number(l.hyp, rules.prepare(s.prediction())), resize(l.slots, len(s.Lattice))
	size := 0
	for i, spellings := range s.Lattice {
		slot := l.slots[i][:0]
		add := func(spelling string) bool {
			slot = resize(slot, len(slot)+1)
			slot[len(slot)-1] = number(slot[len(slot)-1], spelling)
			size += len(slot[len(slot)-1])
			return size <= oiwerLimit
		}
		for _, spelling := range spellings {
			add(rules.prepare(spelling))
		}
		for n := 0; n < len(spellings) && rules.equivalents != nil && size <= oiwerLimit; n++ {
			rules.equivalents.Variants(rules.prepare(spellings[n]))(add)
		}
		l.slots[i] = slot
	}
	l.inHyp = zeroed(l.inHyp, len(l.lexicon.words))
	for _, word := range l.hyp {
		l.inHyp[word]++
	}
	return max(size, len(l.hyp))
}

// guess narrows a slot as voi-oiwer does. If any spelling has several words, only
// one stays: the first of those whose words occur most often anywhere in the
// prediction.
func (l *lattice) guess(spellings [][]int32) [][]int32 {
	if !slices.ContainsFunc(spellings, func(s []int32) bool { return len(s) > 1 }) {
		return spellings
	}
	best, most := 0, -1
	for i, spelling := range spellings {
		occurrences := 0
		for n, word := range spelling {
			if !slices.Contains(spelling[:n], word) {
				occurrences += l.inHyp[word]
			}
		}
		if len(spelling) > 0 && occurrences > most {
			best, most = i, occurrences
		}
	}
	if slices.ContainsFunc(spellings, func(s []int32) bool { return len(s) == 0 }) {
		return [][]int32{spellings[best], nil}
	}
	return spellings[best : best+1]
}

// forgive is voi-oiwer's remedy for a wrong guess. A run of errors turns into hits
// if it touches one slot, that slot has no hit, and the predicted words are one of
// its spellings. The length to divide by stays that of the guess.
func (l *lattice) forgive() {
	kept := make([]step, 0, len(l.steps))
	for from := 0; from < len(l.steps); {
		to := from
		for to < len(l.steps) && l.steps[to].op != Hit {
			to++
		}
		if said, ok := l.spelling(from, to); ok {
			for _, word := range said {
				kept = append(kept, step{op: Hit, ref: word, hyp: word})
			}
		} else {
			kept = append(kept, l.steps[from:to]...)
		}
		kept = append(kept, l.steps[to:min(to+1, len(l.steps))]...)
		from = to + 1
	}
	l.steps = kept
}

// spelling returns the predicted words of a run of errors, if they can be forgiven.
func (l *lattice) spelling(from, to int) (said []int32, ok bool) {
	slot := -1
	for _, s := range l.steps[from:to] {
		if s.op != Deletion {
			said = append(said, s.hyp)
		}
		if s.op != Insertion {
			if slot >= 0 && slot != s.slot {
				return nil, false
			}
			slot = s.slot
		}
	}
	// A slot's steps are consecutive, so any hit of its own borders on the run.
	if slot < 0 || from > 0 && l.steps[from-1].slot == slot || to < len(l.steps) && l.steps[to].slot == slot {
		return nil, false
	}
	return said, slices.ContainsFunc(l.slots[slot], func(s []int32) bool { return slices.Equal(s, said) })
}
