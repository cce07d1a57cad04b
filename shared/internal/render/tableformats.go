package render

import (
	"encoding/csv"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tula-eval/tula/shared/internal/problem"
)

// TableFormat is a format for a table that goes into a paper or a spreadsheet.
type TableFormat string

// The formats.
const (
	CSV      TableFormat = "csv"
	Markdown TableFormat = "markdown"
	LaTeX    TableFormat = "latex"
)

// ParseTableFormat reads the name of a format.
func ParseTableFormat(name string) (TableFormat, error) {
	if format := TableFormat(name); format == CSV || format == Markdown || format == LaTeX {
		return format, nil
	}
	return "", problem.Errorf(problem.BadSettings, "%q is not a format for a table; use csv, markdown or latex", name)
}

// export is what goes into any of the formats. Its text is not yet escaped.
type export struct {
	// labels heads the columns of text, and columns heads the columns of scores.
	labels, columns []string
	// A benchmark with parts has a table for each metric. Any other has one table.
	tables []exportTable
	notes  []string
	// boldNote explains the bold type, in a format that has it.
	boldNote string
}

type exportTable struct {
	metric string // empty if the columns are the metrics
	rows   []exportRow
}

type exportRow struct {
	labels []string
	cells  []exportCell
}

type exportCell struct {
	value *float64
	best  bool
	// tooFew is set if the column has too few units to test.
	tooFew bool
}

func (x export) write(w io.Writer, format TableFormat) error {
	switch format {
	case CSV:
		return x.writeCSV(w)
	case Markdown:
		return writeBlocks(w, x.markdown())
	case LaTeX:
		return writeBlocks(w, x.latex())
	}
	_, err := ParseTableFormat(string(format))
	return err
}

// writeCSV joins the tables into one, with a column for the metric. The notes
// follow as rows that begin with "#", which many readers can skip as comments.
func (x export) writeCSV(w io.Writer) error {
	head := slices.Clone(x.labels)
	if len(x.tables) > 0 && x.tables[0].metric != "" {
		head = append(head, "Metric")
	}
	records := [][]string{escapeAll(append(head, x.columns...), csvText)}
	for _, table := range x.tables {
		for _, row := range table.rows {
			record := escapeAll(row.labels, csvText)
			if table.metric != "" {
				record = append(record, csvText(table.metric))
			}
			for _, c := range row.cells {
				record = append(record, strings.TrimSuffix(Percent(c.value), undefined))
			}
			records = append(records, record)
		}
	}
	for _, note := range x.notes {
		record := make([]string, len(records[0]))
		// A comma would put the cell in quotes, and the row would not begin with "#".
		record[0] = "# " + csvText(strings.NewReplacer(",", "", `"`, "'").Replace(note))
		records = append(records, record)
	}
	return csv.NewWriter(w).WriteAll(records)
}

// startsFormula finds where a spreadsheet would see a formula. In some countries
// it also begins a new cell after a semicolon.
var startsFormula = regexp.MustCompile(`(^|;)([\s\p{Z}"]*[-=+@#＝＋－＠])`)

// csvText puts an apostrophe before a formula, which makes it text.
func csvText(s string) string { return startsFormula.ReplaceAllString(Printable(s), "$1'$2") }

func (x export) markdown() (blocks []string) {
	row := func(cells []string) string { return "| " + strings.Join(cells, " | ") + " |\n" }
	for _, table := range x.tables {
		text := row(escapeAll(slices.Concat(x.labels, x.columns), markdownText))
		text += row(slices.Concat(slices.Repeat([]string{"---"}, len(x.labels)), slices.Repeat([]string{"---:"}, len(x.columns))))
		for _, r := range table.rows {
			text += row(r.escaped(markdownText, "**%s**"))
		}
		if table.metric != "" {
			blocks = append(blocks, markdownText(table.metric)+"\n")
		}
		blocks = append(blocks, text)
	}
	return append(blocks, "- "+strings.Join(escapeAll(x.allNotes(), markdownText), "\n- ")+"\n")
}

