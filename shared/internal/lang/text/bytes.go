package text

import (
	"encoding/binary"
	"math/bits"
)

// A processor cannot predict where a word or a character ends, and each wrong guess
// costs as much as reading a whole word. So the functions here test eight bytes at
// once in an ordinary integer, with no branch. A test sets the top bit of each byte
// that passes it.

const (
	lowBits = 0x0101010101010101
	topBits = 0x8080808080808080
)

// eightAt returns the bytes from s[i] on, with the first in the lowest place. Past the
// end of s they are 0.
func eightAt(s string, i int) (w uint64) {
	if len(s) >= 8 {
		at := min(i, len(s)-8)
		return binary.LittleEndian.Uint64([]byte(s[at:at+8])) >> (8 * (i - at) & 63)
	}
	for n, b := range []byte(s[i:]) {
		w |= uint64(b) << (8 * n)
	}
	return w
}

func firstEight(s string) uint64 { return binary.LittleEndian.Uint64([]byte(s[:8])) }

func zeroBytes(w uint64) uint64 { return ^(w&^topBits + 0x7f*lowBits | w) & topBits }

// continuations tests for the bytes of a character after its first, 10xxxxxx.
func continuations(w uint64) uint64 { return w &^ (w << 1) & topBits }

// maybeSpaces tests for the bytes in startsSpace. It lets a few others pass too: all
// control characters, and 0xc1 and 0xc3.
func maybeSpaces(w uint64) uint64 {
	controls := ^(w&^topBits + (0x7f-' ')*lowBits | w)
	leads := zeroBytes(w&(0xdc*lowBits)^0xc0*lowBits) & (w<<7 | w<<6)
	return (controls | leads) & topBits
}

// notLetters tests for the bytes that are not ASCII letters.
func notLetters(w uint64) uint64 {
	lower := w&^topBits | 0x20*lowBits
	return (^(lower + (0x80-'a')*lowBits) | (lower + (0x7f-'z')*lowBits) | w) & topBits
}

// pack turns the result of a test into one bit for each of the eight bytes.
func pack(passed uint64) uint64 { return passed * 0x02040810204081 >> 56 }

// within has a bit for each of the first 64 bytes of a text of that length.
func within(length int) uint64 { return 1<<length - 1 }

// Length counts the code points of valid UTF-8. On Indian scripts it is many times
// as fast as utf8.RuneCountInString.
func Length(s string) int {
	n := len(s)
	for ; len(s) >= 8; s = s[8:] {
		n -= bits.OnesCount64(continuations(firstEight(s)))
	}
	return n - bits.OnesCount64(continuations(eightAt(s, 0)))
}
