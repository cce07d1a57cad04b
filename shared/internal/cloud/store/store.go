// Package store keeps the objects of `tula serve` on disk. Package s3server puts
// the S3 protocol in front of it.
//
// A store is a folder. Each object's bytes are in a file under objects/, which has
// a random name and never changes. index.db is a bbolt database that maps each key
// to its file. The file is synced before the index names it, and the index is
// synced before a write returns. So a crash can leave only files that no key
// names, and [Open] removes those.
package store

import (
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"
	"sync/atomic"
	"time"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
)

// format numbers the layout of the folder. Format 1 was the one file bucket.db.
const format = "2"

const (
	indexName   = "index.db"
	blobsFolder = "objects"
)

// The tables of the index.
var (
	objectsTable = []byte("objects")
	deletedTable = []byte("deleted") // the keys that have ever been deleted; it may be missing
	aboutTable   = []byte("about")   // it holds only the format
	formatKey    = []byte("format")
)

// scratchFolder holds keys with random names, which are not worth remembering once deleted.
const scratchFolder = "work/"

// ErrMissing means that a key holds no object.
var ErrMissing = errors.New("no such object")

// Store is an open folder. It is safe for concurrent use.
type Store struct {
	dir     string
	db      *bolt.DB
	log     *slog.Logger
	changed func(key string, deleted bool)
	reserve reserve

	writeErrors atomic.Int64
	lastLogged  atomic.Int64 // when a write error was last logged, in Unix seconds
}

// Object describes what a key holds. Its JSON is the record in the index.
type Object struct {
	Key string `json:"-"`
	Blob
	ETag     string            `json:"etag"`     // without quotes
	Modified time.Time         `json:"modified"` // in whole seconds, as on S3
	Headers  map[string]string `json:"headers"`  // by canonical name
}

// Exists reports whether the key held an object.
func (o Object) Exists() bool { return o.File != "" }

// Open opens the store in dir, and creates or migrates it if necessary. It calls
// changed after each write and each deletion.
func Open(dir string, log *slog.Logger, changed func(key string, deleted bool)) (*Store, error) {
	s := &Store{dir: dir, log: log, changed: changed, reserve: reserve{path: filepath.Join(dir, reserveName)}}
	err := s.open()
	switch {
	case errors.Is(err, bolterrors.ErrTimeout):
		return nil, fmt.Errorf("%s is in use by another tula serve; stop that one, or pass another --dir", dir)
	case err != nil:
		return nil, fmt.Errorf("opening the bucket in %s: %w", dir, err)
	}
	return s, nil
}

func (s *Store) open() (err error) {
	// bbolt maps its files into memory, and panics on a page that is damaged.
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%s or %s is damaged (%v); %s", indexName, format1Name, cause, restoreIt)
		}
		if err != nil && s.db != nil {
			s.db.Close()
		}
	}()
	if err := os.MkdirAll(filepath.Join(s.dir, blobsFolder), 0o700); err != nil {
		return err
	}
	if s.db, err = openDatabase(filepath.Join(s.dir, indexName)); err != nil {
		return err
	}
	return s.prepare()
}

const restoreIt = "restore it from a backup, or pass another --dir"

// openDatabase also locks the file against other processes.
func openDatabase(path string) (*bolt.DB, error) {
	if file, err := os.Stat(path); err == nil && file.Size() > 0 {
		if err := checkLength(path, file.Size()); errors.Is(err, bolterrors.ErrTimeout) || errors.Is(err, os.ErrPermission) {
			return nil, err
		} else if err != nil {
			return nil, fmt.Errorf("%s is damaged (%w); %s", file.Name(), err, restoreIt)
		}
	}
	return bolt.Open(path, 0o600, &bolt.Options{Timeout: time.Second})
}

// checkLength refuses a database that is shorter than its header says. Opened only
// for reading, bbolt reads nothing but the header.
func checkLength(path string, length int64) error {
	db, err := bolt.Open(path, 0o600, &bolt.Options{Timeout: time.Second, ReadOnly: true})
	if err != nil {
		return err
	}
	defer db.Close()
	return db.View(func(tx *bolt.Tx) error {
		if length < tx.Size() {
			return fmt.Errorf("it is cut short, at %d of %d bytes", length, tx.Size())
		}
		return nil
	})
}

// SkipSyncs makes writes faster, for a store that need not survive a power cut.
// Call it before the first write.
func (s *Store) SkipSyncs() { s.db.NoSync = true }

// Close waits for writes to the index that have begun.
func (s *Store) Close() error { return s.db.Close() }

