package metrics

import (
	"github.com/tula-eval/tula/shared/internal/lang/runes"
	"github.com/tula-eval/tula/shared/internal/lang/text"
)

// alphabet numbers code points in order of appearance.
type alphabet struct {
	seen    []rune
	visible []uint8 // for each number, 1 unless it is white space
	next    []int32 // for each code point, its number plus one
	decoder runes.Decoder
}

// keptLetters is how many code points keep their numbers from one segment to the
// next. A corpus in one script has fewer, so it soon meets no new one.
const keptLetters = 256

// trim keeps the numbers small. Call it between segments.
func (a *alphabet) trim() {
	if len(a.seen) <= keptLetters {
		return
	}
	for _, r := range a.seen {
		a.next[r] = 0
	}
	a.seen, a.visible = a.seen[:0], a.visible[:0]
}

// number returns the number of each code point of s, in the memory of dst.
func (a *alphabet) number(dst []int32, s string) []int32 {
	dst = a.decoder.Append(dst[:0], s)
	for rest := numberKnown(dst, a.next); len(rest) > 0; rest = numberKnown(rest, a.next) {
		a.add(rest[0])
	}
	return dst
}

// numberKnown replaces code points by their numbers, and returns the rest from the first
// that has none. The loop makes no call, so all that it needs stays in registers.
func numberKnown(points, next []int32) (rest []int32) {
	for i, r := range points {
		if uint(r) >= uint(len(next)) || next[r] == 0 {
			return points[i:]
		}
		points[i] = next[r] - 1
	}
	return nil
}

func (a *alphabet) add(r rune) {
	visible := uint8(1)
	if text.IsSpace(r) {
		visible = 0
	}
	a.next = resize(a.next, max(len(a.next), int(r|0x7f)+1))
	a.seen, a.visible = append(a.seen, r), append(a.visible, visible)
	a.next[r] = int32(len(a.seen))
}

// dropSpaces removes the numbers of white space, with no branch to predict.
func (a *alphabet) dropSpaces(numbers []int32) []int32 {
	kept, visible := 0, a.visible
	for _, number := range numbers {
		numbers[kept] = number
		kept += int(visible[number])
	}
	return numbers[:kept]
}
