package eval

import (
	"context"
	"slices"

	"github.com/tula-eval/tula/shared/internal/input"
	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/internal/stats"
	"github.com/tula-eval/tula/shared/metrics"
)

// maxGroups limits a result's size. A field with more values is really an id.
const maxGroups = 20_000

// grouping divides the segments by the values of one field.
type grouping struct {
	name    string
	values  []string
	members [][]int // the segments that have each value
}

func groupBy(names []string, c *input.Corpus) ([]grouping, error) {
	var fields []grouping
	for i, name := range names {
		if slices.Contains(names[:i], name) {
			continue
		}
		values, ok := c.Fields[name]
		if !ok {
			return nil, problem.Errorf(problem.BadSettings, "the references have no field %q to group by", name)
		}
		f, index := grouping{name: name}, map[string]int{}
		for segment, value := range values {
			g, seen := index[value]
			if !seen {
				g, index[value] = len(f.values), len(f.values)
				f.values, f.members = append(f.values, value), append(f.members, nil)
			}
			if g == maxGroups {
				return nil, problem.Errorf(problem.TooLarge,
					"the field %q has more than %d values; group by a field with fewer, or use --segments for each segment's scores", name, maxGroups)
			}
			f.members[g] = append(f.members[g], segment)
		}
		fields = append(fields, f)
	}
	return fields, nil
}

// scoreGroups scores each group as if it were a corpus of its own, with the part's units.
func (a assembly) scoreGroups(ctx context.Context, fields []grouping, part *Part) error {
	for _, f := range fields {
		groups := make([]Group, len(f.values))
		err := stats.Spread(ctx, len(groups), func() func(int) {
			return func(g int) { groups[g] = a.scoreGroup(ctx, part, f.name, f.members[g]) }
		})
		if err != nil {
			return err
		}
		set(&part.Groups, f.name, make(map[string]Group, len(groups)))
		for g, value := range f.values {
			part.Groups[f.name][value] = groups[g]
		}
		part.warn(undefinedGroups(f, groups, part.Scores)...)
	}
	return nil
}

func (a assembly) scoreGroup(ctx context.Context, part *Part, field string, members []int) Group {
	g := Group{Segments: len(members), Resampling: Resampling{BySegment, len(members)}}
	var units stats.Units
	// A group of the unit's own field is one speaker, say. Only that speaker's segments could have been others.
	if part.ResampledBy != BySegment && part.ResampledBy != field && len(part.Columns) > 0 {
		units = stats.NumberUnits(len(members), func(i int) int { return part.Columns[0].Units[members[i]] })
		g.Resampling = Resampling{part.ResampledBy, units.Count(len(members))}
	}
	columns := slices.Clone(part.Columns)
	for i, c := range columns {
		columns[i].Rows, columns[i].Units = c.Rows.Pick(members), units
		g.Scores = append(g.Scores, c.score(c.Metric.Score(metrics.Rows{Width: c.Rows.Width, Data: columns[i].Rows.Sum()})))
	}
	_, _ = a.addIntervals(ctx, g.Scores, columns) // it fails only with ctx's error, which the caller returns
	return g
}

// undefinedGroups explains null scores that the whole corpus does not share.
func undefinedGroups(f grouping, groups []Group, overall Scores) []problem.Warning {
	var warnings []problem.Warning
	for _, whole := range overall {
		if whole.Value == nil {
			continue
		}
		var undefined []string
		for g, group := range groups {
			if group.Scores.Find(whole.Spec).Value == nil {
				undefined = append(undefined, f.values[g])
			}
		}
		if undefined != nil {
			warnings = append(warnings, problem.Warnf(problem.UndefinedScore, "%s is undefined for %d of the %d groups by %q, first for %.80q",
				whole.Spec, len(undefined), len(groups), f.name, undefined[0]))
		}
	}
	return warnings
}
