package format

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tula-eval/tula/shared/internal/input/message"
	"github.com/tula-eval/tula/shared/internal/problem"
)

// headerRows is how many filled rows at the top are searched for the header.
const headerRows = 20

// grid is the cells of a delimited file or a worksheet, empty rows included,
// before anything is known to be a title, a header or a record.
type grid struct {
	message.Origin
	// delimiter is 0 for a worksheet.
	delimiter rune
	rows      []gridRow
}

type gridRow struct {
	line  int
	cells []string
}

func (g *grid) add(line int, cells []string) error {
	g.rows = append(g.rows, gridRow{line, cells})
	switch {
	case len(g.rows) > MaxSegments+headerRows:
		return tooManyRows(g.Name)
	case len(cells) > maxFields:
		return tooManyFields(g.Name)
	}
	return nil
}

// filled counts the cells that are not blank.
func (r gridRow) filled() int {
	n := 0
	for _, cell := range r.cells {
		if !IsBlank(cell) {
			n++
		}
	}
	return n
}

// width counts the cells up to the last filled one.
func (r gridRow) width() int { return len(r.cells) - blankTail(r.cells) }

func (r gridRow) cell(i int) string {
	if i < len(r.cells) {
		return r.cells[i]
	}
	return ""
}

// known counts the cells that name a field with a role.
func (r gridRow) known(names FieldNames) int {
	n, hasRecording, hasSpeaker := 0, false, false
	for _, cell := range r.cells {
		if len(cell) >= 200 || cell == "" {
			continue
		}
		key := fieldKey(cell)
		if names.isKnown(key) {
			n++
		}
		hasRecording, hasSpeaker = hasRecording || slices.Contains(recordingKeys, key), hasSpeaker || slices.Contains(speakerKeys, key)
	}
	if hasRecording && hasSpeaker {
		n += 2
	}
	return n
}

// findHeader returns the header's index, or -1. That is the first row of several
// cells if it names a known field. Rows of one cell above it are titles, unless
// one of them names a field and so heads a table of one column.
func (g *grid) findHeader(names FieldNames) int {
	single, seen := -1, 0
	for i, row := range g.rows {
		filled, known := row.filled(), row.known(names)
		switch {
		case filled == 0:
			continue
		case filled > 1 && (known > 1 || known == 1 && single < 0 && (filled > 2 || !IsCode(row.cells[0]))):
			return i
		case filled > 1 || seen == headerRows:
			return single
		}
		// Below the top, "text" or "key" is more likely a word in a list of words.
		key := fieldKey(row.cells[row.width()-1])
		if known == 1 && single < 0 && (seen == 0 || names.isText(key) && !slices.Contains(plainTextKeys, key)) {
			single = i
		}
		seen++
	}
	return single
}

// table finds the header, and makes a record of each row below it.
func (g *grid) table(in *source) (*table, error) {
	t, err := g.findTable(in)
	if err != nil {
		return nil, err
	}
	t.account = in.account
	return t, nil
}

func (g *grid) findTable(in *source) (*table, error) {
	if in.onlyFields {
		return g.fieldTable(in)
	}
	names := in.Fields.withoutNumbers()
	at := g.findHeader(names)
	if in.usesColumnNumbers() && (at < 0 || g.rows[at].known(names) < 2 && slices.ContainsFunc(g.rows[at].cells, HasSpace)) {
		return g.numberedTable()
	}
	if at >= 0 {
		return g.namedTable(g.rows[at], g.rows[at+1:])
	}
	for _, row := range g.rows[:min(len(g.rows), headerRows)] {
		if row.known(names) > 1 && fieldKey(row.cells[0]) != fieldKey(row.cells[1]) {
			return nil, g.Errorf(problem.BadFormat, row.line,
				"this looks like the header, but a row above it has several cells; delete the rows above the header")
		}
	}
	t, err := g.unnamedTable()
	if err == nil && len(t.columns) == 2 && columnNumber(in.Fields.ID) == 2 {
		slices.Reverse(t.columns)
	}
	return t, err
}

func (g *grid) namedTable(header gridRow, rows []gridRow) (*table, error) {
	t := &table{Origin: g.Origin}
	places := usedColumns([]gridRow{header}, rows)
	for _, i := range places {
		name := strings.TrimSpace(header.cell(i))
		if name == "" {
			name = fmt.Sprintf("column_%d", i+1)
		}
		t.addColumn(name)
	}
	for _, row := range rows {
		if len(places) > 1 && slices.Equal(row.cells, header.cells) {
			return nil, g.Errorf(problem.BadFormat, row.line, "the header is repeated; keep only the first")
		}
	}
	return t, g.fill(t, rows, places, header.width())
}

// usedColumns lists the columns that have a filled cell.
func usedColumns(lists ...[]gridRow) []int {
	var used []bool
	for _, rows := range lists {
		for _, row := range rows {
			used = append(used, make([]bool, max(0, len(row.cells)-len(used)))...)
			for i, cell := range row.cells {
				used[i] = used[i] || !IsBlank(cell)
			}
		}
	}
	var places []int
	for i := range used {
		if used[i] {
			places = append(places, i)
		}
	}
	return places
}

// fill makes a record of each row, from the cells at the given places.
func (g *grid) fill(t *table, rows []gridRow, places []int, width int) error {
	// If most cells are there, each column gets its room at once, and is never copied.
	cells := 0
	for _, row := range rows {
		cells += len(row.cells)
	}
	for i := 0; i < len(t.columns) && len(rows)*len(t.columns) <= 2*cells; i++ {
		t.columns[i].rows, t.columns[i].cells = make([]int32, 0, len(rows)), make([]string, 0, len(rows))
	}
	for _, row := range rows {
		if row.width() == 0 {
			if len(places) == 1 {
				t.lines = append(t.lines, int32(row.line))
				t.blankTail++
			}
			continue
		}
		if !g.fits(row, width) {
			return g.Errorf(problem.BadFormat, row.line,
				"the row has %s where %d are expected; give each row every cell, and put quotes around a cell that holds %s or a line break",
				message.Count(len(row.cells), "cell"), width, problem.Quote(string(g.delimiter), problem.Own))
		}
		t.lines, t.blankTail = append(t.lines, int32(row.line)), 0
		for i, place := range places {
			if place >= len(row.cells) {
				break
			}
			if row.cells[place] != "" {
				t.set(t.columns[i], row.cells[place])
			}
		}
	}
	return nil
}

// fits reports whether a row has the table's width. Another width comes of an
// unquoted delimiter or line break, which moves text into the wrong field.
func (g *grid) fits(row gridRow, width int) bool {
	switch {
	case g.delimiter == 0:
		return true
	case g.delimiter == '\t' && len(row.cells) == width-1:
		// Trimming a line takes the tab before an empty last cell with it.
		return width > 2 || LooksLikeID(strings.TrimSpace(row.cells[0]))
	}
	return row.width() <= width && width <= len(row.cells)
}
