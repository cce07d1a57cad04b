package format

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
	meta "github.com/parquet-go/parquet-go/format"
	"github.com/xuri/excelize/v2"

	"github.com/tula-eval/tula/shared/internal/problem"
)

func TestTurns(t *testing.T) {
	type turn struct {
		Session string  `parquet:"session_id"`
		Speaker string  `parquet:"speaker"`
		Start   float64 `parquet:"start"`
		End     float64 `parquet:"end"`
		Words   string  `parquet:"words"`
	}
	readAll(t, Reference, []reading{
		{name: "SegLST", file: "r.json", content: `[{"session_id": "m", "speaker": 1, "start_time": "1.5", "end_time": 2, "words": "a"}]`, want: "a [m 1 1.5-2]"},
		{name: "no times", file: "r.tsv", content: "session_id\tspeaker\twords\nm\tA\ta\n", want: "a [m A]"},
		{name: "a spreadsheet's numbers", file: "r.csv", content: "Call;Speaker;Start;Duration;Text\nm;A;01:02,5;1,5;a\n", want: "a [m A 62.5-64]"},
		{name: "no words", file: "r.csv", content: "file,speaker,start,end\nm,A,0,1\nm,B,1,2\n", want: " [m A 0-1]| [m B 1-2]"},
		{name: "Parquet", file: "r.parquet", content: parquetOf(t, []turn{{"m", "A", 0, 1, "a"}}), want: "a [m A 0-1]"},
		{name: "utterances keep their ids", file: "r.csv", content: "id,recording,speaker,start,text\nu1,m,A,noon,a\n", want: "u1=a [m A]"},
		{name: "a file of a folder", file: "m.json", fields: FieldNames{oneRecording: true}, want: "a [A 0-1]",
			content: `[{"id": 0, "speaker": "A", "start": 0, "end": 1, "text": "a"}]`},
		{name: "the recording's audio", file: "r.csv", content: "call,path,speaker,text\nm,m.wav,A,a\nm,m.wav,B,b\n", want: "a [m A]|b [m B]"},
		{name: "by position", file: "r.csv", fields: FieldNames{ID: NoIDField}, content: "recording,speaker,text\nm,A,a\n", want: "a"},
		{name: "an end before its start", file: "r.csv", content: "call,speaker,start,end,text\nm,A,2,1,a\n", code: problem.BadFormat, want: "line 2"},
		{name: "no recording", file: "r.csv", content: "call,speaker,text\n,A,a\n", code: problem.BadFormat, want: "line 2"},
		{name: "RTTM", file: "r.rttm", content: "SPEAKER m 1 0.5 1 <NA> <NA> A <NA> <NA>\n", want: " [m A 0.5-1.5]"},
		{name: "a name with a space", file: "r.rttm", content: "SPEAKER m 1 0 1 <NA> <NA> Speaker 1 <NA> <NA>\n", code: problem.BadFormat, want: "without spaces"},
		{name: "keywords", file: "r.jsonl", content: `{"ref": "a", "keywords": ["a b", "c"]} {"ref": "b", "keywords": "d; e"} {"ref": "c"}`, want: `a ["a b" "c"]|b ["d" "e"]|c []`},
		{name: "keywords with spaces", file: "r.csv", content: "ref,keywords\na x b,a b\nx A b,a b\n", want: `a x b ["a" "b"]|x A b ["a b"]`},
		{name: "printed keywords", file: "r.csv", content: "ref,keywords\na,\"['a', 'b']\"\n", want: `a ["a" "b"]`},
	})
}

func TestNISTNotation(t *testing.T) {
	readAll(t, Reference, []reading{
		{name: "nested", file: "r.trn", content: "a { b / x { c / @ } y } {d/e} (u1)", want: `u1=a b d [["a"] ["b" "x c y" "x y"] ["d" "e"]]`},
		{name: "tags", file: "r.trn", content: `a;noun;x b; c\;d (u1)`, want: "u1=a b; c;d"},
		{name: "single labels", file: "r.stm", content: "m 1 A 0 1 <male> a\n", want: "m_1_A_0-1=a [m A 0-1]"},
		{name: "a mark outside STM", file: "r.txt", content: "a\nu2 ignore_time_segment_in_scoring\n", code: problem.BadFormat, want: "line 2"},
		{name: "words after a confidence", file: "r.ctm", content: "m 1 0 1 a 0.9 b\n", code: problem.BadFormat, want: "line 1"},
	})
}

