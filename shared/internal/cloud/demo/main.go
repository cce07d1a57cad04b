// Command demo is `make demo`. It starts the embedded bucket, uploads a folder of
// benchmarks through the AWS SDK, lets the handlers score them, and prints the results.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/cloud/local"
	"github.com/tula-eval/tula/shared/internal/eval"
	"github.com/tula-eval/tula/shared/internal/render"
)

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: demo FOLDER, which holds references/ and predictions/")
		os.Exit(2)
	}
	if err := run(context.Background(), os.Args[1], os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "demo:", render.Printable(err.Error()))
		os.Exit(1)
	}
}

func run(ctx context.Context, samples string, out io.Writer) error {
	dir, err := os.MkdirTemp("", "tula-demo")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	server, err := local.Start(local.Config{Dir: dir})
	if err != nil {
		return err
	}
	defer server.Close()

	store := bucket.Bucket{Client: server.Client, Name: local.BucketName}
	keys, err := local.Upload(ctx, store, os.DirFS(samples))
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "Uploaded %d files of made-up examples to s3://%s at %s.\n", len(keys), store.Name, server.S3URL)
	if err := server.Idle(ctx); err != nil {
		return err
	}
	results, err := readResults(ctx, store, keys)
	if err != nil {
		return err
	}
	return show(out, results)
}

func readResults(ctx context.Context, store bucket.Bucket, keys []string) ([]*eval.Result, error) {
	var results []*eval.Result
	for _, key := range keys {
		if !strings.HasPrefix(key, bucket.Predictions) {
			continue
		}
		_, data, err := store.Read(ctx, bucket.ResultKey(key))
		if err != nil {
			return nil, fmt.Errorf("the result of %s: %w", key, err)
		}
		result, err := eval.ParseResult(data)
		if err != nil {
			return nil, fmt.Errorf("the result of %s: %w", key, err)
		}
		if result.Error != nil {
			return nil, result.Error
		}
		results = append(results, result)
	}
	if len(results) == 0 {
		return nil, errors.New("the folder has no predictions/<task>/<benchmark>/<file>")
	}
	return results, nil
}

// show prints each result's primary score, and then the first, and the first with parts, in full.
func show(out io.Writer, results []*eval.Result) error {
	lines := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for i, result := range results {
		if i == 0 || result.Task != results[i-1].Task {
			fmt.Fprintf(lines, "\nresults/%s/\n", result.Task)
		}
		fmt.Fprint(lines, "  ", render.Printable(result.Benchmark+"/"+result.System), ".json")
		fmt.Fprintf(lines, "\t%s %s\n", render.Printable(result.Primary), render.Percent(result.Scores.Find(result.Primary).Value))
	}
	fmt.Fprint(lines, "\nThe first result in full:\n\n")
	if err := errors.Join(lines.Flush(), render.Table(out, results[0])); err != nil {
		return err
	}
	if i := slices.IndexFunc(results, func(r *eval.Result) bool { return r.HasParts() }); i > 0 {
		fmt.Fprint(out, "\nA benchmark with parts, from one uploaded zip:\n\n")
		return render.Table(out, results[i])
	}
	return nil
}
