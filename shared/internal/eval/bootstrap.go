package eval

import (
	"context"
	"slices"

	"github.com/tula-eval/tula/shared/metrics"
)

// Drawing from a million rows at random would wait on memory for each one. So a
// resample first settles how many of its draws fall in each block of rows, and
// then makes those within the block, which is the same distribution. A batch
// of resamples takes its turn at a block while that is in the cache.
const (
	blockRows = 512
	batchSize = 64
	// stripeWidth is how many columns are summed at once, in registers.
	stripeWidth = 8
)

type stripe [stripeWidth]int64

// series is one metric's rows, and the way to score a sum of them.
type series struct {
	rows  metrics.Rows
	value valueFunc
}

// bootstrap returns each series' percentile interval (Efron 1979; Koehn 2004)
// over the given segments, or over all of them if members is nil. The draws
// depend on nothing but the number of segments, so an interval is the same
// whatever is resampled beside it. step is told how many draws each batch made.
func bootstrap(ctx context.Context, all []series, members []int, resamples int, step func(draws int)) ([]*Interval, error) {
	intervals := make([]*Interval, len(all))
	if resamples == 0 || len(all) == 0 {
		return intervals, nil
	}
	values := make([][]float64, len(all))
	for i := range values {
		values[i] = make([]float64, resamples)
	}
	err := spread(ctx, pieces(resamples, batchSize), func() func(int) {
		r := newResampler(all, members)
		return func(batch int) {
			first := batch * batchSize
			count := min(batchSize, resamples-first)
			r.draw(ctx, first, count)
			for k := range count {
				sum := r.sum(k)
				for i, s := range all {
					values[i][first+k] = s.value(sum[:s.rows.Width])
					sum = sum[s.rows.Width:]
				}
			}
			step(count * r.segments)
		}
	})
	if err != nil {
		return nil, err
	}
	for i := range intervals {
		intervals[i] = percentiles(values[i])
	}
	return intervals, nil
}

// percentiles returns the 2.5th and the 97.5th, interpolated as NumPy does. A
// resample with no score, such as one that drew only empty references, says
// nothing of the score and is left out. If most have none, there is no interval.
func percentiles(values []float64) *Interval {
	drawn := len(values)
	values = slices.DeleteFunc(values, func(v float64) bool { return !defined(v) })
	if 2*len(values) < drawn {
		return nil
	}
	slices.Sort(values)
	at := func(share float64) float64 {
		position := float64(share * float64(len(values)-1))
		i := int(position)
		low, high := values[i], values[min(i+1, len(values)-1)]
		return low + float64((position-float64(i))*(high-low)) // float64 forbids a fused multiply-add
	}
	return &Interval{at(0.025), at(0.975)}
}

// resampler holds one goroutine's buffers. It sees all series side by side as
// one wide table, cut into stripes.
type resampler struct {
	all      []series
	members  []int
	segments int
	width    int        // of the table, padded to whole stripes
	block    [][]stripe // the block at hand, by stripe and then by row
	row      []int64
	picks    []uint16
	streams  [batchSize]stream
	quotas   []int32 // draws, by resample and then by block
	sums     []int64 // by resample and then by column
}

func newResampler(all []series, members []int) *resampler {
	r := &resampler{all: all, members: members, segments: len(members)}
	if members == nil {
		r.segments = all[0].rows.Len()
	}
	for _, s := range all {
		r.width += s.rows.Width
	}
	r.block = make([][]stripe, pieces(r.width, stripeWidth))
	for i := range r.block {
		r.block[i] = make([]stripe, min(r.segments, blockRows))
	}
	r.width = len(r.block) * stripeWidth
	r.row = make([]int64, r.width)
	r.quotas = make([]int32, batchSize*pieces(r.segments, blockRows))
	r.sums = make([]int64, batchSize*r.width)
	return r
}

func (r *resampler) sum(k int) []int64 { return r.sums[k*r.width:][:r.width] }

// draw sums the rows of count resamples, numbered from first.
func (r *resampler) draw(ctx context.Context, first, count int) {
	blocks := pieces(r.segments, blockRows)
	clear(r.sums)
	for k := range count {
		r.streams[k] = allot(r.quotas[k*blocks:][:blocks], r.segments, newStream(first+k))
	}
	for b := 0; b < blocks && ctx.Err() == nil; b++ {
		rows := r.load(b * blockRows)
		for k := range count {
			quota := int(r.quotas[k*blocks+b])
			r.picks = slices.Grow(r.picks[:0], quota)[:quota]
			r.streams[k] = pick(r.picks, rows, r.streams[k])
			for i, block := range r.block {
				addPicked((*stripe)(r.sum(k)[i*stripeWidth:]), block, r.picks)
			}
		}
	}
}

// load copies the block that starts at a segment, and returns its length.
func (r *resampler) load(start int) int {
	rows := min(blockRows, r.segments-start)
	for i := range rows {
		segment := start + i
		if r.members != nil {
			segment = r.members[segment]
		}
		rest := r.row
		for _, s := range r.all {
			rest = rest[copy(rest, s.rows.Row(segment)):]
		}
		for j, block := range r.block {
			block[i] = stripe(r.row[j*stripeWidth:])
		}
	}
	return rows
}

// allot counts how many of a resample's draws fall in each block.
func allot(quotas []int32, segments int, random stream) stream {
	if len(quotas) == 1 {
		quotas[0] = int32(segments)
		return random
	}
	clear(quotas)
	for range segments {
		quotas[uint(random.below(segments))/blockRows]++
	}
	return random
}

func pick(picks []uint16, rows int, random stream) stream {
	for i := range picks {
		picks[i] = uint16(random.below(rows))
	}
	return random
}

func addPicked(sum *stripe, block []stripe, picks []uint16) {
	s0, s1, s2, s3, s4, s5, s6, s7 := sum[0], sum[1], sum[2], sum[3], sum[4], sum[5], sum[6], sum[7]
	for _, i := range picks {
		row := &block[i]
		s0, s1, s2, s3 = s0+row[0], s1+row[1], s2+row[2], s3+row[3]
		s4, s5, s6, s7 = s4+row[4], s5+row[5], s6+row[6], s7+row[7]
	}
	*sum = stripe{s0, s1, s2, s3, s4, s5, s6, s7}
}
