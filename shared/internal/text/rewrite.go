package text

import (
	"math/bits"
	"strings"
	"unicode/utf8"
)

// rule replaces every from with to. If it has an edit function, that does the
// work instead: from then ends with a character that the edit cannot do
// without, and to holds the characters that it may bring in.
type rule struct {
	from, to string
	edit     func(string) string
}

// replacements makes a rule of each pair of strings.
func replacements(pairs ...string) []rule {
	rules := make([]rule, len(pairs)/2)
	for i := range rules {
		rules[i] = rule{from: pairs[2*i], to: pairs[2*i+1]}
	}
	return rules
}

// rewriter applies rules one after another, each to the output of the last.
// The Python normalisers make dozens of such passes over every text. Here one
// scan finds the few rules that could match, and only those run.
type rewriter struct {
	rules []rule
	// triggers has, at the low bits of a code point, a bit for each rule whose
	// from ends with it.
	triggers [triggerSlots]uint64
}

const triggerSlots = 1 << 12

// newRewriter takes at most 64 rules.
func newRewriter(rules []rule) *rewriter {
	if len(rules) > 64 {
		panic("text: more rules than a trigger has bits")
	}
	w := &rewriter{rules: rules}
	for i, rule := range rules {
		last, _ := utf8.DecodeLastRuneInString(rule.from)
		w.triggers[last%triggerSlots] |= 1 << i
	}
	return w
}

func (w *rewriter) rewrite(s string) string {
	for due := w.triggered(s); due != 0; {
		i := bits.TrailingZeros64(due)
		rule := &w.rules[i]
		if rule.edit != nil {
			s = rule.edit(s)
		} else {
			s = strings.ReplaceAll(s, rule.from, rule.to)
		}
		due = (due | w.triggered(rule.to)) >> (i + 1) << (i + 1)
	}
	return s
}

func (w *rewriter) triggered(s string) (rules uint64) {
	for i := 0; i < len(s); {
		r, size := decode(s, i)
		rules |= w.triggers[uint32(r)%triggerSlots]
		i += size
	}
	return rules
}
