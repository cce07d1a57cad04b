// Package assign solves the assignment problem: it pairs the members of two sets
// so that the total cost is least. The metrics use it to match speakers, and tables.
package assign

import "math"

// Cheapest gives each row its own column, or each column its own row if there are
// fewer columns, for the least total cost. It returns each row's column, or -1 for
// a row that is left over. Costs may be negative, and their sums must fit an int64.
//
// It asks for each cost once. It is the Hungarian method with shortest augmenting
// paths, and takes time in proportion to rows × cols × the smaller of the two.
func Cheapest(rows, cols int, cost func(row, col int) int64) []int {
	if rows > cols {
		return inverse(Cheapest(cols, rows, func(col, row int) int64 { return cost(row, col) }), rows)
	}
	s := solver{rowPrice: make([]int64, rows), colPrice: make([]int64, cols), rowOf: none(cols)}
	for row := range rows {
		costs := make([]int64, cols)
		for col := range costs {
			costs[col] = cost(row, col)
		}
		s.costs = append(s.costs, costs)
		s.add(row)
	}
	return inverse(s.rowOf, rows)
}

// solver holds a cheapest assignment of the rows so far. The prices prove it: no
// cost is below the sum of its row's price and its column's, and the costs that
// were chosen equal that sum.
type solver struct {
	costs              [][]int64
	rowPrice, colPrice []int64
	rowOf              []int // for each column, or -1
}

// add gives a new row a column. It finds, by Dijkstra's method, the cheapest chain
// of rows that each take the next one's column until a free column is reached.
func (s *solver) add(newRow int) {
	cols := len(s.rowOf)
	distance, settled := make([]int64, cols), make([]bool, cols)
	before := none(cols) // the column before each one in its chain
	for col := range distance {
		distance[col] = math.MaxInt64
	}
	last, reached := -1, int64(0)
	for row := newRow; row >= 0; row = s.rowOf[last] {
		nearest := -1
		for col, cost := range s.costs[row] {
			if settled[col] {
				continue
			}
			if d := reached + cost - s.rowPrice[row] - s.colPrice[col]; d < distance[col] {
				distance[col], before[col] = d, last
			}
			// On a tie, a free column ends the search sooner.
			if nearest < 0 || distance[col] < distance[nearest] || distance[col] == distance[nearest] && s.rowOf[col] < 0 && s.rowOf[nearest] >= 0 {
				nearest = col
			}
		}
		last, reached, settled[nearest] = nearest, distance[nearest], true
	}
	s.rowPrice[newRow] = reached
	for col, row := range s.rowOf {
		if settled[col] && row >= 0 {
			s.rowPrice[row] += reached - distance[col]
			s.colPrice[col] -= reached - distance[col]
		}
	}
	for ; before[last] >= 0; last = before[last] {
		s.rowOf[last] = s.rowOf[before[last]]
	}
	s.rowOf[last] = newRow
}

// inverse turns each member's partner into each of the n partners' member.
func inverse(partners []int, n int) []int {
	members := none(n)
	for member, partner := range partners {
		if partner >= 0 {
			members[partner] = member
		}
	}
	return members
}

func none(n int) []int {
	list := make([]int, n)
	for i := range list {
		list[i] = -1
	}
	return list
}
