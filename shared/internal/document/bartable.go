package document

import (
	"bytes"

	"github.com/yuin/goldmark/ast"
	tables "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

// barTables finds GitHub's tables in a paragraph. It stands in for goldmark's own
// extension, which follows GitHub in dropping the cells of a row that is longer
// than the header. Models write such rows, and their text must be scored.
type barTables struct{}

func (barTables) Transform(paragraph *ast.Paragraph, reader text.Reader, _ parser.Context) {
	lines, source := paragraph.Lines(), reader.Source()
	header := 0
	for header+1 < lines.Len() && !isRule(lines.At(header+1), source) {
		header++
	}
	if header+1 >= lines.Len() {
		return
	}
	columns := len(cellsOf(lines.At(header), source))
	// Short rows are filled with empty cells, unless those would be most of the table.
	rows := lines.Len() - header
	if columns*rows > 4*(rows+bytes.Count(source[lines.At(header).Start:lines.At(lines.Len()-1).Stop], []byte("|"))) {
		columns = 0
	}
	table := tables.NewTable()
	for i := header; i < lines.Len(); i++ {
		// An empty header is the only way to write a table that has none.
		if line := lines.At(i); i == header+1 || i == header && len(bytes.Trim(line.Value(source), "| \t\r\n")) == 0 {
			continue
		}
		row := tables.NewTableRow(nil)
		for _, content := range cellsOf(lines.At(i), source) {
			cell := tables.NewTableCell()
			cell.Lines().Append(content)
			row.AppendChild(row, cell)
		}
		for row.ChildCount() < columns {
			row.AppendChild(row, tables.NewTableCell())
		}
		table.AppendChild(table, row)
	}
	parent := paragraph.Parent()
	parent.InsertAfter(parent, paragraph, table)
	if lines.SetSliced(0, header); header == 0 {
		parent.RemoveChild(parent, paragraph)
	}
}

// isRule reports whether a line is the one under a header, such as |---|:-:|.
func isRule(line text.Segment, source []byte) bool {
	rule := line.Value(source)
	return len(bytes.TrimLeft(rule, "|-: \t\r\n")) == 0 && bytes.ContainsRune(rule, '|') && bytes.ContainsRune(rule, '-')
}

// cellsOf cuts a line at each bar that has no backslash before it.
func cellsOf(line text.Segment, source []byte) (cells []text.Segment) {
	trim := func(start, stop int) text.Segment {
		s := text.NewSegment(start, stop)
		s = s.TrimLeftSpace(source)
		return s.TrimRightSpace(source)
	}
	line = trim(line.Start, line.Stop)
	from := line.Start
	for at := line.Start; at < line.Stop; at++ {
		if source[at] != '|' || at > line.Start && source[at-1] == '\\' {
			continue
		}
		if at > line.Start {
			cells = append(cells, trim(from, at))
		}
		from = at + 1
	}
	if from < line.Stop {
		cells = append(cells, trim(from, line.Stop))
	}
	return cells
}