func TestCues(t *testing.T) {
	vtt := func(cues ...string) string {
		text := "WEBVTT\n"
		for i, c := range cues {
			text += fmt.Sprintf("\n00:%02d.000 --> 00:%02d.000\n%s\n", i, i+1, c)
		}
		return text
	}
	readAll(t, Prediction, []reading{
		{name: "rolling", file: "s.vtt", content: vtt(" \na<00:00:00.500><c> b</c>", "a b\n ", "a b\nc", "c\n ", "c\nc"), want: "a b c c"},
		{name: "growing", file: "s.vtt", content: vtt("a", "a b", "a b c", "d"), want: "a b c d"},
		{name: "a word lit at a time", file: "s.vtt", content: vtt("<u>a</u> b c", "a <u>b</u> c", "a b <u>c</u>"), want: "a b c"},
		{name: "a loop", file: "s.vtt", content: vtt("a", "a", "a", "a"), want: "a a a a"},
		{name: "one repeat", file: "s.vtt", content: vtt("no", "no I said", "b", "c"), want: "no no I said b c"},
		{name: "times in the text", file: "s.vtt", content: vtt("10:30 - 11:30", "1:2", "a <b and c> d"), want: "10:30 - 11:30 1:2 a <b and c> d"},
		{name: "ruby text with no end", file: "s.vtt", content: vtt("<ruby>a<rt>no</ruby> <rt>b"), want: "a b"},
		{name: "a dash for the arrow", file: "s.vtt", content: vtt("a") + "\n00:01.000 - 00:02.000\nb\n", code: problem.BadFormat, want: "line 6"},
		{name: "a letter for a digit", file: "s.vtt", content: vtt("a") + "\nO0:01.000 --> 00:02.000\nb\n", code: problem.BadFormat, want: "line 6"},
		{name: "a wrong start", file: "s.vtt", content: strings.Replace(vtt("a", "b"), "00:00", "10:00", 1), code: problem.BadFormat, want: "line 3"},
		{name: "a long line", file: "s.srt", content: strings.Repeat("a", maxRowBytes+1), code: problem.TooLarge, want: "16 MiB"},
	})
}

func TestReadFields(t *testing.T) {
	for _, r := range []struct {
		reading
		columns []string
	}{
		{reading{name: "utt2spk", file: "utt2spk", content: "u1  A\nu2 B\n", want: "u1=A|u2=B"}, []string{"id", "group"}},
		{reading{name: "WMT's documents", file: "en-hi.docs", content: "the news\td1\nchat\td2\n", want: "the news|chat"}, []string{"group", "docid"}},
		{reading{name: "a header", file: "fields.csv", content: "topic,group\nx,A\n", want: "A"}, nil},
		{reading{name: "JSON", file: "fields.json", content: `{"u1": {"group": "A"}, "u2": {"group": "B"}}`, want: "u1=A|u2=B"}, nil},
		{reading{name: "no header", file: "utt2spk", content: "u1 A\n", code: problem.BadFormat, want: "header"}, nil},
		{reading{name: "too few names", file: "utt2spk", content: "u1 A x\n", code: problem.BadFormat, want: "line 1"}, []string{"id", "group"}},
	} {
		t.Run(r.name, func(t *testing.T) {
			got, err := ReadFields(t.Context(), r.input(), r.columns)
			if err == nil {
				f, _ := got.Field("group")
				got.texts = f.Values()
			}
			r.check(t, got, err)
		})
	}
}

func TestReadUEM(t *testing.T) {
	if got, err := ReadUEM("f", ";; a comment\nm 1 0.5 9\n"); err != nil || len(got) != 1 || got[0] != (Span{Recording: "m", Channel: "1", Start: 0.5, End: 9, Timed: true}) {
		t.Errorf("got %v, %v", got, err)
	}
	if _, err := ReadUEM("f", "m 1 9 0.5\n"); problem.As(err) == nil {
		t.Errorf("an end before its start gave %v", err)
	}
}

