package input

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"

	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/internal/settings"
)

type clip struct {
	Bytes []byte `parquet:"bytes"`
	Path  string `parquet:"path"`
}

type parquetRow struct {
	ID         int64    `parquet:"id"`
	Audio      clip     `parquet:"audio"`
	References []string `parquet:"references,list"`
	Prediction *string  `parquet:"prediction,optional,dict"`
	Noise      float64  `parquet:"noise"`
}

func parquetOf[Row any](t testing.TB, rows []Row, options ...parquet.WriterOption) string {
	t.Helper()
	var content bytes.Buffer
	if err := parquet.Write(&content, rows, options...); err != nil {
		t.Fatal(err)
	}
	return content.String()
}

var parquetRows = []parquetRow{
	{ID: 1, References: of("a", "\"c\"\n"), Prediction: new("x"), Noise: 0.5, Audio: clip{Path: "u1.wav", Bytes: []byte{0xff}}},
	{ID: 2, References: of("b"), Prediction: new("y"), Audio: clip{Path: "u2.wav"}},
}

func TestParquet(t *testing.T) {
	want := of("a|\"c\"\n=x", "b=y")
	plain := parquetOf(t, parquetRows)
	type lattice struct {
		Lattice [][]string `parquet:"lattice,list"`
	}
	type numbered struct {
		Index int32  `parquet:"__index_level_0__"`
		Hyp   string `parquet:"hyp"`
	}
	type raw struct {
		Hyp []byte `parquet:"hyp"`
	}
	examples := []example{
		{name: "row groups", files: of("sys.parquet", parquetOf(t, parquetRows, parquet.MaxRowsPerRowGroup(1), parquet.DataPageVersion(1))), want: want},
		{name: "a path as the id", settings: settings.Settings{IDField: "audio.path"}, files: of("ref.jsonl", refByID, "sys.parquet", plain), want: joinedByID},
		{name: "by the setting", settings: settings.Settings{Format: "parquet"}, files: of("ref.txt", "a\nb\n", "-", plain), want: joinedByID},
		{name: "a lattice", files: of("ref.parquet", parquetOf(t, []lattice{{[][]string{{"a", "b"}, {"c"}}}}), "sys", "x"), want: of("a c=x")},
		{name: "null", files: of("sys.parquet", parquetOf(t, []parquetRow{{References: of("a")}})), code: problem.BadFormat, says: of("row 1", "null")},
		{name: "a sorted frame", files: of("ref", "a\nb\n", "sys.parquet", parquetOf(t, []numbered{{5, "y"}, {2, "x"}})), code: problem.SegmentMismatch},
		{name: "bytes that are not text", files: of("ref", "a\n", "sys.parquet", parquetOf(t, []raw{{[]byte{0xff}}})), code: problem.BadEncoding},
		{name: "cut short", files: of("sys.parquet", plain[:len(plain)-9]), code: problem.BadFormat, says: of("cut short")},
	}
	for _, codec := range of[compress.Codec](&parquet.Snappy, &parquet.Gzip, &parquet.Zstd, &parquet.Brotli, &parquet.Lz4Raw) {
		examples = append(examples, example{name: codec.String(), files: of("sys.parquet", parquetOf(t, parquetRows, parquet.Compression(codec))), want: want})
	}
	run(t, examples)
	c := load(t, example{settings: settings.Settings{By: of("noise")}, files: of("sys.parquet", plain)})
	if !cmp.Equal(c.Fields["noise"], of("0.5", "0")) || !cmp.Equal(c.IDs, of("1", "2")) {
		t.Errorf("got %+v", c)
	}
}

// onDisk is a file that can be read at any offset, and counts the bytes that were.
type onDisk struct {
	*strings.Reader
	read *int
	err  error
}

func (onDisk) Close() error { return nil }

func (d onDisk) ReadAt(p []byte, offset int64) (int, error) {
	if *d.read += len(p); d.err != nil {
		return 0, d.err
	}
	return d.Reader.ReadAt(p, offset)
}

func TestParquetLeavesTheAudioOnDisk(t *testing.T) {
	rows := slices.Clone(parquetRows)
	rows[0].Audio.Bytes = make([]byte, 4<<20)
	content, read := parquetOf(t, rows, parquet.SkipPageBounds("audio", "bytes"), parquet.SkipPageStatistics("audio", "bytes")), 0
	disk := onDisk{Reader: strings.NewReader(content), read: &read}
	in := Inputs{MaxBytes: 1 << 20, NoDigests: true, Predictions: File{Name: "sys.parquet", Size: int64(len(content)), Open: func() (io.ReadCloser, error) { return disk, nil }}}
	if _, err := Load(t.Context(), in); err != nil || read > 1<<18 {
		t.Errorf("read %d of %d bytes: %v", read, len(content), err)
	}
	disk.err = io.ErrClosedPipe
	if _, err := Load(t.Context(), in); !errors.Is(err, disk.err) || problem.As(err) != nil {
		t.Errorf("got %v, want the transient error itself", err)
	}
}

func TestParquetThatUnpacksPastTheLimit(t *testing.T) {
	const limit = 1 << 20
	long := strings.Repeat("x", 100_000)
	for name, row := range map[string]parquetRow{"packed": {References: of(long)}, "a dictionary": {References: of("a"), Prediction: &long}} {
		content := parquetOf(t, slices.Repeat(of(row), 200), parquet.Compression(&parquet.Zstd), parquet.SkipPageStatistics("references", "list", "element"))
		var err error
		used := allocated(func() { _, err = Load(t.Context(), Inputs{MaxBytes: limit, Predictions: file("sys.parquet", content)}) })
		checkRefusal(t, err, problem.TooLarge, "1 MiB")
		if len(content) > limit || used > 16*limit {
			t.Errorf("%s: a file of %d bytes took %d", name, len(content), used)
		}
	}
}
