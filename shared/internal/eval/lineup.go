package eval

import (
	"hash/maphash"
	"slices"

	"github.com/tula-eval/tula/shared/internal/stats"
)

// lineUp matches the units of parts that have the same number of them. FLORES has
// the same sentences in every language, so its parts are not independent: a resample
// must draw the same sentences in all of them, and a test must swap the same.
//
// A part is matched to an earlier one that has the same keys, such as sources or
// ids. If there is none, it is matched by position. A nil lineUp matches nothing.
type lineUp struct {
	seed  maphash.Seed
	first map[keySet]linedUp
}

// keySet identifies a list of keys, whatever its order.
type keySet struct {
	length int
	sum    uint64
}

type linedUp struct {
	keys    []string
	numbers stats.Units
}

func newLineUp() *lineUp { return &lineUp{seed: maphash.MakeSeed(), first: map[keySet]linedUp{}} }

// add returns the number of each of a part's units, or nil if they are in order.
// Each list has a key for each unit, or is nil. The first list that matches decides.
func (l *lineUp) add(lists ...[]string) (numbers stats.Units) {
	if l == nil {
		return nil
	}
	matched, fresh := false, map[keySet][]string{}
	for _, keys := range lists {
		if keys == nil {
			continue
		}
		set := keySet{length: len(keys)}
		for _, key := range keys {
			set.sum += maphash.String(l.seed, key)
		}
		if earlier, ok := l.first[set]; !ok {
			fresh[set] = keys
		} else if !matched {
			numbers, matched = earlier.match(keys)
		}
	}
	for set, keys := range fresh {
		l.first[set] = linedUp{keys, numbers}
	}
	return numbers
}

// match gives each key the number that it has in the earlier part. Keys that
// repeat are matched in turn.
func (earlier linedUp) match(keys []string) (numbers stats.Units, ok bool) {
	if slices.Equal(keys, earlier.keys) {
		return earlier.numbers, true
	}
	free := map[string][]int{}
	for number, key := range earlier.keys {
		if earlier.numbers != nil {
			number = earlier.numbers[number]
		}
		free[key] = append(free[key], number)
	}
	for _, key := range keys {
		if len(free[key]) == 0 {
			return nil, false
		}
		numbers, free[key] = append(numbers, free[key][0]), free[key][1:]
	}
	return numbers, true
}
