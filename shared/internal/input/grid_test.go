package input

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/tula-eval/tula/shared/internal/problem"
)

func TestDelimited(t *testing.T) {
	reads := func(name, file, sys string, want ...string) example {
		if want == nil {
			want = joinedByID
		}
		return example{name: name, files: of("ref.jsonl", refByID, file, sys), want: want}
	}
	refusal := func(name, file, ref string, says ...string) example {
		return example{name: name, files: of(file, ref, "sys", "x\ny\n"), code: problem.BadFormat, says: says}
	}
	run(t, []example{
		reads("cells are text", "sys.csv", "id,hyp\nu2,007\nu1,NA\n", "a=NA", "b=007"),
		reads("quotes", "sys.csv", "id, hyp\r\nu2, \"y,\r\n\"\"z\"\"\"\r\nu1,x\r\n", "a=x", "b=y,\n\"z\""),
		reads("quotes inside cells", "sys.csv", "id,hyp\nu2,5\" y\nu1,x\n", "a=x", "b=5\" y"),
		reads("semicolons", "sys.CSV", "sep=;\nID; Hyp \nu2;y, z\nu1;x, z\n", "a=x, z", "b=y, z"),
		reads("tabs in a .csv", "sys.csv", "id\thyp\nu2\ty\nu1\tx\n"),
		reads("commas in a .tsv", "sys.tsv", "id,hyp\nu2,y\nu1,x\n"),
		reads("titles and empty rows", "sys.csv", "Predictions,,\n,,\n\nid,hyp,\nu2,y,\n,,\n\nu1,x,\n , ,\n"),
		reads("CR alone", "sys.csv", "id,hyp\ru2,y\ru1,\"x\"\r"),
		reads("CR doubled", "sys.csv", "id,hyp\r\r\nu2,y\r\r\nu1,\"x\"\r\r\n"),
		reads("an index", "sys.csv", ",text\n0,x\n1,y\n"),
		reads("one column with an empty row", "sys.csv", "Run 3\n\nprediction\n\n\"y\"\n\n\n", "a=", "b=y"),
		reads("one column with commas", "sys.csv", "prediction\nx, z\n\"y; z\"\n", "a=x, z", "b=y; z"),
		reads("one column ends in an empty row", "sys.csv", "prediction\n\"x\"\n\n", "a=x", "b="),
		reads("one column and no header", "sys.csv", "x\ntext\n", "a=x", "b=text"),
		reads("no header", "sys.csv", "Run of 3 March\nu2;y, z\nu1;x, z\n", "a=x, z", "b=y, z"),
		reads("no header and an empty first text", "sys.tsv", "u2\nu1\tx\n", "a=x", "b="),
		reads("no header and only empty texts", "sys.tsv", "u2\t\nu1\t\n", "a=", "b="),
		reads("no header and a name as the text", "sys.tsv", "u2\toutput\nu1\tx\n", "a=x", "b=output"),
		reads("TSV with open quotes", "sys.tsv", "id\ttext\nu2\t\"y\nu1\t\"x\" z\n", "a=\"x\" z", "b=\"y"),
		reads("TSV with quotes that nothing needs", "sys.tsv", "id\ttext\nu2\t\"y\"\nu1\tx\n", "a=x", "b=\"y\""),
		reads("TSV with a doubled quote", "sys.tsv", "id\ttext\nu2\t\"y\"\nu1\t\"\"\"x\"\"\"\n", "a=\"x\"", "b=y"),
		reads("TSV with a line break", "sys.tsv", "id\ttext\nu2\t\"y\nz\"\nu1\tx\n", "a=x", "b=y\nz"),
		reads("TSV with every cell quoted", "sys.tsv", "\"id\"\t\"text\"\n\"u2\"\t\"y\"\n\"u1\"\t\"x\"\n"),
		reads("TSV with every cell quoted and no header", "sys.tsv", "\"u2\"\t\"y\"\n\"u1\"\t\"x\"\n"),

		refusal("a long row", "ref.csv", "id,ref\nu1,a\nu2,"+secret+", b\n", "line 3", "3 cells"),
		refusal("a long row under a padded header", "ref.csv", "id,ref,\nu1,a,\nu2,"+secret+", b\n", "line 3"),
		refusal("a long row and no header", "ref.csv", "u1,a\nu2,"+secret+", b\n", "line 2"),
		refusal("a short row", "ref.csv", "id,ref\nu1,a\n"+secret+"\n", "line 3", "1 cell "),
		refusal("a broken line in TSV", "ref.tsv", "id\tref\nu1\ta\n"+secret+"\n", "line 3"),
		refusal("an open quote", "ref.csv", "id,ref\nu1,\""+secret+"\nu2,b\n", "line 2", "quote"),
		refusal("quotes that may join rows", "ref.tsv", "id\tref\nu1\t\""+secret+"\nu2\tb\"\n", "line 2"),
		refusal("a repeated header", "ref.csv", "src,ref\ns,a\nsrc,ref\nt,b\n", "line 3", "header"),
		refusal("a row above the header", "ref.csv", "Run,3\nid,ref\nu1,a\nu2,b\n", "line 2", "header"),
		refusal("an unknown header", "ref.csv", "clip,gold\nu1,a\nu2,b\n", "--ref-field"),
		refusal("an unknown header over words", "ref.tsv", "roman\tnative\nka\tक\nkha\tख\n"),
		refusal("pandas' numbers as a header", "ref.csv", "0,1\nu1,a\nu2,b\n"),
		refusal("three columns and no header", "ref.tsv", "u1\t"+secret+"\tf\nu2\tb\tm\n", "line 1"),
		refusal("sentences split at commas", "ref.csv", secret+" a, b\nc d, e\n"),
		refusal("a first id that names a field", "ref.tsv", "key\t"+secret+"\nlock\tb\n", "--ref-field"),
		refusal("a title that names a field", "ref.csv", "References\nu1,a\nu2,b\n"),
		{name: "neither has a header", files: of("ref.csv", "gold\na\n", "sys.csv", "whisper\nx\n"), code: problem.BadFormat, says: of("header")},
		{name: "lists an unknown header", files: of("sys.csv", "clip,gold,whisper\nu1,a,x\n"), code: problem.BadFormat, says: of(`"whisper"`)},
		{name: "does not list a first row", files: of("sys.csv", "u1,"+secret+",x\n"), code: problem.BadFormat},
		{name: "spaces for tabs", files: of("ref.jsonl", refByID, "sys.tsv", "u2 y\nu1 x\n"), want: joinedByID, warnings: of(problem.IDsDetected)},
		{name: "a header alone", files: of("ref.csv", "id,ref\n", "sys", "x"), code: problem.NoReferences},
	})
}

