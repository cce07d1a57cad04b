package eval

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tula-eval/tula/shared/internal/input"
	"github.com/tula-eval/tula/shared/internal/stats"
)

// Resampling says what intervals draw and tests swap. One speaker's segments are
// alike, so they count as one piece of evidence, a unit.
type Resampling struct {
	// ResampledBy is a field's name, [BySegment] or [ByIDPrefix]. For a whole benchmark
	// it lists those of its parts, with commas. Results from before version 0.3.0 lack it.
	ResampledBy string `json:"resampled_by,omitempty"`
	Units       int    `json:"units,omitempty"`
}

// The units that no field names.
const (
	BySegment = "segment"
	// ByIDPrefix is the start of the ids, up to the first - or _, which sclite takes for the speaker.
	ByIDPrefix = "id_prefix"
)

// leastUnits is the fewest values that make a field the unit by default. Fewer
// would give intervals that are themselves too uncertain.
const leastUnits = 10

// unitCount also answers for a result that does not say.
func (e Extent) unitCount() int { return cmp.Or(e.Units, e.Segments) }

// chooseUnits finds a part's unit of resampling. setting is that of resample_by.
func chooseUnits(c *input.Corpus, setting string, parts *lineUp) (Resampling, stats.Units) {
	var fields []input.Field
	if setting != BySegment {
		fields = append(slices.Clone(c.Units), idPrefixes(c))
	}
	for _, field := range fields {
		units, names := unitsOf(field.Values)
		named := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return name == "" })
		if setting != "" && names != nil || len(named) >= leastUnits && len(names) < len(c.Segments) {
			return Resampling{field.Name, len(names)}, renumbered(units, parts.add(leastOfEach(units, c.Sources), names))
		}
	}
	return Resampling{BySegment, len(c.Segments)}, parts.add(c.Sources, c.IDs)
}

func idPrefixes(c *input.Corpus) input.Field {
	field := input.Field{Name: ByIDPrefix}
	if c.PredictedIDs || !slices.ContainsFunc(c.IDs, func(id string) bool { return strings.ContainsAny(id, "-_") }) {
		return field
	}
	field.Values = slices.Clone(c.IDs)
	for i, id := range c.IDs {
		if end := strings.IndexAny(id, "-_"); end >= 0 {
			field.Values[i] = id[:end]
		}
	}
	return field
}

// unitsOf makes a unit of each value, and of each segment that has none.
func unitsOf(values []string) (units stats.Units, names []string) {
	type key struct {
		value string
		row   int
	}
	units = stats.NumberUnits(len(values), func(row int) key {
		if values[row] == "" {
			return key{row: row}
		}
		return key{value: values[row]}
	})
	for row, unit := range units {
		if unit == len(names) {
			names = append(names, values[row])
		}
	}
	return units, names
}

// leastOfEach stands for each unit by one of its texts, whatever their order.
func leastOfEach(units stats.Units, texts []string) (least []string) {
	for row, text := range texts {
		if units[row] == len(least) {
			least = append(least, text)
		}
		least[units[row]] = min(least[units[row]], text)
	}
	return least
}

// renumbered gives each unit the number that it has among the units of other parts.
func renumbered(units, numbers stats.Units) stats.Units {
	if numbers != nil {
		for row, unit := range units {
			units[row] = numbers[unit]
		}
	}
	return units
}
