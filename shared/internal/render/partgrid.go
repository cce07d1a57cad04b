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
	Columns     shortList[gridColumn]
	Rows        shortList[gridRow]
	Worst, Best string
	// TooFew names the columns that have too few units to test.
	TooFew string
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

// gridColumn is a part or a mean of a leaderboard.
type gridColumn struct {
	Name string
	Mean bool
	// of returns a system's place there, with the score that ranks.
	of   func(eval.Standing) eval.Placing
	spec string
}

// gridColumns has the overall mean first, where a phone shows it without scrolling.
func gridColumns(l *eval.Leaderboard) []gridColumn {
	columns := []gridColumn{{"Mean", true, func(s eval.Standing) eval.Placing { return s.Placing }, l.Metric}}
	for _, name := range slices.Sorted(maps.Keys(l.Averages)) {
		columns = append(columns, gridColumn{safeName(meanName(name)), true, func(s eval.Standing) eval.Placing { return s.Averages[name] }, l.Metric})
	}
	for _, name := range slices.Sorted(maps.Keys(l.Parts)) {
		columns = append(columns, gridColumn{safeName(name), false, func(s eval.Standing) eval.Placing { return s.Parts[name] }, l.Metric})
	}
	return columns
}

// merit is a system's score in a column, with the sign that makes higher better. It is NaN if the system has no rank there.
func (c gridColumn) merit(s eval.Standing) float64 {
	switch score := c.of(s).Scores.Find(c.spec); {
	case score == nil || score.Value == nil || c.of(s).Rank == nil:
		return math.NaN()
	case score.HigherIsBetter:
		return *score.Value
	default:
		return -*score.Value
	}
}

// newPartGrid returns nil if no system is ranked in any part.
func newPartGrid(l *eval.Leaderboard, halved halvings, urlOf func(system string) string) *partGrid {
	columns := firstOf(gridColumns(l), halved.limit(maxGridColumns), same)
	systems := slices.DeleteFunc(slices.Clone(l.Systems), func(s eval.Standing) bool {
		return !slices.ContainsFunc(columns.Items, func(c gridColumn) bool { return !c.Mean && !math.IsNaN(c.merit(s)) })
	})
	if len(systems) == 0 {
		return nil
	}
	usual, low, high := make([]float64, len(columns.Items)), math.Inf(1), math.Inf(-1)
	for i, c := range columns.Items {
		if merits := slices.DeleteFunc(shownOf(systems, 0, c.merit), math.IsNaN); len(merits) > 0 {
			slices.Sort(merits)
			usual[i], low, high = (merits[(len(merits)-1)/2]+merits[len(merits)/2])/2, min(low, merits[0]), max(high, merits[len(merits)-1])
		}
	}
	low = min(max(low, -1), high) // an error rate far past 100 would give all the others one shade
	g := &partGrid{Upright: len(columns.Items) > 6, Columns: columns, Worst: percent(math.Abs(low)), Best: percent(math.Abs(high))}
	var untested []string
	for _, c := range columns.Items {
		if slices.ContainsFunc(systems, func(s eval.Standing) bool { return c.of(s).TooFew }) {
			untested = append(untested, leftToRight(c.Name))
		}
	}
	g.TooFew = joinNames(untested)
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

func newGridCell(c gridColumn, s eval.Standing, low, high float64) gridCell {
	merit := c.merit(s)
	if math.IsNaN(merit) {
		return gridCell{Value: "–"}
	}
	score, place := c.of(s).Scores.Find(c.spec), c.of(s).Place
	return gridCell{
		Value: strconv.FormatFloat(100**score.Value, 'f', 1, 64), Detail: fmt.Sprintf("Rank %d: %s %s", *place.Rank, valueText(score), intervalText(score)),
		Shade: 1 + int(math.Round((shades-1)*max(merit-low, 0)/max(high-low, tolerance))), Leads: *place.Rank == 1 && !place.TooFew,
	}
}
