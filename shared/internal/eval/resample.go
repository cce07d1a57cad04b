package eval

import (
	"context"
	"math/bits"
	"slices"
)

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
	all      []series
	members  []int
	segments int
	width    int
	rows     []int64 // the block at hand
	block    packedRows
	picks    [maxPicks]uint16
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
	r.rows = make([]int64, 0, min(r.segments, blockRows)*r.width)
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

// load packs the block that starts at a segment, and returns its length.
func (r *resampler) load(start int) int {
	length := min(blockRows, r.segments-start)
	r.rows = r.rows[:0]
	for i := range length {
		segment := start + i
		if r.members != nil {
			segment = r.members[segment]
		}
		for _, s := range r.all {
			r.rows = append(r.rows, s.rows.Row(segment)...)
		}
	}
	r.block.pack(r.rows, r.width)
	return length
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

const (
	// Each column has spareBits above its largest value, so that a sum of
	// maxPicks rows does not carry into the next.
	spareBits = 10
	maxPicks  = 1 << spareBits
	// stripeWords is how many words are summed at once, in registers.
	stripeWords = 8
)

type stripe [stripeWords]uint64

// packedRows holds rows with several columns to a word, since most counts are
// small: one addition then serves three or four.
type packedRows struct {
	lanes   []lane   // where each column is
	stripes []stripe // by stripe and then by row
	length  int
	words   []uint64 // one row, or one sum
}

type lane struct {
	word, shift uint
	mask        uint64
}

func (p *packedRows) pack(rows []int64, width int) {
	p.lanes, p.length = p.lanes[:0], len(rows)/width
	var word, used uint
	for c := range width {
		var all int64
		for i := c; i < len(rows); i += width {
			all |= rows[i]
		}
		size := min(uint(bits.Len64(uint64(all)))+spareBits, 64) // a negative value takes a whole word
		if used+size > 64 {
			word, used = word+1, 0
		}
		p.lanes = append(p.lanes, lane{word, used, 1<<size - 1})
		used += size
	}
	stripes := pieces(int(word)+1, stripeWords)
	p.words = slices.Grow(p.words[:0], stripes*stripeWords)[:stripes*stripeWords]
	p.stripes = slices.Grow(p.stripes[:0], stripes*p.length)[:stripes*p.length]
	for i := range p.length {
		clear(p.words)
		for c, l := range p.lanes {
			p.words[l.word] |= uint64(rows[i*width+c]) << (l.shift % 64)
		}
		for s := range stripes {
			p.stripes[s*p.length+i] = stripe(p.words[s*stripeWords:])
		}
	}
}

// add adds the picked rows, at most maxPicks of them, to sum.
func (p *packedRows) add(sum []int64, picks []uint16) {
	for s := range len(p.words) / stripeWords {
		sumPicked((*stripe)(p.words[s*stripeWords:]), p.stripes[s*p.length:][:p.length], picks)
	}
	for c, l := range p.lanes {
		sum[c] += int64(p.words[l.word] >> (l.shift % 64) & l.mask)
	}
}

func sumPicked(sum *stripe, rows []stripe, picks []uint16) {
	var s0, s1, s2, s3, s4, s5, s6, s7 uint64
	for _, i := range picks {
		row := &rows[i]
		s0, s1, s2, s3 = s0+row[0], s1+row[1], s2+row[2], s3+row[3]
		s4, s5, s6, s7 = s4+row[4], s5+row[5], s6+row[6], s7+row[7]
	}
	*sum = stripe{s0, s1, s2, s3, s4, s5, s6, s7}
}
