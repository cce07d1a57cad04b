package cache

import (
	"context"
	"encoding/binary"
	"fmt"
	"math"

	"github.com/tula-eval/tula/shared/metrics"
)

// withVectors returns an embedder for m that takes the vectors of references and
// sources from the store, and puts there those that it has to compute. The result
// is a [metrics.Estimator] if e is one.
//
// An entry holds the vectors of a group of texts, about 8,000 tokens in all, and is
// named by a digest of them. So workers that race write equal entries.
func withVectors(store Store, m *metrics.Metric, e metrics.Embedder) metrics.Embedder {
	model, _ := m.Model()
	s := &stored{store, e, fmt.Sprintf("%d %s %q %q %d", format, m.Name(), model.Name, e.Revision(), model.Layer)}
	if estimator, ok := e.(metrics.Estimator); ok {
		return struct {
			metrics.Estimator
			*stored
		}{estimator, s}
	}
	return struct {
		metrics.Embedder
		*stored
	}{e, s}
}

type stored struct {
	store    Store
	embedder metrics.Embedder
	model    string // everything but the texts that decides the vectors
}

// EmbedShared is what [metrics.Metric.MeasureWith] calls for references and sources.
func (s *stored) EmbedShared(ctx context.Context, texts [][]int32) ([][]float32, error) {
	key := s.key(texts)
	if vectors, ok := decodeVectors(read(ctx, s.store, key), len(texts)); ok {
		return vectors, nil
	}
	vectors, err := s.embedder.Embed(ctx, texts)
	if err != nil {
		return nil, err
	}
	update(ctx, s.store, key, func([]byte) []byte { return encodeVectors(vectors) })
	return vectors, nil
}

func (s *stored) key(texts [][]int32) string {
	data := []byte(s.model + "\n")
	for _, ids := range texts {
		data = binary.LittleEndian.AppendUint32(data, uint32(len(ids)))
		for _, id := range ids {
			data = binary.LittleEndian.AppendUint32(data, uint32(id))
		}
	}
	return keyOf("vectors", data)
}

// encodeVectors writes, for each text, the number of its values and the values as
// float32. Each number takes four bytes, little-endian.
func encodeVectors(vectors [][]float32) []byte {
	size := checksumSize
	for _, values := range vectors {
		size += 4 + 4*len(values)
	}
	data := make([]byte, 0, size)
	for _, values := range vectors {
		data = binary.LittleEndian.AppendUint32(data, uint32(len(values)))
		for _, x := range values {
			data = binary.LittleEndian.AppendUint32(data, math.Float32bits(x))
		}
	}
	return data
}

func decodeVectors(data []byte, texts int) ([][]float32, bool) {
	vectors := make([][]float32, texts)
	for i := range vectors {
		if len(data) < 4 || int64(binary.LittleEndian.Uint32(data)) >= int64(len(data)/4) {
			return nil, false
		}
		values := make([]float32, binary.LittleEndian.Uint32(data))
		for n := range values {
			values[n] = math.Float32frombits(binary.LittleEndian.Uint32(data[4+4*n:]))
		}
		vectors[i], data = values, data[4+4*len(values):]
	}
	return vectors, len(data) == 0
}
