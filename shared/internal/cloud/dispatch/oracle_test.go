package dispatch_test

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"math"
	"path"
	"reflect"
	"slices"
	"strings"
	"time"

	gocmp "github.com/google/go-cmp/cmp"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/cloud/contest"
	"github.com/tula-eval/tula/shared/internal/eval"
	"github.com/tula-eval/tula/shared/internal/input"
	"github.com/tula-eval/tula/shared/internal/input/benchmark"
	"github.com/tula-eval/tula/shared/internal/model/cache"
	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/internal/render"
	"github.com/tula-eval/tula/shared/internal/settings"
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

// members returns the files of a system's folder under outputs/.
func (w *world) members(s bucket.Submission) (files []input.File) {
	for _, key := range w.keys(s.OutputsFolder()) {
		if !bucket.Ignored(key) && path.Base(key) != "_SUCCESS" {
			files = append(files, w.file(key, key[len(s.OutputsFolder()):]))
		}
	}
	return files
}

// systems returns the time of each system's last upload, by its predictions key.
func (w *world) systems() map[string]time.Time {
	times := map[string]time.Time{}
	for _, key := range slices.Concat(w.keys(bucket.Predictions), w.keys(bucket.Outputs)) {
		uploaded := w.objects[key].modified
		s, inFolder := bucket.ParseOutput(key)
		if bucket.Ignored(key) || inFolder && w.members(s) == nil {
			continue
		}
		if inFolder {
			key = s.PredictionsKey()
		}
		if !uploaded.Before(times[key]) {
			times[key] = uploaded
		}
	}
	return times
}

