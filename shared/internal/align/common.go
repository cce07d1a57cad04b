package align

import (
	"math/bits"
	"slices"
)

// Common returns the length of the longest common subsequence, by the
// bit-parallel method of Crochemore, Iliopoulos, Pinzon and Reid (2001).
func (a *Aligner) Common(ref, hyp []int32) int {
	prefix, suffix := a.load(ref, hyp)
	length := prefix + suffix
	carries := appendZeros(a.steps[:0], len(a.hyp))
	a.steps = carries
	for stripe := range slices.Chunk(a.ref, stripeRows) {
		if a.abandoned() {
			break
		}
		a.mark(stripe)
		length += sweepCommon(carries, a.hyp, a.masks)
		a.unmark(stripe)
	}
	return length
}

// sweepCommon returns how much 128 more rows add to the common subsequence.
func sweepCommon(carries []uint8, hyp []int32, masks [][2]uint64) int {
	flat0, flat1 := ^uint64(0), ^uint64(0)
	carries = carries[:len(hyp)]
	for j, u := range hyp {
		mask := masks[u]
		sum0, carry := bits.Add64(flat0, flat0&mask[0], uint64(carries[j]))
		sum1, carry := bits.Add64(flat1, flat1&mask[1], carry)
		carries[j] = uint8(carry)
		flat0, flat1 = sum0|flat0&^mask[0], sum1|flat1&^mask[1]
	}
	return bits.OnesCount64(^flat0) + bits.OnesCount64(^flat1)
}
