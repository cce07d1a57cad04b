package render

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/tula-eval/tula/shared/internal/analysis"
	"github.com/tula-eval/tula/shared/internal/eval"
)

const (
	defaultWidth = 80
	// labelWidth is the margin that holds "reference" and "prediction".
	labelWidth = 14
)

// Alignments writes for a terminal what [Page] shows of the errors: the worst
// segments, each reference above its prediction, and the commonest edits.
// Alignments wrap at width cells, or at 80 if width is not positive. Without
// colour, nothing but text and line feeds is written.
func Alignments(w io.Writer, e *eval.Evaluation, width int, colour bool) error {
	t := newTerminal(width, colour)
	var blocks []string
	for _, part := range e.Parts {
		if v := analysis.NewView(part, ""); v != nil {
			blocks = append(append(blocks, partHeading(part.Name)), t.errors(newErrorSection(v, quoter{left: analysis.Effort}, len(e.Parts)))...)
		}
	}
	return writeBlocks(w, blocks)
}

func partHeading(name string) string {
	if name == "" {
		return ""
	}
	return "-- Part " + leftToRight(safeName(name)) + " --\n"
}

const terminalLegend = "S substituted, D deleted, I inserted, * looks the same but has other code points.\n"

type terminal struct {
	width  int
	colour bool
}

func newTerminal(width int, colour bool) terminal {
	return terminal{cmp.Or(max(width, 0), defaultWidth), colour}
}

func (t terminal) errors(s *errorSection) []string {
	blocks := []string{s.Selection() + "\n"}
	if s.Imperfect == 0 {
		return blocks
	}
	if s.LeavesOut() {
		blocks[0] += "--rows prints any row in full.\n"
	}
	if s.HasEdits() {
		blocks[0] += s.Method.Text + "\n" + terminalLegend
	}
	for _, x := range s.Examples {
		blocks = append(blocks, t.example(x, s.Method.Characters))
	}
	for _, list := range s.Edits {
		blocks = append(blocks, editTable(list))
	}
	if s.Sampling != "" {
		blocks = append(blocks, s.Sampling+"\n")
	}
	return blocks
}

func (t terminal) example(x example, characters bool) string {
	var out strings.Builder
	o := x.Output
	fmt.Fprintf(&out, "Row %s", x.Row)
	if x.ID != "" {
		fmt.Fprintf(&out, ", id %s", leftToRight(x.ID))
	}
	fmt.Fprintf(&out, ": %s %s", o.Spec, o.Score)
	if o.Errors != "" {
		fmt.Fprintf(&out, " (%s)", o.Errors)
	}
	out.WriteString("\n" + labelled("source", x.Source))
	// A single reference or prediction is not repeated above its alignment.
	if aligned := o.Note == ""; !aligned || len(x.References.Items) > 1 {
		for i, reference := range x.References.Items {
			out.WriteString(labelled(fmt.Sprint("accepted ", i+1), reference))
		}
	}
	if aligned := o.Note == ""; !aligned || len(o.Candidates.Items) > 1 {
		for i, c := range o.Candidates.Items {
			if c.Right {
				c.Text = leftToRight(c.Text) + "  (right)"
			}
			out.WriteString(labelled(fmt.Sprint("rank ", i+1), c.Text))
		}
	}
	if omitted := x.References.Omitted + o.Candidates.Omitted; omitted > 0 {
		out.WriteString(labelled("", fmt.Sprintf("Left out: %s more references or candidates.", number(omitted))))
	}
	for _, a := range o.Alignments.Items {
		if a.Title != "" {
			out.WriteString("  " + a.Title + "\n")
		}
		// Brackets would separate the joined letters of right-to-left text.
		out.WriteString(t.columns(a.Columns, characters && !a.Text.RightToLeft) + labelled("", a.Note))
	}
	if o.Alignments.Omitted > 0 {
		out.WriteString(labelled("", "Left out: "+plural(o.Alignments.Omitted, "more speaker")+"."))
	}
	for _, note := range append([]string{o.Note}, x.Notes...) {
		out.WriteString(labelled("", note))
	}
	return out.String()
}

// labelled writes nothing for an empty line.
func labelled(label, line string) string {
	if line = strings.TrimRight(line, " "); line == "" {
		return ""
	}
	return pad("  "+label, labelWidth, false) + line + "\n"
}

// columns writes three lines for each stretch that fits: the reference, the
// prediction, and the letters of the errors.
func (t terminal) columns(columns []column, brackets bool) string {
	var out strings.Builder
	var lines [3]string
	used := 0
	flush := func() {
		out.WriteString(labelled("reference", lines[0]) + labelled("prediction", lines[1]) + labelled("", lines[2]))
		lines, used = [3]string{}, 0
	}
	for _, c := range columns {
		cells := [3]cell{t.cell(c.Reference, brackets), t.cell(c.Prediction, brackets), {c.Letters(), displayWidth(c.Letters())}}
		if c.Gap {
			cells[0], cells[1] = cell{"…", 1}, cell{"…", 1}
		}
		width := max(cells[0].width, cells[1].width, cells[2].width)
		if labelWidth+used+width > t.width {
			flush()
		}
		for i, one := range cells {
			if i < 2 && one.text == "" {
				one = cell{strings.Repeat("-", width), width}
			}
			lines[i] += one.text + strings.Repeat(" ", width-one.width+1)
		}
		used += width + 1
	}
	flush()
	return out.String()
}

// cell is text that may hold colour codes, with the width that it shows in.
type cell struct {
	text  string
	width int
}

// cell may mark wrong characters with brackets where it has no colour.
func (t terminal) cell(pieces []piece, brackets bool) cell {
	c := cell{width: displayWidth(plain(pieces))}
	for _, p := range pieces {
		switch {
		case p.Mark == "" || p.Mark == forgivenMark:
			c.text += p.Text
		case t.colour:
			c.text += colourOf(p.Mark) + p.Text + "\x1b[0m"
		case brackets:
			c.text, c.width = c.text+"["+p.Text+"]", c.width+2
		default:
			c.text += p.Text
		}
	}
	c.text = leftToRight(c.text)
	return c
}

// colourOf underlines too, for those who cannot tell the colours apart.
func colourOf(mark string) string {
	switch mark {
	case "D":
		return "\x1b[4;31m" // red
	case "I":
		return "\x1b[4;36m" // cyan
	}
	return "\x1b[4;33m" // yellow
}

func editTable(list editList) string {
	if list.Total == 0 {
		return ""
	}
	var g textTable
	g.column("Count", true)
	g.column("Reference", false)
	g.column("Prediction", false)
	g.column("Code points", false)
	for _, e := range list.Edits {
		g.row(number(e.Count), e.Reference.Text, e.Prediction.Text, e.CodePoints)
	}
	return fmt.Sprintf("Commonest of %s\n%s", plural(list.Total, list.Noun), &g)
}
