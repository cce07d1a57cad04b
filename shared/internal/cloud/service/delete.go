package service

import (
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/problem"
)

// DeletePredictions deletes a system's file, or its folder under outputs/. Its result,
// its report and its place on the leaderboard go soon after, and a team gets the slot back.
func (s Service) DeletePredictions(ctx context.Context, file bucket.Submission) error {
	object, err := s.Bucket.Lookup(ctx, file.PredictionsKey())
	if err != nil {
		return err
	}
	// Where a file and a folder have one name, the file goes first, which mends the folder's result.
	objects := []bucket.Object{object}
	if !object.Exists() && file.Team == "" {
		if objects, err = s.everything(ctx, file.OutputsFolder()); err != nil {
			return err
		}
	}
	return s.deleteFiles(ctx, file.PredictionsKey(), objects)
}

// DeleteReference deletes a file of references, sources or settings, by its path in
// the benchmark's folder. Every system is then scored again.
func (s Service) DeleteReference(ctx context.Context, b bucket.Benchmark, name string) error {
	object, err := s.Bucket.Lookup(ctx, b.Folder(bucket.References)+name)
	if err != nil {
		return err
	}
	return s.deleteFiles(ctx, object.Key, []bucket.Object{object})
}

func (s Service) deleteFiles(ctx context.Context, key string, objects []bucket.Object) error {
	if !slices.ContainsFunc(objects, bucket.Object.Exists) {
		return problem.Errorf(problem.NotFound, "there is no file %q; check the spelling", key)
	}
	return s.deleteAll(ctx, objects)
}

// DeleteBenchmark deletes all of a benchmark's predictions and references. If it is
// interrupted, call it again.
func (s Service) DeleteBenchmark(ctx context.Context, b bucket.Benchmark) error {
	var all []bucket.Object
	for _, top := range []string{bucket.Predictions, bucket.Outputs, bucket.References} {
		objects, err := s.everything(ctx, b.Folder(top))
		if err != nil {
			return err
		}
		all = append(all, objects...)
	}
	if len(all) == 0 {
		return s.CheckExists(ctx, b)
	}
	// The settings go last, because without them a blind benchmark's scores would be
	// published. The rules go too, so that a new benchmark of this name starts afresh.
	var files, settings []bucket.Object
	for _, object := range all {
		if (File{Name: object.Key}).isSettings() {
			settings = append(settings, object)
		} else {
			files = append(files, object)
		}
	}
	rules, err := s.Bucket.Lookup(ctx, b.RulesKey())
	for _, objects := range [][]bucket.Object{files, settings, {rules}} {
		if err == nil {
			err = s.deleteAll(ctx, objects)
		}
	}
	return err
}

// everything lists a folder with its dot files and markers, which would keep it in listings.
func (s Service) everything(ctx context.Context, folder string) ([]bucket.Object, error) {
	listing, err := s.Bucket.ListAll(ctx, folder)
	return slices.Concat(listing.Files, listing.Notes, listing.Ignored), err
}

func (s Service) deleteAll(ctx context.Context, objects []bucket.Object) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(max(s.Readers, 1))
	for _, object := range objects {
		group.Go(func() error { return s.Bucket.Delete(ctx, object) })
	}
	return group.Wait()
}