// TestCellsAreReadAsExcelizeShowsThem holds the streaming reader to a library that loads the whole workbook.
func TestCellsAreReadAsExcelizeShowsThem(t *testing.T) {
	book := excelize.NewFile()
	must := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	must(book.SetCellValue("Sheet1", "A1", "hyp"))
	styles := []excelize.Style{{}, {NumFmt: 2}, {NumFmt: 9}, {NumFmt: 14}, {NumFmt: 21}, {NumFmt: 49}, {CustomNumFmt: new("000")}, {CustomNumFmt: new("00.0%")}, {CustomNumFmt: new("dd/mm/yyyy")}}
	row := 1
	for _, style := range styles {
		id, err := book.NewStyle(&style)
		must(err)
		for _, value := range []any{7, 0.30000000000000004, 45000.25, 0.125, 2.5, 1.005, 0, -1.5, 123456789012345678, true, " a\r_x0041_ & b "} {
			row++
			cell := fmt.Sprint("A", row)
			must(book.SetCellValue("Sheet1", cell, value))
			must(book.SetCellStyle("Sheet1", cell, cell, id))
		}
	}
	content, err := book.WriteToBuffer()
	must(err)
	got, err := Read(t.Context(), fileOf("xlsx", content.String()))
	must(err)
	saved, err := excelize.OpenReader(content)
	must(err)
	for i := range row - 1 {
		want, err := saved.GetCellValue("Sheet1", fmt.Sprint("A", i+2))
		if must(err); got.First(i) != want {
			t.Errorf("row %d is %q, want %q", i+2, got.First(i), want)
		}
	}
}

func TestDatesCostLittleInColumnsThatAreNotUsed(t *testing.T) {
	rows := `<row><c t="str"><v>hyp</v></c><c t="str"><v>sent</v></c></row>` + numbered(200, `<row><c t="str"><v>a</v></c><c><v>%d.5</v></c></row>`)
	f := limited("xlsx", packWorkbook(t, rows+"\x00\x00"+`<cellXfs><xf numFmtId="22"/></cellXfs>`), 2<<20)
	if _, err := Read(t.Context(), f); err != nil {
		t.Error(err)
	}
	f.Fields.Others = []string{"sent"}
	if _, err := Read(t.Context(), f); problem.As(err) == nil || problem.As(err).Code != problem.TooLarge {
		t.Errorf("200 dates in a column that is used gave %v", err)
	}
}

// oldLZ4 writes pages as they are, under the name of the codec that Parquet has dropped.
type oldLZ4 struct{ compress.Codec }

func (oldLZ4) CompressionCodec() meta.CompressionCodec { return meta.Lz4 }

func TestParquetEncodings(t *testing.T) {
	type row struct {
		ID   int64    `parquet:"id,delta"`
		Hyp  string   `parquet:"hyp,optional,delta"`
		Refs []string `parquet:"refs,list"`
		Kind string   `parquet:"kind,dict"`
	}
	var rows []row
	for i := range 1000 {
		rows = append(rows, row{int64(i * i), fmt.Sprint("text ", i), []string{"a", "b"}[:1+i%2], fmt.Sprint(i % 7)})
	}
	for _, version := range []int{1, 2} {
		f := fileOf("parquet", parquetOf(t, rows, parquet.DataPageVersion(version), parquet.Compression(&parquet.Snappy)))
		if got, err := Read(t.Context(), f); err != nil || got.Len != len(rows) || got.First(999) != "text 999" || got.IDs[999] != "998001" {
			t.Errorf("pages of version %d: %v", version, err)
		}
	}
	readAll(t, Prediction, []reading{
		{name: "the old LZ4", file: "s.parquet", content: parquetOf(t, rows, parquet.Compression(oldLZ4{&parquet.Uncompressed})), code: problem.BadFormat, want: "old LZ4"},
	})
	// A run of a few bytes can state two billion values, for which the library would make room.
	if runsFit([]byte{0xfe, 0xff, 0xff, 0xff, 0x0f, 1}, 1, 10) {
		t.Error("a run past its page's count was accepted")
	}
	if _, fits := afterDeltas(bytes.Join([][]byte{{0x80, 1, 4}, {0xff, 0xff, 0xff, 0xff, 7}, {0}}, nil), 10); fits {
		t.Error("deltas past their page's count were accepted")
	}
}

// FuzzSamples reads any content in the format of any sample.
func FuzzSamples(f *testing.F) {
	for i, s := range samples {
		f.Add(uint8(i), s.content)
	}
	f.Fuzz(func(t *testing.T, i uint8, content string) {
		s := samples[int(i)%len(samples)]
		for _, role := range []Role{Reference, Prediction} {
			file := limited(s.format, s.file(t, content), 16<<20)
			file.Role, file.References = role, &Records{}
			got, err := Read(t.Context(), file)
			if err != nil && problem.As(err) == nil {
				t.Fatal(err)
			}
			if err == nil && (got.IDs != nil && len(got.IDs) != got.Len || got.Spans != nil && len(got.Spans) != got.Len || len(got.Extras) > got.Len) {
				t.Fatalf("%d rows have %d ids, %d spans and %d extras", got.Len, len(got.IDs), len(got.Spans), len(got.Extras))
			}
		}
	})
}
