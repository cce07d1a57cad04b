package join

import (
	"strings"

	"github.com/tula-eval/tula/shared/internal/input/format"
)

func mapAll(texts []string, f func(string) string) []string {
	mapped := make([]string, len(texts))
	for i, text := range texts {
		mapped[i] = f(text)
	}
	return mapped
}

// mostShared reports whether most ids of the shorter list are in the other, by
// base name and in any case.
func mostShared(a, b []string) bool {
	if len(a) > len(b) {
		a, b = b, a
	}
	key := func(id string) string { return strings.ToLower(format.BaseName(id)) }
	known := setOf(mapAll(b, key))
	shared := 0
	for _, id := range a {
		if known[key(id)] {
			shared++
		}
	}
	return 2*shared > len(a)
}

// most reports whether more than half of the first texts pass a test.
func most(texts []string, pass func(string) bool) bool {
	texts = texts[:min(len(texts), 1000)]
	n := 0
	for _, text := range texts {
		if pass(text) {
			n++
		}
	}
	return 2*n > len(texts)
}

func setOf[Key comparable](keys []Key) map[Key]bool {
	set := make(map[Key]bool, len(keys))
	for _, key := range keys {
		set[key] = true
	}
	return set
}
