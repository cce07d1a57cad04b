package format

import (
	"archive/zip"
	"bytes"
	"cmp"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/tula-eval/tula/shared/internal/input/strip"
	"github.com/tula-eval/tula/shared/internal/problem"
)

// sample is a small file that shows all that a format can hold. What stands between ⟦ and ⟧ is
// dropped by a rule of the manual, or is no text at all.
type sample struct {
	format, content string
	// want is the rows, with | between them, when the file is read as predictions.
	want string
	// rules lists the manual's words for what is dropped.
	rules []string
	// pack makes a binary file of the content.
	pack func(testing.TB, string) string
}

func (s sample) file(t testing.TB, content string) string {
	content = strings.NewReplacer("⟦", "", "⟧", "").Replace(content)
	if s.pack != nil {
		return s.pack(t, content)
	}
	return content
}

var samples = []sample{
	{format: "lines", content: "one two\n\nthree\n", want: "one two||three"},
	{format: "whole", content: "one two\n\nthree\n", want: "one two three"},
	{format: "kaldi", content: "u1 one two\n\nu2 three\n", want: "one two|three"},
	{format: "trn", content: ";;⟦ a comment⟧\none⟦;noun⟧ two;⟦⟧ (u1)\nthree (u2)\n", want: "one two;|three", rules: []string{";;", "word;tag"}},
	{format: "json", content: `{"u1": "one two", "u2": ["three", "four"]}`, want: "one two|three"},
	{format: "json", content: `{"id": ["u1", "u2"], "hyp": ["one two", "three"]}`, want: "one two|three"},
	{format: "json", content: `[{"session_id": "m", "speaker": "A", "start_time": "0.5", "end_time": 2, "words": "one two"}]`, want: "one two"},
	{format: "json", want: "one two, three", content: `{"results": {"transcripts": [{"transcript": "one two, three"}], "items": [
		{"start_time": ⟦"0"⟧, "end_time": ⟦"1"⟧, "alternatives": ⟦[{"content": "one"}, {"content": "won"}]⟧}]}}`, rules: []string{"first alternative", "full text"}},
	{format: "json", want: "one two three", content: `{"results": [{"alternatives": [{"transcript": "one two"}]}, {"alternatives": [{"transcript": " three"}]}]}`},
	{format: "json", want: "one two three", content: `{"segments": [{"text": " one two", "speaker": "A"}, {"text": " three", "speaker": "B"}]}`},
	{format: "json", want: "one two|three", rules: []string{"`LINE`"}, content: `{"Blocks": [{"BlockType": ⟦"PAGE"⟧}, {"BlockType": "LINE", "Text": "one two"},
		⟦{"BlockType": "WORD", "Text": "one"}⟧, {"BlockType": ⟦"PAGE"⟧}, {"BlockType": ⟦"WORD"⟧, "Text": "three"}]}`},
	{format: "jsonl", content: `{"id": "u1", "hyp": "one two"}` + "\n" + `{"id": "u2", "hyp": "['three', 'four']"}` + "\n", want: "one two|['three', 'four']"},
	{format: "csv", content: "⟦A title\nid,hyp⟧\nu1,\"one, two\"\nu2,three\n", want: "one, two|three", rules: []string{"Title rows"}},
	{format: "tsv", content: "⟦⟧u1\tone, text, two\nu2\tthree\n", want: "one, text, two|three"},
	{format: "xlsx", pack: packWorkbook, want: "one two|three", rules: []string{"phonetic"},
		content: `<row><c t="str"><v>⟦hyp⟧</v></c></row><row><c t="s"><v>0</v></c></row><row><c t="inlineStr"><is><t>three</t></is></c></row>` +
			"\x00" + `<si><r><t>one</t></r> <r><t> two</t></r><rPh>⟦<t>hint</t>⟧</rPh></si>`},
	{format: "parquet", pack: packParquet, content: "one two\nthree", want: "one two|three"},
	{format: "vtt", want: "one two three four", rules: []string{"`NOTE`", "ruby", "names of cues"},
		content: "WEBVTT⟦ a title\nKind: captions⟧\n\nNOTE⟦ a note\nof two lines\n⟧\n⟦intro⟧\n00:01.000 --> 00:02.000 align:start\n \n" +
			"<v⟦ A⟧>one</v> <ruby>two<rt>⟦hint⟧</rt></ruby>\n\nthree\n\n⟦⟧00:03.000 --> 00:04.000\nfour\n"},
	{format: "srt", content: "1\n00:00:01,000 --> 00:00:02,000\n{\\an8}<i>one</i> two\n\n2\n00:00:03,000 --> 00:00:04,000\nthree\n", want: "one two three"},
	{format: "ctm", content: ";;⟦ a comment⟧\nr 1 0 1 one 0.9\nr 1 1 1 two 0.9 lex A\nr 1 2 1 three\n", want: "one|two|three"},
	{format: "stm", content: "r 1 A 0 1 <o,f0> one two\nr 1 B 1 2⟦ ignore_time_segment_in_scoring⟧\nr 1 A 2 3 <unk> three\n", want: "one two||<unk> three",
		rules: []string{"IGNORE_TIME_SEGMENT_IN_SCORING"}},
	{format: "rttm", content: "SPKR-INFO⟦ r 1 <NA> <NA> <NA> unknown A <NA> <NA>⟧\nSPEAKER r 1 0 1 ⟦<NA> <NA>⟧ A <NA> <NA>\n", want: "", rules: []string{"`SPEAKER`"}},
	{format: "fairseq", content: "⟦a line of the log\nS-0\tsource\nH-0\t-0.1\t▁one\n⟧D-0\t-0.1\tone two⟦\n⟧", want: "one two", rules: []string{"other lines"}},
	{format: "icefall", content: "u1:\tref=⟦['a']⟧\nu1:\thyp=['one', \"two's\"]\nu2:\tref=⟦b⟧\nu2:\thyp=[]\n", want: "one two's|"},
	{format: "nlp", content: "⟦token|speaker|ts|endTs|punctuation|case⟧\none|1|⟦0|1⟧|,|⟦LC⟧\ntwo|2|⟦|⟧||⟦⟧\n", want: "one, two"},
	{format: "page", want: "one two three four five", rules: []string{"`Metadata`", "lowest `index`"},
		content: `<PcGts><Metadata>⟦<Creator>a tool</Creator>⟧</Metadata><Page>
		<TextRegion id="r"><TextLine><TextEquiv>⟦<Unicode/>⟧</TextEquiv><TextEquiv index="1"><Unicode>one</Unicode></TextEquiv>
		<TextEquiv index="2">⟦<Unicode>won</Unicode>⟧</TextEquiv></TextLine></TextRegion>
		<TableRegion><TableCell row="1" col="0"><TextLine><TextEquiv><Unicode>three</Unicode></TextEquiv></TextLine></TableCell>
		<TableCell row="0" col="0"><TextLine><TextEquiv><Unicode>two</Unicode></TextEquiv></TextLine><CornerPts>⟦0 1 2 3⟧</CornerPts></TableCell></TableRegion>
		<Novel><TextLine><Novel><Word><Glyph><TextEquiv><Unicode>fo</Unicode></TextEquiv></Glyph><Glyph><TextEquiv><Unicode>ur</Unicode></TextEquiv></Glyph></Word></Novel>
		<Word><TextEquiv><PlainText>⟦five⟧</PlainText>⟦⟧</TextEquiv></Word></TextLine></Novel></Page></PcGts>`},
	{format: "alto", want: "one two- three", rules: []string{"`Description`", "`ALTERNATIVE`"},
		content: `<alto><Description>⟦<fileName>p.png</fileName>⟧</Description><Layout><Page><Novel><TextLine>
		<String CONTENT="one"><ALTERNATIVE>⟦won⟧</ALTERNATIVE></String><SP/><String CONTENT="two"/><HYP CONTENT="-"/></TextLine>
		<TextLine><String><Glyph CONTENT="th"/><Glyph CONTENT="ree"/></String></TextLine></Novel></Page></Layout></alto>`},
	{format: "hocr", want: "one two three", rules: []string{"rejected"}, content: `<html><head><title>⟦a page⟧</title></head><body><div class="ocr_page">
		<span class="ocr_line"><span class="ocrx_word">one</span><novel>two</novel><del>⟦too⟧</del></span><p>three</p></div></body></html>`},
	{format: "markdown", content: "# one\r\r- two\r", want: "one two"},
	{format: "html", want: "one two three", rules: []string{"documents.md"},
		content: `<html><head><title>⟦a page⟧</title></head><body><h1>one</h1><novel>two</novel><table><tr><td>three</td></tr></table></body></html>`},
	{format: "markdown", content: "# one\n\n- **two** [three](⟦p.html⟧)\n\n| four |\n|---|\n| five |\n", want: "one two three four five"},
	{format: "wmt", want: "one two|three", rules: []string{"test suites", "`supplemental`"}, content: `<dataset><doc id="d"><src><seg id="1">a</seg></src>
		<hyp system="s"><p><seg id="1">one <b>two</b></seg></p><novel><seg id="2">three</seg></novel></hyp><supplemental>⟦<seg>a note</seg>⟧</supplemental></doc>
		<doc testsuite="t">⟦<hyp><seg id="1">a</seg></hyp>⟧</doc></dataset>`},
	{format: "sgml", want: "one <!-- two|three -->", content: `<tstset><!--⟦ <seg id="9">a</seg> ⟧--><doc docid="d"><p><seg id="1">one <!-- two</seg></p>
		<hl><seg id=2>three --></seg></hl></doc></tstset>`},
	{format: "xml", want: "one two", content: `<Results><Name ID="1"><SourceName>a</SourceName><Novel><TargetName ID="1">one <b>two</b></TargetName></Novel></Name></Results>`},
}

