package stats

import (
	"context"
	"slices"
)

// Interval is a 95% confidence interval: its lower and its upper end.
type Interval [2]float64

// Sample holds one score for each resample. A nil Sample has no interval.
type Sample []float64

// Resample scores each series on bootstrap resamples of its rows (Efron 1979;
// Koehn 2004). step is told how many resamples each batch made.
//
// The draws depend only on the number of rows. So a sample is the same whatever is
// resampled beside it, and two tables of equal length are drawn at the same
// positions. One row says nothing about how a score varies, so it gives nil samples.
func Resample(ctx context.Context, all []Series, resamples int, step func(resamples int)) ([]Sample, error) {
	samples := make([]Sample, len(all))
	if resamples == 0 || len(all) == 0 || all[0].Rows.Len() < 2 {
		return samples, nil
	}
	for i := range samples {
		samples[i] = make(Sample, resamples)
	}
	err := Spread(ctx, pieces(resamples, batchSize), func() func(int) {
		r := newResampler(all)
		return func(batch int) {
			first := batch * batchSize
			count := min(batchSize, resamples-first)
			r.draw(ctx, first, count)
			for k := range count {
				sum := r.sum(k)
				for i, s := range all {
					samples[i][first+k] = s.Value(sum[:s.Rows.Width])
					sum = sum[s.Rows.Width:]
				}
			}
			step(count)
		}
	})
	return samples, err
}

// Mean returns the unweighted mean of the samples, resample by resample. It is
// nil if any of them is.
func Mean(samples ...Sample) Sample {
	if len(samples) == 0 || slices.ContainsFunc(samples, func(s Sample) bool { return s == nil }) {
		return nil
	}
	mean := make(Sample, len(samples[0]))
	for _, sample := range samples {
		for i, v := range sample {
			mean[i] += v
		}
	}
	for i := range mean {
		mean[i] /= float64(len(samples))
	}
	return mean
}

// Interval returns the 2.5th and the 97.5th percentile, interpolated as NumPy
// does. A resample that has no score, such as one that drew only empty
// references, is left out. If most have no score, there is no interval.
func (s Sample) Interval() *Interval {
	values := slices.DeleteFunc(slices.Clone(s), func(v float64) bool { return !Defined(v) })
	if len(values) == 0 || 2*len(values) < len(s) {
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
