package local

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/cloud/dispatch"
	"github.com/tula-eval/tula/shared/internal/cloud/queue"
	"github.com/tula-eval/tula/shared/internal/eval"
	"github.com/tula-eval/tula/shared/internal/model/cache"
	"github.com/tula-eval/tula/shared/metrics"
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

// openFormat1 serves a copy of the stored database, with the handlers at hand but idle.
func openFormat1(t *testing.T) (served, *dispatch.Function) {
	c := Config{Dir: t.TempDir(), NoEvents: true}
	database := must(io.ReadAll(must(gzip.NewReader(bytes.NewReader(stored("bucket.db.gz"))))))
	if err := os.WriteFile(filepath.Join(c.Dir, "bucket.db"), database, 0o600); err != nil {
		t.Fatal(err)
	}
	s := serve(t, c)
	return s, dispatch.New(c.getenv, s.Client, s.runner, slog.New(slog.DiscardHandler))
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
	s, f := openFormat1(t)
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
				checkRowsAndReport(t, f, result)
			}
		}
		if b, ok := bucket.OfLeaderboard(key); ok && key == b.LeaderboardKey() {
			wantKept(t, key, must(eval.ParseLeaderboard(old)).JSON(), old)
		}
	}
	if want := (map[eval.Status]int{eval.Complete: 7, eval.Failed: 2, eval.Running: 1}); !maps.Equal(statuses, want) {
		t.Errorf("read %v, want %v", statuses, want)
	}
}

// checkRowsAndReport wants a result to count as current, and its rows to give its scores.
func checkRowsAndReport(t *testing.T, f *dispatch.Function, result *eval.Result) {
	system := bucket.Submission{Benchmark: bucket.Benchmark{Task: result.Task, Name: result.Benchmark}, File: result.System}
	e := must(f.Evaluation(t.Context(), system))
	if len(e.Columns) != len(result.Scores) {
		t.Errorf("%s has %d columns for %d scores", system.RowsKey(), len(e.Columns), len(result.Scores))
	}
	for _, c := range e.Columns {
		score := result.Scores.Find(c.Spec)
		if got := c.Rows.Score(c.Metric).Value; !keeps(got, *score.Value) || c.Metric.Signature() != score.Signature {
			t.Errorf("%s gives %s = %v, want %s = %v", system.RowsKey(), c.Metric.Signature(), got, score.Signature, *score.Value)
		}
	}
	if page := must(f.Report(t.Context(), system)); !bytes.Equal(page, stored("objects/"+system.ReportKey())) {
		t.Errorf("%s is not the report that was stored", system.ReportKey())
	}
}

// The job's parts are all stored, and its message was still in the queue.
func TestFormat1FinishesARunningJob(t *testing.T) {
	s, f := openFormat1(t)
	f.Measure = func(context.Context, cache.Store, *metrics.Metric, int, int, ...[]metrics.Segment) (*metrics.Metric, []metrics.Rows, error) {
		return nil, nil, errors.New("a stored part was computed again")
	}
	shard := decoded[queue.Message](stored("shard.json"))
	if err := f.Work(t.Context(), shard, true); err != nil {
		t.Fatal(err)
	}
	key := bucket.ResultKey(string(shard.Key))
	_, merged := s.read(key)
	twin := decoded[map[string]json.RawMessage](stored("objects/" + strings.Replace(key, "running", "finished", 1)))
	for _, field := range []string{"status", "scores", "segments"} {
		wantKept(t, field, decoded[map[string]json.RawMessage](merged)[field], twin[field])
	}
}
