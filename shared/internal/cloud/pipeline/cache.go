package pipeline

import (
	"context"
	"errors"
	"path"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/cloud/transient"
)

// workCache keeps a neural metric's vectors and rows under work/, which no submitter may read.
type workCache struct {
	*Pipeline
	owner string
}

// cacheOf returns the cache for a job. The files of one team in one benchmark share their
// rows, and so do the files that are in no team. A team's system is named team/file.
func cacheOf(p *Pipeline, j *job) workCache {
	return workCache{p, path.Join(j.Task, j.Benchmark, path.Dir(j.System))}
}

func (c workCache) Owner() string { return c.owner }

func (c workCache) Get(ctx context.Context, key string) ([]byte, error) {
	_, data, err := c.Bucket.Read(ctx, bucket.Work+key)
	return data, c.warn(ctx, err)
}

// Update writes conditionally, because the shards of a job add to the same entries.
func (c workCache) Update(ctx context.Context, key string, change func([]byte) []byte) error {
	for range maxRounds {
		seen, old, err := c.Bucket.Read(ctx, bucket.Work+key)
		if seen.Key = bucket.Work + key; err == nil || errors.Is(err, bucket.ErrMissing) {
			err = c.Bucket.Replace(ctx, seen, bucket.Content{Body: change(old), Type: bucket.Binary})
		}
		if !errors.Is(err, bucket.ErrMoved) {
			return c.warn(ctx, err)
		}
	}
	return ErrBusy
}

func (c workCache) warn(ctx context.Context, err error) error {
	if err != nil && !errors.Is(err, bucket.ErrMissing) {
		c.Log.WarnContext(ctx, "the cache of a neural metric could not be read or written, so its work is done again", "cause", transient.Describe(err))
	}
	return err
}
