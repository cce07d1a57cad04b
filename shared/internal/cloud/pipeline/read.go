package pipeline

import (
	"bytes"
	"context"
	"errors"
	"slices"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/cloud/contest"
	"github.com/tula-eval/tula/shared/internal/eval"
	"github.com/tula-eval/tula/shared/internal/input/benchmark"
	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/metrics"
)

// ErrWaiting means that an upload exists, but what was asked for is not ready yet.
var ErrWaiting = contest.ErrWaiting

// Stored is the current result of an upload.
type Stored struct {
	Result *eval.Result
	JSON   []byte
	// Key is where it is stored. Version changes whenever it or its inputs do.
	Key, Version string
	upload       *upload
}

// Result returns the result of the current upload and references, which may
// still be running. It returns [ErrWaiting] while there is none, or only a stale
// one, and a [problem.NotFound] if nothing was uploaded.
func (p *Pipeline) Result(ctx context.Context, s bucket.Submission, reader problem.Reader) (Stored, error) {
	key := s.ResultKey()
	if reader == problem.Maintainer {
		key = s.ScoresKey()
	}
	object, data, err := p.Bucket.Read(ctx, key)
	if err != nil && !errors.Is(err, bucket.ErrMissing) {
		return Stored{}, err
	}
	u := newUpload(s.PredictionsKey())
	u.result, u.view, u.stamp = object, object, readStamp(object.Metadata) // a view has its result's stamp
	switch err := p.inspectInputs(ctx, u); {
	case err != nil:
		return Stored{}, err
	case !u.predictions.Exists():
		return Stored{}, contest.NotUploaded(s)
	case !u.current(), reader == problem.Submitter && !u.published():
		return Stored{}, ErrWaiting
	}
	result, err := eval.ParseResult(data)
	return Stored{result, data, key, object.Version() + u.stamp.inputs, u}, err
}

// Report returns the page that goes with an upload's [Pipeline.Result]. If the
// result has no scores, the page says why.
func (p *Pipeline) Report(ctx context.Context, s bucket.Submission) ([]byte, error) {
	stored, err := p.Result(ctx, s, problem.Maintainer)
	if err != nil {
		return nil, err
	}
	return p.readOutput(ctx, s.ReportKey(), stored)
}

// readOutput reads a result's rows or report, or returns [ErrWaiting].
func (p *Pipeline) readOutput(ctx context.Context, key string, of Stored) ([]byte, error) {
	object, data, err := p.Bucket.Read(ctx, key)
	if errors.Is(err, bucket.ErrMissing) || err == nil && !readStamp(object.Metadata).goesWith(of.upload.stamp) {
		return nil, ErrWaiting
	}
	return data, err
}

// Evaluation returns an upload's [Pipeline.Result] for a submitter with its rows, for a
// comparison. While the benchmark is blind, that is a [problem.Forbidden].
func (p *Pipeline) Evaluation(ctx context.Context, s bucket.Submission) (*eval.Evaluation, error) {
	stored, columns, err := p.readScored(ctx, s, problem.Submitter)
	if err == nil && stored.Result.Blind {
		return nil, problem.Errorf(problem.Forbidden, "the benchmark is blind, so only its maintainers can compare systems; they can read compare/diff and scores")
	}
	return &eval.Evaluation{Result: stored.Result, Columns: columns}, err
}

func (p *Pipeline) readScored(ctx context.Context, s bucket.Submission, reader problem.Reader) (Stored, []eval.Column, error) {
	stored, err := p.Result(ctx, s, reader)
	if err != nil {
		return Stored{}, nil, err
	}
	if !stored.upload.stamp.hasScores() {
		return Stored{}, nil, problem.Errorf(problem.NotFound, "%q could not be scored; its result says why", s.System())
	}
	data, err := p.readOutput(ctx, s.RowsKey(), stored)
	if err != nil {
		return Stored{}, nil, err
	}
	columns, err := eval.ReadRows(bytes.NewReader(data))
	return stored, columns, err
}

