package metrics

import (
	"slices"
	"strings"
)

// This file is a quicker way through the steps that edit each word by itself, as
// norm=clean and the lenient steps after it do. A text is cut into words once. Each
// step then maps the words' numbers, and edits only a word that it has not met before.

// readsByWord returns how many of the last steps can be taken in that way.
func (r *textRules) readsByWord() (steps int) {
	if r.tok != "none" || r.unit != tokens && r.unit != differingWords {
		return 0
	}
	for i := len(r.steps) - 1; i >= 0 && r.steps[i].byWord; i-- {
		steps++
	}
	return steps
}

// wordTable numbers the words that a worker has met, in all its segments.
type wordTable struct {
	lexicon
	turn  int
	edits map[string]*wordEdits // by the step's name
	// inPair is 1 + each word's number in the pair that is being loaded, and otherwise 0.
	inPair []int32
	tokens []string
}

// mostWords keeps a table small enough for the processor's cache.
const mostWords = 1 << 15

func (t *wordTable) start(turn int) {
	if t.edits == nil {
		t.edits = map[string]*wordEdits{}
		t.reset()
	}
	if t.turn != turn && len(t.words) > mostWords {
		t.reset()
		for _, edits := range t.edits {
			edits.of, edits.words = edits.of[:0], edits.words[:0]
		}
	}
	t.turn = turn
}

func (t *wordTable) appendWords(dst []int32, rules *textRules, s string) []int32 {
	t.tokens = rules.tokenize(t.tokens[:0], s)
	return t.number(dst, t.tokens)
}

// wordEdits holds what one step makes of each word.
type wordEdits struct {
	of    []wordEdit
	words []int32
}

// wordEdit says that a word becomes words[from:to]. See [textStep] for links.
type wordEdit struct {
	from, to     int32
	known, links bool
}

// apply appends what a step makes of a text's words.
func (e *wordEdits) apply(dst, words []int32, t *wordTable, rules *textRules, step *textStep, raw string) []int32 {
	e.of = append(e.of, make([]wordEdit, len(t.words)-len(e.of))...)
	linked := false
	for _, word := range words {
		edit := &e.of[word]
		if !edit.known {
			from := len(e.words)
			e.words = t.appendWords(e.words, rules, step.apply(t.words[word]))
			*edit = wordEdit{int32(from), int32(len(e.words)), true, step.links != nil && step.links(t.words[word])}
		}
		if linked && edit.links {
			return t.appendWords(dst[:0], rules, step.edit(raw, strings.Join(spell(words, t.words), " ")))
		}
		if linked = edit.links; edit.to-edit.from == 1 {
			dst = append(dst, e.words[edit.from])
		} else {
			dst = append(dst, e.words[edit.from:edit.to]...)
		}
	}
	return dst
}

// wordStage is a [stage] whose texts are words of the worker's table.
type wordStage struct {
	step    string
	edits   *wordEdits
	sides   [][]int32
	changed bool
	turn    int
	next    []*wordStage
	pair    cached[pair]
}

// pairByWord returns the pair that the last steps of the rules make of a stage's texts.
func (w *worker) pairByWord(from *stage, rules *textRules, steps []textStep) *pair {
	t, s := scratch[wordTable](w), &from.words
	if t.start(w.turn); s.turn != w.turn {
		s.sides, s.turn = resize(s.sides, len(from.texts)), w.turn
		for i, text := range from.texts {
			s.sides[i] = t.appendWords(s.sides[i][:0], rules, text)
		}
	}
	for i := range steps {
		s = s.after(t, rules, &steps[i], w.raw.texts)
	}
	if s.pair.turn != w.turn {
		s.pair.value.rules, s.pair.turn = rules, w.turn
		s.pair.value.loadWords(s.sides, t)
	}
	return &s.pair.value
}

// after is [stage.after].
func (s *wordStage) after(t *wordTable, rules *textRules, step *textStep, raw []string) *wordStage {
	at := slices.IndexFunc(s.next, func(known *wordStage) bool { return known.step == step.name })
	if at < 0 {
		if t.edits[step.name] == nil {
			t.edits[step.name] = new(wordEdits)
		}
		at, s.next = len(s.next), append(s.next, &wordStage{step: step.name, edits: t.edits[step.name]})
	}
	next := s.next[at]
	if next.turn != s.turn {
		next.sides, next.changed, next.turn = resize(next.sides, len(s.sides)), false, s.turn
		for i, words := range s.sides {
			next.sides[i] = next.edits.apply(next.sides[i][:0], words, t, rules, step, raw[i])
			next.changed = next.changed || !slices.Equal(next.sides[i], words)
		}
	}
	if !next.changed {
		return s
	}
	return next
}

// loadWords is [pair.load] for words of a table, which it numbers from 0 again.
func (p *pair) loadWords(sides [][]int32, t *wordTable) {
	t.inPair = append(t.inPair, make([]int32, max(0, len(t.words)-len(t.inPair)))...)
	p.sides, p.words = resize(p.sides, len(sides)), p.words[:0]
	for i, words := range sides {
		p.sides[i] = resize(p.sides[i], len(words))
		for j, word := range words {
			if t.inPair[word] == 0 {
				p.words = append(p.words, t.words[word])
				t.inPair[word] = int32(len(p.words))
			}
			p.sides[i][j] = t.inPair[word] - 1
		}
	}
	for _, words := range sides {
		for _, word := range words {
			t.inPair[word] = 0
		}
	}
	p.size = len(p.words)
	p.loaded()
}
