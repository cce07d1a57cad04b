package analysis

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

const (
	// maxWords is how many words each list holds.
	maxWords = 15
	// maxWordBytes is how much text is read for the lists. A larger corpus is sampled.
	maxWordBytes = 20 << 20
)

// Words compares the two systems' choice of words. A word is right if a reference
// of its segment has it, in any place, and at most as often as that reference has
// it. This is how BLEU counts. Words that have the same [Ink] count as one.
type Words struct {
	// Right lists the words that each system gets right more often than the other,
	// and Pairs the pairs of neighbouring words.
	Right, Pairs [2][]WordCount
	// Wrong lists the words that each system writes wrongly more often than the other.
	Wrong [2][]WordCount
	// ByFrequency groups the words by how often the references have them.
	ByFrequency []FrequencyBand
	// Length is the number of words that each system wrote, for each word of the
	// first references. It is NaN if those are empty.
	Length [2]float64
	// Sampled is how many segments were read.
	Sampled int
}

// WordCount counts a word, or a pair of words, over all the segments of a part.
type WordCount struct {
	Text string
	// View is the first system's view of the part.
	View         *View
	InReferences int
	Right, Wrong [2]int
}

// FrequencyBand adds up the counts of the words that the references have between
// From and To times. To is 0 for the last band.
type FrequencyBand struct {
	From, To     int
	InReferences int
	Right, Wrong [2]int
}

// F1 is the harmonic mean of one system's precision and recall on these words.
func (b FrequencyBand) F1(side int) float64 {
	return 2 * float64(b.Right[side]) / float64(b.InReferences+b.Right[side]+b.Wrong[side])
}

func compareWords(parts []Pair) Words {
	w := Words{ByFrequency: []FrequencyBand{{From: 1, To: 1}, {From: 2, To: 4}, {From: 5, To: 19}, {From: 20, To: 99}, {From: 100}}}
	var written [2]int
	expected, share := 0, maxWordBytes/float64(1+textBytes(parts))
	split := func(s string) []string { return splitWords(Ink(strings.Join(strings.Fields(s), " "))) }
	for _, p := range parts {
		singles, pairs := wordCounts{}, wordCounts{}
		for i, segment := range p[0].Segments {
			if !inSample(i, share) {
				continue
			}
			w.Sampled++
			references := p[0].referenceUnits(segment, split)
			var outputs [2][]string
			for side, v := range p {
				outputs[side] = withoutSpaces(split(p[0].compared(first(v.Segments[i].Predictions))))
				written[side] += len(outputs[side])
			}
			expected += len(references[0])
			singles.add(references, outputs, single)
			pairs.add(references, outputs, neighbours)
		}
		for _, c := range singles {
			c.View = p[0]
			keepLeading(&w.Right, *c, rightMargin)
			keepLeading(&w.Wrong, *c, wrongMargin)
			w.addToBand(*c)
		}
		for _, c := range pairs {
			c.View = p[0]
			keepLeading(&w.Pairs, *c, rightMargin)
		}
	}
	w.ByFrequency = slices.DeleteFunc(w.ByFrequency, func(b FrequencyBand) bool { return b.InReferences == 0 })
	w.Length = [2]float64{math.NaN(), math.NaN()}
	if expected > 0 {
		w.Length = [2]float64{float64(written[0]) / float64(expected), float64(written[1]) / float64(expected)}
	}
	return w
}

func textBytes(parts []Pair) (total int) {
	for _, p := range parts {
		for _, v := range p {
			for _, segment := range v.Segments {
				total += len(first(segment.References)) + len(first(segment.Predictions))
			}
		}
	}
	return total
}

func (w *Words) addToBand(c WordCount) {
	for i := range w.ByFrequency {
		if b := &w.ByFrequency[i]; c.InReferences >= b.From && (b.To == 0 || c.InReferences <= b.To) {
			b.InReferences += c.InReferences
			for side := range b.Right {
				b.Right[side] += c.Right[side]
				b.Wrong[side] += c.Wrong[side]
			}
		}
	}
}

func rightMargin(c WordCount) int { return c.Right[0] - c.Right[1] }
func wrongMargin(c WordCount) int { return c.Wrong[0] - c.Wrong[1] }

// keepLeading offers a word to the list of the system that has the higher count.
// A margin of 20 says more about a word that occurs 25 times than about one that
// occurs 1,000 times, so the order is by the margin over the square root of the uses.
func keepLeading(lists *[2][]WordCount, c WordCount, margin func(WordCount) int) {
	strength := func(c WordCount) float64 {
		uses := c.Right[0] + c.Right[1] + c.Wrong[0] + c.Wrong[1]
		return math.Abs(float64(margin(c))) / math.Sqrt(float64(uses))
	}
	order := func(a, b WordCount) int {
		return cmp.Or(cmp.Compare(strength(b), strength(a)), cmp.Compare(a.View.Part.Name, b.View.Part.Name), cmp.Compare(a.Text, b.Text))
	}
	switch {
	case margin(c) > 0:
		lists[0] = keepFirst(lists[0], c, maxWords, order)
	case margin(c) < 0:
		lists[1] = keepFirst(lists[1], c, maxWords, order)
	}
}

type wordCounts map[string]*WordCount

func (counts wordCounts) of(word string) *WordCount {
	c := counts[word]
	if c == nil {
		c = &WordCount{Text: word}
		counts[word] = c
	}
	return c
}

// add counts one segment. grams turns a text's words into what is counted.
func (counts wordCounts) add(references [][]string, outputs [2][]string, grams func([]string) []string) {
	accepted := mostOfEach(references, grams)
	for word, n := range accepted {
		counts.of(word).InReferences += n
	}
	for side := range outputs {
		for word, n := range mostOfEach(outputs[side:side+1], grams) {
			c, right := counts.of(word), min(n, accepted[word])
			c.Right[side] += right
			c.Wrong[side] += n - right
		}
	}
}

// mostOfEach counts each word in the text that has it most often.
func mostOfEach(texts [][]string, grams func([]string) []string) map[string]int {
	var most map[string]int
	for _, words := range texts {
		counts := make(map[string]int, len(words))
		for _, word := range grams(words) {
			counts[word]++
		}
		for word, n := range most {
			counts[word] = max(counts[word], n)
		}
		most = counts
	}
	return most
}

func single(words []string) []string { return words }

func neighbours(words []string) []string {
	var pairs []string
	for i := 1; i < len(words); i++ {
		pairs = append(pairs, strings.Join(words[i-1:i+1], " "))
	}
	return pairs
}
