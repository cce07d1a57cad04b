package metrics

import "math"

// Rows holds one metric's statistics: Width integers for each segment, one row
// after another. What the columns mean is the metric's own business, and may
// change between versions.
type Rows struct {
	Width int
	Data  []int64
}

// Len is the number of rows.
func (r Rows) Len() int {
	if r.Width == 0 {
		return 0
	}
	return len(r.Data) / r.Width
}

// Row returns segment i's row, which shares memory with Data.
func (r Rows) Row(i int) []int64 { return r.Data[i*r.Width : (i+1)*r.Width : (i+1)*r.Width] }

// Sum adds the rows, column by column.
func (r Rows) Sum() []int64 {
	sum := make([]int64, r.Width)
	for i := range r.Len() {
		for column, n := range r.Row(i) {
			sum[column] += n
		}
	}
	return sum
}

// fixedOne is 1 in the fixed point that averaged metrics store. Nine million
// perfect segments still add up within an int64.
const fixedOne = 1e12

func toFixed(x float64) int64 { return int64(math.Round(x * fixedOne)) }

// The row of a metric that is a mean over segments.
const (
	meanTotal = iota
	meanCount
	meanWidth
)

// meanFormula makes a metric that averages score over the segments. A segment for
// which score returns NaN is left out.
func meanFormula(v textRules, score func(w *worker, p *pair) float64) formula {
	return formula{
		rules: v,
		width: meanWidth,
		measure: func(w *worker, p *pair, row []int64) {
			if x := score(w, p); !math.IsNaN(x) {
				row[meanTotal], row[meanCount] = toFixed(x), 1
			}
		},
		value:     meanValue,
		undefined: noReferenceText,
	}
}

func meanValue(sum []int64) float64 { return ratio(sum[meanTotal], sum[meanCount]) / fixedOne }

const noReferenceText = "the references are empty, or nothing is left of them once normalised"

// ratio is NaN, never infinite, when there is nothing to divide by.
func ratio(part, whole int64) float64 {
	if whole == 0 {
		return math.NaN()
	}
	return float64(part) / float64(whole)
}