// fresh scores an upload as the command would: in one go, from all the files of the
// folder, with no stored vectors and without package pipeline.
func (w *world) fresh(s bucket.Submission) (*eval.Evaluation, error) {
	if code := w.refusal(s); code != "" {
		return nil, problem.Errorf(code, "barred")
	}
	if _, isFile := w.objects[s.PredictionsKey()]; isFile && w.members(s) != nil {
		return nil, problem.Errorf(problem.BadKey, "both a file and a folder")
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
	b.Settings = b.Settings.Without(settings.Rule)
	predictions := w.file(s.PredictionsKey(), s.File)
	if members := w.members(s); members != nil {
		predictions = input.File{Name: s.File, Members: members}
		have, want, err := b.Arrived(w.ctx, predictions)
		if _, ended := w.objects[s.OutputsFolder()+"_SUCCESS"]; !ended && (err != nil || have < want) {
			return nil, cmp.Or[error](err, problem.Errorf(problem.Incomplete, "waiting"))
		}
	}
	system, err := b.Load(w.ctx, predictions)
	if err != nil {
		return nil, err
	}
	if system.Name = s.System(); predictions.Members == nil && system.Digest.SHA256 == "" {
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

// scores returns the maintainers' result for a predictions key, or nil.
func (w *world) scores(key string) *eval.Result {
	result, _ := eval.ParseResult(w.objects[bucket.ScoresKey(key)].body)
	return result
}

// result returns the submitter's result for a predictions key, or nil.
func (w *world) result(key string) *eval.Result {
	result, _ := eval.ParseResult(w.objects[bucket.ResultKey(key)].body)
	return result
}

func failedWith(result *eval.Result, code problem.Code) bool {
	return result != nil && result.Status == eval.Failed && result.Error.Code == code
}

// expected holds what each output should be. A nil body may be anything.
type expected map[string][]byte

// differences lists each way in which the bucket is not what scoring its
// current files afresh would leave.
func (w *world) differences() []string {
	found, want := slices.Concat(w.violations, w.wrongSlots()), expected{}
	entries := map[bucket.Benchmark][]eval.Entry{}
	for _, key := range w.keys(bucket.References) {
		if b, name, _ := bucket.Cut(bucket.References, key); benchmark.MayBeUsed(name) {
			entries[b] = nil
		}
	}
	systems := w.systems()
	for _, key := range slices.Sorted(maps.Keys(systems)) {
		e, err := w.expectSystem(key, want)
		if err != nil {
			found = append(found, err.Error())
		} else if s, placed := bucket.ParseSubmission(key); placed {
			entries[s.Benchmark] = append(entries[s.Benchmark], eval.Entry{
				System: s.System(), Team: s.Team, Submitted: systems[key],
				Result: e.Result.For(problem.Submitter), Rows: func() ([]eval.Column, error) { return e.Columns, nil },
			})
		}
	}
	for b, systems := range entries {
		if err := w.expectBenchmark(b, systems, want); err != nil {
			found = append(found, err.Error())
		}
	}
	for key, body := range want {
		if got, ok := w.objects[key]; !ok || body != nil && !bytes.Equal(got.body, body) {
			found = append(found, fmt.Sprintf("%s is stale or missing; it has the stamp %.8v\n%.600s", key, got.metadata, gocmp.Diff(string(body), string(got.body))))
		}
	}
	for key := range w.objects {
		top := key[:strings.IndexByte(key, '/')+1]
		isInput := slices.Contains([]string{bucket.Predictions, bucket.Outputs, bucket.References, bucket.Slots, bucket.Work}, top)
		if _, wanted := want[key]; !wanted && !isInput || strings.Contains(key, "/.ask-") {
			found = append(found, key+" is left over")
		}
	}
	slices.Sort(found)
	return found
}

// expectSystem adds one system's outputs to want. It checks the maintainers' result itself.
func (w *world) expectSystem(key string, want expected) (*eval.Evaluation, error) {
	s, placed := bucket.ParseSubmission(key)
	var e *eval.Evaluation
	var err error = problem.Errorf(problem.BadKey, "misplaced")
	if placed {
		e, err = w.fresh(s)
	}
	stored := w.scores(key)
	switch {
	case err == nil && (stored == nil || !bytes.Equal(stored.JSON(), e.Result.For(problem.Maintainer).JSON())):
		return nil, fmt.Errorf("%s is stale or missing; it has the stamp %.8v", bucket.ScoresKey(key), w.objects[bucket.ScoresKey(key)].metadata)
	case err == nil:
		want[s.RowsKey()] = w.written(func(out io.Writer) error { return eval.WriteRows(out, e.Columns) })
	case !failedWith(stored, problem.As(err).Code) || len(stored.Scores) > 0:
		return nil, fmt.Errorf("%s should have failed with %s: %s", bucket.ScoresKey(key), problem.As(err).Code, w.objects[bucket.ScoresKey(key)].body)
	default: // The pipeline adds to some messages, so their words are taken as they are.
		e = &eval.Evaluation{Result: stored}
		if view := w.result(key); failedWith(view, stored.Error.Code) {
			stored.Error.Message, stored.Error.Full = view.Error.Message, stored.Error.Message
		}
	}
	view := e.Result.For(problem.Submitter)
	if w.settings(s.Benchmark).Blind {
		view = view.Blinded()
	}
	if want[bucket.ScoresKey(key)], want[bucket.ResultKey(key)] = nil, view.JSON(); !placed {
		return e, nil
	}
	if in := view.Inputs; w.members(s) == nil && (in == nil || in.Predictions.SHA256 != w.digest(key)) {
		return nil, fmt.Errorf("%s has a result without its digest", key)
	}
	want[s.ReportKey()] = w.written(func(out io.Writer) error { return render.Page(out, e) })
	return e, nil
}

// expectBenchmark adds a benchmark's rules and leaderboards to want. The keeper may or may
// not have seen a setting that lasted a moment, so it is believed on whether it was blind.
func (w *world) expectBenchmark(b bucket.Benchmark, entries []eval.Entry, want expected) error {
	rules := contest.RulesOf(b, w.settings(b))
	stored, err := contest.ParseRules(w.objects[b.RulesKey()].body)
	_, hasReferences := w.objects[b.ReferenceKey("", "ref.txt")]
	switch {
	case err != nil && (hasReferences || rules.Settings.Blind):
		return err
	case err != nil:
	case !reflect.DeepEqual(stored.Settings, rules.Settings) || rules.WasBlind && !stored.WasBlind || stored.WasBlind && !w.secrets.everBlind:
		return fmt.Errorf("the rules are %s", stored.JSON())
	default:
		want[b.RulesKey()], rules.WasBlind = nil, stored.WasBlind
	}
	if len(entries) == 0 {
		return nil
	}
	var accepted []string
	for _, entry := range entries {
		if entry.Result.Segments > 0 {
			accepted = append(accepted, b.Folder(bucket.Predictions)+entry.System)
		}
	}
	for i, entry := range entries {
		entries[i].Primary = entry.Team != "" && w.primary(b, entry.Team, accepted) == b.Folder(bucket.Predictions)+entry.System
	}
	board, err := eval.Ranking{Task: b.Task, Benchmark: b.Name, Rules: rules.Shown(), PrimaryOnly: rules.WasBlind}.Rank(w.ctx, entries)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if board = board.At(entry.Submitted); board.Rules.Closed {
			break
		}
	}
	// A later change of references closes it too, if the file is one that counts.
	if stored, err := eval.ParseLeaderboard(w.objects[b.StandingsKey()].body); err == nil && stored.Rules.Closed {
		board = board.At(w.now)
	}
	if want[b.StandingsKey()] = board.JSON(); rules.Settings.Blind {
		board = board.Blinded()
	}
	want[b.LeaderboardKey()] = board.JSON()
	want[b.LeaderboardTableKey()] = w.written(func(out io.Writer) error { return render.ExportLeaderboard(out, render.CSV, board) })
	want[b.LeaderboardPageKey()] = w.written(func(out io.Writer) error { return render.LeaderboardPage(out, board) })
	return nil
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
