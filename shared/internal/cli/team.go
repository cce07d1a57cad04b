package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/cloud/pipeline"
	"github.com/tula-eval/tula/shared/internal/cloud/service"
	"github.com/tula-eval/tula/shared/internal/cloud/submit"
	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/internal/render"
)

func (a *app) teamCommand() *cobra.Command {
	var bucketName string
	var benchmarks []string
	team := &cobra.Command{
		Use:   "team",
		Short: "Give the teams of a shared task their tokens for the portal",
		Example: `  tula team add red --bucket shared-task --benchmark asr/task-hi
  tula team list --bucket shared-task
  tula team remove red --bucket shared-task`,
		RunE: func(*cobra.Command, []string) error { return usageErrorf("team takes add, list or remove") },
	}
	team.PersistentFlags().StringVar(&bucketName, "bucket", "", "the `BUCKET`'s name (required)")
	action := func(use, short string, run func(ctx context.Context, s service.Service, name string) error) *cobra.Command {
		c := &cobra.Command{Use: use + " --bucket BUCKET", Short: short, RunE: func(c *cobra.Command, args []string) error {
			if want := strings.Count(use, "NAME"); len(args) != want {
				return usageErrorf("write tula team %s --bucket BUCKET", use)
			}
			b, err := openBucket(c.Context(), bucketName)
			if err != nil {
				return err
			}
			err = run(c.Context(), service.Service{Pipeline: &pipeline.Pipeline{Bucket: b}}, strings.Join(args, ""))
			return submit.Explain(b, "manage the teams", "they need MaintainerPolicy", err)
		}}
		team.AddCommand(c)
		return c
	}
	action("add NAME", "Add a team, and print its token, which is shown only this once", func(ctx context.Context, s service.Service, name string) error {
		added, token, err := s.AddTeam(ctx, name, benchmarks...)
		if err != nil {
			return err
		}
		fmt.Fprintf(a.stderr, "tula: added the team %s; send it this token, which cannot be shown again\n", render.Printable(added.Name))
		_, err = fmt.Fprintln(a.stdout, token)
		for _, both := range benchmarks {
			task, name, _ := strings.Cut(both, "/")
			if missing := problem.As(s.CheckExists(ctx, bucket.Benchmark{Task: task, Name: name})); missing != nil {
				fmt.Fprintf(a.stderr, "tula: warning: %s\n", render.Printable(missing.Message))
			}
		}
		return err
	}).Flags().StringArrayVar(&benchmarks, "benchmark", nil, "limit the token to this `TASK/NAME`; repeat it for more")
	action("list", "List the teams, and the benchmarks that each may use", func(ctx context.Context, s service.Service, _ string) error {
		teams, err := s.Teams(ctx)
		for _, t := range teams {
			fmt.Fprintf(a.stdout, "%s\t%s\n", render.Printable(t.Name), render.Printable(cmp.Or(strings.Join(t.Benchmarks, ", "), "all benchmarks")))
		}
		return err
	})
	action("remove NAME", "End a team's token at once, and keep its files", func(ctx context.Context, s service.Service, name string) error {
		return s.RemoveTeam(ctx, name)
	})
	return team
}
