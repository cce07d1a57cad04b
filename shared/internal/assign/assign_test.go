package assign

import (
	"math"
	"math/rand/v2"
	"testing"
)

// leastByTrying tries every way to give pairs more rows a column that is not taken.
func leastByTrying(costs [][]int64, taken uint, pairs int) int64 {
	if pairs == 0 {
		return 0
	}
	least := int64(math.MaxInt64)
	if len(costs) > pairs {
		least = leastByTrying(costs[1:], taken, pairs)
	}
	for col, cost := range costs[0] {
		if taken>>col&1 == 0 {
			least = min(least, cost+leastByTrying(costs[1:], taken|1<<col, pairs-1))
		}
	}
	return least
}

func TestCheapestEqualsTryingEveryAssignment(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 3000 {
		rows, cols, spread := r.IntN(7), r.IntN(7), []int64{2, 10, 1e12}[r.IntN(3)]
		costs := make([][]int64, rows)
		for row := range costs {
			for range cols {
				costs[row] = append(costs[row], r.Int64N(2*spread)-spread)
			}
		}
		got := Cheapest(rows, cols, func(row, col int) int64 { return costs[row][col] })
		total, taken := int64(0), map[int]bool{}
		for row, col := range got {
			if col >= 0 {
				total, taken[col] = total+costs[row][col], true
			}
		}
		if want := leastByTrying(costs, 0, min(rows, cols)); total != want || len(got) != rows || len(taken) != min(rows, cols) {
			t.Fatalf("for %v: %v costs %d, want %d", costs, got, total, want)
		}
	}
}
