package stats

import (
	"slices"

	"github.com/tula-eval/tula/shared/metrics"
)

// Units gives each row the number of its unit, from 0 and with no gaps. A unit is
// what a resample draws and a test swaps as a whole, such as one speaker's segments.
// With nil, each row is a unit of its own, in order.
type Units []int

// NumberUnits gives rows that have the same key the same unit. It numbers the units
// in the order in which they first appear.
func NumberUnits[Key comparable](rows int, key func(row int) Key) Units {
	units, numbers := make(Units, rows), map[Key]int{}
	for row := range units {
		k := key(row)
		n, seen := numbers[k]
		if !seen {
			n = len(numbers)
			numbers[k] = n
		}
		units[row] = n
	}
	return units
}

// Count returns how many units that many rows make.
func (u Units) Count(rows int) int {
	if len(u) == 0 {
		return rows
	}
	return slices.Max(u) + 1
}

// ByUnit returns a table with one row for each unit: the sum of the unit's rows.
func (t Table) ByUnit(units Units) Table {
	if units == nil {
		return t
	}
	sums := metrics.Rows{Width: t.Width, Data: make([]int64, t.Width*units.Count(0))}
	var row []int64
	for i, unit := range units {
		row = t.AppendRow(row[:0], i)
		for column, n := range row {
			sums.Data[unit*t.Width+column] += n
		}
	}
	return TableOf(sums)
}
