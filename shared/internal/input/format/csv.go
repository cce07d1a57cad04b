package format

import (
	"cmp"
	"context"
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/tula-eval/tula/shared/internal/input/message"
	"github.com/tula-eval/tula/shared/internal/problem"
)

func parseCSV(in *source) (*table, error) { return parseDelimited(in, ',') }
func parseTSV(in *source) (*table, error) { return parseDelimited(in, '\t') }

func mayBeCSV(in *source) bool { return showsColumns(in.text, ',', in.Fields.withoutNumbers()) }
func mayBeTSV(in *source) bool { return showsColumns(in.text, '\t', in.Fields.withoutNumbers()) }

func isCSV(in *source) bool { return startsWithHeader(in, ",") || startsWithHeader(in, ";") }
func isTSV(in *source) bool { return startsWithHeader(in, "\t") }

// startsWithHeader reports whether the first line names a field of text and another known one.
func startsWithHeader(in *source, delimiter string) bool {
	line, _, _ := strings.Cut(in.start, "\n")
	if len(line) > 1000 || !strings.Contains(line, delimiter) {
		return false
	}
	names, known, hasText := in.Fields.withoutNumbers(), map[string]bool{}, false
	for cell := range strings.SplitSeq(line, delimiter) {
		if key := fieldKey(strings.Trim(cell, "\"\r")); names.isKnown(key) {
			known[key], hasText = true, hasText || names.isText(key)
		}
	}
	return hasText && len(known) > 1
}

// parseDelimited reads a CSV or TSV file. usual is the delimiter that its name
// suggests, which spreadsheets do not always keep to.
func parseDelimited(in *source, usual rune) (*table, error) {
	text, names := in.text, in.Fields.withoutNumbers()
	// Python's csv module doubles the CR on Windows, and Excel's "Macintosh" formats end rows in CR alone.
	text = strings.ReplaceAll(text, "\r\r\n", "\r\n")
	if !strings.Contains(text, "\n") {
		text = strings.ReplaceAll(text, "\r", "\n")
	}
	var firstErr error
	for _, delimiter := range likelyDelimiters(text, usual, names) {
		g, err := in.splitGrid(text, delimiter, names)
		if err == nil {
			var t *table
			if t, err = g.table(in); err == nil {
				return t, nil
			}
		}
		if p := problem.As(err); p == nil || p.Code == problem.TooLarge {
			return nil, err
		}
		firstErr = cmp.Or(firstErr, err)
	}
	return nil, firstErr
}

// likelyDelimiters judges by the top of the file. Only a table of one column
// shows no delimiter, and so may get two to try.
func likelyDelimiters(text string, usual rune, names FieldNames) []rune {
	var byHeader, byIDs rune
	mostKnown, shortestID, oneColumn := 0, len(text), false
	for _, delimiter := range []rune{'\t', ',', ';'} {
		top := sampleGrid(text, delimiter)
		if at := top.findHeader(names); at >= 0 {
			header := top.rows[at]
			// A row that still holds a tab or the usual delimiter is a sentence that was cut in the wrong places.
			isCut := delimiter != '\t' && slices.ContainsFunc(header.cells, func(cell string) bool {
				return strings.Contains(strings.TrimSpace(cell), "\t") || at > 0 && delimiter != usual && strings.ContainsRune(cell, usual)
			})
			if known := header.known(names); len(header.cells) > 1 && known > mostKnown && !isCut {
				byHeader, mostKnown = delimiter, known
			}
			oneColumn, top.rows = len(header.cells) == 1, top.rows[at+1:]
		}
		// Sentences hold commas too, so those count only after something like an id.
		id, split := top.firstID()
		if split && len(id) < shortestID && (IsCode(id) || !oneColumn && (usual != '\t' || delimiter == '\t')) {
			byIDs, shortestID = delimiter, len(id)
		}
	}
	switch {
	case byHeader != 0:
		return []rune{byHeader}
	case byIDs != 0:
		return []rune{byIDs}
	case oneColumn && usual == ',':
		return []rune{',', ';'}
	}
	return []rune{usual}
}

// showsColumns reports whether the top of a file has a header or rows of several cells.
func showsColumns(text string, usual rune, names FieldNames) bool {
	top := sampleGrid(text, likelyDelimiters(text, usual, names)[0])
	_, split := top.firstID()
	return split || top.findHeader(names) >= 0
}

// sampleGrid reads the top of a file, forgiving what a wrong delimiter does to quotes.
func sampleGrid(text string, delimiter rune) *grid {
	const mostBytes = 1 << 20
	reader := newCSVReader(strings.NewReader(text[:min(len(text), mostBytes)]), delimiter)
	reader.LazyQuotes = true
	g := &grid{delimiter: delimiter}
	for len(g.rows) < 5*headerRows {
		cells, err := reader.Read()
		if err != nil {
			break
		}
		g.rows = append(g.rows, gridRow{cells: cells})
	}
	return g
}

// firstID returns the first cell of the first row that has several, and whether
// at least half of the rows have.
func (g *grid) firstID() (id string, split bool) {
	n := 0
	for _, row := range g.rows {
		if len(row.cells) > 1 {
			if n++; id == "" {
				id = row.cells[0]
			}
		}
	}
	return id, n > 0 && 2*n >= len(g.rows)
}

