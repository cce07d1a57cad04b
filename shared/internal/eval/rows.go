package eval

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math"
	"slices"

	"github.com/tula-eval/tula/shared/metrics"
)

// A rows file is rowsMagic, then frames. A frame is a length, that many bytes
// and their CRC-32; the length takes 8 bytes and the checksum 4, little-endian.
// The first frame holds the format and the number of columns. Each column then
// has four: its spec, its signature, its width and length, and its rows.
// Numbers in a frame are signed varints, so most take one byte.
const (
	rowsMagic  = "tula rows\n"
	rowsFormat = 1
)

// ErrBadRows says that rows are damaged, of a format that this version cannot
// read, or not those of their result. Only scoring again mends that.
var ErrBadRows = errors.New("the stored rows cannot be used")

func badRows(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrBadRows, fmt.Sprintf(format, args...))
}

// WriteRows writes columns so that [ReadRows] can read them back. The file
// holds counts only, no text of any segment.
func WriteRows(w io.Writer, columns []Column) error {
	out := bufio.NewWriter(w) // keeps the first error for Flush
	_, _ = out.WriteString(rowsMagic)
	frame := func(payload []byte) {
		_, _ = out.Write(binary.LittleEndian.AppendUint64(nil, uint64(len(payload))))
		_, _ = out.Write(payload)
		_, _ = out.Write(binary.LittleEndian.AppendUint32(nil, crc32.ChecksumIEEE(payload)))
	}
	frame(packNumbers(rowsFormat, int64(len(columns))))
	for _, c := range columns {
		frame([]byte(c.Spec))
		frame([]byte(c.Metric.Signature()))
		frame(packNumbers(int64(c.Rows.Width), int64(c.Rows.Len())))
		frame(packNumbers(c.Rows.Data...))
	}
	return out.Flush()
}

func packNumbers(numbers ...int64) []byte {
	out := make([]byte, 0, len(numbers))
	for _, n := range numbers {
		out = binary.AppendVarint(out, n)
	}
	return out
}

// ReadRows reads the columns of the given specs, or all if none is given, in
// the file's order. A spec that the file lacks is left out. A file that cannot
// be used gives [ErrBadRows], and a failed read its own error.
func ReadRows(r io.Reader, specs ...string) ([]Column, error) {
	in := &frameReader{in: bufio.NewReader(r)}
	if magic := in.bytes(int64(len(rowsMagic))); in.err == nil && string(magic) != rowsMagic {
		return nil, badRows("this is not a rows file")
	}
	header := in.frame()
	if format, _ := binary.Varint(header); in.err == nil && format != rowsFormat {
		return nil, badRows("their format is %d, and Tula %s reads format %d", format, Version, rowsFormat)
	}
	var columns []Column
	for left := in.pair(header)[1]; left > 0 && in.err == nil; left-- {
		spec, signature, shape := in.text(), in.text(), in.pair(in.frame())
		payload := in.frame()
		if in.err != nil || len(specs) > 0 && !slices.Contains(specs, spec) {
			continue
		}
		column, err := unpackColumn(spec, signature, shape[0], shape[1], payload)
		if err != nil {
			return nil, err
		}
		if columns = append(columns, column); len(columns) == len(specs) {
			break
		}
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
	return Column{Spec: spec, Metric: m, Rows: metrics.Rows{Width: int(width), Data: data}}, nil
}

// unpackNumbers reports whether the payload holds just enough numbers to fill dst.
func unpackNumbers(dst []int64, payload []byte) bool {
	for i := range dst {
		n, size := binary.Varint(payload)
		if size <= 0 {
			return false
		}
		dst[i], payload = n, payload[size:]
	}
	return len(payload) == 0
}

// frameReader keeps its first error, and reads nothing after it.
type frameReader struct {
	in     io.Reader
	buffer bytes.Buffer
	err    error
}

// bytes returns the next n, which last until the next read. The buffer grows
// only as bytes arrive, so a damaged length costs no memory.
func (f *frameReader) bytes(n int64) []byte {
	if f.err != nil {
		return nil
	}
	f.buffer.Reset()
	got, err := f.buffer.ReadFrom(io.LimitReader(f.in, n))
	if f.err = err; err == nil && got != n {
		f.err = badRows("the file is cut short")
	}
	return f.buffer.Bytes()
}

func (f *frameReader) frame() []byte {
	head := f.bytes(8)
	if f.err != nil {
		return nil
	}
	length := int64(min(binary.LittleEndian.Uint64(head), math.MaxInt64-crc32.Size))
	body := f.bytes(length + crc32.Size)
	if f.err != nil {
		return nil
	}
	if crc32.ChecksumIEEE(body[:length]) != binary.LittleEndian.Uint32(body[length:]) {
		f.err = badRows("a checksum is wrong")
	}
	return body[:length]
}

func (f *frameReader) text() string { return string(f.frame()) }

// pair reads a frame of two numbers.
func (f *frameReader) pair(frame []byte) (numbers [2]int64) {
	if f.err == nil && !unpackNumbers(numbers[:], frame) {
		f.err = badRows("a header is damaged")
	}
	return numbers
}

// columnOf finds the rows behind one of a result's defined scores. A result and
// its rows are stored apart, so one may have been replaced without the other.
func columnOf(r *Result, columns []Column, spec string) (*Column, error) {
	i := slices.IndexFunc(columns, func(c Column) bool { return c.Spec == spec })
	if i < 0 {
		return nil, badRows("%s has none for %s", r.System, spec)
	}
	c, score := columns[i], r.Scores.Find(spec)
	sameValue := math.Abs(c.Metric.Value(c.Rows.Sum())-*score.Value) <= tieMargin
	if c.Metric.Signature() != score.Signature || c.Rows.Len() != r.Segments || !sameValue {
		return nil, badRows("those of %s do not give its %s score", r.System, spec)
	}
	return &c, nil
}
