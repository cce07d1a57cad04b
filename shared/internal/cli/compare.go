package cli

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tula-eval/tula/shared/internal/eval"
	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/internal/render"
)

func (a *app) compareCommand() *cobra.Command {
	flags := &scoreFlags{comparing: true}
	c := &cobra.Command{
		Use:   "compare --task TASK [--ref FILE]... BASELINE SYSTEM...",
		Short: "Test whether systems differ from a baseline",
		Long: `Score several systems against the same references, and give each one's difference from
the first with a p-value: how often chance alone would make a difference that large.
A system may be given as NAME=PATH, and a path that holds {system} finds and names many.
If only a baseline is named, the other system is read from a pipe.`,
		Example: `  tula compare --task translation --lang hi --ref ref.txt --diff diff.html old.txt new.txt
  tula compare --task asr --ref ref.txt --fail-if-worse released.txt candidate.txt
  tula compare --task translation --ref in22/ --table latex ours=out/ theirs.zip
  tula compare --task translation --ref in22/ --sort 'runs/{system}/{part}.txt'
  tula compare --task asr --ref references/asr/my-benchmark --html leaderboard.html systems/*.txt`,
		RunE: func(c *cobra.Command, args []string) error {
			if len(args) != 1 || !strings.Contains(args[0], "{system}") {
				if args = a.withPiped(c.Context(), args, 2); len(args) < 2 {
					return flags.checkSystems(len(args))
				}
			}
			return a.compare(c.Context(), flags, args)
		},
	}
	flags.addTo(c, "a leaderboard page")
	c.Flags().StringVar(&flags.diff, "diff", "", "write a page that shows where two systems differ to `FILE`; it quotes the references")
	c.Flags().BoolVar(&flags.sort, "sort", false, "put the best system first in tables, by the primary score")
	c.Flags().BoolVar(&flags.failIfWorse, "fail-if-worse", false, "exit with status 3 if a system is significantly worse than the baseline on the primary score")
	return c
}

func (a *app) compare(ctx context.Context, flags *scoreFlags, args []string) error {
	evaluations, err := a.evaluate(ctx, flags, args)
	if err != nil {
		return err
	}
	comparison, err := eval.CompareWatched(ctx, func(done, total int64) { a.bar.show("Testing differences", false, done, total) }, evaluations...)
	a.bar.clear()
	if err != nil {
		return a.printFailure(ctx, flags.json, eval.Identity{Task: flags.task}, err)
	}
	comparison = comparison.For(problem.Maintainer)
	diff := render.ComparisonPage
	if flags.whole {
		diff = render.WholeComparisonPage
	}
	err = a.present(flags, evaluations, renderers{
		json:  comparison.JSON,
		table: func(w io.Writer) error { return render.ComparisonTable(w, comparison, flags.sort) },
		export: func(w io.Writer, format render.TableFormat) error {
			return render.ExportComparison(ctx, w, format, comparison, flags.sort, evaluations...)
		},
		page: func(w io.Writer) error { return leaderboardPage(ctx, w, evaluations) },
		diff: func(w io.Writer) error { return diff(ctx, w, evaluations[0], evaluations[1]) },
	})
	if err == nil && flags.failIfWorse {
		return checkNoneIsWorse(comparison)
	}
	return err
}

func leaderboardPage(ctx context.Context, w io.Writer, evaluations []*eval.Evaluation) error {
	board, err := eval.RankBy(ctx, "", evaluations...)
	if err != nil {
		return err
	}
	return render.LeaderboardPage(w, board)
}

// worseError is the failure that --fail-if-worse asks for.
type worseError struct{ error }

// checkNoneIsWorse judges each system on the primary score. A system that could not
// be tested is an error too, so that a CI job never passes without a test.
func checkNoneIsWorse(c *eval.Comparison) error {
	baseline, spec := c.Systems[0], c.Primary
	var worse []string
	var untested error
	for _, system := range c.Systems[1:] {
		switch d := system.Scores.Find(spec); {
		case d == nil || d.PValue == nil || d.Delta == nil:
			untested = fmt.Errorf("--fail-if-worse cannot test %s against %s, because one of them has no score for %s", system.System, baseline.System, spec)
		case d.TooFew:
			untested = fmt.Errorf("--fail-if-worse cannot test any system: %s", render.TooFewReason(c.Extent))
		case *d.PValue < eval.Significance && (*d.Delta < 0) == d.HigherIsBetter:
			worse = append(worse, fmt.Sprintf("%s (%s, p = %.4f)", system.System, render.Percent(d.Value), *d.PValue))
		}
	}
	if worse == nil {
		return untested
	}
	return worseError{fmt.Errorf("worse than %s (%s) on %s: %s", baseline.System, render.Percent(baseline.Scores.Find(spec).Value), spec, strings.Join(worse, ", "))}
}
