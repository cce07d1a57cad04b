package metrics

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/tula-eval/tula/shared/internal/align"
)

// bwerDefinition is the word error rate on keywords, the B-WER of Le et al. (Interspeech
// 2021). The words are aligned as in wer. An insertion counts if the predicted word is a
// keyword, and any other step if the reference's is. With no keyword in the references
// it is undefined.
func bwerDefinition() definition {
	return keywordDefinition("bwer", "Word error rate on the keywords", true, "no keyword occurs in the references")
}

// uwerDefinition is their U-WER: the same on all the other words.
func uwerDefinition() definition {
	return keywordDefinition("uwer", "Word error rate on the words that are not keywords", false, "the references have no words but keywords")
}

func keywordDefinition(name, summary string, listed bool, undefined string) definition {
	d := wordDefinition(name, summary)
	d.needs = needsWords | needsKeywords
	d.build = func(s *settings) (formula, error) {
		rules, err := s.textRules(tokens)
		k := &keywordRate{rules: rules}
		f := formula{
			rules: rules,
			width: editWidth,
			measure: func(w *worker, _ *pair, row []int64) {
				k.eachWord(w, func(op Op, _ string, keyword bool) {
					if keyword == listed {
						row[editHits+int(op)]++
					}
				})
			},
			value:     func(sum []int64) float64 { return errorRate(getCounts(sum)) },
			details:   editDetails,
			undefined: undefined,
			align:     func(w *worker) (Alignment, bool) { return alignClosest(w, &rules), true },
		}
		if listed {
			f.keywords = k
		}
		return f, err
	}
	return d
}

// KeywordUse says how a keyword fared in a segment. A phrase has one for each of its words.
type KeywordUse struct {
	// Word is the keyword as it was compared, after normalising.
	Word string
	// Missed counts those of the reference that were deleted or substituted.
	InReference, Missed, Inserted int
}

// Keywords returns the keywords that bwer counted in a segment, in order of appearance.
// It returns nil for any other metric.
func (m *Metric) Keywords(s Segment) (uses []KeywordUse) {
	if m.keywords == nil || m.checkEquivalents() != nil {
		return nil
	}
	w, places := newWorker(context.Background()), map[string]int{}
	w.start(s)
	m.keywords.eachWord(w, func(op Op, word string, keyword bool) {
		if !keyword {
			return
		}
		if _, known := places[word]; !known {
			places[word], uses = len(uses), append(uses, KeywordUse{Word: word})
		}
		switch use := &uses[places[word]]; op {
		case Insertion:
			use.Inserted++
		case Hit:
			use.InReference++
		default:
			use.InReference++
			use.Missed++
		}
	})
	return uses
}

type keywordRate struct {
	rules textRules
	// latest is the last list that was prepared. All the segments may share one long list.
	latest atomic.Pointer[keywordSet]
}

// eachWord visits each word of the reference, and each inserted word.
func (k *keywordRate) eachWord(w *worker, visit func(op Op, word string, keyword bool)) {
	set := k.latest.Load()
	if set == nil || set.from != w.segment.Keywords {
		set = newKeywordSet(w.segment.Keywords, &k.rules)
		k.latest.Store(set)
	}
	p := w.pair(&k.rules)
	reference := p.closestReference(w, &k.rules)
	ref, hyp := spell(p.refs[reference], p.words), spell(p.hyp, p.words)
	inRef, inHyp := set.mark(ref), set.mark(hyp)
	p.eachStep(w, reference, &k.rules, func(step align.Step, i, j int) {
		if step.Op == Insertion {
			visit(Insertion, hyp[j], inHyp[j])
		}
		for n := i; n < i+step.Ref; n++ {
			visit(step.Op, ref[n], inRef[n])
		}
	})
}

// longestKeyword is the most words in a phrase. A longer one is read as several.
const longestKeyword = 16

// keywordSet holds a list of keywords as a tree of their words. Node 0 is the root.
type keywordSet struct {
	from *Keywords
	next map[keywordEdge]int
	ends []bool // for each node, whether a keyword ends there
}

type keywordEdge struct {
	node int
	word string
}

func newKeywordSet(keywords *Keywords, rules *textRules) *keywordSet {
	set := &keywordSet{from: keywords, next: map[keywordEdge]int{}, ends: []bool{false}}
	if keywords == nil {
		return set
	}
	for _, keyword := range keywords.List {
		for phrase := range slices.Chunk(rules.tokenize(nil, rules.prepare(keyword)), longestKeyword) {
			node := 0
			for _, word := range phrase {
				edge := keywordEdge{node, word}
				if node = set.next[edge]; node == 0 {
					node = len(set.ends)
					set.next[edge], set.ends = node, append(set.ends, false)
				}
			}
			set.ends[node] = true
		}
	}
	return set
}

// mark says which words are a keyword, or part of a phrase that is there whole.
func (set *keywordSet) mark(words []string) []bool {
	marked := make([]bool, len(words))
	for start := range words {
		for end, node := start, 0; end < len(words); end++ {
			if node = set.next[keywordEdge{node, words[end]}]; node == 0 {
				break
			}
			for i := start; set.ends[node] && i <= end; i++ {
				marked[i] = true
			}
		}
	}
	return marked
}
