package format

import (
	"slices"

	"github.com/tula-eval/tula/shared/internal/problem"
)

// Field is a named field of a file, as it is used to group rows and to check their order.
type Field struct {
	records *Records
	column  *column
}

// HasFields reports whether the file has named fields.
func (s *Records) HasFields() bool { return s.table != nil }

// Field returns the field that a setting names, or nil.
func (s *Records) Field(name string) (*Field, error) {
	if s.table == nil {
		return nil, nil
	}
	c, err := s.table.findNamed(name)
	if c == nil {
		return nil, err
	}
	return &Field{s, c}, nil
}

// FullFields returns the fields that are not scored and have a value in every row.
func (s *Records) FullFields() []Field {
	if s.table == nil {
		return nil
	}
	var fields []Field
	for _, c := range s.table.columns {
		if len(c.cells) == len(s.table.lines) && !slices.Contains(s.table.scored, c) {
			fields = append(fields, Field{s, c})
		}
	}
	return fields
}

// NoSuchField is the error for a field that a setting names and the file lacks.
func (s *Records) NoSuchField(name, setting string) error {
	if s.table == nil {
		return problem.Errorf(problem.BadSettings, "%s has no fields, so it lacks the field %s that %s names; use JSON Lines or a table with a header",
			s.Name, quoteSetting(name), setting)
	}
	return s.table.noSuchField(name, setting)
}

// Key is the field's name without what does not matter in it, such as case.
func (f Field) Key() string { return f.column.key }

// Quote names the field in a message, by its number for a reader who may not see its name.
func (f Field) Quote() problem.Text { return f.records.table.quoteField(f.column) }

// Values returns the field's value in each row, as trimmed text.
func (f Field) Values() []string { return f.records.table.labels(f.column)[:f.records.Len] }

// IsText reports whether the field is scored, or has a name for references, predictions or keywords.
func (f Field) IsText() bool {
	return isTextField(f.column.key) || f.column.key == keywordsKey || slices.Contains(f.records.table.scored, f.column)
}

// FirstNested returns the first row in which the value is a list or an object, or -1.
func (f Field) FirstNested() int {
	c := f.column
	if i := slices.IndexFunc(c.cells, func(v string) bool { return c.json && (v[0] == '[' || v[0] == '{') }); i >= 0 {
		return int(c.rows[i])
	}
	return -1
}
