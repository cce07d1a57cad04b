package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/spf13/cobra"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/cloud/submit"
	"github.com/tula-eval/tula/shared/internal/eval"
	"github.com/tula-eval/tula/shared/internal/input"
	"github.com/tula-eval/tula/shared/internal/input/benchmark"
	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/internal/render"
	"github.com/tula-eval/tula/shared/internal/task"
)

type submitFlags struct {
	bucket        string
	to            bucket.Submission
	timeout       time.Duration
	json, noCheck bool
}

func (a *app) submitCommand() *cobra.Command {
	var f submitFlags
	c := &cobra.Command{
		Use:   "submit --bucket BUCKET --task TASK --benchmark NAME [--team TEAM] FILE_OR_FOLDER",
		Short: "Upload predictions to a bucket, and wait for their result",
		Long: `Check a file of predictions, upload it, wait for its result, and print that as 'tula score' does.
A folder is uploaded as a zip. Credentials, the region and the endpoint come from the usual
AWS variables and files.`,
		Example: `  tula submit --bucket shared-task --task asr --benchmark task-hi --team red run-1.jsonl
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
	flags.StringVar(&f.bucket, "bucket", "", "the `BUCKET`'s name (required)")
	flags.StringVar(&f.to.Task, "task", "", "the `TASK`: "+strings.Join(task.All(), ", ")+" (required)")
	flags.StringVar(&f.to.Name, "benchmark", "", "the benchmark's `NAME` (required)")
	flags.StringVar(&f.to.Team, "team", "", "submit for this `TEAM`; a team's file can never be replaced")
	flags.StringVar(&f.to.File, "name", "", "upload under this `FILE` name, whose extension gives the format")
	flags.BoolVar(&f.json, "json", false, "print JSON in place of the table")
	flags.BoolVar(&f.noCheck, "no-check", false, "upload without parsing the file or counting its rows")
	flags.DurationVar(&f.timeout, "timeout", time.Hour, "stop waiting after this `DURATION`, such as 90s or 2h")
	return c
}

func (f *submitFlags) check() error {
	f.bucket = strings.TrimSuffix(strings.TrimPrefix(f.bucket, "s3://"), "/")
	if f.bucket == "" || f.to.Task == "" || f.to.Name == "" {
		return usageErrorf("say where to submit with --bucket, --task and --benchmark")
	}
	for _, flag := range [][2]string{{"--bucket", f.bucket}, {"--benchmark", f.to.Name}, {"--team", f.to.Team}, {"--name", f.to.File}} {
		if name := flag[1]; name != "" && (!bucket.IsName(name) || bucket.Ignored(name)) {
			return usageErrorf("%s %s is not a name; give one that has no / and does not start with a dot", flag[0], name)
		}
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
	settings, err := config.LoadDefaultConfig(ctx, config.WithDefaultRegion("us-east-1"))
	if err != nil {
		return nil, fmt.Errorf("cannot read the AWS settings: %w", err)
	}
	start := time.Now()
	client := &submit.Client{
		Bucket: bucket.Bucket{Client: bucket.NewClient(settings), Name: f.bucket}, Submission: f.to, Poll: 200 * time.Millisecond,
		Say: func(message string) {
			a.bar.clear()
			fmt.Fprintf(a.stderr, "tula: %s\n", render.Printable(message))
		},
		Waiting: func() { a.bar.status(time.Since(start).Round(time.Second).String()) },
	}
	timedOut := fmt.Errorf("there is no result after %s; run the same command again to go on waiting, or read s3://%s/%s later", f.timeout, f.bucket, f.to.ResultKey())
	ctx, cancel := context.WithTimeoutCause(ctx, f.timeout, timedOut)
	defer cancel()
	if !f.noCheck {
		if err := checkSubmission(ctx, client, file); err != nil {
			return nil, err
		}
	}
	result, err := client.Submit(ctx, file)
	if err == nil && result.Error != nil && result.Error.Code == problem.NoReferences {
		client.Say("check --task and --benchmark; if they are right, the file will be scored when the maintainer adds the references")
	}
	return result, err
}

// readSubmission reads a file or zips a folder, and gives it the name that it will have in the bucket.
func (a *app) readSubmission(ctx context.Context, path, name string) (submit.File, error) {
	if path == stdio && name == "" {
		return submit.File{}, usageErrorf("standard input has no file name; give it one with --name")
	}
	if strings.Contains(path, "{part}") {
		return submit.File{}, usageErrorf("submit takes no pattern; put a file for each part in a folder, and give that folder")
	}
	found, err := benchmark.Paths{FS: &fileSystem{ctx: ctx, app: a}}.Find(filepath.ToSlash(path))
	if err != nil {
		return submit.File{}, err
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

func checkSubmission(ctx context.Context, client *submit.Client, file submit.File) error {
	board, err := client.Leaderboard(ctx)
	if err != nil {
		return err
	}
	err = submit.Check(ctx, client.Submission.Task, file, board)
	if cause := problem.As(err); cause != nil {
		return problem.Errorf(cause.Code, "%s. Nothing was uploaded. If the benchmark's own settings allow this file, add --no-check", cause.Message)
	}
	if err == nil && board.Segments == 0 && board.Parts == nil {
		client.Say("the benchmark has no scores on a leaderboard yet, so the rows were not counted")
	}
	return err
}
