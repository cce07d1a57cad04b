package render

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/tula-eval/tula/shared/internal/analysis"
	"github.com/tula-eval/tula/shared/internal/eval"
)

// versusRow sets two scores side by side.
type versusRow struct {
	Link
	Note, Count string
	Scores      [2]scoreCell
	// Leader is the letter of the better system, and Margin how much better it is.
	Leader, Margin string
	Test           string
	Record         *recordBar
}

// recordBar draws wins, ties and losses as three parts of one bar.
type recordBar struct {
	FirstEnds, SecondStarts, SecondWidth string
	Counts                               [3]Link
}

// recordBar links each count to its segments, if the query that chooses them all is known.
func (s *Site) recordBar(r analysis.Record, q analysis.Query) *recordBar {
	if r.Segments() == 0 {
		return nil
	}
	share := func(n int) string { return across(float64(n) / float64(r.Segments())) }
	link := func(name, winner string) Link {
		q.Winner = winner
		return Link{name, s.listURL(q)}
	}
	counts := [3]Link{link("A wins "+number(r.Wins[0]), "A"), link(plural(r.Ties, "tie"), "tie"), link("B wins "+number(r.Wins[1]), "B")}
	return &recordBar{share(r.Wins[0]), share(r.Wins[0] + r.Ties), share(r.Wins[1]), counts}
}

func newVersusRow(name string, a, b float64, higherIsBetter bool) versusRow {
	row := versusRow{Link: Link{Name: name}, Scores: [2]scoreCell{{Value: percent(a)}, {Value: percent(b)}}}
	if margin := math.Abs(a - b); margin > tolerance {
		row.Leader, row.Margin = sideLetters[1], percent(margin)
		if a > b == higherIsBetter {
			row.Leader = sideLetters[0]
		}
	}
	return row
}

// testedRow sets a score beside the baseline's, with the test between them.
func testedRow(name string, baseline, s *eval.Score) versusRow {
	row := versusRow{Link: Link{Name: name}}
	if s.Delta != nil && s.PValue != nil {
		switch row = newVersusRow(name, 0, *s.Delta, s.HigherIsBetter); {
		case s.TooFew:
			row.Test = "too few to test"
		case *s.PValue >= eval.Significance:
			row.Test = "p = " + pText(*s.PValue) + ", may be chance"
		default:
			row.Test = "p = " + pText(*s.PValue)
		}
	}
	for i, one := range []*eval.Score{baseline, s} {
		row.Scores[i] = scoreCell{Value: valueText(one), Interval: intervalText(one)}
	}
	return row
}

type subsetTable struct {
	ID, Title, Heading string
	Tested             bool
	Rows               shortList[versusRow]
}

// Long reports whether a page folds the table.
func (t subsetTable) Long() bool { return len(t.Rows.Items) > 2*maxOpen }

// partTable has a tested row for each named mean, and for each part that both systems have.
func (c comparison) partTable(halved halvings) subsetTable {
	a, b, spec := c.tested.Systems[0], c.tested.Systems[1], c.pairs[0][0].Spec
	var rows []versusRow
	add := func(name string, first, second eval.Scores, record analysis.Record, site *Site) {
		if x, y := first.Find(spec), second.Find(spec); x != nil && y != nil {
			row, q := testedRow(safeName(name), x, y), analysis.Query{Part: name, Metric: spec}
			row.URL, row.Count, row.Record = site.listURL(q), number(record.Segments()), site.recordBar(record, q)
			rows = append(rows, row)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(b.Averages)) {
		var record analysis.Record
		for _, part := range c.found.ByPart {
			if slices.Contains(b.Averages[name].Parts, part.Name) {
				record.Wins[0], record.Wins[1], record.Ties = record.Wins[0]+part.Wins[0], record.Wins[1]+part.Wins[1], record.Ties+part.Ties
			}
		}
		add(meanName(name), a.Averages[name].Scores, b.Averages[name].Scores, record, nil)
	}
	for _, part := range c.found.ByPart {
		add(part.Name, a.Parts[part.Name].Scores, b.Parts[part.Name].Scores, part.Record, c.site)
	}
	return subsetTable{"by-part", "part", "Part", true, firstOf(rows, halved.limit(maxGroups), same)}
}

// subsetTables has a table by length, and one for each field.
func (c comparison) subsetTables(halved halvings) []subsetTable {
	v := c.pairs[0][0]
	rows := func(subsets []analysis.Subset, site *Site, field string) shortList[versusRow] {
		return firstOf(subsets, halved.limit(maxGroups), func(s analysis.Subset) versusRow {
			row, q := newVersusRow(groupName(s.Name), s.Scores[0], s.Scores[1], v.Metric.HigherIsBetter()), analysis.Query{Metric: v.Spec, Group: field + "=" + s.Name}
			row.URL, row.Count, row.Record = site.listURL(q), number(s.Segments()), site.recordBar(s.Record, q)
			return row
		})
	}
	unit := "Words"
	if c.found.LengthInCharacters {
		unit = "Characters"
	}
	tables := []subsetTable{{"by-length", "length", unit + " in the reference", false, rows(c.found.ByLength, nil, "")}}
	for i, field := range slices.Sorted(maps.Keys(c.found.ByField)) {
		groups := slices.Clone(c.found.ByField[field])
		slices.SortStableFunc(groups, func(a, b analysis.Subset) int { return cmp.Compare(b.Segments(), a.Segments()) })
		slices.SortFunc(groups[:min(len(groups), halved.limit(maxGroups))], func(a, b analysis.Subset) int { return naturalOrder(a.Name, b.Name) })
		tables = append(tables, subsetTable{fmt.Sprint("by-field-", i+1), safeName(field), "Group", false, rows(groups, c.site, field)})
	}
	return tables
}

func frequencyRow(b analysis.FrequencyBand) versusRow {
	name := fmt.Sprintf("%d to %d times", b.From, b.To)
	switch b.To {
	case 0:
		name = fmt.Sprintf("%d times or more", b.From)
	case 1:
		name = "once"
	}
	row := newVersusRow(name, b.F1(0), b.F1(1), true)
	row.Count = number(b.InReferences)
	return row
}
