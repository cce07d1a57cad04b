package checks

import (
	"math/rand/v2"
	"strings"

	"github.com/tula-eval/tula/shared/internal/input"
	"github.com/tula-eval/tula/shared/internal/lang/text"
	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/metrics"
)

func corpusOf(references, predictions []string) *input.Corpus {
	c := &input.Corpus{ReferenceCount: 1, Segments: make([]metrics.Segment, len(references))}
	for i := range references {
		c.Segments[i] = metrics.Segment{References: references[i : i+1], Predictions: predictions[i : i+1]}
	}
	return c
}

// madeUp returns n texts of that many made-up words, always the same.
func madeUp(n, words int) []string {
	random := rand.New(rand.NewPCG(1, 0))
	consonants, vowels := []rune("कखगचजटडतदनपबमयरलवसह"), []rune("ािीुेो")
	texts := make([]string, n)
	for i := range texts {
		var b strings.Builder
		for range words {
			for range 2 + random.IntN(3) {
				b.WriteRune(consonants[random.IntN(len(consonants))])
				b.WriteRune(vowels[random.IntN(len(vowels))])
			}
			b.WriteByte(' ')
		}
		texts[i] = strings.TrimSpace(b.String())
	}
	return texts
}

// garbled spoils the end of that share of the words.
func garbled(seed uint64, texts []string, share float64) []string {
	random := rand.New(rand.NewPCG(seed, 1))
	out := make([]string, len(texts))
	for i, text := range texts {
		words := strings.Fields(text)
		for j := range words {
			if random.Float64() < share {
				words[j] += "ञ"
			}
		}
		out[i] = strings.Join(words, " ")
	}
	return out
}

func codes(warnings []problem.Warning) string {
	var all []string
	for _, w := range warnings {
		all = append(all, string(w.Code))
	}
	return strings.Join(all, " ")
}

func inspect(c *input.Corpus) []problem.Warning {
	_, warnings := Run(c, text.Language{})
	return warnings
}
