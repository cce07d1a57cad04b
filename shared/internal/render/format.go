package render

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/tula-eval/tula/shared/internal/analysis"
	"github.com/tula-eval/tula/shared/internal/checks"
	"github.com/tula-eval/tula/shared/internal/eval"
	"github.com/tula-eval/tula/shared/internal/task"
)

// undefined stands for a score that is null.
const undefined = "n/a"

// percent writes a fraction times 100.
func percent(v float64) string {
	if math.IsNaN(v) {
		return undefined
	}
	return strconv.FormatFloat(100*v, 'f', 2, 64)
}

// changeText writes a difference times 100, with a sign unless it is 0.
func changeText(difference float64) string {
	if difference > 0 {
		return "+" + percent(difference)
	}
	return percent(difference)
}

// Percent writes a score as every table does: times 100, with two decimals. A
// score that is null is "n/a".
func Percent(value *float64) string {
	if value == nil {
		return undefined
	}
	return percent(*value)
}

func valueText(s *eval.Score) string {
	if s == nil {
		return undefined
	}
	return Percent(s.Value)
}

func intervalText(s *eval.Score) string {
	if s == nil || s.Interval == nil {
		return ""
	}
	return "[" + percent(s.Interval[0]) + ", " + percent(s.Interval[1]) + "]"
}

// pText writes a p-value to four places, because a test makes 10,000 trials.
func pText(p float64) string { return strconv.FormatFloat(p, 'f', 4, 64) }

func direction(higherIsBetter bool) string {
	if higherIsBetter {
		return "higher"
	}
	return "lower"
}

// number writes a count with commas between the thousands.
func number(n int) string {
	digits := strconv.Itoa(n)
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

// plural writes "1 segment" or "2 segments".
func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return number(n) + " " + noun + "s"
}

func taskTitle(t string) string {
	switch t {
	case task.ASR:
		return "Speech recognition"
	case task.OCR:
		return "OCR"
	case task.Translation:
		return "Translation"
	case task.Transliteration:
		return "Transliteration"
	}
	return safeName(t)
}

// checksText names the checks that are not 0, as in "3 empty, 1 in another script".
func checksText(c *checks.Counts) string {
	if c == nil {
		return ""
	}
	var found []string
	for _, check := range analysis.Checks {
		if rows := check.Count(*c); rows > 0 {
			found = append(found, number(rows)+" "+check.Words)
		}
	}
	return strings.Join(found, ", ")
}

// detailsText writes a score's details as the result has them, not times 100.
func detailsText(details map[string]any) string {
	leading := []string{"hits", "substitutions", "deletions", "insertions", "precisions", "brevity_penalty"}
	place := func(key string) uint { return uint(slices.Index(leading, key)) } // -1 wraps round to the end
	keys := slices.SortedFunc(maps.Keys(details), func(a, b string) int {
		return cmp.Or(cmp.Compare(place(a), place(b)), cmp.Compare(a, b))
	})
	for i, key := range keys {
		keys[i] = strings.ReplaceAll(key, "_", " ") + " " + detailText(details[key])
	}
	return safeMessage(strings.Join(keys, ", "))
}

// detailText gives the same text for a value and for what JSON makes of it.
func detailText(detail any) string {
	switch v := reflect.Indirect(reflect.ValueOf(detail)); v.Kind() {
	case reflect.Invalid:
		return undefined
	case reflect.Float64:
		return strconv.FormatFloat(math.Round(v.Float()*1e4)/1e4, 'f', -1, 64)
	case reflect.Slice, reflect.Array:
		parts := make([]string, v.Len())
		for i := range parts {
			parts[i] = detailText(v.Index(i).Interface())
		}
		return strings.Join(parts, " / ")
	default:
		return fmt.Sprint(v)
	}
}

// shortList is the beginning of a list, and the number of items that follow.
type shortList[T any] struct {
	Items   []T
	Omitted int
}

// firstOf shows no more than limit of the items.
func firstOf[T, V any](items []T, limit int, show func(T) V) shortList[V] {
	shown := make([]V, min(limit, len(items)))
	for i := range shown {
		shown[i] = show(items[i])
	}
	return shortList[V]{shown, len(items) - len(shown)}
}

// largestGroups returns the values of up to limit groups, in natural order.
func largestGroups(groups map[string]eval.Group, limit int) []string {
	values := slices.Sorted(maps.Keys(groups))
	if len(values) > limit {
		slices.SortStableFunc(values, func(a, b string) int { return cmp.Compare(groups[b].Segments, groups[a].Segments) })
		values = values[:limit]
	}
	slices.SortFunc(values, naturalOrder)
	return values
}

// naturalOrder puts spk2 before spk10.
func naturalOrder(a, b string) int {
	const digits = "0123456789"
	return cmp.Or(cmp.Compare(strings.TrimRight(a, digits), strings.TrimRight(b, digits)), cmp.Compare(len(a), len(b)), cmp.Compare(a, b))
}

// joinNames writes "a, b and c", or "a, b, c and 4 others".
func joinNames(names []string) string {
	const most = 4
	if len(names) > most {
		names = append(slices.Clone(names[:most-1]), plural(len(names)-most+1, "other"))
	}
	if len(names) < 2 {
		return strings.Join(names, "")
	}
	return strings.Join(names[:len(names)-1], ", ") + " and " + names[len(names)-1]
}

func groupName(value string) string { return cmp.Or(safeName(value), "(empty)") }
