package metrics

import (
	"context"
	"iter"
	"strings"

	"github.com/tula-eval/tula/shared/internal/lang/text"
)

// Difference is a piece of a reference and the piece of a prediction in its place.
// One of them is empty if the other has nothing in its place.
type Difference struct {
	Reference, Prediction string
}

// Forgiven returns the differences in a segment that the error rate before counts
// and m does not, so that a reader can check what a step forgives. They are whole
// words, as before reads them. It returns nil unless [Metric.StepFrom] is true.
func (m *Metric) Forgiven(before *Metric, s Segment) []Difference {
	option, ok := m.StepFrom(before)
	if !ok {
		return nil
	}
	was, ok := before.alignWords(s)
	now, okNow := m.alignWords(s)
	switch {
	case !ok || !okNow:
		return nil
	case option == "tags=drop":
		return differentTags(text.Tags(s.references()[0]), text.Tags(s.prediction()))
	case option == "tags=all":
		return differentTags(text.AllTags(s.references()[0]), text.AllTags(s.prediction()))
	case option == "compounds=merge":
		return mergedCompounds(now)
	}
	rules := m.wordRules()
	f := forgiveness{rules: &rules, hits: map[string]int{}, prepared: map[string]string{}, longest: 4}
	if option == "numbers=digits" {
		f.longest = 16
	}
	now.eachStep(func(op Op, ref, _ string) {
		if op == Hit {
			f.hits[ref]++
		}
	})
	var ref, hyp []string // the current run of errors
	was.eachStep(func(op Op, r, h string) {
		if op == Hit {
			f.search(ref, hyp)
			ref, hyp = ref[:0], hyp[:0]
			return
		}
		if op != Insertion {
			ref = append(ref, r)
		}
		if op != Deletion {
			hyp = append(hyp, h)
		}
	})
	f.search(ref, hyp)
	return f.found
}

// alignWords is [Metric.Align], but in words even if the metric counts characters.
func (m *Metric) alignWords(s Segment) (Alignment, bool) {
	a, ok := m.Align(s)
	if ok && a.Characters {
		words, w := m.wordRules(), newWorker(context.Background())
		w.start(s)
		a = alignClosest(w, &words)
	}
	return a, ok
}

func (m *Metric) wordRules() textRules {
	rules := m.rules
	rules.unit = tokens
	return rules
}

// eachStep gives each step with its units. A unit that the step lacks is empty.
func (a Alignment) eachStep(visit func(op Op, ref, hyp string)) {
	refs, hyps := a.Reference, a.Prediction
	for _, op := range a.Ops {
		var ref, hyp string
		if op != Insertion {
			ref, refs = refs[0], refs[1:]
		}
		if op != Deletion {
			hyp, hyps = hyps[0], hyps[1:]
		}
		visit(op, ref, hyp)
	}
}

// differentTags returns the tags that only one side has.
func differentTags(reference, prediction []string) (found []Difference) {
	unmatched := map[string]int{}
	for _, tag := range prediction {
		unmatched[tag]++
	}
	for _, tag := range reference {
		if unmatched[tag]--; unmatched[tag] < 0 {
			found = append(found, Difference{Reference: tag})
		}
	}
	for _, tag := range prediction {
		if unmatched[tag]--; unmatched[tag] >= 0 {
			found = append(found, Difference{Prediction: tag})
		}
	}
	return found
}

func mergedCompounds(a Alignment) (found []Difference) {
	a.eachStep(func(op Op, ref, hyp string) {
		if op == Hit && ref != hyp {
			found = append(found, Difference{ref, hyp})
		}
	})
	return found
}

// forgiveness searches runs of errors for pieces that more lenient rules make equal.
type forgiveness struct {
	rules   *textRules
	longest int            // the most words in a piece
	hits    map[string]int // how often each word is a hit under the rules
	// prepared remembers what the rules make of each piece, which a loop repeats.
	prepared map[string]string
	found    []Difference
}

// piece is some words in a row, as written and as the rules read them.
type piece struct {
	from, to          int
	written, prepared string
}

// piecesAt yields the pieces that start at a word, shortest first. It ends where they
// stay several words under the rules, since those are found one by one.
func (f *forgiveness) piecesAt(words []string, from int) iter.Seq[piece] {
	return func(yield func(piece) bool) {
		for to := from + 1; to <= min(from+f.longest, len(words)); to++ {
			written := strings.Join(words[from:to], " ")
			prepared, known := f.prepared[written]
			if !known {
				prepared = f.rules.prepare(written)
				f.prepared[written] = prepared
			}
			if !yield(piece{from, to, written, prepared}) || prepared == "" || strings.Count(prepared, " ") >= 3 {
				return
			}
		}
	}
}

// search goes through the reference's words in order, and pairs the shortest piece
// that starts at each with the first equal piece of the prediction that is left.
func (f *forgiveness) search(ref, hyp []string) {
	said := map[string][]piece{}
	for from := range hyp {
		for p := range f.piecesAt(hyp, from) {
			if p.prepared == "" {
				f.found = append(f.found, Difference{Prediction: p.written})
			} else if f.areHits(p.prepared) {
				said[p.prepared] = append(said[p.prepared], p)
			}
		}
	}
	for from, used := 0, 0; from < len(ref); from++ {
		for p := range f.piecesAt(ref, from) {
			if p.prepared == "" {
				f.found = append(f.found, Difference{Reference: p.written})
			}
			equal := said[p.prepared]
			for len(equal) > 0 && equal[0].from < used {
				equal = equal[1:]
			}
			if said[p.prepared] = equal; len(equal) == 0 || !f.areHits(p.prepared) {
				continue
			}
			for word := range strings.FieldsFuncSeq(p.prepared, text.IsSpace) {
				f.hits[word]--
			}
			if equal[0].written != p.written {
				f.found = append(f.found, Difference{p.written, equal[0].written})
			}
			from, used = p.to-1, equal[0].to
			break
		}
	}
}

// areHits reports whether the words of a piece are among the hits that are left.
func (f *forgiveness) areHits(prepared string) bool {
	for word := range strings.FieldsFuncSeq(prepared, text.IsSpace) {
		if f.hits[word] <= 0 {
			return false
		}
	}
	return true
}
