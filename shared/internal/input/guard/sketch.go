package guard

import (
	"math/bits"
	"unicode"

	"github.com/tula-eval/tula/shared/internal/lang/text"
	"github.com/tula-eval/tula/shared/metrics"
)

// sketchRunes is how much of a text's start is compared.
const sketchRunes = 256

// sketch is the set of a text's pairs of neighbouring characters, hashed to bits.
// Pairs serve single words and unspaced scripts as well as sentences.
type sketch [32]uint64

func sketchOf(s string) (set sketch) {
	previous, count := ' ', 0
	add := func(r rune) {
		bit := (uint64(previous)<<21 | uint64(r)) * 0x9e3779b97f4a7c15 >> 53
		set[bit/64] |= 1 << (bit % 64)
		previous = r
	}
	for _, r := range s {
		if count++; count > sketchRunes {
			break
		}
		if r < 0x600 { // the scripts that have case, near enough
			r = unicode.ToLower(r)
		}
		add(r)
	}
	add(' ')
	return set
}

// fit is the Jaccard index of two sketches: 1 for equal texts, near 0 for unrelated ones.
func (a *sketch) fit(b *sketch) float64 {
	both, either := 0, 0
	for i := range a {
		both += bits.OnesCount64(a[i] & b[i])
		either += bits.OnesCount64(a[i] | b[i])
	}
	return float64(both) / float64(either)
}

// Prediction returns the first candidate, trimmed.
func Prediction(s metrics.Segment) string {
	return firstText(s.Predictions[:min(len(s.Predictions), 1)])
}

// Reference returns the first reference that is not blank, trimmed.
func Reference(s metrics.Segment) string { return firstText(s.References) }

// firstText returns the first text that is not blank, trimmed.
func firstText(texts []string) string {
	for _, s := range texts {
		if s = text.Trim(s); s != "" {
			return s
		}
	}
	return ""
}
