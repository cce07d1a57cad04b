package analysis

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tula-eval/tula/shared/internal/task"
)

// Subset compares the two systems on some of the segments.
type Subset struct {
	Name string
	Record
	// Scores are computed as if the subset were a corpus. They may be NaN. If the
	// subset spans several parts, they are the means over those parts.
	Scores [2]float64
}

func (c *Comparison) findSubsets(pairs []Pair) {
	c.LengthInCharacters = slices.ContainsFunc(pairs, func(p Pair) bool { return p[0].Spaceless || p[0].Part.Task == task.Transliteration })
	c.ByLength = subsets(pairs, lengthName, func(v *View, i int) (int, bool) {
		reference := first(v.Segments[i].References)
		length := len(strings.Fields(reference))
		if c.LengthInCharacters {
			length = utf8.RuneCountInString(reference)
		}
		band := 5
		for band < length {
			band *= 2
		}
		return band, true
	})
	same := func(name string) string { return name }
	c.ByPart = subsets(pairs, same, func(v *View, _ int) (string, bool) { return v.Part.Name, true })
	c.ByField = map[string][]Subset{}
	for _, p := range pairs {
		for field := range p[0].Part.Groups {
			c.ByField[field] = nil
		}
	}
	for field := range c.ByField {
		c.ByField[field] = subsets(pairs, same, func(v *View, i int) (string, bool) {
			if values := v.Part.Corpus.Fields[field]; i < len(values) {
				return values[i], true
			}
			return "", false
		})
	}
}

// lengthName names the band of lengths that ends at most. Each band is twice as
// wide as the one before.
func lengthName(most int) string {
	if most == 5 {
		return "up to " + strconv.Itoa(most)
	}
	return fmt.Sprintf("%d to %d", most/2+1, most)
}

// subsets divides the segments by a key, and returns the subsets in the order of
// their keys. Rows of different parts are never added: each part has its own rules.
func subsets[K cmp.Ordered](pairs []Pair, name func(K) string, keyOf func(v *View, i int) (K, bool)) []Subset {
	found, parts := map[K]Subset{}, map[K]float64{}
	for _, p := range pairs {
		sums := map[K][2][]int64{}
		for i := range p[0].Segments {
			key, ok := keyOf(p[0], i)
			if !ok {
				continue
			}
			if _, seen := sums[key]; !seen {
				sums[key] = [2][]int64{make([]int64, len(p[0].sum)), make([]int64, len(p[1].sum))}
			}
			for side, sum := range sums[key] {
				for j, n := range p[side].row(i) {
					sum[j] += n
				}
			}
			s := found[key]
			s.add(p.margin(i))
			found[key] = s
		}
		for key, sum := range sums {
			s := found[key]
			for side := range s.Scores {
				s.Scores[side] += p[side].Metric.Value(sum[side])
			}
			found[key] = s
			parts[key]++
		}
	}
	var sorted []Subset
	for _, key := range slices.Sorted(maps.Keys(found)) {
		s := found[key]
		sorted = append(sorted, Subset{name(key), s.Record, [2]float64{s.Scores[0] / parts[key], s.Scores[1] / parts[key]}})
	}
	return sorted
}
