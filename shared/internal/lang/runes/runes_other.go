//go:build !amd64 || purego

package runes

func (*Decoder) decodeVector([]rune, string) (n int, ok bool) { return 0, false }
