package format

import (
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go"

	"github.com/tula-eval/tula/shared/internal/problem"
)

func isParquet(in *source) bool { return strings.HasPrefix(in.Content, "PAR1") }

// parquetFile reads a Parquet file's columns into a table of JSON values, which
// gives nulls, numbers and lists the meaning that they have in JSON.
type parquetFile struct {
	in    *source
	data  *io.SectionReader
	file  *parquet.File
	table *table
}

// watchedReader remembers a failure to read, which is transient and no fault of the file.
type watchedReader struct {
	io.ReaderAt
	err error
}

func (w *watchedReader) ReadAt(p []byte, offset int64) (int, error) {
	n, err := w.ReaderAt.ReadAt(p, offset)
	if err != nil && !errors.Is(err, io.EOF) {
		w.err = err
	}
	return n, err
}

var errDamaged = errors.New("damaged")

func parseParquet(in *source) (t *table, err error) {
	data := in.Reader
	if data == nil {
		data = io.NewSectionReader(strings.NewReader(in.Content), 0, int64(len(in.Content)))
	}
	watched := &watchedReader{ReaderAt: data}
	defer func() {
		// The library indexes by numbers that it finds in the file, and its errors may quote the file.
		if panicked := recover() != nil; panicked || err != nil && problem.As(err) == nil {
			t, err = nil, problem.Errorf(problem.BadFormat, "%s is damaged, cut short, encrypted or not a Parquet file; write it again, or as JSON Lines", in.Name)
		}
		if watched.err != nil {
			t, err = nil, fmt.Errorf("reading %s: %w", in.Name, watched.err)
		}
	}()
	in.paid -= int64(len(in.Content)) // The caller does not count the bytes of a format that seeks.
	p := parquetFile{in: in, data: io.NewSectionReader(watched, 0, data.Size())}
	if err := p.checkFooter(); err != nil {
		return nil, err
	}
	if p.file, err = parquet.OpenFile(p.data, data.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true)); err != nil {
		return nil, err
	}
	if p.file.NumRows() > MaxSegments {
		return nil, tooManyRows(in.Name)
	}
	if err := in.charge(valueCost * int(max(0, p.file.NumRows()))); err != nil {
		return nil, err
	}
	p.table = &table{Origin: in.origin, account: in.account, json: true, lines: make([]int32, p.file.NumRows())}
	p.table.Unit = "row"
	for i := range p.table.lines {
		p.table.lines[i] = int32(i + 1)
	}
	for _, c := range p.file.Root().Columns() {
		if err := p.addLeaves(c, c.Name()); err != nil {
			return nil, err
		}
	}
	return p.table, nil
}

// addLeaves adds the columns of values under c. A field of a struct is named by its dotted path.
func (p *parquetFile) addLeaves(c *parquet.Column, name string) error {
	const longestName = 1000
	if len(name) > longestName {
		return problem.Errorf(problem.TooLarge, "%s is over the limit of 1,000 bytes for the name of a column; shorten the names", p.in.Name)
	}
	if c.Leaf() {
		return p.addLeaf(c, name)
	}
	for _, child := range c.Columns() {
		childName := name + "." + child.Name()
		if len(c.Columns()) == 1 && (child.Repeated() || c.Repeated()) {
			childName = name // The two levels that Parquet puts around the items of a list.
		}
		if err := p.addLeaves(child, childName); err != nil {
			return err
		}
	}
	return nil
}

// addLeaf loads a column if it has a role or a setting names it. It also loads short labels and
// whole numbers, which can show that two files are in different orders. All else is left on disk.
func (p *parquetFile) addLeaf(leaf *parquet.Column, name string) error {
	const mostLabelBytes = 200
	if len(p.table.columns) == maxFields {
		return tooManyFields(p.in.Name)
	}
	c := p.table.addColumn(name)
	kind, logical := leaf.Type().Kind(), leaf.Type().LogicalType()
	isText := kind == parquet.ByteArray && logical != nil && logical.String() == "STRING"
	names := p.in.Fields
	// Old writers store text as plain bytes, as audio is stored, so there only the name can tell.
	isNeeded := names.isNamed(c.key) || names.isText(c.key) || names.isUsed(c.key) && (isText || kind != parquet.ByteArray)
	if !isNeeded {
		var stored int64
		for _, group := range p.file.Metadata().RowGroups {
			stored += group.Columns[leaf.Index()].MetaData.TotalUncompressedSize
		}
		isLabel := isText || kind == parquet.Int32 || kind == parquet.Int64
		if !isLabel || leaf.MaxRepetitionLevel() > 0 || stored > mostLabelBytes*p.file.NumRows()+4096 {
			c.unread = isText && !strings.Contains(name, ".")
			return nil
		}
	}
	if err := p.checkPages(leaf); err != nil {
		return err
	}
	return p.readColumn(leaf, c)
}

