package api

import (
	"context"
	"errors"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/eval"
	"github.com/tula-eval/tula/shared/internal/input"
	"github.com/tula-eval/tula/shared/internal/input/benchmark"
	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/metrics"
)

// score answers in a maintainer's words, because the references are the caller's own.
func (s *server) score(ctx context.Context, in *jsonInput) (*answer[eval.Result], error) {
	r, err := parseRequest(in.RawBody, false)
	if err == nil {
		err = r.check()
	}
	var result *eval.Result
	if err == nil {
		result, err = r.scoreOwn(ctx)
	}
	if cause := problem.As(err); cause != nil {
		return nil, cause.For(problem.Maintainer)
	}
	if err != nil {
		return nil, outOfTime(err, useUpload)
	}
	return ready[eval.Result](result.For(problem.Maintainer).JSON()), nil
}

func (r *request) scoreOwn(ctx context.Context) (*eval.Result, error) {
	if r.references.files != nil {
		b, err := benchmark.Open(benchmark.Folder{Task: r.task, Place: "references", Files: r.references.files}, r.overrides())
		if err != nil {
			return nil, err
		}
		return r.scoreAgainst(ctx, b)
	}
	pairs, err := r.pairs()
	if err != nil {
		return nil, err
	}
	b, err := benchmark.New(r.task, r.overrides())
	if err != nil {
		return nil, err
	}
	system, err := b.FromPairs(pairs)
	if err != nil {
		return nil, err
	}
	return run(ctx, b, system)
}

type benchmarkInput struct {
	BenchmarkPath
	RawBody []byte `contentType:"application/json"`
}

// scoreBenchmark answers in a submitter's words, as the result of an upload would.
func (s *server) scoreBenchmark(ctx context.Context, in *benchmarkInput) (*answer[eval.Result], error) {
	name, err := in.benchmark()
	if err != nil {
		return nil, err
	}
	r, err := parseRequest(in.RawBody, true)
	if err != nil {
		return nil, err
	}
	if r.task != "" && r.task != name.Task {
		return nil, problem.Errorf(problem.BadRequest, "the body's task is %s and the path's is %s; leave it out of the body", r.task, name.Task)
	}
	r.task = name.Task
	if err := r.check(); err != nil {
		return nil, err
	}
	const tries = 3 // the references may be replaced while they are read
	for try := 1; ; try++ {
		var result *eval.Result
		b, err := s.References(ctx, name, r.overrides())
		if err == nil {
			result, err = r.scoreAgainst(ctx, b)
		}
		if err == nil {
			return ready[eval.Result](result.For(problem.Submitter).JSON()), nil
		}
		if !errors.Is(err, bucket.ErrMoved) || try == tries {
			return nil, outOfTime(err, useUpload)
		}
	}
}

// scoreAgainst scores the request's predictions against a benchmark's files.
func (r *request) scoreAgainst(ctx context.Context, b *benchmark.Benchmark) (*eval.Result, error) {
	if err := checkStored(b.Size()); err != nil {
		return nil, err
	}
	b.MaxBytes = maxStoredBytes
	system, err := r.load(ctx, b)
	if cause := problem.As(err); cause != nil && cause.Code == problem.TooLarge {
		err = problem.Errorf(cause.Code, "%s; to score more than a request can, %s", cause, useUpload)
	}
	if err != nil {
		return nil, err
	}
	return run(ctx, b, system)
}

// load reads one file as that file, several as a folder, and a list by position.
func (r *request) load(ctx context.Context, b *benchmark.Benchmark) (benchmark.System, error) {
	switch files := r.predictions.files; {
	case len(files) == 1:
		return b.Load(ctx, files[0])
	case len(files) > 1:
		return b.Load(ctx, input.File{Name: "predictions", Members: files})
	case b.HasParts() && r.parts == nil:
		return benchmark.System{}, problem.Errorf(problem.BadRequest, `the benchmark has parts; add "parts" to the body, with the name of each prediction's part`)
	case !b.HasParts() && r.parts != nil:
		return benchmark.System{}, problem.Errorf(problem.BadRequest, `the benchmark has no parts; leave "parts" out of the body`)
	}
	return b.LoadLists(ctx, r.byPart())
}

const noModel = `a neural metric such as BERTScore or COMET takes too long for a request; list it under "metrics" in the benchmark's benchmark.json, and ` + useUpload

// run scores the system now. If a recipe or a benchmark lists a neural metric, that
// score is null with a warning, and the other scores are still computed.
func run(ctx context.Context, b *benchmark.Benchmark, system benchmark.System) (*eval.Result, error) {
	if n := system.Segments(); n > maxSegments {
		return nil, problem.Errorf(problem.TooLarge, "there are %d segments, and a request takes %d; %s", n, maxSegments, useUpload)
	}
	for _, c := range system.Corpora() {
		if err := checkWork(c.Segments, useUpload); err != nil {
			return nil, err
		}
	}
	options := eval.OptionsFor(b)
	options.Model = func(context.Context, *metrics.Metric, [][]metrics.Segment) (*metrics.Metric, []metrics.Rows, error) {
		return nil, nil, problem.Errorf(problem.Unavailable, "%s", noModel)
	}
	evaluations, err := eval.Run(ctx, options, system)
	if err != nil {
		return nil, err
	}
	return evaluations[0].Result, nil
}
