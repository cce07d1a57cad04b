package eval

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/tula-eval/tula/shared/internal/lang/texttest"
)

func storedRows(t testing.TB, columns []Column) []byte {
	t.Helper()
	var file bytes.Buffer
	if err := WriteRows(&file, columns); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func someColumns(t testing.TB, segments int) []Column {
	references := texttest.MadeUp(1, segments, 5)
	return evaluate(t, asking("wer", "bleu", "ribes"), corpusOf(references, texttest.Garbled(1, references, 0.3)))[0].Columns
}

func TestRowsRoundTrip(t *testing.T) {
	columns := someColumns(t, 200)
	file := storedRows(t, columns)
	if len(file) > 200*30 {
		t.Errorf("200 segments take %d bytes", len(file))
	}
	same := func(a, b Column) bool {
		return a.Spec == b.Spec && a.Metric.Signature() == b.Metric.Signature() && a.Rows.Width == b.Rows.Width && slices.Equal(a.Rows.Full().Data, b.Rows.Full().Data)
	}
	for specs, want := range map[string][]Column{"": columns, "bleu": columns[1:2], "ribes ter bleu": columns[1:], "ter": nil} {
		got, err := ReadRows(bytes.NewReader(file), strings.Fields(specs)...)
		if err != nil || !slices.EqualFunc(got, want, same) {
			t.Errorf("specs %q: got %d columns, %v", specs, len(got), err)
		}
	}
}

func TestDamagedRowsAreRefused(t *testing.T) {
	file := storedRows(t, someColumns(t, 3))
	for i := range file {
		flipped := slices.Clone(file)
		flipped[i] ^= 0x84
		for name, damaged := range map[string][]byte{"cut at": file[:i], "changed at": flipped} {
			if _, err := ReadRows(bytes.NewReader(damaged)); !errors.Is(err, ErrBadRows) {
				t.Errorf("%s %d: %v", name, i, err)
			}
		}
	}
}

func framed(payloads ...[]byte) []byte {
	file := []byte(rowsMagic)
	for _, p := range payloads {
		file = append(binary.LittleEndian.AppendUint64(file, uint64(len(p))), p...)
		file = binary.LittleEndian.AppendUint32(file, crc32.ChecksumIEEE(p))
	}
	return file
}

func TestForeignRowsAreRefused(t *testing.T) {
	one, wer := packNumbers(1, 1), []byte("wer")
	width := int64(someColumns(t, 1)[0].Rows.Width)
	for mention, file := range map[string][]byte{
		"format is 4": framed(packNumbers(4, 0, 7)),
		"units":       framed(packNumbers(3, 1), nil, packNumbers(1, 1), wer, wer, packNumbers(width, 2), make([]byte, 2*width)),
		"nonesuch":    framed(one, wer, []byte("nonesuch"), packNumbers(1, 1), packNumbers(0)),
		"shape":       framed(one, wer, wer, packNumbers(1, 1), packNumbers(0)),
		"wrong shape": framed(one, wer, wer, packNumbers(width, 1<<60), packNumbers(0)),
		"length":      framed(one, wer, wer, packNumbers(width, 0), packNumbers(0)),
	} {
		if _, err := ReadRows(bytes.NewReader(file)); !errors.Is(err, ErrBadRows) || !strings.Contains(err.Error(), mention) {
			t.Errorf("got %v, want a mention of %q", err, mention)
		}
	}
}

func TestALostConnectionIsNotDamage(t *testing.T) {
	file := storedRows(t, someColumns(t, 3))
	_, err := ReadRows(io.MultiReader(bytes.NewReader(file[:40]), iotest.ErrReader(io.ErrUnexpectedEOF)))
	if !errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, ErrBadRows) {
		t.Errorf("got %v", err)
	}
}

func FuzzReadRows(f *testing.F) {
	f.Add("wer", int64(4), int64(1), packNumbers(1, 2, 3, 4), packNumbers(0))
	f.Add("bertscore", int64(0), int64(-1), []byte{0xff}, []byte{})
	f.Fuzz(func(t *testing.T, signature string, width, length int64, payload, units []byte) {
		file := framed(packNumbers(rowsFormat, 1), nil, units, nil, []byte(signature), packNumbers(width, length), payload)
		columns, err := ReadRows(bytes.NewReader(file))
		if err != nil {
			if !errors.Is(err, ErrBadRows) {
				t.Fatal(err)
			}
			return
		}
		rows := columns[0].Rows
		columns[0].Metric.Value(rows.ByUnit(columns[0].Units).Sum())
		if int64(rows.Len()) != length {
			t.Errorf("got %d rows, want %d", rows.Len(), length)
		}
	})
}

func packNumbers(numbers ...int64) []byte { return appendNumbers(nil, numbers...) }
