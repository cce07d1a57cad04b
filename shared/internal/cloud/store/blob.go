package store

import (
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"syscall"
	"time"
)

// Blob is a file of bytes in the store: an object's, or a part of one.
type Blob struct {
	File string `json:"file"` // its name under objects/
	Size int64  `json:"size"`
}

const blobSuffix = ".blob"

func (s *Store) path(b Blob) string { return filepath.Join(s.dir, blobsFolder, b.File) }

// WriteBlob streams r to disk. The caller must pass the blob to [Store.Put] or
// [Store.Discard]. An error from r is returned as it is, and leaves no file.
func (s *Store) WriteBlob(r io.Reader) (Blob, error) {
	if err := s.reserve.fill(); err != nil {
		return Blob{}, s.writeError(err)
	}
	b := Blob{File: rand.Text() + blobSuffix}
	file, err := os.OpenFile(s.path(b), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return Blob{}, s.writeError(err)
	}
	if b.Size, err = io.Copy(blobWriter{s, file}, r); err == nil && !s.db.NoSync {
		err = s.writeError(errors.Join(file.Sync(), syncFolder(filepath.Dir(file.Name()))))
	}
	if closeErr := file.Close(); err == nil {
		err = s.writeError(closeErr)
	}
	if err != nil {
		s.Discard(b)
		return Blob{}, err
	}
	return b, nil
}

// blobWriter marks the disk's errors, so that they differ from the reader's.
type blobWriter struct {
	store *Store
	file  *os.File
}

func (w blobWriter) Write(p []byte) (int, error) {
	n, err := w.file.Write(p)
	return n, w.store.writeError(err)
}

// OpenBlob opens a blob for reading.
func (s *Store) OpenBlob(b Blob) (*os.File, error) { return os.Open(s.path(b)) }

// Discard removes a blob that no key names. If that fails, the next [Open] removes it.
func (s *Store) Discard(b Blob) {
	if b.File != "" {
		_ = os.Remove(s.path(b))
	}
}

// syncFolder makes the names of a folder's new files survive a power cut.
func syncFolder(path string) error {
	if runtime.GOOS == "windows" { // which cannot sync a folder
		return nil
	}
	folder, err := os.Open(path)
	if err != nil {
		return err
	}
	defer folder.Close()
	return folder.Sync()
}

// WriteError means that the disk did not take a write.
type WriteError struct{ Err error }

func (e *WriteError) Error() string {
	if e.Full() {
		return "the disk that holds the bucket is full"
	}
	cause := e.Err
	if inPath, ok := errors.AsType[*fs.PathError](cause); ok {
		cause = inPath.Err
	}
	return "the disk that holds the bucket cannot be written (" + cause.Error() + ")"
}

func (e *WriteError) Unwrap() error { return e.Err }

// Full reports whether the cause is a lack of space or of quota.
func (e *WriteError) Full() bool { return isFull(e.Err) }

func isFull(err error) bool { return errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) }

// WriteErrors counts the writes that the disk has refused since [Open].
func (s *Store) WriteErrors() int64 { return s.writeErrors.Load() }

// writeError counts, logs and wraps an error from the disk. It returns nil for nil.
func (s *Store) writeError(err error) error {
	if err == nil {
		return nil
	}
	s.writeErrors.Add(1)
	failed := &WriteError{err}
	const secondsBetweenLogs = 10
	now, last := time.Now().Unix(), s.lastLogged.Load()
	if now-last >= secondsBetweenLogs && s.lastLogged.CompareAndSwap(last, now) {
		s.log.Error(failed.Error()+"; uploads are refused and scoring waits until there is room to write", "dir", s.dir, "cause", err.Error())
	}
	return failed
}
