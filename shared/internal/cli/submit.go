package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/cloud/contest"
	"github.com/tula-eval/tula/shared/internal/cloud/service"
	"github.com/tula-eval/tula/shared/internal/cloud/submit"
	"github.com/tula-eval/tula/shared/internal/eval"
	"github.com/tula-eval/tula/shared/internal/input"
	"github.com/tula-eval/tula/shared/internal/input/benchmark"
	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/internal/render"
	"github.com/tula-eval/tula/shared/internal/task"
)

type submitFlags struct {
	bucket, url            string
	to                     bucket.Submission
	timeout                time.Duration
	json, noCheck, primary bool
}

func (a *app) submitCommand() *cobra.Command {
	var f submitFlags
	c := &cobra.Command{
		Use:   "submit (--url URL | --bucket BUCKET [--team TEAM]) --task TASK --benchmark NAME FILE_OR_FOLDER",
		Short: "Upload predictions to a portal or a bucket, and wait for their result",
		Long: `Check a file of predictions, upload it, wait for its result, and print that as 'tula score' does.
A folder is uploaded as a zip. With --url, the team's token comes from TULA_TOKEN. With --bucket,
credentials, the region and the endpoint come from the usual AWS variables and files.`,
		Example: `  TULA_TOKEN=$(cat token) tula submit --url https://task.example.org --task asr --benchmark task-hi run-1.jsonl
  tula submit --bucket shared-task --task asr --benchmark task-hi --team red run-1.jsonl
  AWS_ENDPOINT_URL=http://127.0.0.1:9000 tula submit --bucket tula --task translation --benchmark in22 ours/`,
		RunE: func(c *cobra.Command, args []string) error {
			if len(args) != 1 {
				return usageErrorf("submit takes one file or folder, not %d", len(args))
			}
			if err := f.check(); err != nil {
				return err
			}
			return a.submit(c.Context(), &f, args[0])
		},
	}
	flags := c.Flags()
	flags.SortFlags = false
	flags.StringVar(&f.url, "url", "", "the portal's `URL`")
	flags.StringVar(&f.bucket, "bucket", "", "the `BUCKET`'s name, in place of a portal")
	flags.StringVar(&f.to.Task, "task", "", "the `TASK`: "+strings.Join(task.All(), ", ")+" (required)")
	flags.StringVar(&f.to.Name, "benchmark", "", "the benchmark's `NAME` (required)")
	flags.StringVar(&f.to.Team, "team", "", "submit for this `TEAM`; a team's file can never be replaced")
	flags.StringVar(&f.to.File, "name", "", "upload under this `FILE` name, whose extension gives the format")
	flags.BoolVar(&f.primary, "primary", false, "once it is accepted, make this the team's file that a blind test ranks")
	flags.BoolVar(&f.json, "json", false, "print JSON in place of the table")
	flags.BoolVar(&f.noCheck, "no-check", false, "upload without parsing the file or counting its rows")
	flags.DurationVar(&f.timeout, "timeout", time.Hour, "stop waiting after this `DURATION`, such as 90s or 2h")
	return c
}

func (f *submitFlags) check() error {
	if (f.bucket == "") == (f.url == "") || f.to.Task == "" || f.to.Name == "" {
		return usageErrorf("say where to submit with --task, --benchmark, and either --url or --bucket")
	}
	if err := submit.CheckAddress(f.url); f.url != "" && err != nil {
		return usageErrorf("--url: %v", err)
	}
	for _, flag := range [][2]string{{"--benchmark", f.to.Name}, {"--team", f.to.Team}, {"--name", f.to.File}} {
		if name := flag[1]; name != "" && (!bucket.IsName(name) || bucket.Ignored(name)) {
			return usageErrorf("%s %s is not a name; give one that has no / and does not start with a dot", flag[0], name)
		}
	}
	if f.primary && f.url == "" && f.to.Team == "" {
		return usageErrorf("--primary chooses among a team's files; name the team with --team")
	}
	if f.timeout <= 0 {
		return usageErrorf("--timeout is %s; give a time above 0", f.timeout)
	}
	if err := task.Check(f.to.Task); err != nil {
		return usageError{err}
	}
	return nil
}

