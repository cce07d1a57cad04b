package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tula-eval/tula/shared/internal/eval"
)

// This file words the facts that head each table and page.

// extentFacts says what was scored, leaving out what is not known.
func extentFacts(e eval.Extent, parts int) []string {
	var out []string
	if e.Language != "" {
		out = append(out, "language "+safeName(e.Language))
	}
	if parts > 0 {
		out = append(out, plural(parts, "part"))
	}
	if e.Segments > 0 {
		out = append(out, plural(e.Segments, "segment"))
	}
	switch {
	case e.ReferenceCount == 1:
		out = append(out, "1 reference")
	case e.ReferenceCount > 1:
		out = append(out, "up to "+plural(e.ReferenceCount, "reference"))
	}
	if e.ResampledBy != "" {
		out = append(out, resamplingText(e.Resampling))
	}
	return out
}

// resamplingText writes "resampled by speaker (33 units)".
func resamplingText(r eval.Resampling) string {
	text := "resampled by " + safeName(strings.NewReplacer(eval.ByIDPrefix, "the start of the ids", ",", " or ").Replace(r.ResampledBy))
	if r.ResampledBy == eval.BySegment {
		return text
	}
	return fmt.Sprintf("%s (%s)", text, plural(r.Units, "unit"))
}

func resultFacts(r *eval.Result) []string {
	return slices.Concat(extentFacts(r.Extent, len(allParts(r))), filterFacts(r), changeFacts(r))
}

// comparisonFacts describes the benchmark by the system that has the most of it.
func comparisonFacts(c *eval.Comparison) []string {
	parts, _ := partsAndAverages(c.Systems)
	fullest := fullestOf(c.Systems)
	return append(extentFacts(fullest.Extent, len(parts)), filterFacts(fullest)...)
}

func fullestOf(results []*eval.Result) *eval.Result {
	return slices.MaxFunc(results, func(a, b *eval.Result) int { return a.Segments - b.Segments })
}

// filterFacts says which rows the setting where kept.
func filterFacts(r *eval.Result) []string {
	if r.Inputs == nil || len(r.Inputs.Settings.Where) == 0 && r.Excluded == 0 {
		return nil
	}
	filters, previous := "", ""
	for _, filter := range slices.Sorted(slices.Values(r.Inputs.Settings.Where)) {
		field, _, _ := strings.Cut(filter, "=")
		if field == previous && !strings.HasSuffix(field, "!") { // a row may have any of one field's values
			filters += " or "
		} else if filters != "" {
			filters += " and "
		}
		filters, previous = filters+safeName(filter), field
	}
	return []string{fmt.Sprintf("only where %s (%s left out)", cmp.Or(filters, "each part says"), plural(r.Excluded, "row"))}
}

// changeFacts says how many rows the settings strip and extract changed.
func changeFacts(r *eval.Result) (out []string) {
	if r.Inputs == nil || r.Blind {
		return nil
	}
	if strip := r.Inputs.Settings.Strip; len(strip) > 0 || r.Changed.Strip > 0 {
		out = append(out, fmt.Sprintf("%s changed %s", safeName(strings.Join(append([]string{"strip"}, strip...), " ")), plural(r.Changed.Strip, "row")))
	}
	if r.Inputs.Settings.Extract != "" || r.Changed.Extract > 0 {
		out = append(out, "extract changed "+plural(r.Changed.Extract, "row"))
	}
	return out
}

// rulesFacts gives a competition's limits and times, and says whether it is closed.
func rulesFacts(l *eval.Leaderboard) (out []string) {
	rules := l.Rules
	if rules == nil {
		return nil
	}
	at := func(t time.Time) string {
		return strings.Replace(t.Format("2006-01-02 15:04 UTC-07:00"), "+00:00", "", 1)
	}
	if out = []string{"no limit on a team's files"}; rules.MaxSubmissions > 0 {
		out[0] = "up to " + plural(rules.MaxSubmissions, "file") + " for each team"
	}
	if rules.MaxPerDay > 0 {
		out = append(out, "up to "+plural(rules.MaxPerDay, "file")+" in 24 hours")
	}
	if !rules.Opens.IsZero() {
		out = append(out, "opens "+at(rules.Opens))
	}
	switch {
	case rules.Closed:
		out = append(out, "closed since "+at(rules.Closes))
	case rules.Closes.IsZero():
		out = append(out, "no closing time")
	default:
		out = append(out, "closes "+at(rules.Closes))
	}
	if rules.Blind {
		out = append(out, "blind: teams see no scores")
	}
	return out
}
