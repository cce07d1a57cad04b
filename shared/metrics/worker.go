package metrics

import (
	"context"

	"github.com/tula-eval/tula/shared/internal/align"
)

// worker measures one segment after another on one goroutine. It owns every
// buffer, so that a segment needs no allocation once they have grown.
type worker struct {
	segment Segment // the current one, with at least one reference
	aligner align.Aligner
	// queue holds pairs whose rows are not filled yet. Only [Measure] has one.
	queue *align.Queue
	// pastLimit says that the segment is too long for the current metric.
	pastLimit bool

	turn    int // counts segments, so that a cache can tell whether it is out of date
	raw     stage
	runes   alphabet
	ngrams  ngramCounter
	scratch []any
}

// cached is a value with the turn in which it was last computed.
type cached[T any] struct {
	value T
	turn  int
}

func newWorker(ctx context.Context) *worker {
	return &worker{aligner: align.Aligner{Done: ctx.Done()}}
}

func (w *worker) start(s Segment) {
	s.References = s.references()
	w.segment = s
	w.turn++
	w.raw.texts, w.raw.turn = append(w.raw.texts[:0], s.prediction()), w.turn
	w.raw.texts = append(w.raw.texts, s.References...)
}

func (w *worker) measure(m *Metric, row []int64) {
	var p *pair
	if m.rules.unit != 0 {
		p = w.pair(&m.rules)
	}
	if w.pastLimit = p != nil && m.limit > 0 && p.longest() > m.limit; !w.pastLimit {
		m.measure(w, p, row[:m.width])
	}
	if w.pastLimit {
		row[m.width] = 1
	}
}

// pair returns the current segment as the rules read it.
func (w *worker) pair(rules *textRules) *pair {
	s, whole := &w.raw, len(rules.steps)-rules.readsByWord()
	for i := range whole {
		s = s.after(&rules.steps[i], w.raw.texts)
	}
	switch rest := rules.steps[whole:]; {
	case len(rest) == 1 && s.known(&rest[0]) != nil: // another metric, such as CER, takes this step on the whole text anyway
		s = s.after(&rest[0], w.raw.texts)
	case len(rest) > 0:
		return w.pairByWord(s, rules, rest)
	}
	for _, p := range s.pairs {
		if p.value.rules.unit == rules.unit && p.value.rules.tok == rules.tok {
			if p.turn != w.turn {
				p.value.load(s.texts, &w.runes)
				p.turn = w.turn
			}
			return &p.value
		}
	}
	s.pairs = append(s.pairs, &cached[pair]{value: pair{rules: rules}})
	return w.pair(rules)
}

// scratch returns the worker's only value of type T, which starts as the zero
// value. A metric keeps its buffers and caches in a type of its own.
func scratch[T any](w *worker) *T {
	for _, s := range w.scratch {
		if found, ok := s.(*T); ok {
			return found
		}
	}
	made := new(T)
	w.scratch = append(w.scratch, made)
	return made
}
