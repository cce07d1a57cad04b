package join

import (
	"slices"
	"strings"

	"github.com/tula-eval/tula/shared/internal/input/format"
	"github.com/tula-eval/tula/shared/internal/input/message"
	"github.com/tula-eval/tula/shared/internal/problem"
)

func (j *joiner) joinByID(base, other *format.Records) (pairing, error) {
	base.Cut(base.Len - base.BlankTail)
	order, err := pairIDs(base, other)
	if err == nil && order != nil {
		err = j.checkLeftOvers(base, other, order, describeID)
	}
	if err != nil {
		return nil, err
	}
	return order, checkSources(base, other, order)
}

// pairIDs pairs equal ids, and then those that are left by their base names.
func pairIDs(base, other *format.Records) (pairing, error) {
	want, have := base.IDs, other.IDs
	if base.IDsIgnoreCase || other.IDsIgnoreCase {
		want, have = mapAll(want, strings.ToLower), mapAll(have, strings.ToLower)
	}
	if slices.Equal(want, have) {
		return nil, checkDistinct(base, want)
	}
	order, err := pairDistinct(base, other, want, have)
	if err != nil {
		return nil, err
	}
	if other.Len > base.Len+1_000_000 && slices.Contains(order, unmatched) { // Comparing base names would take long.
		return nil, problem.Errorf(problem.TooLarge, "%s has over a million rows more than %s, and lacks some of its ids; "+
			"leave out the rows that have no reference", other.Name, base.Name)
	}
	keys := []func(string) string{format.BaseName}
	if base.IsFolder() || other.IsFolder() {
		keys = fileKeys
	}
	for _, key := range keys {
		if row := order.pairUnique(want, have, key); row != unmatched {
			return nil, base.ErrorAt(problem.SegmentMismatch, row,
				"%s is not in %s, and several rows have its base name; write the same paths in both files, or name another field with %s",
				describeID(base, row), other.Name, message.IDField)
		}
	}
	return order, nil
}

// fileKeys lists the ever looser ways in which a file's name may match an id.
var fileKeys = []func(string) string{
	lastSteps(3, withoutKnownExtensions), lastSteps(2, withoutKnownExtensions), lastSteps(1, withoutKnownExtensions),
	lastSteps(3, format.Stem), lastSteps(2, format.Stem), format.BaseName, lastSteps(1, format.Stem),
}

// pairDistinct pairs equal ids, and refuses an id that either file has twice.
func pairDistinct(base, other *format.Records, want, have []string) (pairing, error) {
	rowOf := make(map[string]int32, len(want))
	for row, id := range want {
		rowOf[id] = int32(row)
	}
	if len(rowOf) < len(want) {
		return nil, checkDistinct(base, want)
	}
	order, isSimple := newPairing(len(want)), true
	for row, id := range have {
		i, found := rowOf[id]
		if isSimple = isSimple && found && order[i] == unmatched; found {
			order[i] = int32(row)
		}
	}
	if isSimple {
		return order, nil
	}
	return order, checkDistinct(other, have)
}

func withoutKnownExtensions(id string) string { return format.FileID(id + ".txt") }

// lastSteps returns a key of a path's last n steps, with its end trimmed.
func lastSteps(n int, trim func(string) string) func(string) string {
	return func(id string) string {
		id = strings.ReplaceAll(id, `\`, "/")
		start := len(id)
		for range n {
			start = strings.LastIndexByte(id[:max(0, start)], '/')
		}
		return trim(id[start+1:])
	}
}

// checkDistinct refuses a repeated id. keys holds the ids as they are compared.
func checkDistinct(s *format.Records, keys []string) error {
	first, second, found := format.FirstRepeat(keys)
	if !found {
		return nil
	}
	earlier := problem.Phrase("on %s %d", s.Unit, s.Line(first))
	if s.IsFolder() {
		earlier = problem.Phrase("that of %s", s.Place(first))
	}
	return s.ErrorAt(problem.DuplicateID, second,
		"%s is also %s; keep one of the rows, or set %s to a field that differs, or to none to join rows by position",
		describeID(s, second), earlier, message.IDField)
}

// checkLeftOvers refuses, or warns of, the rows that found no partner. The
// benchmark's own files must agree exactly.
func (j *joiner) checkLeftOvers(base, other *format.Records, order pairing, describe func(*format.Records, int) problem.Text) error {
	missing, extra := order.leftOver(other.Len)
	if len(missing) == base.Len && other.Len > 0 {
		return problem.Errorf(problem.SegmentMismatch,
			"no row of %s matches one of %s: the first starts with %s and the second with %s; "+
				"name a field that both share with %s, or set that to none to join rows by position",
			other.Name, base.Name, describe(other, 0).Or("one value"), describe(base, 0).Or("another"), message.IDField)
	}
	if j.keep != nil {
		missing = slices.DeleteFunc(missing, func(row int) bool { return !j.keep[row] })
	}
	rowOf := func(s *format.Records, row int) problem.Text {
		return problem.Phrase("%s (%s)", describe(s, row), s.Place(row)).Or(problem.Phrase("the one at %s", s.Place(row)).String())
	}
	switch {
	case other.Role != format.Prediction && len(missing) > 0:
		return base.ErrorAt(problem.SegmentMismatch, missing[0], "%s is not in %s (%s in all); give both files the same rows",
			describe(base, missing[0]), other.Name, message.Count(len(missing), "row"))
	case other.Role != format.Prediction && len(extra) > 0:
		return other.ErrorAt(problem.SegmentMismatch, extra[0], "%s is not in %s (%s in all); give both files the same rows",
			describe(other, extra[0]), base.Name, message.Count(len(extra), "row"))
	case len(missing) > 0 && !j.missingAsEmpty():
		return problem.Errorf(problem.SegmentMismatch,
			"%s lacks %d of %s, starting with %s; add them, or score them as empty with %s",
			other.Name, len(missing), message.Count(base.Len-j.out.Excluded, "prediction"), rowOf(base, missing[0]), message.MissingEmpty)
	}
	if len(missing) > 0 {
		j.warnf(problem.MissingPredictions, "%s lacks %d of %s, starting with %s; they were scored as empty",
			other.Name, len(missing), message.Count(base.Len-j.out.Excluded, "prediction"), rowOf(base, missing[0]))
	}
	if len(extra) > 0 {
		j.warnf(problem.ExtraPredictions, "%s has %s with no reference, starting with %s; they were not scored",
			other.Name, message.Count(len(extra), "row"), rowOf(other, extra[0]))
	}
	return nil
}

// describeID names a row's id. A submitter reads it only from its own file.
func describeID(s *format.Records, row int) problem.Text {
	return problem.Phrase("the id %s", s.Quote(s.IDs[row])).Or("the row's id")
}