var markdownSpecial = regexp.MustCompile("[][\\\\|*_<>&`~$#]")

func markdownText(s string) string { return markdownSpecial.ReplaceAllString(Printable(s), `\$0`) }

// latex needs no package.
func (x export) latex() (blocks []string) {
	row := func(cells []string) string { return strings.Join(cells, " & ") + ` \\` + "\n" }
	const rule = `\hline` + "\n"
	for _, table := range x.tables {
		text := `\begin{tabular}{` + strings.Repeat("l", len(x.labels)) + strings.Repeat("r", len(x.columns)) + "}\n" + rule
		if table.metric != "" {
			text += row([]string{fmt.Sprintf(`\multicolumn{%d}{c}{%s}`, len(x.labels)+len(x.columns), latexText(table.metric))})
		}
		text += row(escapeAll(slices.Concat(x.labels, x.columns), latexText)) + rule
		for _, r := range table.rows {
			text += row(r.escaped(latexText, `\textbf{%s}`))
		}
		blocks = append(blocks, text+rule+`\end{tabular}`+"\n")
	}
	return append(blocks, `{\footnotesize\raggedright`+"\n"+strings.Join(escapeAll(x.allNotes(), latexText), `\par`+"\n")+`\par}`+"\n")
}

var (
	latexSpecial = strings.NewReplacer(
		`\`, `\textbackslash{}`, "{", `\{`, "}", `\}`, "$", `\$`, "&", `\&`, "#", `\#`, "%", `\%`, "_", `\_`,
		"^", `\textasciicircum{}`, "~", `\textasciitilde{}`, "<", `\textless{}`, ">", `\textgreater{}`, "|", `\textbar{}`,
		`"`, `\texttt{\char34}`, "`", `\texttt{\char18}`, "--", "-{}-{}",
		"[", "{[}", "*", "{*}", // after \\, these would be read as its options
	)
	// beyondPDFTeX finds the characters that stop pdfLaTeX with its default fonts.
	beyondPDFTeX = regexp.MustCompile(`[^ -~À-ÏÑ-ÖØ-Ýß-ïñ-öø-ýÿ]+`)
)

// latexText keeps a name as text. XeLaTeX and LuaLaTeX get other scripts as they
// are. pdfLaTeX cannot print those, so it gets their code points.
func latexText(s string) string {
	return beyondPDFTeX.ReplaceAllStringFunc(latexSpecial.Replace(Printable(s)), func(run string) string {
		points := make([]string, 0, utf8.RuneCountInString(run))
		for _, r := range run {
			points = append(points, fmt.Sprintf("%U", r))
		}
		return `\ifdefined\Umathchar{}` + run + `\else{[}` + strings.Join(points, " ") + `]\fi{}`
	})
}

func (x export) allNotes() []string {
	if x.boldNote == "" || x.tables == nil {
		return x.notes
	}
	var untested []string
	for i, name := range x.columns {
		if slices.ContainsFunc(x.tables[0].rows, func(row exportRow) bool { return row.cells[i].tooFew }) {
			untested = append(untested, name)
		}
	}
	var notes []string
	if len(untested) < len(x.columns) {
		notes = append(notes, x.boldNote)
	}
	if untested != nil {
		notes = append(notes, "No bold where there are too few units to test: "+strings.Join(untested, ", ")+".")
	}
	return append(notes, x.notes...)
}

// escaped returns a row's cells. bold is a format for one number.
func (r exportRow) escaped(escape func(string) string, bold string) []string {
	cells := escapeAll(r.labels, escape)
	for _, c := range r.cells {
		if c.best {
			cells = append(cells, fmt.Sprintf(bold, Percent(c.value)))
		} else {
			cells = append(cells, Percent(c.value))
		}
	}
	return cells
}

func escapeAll(texts []string, escape func(string) string) []string {
	return firstOf(texts, len(texts), escape).Items
}
