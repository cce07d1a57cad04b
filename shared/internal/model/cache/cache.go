// Package cache keeps what a neural metric has computed, so that it is not computed twice.
// It keeps each segment's row, which saves all the work for a segment that has not
// changed. It also keeps the vectors of references and sources, which saves half of
// the work or more for a benchmark's later systems.
//
// Both are found by a digest of everything that decides them, so nothing that is kept
// is ever out of date. An entry holds many segments, because one for each would
// cost more in requests to S3 than it saves in computing.
package cache

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"hash/crc32"
)

// Store keeps entries of up to about 40 MB, by keys such as "vectors/<64 hexadecimal
// digits>". It may lose them at any time. Vectors reveal their texts, so only those who
// may read the references may read the store.
//
// An error never fails a measurement: the entry is then computed, or not kept. A store
// should log the errors that it does not expect.
type Store interface {
	// Get returns an error, or no data, if there is no such entry.
	Get(ctx context.Context, key string) ([]byte, error)
	// Update replaces an entry with what change makes of it. It may call change again,
	// if another writer came first.
	Update(ctx context.Context, key string, change func(old []byte) []byte) error
	// Owner names those who share kept rows. A kept row makes scoring quicker, which
	// would tell one team what another has sent, so each team is an owner of its own.
	Owner() string
}

// format is part of every key. Raise it when the encoding of an entry changes, or
// when a model's vectors or a metric's row for the same texts do.
const format = 1

func keyOf(kind string, decidedBy []byte) string {
	return fmt.Sprintf("%s/%x", kind, sha256.Sum256(decidedBy))
}

// read returns an entry's content, or nil if it is missing or damaged.
func read(ctx context.Context, store Store, key string) []byte {
	data, err := store.Get(ctx, key)
	if err != nil {
		return nil
	}
	return verified(key, data)
}

func update(ctx context.Context, store Store, key string, change func(content []byte) []byte) {
	_ = store.Update(ctx, key, func(old []byte) []byte { // see Store
		content := change(verified(key, old))
		return binary.LittleEndian.AppendUint32(content, checksum(key, content))
	})
}

const checksumSize = 4

func verified(key string, data []byte) []byte {
	end := len(data) - checksumSize
	if end < 0 || binary.LittleEndian.Uint32(data[end:]) != checksum(key, data[:end]) {
		return nil
	}
	return data[:end:end]
}

// checksum covers the key too, so an entry that was copied to another key counts as damaged.
func checksum(key string, data []byte) uint32 {
	return crc32.Update(crc32.ChecksumIEEE([]byte(key)), crc32.IEEETable, data)
}
