package api

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/cloud/pipeline"
	"github.com/tula-eval/tula/shared/internal/eval"
	"github.com/tula-eval/tula/shared/internal/problem"
)

type submissionList struct {
	Team        string       `json:"team"`
	Submissions []submission `json:"submissions" doc:"The team's files, oldest first"`
}

type submission struct {
	File      string         `json:"file"`
	Submitted time.Time      `json:"submitted" doc:"When the bucket received the file"`
	Size      int64          `json:"size" doc:"In bytes"`
	Status    eval.Status    `json:"status"`
	Error     *problem.Error `json:"error,omitempty" doc:"Why the file failed"`
	Result    string         `json:"result" doc:"The path of its result"`
}

func (s *server) listSubmissions(ctx context.Context, in *TeamPath) (*answer[submissionList], error) {
	b, err := in.benchmark(in.Team)
	if err != nil {
		return nil, err
	}
	listing, err := s.Bucket.List(ctx, b.Folder(bucket.Predictions)+in.Team+"/")
	if err == nil && len(listing.Files) == 0 {
		err = s.CheckExists(ctx, b)
	}
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(listing.Files, func(a, b bucket.Object) int { return a.LastModified.Compare(b.LastModified) })

	list := submissionList{in.Team, make([]submission, len(listing.Files))}
	readers, ctx := errgroup.WithContext(ctx)
	readers.SetLimit(cmp.Or(s.Readers, 1))
	for i, object := range listing.Files {
		readers.Go(func() (err error) {
			list.Submissions[i], err = s.describe(ctx, bucket.Submission{Benchmark: b, Team: in.Team, File: object.Name()}, object)
			return err
		})
	}
	if err := readers.Wait(); err != nil {
		return nil, err
	}
	return encode[submissionList](list)
}

func (s *server) describe(ctx context.Context, file bucket.Submission, object bucket.Object) (submission, error) {
	out := submission{File: file.File, Submitted: object.LastModified, Size: object.Size, Status: eval.Waiting, Result: resultPath(file)}
	stored, err := s.Result(ctx, file, problem.Submitter)
	switch {
	case err == nil:
		out.Status, out.Error = stored.Result.Status, stored.Result.Error
	case !errors.Is(err, pipeline.ErrWaiting) && problem.As(err) == nil: // a file that was deleted just now waits too
		return out, err
	}
	return out, nil
}
