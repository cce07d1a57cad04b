package format

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tula-eval/tula/shared/internal/input/message"
	"github.com/tula-eval/tula/shared/internal/problem"
)

// addOnlyObject reads a document that is one object. That may be:
//
//	{"columns": [...], "index": [...], "data": [[...]]}   pandas' split layout
//	{"schema": {...}, "data": [{...}]}                    pandas' table layout
//	{"u1": {"text": "a"}, "u2": {"text": "b"}}            pandas' index layout, or rows by id
//	{"text": {"0": "a", "1": "b"}}                        pandas' columns layout
//	{"refs": ["a", "b"], "preds": ["x", "y"]}             a list for each field
//	{"reference": "a", "prediction": "x"}                 one row
//	{"u1": "a", "u2": "b"}                                texts by id
func (j *jsonTable) addOnlyObject(line int, members object) error {
	value := func(key string) string {
		if i := slices.IndexFunc(members, func(m member) bool { return m.key == key }); i >= 0 && len(members) <= 3 {
			return members[i].value
		}
		return " "
	}
	var known object
	hasPath := false
	for _, m := range members[:min(len(members), mostRecordFields+1)] {
		isParent := slices.ContainsFunc(j.names.all(), func(name string) bool { return strings.HasPrefix(name, m.key+".") })
		if hasPath = hasPath || isParent; len(members) <= mostRecordFields && (isParent || j.names.isKnown(fieldKey(m.key))) {
			known = append(known, m)
		}
	}
	switch {
	case value("columns")[0] == '[' && value("data")[0] == '[':
		return j.addSplit(line, value("columns"), value("index"), value("data"))
	case value("schema")[0] == '{' && value("data")[0] == '[':
		return j.addObjects(line, value("data"))
	case known == nil && allStartWith(members, '{'):
		return j.addRowsByKey(members)
	case known == nil:
		return j.addTextsByID(members)
	case hasPath && j.isRecord(members):
	case allStartWith(members, '{'):
		return j.addColumnsByKey(members)
	case allStartWith(known, '[') && !j.isLines && !slices.ContainsFunc(known, func(m member) bool { return fieldKey(m.key) == latticeKey }):
		return j.addLists(members, known)
	}
	j.table.singleObject = !j.isLines
	return j.addObject(line, members)
}

func allStartWith(members object, first byte) bool {
	return len(members) > 0 && !slices.ContainsFunc(members, func(m member) bool { return m.value[0] != first })
}

// isRecord reports whether a dotted path of the settings leads to a value in these members.
func (j *jsonTable) isRecord(members object) bool {
	return slices.ContainsFunc(members, func(m member) bool {
		return slices.ContainsFunc(j.names.all(), func(name string) bool {
			rest, ok := strings.CutPrefix(name, m.key+".")
			if !ok {
				return false
			}
			value := follow(m.value, rest)
			return value != "" && (m.value[0] != '[' || value[0] != '[')
		})
	})
}

func (j *jsonTable) addTextsByID(members object) error {
	t := j.table
	t.unnamed = true
	ids, texts := t.addColumn(""), t.addColumn("")
	for _, m := range members {
		t.lines = append(t.lines, int32(m.line))
		t.set(ids, jsonQuote(m.key))
		t.set(texts, m.value)
	}
	return j.in.charge(valueCost * len(members))
}

func (j *jsonTable) addObjects(line int, array string) error {
	for value := range inside(array) {
		if value[0] != '{' {
			return j.Errorf(problem.BadFormat, line, `each row of "data" must be an object; write the file with orient="records"`)
		}
		if err := j.addObject(line, splitObject(j.members[:0], value, line, maxFields)); err != nil {
			return err
		}
	}
	return nil
}

func (j *jsonTable) addRowsByKey(members object) error {
	keys := make([]string, len(members))
	for i, m := range members {
		keys[i], j.members = m.key, splitObject(j.members[:0], m.value, m.line, maxFields)
		if err := j.addObject(m.line, j.members); err != nil {
			return err
		}
	}
	j.addIndex(keys)
	return nil
}

