package input

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/tula-eval/tula/shared/internal/input/format"
	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/internal/settings"
	"github.com/tula-eval/tula/shared/metrics"
)

func utf16(order unicode.Endianness, mark unicode.BOMPolicy, text string) string {
	encoded, _ := unicode.UTF16(order, mark).NewEncoder().String(text)
	return encoded
}

func TestBytesBecomeText(t *testing.T) {
	const ref, sys = "क\nb\n", "ख\ny\n"
	want := of("क=ख", "b=y")
	packed := gzipped(sys)
	run(t, []example{
		{name: "mark", files: of("ref", ref, "sys", "\ufeff"+sys), want: want},
		{name: "UTF-16LE", files: of("ref", ref, "sys", utf16(unicode.LittleEndian, unicode.UseBOM, sys)), want: want},
		{name: "UTF-16BE in gzip", files: of("ref", ref, "sys.GZ", gzipped(utf16(unicode.BigEndian, unicode.UseBOM, sys))), want: want},
		{name: "gzip of two members", files: of("ref", ref, "sys.gz", gzipped("ख\n")+gzipped("y\n")), want: want},
		{name: "gzip keeps the format", files: of("ref.jsonl.gz", gzipped(refByID), "sys.csv.gz", gzipped("id,hyp\nu2,y\nu1,x\n")), want: joinedByID},
		{name: "a real U+FFFD", files: of("ref", "\ufffd", "sys", "x"), want: of("\ufffd=x")},

		{name: "Latin-1", files: of("ref", "\ufffd\n"+secret+"\xe9\n", "sys", sys), code: problem.BadEncoding, says: of("ref, line 2", "UTF-8")},
		{name: "Latin-1 after a mark", files: of("ref", ref, "sys", "\ufeffx\n\xe9"), code: problem.BadEncoding, says: of("sys, line 2")},
		{name: "UTF-16 without a mark", files: of("ref", ref, "sys", utf16(unicode.LittleEndian, unicode.IgnoreBOM, sys)), code: problem.BadEncoding, says: of("UTF-16")},
		{name: "UTF-32", files: of("ref", "a", "sys", "\xff\xfe\x00\x00a\x00\x00\x00"), code: problem.BadEncoding},
		{name: "NUL", files: of("ref", ref, "sys", "x\ny\x00\n"), code: problem.BadEncoding, says: of("line 2", "NUL")},
		{name: "gzip under a text name", files: of("ref", ref, "sys.txt", packed), code: problem.BadEncoding, says: of(".gz")},
		{name: "gzip cut short", files: of("ref", ref, "sys.gz", packed[:len(packed)-3]), code: problem.BadFormat, says: of("sys.gz", "cut short")},
		{name: "text under a gzip name", files: of("ref", ref, "sys.gz", sys), code: problem.BadFormat},
	})
}

func TestFaultsAreNotVerdicts(t *testing.T) {
	// A connection that drops gives the very error that a cut-off gzip does.
	fault := io.ErrUnexpectedEOF
	for _, name := range []string{"sys.txt", "sys.gz", "sys.jsonl", "sys.xlsx"} {
		for _, open := range []func() (io.ReadCloser, error){
			func() (io.ReadCloser, error) { return nil, fault },
			func() (io.ReadCloser, error) {
				return io.NopCloser(io.MultiReader(strings.NewReader("\x1f\x8b"), iotest.ErrReader(fault))), nil
			},
		} {
			_, err := Load(t.Context(), Inputs{References: of(file("ref", "a")), Predictions: File{Name: name, Open: open}})
			if !errors.Is(err, fault) || problem.As(err) != nil {
				t.Errorf("%s: got %#v, want the fault itself", name, err)
			}
		}
	}
}

// closer cancels a context once its file has been read, just before the parsing.
type closer struct {
	io.Reader
	cancel func()
}

func (c closer) Close() error { c.cancel(); return nil }

func TestCancellingIsNotAVerdict(t *testing.T) {
	for name, content := range map[string]string{
		"sys.txt": "x", "sys.json": `["x"]`, "sys.csv": "hyp\n\"x\"", "sys.xml": newsFile("a:x"), "sys.xlsx": workbookOf(t, sheet{{"hyp"}, {"x"}}),
	} {
		ctx, cancel := context.WithCancel(t.Context())
		f := File{Name: name, Open: func() (io.ReadCloser, error) { return closer{strings.NewReader(content), cancel}, nil }}
		if _, err := Load(ctx, Inputs{References: of(file("ref", "a")), Predictions: f}); !errors.Is(err, context.Canceled) {
			t.Errorf("%s: got %v, want context.Canceled", name, err)
		}
		cancel()
	}
}

