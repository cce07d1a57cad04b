package eval

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/tula-eval/tula/shared/internal/stats"
	"github.com/tula-eval/tula/shared/metrics"
)

// A rows file is rowsMagic and then frames. The first frame holds the format and the
// number of columns. Each column then has six frames: its part's name, its units, its
// spec, its signature, its width and length, and its rows.
//
// Format 2 had the inverse of the units there: the row at each position. Format 1
// had only the last four frames.
const (
	rowsMagic  = "tula rows\n"
	rowsFormat = 3
)

// ErrBadRows says that rows are damaged, are in a format that this version cannot
// read, or are not those of their result. The cure is to score the system again.
var ErrBadRows = errors.New("the stored rows cannot be used")

func badRows(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrBadRows, fmt.Sprintf(format, args...))
}

// WriteRows writes columns so that [ReadRows] can read them back. The file
// holds only counts, and no text of any segment or name of any unit.
func WriteRows(w io.Writer, columns []Column) error {
	out := bufio.NewWriter(w) // keeps the first error for Flush
	_, _ = out.WriteString(rowsMagic)
	writeFrame(out, appendNumbers(nil, rowsFormat, int64(len(columns))))
	for _, c := range columns {
		var units []byte
		for _, unit := range c.Units {
			units = binary.AppendVarint(units, int64(unit))
		}
		writeFrame(out, []byte(c.Part))
		writeFrame(out, units)
		writeFrame(out, []byte(c.Spec))
		writeFrame(out, []byte(c.Metric.Signature()))
		writeFrame(out, appendNumbers(nil, int64(c.Rows.Width), int64(c.Rows.Len())))
		writeFrame(out, packTable(c.Rows))
	}
	return out.Flush()
}

func packTable(t stats.Table) []byte {
	out := make([]byte, 0, t.Len()*t.Width*3/2)
	var row []int64
	for i := range t.Len() {
		row = t.AppendRow(row[:0], i)
		out = appendNumbers(out, row...)
	}
	return out
}

// ReadRows reads the columns of the given specs, or all if none is given, in
// the file's order. A spec that the file lacks is left out. A file that cannot
// be used gives [ErrBadRows], and a failed read gives its own error.
func ReadRows(r io.Reader, specs ...string) ([]Column, error) {
	in := &frameReader{in: bufio.NewReader(r)}
	if magic := in.bytes(int64(len(rowsMagic))); in.err == nil && string(magic) != rowsMagic {
		return nil, badRows("this is not a rows file")
	}
	header := in.frame()
	format, _ := binary.Varint(header)
	if in.err == nil && (format < 1 || format > rowsFormat) {
		return nil, badRows("their format is %d, and Tula %s reads formats up to %d", format, Version, rowsFormat)
	}
	var columns []Column
	for left := in.pair(header)[1]; left > 0 && in.err == nil; left-- {
		var part, units string
		if format > 1 {
			part, units = in.text(), in.text()
		}
		spec, signature, shape := in.text(), in.text(), in.pair(in.frame())
		payload := in.frame()
		if in.err != nil || len(specs) > 0 && !slices.Contains(specs, spec) {
			continue
		}
		column, err := unpackColumn(spec, signature, shape[0], shape[1], payload)
		if err == nil && units != "" {
			column.Units, err = unpackUnits([]byte(units), column.Rows.Len(), format == 2)
		}
		if err != nil {
			return nil, err
		}
		column.Part = part
		columns = append(columns, column)
	}
	if in.err != nil {
		return nil, in.err
	}
	return columns, nil
}

func unpackColumn(spec, signature string, width, length int64, payload []byte) (Column, error) {
	m, err := metrics.New(signature, "")
	if err != nil {
		return Column{}, badRows("%v", err)
	}
	if width != int64(m.Width()) || length < 0 || length > int64(len(payload))/width {
		return Column{}, badRows("those of %s have the wrong shape", spec)
	}
	data := make([]int64, width*length)
	if !unpackNumbers(data, payload) {
		return Column{}, badRows("those of %s have the wrong length", spec)
	}
	return Column{Spec: spec, Metric: m, Rows: stats.TableOf(metrics.Rows{Width: int(width), Data: data})}, nil
}

// unpackUnits refuses numbers that leave a unit with no row.
func unpackUnits(payload []byte, length int, inverse bool) (stats.Units, error) {
	damaged := badRows("the units of a part are damaged")
	numbers, units, used := make([]int64, length), make(stats.Units, length), make([]bool, length+1)
	if !unpackNumbers(numbers, payload) {
		return nil, damaged
	}
	for i, n := range numbers {
		switch {
		case n < 0 || n >= int64(length):
			return nil, damaged
		case inverse:
			units[n] = i
		default:
			units[i] = int(n)
		}
	}
	for _, unit := range units {
		used[unit] = true
	}
	if slices.Index(used, false) != units.Count(length) {
		return nil, damaged
	}
	return units, nil
}
