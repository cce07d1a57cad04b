package stats

import "context"

// Drawing from a million rows at random would wait on memory for each one. So a
// resample first settles how many of its draws fall in each block of rows, and
// then makes those within the block, which is the same distribution. A batch
// of resamples takes its turn at a block while that is in the cache.
const (
	blockRows = 512
	batchSize = 64
)

// resampler holds one goroutine's buffers. It sees all series side by side, as
// one wide table.
type resampler struct {
	all     []Series
	length  int
	width   int
	rows    []int64 // the block at hand
	block   packedRows
	picks   [maxPicks]uint16
	streams [batchSize]stream
	quotas  []int32 // draws, by resample and then by block
	sums    []int64 // by resample and then by column
}

func newResampler(all []Series) *resampler {
	r := &resampler{all: all, length: all[0].Rows.Len()}
	for _, s := range all {
		r.width += s.Rows.Width
	}
	r.rows = make([]int64, 0, min(r.length, blockRows)*r.width)
	r.quotas = make([]int32, batchSize*pieces(r.length, blockRows))
	r.sums = make([]int64, batchSize*r.width)
	return r
}

func (r *resampler) sum(k int) []int64 { return r.sums[k*r.width:][:r.width] }

// draw sums the rows of count resamples, numbered from first.
func (r *resampler) draw(ctx context.Context, first, count int) {
	blocks := pieces(r.length, blockRows)
	clear(r.sums)
	for k := range count {
		r.streams[k] = allot(r.quotas[k*blocks:][:blocks], r.length, newStream(first+k))
	}
	for b := 0; b < blocks && ctx.Err() == nil; b++ {
		length := r.load(b * blockRows)
		for k := range count {
			for left := int(r.quotas[k*blocks+b]); left > 0; left -= maxPicks {
				picks := r.picks[:min(left, maxPicks)]
				r.streams[k] = pick(picks, length, r.streams[k])
				r.block.add(r.sum(k), picks)
			}
		}
	}
}

// load packs the block that starts at a row, and returns its length.
func (r *resampler) load(start int) int {
	length := min(blockRows, r.length-start)
	r.rows = r.rows[:0]
	for i := range length {
		for k := range r.all {
			r.rows = r.all[k].Rows.AppendRow(r.rows, start+i)
		}
	}
	r.block.pack(r.rows, r.width)
	return length
}

// allot counts how many of a resample's draws fall in each block.
func allot(quotas []int32, rows int, random stream) stream {
	if len(quotas) == 1 {
		quotas[0] = int32(rows)
		return random
	}
	clear(quotas)
	for range rows {
		quotas[uint(random.below(rows))/blockRows]++
	}
	return random
}

func pick(picks []uint16, rows int, random stream) stream {
	for i := range picks {
		picks[i] = uint16(random.below(rows))
	}
	return random
}
