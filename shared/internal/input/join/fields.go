package join

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tula-eval/tula/shared/internal/input/format"
	"github.com/tula-eval/tula/shared/internal/input/message"
	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/internal/settings"
)

// unitNames lists the usual names of the fields for a document, a recording and a speaker, in that order.
var unitNames = []string{
	"docid", "documentid", "document", "doc",
	"recording", "recordingid", "sessionid", "session", "meeting", "meetingid", "callid", "conversationid", "talkid",
	"speaker", "speakerid", "spk", "spkid", "clientid",
}

// FieldNames lists the fields that a join may read, beside the ids and the texts.
func (o Options) FieldNames() []string {
	names := slices.Concat([]string{o.Parts, o.ResampleBy}, o.By, unitNames)
	for _, text := range o.Where {
		names = append(names, parseCondition(text).field)
	}
	return names
}

// readFields finds the values that make groups, and those that may be the unit of resampling.
func (j *joiner) readFields(files []joined) error {
	r := &j.out
	for _, name := range j.By {
		values, err := groupValues(files, name, "by", len(r.Segments))
		if err != nil {
			return err
		}
		if r.Fields == nil {
			r.Fields = map[string][]string{}
		}
		r.Fields[name] = values
	}
	if j.Predictions != nil {
		files = files[:len(files)-1]
	}
	switch j.ResampleBy {
	case "segment", "id_prefix": // Package eval cuts the ids itself.
	case "":
		for _, name := range unitNames {
			if s, f, err := findField(files, name); f != nil && err == nil && f.FirstNested() < 0 {
				r.Units = append(r.Units, Field{f.Name(), s.order.apply(f.Values(), len(r.Segments))})
			}
		}
	default:
		_, values, err := fieldValues(files, j.ResampleBy, "resample_by", len(r.Segments))
		r.Units = []Field{{j.ResampleBy, values}}
		return err
	}
	return nil
}

// findField returns the first file that has a field, and the field. That is nil if none has it.
func findField(files []joined, name string) (joined, *format.Field, error) {
	for _, s := range files {
		if f, err := s.Field(name); f != nil || err != nil {
			return s, f, err
		}
	}
	return joined{}, nil, nil
}

// fieldValues returns a field that a setting names, and its values in the given number of rows.
func fieldValues(files []joined, name, setting string, rows int) (*format.Field, []string, error) {
	s, f, err := findField(files, name)
	switch {
	case err != nil:
		return nil, nil, err
	case f == nil:
		first := files[max(0, slices.IndexFunc(files, func(s joined) bool { return s.HasFields() }))]
		advice := "To add fields from another table, use " + settings.Name("fields")
		if extra := files[0].Extra(0); extra != nil && extra.Turns != nil {
			advice = "A recording is one segment, and keeps only the fields that have one value in all its turns"
		}
		return nil, nil, problem.Errorf(problem.BadSettings, "%s. %s", first.NoSuchField(name, settings.Name(setting)), advice)
	case f.FirstNested() >= 0 && !f.IsText():
		return nil, nil, s.ErrorAt(problem.BadSettings, f.FirstNested(),
			"the field %s is a list or an object, so it names no group; name another with %s", problem.Quote(name, problem.Own), settings.Name(setting))
	}
	return f, s.order.apply(f.Values(), rows), nil
}

// groupValues is fieldValues for values that a result will show.
func groupValues(files []joined, name, setting string, rows int) ([]string, error) {
	f, values, err := fieldValues(files, name, setting, rows)
	if err == nil && (f.IsText() || quotesReferences(values, files)) {
		err = problem.Errorf(problem.BadSettings, "the field %s holds the text to score or a copy of it, which a result may not quote; name another with %s",
			problem.Quote(name, problem.Own), settings.Name(setting))
	}
	return values, err
}

