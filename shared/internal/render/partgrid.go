package render

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/tula-eval/tula/shared/internal/eval"
)

// The most that the grid shows.
const (
	maxGridSystems = 200
	maxGridColumns = 200
	maxWeakest     = 3
	// shades is how many the style sheet has.
	shades = 10
)

// partGrid sets systems against parts. Its shades are one scale, from the worst score in it to the best.
type partGrid struct {
	// Upright is true if the headings are turned, to keep the columns narrow.
	Upright     bool
	Columns     shortList[boardColumn]
	Rows        shortList[gridRow]
	Worst, Best string
}

type gridRow struct {
	Link
	// Weakest names the parts where the system does worst against the median of all systems.
	Weakest string
	Cells   []gridCell
}

type gridCell struct {
	Value, Detail string
	Shade         int // from 1, or 0 for no score
	// Leads is true for the first rank, and Weak for one of the row's weakest parts.
	Leads, Weak bool
}

// boardColumn is a part or a mean of a leaderboard.
type boardColumn struct {
	Name string
	Mean bool
	// of returns a system's score there, which may be nil, and its rank.
	of func(eval.Standing) (*eval.Score, *int)
}

// boardColumns lists a leaderboard's parts, then its named means, and then the mean over all parts.
func boardColumns(l *eval.Leaderboard) (parts, means []boardColumn) {
	for _, name := range slices.Sorted(maps.Keys(l.Parts)) {
		parts = append(parts, boardColumn{name, false, func(s eval.Standing) (*eval.Score, *int) {
			return s.Parts[name].Scores.Find(l.Metric), s.Parts[name].Rank
		}})
	}
	for _, name := range slices.Sorted(maps.Keys(l.Averages)) {
		means = append(means, boardColumn{meanName(name), true, func(s eval.Standing) (*eval.Score, *int) {
			return s.Averages[name].Scores.Find(l.Metric), s.Averages[name].Rank
		}})
	}
	return parts, append(means, boardColumn{"Mean", true, func(s eval.Standing) (*eval.Score, *int) {
		if s.Rank == nil { // it may have a score, but not one that the others can be compared with
			return nil, nil
		}
		return s.Scores.Find(l.Metric), s.Rank
	}})
}

// merit is a system's score in a column, with the sign that makes higher better. It is NaN if the system has no rank there.
func (c boardColumn) merit(s eval.Standing) float64 {
	switch score, rank := c.of(s); {
	case score == nil || score.Value == nil || rank == nil:
		return math.NaN()
	case score.HigherIsBetter:
		return *score.Value
	default:
		return -*score.Value
	}
}

// newPartGrid returns nil if no system is ranked in any part.
func newPartGrid(l *eval.Leaderboard, halved halvings, urlOf func(system string) string) *partGrid {
	parts, means := boardColumns(l)
	systems := slices.DeleteFunc(slices.Clone(l.Systems), func(s eval.Standing) bool {
		return !slices.ContainsFunc(parts, func(c boardColumn) bool { return !math.IsNaN(c.merit(s)) })
	})
	if len(systems) == 0 {
		return nil
	}
	// The overall mean comes first, where a phone shows it without scrolling.
	columns := firstOf(slices.Concat(means[len(means)-1:], means[:len(means)-1], parts), halved.limit(maxGridColumns), func(c boardColumn) boardColumn {
		c.Name = safeName(c.Name)
		return c
	})
	usual, low, high := make([]float64, len(columns.Items)), math.Inf(1), math.Inf(-1)
	for i, c := range columns.Items {
		if merits := slices.DeleteFunc(shownOf(systems, 0, c.merit), math.IsNaN); len(merits) > 0 {
			slices.Sort(merits)
			usual[i], low, high = (merits[(len(merits)-1)/2]+merits[len(merits)/2])/2, min(low, merits[0]), max(high, merits[len(merits)-1])
		}
	}
	low = min(max(low, -1), high) // an error rate far past 100 would give all the others one shade
	g := &partGrid{Upright: len(columns.Items) > 6, Columns: columns, Worst: percent(math.Abs(low)), Best: percent(math.Abs(high))}
	g.Rows = firstOf(systems, halved.limit(maxGridSystems), func(s eval.Standing) gridRow {
		row := gridRow{Link: Link{safeName(s.System), urlOf(s.System)}}
		var scored []int
		for i, c := range columns.Items {
			cell := newGridCell(c, s, low, high)
			if row.Cells = append(row.Cells, cell); !c.Mean && cell.Shade > 0 {
				scored = append(scored, i)
			}
		}
		slices.SortStableFunc(scored, func(i, j int) int {
			a, b := columns.Items[i].merit(s), columns.Items[j].merit(s)
			return cmp.Or(cmp.Compare(a-usual[i], b-usual[j]), cmp.Compare(a, b))
		})
		var names []string
		for _, i := range scored[:min(maxWeakest, len(scored)/2)] {
			names, row.Cells[i].Weak = append(names, leftToRight(columns.Items[i].Name)), true
		}
		row.Weakest = strings.Join(names, ", ")
		return row
	})
	return g
}

func newGridCell(c boardColumn, s eval.Standing, low, high float64) gridCell {
	merit := c.merit(s)
	if math.IsNaN(merit) {
		return gridCell{Value: "–"}
	}
	score, rank := c.of(s)
	return gridCell{
		Value: strconv.FormatFloat(100**score.Value, 'f', 1, 64), Detail: fmt.Sprintf("Rank %d: %s %s", *rank, valueText(score), intervalText(score)),
		Shade: 1 + int(math.Round((shades-1)*max(merit-low, 0)/max(high-low, tolerance))), Leads: *rank == 1,
	}
}