// packWorkbook writes a workbook around a sheet's rows and, after a NUL, its shared texts and its styles.
func packWorkbook(t testing.TB, content string) string {
	rows, rest, _ := strings.Cut(content, "\x00")
	shared, styles, _ := strings.Cut(rest, "\x00")
	var archive bytes.Buffer
	z := zip.NewWriter(&archive)
	for _, part := range [][2]string{
		{"xl/workbook.xml", `<workbook><sheets><sheet name="s" r:id="1"/></sheets></workbook>`},
		{"xl/_rels/workbook.xml.rels", `<r><r Id="1" Target="sheet.xml"/><r Type="a/sharedStrings" Target="/xl/s.xml"/><r Type="a/styles" Target="t.xml"/></r>`},
		{"xl/sheet.xml", "<worksheet><sheetData>" + rows + "</sheetData></worksheet>"},
		{"xl/s.xml", "<sst>" + shared + "</sst>"},
		{"xl/t.xml", "<styleSheet>" + styles + "</styleSheet>"},
	} {
		w, err := z.CreateHeader(&zip.FileHeader{Name: part[0]})
		if err == nil {
			_, err = io.WriteString(w, part[1])
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := z.Close(); err != nil {
		t.Fatal(err)
	}
	return archive.String()
}

// packParquet writes a row for each line.
func packParquet(t testing.TB, content string) string {
	type row struct {
		Hyp string `parquet:"hyp,dict"`
	}
	var rows []row
	for line := range strings.SplitSeq(content, "\n") {
		rows = append(rows, row{line})
	}
	return parquetOf(t, rows)
}

func parquetOf[Row any](t testing.TB, rows []Row, options ...parquet.WriterOption) string {
	var file bytes.Buffer
	if err := parquet.Write(&file, rows, options...); err != nil {
		t.Fatal(err)
	}
	return file.String()
}

// limited returns a file of predictions in a format, which may cost up to limit bytes beyond its own.
func limited(format, content string, limit int64) File {
	return File{Name: "f", Role: Prediction, Content: content, Choice: Choice{references: format, predictions: format}, Reserve: func(bytes int64) error {
		if limit -= bytes; limit < 0 {
			return problem.Errorf(problem.TooLarge, "f is over the limit")
		}
		return nil
	}}
}

func fileOf(format, content string) File { return limited(format, content, 512<<20) }

// rowsOf gives each row's first text, on one line, with | between the rows.
func rowsOf(s *Records) string {
	var rows []string
	for _, text := range s.FirstTexts() {
		rows = append(rows, strip.JoinLines(text))
	}
	return strings.Join(rows, "|")
}

func TestSamples(t *testing.T) {
	for _, f := range formats {
		if !slices.ContainsFunc(samples, func(s sample) bool { return s.format == f.name }) {
			t.Errorf("the format %s has no sample", f.name)
		}
	}
	for _, s := range samples {
		in, err := open(t.Context(), fileOf(s.format, s.file(t, s.content)))
		if err != nil || in.format.name != s.format {
			t.Fatalf("the sample of %s was opened as %v: %v", s.format, in.format, err)
		}
		if got, err := in.read(); err != nil || rowsOf(got) != s.want {
			t.Errorf("%s: got %q, %v; want %q", s.format, rowsOf(cmp.Or(got, &Records{})), err, s.want)
		}
	}
}
