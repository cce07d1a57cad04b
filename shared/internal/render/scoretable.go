package render

import (
	"strings"

	"github.com/tula-eval/tula/shared/internal/eval"
)

// maxOtherMetrics is how many metrics get a column beside the first.
const maxOtherMetrics = 11

// scoreColumns are the columns of a table that compares systems, groups or parts.
// The first metric has its interval drawn, and the others are shown as numbers.
type scoreColumns struct {
	Spec   string
	Axis   axis
	Others shortList[string]

	lead   string
	others []string
}

// scoreCells holds one row's scores under [scoreColumns].
type scoreCells struct {
	Lead   scoreCell
	Others []scoreCell
}

func newScoreColumns(lead string, others []string, rows []eval.Scores, halved halvings) scoreColumns {
	leads := make([]*eval.Score, len(rows))
	for i, scores := range rows {
		leads[i] = scores.Find(lead)
	}
	shown := firstOf(shortSpecs(append([]string{lead}, others...))[1:], halved.limit(maxOtherMetrics), same)
	return scoreColumns{Spec: safeName(lead), Axis: newAxis(withoutOutliers(leads)), Others: shown, lead: lead, others: others[:len(shown.Items)]}
}

func (l scoreColumns) row(scores eval.Scores) scoreCells {
	row := scoreCells{Lead: l.Axis.scoreCell(scores.Find(l.lead))}
	row.Lead.Label = phoneLabel(l.Spec)
	for i, spec := range l.others {
		s := scores.Find(spec)
		row.Others = append(row.Others, scoreCell{Value: valueText(s), Interval: intervalText(s), Label: phoneLabel(l.Others.Items[i])})
	}
	return row
}

// specPieces cuts a metric's name where a narrow column may break it: after each ":" and "=".
func specPieces(name string) []string {
	return strings.Split(strings.NewReplacer(":", ":\n", "=", "=\n", "+ ", "+\u00a0").Replace(name), "\n")
}

// phoneLabel joins the pieces with zero-width spaces. The style sheet draws the
// label, so nobody can copy them by mistake.
func phoneLabel(name string) string { return strings.Join(specPieces(name), "\u200b") }

// fieldTable has a row for each value of a field, or for each part.
type fieldTable struct {
	scoreColumns
	// Heading stands over the names of the rows.
	Heading string
	Groups  shortList[groupRow]
}

// Long reports whether a page folds the table.
func (t *fieldTable) Long() bool { return len(t.Groups.Items) > 5*maxOpen }

type groupRow struct {
	scoreCells
	Link
	Segments string
}

// newFieldTable has a column for each of the scores. It returns nil if there are no groups.
func newFieldTable(heading string, groups map[string]eval.Group, scores eval.Scores, halved halvings, urlOf func(value string) string) *fieldTable {
	if len(groups) == 0 {
		return nil
	}
	values := largestGroups(groups, halved.limit(maxGroups))
	rows := shownOf(values, 0, func(value string) eval.Scores { return groups[value].Scores })
	specs := make([]string, max(1, len(scores)))
	for i, s := range scores {
		specs[i] = s.Spec
	}
	t := &fieldTable{scoreColumns: newScoreColumns(specs[0], specs[1:], rows, halved), Heading: heading}
	t.Groups.Omitted = len(groups) - len(values)
	for i, value := range values {
		t.Groups.Items = append(t.Groups.Items, groupRow{t.row(rows[i]), Link{groupName(value), urlOf(value)}, number(groups[value].Segments)})
	}
	return t
}