// Head describes the object at key, or returns [ErrMissing].
func (s *Store) Head(key string) (o Object, err error) {
	err = s.db.View(func(tx *bolt.Tx) error {
		o, err = lookUp(tx, key)
		return err
	})
	if err == nil && !o.Exists() {
		err = ErrMissing
	}
	return o, err
}

// EverHeld reports whether a key holds an object, or once held one.
func (s *Store) EverHeld(key string) (held bool, err error) {
	err = s.db.View(func(tx *bolt.Tx) error {
		deleted := tx.Bucket(deletedTable)
		held = tx.Bucket(objectsTable).Get([]byte(key)) != nil || deleted != nil && deleted.Get([]byte(key)) != nil
		return nil
	})
	return held, err
}

// Get opens the object at key, or returns [ErrMissing]. The file stays readable
// and unchanged even if the object is replaced or deleted.
func (s *Store) Get(key string) (Object, *os.File, error) {
	for tried := ""; ; {
		o, err := s.Head(key)
		if err != nil {
			return o, nil, err
		}
		file, err := s.OpenBlob(o.Blob)
		if !errors.Is(err, os.ErrNotExist) || o.File == tried {
			return o, file, err
		}
		tried = o.File // it may have been replaced since Head
	}
}

// Condition decides whether a change may go ahead, given what the key holds. Its
// error is returned as it is. The check and the change are one atomic step.
type Condition func(current Object) error

// Put stores o at its key if allowed is nil or accepts it, and returns o with its
// time. The store takes over o's blob, and discards it if the write fails.
func (s *Store) Put(o Object, allowed Condition) (Object, error) {
	var old Object
	err := s.update(func(tx *bolt.Tx) (err error) {
		if old, err = lookUpIf(tx, o.Key, allowed); err != nil {
			return err
		}
		o.Modified = time.Now().UTC().Truncate(time.Second)
		return record(tx, o)
	})
	if err != nil {
		// A commit whose last sync failed may be in the index all the same.
		if now, _ := s.Head(o.Key); now.File != o.File {
			s.Discard(o.Blob)
			return Object{}, err
		}
	}
	s.Discard(old.Blob)
	s.changed(o.Key, false)
	return o, err
}

// Delete removes the objects at keys, if allowed is nil or accepts every one of
// them. A key that holds nothing is not an error. It works on a full disk too.
func (s *Store) Delete(keys []string, allowed Condition) error {
	var deleted []Object
	remove := func(tx *bolt.Tx) error {
		deleted = nil
		for _, key := range keys {
			o, err := lookUpIf(tx, key, allowed)
			if err == nil && o.Exists() {
				deleted = append(deleted, o)
				err = unrecord(tx, key)
			}
			if err != nil {
				return err
			}
		}
		return nil
	}
	err := s.update(remove)
	for isFull(err) && s.reserve.release() {
		err = s.update(remove)
	}
	if err != nil {
		return err
	}
	for _, o := range deleted {
		s.Discard(o.Blob)
		s.changed(o.Key, true)
	}
	return nil
}

// update runs one transaction. A failed commit is returned as a [WriteError].
func (s *Store) update(change func(*bolt.Tx) error) error {
	tx, err := s.db.Begin(true)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // after a commit it has nothing to do
	if err := change(tx); err != nil {
		return err
	}
	return s.writeError(tx.Commit())
}

func lookUp(tx *bolt.Tx, key string) (Object, error) {
	return decode(key, tx.Bucket(objectsTable).Get([]byte(key)))
}

func lookUpIf(tx *bolt.Tx, key string, allowed Condition) (Object, error) {
	o, err := lookUp(tx, key)
	if err == nil && allowed != nil {
		err = allowed(o)
	}
	return o, err
}

func decode(key string, data []byte) (Object, error) {
	o := Object{Key: key}
	if data == nil {
		return o, nil
	}
	err := json.Unmarshal(data, &o)
	return o, err
}

func record(tx *bolt.Tx, o Object) error {
	data, err := json.Marshal(o)
	if err != nil {
		return err
	}
	return tx.Bucket(objectsTable).Put([]byte(o.Key), data)
}

func unrecord(tx *bolt.Tx, key string) error {
	if err := tx.Bucket(objectsTable).Delete([]byte(key)); err != nil || strings.HasPrefix(key, scratchFolder) {
		return err
	}
	deleted, err := tx.CreateBucketIfNotExists(deletedTable)
	if err != nil {
		return err
	}
	return deleted.Put([]byte(key), []byte{1})
}
