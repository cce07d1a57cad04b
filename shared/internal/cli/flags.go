package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tula-eval/tula/shared/internal/eval"
	"github.com/tula-eval/tula/shared/internal/render"
	"github.com/tula-eval/tula/shared/internal/settings"
	"github.com/tula-eval/tula/shared/internal/task"
)

// maxResamples refuses a typing mistake that would take all the memory.
const maxResamples = 1_000_000

// scoreFlags holds the flags that score and compare share.
type scoreFlags struct {
	task      string
	refs      []string
	src       string
	settings  settings.Settings
	resamples int
	noCache   bool

	json, scoreOnly, align bool
	rows                   []string
	whole                  bool
	table                  string
	html, segments         string

	// Only compare has these.
	comparing         bool
	diff              string
	sort, failIfWorse bool
}

func (f *scoreFlags) addTo(c *cobra.Command, page string) {
	flags := c.Flags()
	flags.SortFlags = false
	flags.StringVar(&f.task, "task", "", "the `TASK`: "+strings.Join(task.All(), ", ")+" (required)")
	flags.StringArrayVar(&f.refs, "ref", nil, "a `FILE` of references (repeat for more), a folder, or a path that holds {part}")
	flags.StringVar(&f.src, "src", "", "the `FILE` of sources, for COMET and to catch predictions that copy them")
	addSettings(flags, &f.settings)
	flags.IntVar(&f.resamples, "resamples", eval.DefaultResamples, "base intervals on `N` resamples; 0 leaves them out")
	flags.BoolVar(&f.noCache, "no-cache", false, "neither read nor keep the work of neural metrics in your cache folder")
	flags.BoolVar(&f.json, "json", false, "print JSON in place of the table")
	flags.BoolVar(&f.scoreOnly, "score-only", false, "print only the numbers, on one line for each system")
	flags.StringVar(&f.table, "table", "", "print a table for a paper or a spreadsheet, in `FORMAT` csv, markdown or latex")
	flags.BoolVar(&f.align, "align", false, "print references and predictions aligned, before the table")
	flags.StringSliceVar(&f.rows, "rows", nil, "as --align, but print these `ROWS` in full: all, 7, 7-9 or an id, each with PART: in front if needed")
	flags.StringVar(&f.html, "html", "", "write "+page+" to `FILE`")
	flags.BoolVar(&f.whole, "whole", false, "put every segment on a report or a --diff page, however large it gets")
	flags.StringVar(&f.segments, "segments", "", "write each segment's scores and counts to `FILE`, as JSON Lines")
	_ = c.RegisterFlagCompletionFunc("task", cobra.FixedCompletions(task.All(), cobra.ShellCompDirectiveNoFileComp)) // It fails only for an unknown flag.
}

// check refuses flags that are wrong whatever the files hold.
func (f *scoreFlags) check(predictions []string) error {
	inputs := slices.Concat(f.refs, predictions, []string{f.src})
	for _, row := range settings.All() {
		if row.Is(settings.File) {
			inputs = append(inputs, *row.In(&f.settings).(*string))
		}
	}
	switch {
	case f.task == "":
		return usageErrorf("say what is scored with --task: %s", strings.Join(task.All(), ", "))
	case f.resamples < 0 || f.resamples > maxResamples:
		return usageErrorf("--resamples is %d; give 0 to %d", f.resamples, maxResamples)
	case count(inputs, stdio) > 1:
		return usageErrorf("only one file can be %q, standard input", stdio)
	case len(f.printers()) > 1:
		return usageErrorf("%s both print to standard output; choose one", strings.Join(f.printers()[:2], " and "))
	}
	if f.table != "" {
		if _, err := render.ParseTableFormat(f.table); err != nil {
			return usageError{err}
		}
	}
	if i := slices.IndexFunc(f.refs, isFolder); i >= 0 && len(f.refs) > 1 {
		return usageErrorf("%s is a benchmark's folder, so it must be the only --ref", f.refs[i])
	}
	if err := task.Check(f.task); err != nil {
		return usageError{err}
	}
	return nil
}

// checkSystems refuses a number of systems that the command cannot take. A pattern may stand for any number.
func (f *scoreFlags) checkSystems(n int) error {
	switch {
	case !f.comparing && n > 1:
		return usageErrorf("the pattern matches %d systems, and score takes one; use 'tula compare'", n)
	case f.comparing && n < 2:
		return usageErrorf("compare takes a baseline and at least one more system; for one system, use 'tula score'")
	case f.diff != "" && n != 2:
		return usageErrorf("--diff shows how two systems differ, and there are %d; give a baseline and one other system", n)
	}
	return nil
}

// printers lists the given flags that choose what standard output gets.
func (f *scoreFlags) printers() (names []string) {
	for name, given := range map[string]bool{"--json": f.json, "--score-only": f.scoreOnly, "--table": f.table != "", "--align": f.align || f.rows != nil} {
		if given {
			names = append(names, name)
		}
	}
	for _, output := range f.outputs() {
		if output.path == stdio {
			names = append(names, output.flag+" -")
		}
	}
	slices.Sort(names)
	return names
}

func count[T comparable](items []T, wanted T) int {
	n := 0
	for _, item := range items {
		if item == wanted {
			n++
		}
	}
	return n
}