func (a *app) submit(ctx context.Context, f *submitFlags, path string) error {
	result, err := a.submitAndWait(ctx, f, path)
	if a.bar.clear(); err != nil {
		return a.printFailure(ctx, f.json, eval.Identity{Task: f.to.Task, Benchmark: f.to.Name, System: f.to.System()}, err)
	}
	err = buffered(a.stdout, func(w io.Writer) error {
		switch {
		case f.json:
			_, err := w.Write(result.JSON())
			return err
		case result.Blind && result.Error == nil:
			_, err := fmt.Fprintf(w, "%s was accepted. The benchmark is blind, so its scores are hidden.\n", render.Printable(result.System))
			return err
		case len(result.Scores) == 0 && !result.HasParts():
			return nil // The file was refused, so there is only the error to print.
		}
		return render.Table(w, result)
	})
	if err == nil && result.Error != nil {
		return result.Error
	}
	return err
}

func (a *app) submitAndWait(ctx context.Context, f *submitFlags, path string) (*eval.Result, error) {
	file, err := a.readSubmission(ctx, path, f.to.File)
	if err != nil {
		return nil, err
	}
	f.to.File = file.Name
	timedOut := fmt.Errorf("there is no result after %s; run the same command again to go on waiting", f.timeout)
	ctx, cancel := context.WithTimeoutCause(ctx, f.timeout, timedOut)
	defer cancel()
	destination, err := a.destination(ctx, f)
	if err != nil {
		return nil, err
	}
	start := time.Now()
	client := &submit.Client{
		To: destination, Submission: f.to, Poll: 200 * time.Millisecond,
		Say: func(message string) {
			a.bar.clear()
			fmt.Fprintf(a.stderr, "tula: %s\n", render.Printable(message))
		},
		Waiting: func() { a.bar.status(time.Since(start).Round(time.Second).String()) },
	}
	if !f.noCheck {
		if err := client.Check(ctx, file); err != nil {
			return nil, err
		}
	}
	result, err := client.Submit(ctx, file.Data)
	if err == nil && result.Error != nil && result.Error.Code == problem.NoReferences {
		client.Say("check --task and --benchmark; if they are right, the file will be scored when the maintainer adds the references")
	}
	if err == nil && f.primary && contest.MayBePrimary(result) {
		err = client.MarkPrimary(ctx)
	}
	return result, err
}

// readSubmission reads a file or zips a folder, and gives it the name that it will have in the bucket.
func (a *app) readSubmission(ctx context.Context, path, name string) (service.File, error) {
	if path == stdio && name == "" {
		return service.File{}, usageErrorf("standard input has no file name; give it one with --name")
	}
	if strings.Contains(path, "{part}") {
		return service.File{}, usageErrorf("submit takes no pattern; put a file for each part in a folder, and give that folder")
	}
	found, err := benchmark.Paths{FS: &fileSystem{ctx: ctx, app: a}}.Find(filepath.ToSlash(path))
	if err != nil {
		return service.File{}, err
	}
	file, err := submit.Read(ctx, found)
	if a.bar.clear(); err != nil {
		return file, err
	}
	if name != "" && input.IsZip(file.Name) && !input.IsZip(name) {
		name += ".zip"
	}
	if file.Name = cmp.Or(name, file.Name); bucket.Ignored(file.Name) {
		return file, usageErrorf("the bucket ignores %s, because its name starts with a dot; give it another with --name", file.Name)
	}
	return file, nil
}

// destination opens the portal or the bucket. A portal says which team the token is of.
func (a *app) destination(ctx context.Context, f *submitFlags) (submit.Destination, error) {
	if f.url == "" {
		b, err := openBucket(ctx, f.bucket)
		return &submit.Bucket{Desk: contest.Desk{Bucket: b}}, err
	}
	token := strings.TrimSpace(a.getenv("TULA_TOKEN"))
	if token == "" {
		return nil, usageErrorf("--url needs the team's token in the environment variable TULA_TOKEN")
	}
	portal, err := submit.OpenPortal(ctx, f.url, token)
	if err != nil {
		return nil, err
	}
	if f.to.Team != "" && !(service.Team{Name: portal.Team}).Is(f.to.Team) {
		return nil, problem.Errorf(problem.Forbidden, "the token in TULA_TOKEN belongs to the team %q; leave --team out, or use the other team's token", portal.Team)
	}
	f.to.Team = portal.Team
	return portal, nil
}
