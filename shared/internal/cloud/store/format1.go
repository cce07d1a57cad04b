package store

import (
	"bytes"
	"encoding/hex"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"time"

	bolt "go.etcd.io/bbolt"
	"go.mongodb.org/mongo-driver/v2/bson"
)

// Format 1 is one bbolt file, as gofakes3's s3bolt back end writes it. It has a
// table named after the bucket, whose values are whole objects in BSON.
const (
	format1Name   = "bucket.db"
	format1Backup = "bucket.db.format1"
	format1Table  = "tula"
)

type format1Object struct {
	Metadata     map[string]string // HTTP headers
	LastModified time.Time
	Contents     []byte
	Hash         []byte // the MD5, which was the ETag
}

// migrate copies every object of format 1 into the store, and then renames the
// old file. ETags stay the same, so results still count as current.
func (s *Store) migrate() error {
	path, backup := filepath.Join(s.dir, format1Name), filepath.Join(s.dir, format1Backup)
	if file, err := os.Stat(path); err == nil && file.Size() == 0 { // bbolt would take it for a new database
		return errors.New("it is empty; " + restoreIt)
	}
	old, err := openDatabase(path)
	if err != nil {
		return err
	}
	var objects []Object
	err = old.View(func(tx *bolt.Tx) error {
		table := tx.Bucket([]byte(format1Table))
		if table == nil {
			return nil
		}
		return table.ForEach(func(key, data []byte) error {
			o, err := s.convert(string(key), data)
			objects = append(objects, o)
			return err
		})
	})
	if err = errors.Join(err, old.Close()); err != nil {
		for _, o := range objects {
			s.Discard(o.Blob)
		}
		return err
	}
	err = s.update(func(tx *bolt.Tx) error {
		err := setFormat(tx, "")
		for _, o := range objects {
			err = errors.Join(err, record(tx, o))
		}
		return err
	})
	if err == nil {
		err = syncFolder(s.dir)
	}
	if err == nil {
		err = os.Rename(path, backup)
	}
	if err == nil {
		s.log.Info("converted the bucket to format "+format+"; the old file is no longer used, and you may delete it", "objects", len(objects), "old", backup)
	}
	return err
}

func (s *Store) convert(key string, data []byte) (Object, error) {
	var old format1Object
	if err := bson.Unmarshal(data, &old); err != nil {
		return Object{}, err
	}
	if hasChunkFraming(old.Contents) {
		s.log.Warn("an earlier version stored this file with its upload's chunk headers in it, so its scores are wrong; upload it again", "key", key)
	}
	delete(old.Metadata, "Last-Modified")
	if old.Metadata["Content-Encoding"] == "aws-chunked" { // this describes the upload, not the object
		delete(old.Metadata, "Content-Encoding")
	}
	blob, err := s.WriteBlob(bytes.NewReader(old.Contents))
	return Object{key, blob, hex.EncodeToString(old.Hash), old.LastModified.UTC().Truncate(time.Second), old.Metadata}, err
}

var (
	firstChunk = regexp.MustCompile(`^[0-9a-fA-F]+(;chunk-signature=\w+)?\r\n`)
	lastChunk  = regexp.MustCompile(`\r\n0(;chunk-signature=\w+\r\n|\r\nx-amz-checksum-)`)
)

// hasChunkFraming recognises an aws-chunked body that was stored without decoding.
func hasChunkFraming(data []byte) bool {
	const window = 512
	return firstChunk.Match(data[:min(window, len(data))]) && lastChunk.Match(data[max(0, len(data)-window):])
}