func (j *jsonTable) addColumnsByKey(members object) error {
	var keys []string
	var rows []object
	rowOf := map[string]int{}
	for _, field := range members {
		for _, m := range splitObject(nil, field.value, field.line, MaxSegments) {
			row, seen := rowOf[m.key]
			if !seen {
				if len(keys) == MaxSegments {
					return tooManyRows(j.Name)
				}
				row, rowOf[m.key] = len(keys), len(keys)
				keys, rows = append(keys, m.key), append(rows, nil)
			}
			if err := j.in.charge(3 * valueCost); err != nil {
				return err
			}
			rows[row] = append(rows[row], member{field.key, m.value, field.line})
		}
	}
	j.table.Unit = "row"
	for i, row := range rows {
		if err := j.addObject(i+1, row); err != nil {
			return err
		}
	}
	j.addIndex(keys)
	return nil
}

func (j *jsonTable) addSplit(line int, columns, index, data string) error {
	var names []string
	for name := range inside(columns) {
		if names = append(names, jsonLabel(name)); len(names) > maxFields {
			return tooManyFields(j.Name)
		}
	}
	j.table.Unit = "row"
	for row := range inside(data) {
		j.members = j.members[:0]
		number, cells := len(j.table.lines)+1, 0
		if row[0] == '[' {
			for value := range inside(row) {
				if cells++; cells <= len(names) {
					j.members = append(j.members, member{names[cells-1], value, line})
				}
			}
		}
		if cells != len(names) {
			return j.table.Errorf(problem.BadFormat, number, `the row has %s and "columns" names %d; give each row every value`, message.Count(cells, "value"), len(names))
		}
		if err := j.addObject(number, j.members); err != nil {
			return err
		}
	}
	if index[0] != '[' {
		return nil
	}
	var keys []string
	for key := range inside(index) {
		if keys = append(keys, jsonLabel(key)); len(keys) > len(j.table.lines) {
			break
		}
	}
	if len(keys) != len(j.table.lines) {
		return j.Errorf(problem.BadFormat, line, `"index" and "data" differ in length; write the file again`)
	}
	j.addIndex(keys)
	return nil
}

// addLists makes a row of each position in the lists. Other members, such as a score for the whole file, are left out.
func (j *jsonTable) addLists(members, known object) error {
	length := func(list string) (n int) {
		for range inside(list) {
			n++
		}
		return n
	}
	t, rows := j.table, length(known[0].value)
	if rows > MaxSegments {
		return tooManyRows(j.Name)
	}
	for _, m := range known {
		if n := length(m.value); n != rows {
			return j.Errorf(problem.SegmentMismatch, m.line, "the list %s has %s and %s has %d; give each list one item for each segment, "+
				"with a segment's several references in a list of their own. If this is one segment, name the file .jsonl",
				j.Quote(m.key), message.Count(n, "item"), j.Quote(known[0].key), rows)
		}
	}
	t.Unit = "item"
	for row := range rows {
		t.lines = append(t.lines, int32(row+1))
	}
	for _, m := range members {
		if m.value[0] != '[' || length(m.value) != rows {
			continue
		}
		c := t.addColumn(m.key)
		for value := range inside(m.value) {
			if c.put(len(c.cells), value); len(value) > maxRowBytes {
				return rowTooLargeError(t.Origin, len(c.cells))
			}
		}
	}
	return nil
}

// addIndex keeps the keys of the rows. They are the ids, unless the rows have their own
// or the keys only count the rows from 0, as pandas does by default.
func (j *jsonTable) addIndex(keys []string) {
	t := j.table
	name := "id"
	counts := all(keys, func(key string) bool {
		n, err := strconv.Atoi(key)
		return err == nil && 0 <= n && n < len(keys)
	})
	if own, err := t.find(idKeys); counts || own != nil || err != nil {
		name = "index"
	}
	if j.byName[name] == nil {
		c := t.addColumn(name)
		c.json = name == "id" || !counts
		for row, key := range keys {
			if c.json {
				key = jsonQuote(key)
			}
			c.put(row, key)
		}
	}
}