func newCSVReader(r io.Reader, delimiter rune) *csv.Reader {
	reader := csv.NewReader(r)
	reader.Comma, reader.FieldsPerRecord, reader.TrimLeadingSpace = delimiter, -1, delimiter != '\t'
	return reader
}

// splitGrid decides whether quotes in a file are quoting or text. They are text
// if no cell starts with one. Most tools that write TSV never quote, so there they
// are quoting only if some cell needed it.
func (in *source) splitGrid(text string, delimiter rune, names FieldNames) (*grid, error) {
	ctx, file := in.ctx, in.origin
	if !opensQuote(text, delimiter) {
		return splitPlain(file, text, delimiter)
	}
	quoted, err := splitQuoted(ctx, file, text, delimiter)
	if p := problem.As(err); delimiter != '\t' || err != nil && (p == nil || p.Code != problem.BadFormat) {
		return quoted, err
	}
	if err := in.chargeMarks(text, "\n\t"); err != nil { // Both readings are held at once.
		return nil, err
	}
	plain, plainErr := splitPlain(file, text, delimiter)
	if plainErr != nil || err != nil {
		return plain, plainErr
	}
	if line := quoted.firstWith("\n"); line > 0 && plain.isRectangular() {
		return nil, file.Errorf(problem.BadFormat, line,
			"a quote here either is text or joins several lines into one cell; save the file as CSV or JSON Lines, where quotes are certain")
	}
	if quoted.firstWith("\"\t\n") > 0 || plain.findHeader(names) < 0 && quoted.findHeader(names) >= 0 || plain.quotesEveryID() {
		return quoted, nil
	}
	return plain, nil
}

// opensQuote reports whether a quote starts any cell.
func opensQuote(text string, delimiter rune) bool {
	for at := 0; ; at++ {
		next := strings.IndexByte(text[at:], '"')
		if next < 0 {
			return false
		}
		at += next
		before := strings.TrimRight(text[:at], " ")
		if before == "" || before[len(before)-1] == '\n' || rune(before[len(before)-1]) == delimiter {
			return true
		}
	}
}

func splitPlain(file message.Origin, text string, delimiter rune) (*grid, error) {
	g := &grid{Origin: file, delimiter: delimiter, rows: make([]gridRow, 0, min(MaxSegments, strings.Count(text, "\n"))+1)}
	for line := range strings.Lines(text) {
		line = strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")
		if strings.Count(line, string(delimiter)) >= maxFields {
			return nil, tooManyFields(file.Name)
		}
		if err := g.add(len(g.rows)+1, strings.Split(line, string(delimiter))); err != nil {
			return nil, err
		}
	}
	return g, nil
}

// splitQuoted reads strictly. It puts back the empty lines that encoding/csv
// skips, because in a table of one column they are segments.
func splitQuoted(ctx context.Context, file message.Origin, text string, delimiter rune) (*grid, error) {
	g := &grid{Origin: file, delimiter: delimiter}
	reader := newCSVReader(contextReader{ctx, strings.NewReader(text)}, delimiter)
	for line, offset := 1, 0; ; {
		cells, err := reader.Read()
		if parse, ok := errors.AsType[*csv.ParseError](err); ok {
			return nil, file.Errorf(problem.BadFormat, parse.StartLine,
				`a quote is not closed, or stands inside a cell; put quotes around the whole cell and double those in it, as in "say ""hi"""`)
		}
		if err != nil && !errors.Is(err, io.EOF) {
			return nil, err
		}
		end := int(reader.InputOffset())
		next := line + strings.Count(text[offset:end], "\n")
		start := next
		if err == nil {
			start, _ = reader.FieldPos(0)
		}
		for ; line < start; line++ {
			if err := g.add(line, nil); err != nil {
				return nil, err
			}
		}
		if cells == nil {
			return g, nil
		}
		if err := g.add(start, cells); err != nil {
			return nil, err
		}
		line, offset = next, end
	}
}

// firstWith returns the line of the first cell that holds one of chars, or 0.
func (g *grid) firstWith(chars string) int {
	for _, row := range g.rows {
		if slices.ContainsFunc(row.cells, func(cell string) bool { return strings.ContainsAny(cell, chars) }) {
			return row.line
		}
	}
	return 0
}

// isRectangular reports whether the rows have the same number of cells, above one.
func (g *grid) isRectangular() bool {
	width := 0
	for _, row := range g.rows {
		if len(row.cells) == 1 && row.width() == 0 {
			continue
		}
		if width != 0 && len(row.cells) != width {
			return false
		}
		width = len(row.cells)
	}
	return width > 1
}

// quotesEveryID reports whether each row starts with an id in quotes, which only a
// writer that quotes everything would put there.
func (g *grid) quotesEveryID() bool {
	return !slices.ContainsFunc(g.rows, func(row gridRow) bool {
		return row.width() > 0 && (len(row.cells) < 2 || !strings.HasPrefix(row.cells[0], `"`) || HasSpace(row.cells[0]))
	})
}
