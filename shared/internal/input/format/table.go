package format

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/tula-eval/tula/shared/internal/input/message"
	"github.com/tula-eval/tula/shared/internal/problem"
)

// table is a file's records as columns, before any column has a role.
type table struct {
	message.Origin
	*account
	// lines holds each record's place in the file.
	lines   []int32
	columns []*column
	// scored lists the columns that have been read as references or predictions.
	scored []*column
	// unnamed marks a table with no field names. Its last column is the text, and
	// the one before that, if any, holds the ids.
	unnamed bool
	// json is set if new columns hold JSON values, and not plain text.
	json bool
	// singleObject marks a JSON document of one object, read as one record.
	singleObject bool
	// multiline is [Records.Multiline].
	multiline bool
	// ignoresFieldName is set for a service's file that lacks the field of text which the settings name.
	ignoresFieldName bool
	// sample is the first record of a JSON file, and extras is [Records.Extras].
	sample object
	extras []*Extra
	// blankTail counts the empty rows at the end of a table of one column.
	blankTail int
}

// column holds only the cells that are there, so records that share few fields
// take no more room than their file.
type column struct {
	name string
	// key is the name as it is matched.
	key   string
	rows  []int32
	cells []string
	// json is set if the cells are JSON values.
	json bool
	// unread marks a column of text whose cells were not loaded.
	unread bool
}

func (in *source) newTable() *table { return &table{Origin: in.origin, account: in.account} }

func (t *table) addColumn(name string) *column {
	c := &column{name: name, key: fieldKey(name), json: t.json}
	t.columns = append(t.columns, c)
	return c
}

// set gives the table's last record a cell in column c.
func (t *table) set(c *column, cell string) { c.put(len(t.lines)-1, cell) }

// put adds a cell. Rows must come in order.
func (c *column) put(row int, cell string) {
	if len(c.cells) == cap(c.cells) {
		// Left to itself, append grows a long slice by a quarter, and so copies it five times over.
		c.rows, c.cells = slices.Grow(c.rows, len(c.rows)), slices.Grow(c.cells, len(c.cells))
	}
	c.rows, c.cells = append(c.rows, int32(row)), append(c.cells, cell)
}

// addField gives records that a parser made itself a field with a value for each row.
func (s *Records) addField(name string, values []string) {
	if s.table == nil {
		s.table = &table{Origin: s.Origin, lines: s.lines}
	}
	c := s.table.addColumn(name)
	for row, value := range values {
		if value != "" {
			c.put(row, value)
		}
	}
}

// cells returns a cell for each record: "" where there is none. The caller must
// not change them.
func (t *table) cells(c *column) []string {
	if len(c.cells) == len(t.lines) {
		return c.cells
	}
	cells := make([]string, len(t.lines))
	for i, row := range c.rows {
		cells[row] = c.cells[i]
	}
	return cells
}

// records yields each record's cells in the given columns, in a slice that it
// uses again.
func (t *table) records(columns []*column) iter.Seq2[int, []string] {
	return func(yield func(int, []string) bool) {
		next := make([]int, len(columns))
		cells := make([]string, len(columns))
		for row := range t.lines {
			for i, c := range columns {
				cells[i] = ""
				if next[i] < len(c.rows) && int(c.rows[next[i]]) == row {
					cells[i] = c.cells[next[i]]
					next[i]++
				}
			}
			if !yield(row, cells) {
				return
			}
		}
	}
}

// labels returns a column as ids, sources or group values: trimmed text, with
// JSON numbers and booleans as they are written and other JSON values empty.
func (t *table) labels(c *column) []string {
	labels := make([]string, len(t.lines))
	for i, cell := range c.cells {
		if c.json {
			cell = jsonLabel(cell)
		} else if cell == uncomputed {
			continue
		}
		labels[c.rows[i]] = strings.TrimSpace(cell)
	}
	return labels
}

// divide is [Records.Divide] for the fields. The table may be nil.
func (t *table) divide(group []int32, n int) []*table {
	tables := make([]*table, n)
	if t == nil {
		return tables
	}
	for g := range tables {
		tables[g] = &table{Origin: t.Origin}
	}
	newRow := make([]int, len(group))
	for row, g := range group {
		if g >= 0 {
			newRow[row] = len(tables[g].lines)
			tables[g].lines = append(tables[g].lines, t.lines[row])
		}
	}
	for k, c := range t.columns {
		isScored := slices.Contains(t.scored, c)
		for _, part := range tables {
			part.columns = append(part.columns, &column{name: c.name, key: c.key, json: c.json, unread: c.unread})
			if isScored {
				part.scored = append(part.scored, part.columns[k])
			}
		}
		for i, row := range c.rows {
			if !isScored && int(row) < len(group) && group[row] >= 0 {
				tables[group[row]].columns[k].put(newRow[row], c.cells[i])
			}
		}
	}
	return tables
}

// quoteField names a field in a message. A submitter reads only the number of a benchmark's field.
func (t *table) quoteField(c *column) problem.Text {
	return t.Quote(c.name).Or(fmt.Sprintf("number %d", slices.Index(t.columns, c)+1))
}

// describeFields lists the field names for a message.
func (t *table) describeFields() problem.Text {
	if len(t.columns) == 0 {
		return problem.Phrase("it has no fields")
	}
	var names []string
	for _, c := range t.columns {
		names = append(names, c.name)
	}
	return problem.Phrase("its fields are %s", problem.List(names, t.From())).Or("it has " + message.Count(len(names), "field"))
}

// describePaths lists the paths that hold text, if any lies deeper than a field.
func (t *table) describePaths() problem.Text {
	isFlat := len(t.lines) > 1 && !slices.ContainsFunc(t.sample, func(m member) bool { return m.value[0] == '{' || m.value[0] == '[' })
	if isFlat && !t.unnamed {
		return problem.Text{}
	}
	return t.sample.describePaths(t.From())
}
