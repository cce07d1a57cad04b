package join

import "slices"

// pairing gives, for each row of the first references, the row of another file
// that belongs to it. Nil pairs each row with the one of the same number.
type pairing []int32

const unmatched = -1

func newPairing(rows int) pairing { return slices.Repeat(pairing{unmatched}, rows) }

func (p pairing) at(i int) int {
	if p == nil {
		return i
	}
	return int(p[i])
}

// apply puts a file's values, if it has any, in the references' order.
func (p pairing) apply(values []string, rows int) []string {
	if values == nil {
		return nil
	}
	if p == nil {
		return values[:rows]
	}
	ordered := make([]string, rows)
	for i := range ordered {
		if p[i] != unmatched {
			ordered[i] = values[p[i]]
		}
	}
	return ordered
}

// only returns the pairing of the rows that are kept. Nil keeps all.
func (p pairing) only(keep []bool) pairing {
	if keep == nil {
		return p
	}
	kept := pairing{}
	for i, keep := range keep {
		if keep {
			kept = append(kept, int32(p.at(i)))
		}
	}
	return kept
}

// leftOver lists the rows without a partner: those of the references, and those
// of the other file, which has the given number of rows.
func (p pairing) leftOver(rows int) (missing, extra []int) {
	used := make([]bool, rows)
	for i, row := range p {
		if row == unmatched {
			missing = append(missing, i)
		} else {
			used[row] = true
		}
	}
	for row := range used {
		if !used[row] {
			extra = append(extra, row)
		}
	}
	return missing, extra
}

// pairEqual pairs the rows that are still free and have equal keys. Rows that
// share a key pair in their order of appearance.
func (p pairing) pairEqual(want, have []string) {
	missing, extra := p.leftOver(len(have))
	// first holds each key's first free row, and next each row's successor.
	first := make(map[string]int32, len(missing))
	next := make([]int32, len(have))
	for _, row := range slices.Backward(extra) {
		next[row] = unmatched
		if later, ok := first[have[row]]; ok {
			next[row] = later
		}
		first[have[row]] = int32(row)
	}
	for _, i := range missing {
		if row, ok := first[want[i]]; ok && row != unmatched {
			p[i], first[want[i]] = row, next[row]
		}
	}
}

// pairUnique pairs the rows that are still free by a key of their ids, such as the base
// name. It returns a row of the references whose key is on a free row of the other
// file but is not unique, or unmatched if there is none.
func (p pairing) pairUnique(want, have []string, key func(string) string) (ambiguous int) {
	missing, extra := p.leftOver(len(have))
	if len(missing) == 0 || len(extra) == 0 {
		return unmatched
	}
	want = mapAll(want, key)
	uses := make(map[string]int, len(want))
	for _, name := range want {
		uses[name]++
	}
	// The other file may have millions of rows that match nothing. They all get one key, which no id is.
	have = mapAll(have, func(id string) string {
		if id = key(id); uses[id] == 0 {
			return "\x00"
		}
		uses[id]++
		return id
	})
	p.pairEqual(want, have)
	for _, i := range missing {
		if p[i] != unmatched && uses[want[i]] > 2 {
			return i
		}
	}
	return unmatched
}
