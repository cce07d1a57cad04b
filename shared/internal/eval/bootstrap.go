package eval

import (
	"context"
	"slices"

	"github.com/tula-eval/tula/shared/metrics"
)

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
