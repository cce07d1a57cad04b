// Package texttest makes seeded text for tests.
package texttest

import (
	"math/rand/v2"
	"strings"
)

// MadeUp returns n texts of that many made-up words, the same for the same seed.
func MadeUp(seed uint64, n, words int) []string {
	random := rand.New(rand.NewPCG(seed, 0))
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

// Garbled spoils the end of that share of the words.
func Garbled(seed uint64, texts []string, share float64) []string {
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
