// Package service holds what people do to the bucket: they upload and delete files,
// and manage teams. The API, the site and the portal all call these methods, so a
// request means the same in each of them.
//
// The methods only store and delete inputs. The bucket's events start the scoring,
// as they do for a file that is uploaded to S3 directly. To read what was scored,
// call the methods of the embedded pipeline.
//
// A refusal is a [problem.Error]. Its message names no route and no flag, because
// it may be shown beside a form.
package service

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/smithy-go"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/cloud/pipeline"
	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/internal/task"
)

// Service acts on one bucket. It uses none of the pipeline's queues.
type Service struct{ *pipeline.Pipeline }

// Benchmarks lists every folder of references, by task and then by name.
func (s Service) Benchmarks(ctx context.Context) (all []bucket.Benchmark, err error) {
	for _, name := range task.All() {
		listing, err := s.Bucket.List(ctx, bucket.References+name+"/")
		if err != nil {
			return nil, err
		}
		slices.Sort(listing.Folders) // S3 sorts them with their slashes: "a-b/" before "a/"
		for _, folder := range listing.Folders {
			all = append(all, bucket.Benchmark{Task: name, Name: folder})
		}
	}
	return all, nil
}

// Exists reports whether a benchmark has any file of references. It makes one
// request as a rule, although the folder may hold thousands of audio files.
func (s Service) Exists(ctx context.Context, b bucket.Benchmark) (bool, error) {
	for query := (bucket.Query{Folder: b.Folder(bucket.References), Deep: true, Limit: 20}); ; {
		page, err := s.Bucket.ListPage(ctx, query)
		if err != nil || len(page.Files) > 0 || page.Last == "" {
			return len(page.Files) > 0, err
		}
		query.After = page.Last
	}
}

// CheckExists refuses a benchmark that has no references, and names those that exist.
func (s Service) CheckExists(ctx context.Context, b bucket.Benchmark) error {
	if exists, err := s.Exists(ctx, b); exists || err != nil {
		return err
	}
	all, err := s.Benchmarks(ctx)
	if err != nil {
		return err
	}
	return noBenchmark(b, all)
}

// Explain returns what the caller may be told of an error. It is nil for a transient
// error, which belongs in the log.
func Explain(err error) *problem.Error {
	// Only the S3 server of `tula serve` has this code.
	if answer, ok := errors.AsType[smithy.APIError](err); ok && answer.ErrorCode() == "InsufficientStorage" {
		return problem.Errorf(problem.DiskFull, "the disk that holds the bucket is full; delete some files or free some space, and try again")
	}
	return problem.As(err)
}

// noBenchmark says that b does not exist, and offers the others, with those of its task first.
func noBenchmark(b bucket.Benchmark, others []bucket.Benchmark) error {
	var sameTask, otherTasks []string
	for _, other := range others {
		switch name := fmt.Sprintf("%q", other.Task+"/"+other.Name); {
		case other.Task != b.Task:
			otherTasks = append(otherTasks, name)
		case other != b: // a folder that holds only dot files is listed too
			sameTask = append(sameTask, name)
		}
	}
	const shown = 40
	names := slices.Concat(sameTask, otherTasks)
	if len(names) > shown {
		names = append(names[:shown], fmt.Sprintf("and %d more", len(names)-shown))
	}
	offer := "the benchmarks are " + strings.Join(names, ", ")
	if len(names) == 0 {
		offer = "no references have been uploaded yet"
	}
	return problem.Errorf(problem.NotFound, "there is no %s benchmark named %.100q; %s", b.Task, b.Name, offer)
}