func (p *parquetFile) readColumn(leaf *parquet.Column, c *column) error {
	var row []parquet.Value
	rows, rowBytes := 0, 0
	finishRow := func() error {
		if len(row) == 0 {
			return nil
		}
		if rows++; rows > len(p.table.lines) {
			return errDamaged
		}
		cell := parquetCell(leaf, row)
		if row, rowBytes = row[:0], 0; !utf8.ValidString(cell) || strings.Contains(cell, `\u0000`) {
			return p.table.Errorf(problem.BadEncoding, rows, "the field %s is not UTF-8 text; write it as a column of strings", p.table.quoteField(c))
		}
		c.put(rows-1, cell)
		return p.in.charge(len(cell) / 2) // The page has been charged, but this is a copy, perhaps with escapes.
	}
	pages := leaf.Pages()
	defer pages.Close()
	values := make([]parquet.Value, 256)
	for p.in.ctx.Err() == nil {
		page, err := pages.ReadPage()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
		for reader := page.Values(); err == nil; {
			var n int
			n, err = reader.ReadValues(values)
			for _, value := range values[:n] {
				if value.RepetitionLevel() == 0 {
					if err := finishRow(); err != nil {
						return err
					}
				}
				// A dictionary can repeat one long text in every row, which the sizes of the pages do not show.
				size := leaf.MaxRepetitionLevel()
				if kind := value.Kind(); kind == parquet.ByteArray || kind == parquet.FixedLenByteArray {
					size += len(value.ByteArray())
				}
				if page.Dictionary() != nil {
					if err := p.in.charge(size); err != nil {
						return err
					}
				}
				if row, rowBytes = append(row, value.Clone()), rowBytes+size; len(row) > MaxCharacters || rowBytes > maxRowBytes {
					return rowTooLargeError(p.table.Origin, rows+1)
				}
			}
		}
		if parquet.Release(page); !errors.Is(err, io.EOF) {
			return err
		}
	}
	if err := finishRow(); err != nil || rows == len(p.table.lines) {
		return err
	}
	return errDamaged
}

// parquetCell writes the values of one row as JSON. Their repetition levels say where each list starts.
func parquetCell(leaf *parquet.Column, values []parquet.Value) string {
	depth := leaf.MaxRepetitionLevel()
	switch first := values[0]; {
	case depth == 0:
		return parquetScalar(first)
	case len(values) == 1 && first.IsNull() && first.DefinitionLevel() == 0:
		return "null"
	case len(values) == 1 && first.IsNull() && (!leaf.Optional() || first.DefinitionLevel() < leaf.MaxDefinitionLevel()-1):
		return "[]"
	}
	var cell strings.Builder
	for i, value := range values {
		reopened := depth - value.RepetitionLevel()
		if i > 0 {
			cell.WriteString(strings.Repeat("]", reopened) + ",")
		}
		cell.WriteString(strings.Repeat("[", reopened) + parquetScalar(value))
	}
	return cell.String() + strings.Repeat("]", depth)
}

func parquetScalar(value parquet.Value) string {
	switch kind := value.Kind(); {
	case value.IsNull():
		return "null"
	case kind == parquet.ByteArray || kind == parquet.FixedLenByteArray:
		if text := string(value.ByteArray()); utf8.ValidString(text) {
			return jsonQuote(text)
		}
		return "\xff"
	case kind == parquet.Float || kind == parquet.Double:
		number, bits := value.Double(), 64
		if kind == parquet.Float {
			number, bits = float64(value.Float()), 32
		}
		if math.IsNaN(number) || math.IsInf(number, 0) {
			return "null"
		}
		return strconv.FormatFloat(number, 'f', -1, bits)
	}
	return value.String()
}
