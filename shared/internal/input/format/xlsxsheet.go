package format

import (
	"cmp"
	"encoding/xml"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/xuri/excelize/v2"

	"github.com/tula-eval/tula/shared/internal/problem"
)

// uncomputed stands for a formula whose value is not in the file, as when a program
// wrote a text that starts with "=". No cell's own text can be a NUL.
const uncomputed = "\x00"

var errBadCell = errors.New("a cell has a place or a value that cannot be")

// placedCell is a cell that is not empty. Rows and columns count from 1.
type placedCell struct {
	row, column int32
	text        string
}

// readSheet returns a sheet's rows, up to the last that has a cell. It has none if all its cells are blank.
func (b *workbook) readSheet(part string) (*grid, error) {
	var cells []placedCell
	row, column := 0, 0
	err := b.walk(part, func(x *xmlReader, e xml.StartElement) (err error) {
		switch name := attribute(e, "r"); e.Name.Local {
		case "row":
			// A row and a cell need not give their place.
			next := cmp.Or(numberIn(e, "r"), row+1)
			if next <= row || next > MaxSegments {
				return errBadCell
			}
			row, column = next, 0
		case "c":
			next := column + 1
			if name != "" {
				next, err = excelize.ColumnNameToNumber(strings.TrimRight(name, "0123456789"))
			}
			if err != nil || next <= column || next > maxFields || row == 0 {
				return errBadCell
			}
			column = next
			text, err := b.readCell(x, e)
			if err != nil || text == "" {
				return err
			}
			cells = append(cells, placedCell{int32(row), int32(column), text})
			return b.in.charge(valueCost + len(text))
		}
		return nil
	})
	if err != nil || !slices.ContainsFunc(cells, func(c placedCell) bool { return !IsBlank(c.text) }) {
		return &grid{Origin: b.Origin}, err
	}
	return b.arrange(cells)
}

// arrange puts cells into rows. Far to the right, the empty columns are left out, or one stray cell would pad each row with thousands.
func (b *workbook) arrange(cells []placedCell) (*grid, error) {
	const keptColumns, mostPadding = 52, 1_000_000
	far := map[int32]int{}
	for _, c := range cells {
		if c.column > keptColumns {
			far[c.column] = 0
		}
	}
	for i, column := range slices.Sorted(maps.Keys(far)) {
		far[column] = keptColumns + 1 + i
	}
	place := func(c placedCell) int { return cmp.Or(far[c.column], int(c.column)) }
	g, padding := &grid{Origin: b.Origin}, -keptColumns*len(cells)
	for len(cells) > 0 {
		n := 0
		for n < len(cells) && int(cells[n].row) == len(g.rows)+1 {
			n++
		}
		width := 0
		if n > 0 {
			width = place(cells[n-1])
		}
		if padding += width; padding > mostPadding {
			return nil, problem.Errorf(problem.TooLarge, "%s has millions of empty cells between those of its rows; "+
				"delete the columns that are not scored, or save the table as CSV in UTF-8", b.Name)
		}
		if err := b.in.charge(valueCost + valueCost/2*(width-n)); err != nil {
			return nil, err
		}
		texts := make([]string, width)
		for _, c := range cells[:n] {
			texts[place(c)-1] = c.text
		}
		if err := g.add(len(g.rows)+1, texts); err != nil {
			return nil, err
		}
		cells = cells[n:]
	}
	return g, nil
}

// cellContent is what stands inside a cell or a shared text.
type cellContent struct {
	text       string
	hasFormula bool
}

// readCellContent reads to the end of the element that has just started. It leaves out formulas and phonetic hints.
func readCellContent(x *xmlReader) (content cellContent, err error) {
	var text textBuilder
	for depth := len(x.open); len(x.open) >= depth && err == nil; {
		var token xml.Token
		token, err = x.next()
		switch token := token.(type) {
		case xml.StartElement:
			if name := token.Name.Local; err == nil && (name == "f" || name == "rPh") {
				content.hasFormula, err = content.hasFormula || name == "f", x.skip()
			}
		case xml.CharData:
			// Space between the elements only lays them out.
			if inside := x.open[len(x.open)-1].Local; inside == "t" || inside == "v" || !IsBlank(string(token)) {
				text.add(string(token))
			}
		}
	}
	if content.text = text.String(); !text.isFull() {
		content.text = unescapeCell(content.text)
	}
	return content, err
}

// unescapeCell resolves escapes such as _x000D_, which stand for characters that XML cannot hold.
func unescapeCell(text string) string {
	if !strings.Contains(text, "_x") {
		return text
	}
	const length = len("_x000D_")
	var plain strings.Builder
	for text != "" {
		if len(text) >= length && text[:2] == "_x" && text[length-1] == '_' {
			if n, err := strconv.ParseUint(text[2:length-1], 16, 16); err == nil && n != 0 && utf8.ValidRune(rune(n)) {
				plain.WriteRune(rune(n))
				text = text[length:]
				continue
			}
		}
		plain.WriteByte(text[0])
		text = text[1:]
	}
	return plain.String()
}

// readCell returns the text that a cell displays.
func (b *workbook) readCell(x *xmlReader, e xml.StartElement) (string, error) {
	content, err := readCellContent(x)
	kind, value := attribute(e, "t"), strings.TrimSpace(content.text)
	switch {
	case err != nil, kind == "str", kind == "inlineStr" && !content.hasFormula:
		return content.text, err
	case value == "" && content.hasFormula:
		return uncomputed, nil
	case value == "":
		return "", nil
	case kind == "s":
		i, err := strconv.Atoi(value)
		if err != nil || i < 0 || i >= len(b.shared) {
			return "", errBadCell
		}
		return b.shared[i], nil
	case kind == "b" && value == "0":
		return "FALSE", nil
	case kind == "b":
		return "TRUE", nil
	case (kind == "" || kind == "n") && isNumber(value):
		return b.numbers.display(value, numberIn(e, "s")), nil
	}
	return content.text, nil
}