// EvaluationWithText is the maintainers' evaluation, with the segments' texts for a page
// that quotes them. It reads the result's inputs and measures the lexical metrics
// again. The rows of neural metrics are the stored ones.
func (p *Pipeline) EvaluationWithText(ctx context.Context, s bucket.Submission) (*eval.Evaluation, error) {
	stored, columns, err := p.readScored(ctx, s, problem.Maintainer)
	if err != nil {
		return nil, err
	}
	j, err := p.reload(ctx, stored)
	if err != nil {
		return nil, err
	}
	plan, err := j.plan()
	if err != nil {
		return nil, err
	}
	models := make([]eval.ModelRows, len(plan.Models))
	for i, work := range plan.Models {
		k := slices.IndexFunc(columns, func(c eval.Column) bool { return c.Part == work.Part && c.Spec == work.Spec })
		switch {
		case k < 0 && stored.upload.stamp.state == running:
		case k < 0:
			models[i].Unavailable = "it was not computed; the system's result says why"
		case columns[k].Rows.Len() != len(work.Systems[0]): // another version read the files differently
			return nil, ErrWaiting
		default:
			models[i] = eval.ModelRows{Metric: columns[k].Metric, Rows: []metrics.Rows{columns[k].Rows.Full()}}
		}
	}
	return assemble(ctx, plan, models)
}

// Texts returns the segments of an upload that has a current result, without measuring them.
func (p *Pipeline) Texts(ctx context.Context, s bucket.Submission) (benchmark.System, error) {
	stored, err := p.Result(ctx, s, problem.Maintainer)
	if err != nil {
		return benchmark.System{}, err
	}
	j, err := p.reload(ctx, stored)
	if err != nil {
		return benchmark.System{}, err
	}
	return j.loaded, nil
}

// reload reads the inputs that a result was made from.
func (p *Pipeline) reload(ctx context.Context, stored Stored) (*job, error) {
	j, err := p.load(ctx, stored.upload)
	if errors.Is(err, bucket.ErrMoved) {
		return nil, ErrWaiting
	}
	return j, err
}

// StoredBoard is a benchmark's leaderboard as it was last written.
type StoredBoard struct {
	// Board is empty if none has been written. Key, where it is stored, is then empty too.
	Board *eval.Leaderboard
	JSON  []byte
	Key   string
	// Current says that it shows every upload, each with its final result on the present references.
	Current bool
}

// Leaderboard returns a benchmark's leaderboard. A maintainer's has the scores of a blind benchmark.
func (p *Pipeline) Leaderboard(ctx context.Context, b bucket.Benchmark, reader problem.Reader) (StoredBoard, error) {
	key := b.LeaderboardKey()
	if reader == problem.Maintainer {
		key = b.StandingsKey()
	}
	object, data, err := p.Bucket.Read(ctx, key)
	if err != nil && !errors.Is(err, bucket.ErrMissing) {
		return StoredBoard{}, err
	}
	s, err := p.survey(ctx, b)
	if err != nil {
		return StoredBoard{}, err
	}
	if !object.Exists() {
		empty, err := eval.Ranking{Task: b.Task, Benchmark: b.Name, Rules: s.references.rules().Shown()}.Rank(ctx, nil)
		return StoredBoard{Board: empty, JSON: empty.JSON(), Current: len(s.uploads) == 0}, err
	}
	stored := StoredBoard{JSON: data, Key: key}
	if stored.Board, err = eval.ParseLeaderboard(data); err != nil {
		return StoredBoard{}, err
	}
	stored.Current = object.Metadata["inputs"] == s.fingerprint() && stored.Board.Scoring == 0
	return stored, nil
}

// References opens a benchmark's stored references and settings. Reading one of its
// files returns [bucket.ErrMoved] if the file has been replaced in the meantime.
func (p *Pipeline) References(ctx context.Context, b bucket.Benchmark, over benchmark.Overrides) (*benchmark.Benchmark, error) {
	r, err := p.listReferences(ctx, b)
	if err != nil {
		return nil, err
	}
	return p.open(ctx, &r, over)
}
