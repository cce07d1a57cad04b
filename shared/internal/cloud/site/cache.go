package site

import (
	"slices"
	"sync"

	"github.com/tula-eval/tula/shared/internal/eval"
)

// maxCachedBytes is about how much text the site keeps in memory.
const maxCachedBytes = 256 << 20

// cache keeps what was read last, so that the next page of a list does not read and
// measure a system again.
type cache struct {
	mu      sync.Mutex
	entries []cached // the oldest first
}

type cached struct {
	key, version string
	parts        []*eval.Part
	bytes        int
}

// get returns the parts that are kept for this version of a result, or else reads and keeps them.
func (c *cache) get(key, version string, read func() ([]*eval.Part, error)) (parts []*eval.Part, err error) {
	c.mu.Lock()
	if i := slices.IndexFunc(c.entries, func(e cached) bool { return e.key == key && e.version == version }); i >= 0 {
		parts = c.entries[i].parts
	}
	c.mu.Unlock()
	if parts == nil {
		if parts, err = read(); err == nil {
			c.put(cached{key, version, parts, bytesOf(parts)})
		}
	}
	return parts, err
}

// put always keeps the two newest entries, which a comparison needs.
func (c *cache) put(entry cached) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.entries = append(slices.DeleteFunc(c.entries, func(e cached) bool { return e.key == entry.key }), entry)
	total := 0
	for i, e := range slices.Backward(c.entries) {
		if total += e.bytes; total > maxCachedBytes && i < len(c.entries)-2 {
			c.entries = slices.Delete(c.entries, 0, i+1)
			break
		}
	}
}

func bytesOf(parts []*eval.Part) (bytes int) {
	const segmentBytes = 200 // beside its text
	for _, part := range parts {
		for _, s := range part.Corpus.Segments {
			bytes += segmentBytes
			for _, text := range slices.Concat(s.References, s.Predictions) {
				bytes += len(text)
			}
		}
	}
	return bytes
}
