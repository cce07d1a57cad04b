package local

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"io"
	"maps"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/eval"
)

// format1 is a bucket as the first release writes it. If its tests fail, mend the
// code that reads it, or add a migration. Never write it again.
const format1 = "../../../../testdata/format1"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func stored(name string) []byte { return must(os.ReadFile(filepath.Join(format1, name))) }

func decoded[T any](data []byte) T {
	var value T
	return *must(&value, json.Unmarshal(data, &value))
}

// placeFormat1 returns a folder with a copy of the stored database.
func placeFormat1(t *testing.T) string {
	dir, database := t.TempDir(), must(io.ReadAll(must(gzip.NewReader(bytes.NewReader(stored("bucket.db.gz"))))))
	must(0, os.WriteFile(filepath.Join(dir, "bucket.db"), database, 0o600))
	return dir
}

func (s served) read(key string) (bucket.Object, []byte) {
	s.t.Helper()
	object, data, err := s.bucket.Read(s.t.Context(), key)
	if err != nil {
		s.t.Fatalf("%s: %v", key, err)
	}
	return object, data
}

// keeps reports whether a JSON value has all that an older one had. It may have
// more fields, and numbers may differ as they do between architectures.
func keeps(now, old any) bool {
	switch old := old.(type) {
	case map[string]any:
		fields, _ := now.(map[string]any)
		for name, value := range old {
			if have, ok := fields[name]; !ok || !keeps(have, value) {
				return false
			}
		}
		return fields != nil
	case []any:
		items, ok := now.([]any)
		return ok && slices.EqualFunc(items, old, keeps)
	case float64:
		number, ok := now.(float64)
		return ok && math.Abs(number-old) < 1e-9
	}
	return now == old
}

func wantKept(t *testing.T, what string, now, old []byte) {
	t.Helper()
	if !keeps(decoded[any](now), decoded[any](old)) {
		t.Errorf("%s is now\n%s\nand was\n%s", what, now, old)
	}
}

func TestFormat1OpensWhole(t *testing.T) {
	s := serve(t, Config{Dir: placeFormat1(t), NoEvents: true})
	metadata := decoded[map[string]map[string]string](stored("metadata.json"))
	keys := s.keys("")
	if want := slices.Sorted(maps.Keys(metadata)); !slices.Equal(keys, want) {
		t.Fatalf("the keys are %q, want %q", keys, want)
	}
	statuses := map[eval.Status]int{}
	for _, key := range keys {
		old := stored("objects/" + key)
		if object, data := s.read(key); !bytes.Equal(data, old) || !maps.Equal(object.Metadata, metadata[key]) {
			t.Errorf("%s or its metadata %v has changed", key, object.Metadata)
		}
		if strings.HasPrefix(key, bucket.Results) {
			result := must(eval.ParseResult(old))
			wantKept(t, key, result.JSON(), old)
			if statuses[result.Status]++; result.Status != eval.Failed {
				checkRows(t, result)
			}
		}
		if b, ok := bucket.OfLeaderboard(key); ok && key == b.LeaderboardKey() {
			// A leaderboard's messages, which could quote any file, become fixed sentences.
			message := regexp.MustCompile(`"message": ".*"`)
			blank := func(data []byte) []byte { return message.ReplaceAll(data, []byte(`"message": ""`)) }
			wantKept(t, key, blank(must(eval.ParseLeaderboard(old)).JSON()), blank(old))
		}
	}
	if want := (map[eval.Status]int{eval.Complete: 7, eval.Failed: 2, eval.Running: 1}); !maps.Equal(statuses, want) {
		t.Errorf("read %v, want %v", statuses, want)
	}
}

// checkRows wants a result's rows to give its scores.
func checkRows(t *testing.T, result *eval.Result) {
	system := bucket.Submission{Benchmark: bucket.Benchmark{Task: result.Task, Name: result.Benchmark}, File: result.System}
	columns := must(eval.ReadRows(bytes.NewReader(stored("objects/" + system.RowsKey()))))
	if len(columns) != len(result.Scores) {
		t.Errorf("%s has %d columns for %d scores", system.RowsKey(), len(columns), len(result.Scores))
	}
	for _, c := range columns {
		score := result.Scores.Find(c.Spec)
		if got := c.Rows.Score(c.Metric).Value; !keeps(got, *score.Value) || !strings.HasPrefix(c.Metric.Signature(), score.Signature) {
			t.Errorf("%s gives %s = %v, want %s = %v", system.RowsKey(), c.Metric.Signature(), got, score.Signature, *score.Value)
		}
	}
}

func TestFormat1IsScoredAgainWithTheSameValues(t *testing.T) {
	s := serve(t, Config{Dir: placeFormat1(t)})
	compared := 0
	for _, key := range s.keys(bucket.Results) {
		old := must(eval.ParseResult(stored("objects/" + key)))
		_, data := s.read(key)
		now := must(eval.ParseResult(data))
		if now.Version != eval.Version || now.Status == eval.Running || (now.Status == eval.Failed) != (old.Status == eval.Failed) {
			t.Errorf("%s is now %s", key, data)
		}
		for _, score := range old.Scores {
			if again := now.Scores.Find(score.Spec); !strings.HasPrefix(score.Spec, "bertscore") { // which this server has switched off
				if compared++; again == nil || !keeps(*again.Value, *score.Value) {
					t.Errorf("%s: %s was %v, and is now %+v", key, score.Spec, *score.Value, again)
				}
			}
		}
	}
	if compared < 10 {
		t.Errorf("compared only %d scores", compared)
	}
}
