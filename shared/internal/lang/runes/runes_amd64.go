//go:build !purego

package runes

import (
	"strings"

	"github.com/segmentio/asm/utf8"
	"golang.org/x/sys/cpu"
)

// padding is continuation bytes, which start no character.
var padding = strings.Repeat("\x80", slack)

// decodeVector is [decodePortable] for valid UTF-8, on a processor with AVX2.
func (d *Decoder) decodeVector(dst []rune, s string) (n int, ok bool) {
	if !cpu.X86.HasAVX2 {
		return 0, false
	}
	if d.padded = append(append(d.padded[:0], s...), padding...); !utf8.Valid(d.padded[:len(s)]) {
		return 0, false
	}
	return decodeEights(&dst[:len(s)+slack][0], &d.padded[0], len(s), &tables), true
}

// decodeEights decodes a character at each of eight bytes at once, and keeps those that
// start at a byte which is not a continuation. It returns how many it wrote.
//
//go:noescape
func decodeEights(dst *rune, src *byte, length int, t *vectorTables) int

type vectorTables struct {
	// spread gives each lane the four bytes from its own on, with the first as the highest.
	spread [32]byte
	// masks and shifts are indexed by the high half of the first byte less 8, or 0 for ASCII.
	// A mask keeps the bits of a code point, and a shift drops the bytes of later characters.
	masks, shifts [8]uint32
	// starts lists the set bits of each byte.
	starts [256][8]byte
}

var tables = func() (t vectorTables) {
	for i := range t.spread {
		t.spread[i] = byte(i/4 + 3 - i%4)
	}
	t.masks = [8]uint32{0: 0x7f3f3f3f, 4: 0x1f3f3f3f, 5: 0x1f3f3f3f, 6: 0x0f3f3f3f, 7: 0x073f3f3f}
	t.shifts = [8]uint32{0: 18, 4: 12, 5: 12, 6: 6, 7: 0}
	for set := range t.starts {
		list := t.starts[set][:0]
		for bit := range byte(8) {
			if set>>bit&1 != 0 {
				list = append(list, bit)
			}
		}
	}
	return t
}()
