package join

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/tula-eval/tula/shared/internal/input/format"
	"github.com/tula-eval/tula/shared/internal/input/message"
	"github.com/tula-eval/tula/shared/internal/problem"
)

// checkNumbering refuses to pair by position a file whose rows are numbered out of
// order, as a sorted data frame or the output of parallel workers is.
//
// A system may well have read the references in the order of their file. So their
// numbering counts against them only if the text matches better in its order.
func checkNumbering(s, partner *format.Records) error {
	theirs := numberings(partner)
	for _, n := range numberings(s) {
		sameNumbers := func(other numbering) bool { return slices.Equal(other.numbers, n.numbers) }
		if slices.IsSorted(n.numbers) || slices.ContainsFunc(theirs, sameNumbers) || s.Role != format.Prediction && !matchesWhenSorted(s, partner, n.numbers) {
			continue
		}
		return problem.Errorf(problem.SegmentMismatch,
			"%s numbers its rows out of order in %s, and %s has no ids to join them by; sort the rows, "+
				"or set %s to a field that both share, or to none if they are in the same order already", s.Name, n.where, partner.Name, message.IDField)
	}
	return nil
}

// numbering is a number for each row of a file, and where the file has it.
type numbering struct {
	where   problem.Text
	numbers []int
}

// indexKeys lists the names under which any distinct whole numbers number the rows, even with gaps.
var indexKeys = []string{"index", "idx", "column1", "unnamed:0", "level0", "indexlevel0", "row", "rowid", "line", "lineno", "sno", "srno", "slno", "#"}

func numberings(s *format.Records) (found []numbering) {
	if numbers := rowNumbers(s.IDs); numbers != nil && isDense(numbers, 2) {
		found = append(found, numbering{problem.Phrase("its ids"), numbers})
	}
	for _, f := range s.FullFields() {
		if numbers := rowNumbers(f.Values()); numbers != nil && (slices.Contains(indexKeys, f.Key()) || isDense(numbers, 3)) {
			found = append(found, numbering{problem.Phrase("the field %s", f.Quote()), numbers})
		}
	}
	return found
}

// rowNumbers returns the number in each value, if they differ in that and in nothing else, as "utt-9" and "utt-10" do.
func rowNumbers(values []string) []int {
	const mostBytes = 256
	if len(values) < 2 || len(values[0]) > mostBytes {
		return nil
	}
	isDigit := func(r rune) bool { return '0' <= r && r <= '9' }
	prefix, suffix := values[0], values[0]
	for _, value := range values {
		for !strings.HasPrefix(value, prefix) {
			prefix = prefix[:len(prefix)-1]
		}
		for !strings.HasSuffix(value, suffix) {
			suffix = suffix[1:]
		}
	}
	prefix, suffix = strings.TrimRightFunc(prefix, isDigit), strings.TrimLeftFunc(suffix, isDigit)
	if strings.HasSuffix(prefix, ".") && isNumeric(prefix) {
		return nil // Fractions, such as scores.
	}
	var numbers []int
	for _, value := range values {
		n, err := strconv.ParseUint(strings.TrimSuffix(value[len(prefix):], suffix), 10, 50)
		if err != nil {
			return nil
		}
		numbers = append(numbers, int(n))
	}
	if len(slices.Compact(slices.Sorted(slices.Values(numbers)))) < len(numbers) {
		return nil
	}
	return numbers
}

func isNumeric(text string) bool { return strings.Trim(text, "0123456789.-+") == "" }

// isDense reports whether distinct numbers leave so few gaps that they number the rows,
// and are not measurements. The fewer they are, the fewer gaps they may leave.
func isDense(numbers []int, fewest int) bool {
	low, n := slices.Min(numbers), len(numbers)
	step := 0 // the greatest common divisor of their distances
	for _, number := range numbers {
		for rest := number - low; rest != 0; {
			step, rest = rest, step%rest
		}
	}
	places := (slices.Max(numbers)-low)/step + 1
	switch {
	case n >= 100:
		return places <= 10*n
	case n >= 20:
		return places <= 2*n
	case n >= 5:
		return places == n
	}
	countsFromStart := places == n && step == 1 && low <= 1
	return n >= fewest && countsFromStart
}

// matchesWhenSorted reports whether the rows of s resemble those of partner more in the order of their numbers than as they stand.
func matchesWhenSorted(s, partner *format.Records, numbers []int) bool {
	order := make([]int, len(numbers))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(numbers[a], numbers[b]) })
	var sorted, unsorted float64
	for i, step := 0, max(1, len(order)/500); i < len(order); i += step {
		sorted += similarity(s.First(order[i]), partner.First(i))
		unsorted += similarity(s.First(i), partner.First(i))
	}
	return sorted > 1.2*unsorted
}
