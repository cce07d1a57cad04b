package cache

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"github.com/tula-eval/tula/shared/metrics"
)

const (
	// blockSize is how many neighbouring segments keep their rows in one entry.
	blockSize = 256
	// mostRows is how many rows an entry holds, which is enough for 512 systems. The oldest go first.
	mostRows = 512 * blockSize
)

// digest stands for the texts of one segment.
type digest [16]byte

// keptRows is one owner's rows for one metric. An entry is a list of records, each
// a digest followed by a row in little-endian int64.
type keptRows struct {
	store  Store
	metric *metrics.Metric
	// scope is all that decides a row, beside the segment's texts.
	scope string
}

func newKeptRows(store Store, m *metrics.Metric, revision string, all []metrics.Segment) keptRows {
	scope := fmt.Sprintf("%d %q %q %q", format, store.Owner(), m.Signature(), revision)
	if slices.Contains(strings.Split(m.Signature(), ":"), "idf=true") { // a token's weight depends on every reference
		references := sha256.New()
		for _, s := range all {
			fmt.Fprintf(references, "%q", s.References)
		}
		scope += fmt.Sprintf(" %x", references.Sum(nil))
	}
	return keptRows{store, m, scope}
}

func (k keptRows) key(block int) string {
	return keyOf("segments", fmt.Appendf(nil, "%s %d", k.scope, block))
}

func (k keptRows) recordSize() int { return len(digest{}) + 8*k.metric.Width() }

func (k keptRows) digestOf(s metrics.Segment) digest {
	if !k.metric.NeedsSources() {
		s.Source = ""
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %q", s.References, s.Predictions[:min(1, len(s.Predictions))], s.Source))
	return digest(sum[:])
}

// find returns the rows that are kept for some segments of each system, by their digests.
// It also reads the block on either side, since a line may have been added or removed.
func (k keptRows) find(ctx context.Context, from, to int, systems [][]metrics.Segment) map[digest][]int64 {
	found := map[digest][]int64{}
	for _, system := range systems {
		for _, s := range system[from:to] {
			found[k.digestOf(s)] = nil
		}
	}
	for block := max(from/blockSize-1, 0); block*blockSize < min(to, len(systems[0]))+blockSize; block++ {
		for record := range slices.Chunk(read(ctx, k.store, k.key(block)), k.recordSize()) {
			if _, wanted := found[digest(record)]; wanted {
				row := make([]int64, k.metric.Width())
				if _, err := binary.Decode(record[len(digest{}):], binary.LittleEndian, row); err == nil {
					found[digest(record)] = row
				}
			}
		}
	}
	return found
}

// appendRecord adds a segment's row to a list of records.
func appendRecord(records []byte, d digest, row []int64) []byte {
	records, _ = binary.Append(append(records, d[:]...), binary.LittleEndian, row) // any list of int64 encodes
	return records
}

// add keeps more records in a block.
func (k keptRows) add(ctx context.Context, block int, records []byte) {
	update(ctx, k.store, k.key(block), func(old []byte) []byte {
		all := slices.Concat(old, records)
		return all[max(0, len(all)-mostRows*k.recordSize()):]
	})
}
