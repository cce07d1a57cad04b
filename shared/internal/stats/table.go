package stats

import (
	"math"
	"slices"

	"github.com/tula-eval/tula/shared/metrics"
)

// Table holds one metric's rows in little memory. Most counts fit in 16 bits, so it
// keeps them that way until it is given one that does not.
type Table struct {
	Width  int
	narrow []uint16
	wide   []int64 // if not nil, it holds all the rows
}

// NewTable returns an empty table with room for that many rows.
func NewTable(width, rows int) Table {
	return Table{Width: width, narrow: make([]uint16, 0, width*rows)}
}

// TableOf returns a table with a copy of the rows.
func TableOf(rows metrics.Rows) Table {
	t := NewTable(rows.Width, rows.Len())
	t.Append(rows)
	return t
}

// Append adds a copy of rows of the table's width.
func (t *Table) Append(rows metrics.Rows) {
	if t.wide == nil && slices.ContainsFunc(rows.Data, func(n int64) bool { return uint64(n) > math.MaxUint16 }) {
		t.wide, t.narrow = widen(make([]int64, 0, cap(t.narrow)), t.narrow), nil
	}
	if t.wide != nil {
		t.wide = append(t.wide, rows.Data...)
		return
	}
	for _, n := range rows.Data {
		t.narrow = append(t.narrow, uint16(n))
	}
}

func widen(dst []int64, narrow []uint16) []int64 {
	for _, n := range narrow {
		dst = append(dst, int64(n))
	}
	return dst
}

// Len is the number of rows.
func (t Table) Len() int { return (len(t.narrow) + len(t.wide)) / max(t.Width, 1) }

// Row returns a copy of segment i's row.
func (t Table) Row(i int) []int64 { return t.AppendRow(make([]int64, 0, t.Width), i) }

// AppendRow appends segment i's row to dst.
func (t *Table) AppendRow(dst []int64, i int) []int64 {
	if t.wide != nil {
		return append(dst, t.wide[i*t.Width:(i+1)*t.Width]...)
	}
	return widen(dst, t.narrow[i*t.Width:(i+1)*t.Width])
}

// Pick returns a table with a copy of some rows.
func (t Table) Pick(rows []int) Table {
	picked := metrics.Rows{Width: t.Width, Data: make([]int64, 0, t.Width*len(rows))}
	for _, row := range rows {
		picked.Data = t.AppendRow(picked.Data, row)
	}
	return TableOf(picked)
}

// Sum adds the rows, column by column.
func (t Table) Sum() []int64 {
	sum := metrics.Rows{Width: t.Width, Data: t.wide}.Sum()
	for rest := t.narrow; len(rest) > 0; rest = rest[t.Width:] {
		for column, n := range rest[:t.Width] {
			sum[column] += int64(n)
		}
	}
	return sum
}

// Full returns all the rows at their full size. The caller must not change them.
func (t Table) Full() metrics.Rows {
	if t.wide != nil {
		return metrics.Rows{Width: t.Width, Data: t.wide}
	}
	return metrics.Rows{Width: t.Width, Data: widen(make([]int64, 0, len(t.narrow)), t.narrow)}
}

// Score is [metrics.Metric.Score] of the table's rows.
func (t Table) Score(m *metrics.Metric) metrics.Score {
	// The sum gives the same score, but a warning may have to name a row.
	if len(t.narrow) > 0 {
		if score := m.Score(metrics.Rows{Width: t.Width, Data: t.Sum()}); score.Warnings == nil {
			return score
		}
	}
	return m.Score(t.Full())
}
