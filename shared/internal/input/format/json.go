package format

import (
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/tula-eval/tula/shared/internal/problem"
)

// mostRecordFields is the most keys that an object can have and still be taken for one record.
// A map from words to their transliterations may well hold the word "text", but it has many other keys.
const mostRecordFields = 32

// jsonTable gathers records, which are all objects or all strings.
type jsonTable struct {
	jsonReader
	in      *source
	table   *table
	byName  map[string]*column
	members object
	names   FieldNames
	isLines bool
	// The first record settles whether the file is in a service's layout, or is one document in pieces.
	layout   *layout
	textract *textract
	segments *[]Turn
}

// parseJSON reads JSON Lines, an array, or one object in any of the layouts of jsonlayout.go.
func parseJSON(in *source) (*table, error) { return readJSON(in, false) }

// parseJSONLines reads the same, but takes an object of lists for one row.
func parseJSONLines(in *source) (*table, error) { return readJSON(in, true) }

// opensJSON reports whether text starts as an object or an array of rows does,
// and not as "[noise]" or "{laugh}".
func opensJSON(text string) bool {
	if !strings.HasPrefix(text, "{") && !strings.HasPrefix(text, "[") {
		return false
	}
	rest := strings.TrimSpace(text[1:])
	return strings.HasPrefix(rest, `"`) || strings.HasPrefix(rest, "{")
}

// isJSON is false for an array on each line, which naming the format would not make readable.
func isJSON(in *source) bool {
	start := in.start
	if !opensJSON(start) {
		return false
	}
	first, _, _ := strings.Cut(start, "\n")
	return start[0] == '{' && strings.Contains(start, `":`) || len(strings.TrimSpace(first)) == 1 || isValidJSON(withoutNaN(in.text))
}

func mayBeJSON(in *source) bool {
	first, _, _ := strings.Cut(strings.TrimSpace(in.text), "\n")
	return opensJSON(in.start) || strings.HasPrefix(first, `"`) && isValidJSON(first)
}

func isValidJSON(text string) bool { return jsontext.Value(bytesOf(text)).IsValid(scanOptions...) }

func readJSON(in *source, isLines bool) (*table, error) {
	t := in.newTable()
	t.json = true
	j := &jsonTable{in: in, table: t, byName: map[string]*column{}, names: in.Fields, isLines: isLines}
	j.Origin = in.origin
	j.start(withoutNaN(in.text))
	var err error
	switch j.PeekKind() {
	case '[':
		err = j.readArray()
	case '{':
		err = j.readFirstObject()
	default:
		err = j.readRecords()
	}
	if err == nil {
		err = j.end()
	}
	if err == nil {
		err = j.finishLayout()
	}
	if err != nil {
		return nil, err
	}
	t.addPaths(j.names)
	return t, nil
}

func (j *jsonTable) readArray() error {
	if err := j.bracket(); err != nil {
		return err
	}
	if err := j.readRecords(); err != nil {
		return err
	}
	return j.bracket()
}

func (j *jsonTable) readFirstObject() error {
	line := j.line()
	members, err := j.appendObject(nil, true)
	if err != nil {
		return err
	}
	if j.settleLayout(members); !j.more() && j.layout == nil && j.textract == nil {
		return j.addOnlyObject(line, members)
	}
	if err := j.addRecord(line, members); err != nil {
		return err
	}
	return j.readRecords()
}

func (j *jsonTable) readRecords() error {
	for j.more() {
		if len(j.table.lines) == MaxSegments {
			return tooManyRows(j.Name)
		}
		if err := j.readRecord(); err != nil {
			return err
		}
	}
	return nil
}

func (j *jsonTable) readRecord() (err error) {
	t, line := j.table, j.line()
	if len(t.lines)%4096 == 0 && j.in.ctx.Err() != nil {
		return j.in.ctx.Err()
	}
	if j.PeekKind() == '{' && !t.unnamed {
		if j.members, err = j.appendObject(j.members[:0], false); err != nil {
			return err
		}
		if t.sample == nil {
			j.settleLayout(slices.Clone(j.members))
		}
		return j.addRecord(line, j.members)
	}
	value, err := j.value()
	if err != nil {
		return j.explain(err)
	}
	if len(t.lines) == 0 && t.sample == nil {
		t.unnamed = true
		t.addColumn("")
	}
	// A list might be candidates, or an id and a text, or a whole set of references.
	if !t.unnamed || value[0] != '"' && value != "null" {
		return j.Errorf(problem.BadFormat, line,
			`rows must be all objects or all strings; put a list in a field, as in {"references": ["a", "b"]}`)
	}
	t.lines = append(t.lines, int32(line))
	t.set(t.columns[0], value)
	return nil
}

// addObject makes a row of an object's members.
func (j *jsonTable) addObject(line int, members object) error {
	t := j.table
	if len(t.lines) == MaxSegments {
		return tooManyRows(j.Name)
	}
	t.lines = append(t.lines, int32(line))
	for _, m := range members {
		c := j.byName[m.key]
		if c == nil {
			c = t.addColumn(m.key)
			j.byName[m.key] = c
		}
		switch n := len(c.rows); {
		case len(t.columns) > maxFields:
			return tooManyFields(j.Name)
		case len(m.value) > maxRowBytes:
			return rowTooLargeError(t.Origin, line)
		case n > 0 && int(c.rows[n-1]) == len(t.lines)-1:
			return j.Errorf(problem.BadFormat, m.line, "an object has %s twice; keep one, or make its value a list",
				problem.Phrase("the key %s", t.Quote(c.name)).Or("a key"))
		}
		t.set(c, m.value)
	}
	return nil
}
