package join

import (
	"slices"
	"strings"

	"github.com/tula-eval/tula/shared/internal/input/format"
	"github.com/tula-eval/tula/shared/internal/input/message"
	"github.com/tula-eval/tula/shared/internal/problem"
)

// Share divides one file of predictions among parts that have their own references. Rows go
// by the field of the setting parts, or by any field whose values name the parts, or by their ids.
func Share(predictions *format.Records, parts []Part, options Options) (d Division, err error) {
	j := newJoiner(Files{Predictions: predictions}, options)
	if err := j.checkNotEmpty(); err != nil {
		return d, err
	}
	names := make([]string, len(parts))
	for i, p := range parts {
		names[i] = p.Name
	}
	groups, unknown, err := byAnyField(predictions, j.Parts, names)
	if groups == nil && err == nil {
		groups, err = j.byIDs(parts)
	}
	if err != nil {
		return d, err
	}
	d = Division{Parts: slices.Clone(parts), Unknown: unknown}
	for i, rows := range j.Predictions.Divide(groups, len(parts)) {
		if rows.Warnings = nil; rows.Len > 0 {
			d.Parts[i].Predictions = rows
		}
	}
	d.warn(j.out.Warnings)
	return d, nil
}

func byAnyField(s *format.Records, field string, names []string) (groups []int32, unknown []string, err error) {
	if field != "" {
		f, err := s.Field(field)
		if err != nil {
			return nil, nil, err
		}
		return byField(s, f, names)
	}
	var chosen format.Field
	for _, f := range s.FullFields() {
		found, others, err := byField(s, &f, names)
		// A field that names a part only now and then is about something else.
		if err != nil || found == nil || len(others) > len(names) && !most(f.Values(), func(value string) bool { return slices.Contains(names, value) }) {
			continue
		}
		if groups != nil && !slices.Equal(found, groups) {
			return nil, nil, problem.Errorf(problem.BadFormat, "%s: both %s and %s could give each row's part; rename or remove one of them", s.Name, chosen.Quote(), f.Quote())
		}
		groups, unknown, chosen = found, others, f
	}
	return groups, unknown, nil
}

// byIDs finds each prediction's part by pairing it with the ids of all parts together.
func (j *joiner) byIDs(parts []Part) ([]int32, error) {
	s := j.Predictions
	if s.FormatGuessed {
		s = j.withIDs(s, nil)
	}
	ids := s.IDs
	if holdsTurns(s) || s.Spans != nil && ids == nil {
		ids = recordingsOf(s)
	}
	var known []string
	var partOf []int32
	hasIDs, ignoreCase := ids != nil, s.IDsIgnoreCase
	for i, p := range parts {
		references := j.withIDs(p.References[0], ids)
		hasIDs, ignoreCase = hasIDs && references.IDs != nil, ignoreCase || references.IDsIgnoreCase
		known = append(known, references.IDs...)
		partOf = append(partOf, slices.Repeat([]int32{int32(i)}, len(references.IDs))...)
	}
	if _, _, repeats := format.FirstRepeat(known); !hasIDs || repeats || j.IDField == format.NoIDField {
		return nil, problem.Errorf(problem.SegmentMismatch, "%s is one file for %s, and nothing in it tells a row's part; "+
			"add a field that holds the part's name, or give a folder or a zip with a file named for each part", s.Name, message.Count(len(parts), "part"))
	}
	if s != j.Predictions {
		j.Predictions = s
		j.warnDetected(s.Name)
	}
	groups := groupsByID(ids, known, partOf, ignoreCase)
	switch row := slices.Index(groups, unmatched); {
	case slices.Max(groups) == unmatched:
		return nil, problem.Errorf(problem.SegmentMismatch, "no id of %s is in any part of the benchmark; use the references' ids, or name their field with %s", s.Name, message.IDField)
	case row >= 0:
		j.warnf(problem.ExtraPredictions, "%s has rows whose ids are in no part, starting with %s; they were not scored", s.Name, s.Place(row))
	}
	return groups, nil
}

// groupsByID returns for each id the group of the known id that it matches, or unmatched.
func groupsByID(ids, known []string, groupOfKnown []int32, ignoreCase bool) []int32 {
	const inSeveral = -2
	if ignoreCase {
		ids, known = mapAll(ids, strings.ToLower), mapAll(known, strings.ToLower)
	}
	groups := slices.Repeat([]int32{unmatched}, len(ids))
	for _, key := range append([]func(string) string{strings.Clone}, fileKeys...) {
		groupOf := make(map[string]int32, len(known))
		for i, id := range mapAll(known, key) {
			if g, seen := groupOf[id]; seen && g != groupOfKnown[i] {
				groupOf[id] = inSeveral
			} else {
				groupOf[id] = groupOfKnown[i]
			}
		}
		for row, id := range ids {
			if g, found := groupOf[key(id)]; found && g != inSeveral && groups[row] == unmatched {
				groups[row] = g
			}
		}
		if !slices.Contains(groups, unmatched) {
			break
		}
	}
	return groups
}

// Covered counts the references that have one of the given files, by their ids. want is the
// number of references. It is 0 if they have no ids.
func Covered(files []string, references []*format.Records, options Options) (have, want int) {
	var known []string
	ignoreCase := false
	for _, s := range references {
		s = options.withIDs(s, files)
		known, ignoreCase = append(known, s.IDs...), ignoreCase || s.IDsIgnoreCase
	}
	rows := make([]int32, len(known))
	for i := range rows {
		rows[i] = int32(i)
	}
	found := setOf(groupsByID(files, known, rows, ignoreCase))
	delete(found, unmatched)
	return len(found), len(known)
}
