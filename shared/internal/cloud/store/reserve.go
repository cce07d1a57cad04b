package store

import (
	"crypto/rand"
	"errors"
	"io"
	"os"
	"sync"
)

const (
	reserveName  = "reserve"
	reserveBytes = 512 << 10
	reserveStep  = 64 << 10
)

// reserve is a file that keeps some of the disk for deletions. A deletion writes new
// pages of the index before it frees anything, so on a full disk it would fail too.
type reserve struct {
	path  string
	mu    sync.Mutex
	whole bool
}

// fill takes the reserve's space back. Nothing new may be stored until it has.
func (r *reserve) fill() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.whole {
		return nil
	}
	file, err := os.OpenFile(r.path, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	size, err := file.Seek(0, io.SeekEnd)
	if err == nil {
		_, err = io.CopyN(file, rand.Reader, max(reserveBytes-size, 0)) // random, so that no file system compresses it
	}
	err = errors.Join(err, file.Close())
	r.whole = err == nil
	return err
}

// release gives one step of the reserve to the disk. It reports false if none was left.
func (r *reserve) release() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.whole = false
	file, err := os.Stat(r.path)
	return err == nil && file.Size() > 0 && os.Truncate(r.path, max(file.Size()-reserveStep, 0)) == nil
}