// AddFields returns references that also have the fields of a table. Its rows are paired
// by id or by recording if both files have those, and otherwise by position.
func AddFields(references, table *format.Records, options Options) (*format.Records, error) {
	j, base := &joiner{Options: options}, new(*references)
	if kaldi, _ := asKaldi(base); kaldi != nil && table.IDs != nil && mostShared(kaldi.IDs, table.IDs) {
		base = kaldi
	}
	order, err := j.pairFields(base, table)
	if err != nil {
		return nil, err
	}
	if row := slices.Index(order, unmatched); row >= 0 {
		return nil, base.ErrorAt(problem.SegmentMismatch, row, "%s has no row for this one; give it a row for each id of the references", table.Name)
	}
	for _, f := range table.Fields() {
		if f.FirstNested() < 0 {
			base.SetField(f.Name(), order.apply(f.Values(), base.Len))
		}
	}
	return base, nil
}

// pairFields finds each reference's row in a table of fields, which may have more rows if it has ids.
func (j *joiner) pairFields(base, table *format.Records) (pairing, error) {
	if table.IDs == nil || base.IDs == nil && base.Spans == nil {
		if err := j.checkHasNoIDs(base, table); err != nil && j.IDField != format.NoIDField {
			return nil, err
		}
		return nil, j.matchFieldRows(base, table)
	}
	if slices.Equal(base.IDs, table.IDs) {
		return nil, nil
	}
	if base.Spans == nil || base.IDs != nil && mostShared(base.IDs, table.IDs) {
		return pairIDs(base, table)
	}
	rowOf := map[string]int32{}
	for row, id := range table.IDs {
		rowOf[strings.ToLower(format.BaseName(id))] = int32(row)
	}
	order := newPairing(base.Len)
	for i, recording := range recordingsOf(base) {
		if row, found := rowOf[strings.ToLower(format.BaseName(recording))]; found {
			order[i] = row
		}
	}
	return order, checkDistinct(table, table.IDs)
}

// matchFieldRows checks that a table of fields can be paired by position. Its rows say how many segments there are.
func (j *joiner) matchFieldRows(base, table *format.Records) error {
	if rows := base.Len - base.BlankTail; table.Len > base.Len || table.Len < rows {
		cure := "write one row for each segment, or put ids in both files"
		if table.Len == rows-1 {
			cure = "if the table has no header, name its columns before its name, as in --fields domain,docid=FILE"
		}
		return problem.Errorf(problem.SegmentMismatch, "%s has %s and %s has %d, but rows pair by position; %s",
			table.Name, message.Count(table.Len, "row"), base.Name, rows, cure)
	}
	base.Cut(table.Len)
	if base.BlankTail = 0; j.IDField == format.NoIDField {
		return nil
	}
	if numbers := rowNumbers(table.IDs); !slices.IsSorted(numbers) && !slices.IsSorted(table.IDs) {
		return problem.Errorf(problem.SegmentMismatch, "the ids of %s are out of order, and %s has none to pair them by; "+
			"put ids in both files, or set %s to none if the rows are in the same order", table.Name, base.Name, message.IDField)
	}
	return cmp.Or(checkFieldOrder(table, j.withIDs(base, nil)), checkFieldOrder(base, table))
}

// quotesReferences reports whether a field's values, which a result would show, give references away:
// a value as long as a sentence is a reference or is close to its own, or many shorter values are.
func quotesReferences(values []string, files []joined) bool {
	const mostCompared = 5000
	isSentence := func(value string) bool {
		return strings.Count(value, " ") >= 3 || len(value) >= 45 && !format.IsASCII(value)
	}
	sentences := map[string]bool{}
	for _, value := range values {
		if isSentence(value) {
			sentences[value] = true
		}
	}
	for _, s := range files {
		if s.Role != format.Reference {
			continue
		}
		compared, alike := 0, 0
		for i, value := range values {
			isSampled := i%(1+len(values)/mostCompared) == 0
			if isSampled && value != "" {
				compared++
			}
			best := 0.0
			for _, reference := range s.Row(s.order.at(i)) {
				if sentences[strings.TrimSpace(reference)] {
					return true
				}
				if isSampled || sentences[value] {
					best = max(best, similarity(value, reference))
				}
			}
			if sentences[value] && best > 0.5 {
				return true
			}
			if isSampled && (best > 0.6 || sentences[value] && best > 0.2) {
				alike++
			}
		}
		if 4*alike > compared {
			return true
		}
	}
	return false
}
