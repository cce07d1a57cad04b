// Package analysis explains a score. It finds the segments that cost a system
// most, the edits that it makes most often, what each step of a lenient error
// rate forgave, where two systems differ, and the segments behind each count.
//
// It takes scored parts from package eval, and returns plain data that still
// holds users' raw text. Package render escapes and draws it. A [Budget] bounds
// the work of aligning, however large the corpus is.
package analysis

import (
	"math"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Budget is the effort that is left to spend on aligning, in cells of the
// edit-distance table.
type Budget float64

const (
	// Effort takes a few seconds. It is what one list on a page may spend.
	Effort Budget = 3e10
	// Unlimited is enough for any corpus.
	Unlimited Budget = math.MaxFloat64
	// unitEffort is what it takes to read and count one word or character.
	unitEffort = 4000
)

// spend takes cost from the budget, or reports that too little is left.
func (b *Budget) spend(cost Budget) bool {
	if cost > *b {
		return false
	}
	*b -= cost
	return true
}

// Ink returns what a reader sees of a text. Two texts have the same ink if they
// differ only in joiners and the like, or in how their letters are composed.
func Ink(s string) string {
	return norm.NFC.String(strings.Map(func(r rune) rune {
		if r != ' ' && Invisible(r) {
			return -1
		}
		return r
	}, s))
}

// Invisible reports whether a character draws nothing.
func Invisible(r rune) bool {
	return r == ' ' || r > unicode.MaxASCII && unicode.In(r, unicode.Cf, unicode.Z, unicode.Variation_Selector)
}

// LookAlike reports whether two different texts have the same [Ink].
func LookAlike(a, b string) bool {
	if a == b || a == "" || b == "" {
		return false
	}
	seen := Ink(a)
	return seen != "" && seen == Ink(b)
}

func first(texts []string) string {
	if len(texts) == 0 {
		return ""
	}
	return texts[0]
}

// keepFirst adds an item to a sorted list that holds no more than limit items.
func keepFirst[T any](kept []T, item T, limit int, order func(a, b T) int) []T {
	at, _ := slices.BinarySearchFunc(kept, item, order)
	if at >= limit {
		return kept
	}
	return slices.Insert(kept[:min(len(kept), limit-1)], at, item)
}

// inSample picks an even share of the numbers 0, 1, 2 and so on. Multiples of
// the golden ratio spread evenly. Taking every nth row instead could pick only
// one of two speakers who take turns.
func inSample(n int, share float64) bool {
	_, position := math.Modf(float64(n) * math.Phi)
	return position < share
}
