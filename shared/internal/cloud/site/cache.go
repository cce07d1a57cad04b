package site

import (
	"slices"
	"sync"

	"github.com/tula-eval/tula/shared/internal/eval"
)

// maxCachedBytes is about how much text the site keeps in memory.
const maxCachedBytes = 256 << 20

// cache keeps the evaluations that were read last, so that the next page of a list does
// not read and measure a system again. Each is kept under its result's version.
type cache struct {
	mu      sync.Mutex
	entries []cached // the oldest first
}

type cached struct {
	key        [2]string
	evaluation *eval.Evaluation
	bytes      int
}

func (c *cache) get(system, version string) *eval.Evaluation {
	c.mu.Lock()
	defer c.mu.Unlock()
	if i := slices.IndexFunc(c.entries, func(e cached) bool { return e.key == [2]string{system, version} }); i >= 0 {
		return c.entries[i].evaluation
	}
	return nil
}

// put always keeps the two newest, which a comparison needs.
func (c *cache) put(system, version string, e *eval.Evaluation) {
	const segmentBytes = 200 // beside its text
	entry := cached{key: [2]string{system, version}, evaluation: e}
	for _, part := range e.Parts {
		for _, s := range part.Corpus.Segments {
			entry.bytes += segmentBytes
			for _, text := range slices.Concat(s.References, s.Predictions) {
				entry.bytes += len(text)
			}
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.entries = append(slices.DeleteFunc(c.entries, func(e cached) bool { return e.key[0] == system }), entry)
	total := 0
	for i, e := range slices.Backward(c.entries) {
		if total += e.bytes; total > maxCachedBytes && i < len(c.entries)-2 {
			c.entries = slices.Delete(c.entries, 0, i+1)
			break
		}
	}
}
