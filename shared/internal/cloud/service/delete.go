package service

import (
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/problem"
)

// DeletePredictions deletes a system's file. Its result, its report and its place
// on the leaderboard go soon after, and a team gets the slot back.
func (s Service) DeletePredictions(ctx context.Context, file bucket.Submission) error {
	return s.deleteFile(ctx, file.PredictionsKey())
}

// DeleteReference deletes a file of references, sources or settings, by its path in
// the benchmark's folder. Every system is then scored again.
func (s Service) DeleteReference(ctx context.Context, b bucket.Benchmark, name string) error {
	return s.deleteFile(ctx, b.Folder(bucket.References)+name)
}

func (s Service) deleteFile(ctx context.Context, key string) error {
	object, err := s.Bucket.Lookup(ctx, key)
	if err == nil && !object.Exists() {
		return problem.Errorf(problem.NotFound, "there is no file %q; check the spelling", key)
	}
	if err != nil {
		return err
	}
	return s.Bucket.Delete(ctx, object)
}

// DeleteBenchmark deletes all of a benchmark's predictions and references. If it is
// interrupted, call it again.
func (s Service) DeleteBenchmark(ctx context.Context, b bucket.Benchmark) error {
	predictions, err := s.Bucket.ListDeep(ctx, b.Folder(bucket.Predictions))
	if err != nil {
		return err
	}
	references, err := s.Bucket.ListDeep(ctx, b.Folder(bucket.References))
	if err != nil {
		return err
	}
	if len(predictions)+len(references) == 0 {
		return s.CheckExists(ctx, b)
	}
	// The settings go last. Without them, a blind benchmark's scores would be published.
	isSettings := func(o bucket.Object) bool { return File{Name: o.Key}.isSettings() }
	others := slices.DeleteFunc(slices.Clone(references), isSettings)
	settings := slices.DeleteFunc(references, func(o bucket.Object) bool { return !isSettings(o) })
	for _, objects := range [][]bucket.Object{predictions, others, settings} {
		group, ctx := errgroup.WithContext(ctx)
		group.SetLimit(max(s.Readers, 1))
		for _, object := range objects {
			group.Go(func() error { return s.Bucket.Delete(ctx, object) })
		}
		if err := group.Wait(); err != nil {
			return err
		}
	}
	return nil
}
