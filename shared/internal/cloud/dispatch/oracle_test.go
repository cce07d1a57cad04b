package dispatch_test

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/eval"
	"github.com/tula-eval/tula/shared/internal/input"
	"github.com/tula-eval/tula/shared/internal/input/benchmark"
	"github.com/tula-eval/tula/shared/internal/model/cache"
	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/internal/render"
	"github.com/tula-eval/tula/shared/metrics"
)

// letters is a model small enough to run a thousand times: a token is a character.
type letters struct{}

func (letters) Revision() string { return "letters" }

func (letters) Tokenize(text string) metrics.Tokens {
	return metrics.Tokens{IDs: slices.Concat([]int32{1}, []rune(text), []int32{2})}
}

func (letters) Embed(_ context.Context, texts [][]int32) ([][]float32, error) {
	vectors := make([][]float32, len(texts))
	for i, ids := range texts {
		for at, id := range ids {
			sin, cos := math.Sincos(float64(id) + float64(at)/10)
			vectors[i] = append(vectors[i], float32(sin), float32(cos))
		}
	}
	return vectors, nil
}

// Estimate makes letters a model for COMET too.
func (letters) Estimate(_ context.Context, triples [][3][]float32) ([]float64, error) {
	scores := make([]float64, len(triples))
	for i, triple := range triples {
		for _, vector := range triple {
			scores[i] += float64(vector[0]*vector[1]) / 3
		}
	}
	return scores, nil
}

func measureByLetters(ctx context.Context, store cache.Store, m *metrics.Metric, from, to int, systems ...[]metrics.Segment) (*metrics.Metric, []metrics.Rows, error) {
	return cache.Measure(ctx, store, m, letters{}, from, to, nil, systems...)
}

func (w *world) file(key, name string) input.File {
	body := w.objects[key].body
	return input.File{Name: name, Open: func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }}
}

// fresh scores an upload as the command would: in one go, from all the files of the
// folder, with no stored vectors and without package pipeline.
func (w *world) fresh(s bucket.Submission) (*eval.Evaluation, error) {
	if code := w.refusal(s); code != "" {
		return nil, problem.Errorf(code, "barred")
	}
	folder := benchmark.Folder{Task: s.Task, Name: s.Name, Place: s.Folder(bucket.References)}
	for _, key := range w.keys(folder.Place) {
		folder.Files = append(folder.Files, w.file(key, key[len(folder.Place):]))
	}
	b, err := benchmark.Open(folder, benchmark.Overrides{})
	if err != nil {
		return nil, err
	}
	if _, err := eval.Check(s.Task, b.Settings); err != nil {
		return nil, err
	}
	system, err := b.Load(w.ctx, w.file(s.PredictionsKey(), s.File))
	if err != nil {
		return nil, err
	}
	if system.Name = s.System(); system.Parts != nil && system.Digest.SHA256 == "" {
		system.Digest = input.Digest{Name: s.File, SHA256: w.digest(s.PredictionsKey())}
	}
	options := eval.OptionsFor(b)
	options.Model = func(ctx context.Context, m *metrics.Metric, systems [][]metrics.Segment) (*metrics.Metric, []metrics.Rows, error) {
		return measureByLetters(ctx, nil, m, 0, len(systems[0]), systems...)
	}
	all, err := eval.Run(w.ctx, options, system)
	if err != nil {
		return nil, err
	}
	return all[0], nil
}

func (w *world) digest(key string) string {
	return fmt.Sprintf("%x", sha256.Sum256(w.objects[key].body))
}

// result returns what is stored for a predictions key, or nil.
func (w *world) result(key string) *eval.Result {
	result, _ := eval.ParseResult(w.objects[bucket.ResultKey(key)].body)
	return result
}

func failedWith(result *eval.Result, code problem.Code) bool {
	return result != nil && result.Status == eval.Failed && result.Error.Code == code
}

// differences lists each way in which the bucket is not what scoring its
// current files afresh would leave.
func (w *world) differences() []string {
	found := slices.Concat(w.violations, w.wrongSlots())
	want := map[string][]byte{}
	entries := map[bucket.Benchmark][]eval.Entry{}
	for _, key := range w.keys(bucket.Predictions) {
		if bucket.Ignored(key) {
			continue
		}
		s, placed := bucket.ParseSubmission(key)
		var e *eval.Evaluation
		var err error = problem.Errorf(problem.BadKey, "misplaced")
		if placed {
			e, err = w.fresh(s)
		}
		if err == nil {
			want[s.RowsKey()] = w.written(func(out io.Writer) error { return eval.WriteRows(out, e.Columns) })
		} else if e = (&eval.Evaluation{Result: w.result(key)}); !failedWith(e.Result, problem.As(err).Code) || len(e.Result.Scores) > 0 {
			found = append(found, fmt.Sprintf("%s should have failed with %s: %s", bucket.ResultKey(key), problem.As(err).Code, w.objects[bucket.ResultKey(key)].body))
			continue
		}
		if want[bucket.ResultKey(key)] = e.Result.JSON(); !placed {
			continue
		}
		if in := e.Result.Inputs; in == nil || in.Predictions.SHA256 != w.digest(key) {
			found = append(found, key+" has a result without its digest")
		}
		want[s.ReportKey()] = w.written(func(out io.Writer) error { return render.Page(out, e) })
		entries[s.Benchmark] = append(entries[s.Benchmark], eval.Entry{
			System: s.System(), Team: s.Team, Submitted: w.objects[key].modified,
			Result: e.Result, Rows: func() ([]eval.Column, error) { return e.Columns, nil },
		})
	}
	for b, systems := range entries {
		board, err := eval.Rank(w.ctx, b.Task, b.Name, systems)
		if err != nil {
			w.t.Fatal(err)
		}
		want[b.LeaderboardKey()] = board.JSON()
		want[b.LeaderboardTableKey()] = w.written(func(out io.Writer) error { return render.ExportLeaderboard(out, render.CSV, board) })
		want[b.LeaderboardPageKey()] = w.written(func(out io.Writer) error { return render.LeaderboardPage(out, board) })
	}
	for key, body := range want {
		if got, ok := w.objects[key]; !ok || !bytes.Equal(got.body, body) {
			found = append(found, fmt.Sprintf("%s is stale or missing; it has the stamp %.8v", key, got.metadata))
		}
	}
	for key := range w.objects {
		top := key[:strings.IndexByte(key, '/')+1]
		if _, wanted := want[key]; !wanted && !slices.Contains([]string{bucket.Predictions, bucket.References, bucket.Slots, bucket.Work}, top) {
			found = append(found, key+" is left over")
		}
	}
	slices.Sort(found)
	return found
}

func (w *world) written(write func(io.Writer) error) []byte {
	var out bytes.Buffer
	if err := write(&out); err != nil {
		w.t.Fatal(err)
	}
	return out.Bytes()
}

// check settles, and fails the test unless the bucket is then as it should be.
func (w *world) check() {
	w.t.Helper()
	w.settle()
	for _, difference := range w.differences() {
		w.t.Error(difference)
	}
}