type sheet [][]any

// workbookOf writes an .xlsx file. A sheet whose first cell is "hidden" is hidden.
func workbookOf(t testing.TB, sheets ...sheet) string {
	t.Helper()
	book := excelize.NewFile()
	var errs []error
	for i, rows := range sheets {
		name := fmt.Sprint("Sheet", i+1)
		_, err := book.NewSheet(name)
		errs = append(errs, err)
		for r, row := range rows {
			errs = append(errs, book.SetSheetRow(name, fmt.Sprint("A", r+1), &row))
		}
		if len(rows) > 0 && len(rows[0]) > 0 && rows[0][0] == "hidden" {
			errs = append(errs, book.SetSheetVisible(name, false))
		}
	}
	content, err := book.WriteToBuffer()
	if err = errors.Join(append(errs, err)...); err != nil {
		t.Fatal(err)
	}
	return content.String()
}

// zipOf archives names and contents, given in turn.
func zipOf(t testing.TB, parts ...string) string {
	t.Helper()
	var archive bytes.Buffer
	z := zip.NewWriter(&archive)
	for i := 0; i < len(parts); i += 2 {
		w, err := z.Create(parts[i])
		if err == nil {
			_, err = io.WriteString(w, parts[i+1])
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

// rawWorkbooks returns a function that writes a workbook around a sheet's own XML.
func rawWorkbooks(t testing.TB) func(t testing.TB, rows string) string {
	t.Helper()
	const sheetPart = "xl/worksheets/sheet1.xml"
	blank := workbookOf(t)
	archive, err := zip.NewReader(strings.NewReader(blank), int64(len(blank)))
	if err != nil {
		t.Fatal(err)
	}
	var parts []string
	for _, name := range of("[Content_Types].xml", "_rels/.rels", "xl/workbook.xml", "xl/_rels/workbook.xml.rels") {
		content, err := fs.ReadFile(archive, name)
		if err != nil {
			t.Fatal(err)
		}
		parts = append(parts, name, string(content))
	}
	return func(t testing.TB, rows string) string {
		const open = `<worksheet xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"><sheetData>`
		return zipOf(t, append(of(sheetPart, open+rows+"</sheetData></worksheet>"), parts...)...)
	}
}

func TestWorkbooks(t *testing.T) {
	table := sheet{{"id", "hyp"}, {"u2", "y"}, {"u1", "x"}}
	against := func(content string) []string { return of("ref.jsonl", refByID, "sys.xlsx", content) }
	raw := rawWorkbooks(t)
	const top = `<row r="1"><c r="A1" t="str"><v>hyp</v></c><c r="B1" t="str"><v>n</v></c></row><row r="2"><c r="A2" t="str"><v>x</v></c></row>`
	run(t, []example{
		{name: "titles, gaps and numbers", want: of("a=007", "b=42"), files: against(workbookOf(t,
			sheet{{"Run of 3 March"}, {}, {nil, "ID", "Prediction"}, {nil, "u2", 42}, {}, {nil, "u1", "007", "a note"}}))},
		{name: "no header", files: against(workbookOf(t, table[1:])), want: joinedByID},
		{name: "an empty last cell", files: against(workbookOf(t, sheet{{"id", "hyp"}, {"u2"}, {"u1", "x"}})), want: of("a=x", "b=")},
		{name: "one column with an empty row", files: against(workbookOf(t, sheet{{"hyp"}, {}, {"y"}})), want: of("a=", "b=y")},
		{name: "notes and an empty sheet", files: against(workbookOf(t, sheet{{"Read me"}}, table, nil)), want: joinedByID},
		{name: "a hidden sheet", files: against(workbookOf(t, table, append(sheet{{"hidden"}}, table...))), want: joinedByID},
		{name: "in gzip", files: of("ref.jsonl", refByID, "sys.xlsx.gz", gzipped(workbookOf(t, table))), want: joinedByID},
		{name: "formulas", want: of("a=x", "b="), files: against(raw(t, top+
			`<row r="3"><c r="A3" t="str"><f>""</f><v></v></c><c r="B3"><f>1+1</f><v></v></c></row>`))},

		{name: "a formula without a value", files: against(raw(t, top+`<row r="3"><c r="A3"><f> y</f><v/></c></row>`)), code: problem.BadFormat, says: of("row 3", "formula")},
		{name: "a sheet cut short", files: against(raw(t, top+`<row r="3"><c`)), code: problem.BadFormat, says: of("damaged")},
		{name: "two tables", files: against(workbookOf(t, table, table)), code: problem.BadFormat, says: of(`"Sheet1", "Sheet2"`)},
		{name: "two without headers", files: against(workbookOf(t, table[1:], table[1:])), code: problem.BadFormat},
		{name: "empty", files: against(workbookOf(t)), code: problem.SegmentMismatch},
		{name: "CSV under the name", files: against("id,hyp\n"), code: problem.BadFormat},
		{name: "another archive", files: against(zipOf(t, "a.txt", "a")), code: problem.BadFormat},
	})
}

func TestWorkbookWithCellsInItsLastColumn(t *testing.T) {
	const rows = 1000
	var wide, diagonal strings.Builder
	wide.WriteString(`<row r="1"><c r="A1" t="str"><v>ref</v></c><c r="XFD1" t="str"><v>hyp</v></c></row>`)
	for row := 2; row <= rows+1; row++ {
		fmt.Fprintf(&wide, `<row r="%d"><c r="A%[1]d" t="str"><v>a</v></c><c t="str" r="XFD%[1]d"><v>x</v></c></row>`, row)
	}
	for i := range 2 * rows {
		name, _ := excelize.CoordinatesToCellName(i+1, i+1)
		fmt.Fprintf(&diagonal, `<row><c r="%s"><v>1</v></c></row>`, name)
	}
	raw := rawWorkbooks(t)
	used := allocated(func() {
		run(t, []example{
			{name: "read", files: of("sys.xlsx", raw(t, wide.String())), want: slices.Repeat(of("a=x"), rows)},
			{name: "a formula there", files: of("sys.xlsx", raw(t, wide.String()+`<row r="1002"><c r="XFD1002"><f>1</f></c></row>`)), code: problem.BadFormat, says: of("row 1002", "formula")},
			{name: "a diagonal", files: of("sys.xlsx", raw(t, diagonal.String())), code: problem.TooLarge, says: of("empty cells")},
		})
	})
	if padded := uint64(rows * 16_384 * 16); used > padded/3 {
		t.Errorf("allocated %d bytes; the padded rows would take %d", used, padded)
	}
}
