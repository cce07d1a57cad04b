// Package cli is the tula command, as a function of its arguments, environment
// and streams. It reads flags and prints. Packages benchmark, eval and render
// do the work, as they do for the bucket and the API.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/tula-eval/tula/shared/internal/eval"
	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/internal/render"
)

// The exit statuses.
const (
	exitOK     = 0
	exitFailed = 1
	exitUsage  = 2
	exitWorse  = 3
)

type app struct {
	getenv         func(string) string
	stdin          io.Reader
	stdout, stderr io.Writer
	bar            *progress // nil unless stderr is a terminal
}

// Run runs the command, and returns its exit status: 0 if it did its work, 1 if
// it could not, 2 for wrong arguments, and 3 if --fail-if-worse found a worse
// system. args leaves out the program's name.
func Run(ctx context.Context, args []string, getenv func(string) string, stdin io.Reader, stdout, stderr io.Writer) int {
	a := &app{getenv: getenv, stdin: stdin, stdout: stdout, stderr: stderr}
	if width, ok := terminalWidth(stderr); ok && getenv("TERM") != "dumb" {
		a.bar = newProgress(stderr, width)
	}
	root := a.rootCommand()
	root.SetArgs(append([]string{}, args...)) // given nil, cobra would read os.Args
	// An error that cobra returns before a command starts is a usage error.
	started := false
	root.PersistentPreRun = func(*cobra.Command, []string) { started = true }
	command, err := root.ExecuteContextC(ctx)
	a.bar.clear()
	if err == nil {
		return exitOK
	}
	if ctx.Err() != nil && errors.Is(err, context.Canceled) {
		err = errors.New("interrupted")
	}
	fmt.Fprintf(stderr, "tula: %s\n", render.Printable(problem.Explain(err)))
	if _, worse := errors.AsType[worseError](err); worse {
		return exitWorse
	}
	if _, wrong := errors.AsType[usageError](err); started && !wrong {
		return exitFailed
	}
	fmt.Fprintf(stderr, "See '%s --help'.\n", command.CommandPath())
	return exitUsage
}

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "tula",
		Short: "Score speech recognition, OCR, translation and transliteration models",
		Example: `  tula score --task asr --lang hi --ref ref.txt whisper.txt
  tula compare --task translation --lang ta --ref ref.txt old.txt new.txt`,
		Version:                    eval.Version,
		SilenceErrors:              true,
		SilenceUsage:               true,
		SuggestionsMinimumDistance: 2,
		Args:                       cobra.ArbitraryArgs,
		RunE:                       noCommand,
	}
	root.SetVersionTemplate("tula {{.Version}}\n")
	root.SetIn(a.stdin)
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	root.AddCommand(
		a.scoreCommand(),
		a.compareCommand(),
		a.submitCommand(),
		a.ulcaCommand(),
		a.tokenizeCommand(),
		a.metricsCommand(),
		a.serveCommand(),
		a.siteCommand(),
		a.teamCommand(),
		a.checkCommand(),
		a.modelsCommand(),
	)
	return root
}

func noCommand(root *cobra.Command, args []string) error {
	if len(args) == 0 {
		return root.Help()
	}
	if near := root.SuggestionsFor(args[0]); len(near) > 0 {
		return usageErrorf("there is no command %q; did you mean %s?", args[0], strings.Join(near, " or "))
	}
	return usageErrorf("there is no command %q", args[0])
}

// usageError marks an error in the arguments, and not in the files.
type usageError struct{ error }

func (e usageError) Unwrap() error { return e.error }

func usageErrorf(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// terminalWidth reports whether w is a terminal, and its columns: 80 if unknown.
func terminalWidth(w io.Writer) (int, bool) {
	const usual = 80
	f, ok := w.(*os.File)
	if !ok || !term.IsTerminal(int(f.Fd())) {
		return usual, false
	}
	if width, _, err := term.GetSize(int(f.Fd())); err == nil && width > 0 {
		return width, true
	}
	return usual, true
}
