package runes

import (
	"math/rand/v2"
	"slices"
	"testing"
	"unicode"
)

func check(t *testing.T, d *Decoder, s string) {
	want, portable := []rune("x"+s), make([]rune, len(s))
	if got := d.Append([]rune{'x'}, s); !slices.Equal(got, want) || !slices.Equal(portable[:decodePortable(portable, s)], want[1:]) {
		t.Fatalf("%q gives %q, and %q without vectors", s, got[1:], portable)
	}
}

func TestEveryCodePointAmongOthers(t *testing.T) {
	r, others := rand.New(rand.NewPCG(1, 1)), []rune("\x00 aé߿कக中\uffff😀")
	var d Decoder
	for next := rune(0); next <= unicode.MaxRune; {
		var text []rune
		for range r.IntN(40) {
			text, next = append(text, next, others[r.IntN(len(others))]), next+1
		}
		check(t, &d, string(text))
	}
}

func FuzzAppend(f *testing.F) {
	for _, s := range []string{"", "वह घर गया", "\xff", "a\x80", "क\xe0\xa4", "\xed\xa0\x80", "\xc0\x80 and enough text for the vector code to check it"} {
		f.Add(s)
	}
	f.Fuzz(func(t *testing.T, s string) { check(t, new(Decoder), s) })
}
