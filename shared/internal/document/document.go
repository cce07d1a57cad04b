// Package document reads a page of Markdown or HTML as the text that a reader
// sees, and keeps its tables beside the text.
//
// Markdown is first written as HTML, so html.go alone decides what is text. Both
// readers take time and memory in line with the size of the page, whatever it holds.
package document

import (
	"iter"
	"strings"
)

// Page is what a reader sees.
type Page struct {
	// Text has a line for each heading, paragraph, item and row of a table.
	Text   string
	Tables []Table
}

// Table is a table element with all that is in it. A table inside a cell is part of that cell.
type Table struct {
	Node
	// Markdown is true if the table was written with bars, and not with tags.
	Markdown bool `json:",omitempty"`
}

// Node is an element of a table, or a piece of text if it has no Tag.
type Node struct {
	Tag  string `json:",omitempty"`
	Text string `json:",omitempty"`
	// ColSpan and RowSpan are set for a cell, and are 1 unless the page says otherwise.
	ColSpan  int     `json:",omitempty"`
	RowSpan  int     `json:",omitempty"`
	Children []*Node `json:",omitempty"`
}

// IsCell reports whether n is a cell, of the header or of the body.
func (n *Node) IsCell() bool { return n.Tag == "td" || n.Tag == "th" }

// All yields n and everything in it, in the order of the page.
func (n *Node) All() iter.Seq[*Node] {
	return func(yield func(*Node) bool) { n.walk(yield) }
}

func (n *Node) walk(yield func(*Node) bool) bool {
	if !yield(n) {
		return false
	}
	for _, child := range n.Children {
		if !child.walk(yield) {
			return false
		}
	}
	return true
}

// Plain returns the text that a reader sees in n, with one space between its words.
func (n *Node) Plain() string {
	var text strings.Builder
	n.writeText(&text)
	return words(text.String())
}

func (n *Node) writeText(text *strings.Builder) {
	text.WriteString(n.Text + gapAt(n.Tag))
	for _, child := range n.Children {
		child.writeText(text)
	}
	text.WriteString(gapAt(n.Tag))
}

// Rows returns the table's cells, row by row. Cells that stand in no row make one of their own.
func (t *Table) Rows() (rows [][]*Node) {
	inRow := false
	var visit func(*Node)
	visit = func(n *Node) {
		switch {
		case n.IsCell() && inRow:
			rows[len(rows)-1] = append(rows[len(rows)-1], n)
		case n.IsCell():
			rows, inRow = append(rows, []*Node{n}), true
		case n.Tag == "tr":
			rows, inRow = append(rows, nil), true
			defer func() { inRow = false }()
			fallthrough
		default:
			for _, child := range n.Children {
				visit(child)
			}
		}
	}
	visit(&t.Node)
	return rows
}

// words leaves one space where s has white space, as a browser does. A no-break space stays.
func words(s string) string {
	return strings.Join(strings.FieldsFunc(s, func(r rune) bool { return r == ' ' || '\t' <= r && r <= '\r' }), " ")
}