func allocated(f func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestByteLimits(t *testing.T) {
	const limit = 4 << 20
	big := strings.Repeat("x", limit+1)
	unknownSize := file("sys", big)
	unknownSize.Size = 0
	for name, test := range map[string]struct {
		file File
		held uint64
	}{
		"by its size, unopened": {File{Name: "sys", Size: limit + 1}, limit / 4},
		"gzip":                  {file("sys.gz", gzipped(big)), limit / 4},
		"xlsx":                  {file("sys.xlsx", zipOf(t, "xl/worksheets/sheet1.xml", big+big)), limit / 4},
		"a stream":              {unknownSize, 2 * limit},
	} {
		t.Run(name, func(t *testing.T) {
			var err error
			used := allocated(func() {
				_, err = Load(t.Context(), Inputs{References: of(file("ref", "a")), Predictions: test.file, MaxBytes: limit})
			})
			checkRefusal(t, err, problem.TooLarge, test.file.Name, "4 MiB", "512 MiB")
			if used > test.held {
				t.Errorf("allocated %d bytes, want at most %d", used, test.held)
			}
		})
	}
	line := strings.Repeat("x", 1023) + "\n"
	exactly := strings.Repeat(line, limit/len(line))
	stream := file("sys", exactly)
	stream.Size = 0
	for _, f := range of(stream, file("sys.gz", gzipped(exactly))) {
		c, err := Load(t.Context(), Inputs{References: of(file("ref", exactly)), Predictions: f, MaxBytes: limit})
		if err != nil || slices.ContainsFunc(c.Segments, func(s metrics.Segment) bool { return s.Predictions[0] != s.References[0] }) {
			t.Errorf("%s, exactly at the limit, was misread: %v", f.Name, err)
		}
	}
	_, err := Load(t.Context(), Inputs{Predictions: File{Name: "sys", Size: maxBytes + 1}, MaxBytes: 2 * maxBytes})
	checkRefusal(t, err, problem.TooLarge, "512 MiB")
}

func TestOtherLimits(t *testing.T) {
	longest := strings.Repeat("क", format.MaxCharacters)
	run(t, []example{
		{name: "characters are counted, not bytes", files: of("ref", longest, "sys", "x"), want: of(longest + "=x")},
		{name: "a long line", files: of("ref", "a\nb", "sys", "x\n"+longest+"x"), code: problem.TooLarge, says: of("sys, line 2", "500,000")},
		{name: "a long candidate", files: of("sys.jsonl", `{"ref": "a", "hyp": ["x", "x`+longest+`"]}`), code: problem.TooLarge},
		{name: "many lines", files: of("ref", strings.Repeat("\n", format.MaxSegments+1), "sys", "x"), code: problem.TooLarge, says: of("5 million")},
		{name: "many columns", files: of("sys.csv", "ref,hyp"+strings.Repeat(",", 16_384)), code: problem.TooLarge, says: of("16,384")},
		{name: "deep arrays", files: of("sys.json", strings.Repeat("[", 1<<20)), code: problem.BadFormat, says: of("nested")},
		{name: "deep objects", files: of("sys.json", strings.Repeat(`{"a":`, 1<<18)), code: problem.BadFormat, says: of("nested")},
		{name: "deep XML", files: of("sys.xml", strings.Repeat("<a>", 1<<18)), code: problem.BadFormat, says: of("nested")},
		{name: "deep XML in a Name", files: of("sys.xml", "<Name>"+strings.Repeat("<a>", 1<<18)), code: problem.BadFormat, says: of("nested")},
		{name: "deep XML in a workbook", files: of("sys.xlsx", zipOf(t, "xl/workbook.xml", strings.Repeat("<a>", 1<<18))), code: problem.BadFormat, says: of("nested")},
	})
}

func TestDigestsAreOfStoredBytes(t *testing.T) {
	files := of("ref", "\ufeffa", "src", "s", "sys.gz", gzipped("x"))
	c := load(t, example{files: files})
	for i, got := range of(c.References[0], *c.Source, c.Predictions) {
		want := Digest{files[2*i], fmt.Sprintf("%x", sha256.Sum256([]byte(files[2*i+1])))}
		if got != want {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}

func TestCorpusSurvivesJSON(t *testing.T) {
	want := load(t, example{settings: settings.Settings{By: of("g")}, files: of(
		"ref.jsonl", `{"id": 1, "g": "f", "src": "s", "lattice": [["a", "b"]]}`, "sys.json", `{"1": "x", "2": "y"}`)})
	var stored bytes.Buffer
	var got Corpus
	if err := errors.Join(json.NewEncoder(&stored).Encode(want), json.NewDecoder(&stored).Decode(&got)); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(*want, got); diff != "" {
		t.Error(diff)
	}
}

func TestLoadList(t *testing.T) {
	in := Inputs{References: of(file("ref.jsonl", refByID))}
	c, err := LoadList(t.Context(), in, [][]string{{"x", "z"}, {}})
	if err != nil || !cmp.Equal(pairs(c), of("a=x|z", "b=")) || !cmp.Equal(c.IDs, of("u1", "u2")) {
		t.Errorf("got %+v, %v", c, err)
	}
	_, err = LoadList(t.Context(), in, [][]string{{"x"}})
	checkRefusal(t, err, problem.SegmentMismatch, "the request has 1 row", "ref.jsonl has 2")
	_, err = LoadList(t.Context(), in, [][]string{{"x"}, {strings.Repeat("y", format.MaxCharacters+1)}})
	checkRefusal(t, err, problem.TooLarge, "prediction 2")
	_, err = LoadList(t.Context(), Inputs{}, [][]string{{"x"}})
	checkRefusal(t, err, problem.NoReferences)
}

func TestFromSegments(t *testing.T) {
	c, err := FromSegments([]metrics.Segment{{References: of("a")}, {References: of("b", "c"), Predictions: of("y")}})
	if err != nil || c.ReferenceCount != 2 || !cmp.Equal(pairs(c), of("a=", "b|c=y")) {
		t.Errorf("got %+v, %v", c, err)
	}
	_, err = FromSegments(nil)
	checkRefusal(t, err, problem.NoReferences)
	_, err = FromSegments([]metrics.Segment{{References: of("a")}, {Predictions: of("y")}})
	checkRefusal(t, err, problem.NoReferences, "segment 2")
	_, err = FromSegments([]metrics.Segment{{References: of(strings.Repeat("a", format.MaxCharacters+1))}})
	checkRefusal(t, err, problem.TooLarge, "segment 1")
}

func TestReadLines(t *testing.T) {
	got, err := ReadLines(file("any.csv.gz", gzipped("\ufeffa,b\r\n\n c \n\n")))
	if want := of("a,b", "", " c ", ""); err != nil || !cmp.Equal(got, want) {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}
