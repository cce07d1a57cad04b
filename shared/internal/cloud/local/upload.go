package local

import (
	"context"
	"errors"
	"io/fs"
	"strings"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
)

// Upload copies the inputs of a folder that is laid out like the bucket, references
// first, and returns the keys. It skips hidden files and folders.
func Upload(ctx context.Context, to bucket.Bucket, folder fs.FS) ([]string, error) {
	keys, err := inputsIn(folder)
	if err != nil {
		return nil, err
	}
	return keys, upload(ctx, to, folder, keys)
}

// Load is [Upload] for the keys that the bucket has never held. So a restart with the
// same folder undoes no correction or deletion, and gives no file a new time. It
// returns how many files it uploaded, and how many it left out.
func (s *Server) Load(ctx context.Context, folder fs.FS) (loaded, left int, err error) {
	keys, err := inputsIn(folder)
	if err != nil {
		return 0, 0, err
	}
	var fresh []string
	for _, key := range keys {
		if held, err := s.store.EverHeld(key); err != nil {
			return 0, 0, err
		} else if !held {
			fresh = append(fresh, key)
		}
	}
	return len(fresh), len(keys) - len(fresh), upload(ctx, bucket.Bucket{Client: s.Client, Name: BucketName}, folder, fresh)
}

func inputsIn(folder fs.FS) (keys []string, err error) {
	for _, top := range []string{bucket.References, bucket.Predictions, bucket.Outputs} {
		top = strings.TrimSuffix(top, "/")
		err := fs.WalkDir(folder, top, func(key string, entry fs.DirEntry, err error) error {
			switch {
			case key == top && errors.Is(err, fs.ErrNotExist):
				return nil
			case err == nil && entry.IsDir() && bucket.Ignored(key):
				return fs.SkipDir
			case err == nil && !entry.IsDir() && !bucket.Ignored(key):
				keys = append(keys, key)
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return keys, nil
}

func upload(ctx context.Context, to bucket.Bucket, folder fs.FS, keys []string) error {
	for _, key := range keys {
		body, err := fs.ReadFile(folder, key)
		if err == nil {
			err = to.Put(ctx, key, bucket.Content{Body: body, Type: bucket.Binary})
		}
		if err != nil {
			return err
		}
	}
	return nil
}
