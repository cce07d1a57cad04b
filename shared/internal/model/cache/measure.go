package cache

import (
	"context"
	"maps"
	"slices"

	"github.com/tula-eval/tula/shared/metrics"
)

// Measure is [metrics.Metric.MeasureWith], but it computes only what the store lacks,
// and keeps that there. The store may be nil.
func Measure(ctx context.Context, store Store, m *metrics.Metric, e metrics.Embedder, from, to int, progress func(done int), systems ...[]metrics.Segment) (*metrics.Metric, []metrics.Rows, error) {
	if store == nil {
		return m.MeasureWith(ctx, e, from, to, progress, systems...)
	}
	kept := newKeptRows(store, m, e.Revision(), systems[0])
	found := kept.find(ctx, from, to, systems)

	// A kept segment gets its reference as its prediction, which costs nothing more to embed.
	work := make([][]metrics.Segment, len(systems))
	lacking := map[int]bool{}
	for n, system := range systems {
		work[n] = slices.Clone(system)
		for i := from; i < to; i++ {
			if found[kept.digestOf(system[i])] == nil {
				lacking[i] = true
			} else {
				work[n][i].Predictions = system[i].References
			}
		}
	}
	// The vectors of references are stored in groups, which only the whole range makes again.
	// If few segments are lacking, it is quicker to move them to the front and measure them alone.
	end, place := to, func(i int) int { return i - from }
	if 2*len(lacking) >= to-from {
		e = withVectors(store, m, e)
	} else {
		few := slices.Sorted(maps.Keys(lacking))
		for _, segments := range work {
			for front, i := range few {
				segments[from+front], segments[i] = segments[i], segments[from+front]
			}
		}
		end, place = from+len(few), func(i int) int { front, _ := slices.BinarySearch(few, i); return front }
	}
	exact, measured, err := m.MeasureWith(ctx, e, from, end, progress, work...)
	if err != nil {
		return nil, nil, err
	}

	rows := make([]metrics.Rows, len(systems))
	added := map[int][]byte{} // by block
	for n, system := range systems {
		rows[n].Width = m.Width()
		for i := from; i < to; i++ {
			d := kept.digestOf(system[i])
			if found[d] == nil {
				found[d] = measured[n].Row(place(i))
				added[i/blockSize] = appendRecord(added[i/blockSize], d, found[d])
			}
			rows[n].Data = append(rows[n].Data, found[d]...)
		}
	}
	for _, block := range slices.Sorted(maps.Keys(added)) {
		kept.add(ctx, block, added[block])
	}
	return exact, rows, nil
}
