package join

import (
	"slices"
	"strings"

	"github.com/tula-eval/tula/shared/internal/input/format"
	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/internal/settings"
)

// condition is one entry of the setting where: FIELD=VALUE or FIELD!=VALUE.
type condition struct {
	field, value string
	negated      bool
}

func parseCondition(text string) condition {
	field, value, _ := strings.Cut(text, "=")
	field, negated := strings.CutSuffix(field, "!")
	return condition{strings.TrimSpace(field), strings.TrimSpace(value), negated}
}

// conditions returns the entries of the setting where, by field.
func (o Options) conditions() map[string]filter {
	byField := map[string]filter{}
	for _, text := range o.Where {
		c := parseCondition(text)
		byField[c.field] = append(byField[c.field], c)
	}
	return byField
}

// filter is the conditions on one field.
type filter []condition

// passes reports whether a value is none of those that are ruled out, and one of those that are asked for, if any are.
func (f filter) passes(value string) bool {
	asked, found := false, false
	for _, c := range f {
		if c.negated && c.value == value {
			return false
		}
		asked, found = asked || !c.negated, found || c.value == value
	}
	return found || !asked
}

// choose decides which rows are scored. Only the benchmark's own files count, so that
// every system has the same segments.
func (j *joiner) choose(files []joined) error {
	if len(j.Where) == 0 {
		return nil
	}
	j.keep = slices.Repeat([]bool{true}, files[0].Len)
	filters := j.conditions()
	for _, text := range j.Where {
		c := parseCondition(text)
		_, values, err := fieldValues(files, c.field, "where", files[0].Len)
		if err != nil {
			return err
		}
		if !slices.Contains(values, c.value) && c.field != j.Parts { // Split has checked the names of parts.
			j.out.Unmet = append(j.out.Unmet, text)
		}
		for row, value := range values {
			if j.keep[row] && !filters[c.field].passes(value) {
				j.keep[row] = false
				j.out.Excluded++
			}
		}
	}
	if j.out.Excluded == len(j.keep) {
		return problem.Errorf(problem.BadSettings, "no row of %s has %s; check the values in %s", files[0].Name, problem.List(j.Where, problem.Secret), settings.Name("where"))
	}
	return nil
}

// checkKeptDistinct refuses an id that two of the scored rows have.
func (j *joiner) checkKeptDistinct(s *format.Records) error {
	if j.keep != nil {
		group := make([]int32, len(j.keep))
		for row, keep := range j.keep {
			if !keep {
				group[row] = unmatched
			}
		}
		s = s.Divide(group, 1)[0]
	}
	return checkDistinct(s, s.IDs)
}
