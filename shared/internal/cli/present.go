package cli

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/tula-eval/tula/shared/internal/eval"
	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/internal/render"
)

// renderers write the answer of score or compare in each of its forms.
type renderers struct {
	json              func() []byte
	export            func(io.Writer, render.TableFormat) error
	table, page, diff func(io.Writer) error
}

// present prints the answer before it writes the files, so that the scores are not
// lost if a file cannot be written.
func (a *app) present(flags *scoreFlags, evaluations []*eval.Evaluation, r renderers) error {
	if err := buffered(a.stdout, func(w io.Writer) error { return a.print(w, flags, evaluations, r) }); err != nil {
		return err
	}
	return cmp.Or(
		a.writeOutput(flags.html, r.page),
		a.writeOutput(flags.diff, r.diff),
		a.writeOutput(flags.segments, func(w io.Writer) error { return writeSegments(w, evaluations) }),
		partError(evaluations),
	)
}

func (a *app) print(w io.Writer, flags *scoreFlags, evaluations []*eval.Evaluation, r renderers) error {
	switch {
	case flags.json:
		_, err := w.Write(r.json())
		return err
	case flags.align || flags.rows != nil:
		if err := a.alignments(w, evaluations, flags.rows); err != nil {
			return err
		}
		return r.table(w)
	case len(flags.printers()) == 0:
		return r.table(w)
	}
	// The other forms are for a program or a paper, so the warnings go to standard error.
	for _, e := range evaluations {
		a.warn(e.Result.System, e.Result.Warnings...)
	}
	switch {
	case flags.scoreOnly:
		return writeNumbers(w, evaluations)
	case flags.table != "":
		format, err := render.ParseTableFormat(flags.table)
		if err != nil {
			return err
		}
		return r.export(w, format)
	}
	return nil
}

// writeNumbers writes one line for each system, with its scores in the metrics' order.
func writeNumbers(w io.Writer, evaluations []*eval.Evaluation) error {
	for _, e := range evaluations {
		var numbers []string
		for _, score := range e.Result.Scores {
			numbers = append(numbers, render.Percent(score.Value))
		}
		if _, err := fmt.Fprintln(w, strings.Join(numbers, " ")); err != nil {
			return err
		}
	}
	return nil
}

func writeSegments(w io.Writer, evaluations []*eval.Evaluation) error {
	for _, e := range evaluations {
		if err := e.WriteSegments(w); err != nil {
			return err
		}
	}
	return nil
}

func (a *app) alignments(w io.Writer, evaluations []*eval.Evaluation, rows []string) (err error) {
	width, terminal := terminalWidth(a.stdout)
	colour := terminal && a.getenv("NO_COLOR") == "" && a.getenv("TERM") != "dumb"
	for _, e := range evaluations {
		if len(evaluations) > 1 {
			fmt.Fprintf(w, "== %s ==\n\n", render.Printable(e.Result.System))
		}
		if rows != nil {
			err = render.AlignedRows(w, e, rows, width, colour)
		} else {
			err = render.Alignments(w, e, width, colour)
		}
		if err != nil {
			return err
		}
		fmt.Fprintln(w)
	}
	return nil
}

// warn prints warnings to standard error.
func (a *app) warn(file string, warnings ...problem.Warning) {
	for _, w := range warnings {
		fmt.Fprintf(a.stderr, "tula: warning: %s\n", render.Printable(fmt.Sprintf("%s: %s (%s)", file, w.For(problem.Maintainer).Message, w.Code)))
	}
}
