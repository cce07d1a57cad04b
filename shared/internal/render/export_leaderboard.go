package render

import (
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tula-eval/tula/shared/internal/eval"
)

// ExportLeaderboard writes a leaderboard's systems in order, with their rank and
// status, and any team, role and time. The columns are the metrics. With parts, they
// are the parts and the means of the metric that ranks, and then the means of the
// other metrics. Only that metric was tested, so only it has bold scores.
func ExportLeaderboard(w io.Writer, format TableFormat, l *eval.Leaderboard) error {
	labels, columns := standingLabels(l), standingColumns(l)
	x := export{
		labels:  shownOf(labels, 0, func(c standingLabel) string { return c.name }),
		columns: shownOf(columns, 0, func(c standingColumn) string { return c.name }),
		tables:  make([]exportTable, 1),
	}
	if !l.Blind {
		x.notes, x.boldNote = exportNotes(l.Resampling, len(l.Parts), l.Averages, leaderboardSignatures(l)), boldNote
	}
	if rules := rulesFacts(l); rules != nil {
		x.notes = append(x.notes, "Rules: "+strings.Join(rules, "; ")+".")
	}
	if len(l.Parts) > 0 && !l.Blind {
		x.tables[0].metric = l.Metric
	}
	x.tables[0].rows = shownOf(l.Systems, 0, func(s eval.Standing) exportRow {
		return exportRow{
			shownOf(labels, 0, func(c standingLabel) string { return c.text(s) }),
			shownOf(columns, 0, func(c standingColumn) exportCell { return c.cell(s) }),
		}
	})
	return x.write(w, format)
}

type standingLabel struct {
	name  string
	shown bool
	text  func(eval.Standing) string
}

func standingLabels(l *eval.Leaderboard) []standingLabel {
	times := slices.ContainsFunc(l.Systems, func(s eval.Standing) bool { return !s.Submitted.IsZero() })
	roles := slices.ContainsFunc(l.Systems, func(s eval.Standing) bool { return s.Role != "" })
	return slices.DeleteFunc([]standingLabel{
		{"System", true, func(s eval.Standing) string { return s.System }},
		{"Rank", !l.Blind, func(s eval.Standing) string { return rankText(&s.Place) }},
		{"Status", true, func(s eval.Standing) string { return string(s.Status) }},
		{"Team", l.HasTeams(), func(s eval.Standing) string { return s.Team }},
		{"Rank among best", l.HasTeams() && !l.Blind, func(s eval.Standing) string { return rankText(s.AmongBest) }},
		{"Submitted", times, func(s eval.Standing) string { return s.Submitted.UTC().Format(time.RFC3339) }},
		{"Role", roles, func(s eval.Standing) string { return string(s.Role) }},
	}, func(label standingLabel) bool { return !label.shown })
}

type standingColumn struct {
	name string
	cell func(eval.Standing) exportCell
}

func standingColumns(l *eval.Leaderboard) (columns []standingColumn) {
	if l.Metric == "" || l.Blind {
		return nil
	}
	add := func(name, spec string, placing func(eval.Standing) eval.Placing) {
		columns = append(columns, standingColumn{name, func(s eval.Standing) exportCell {
			return newExportCell(placing(s).Scores.Find(spec), placing(s).Place)
		}})
	}
	whole, prefix := l.Metric, ""
	for _, name := range slices.Sorted(maps.Keys(l.Parts)) {
		whole, prefix = "Mean", "Mean "
		add(name, l.Metric, func(s eval.Standing) eval.Placing { return s.Parts[name] })
	}
	for _, name := range slices.Sorted(maps.Keys(l.Averages)) {
		add(meanName(name), l.Metric, func(s eval.Standing) eval.Placing { return s.Averages[name] })
	}
	add(whole, l.Metric, func(s eval.Standing) eval.Placing {
		if s.Rank == nil && s.Role != eval.Contrastive { // it may have a score, but not one that the others can be compared with
			return eval.Placing{}
		}
		return s.Placing
	})
	_, others := metricsOf(shownOf(l.Systems, 0, func(s eval.Standing) eval.Scores { return s.Scores }), l.Metric)
	for _, spec := range others {
		add(prefix+spec, spec, func(s eval.Standing) eval.Placing { return eval.Placing{Scores: s.Scores} })
	}
	return columns
}

func rankText(p *eval.Place) string {
	switch {
	case p == nil || p.Rank == nil:
		return ""
	case p.TooFew:
		return "too few"
	}
	return strconv.Itoa(*p.Rank)
}
