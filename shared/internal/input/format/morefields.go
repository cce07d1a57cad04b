package format

import "slices"

// Name is the field's name as the file spells it.
func (f Field) Name() string { return f.column.name }

// Fields returns all the file's fields.
func (s *Records) Fields() (fields []Field) {
	if s.table != nil {
		for _, c := range s.table.columns {
			fields = append(fields, Field{s, c})
		}
	}
	return fields
}

// SetField gives the rows one more field, in place of any of that name that is not
// scored. Copies of the struct keep the fields that they had.
func (s *Records) SetField(name string, values []string) {
	t := table{Origin: s.Origin}
	if s.table != nil {
		t = *s.table
	}
	for row := len(t.lines); row < s.Len; row++ {
		t.lines = append(t.lines, int32(s.Line(row)))
	}
	t.json = false
	t.columns = slices.DeleteFunc(slices.Clone(t.columns), func(c *column) bool { return c.key == fieldKey(name) && !slices.Contains(t.scored, c) })
	s.table = &t
	s.addField(name, values)
}
