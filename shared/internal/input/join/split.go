package join

import (
	"maps"
	"slices"

	"github.com/tula-eval/tula/shared/internal/input/format"
	"github.com/tula-eval/tula/shared/internal/input/message"
	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/internal/settings"
)

// MaxParts limits the size of a result and of a leaderboard.
const MaxParts = 1000

// Part is the rows of one part of a benchmark. Predictions is nil if there are none for it.
type Part struct {
	Name string
	Files
}

// Division is the rows of one system, dealt out to the parts.
type Division struct {
	Parts []Part
	// Unknown lists the parts that only the predictions name.
	Unknown []string
	// Excluded counts the rows of the parts that the setting where leaves out whole.
	Excluded int
}

// warn gives the warnings about whole files to the first part that has predictions.
// Each part finds its own missing predictions.
func (d Division) warn(warnings []problem.Warning) {
	if i := slices.IndexFunc(d.Parts, func(p Part) bool { return p.Predictions != nil }); i >= 0 {
		d.Parts[i].warnings = slices.DeleteFunc(warnings, func(w problem.Warning) bool { return w.Code == problem.MissingPredictions })
	}
}

// Split divides files into parts, in name order. labels names the part of each row of the first
// references. If it is nil, their field of the setting parts does. files.Predictions may be nil.
// A file without the field is first paired with all of the references.
func Split(files Files, labels []string, options Options) (d Division, err error) {
	j := newJoiner(files, options)
	if j.Predictions != nil {
		// What the rows are is decided on the whole files, where there is more to judge by.
		if err := j.prepare(); err != nil {
			return d, err
		}
	}
	base, field := j.References[0], problem.Quote(j.Parts, problem.Own)
	base.Cut(base.Len - base.BlankTail)
	if labels == nil {
		if labels, err = groupValues([]joined{{Records: base}}, j.Parts, "parts", base.Len); err != nil {
			return d, err
		}
	}
	if row := slices.Index(labels, ""); row >= 0 {
		return d, base.ErrorAt(problem.BadFormat, row, "the row has no value in the field %s, so it is in no part; give every row one", field)
	}
	names := slices.Sorted(maps.Keys(setOf(labels)))
	if len(names) > MaxParts {
		return d, problem.Errorf(problem.TooLarge, "%s has %d parts, over the limit of 1,000 parts; to score many small groups, use %s",
			base.Name, len(names), message.By)
	}
	for _, name := range names {
		d.Parts = append(d.Parts, Part{name, Files{UEM: files.UEM, Keywords: files.Keywords, usedUEM: j.usedUEM, settled: j.Predictions != nil}})
	}
	baseGroups, _ := groupsOf(labels, names)
	for _, s := range j.all() {
		groups := baseGroups
		if s != base && !s.HoldsReferences {
			var others []string
			if groups, others, err = j.place(s, names, baseGroups); err != nil {
				return d, err
			}
			d.Unknown = append(d.Unknown, others...)
		}
		for i, rows := range s.Divide(groups, len(names)) {
			if err := d.Parts[i].add(rows, base); err != nil {
				return d, err
			}
		}
	}
	// A part that the setting where rules out by its name is no part of the benchmark.
	byName := j.conditions()[j.Parts]
	for _, label := range labels {
		if !byName.passes(label) {
			d.Excluded++
		}
	}
	d.Parts = slices.DeleteFunc(d.Parts, func(p Part) bool { return !byName.passes(p.Name) })
	if len(d.Parts) == 0 || slices.ContainsFunc(byName, func(c condition) bool { return !slices.Contains(names, c.value) }) {
		return d, problem.Errorf(problem.BadSettings, "%s must name some of the parts, and leave some; the setting is %s, and the parts are %s",
			settings.Name("where"), problem.List(j.Where, problem.Secret), problem.List(names, problem.Secret))
	}
	d.warn(j.out.Warnings)
	return d, nil
}

func (p *Part) add(rows, base *format.Records) error {
	rows.MayHaveHeader, rows.Warnings = false, nil
	switch {
	case rows.Role == format.Prediction && rows.Len == 0:
	case rows.Role == format.Prediction:
		p.Predictions = rows
	case rows.Len == 0:
		return problem.Errorf(problem.SegmentMismatch, "%s has no rows for the part %s of %s; give both files the same rows",
			rows.Name, problem.Quote(p.Name, problem.Own), base.Name)
	case rows.Role == format.Source:
		p.Source = rows
	default:
		p.References = append(p.References, rows)
	}
	return nil
}

// groupsOf returns the index in names of each label, or -1, and the labels that are not in names.
func groupsOf(labels, names []string) (groups []int32, unknown []string) {
	index := make(map[string]int32, len(names))
	for i, name := range names {
		index[name] = int32(i)
	}
	groups = make([]int32, len(labels))
	for row, label := range labels {
		g, seen := index[label]
		if !seen {
			g, index[label], unknown = unmatched, unmatched, append(unknown, label)
		}
		groups[row] = g
	}
	return groups, unknown
}

// byField returns each row's part according to a field, or nil if that names no part.
func byField(s *format.Records, f *format.Field, names []string) (groups []int32, unknown []string, err error) {
	if f == nil || f.IsText() {
		return nil, nil, nil
	}
	labels := f.Values()
	groups, unknown = groupsOf(labels, names)
	switch row := slices.Index(groups, unmatched); {
	case len(groups) == 0 || slices.Max(groups) == unmatched:
		return nil, nil, nil
	case slices.Contains(unknown, ""):
		return nil, nil, s.ErrorAt(problem.BadFormat, slices.Index(labels, ""), "the row has no value in the field %s, so it is in no part; give every row one", f.Quote())
	case row >= 0 && s.Role != format.Prediction:
		return nil, nil, s.ErrorAt(problem.SegmentMismatch, row, "the row is in a part that the first references do not have; give both files the same rows")
	}
	return groups, unknown, nil
}

// place finds the part of each row of s: by its own field, or else by the reference that it pairs with.
func (j *joiner) place(s *format.Records, names []string, baseGroups []int32) (groups []int32, unknown []string, err error) {
	f, err := s.Field(j.Parts)
	if err != nil {
		return nil, nil, err
	}
	if groups, unknown, err = byField(s, f, names); groups != nil || err != nil {
		return groups, unknown, err
	}
	base, other := *j.References[0], *s
	_, _, baseRepeats := format.FirstRepeat(base.IDs)
	_, _, otherRepeats := format.FirstRepeat(other.IDs)
	if baseRepeats && other.IDs != nil && !slices.Equal(base.IDs, other.IDs) && j.IDField != format.NoIDField {
		return nil, nil, problem.Errorf(problem.SegmentMismatch, "the same ids are in several parts of %s, so the ids of %s do not tell a row's part; "+
			"give each of its rows the field %s", base.Name, s.Name, problem.Quote(j.Parts, problem.Own))
	}
	if baseRepeats || otherRepeats && base.IDs == nil {
		base.IDs, other.IDs = nil, nil
	}
	lenient := joiner{Options: j.Options}
	lenient.Missing = "empty"
	order, err := lenient.pair(&base, &other)
	if err != nil {
		return nil, nil, err
	}
	j.out.Warnings = append(j.out.Warnings, lenient.out.Warnings...)
	groups = slices.Repeat([]int32{unmatched}, s.Len)
	for i := range base.Len {
		if row := order.at(i); row != unmatched {
			groups[row] = baseGroups[i]
		}
	}
	return groups, nil, nil
}
