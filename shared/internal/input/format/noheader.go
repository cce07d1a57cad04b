package format

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tula-eval/tula/shared/internal/input/message"
	"github.com/tula-eval/tula/shared/internal/problem"
)

// usesColumnNumbers reports whether the settings give the text of this file by a column's number.
func (in *source) usesColumnNumbers() bool {
	return (in.Role == Reference || in.combined) && columnNumber(in.Fields.Reference) > 0 ||
		in.Role == Prediction && columnNumber(in.Fields.Prediction) > 0
}

// numberedTable reads a table with no header, and calls its columns 1, 2, 3 and so on.
func (g *grid) numberedTable() (*table, error) {
	rows := g.withoutTitles()
	first := slices.IndexFunc(rows, func(r gridRow) bool { return r.width() > 0 })
	if first < 0 {
		return &table{Origin: g.Origin}, nil
	}
	top := rows[first]
	if isCounting(top.cells) {
		return g.namedTable(top, rows[first+1:]) // What pandas calls columns that have no names.
	}
	if looksLikeHeader(top, rows[first+1:]) {
		return nil, g.Errorf(problem.BadFormat, top.line,
			"the first row looks like a header, which would be scored as a segment; give the fields by their names, or delete the row")
	}
	width := len(top.cells)
	if g.delimiter == 0 || g.delimiter == '\t' {
		// Here an empty last cell may be left out, so the first row may be a short one.
		for _, row := range rows[first:min(len(rows), first+headerRows)] {
			width = max(width, min(row.width(), len(top.cells)+1))
		}
	}
	t := &table{Origin: g.Origin}
	places := make([]int, width)
	for i := range places {
		places[i] = i
		t.addColumn(strconv.Itoa(i + 1))
	}
	return t, g.fill(t, rows, places, width)
}

// isCounting reports whether cells are 0, 1, 2 and so on, after an empty cell if there is one.
func isCounting(cells []string) bool {
	if cells[0] == "" {
		cells = cells[1:]
	}
	for i, cell := range cells {
		if cell != strconv.Itoa(i) {
			return false
		}
	}
	return len(cells) > 1
}

// looksLikeHeader reports whether a row is all names, above a column that holds nothing like a name.
func looksLikeHeader(top gridRow, below []gridRow) bool {
	isName := func(cell string) bool { return cell != "" && isIdentifier(cell) && isASCIILetter(rune(cell[0])) }
	if !all(top.cells[:top.width()], func(cell string) bool { return cell == "" || isName(cell) }) || len(below) == 0 || IsCode(top.cells[0]) {
		return false
	}
	below = below[:min(len(below), headerRows)]
	for i := range top.width() {
		if !slices.ContainsFunc(below, func(row gridRow) bool { return isName(row.cell(i)) && !hasDigit(row.cell(i)) }) {
			return true
		}
	}
	return false
}

// unnamedTable reads one column as texts, and two as ids and texts.
func (g *grid) unnamedTable() (*table, error) {
	t := &table{Origin: g.Origin, unnamed: true}
	rows := g.withoutTitles()
	places := usedColumns(rows)
	if len(places) == 0 {
		return t, nil
	}
	first := rows[slices.IndexFunc(rows, func(r gridRow) bool { return r.width() > 0 })]
	if len(places) == 1 && len(first.cells) == 2 && IsCode(first.cells[0]) {
		places = []int{0, 1} // Every text is empty.
	}
	width := places[len(places)-1] + 1
	if len(places) > 2 && g.delimiter != 0 && first.width() <= 2 {
		width = max(1, first.width()) // The fault is in the row that is wider.
	} else if len(places) > 2 || len(places) == 2 && g.doubtsIDs(rows, places) {
		return nil, g.unknownHeader(first)
	}
	for range places {
		t.addColumn("")
	}
	return t, g.fill(t, rows, places, width)
}

// withoutTitles drops the titles above a table that has no header. A lone cell
// without spaces stays: it is an id whose text is empty.
func (g *grid) withoutTitles() []gridRow {
	first := slices.IndexFunc(g.rows, func(r gridRow) bool { return r.filled() > 1 })
	if first < 0 || !LooksLikeID(strings.TrimSpace(g.rows[first].cells[0])) {
		return g.rows
	}
	start := 0
	for start < first && (g.rows[start].width() == 0 || isTitle(g.rows[start].cells[0])) {
		start++
	}
	return g.rows[start:]
}

func isTitle(cell string) bool {
	word, rest := CutID(cell)
	return rest != "" && !IsCode(word) || strings.HasPrefix(word, "sep=")
}

// doubtsIDs reports whether two columns may be something else than ids and texts:
// a table under a header, or sentences that were split at their commas.
func (g *grid) doubtsIDs(rows []gridRow, places []int) bool {
	var ids, texts []string
	for _, row := range rows {
		if len(ids) == headerRows {
			break
		}
		if row.width() > 0 {
			ids, texts = append(ids, strings.TrimSpace(row.cell(places[0]))), append(texts, strings.TrimSpace(row.cell(places[1])))
		}
	}
	isPhrase := func(id string) bool { return HasSpace(id) && BaseName(id) == id }
	switch {
	case (g.delimiter == ',' || g.delimiter == ';') && slices.ContainsFunc(ids, isPhrase):
		return true
	case len(ids) < 2:
		return false
	case ids[0] == "0" && texts[0] == "1" && ids[1] != "1":
		return true // What pandas calls columns that have no names.
	}
	return !hasDigit(ids[0]) && IsASCII(ids[0]+texts[0]) &&
		(all(ids[1:], hasDigit) || !slices.ContainsFunc(ids[1:], IsASCII) || !slices.ContainsFunc(texts[1:], IsASCII))
}

func (g *grid) unknownHeader(first gridRow) error {
	var cells problem.Text
	if all(first.cells, isIdentifier) {
		cells = problem.Phrase(" (%s)", problem.List(first.cells[:first.width()], g.From())).Or("")
	}
	return g.Errorf(problem.BadFormat, first.line,
		"the first row%s names no known field, and the table is not plainly ids and texts; start it with a header such as "+
			"id, reference, prediction, or give its columns' names or numbers with %s, %s and %s", cells, message.IDField, message.RefField, message.PredField)
}
