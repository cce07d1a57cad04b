package store

import (
	"bytes"
	"compress/gzip"
	"crypto/md5"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	bolt "go.etcd.io/bbolt"
	"go.mongodb.org/mongo-driver/v2/bson"
)

// The fixtures are stores as released versions wrote them. If a test here fails,
// fix the code that reads them, or add a migration. Never write them again.
const testdata = "../../../../testdata/"

func unzipped(name string) []byte {
	return must(io.ReadAll(must(gzip.NewReader(bytes.NewReader(must(os.ReadFile(testdata + name)))))))
}

func placeFormat1(dir string) {
	check(os.WriteFile(filepath.Join(dir, format1Name), unzipped("format1/bucket.db.gz"), 0o600))
}

func wantFormat1(t *testing.T, s *Store) {
	t.Helper()
	objects, count := os.DirFS(testdata+"format1/objects"), 0
	check(fs.WalkDir(objects, ".", func(key string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		count++
		want, o := must(fs.ReadFile(objects, key)), must(s.Head(key))
		if s.text(key) != string(want) || o.ETag != fmt.Sprintf("%x", md5.Sum(want)) || o.Headers["Content-Type"] == "" ||
			o.Modified.Format(time.RFC3339Nano)[:18] != "2026-12-25T21:33:4" || o.Modified.Nanosecond() != 0 {
			t.Errorf("%s is now %+v", key, o)
		}
		return nil
	}))
	if keys, blobs := must(s.Keys("")), must(s.blobNames()); len(keys) != count || len(blobs) != count {
		t.Errorf("%d keys and %d files, want %d", len(keys), len(blobs), count)
	}
}

func TestFormat1IsMigratedWhereverAnEarlierTryStopped(t *testing.T) {
	unfinished := func(s *Store) { check(s.update(func(tx *bolt.Tx) error { return setFormat(tx, "") })) }
	for name, leave := range map[string]func(s *Store){
		"an empty store beside it": func(s *Store) { placeFormat1(s.dir) },
		"while copying": func(s *Store) {
			placeFormat1(s.dir)
			must(s.WriteBlob(strings.NewReader("half an object")))
			unfinished(s)
		},
		"before the rename": func(s *Store) {
			placeFormat1(s.dir)
			check(s.migrate())
			check(os.Rename(filepath.Join(s.dir, format1Backup), filepath.Join(s.dir, format1Name)))
		},
		"after the rename": func(s *Store) {
			placeFormat1(s.dir)
			check(s.migrate())
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			s := open(t, dir)
			leave(s)
			s.Close()
			open(t, dir).Close()
			wantFormat1(t, open(t, dir))
			if !bytes.Equal(must(os.ReadFile(filepath.Join(dir, format1Backup))), unzipped("format1/bucket.db.gz")) {
				t.Error("the old file was changed")
			}
		})
	}
}

func TestMigrationWaitsForAnOlderServerAndNamesFilesThatItCorrupted(t *testing.T) {
	dir := t.TempDir()
	old := must(openDatabase(filepath.Join(dir, format1Name)))
	check(old.Update(func(tx *bolt.Tx) error {
		table := must(tx.CreateBucket([]byte(format1Table)))
		for key, text := range map[string]string{
			"signed":   "2;chunk-signature=ab\r\nhi\r\n0;chunk-signature=cd\r\n\r\n",
			"unsigned": "2\r\nhi\r\n0\r\nx-amz-checksum-crc32:2JMqrA==\r\n\r\n",
			"numbers":  "2\r\n10\r\n0\r\n",
		} {
			check(table.Put([]byte(key), must(bson.Marshal(format1Object{Contents: []byte(text)}))))
		}
		return nil
	}))
	var log strings.Builder
	if _, err := tryOpen(dir, &log); err == nil || !strings.Contains(err.Error(), "in use by another") {
		t.Fatal(err)
	}
	old.Close()
	must(tryOpen(dir, &log)).Close()
	for key, want := range map[string]bool{"signed": true, "unsigned": true, "numbers": false} {
		if strings.Contains(log.String(), "key="+key) != want {
			t.Errorf("%s in the log:\n%s", key, log.String())
		}
	}
}

func TestFormat2OpensWholeAndUnchanged(t *testing.T) {
	dir := t.TempDir()
	check(os.CopyFS(filepath.Join(dir, blobsFolder), os.DirFS(testdata+"store2/objects")))
	index := filepath.Join(dir, indexName)
	check(os.WriteFile(index, unzipped("store2/index.db.gz"), 0o600))
	s := open(t, dir)
	want := map[string]struct {
		text, etag string
		headers    map[string]string
	}{
		"empty/": {"", "d41d8cd98f00b204e9800998ecf8427e", nil},
		"predictions/asr/calls/मॉडल\x01 1+1%.txt": {"नमस्ते दुनिया\n", "0123456789abcdef0123456789abcdef-2", map[string]string{"X-Amz-Checksum-Crc32": "AAAAAA=="}},
		"results/a.json": {"{}", "99914b932bd37a50b983c5e7c90ae93b", map[string]string{
			"Cache-Control": "no-cache", "Content-Type": "application/json", "X-Amz-Meta-State": "complete",
		}},
	}
	for key, w := range want {
		o := must(s.Head(key))
		if s.text(key) != w.text || o.Size != int64(len(w.text)) || o.ETag != w.etag || !maps.Equal(o.Headers, w.headers) || o.Modified.Format(time.DateOnly) != "2026-12-26" {
			t.Errorf("%q is now %+v", key, o)
		}
	}
	if keys := must(s.Keys("")); len(keys) != len(want) {
		t.Errorf("the keys are %q", keys)
	}
	s.Close()
	if !bytes.Equal(must(os.ReadFile(index)), unzipped("store2/index.db.gz")) {
		t.Error("opening the store wrote to its index")
	}
}

func TestADatabaseThatIsCutShortIsNamedAndLeftAlone(t *testing.T) {
	for name, whole := range map[string][]byte{format1Name: unzipped("format1/bucket.db.gz"), indexName: unzipped("store2/index.db.gz")} {
		used := len(bytes.TrimRight(whole, "\x00"))
		for length := 0; length < used; length += max(used/13, 1) {
			if length == 0 && name == indexName {
				continue // which is how a new store begins
			}
			path := filepath.Join(t.TempDir(), name)
			check(os.WriteFile(path, whole[:length], 0o600))
			_, err := tryOpen(filepath.Dir(path), io.Discard)
			if err == nil || !strings.Contains(err.Error(), name) || !strings.Contains(err.Error(), "backup") || !bytes.Equal(must(os.ReadFile(path)), whole[:length]) {
				t.Errorf("%s, cut to %d bytes: %v", name, length, err)
			}
		}
	}
}

func TestADatabaseWithDamagedPagesIsRefused(t *testing.T) {
	dir, data := t.TempDir(), unzipped("format1/bucket.db.gz")
	for i := 2 * 4096; i < len(data); i++ { // all but the two headers
		data[i] = 0xff
	}
	check(os.WriteFile(filepath.Join(dir, format1Name), data, 0o600))
	if _, err := tryOpen(dir, io.Discard); err == nil || !strings.Contains(err.Error(), "damaged") {
		t.Error(err)
	}
}
