package cli

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tula-eval/tula/shared/internal/eval"
	"github.com/tula-eval/tula/shared/internal/input/benchmark"
	"github.com/tula-eval/tula/shared/internal/model"
	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/metrics"
)

// scoring is one run of score or compare, from the flags to the evaluations.
type scoring struct {
	*app
	flags *scoreFlags
	// id names the system that is being read, for a failed result.
	id eval.Identity
}

// evaluate scores each system.
func (a *app) evaluate(ctx context.Context, flags *scoreFlags, predictions []string) ([]*eval.Evaluation, error) {
	s := &scoring{app: a, flags: flags, id: eval.Identity{Task: flags.task}}
	evaluations, err := s.run(ctx, predictions)
	if a.bar.clear(); err != nil {
		return nil, a.printFailure(ctx, flags.json, s.id, err)
	}
	for _, e := range evaluations {
		e.Result = e.Result.For(problem.Maintainer)
	}
	return evaluations, nil
}

// printFailure returns err. With asJSON it also prints it as a failed result, unless
// it is an interruption or a misuse of the flags that has no error code.
func (a *app) printFailure(ctx context.Context, asJSON bool, id eval.Identity, err error) error {
	cause := problem.As(err)
	if _, usage := errors.AsType[usageError](err); !asJSON || ctx.Err() != nil || usage && cause == nil {
		return err
	}
	if cause == nil {
		cause = problem.Errorf(problem.Internal, "%v", err)
	}
	_, _ = a.stdout.Write(eval.Failure(id, cause.For(problem.Maintainer)).JSON()) // err matters more than a failed write.
	return err
}

func (s *scoring) run(ctx context.Context, predictions []string) ([]*eval.Evaluation, error) {
	files := &fileSystem{ctx: ctx, app: s.app}
	paths := benchmark.Paths{
		FS: files, References: slashed(s.flags.refs...), Predictions: slashed(predictions...),
		Source: filepath.ToSlash(s.flags.src),
	}
	s.id.System = paths.Name(paths.Predictions[0])
	if err := s.flags.check(predictions); err != nil {
		return nil, err
	}
	if len(paths.References) == 1 && paths.IsFolder(paths.References[0]) {
		s.id.Benchmark = paths.Name(paths.References[0])
	}
	b, err := paths.Open(s.flags.task, s.flags.settings)
	if err == nil {
		err = s.checkSettings(b)
	}
	if err != nil {
		return nil, err
	}
	systems, err := s.load(ctx, paths, files, b)
	if err != nil {
		return nil, err
	}
	options := eval.OptionsFor(b)
	options.Resamples, options.Model = s.flags.resamples, s.model()
	if s.bar != nil {
		options.Progress = func(step string, done, total int64) { s.bar.show(step, false, done, total) }
	}
	return eval.Run(ctx, options, systems...)
}

// load reads each system, once it is sure that all are there. It then checks that
// the outputs can be written.
func (s *scoring) load(ctx context.Context, paths benchmark.Paths, files *fileSystem, b *benchmark.Benchmark) (systems []benchmark.System, err error) {
	var all []benchmark.Predictions
	for _, path := range paths.Predictions {
		s.id.System = paths.Name(path)
		found, err := paths.Systems(b, path)
		if err != nil {
			return nil, err
		}
		all = append(all, found...)
	}
	if err := s.flags.checkSystems(len(all)); err != nil {
		return nil, err
	}
	b.NoDigests = !s.flags.json && len(all) == 1 && s.flags.html == "" // JSON and pages show digests, and a comparison checks them.
	for _, predictions := range all {
		s.id.System = predictions.System
		system, err := b.Load(ctx, predictions.File)
		if err != nil {
			return nil, err
		}
		system.Name = predictions.System
		systems = append(systems, system)
	}
	return systems, s.flags.checkOutputs(files.seen, s.flags.comparing)
}

// checkSettings says whether the benchmark's folder or the flags are at fault.
func (s *scoring) checkSettings(b *benchmark.Benchmark) error {
	_, err := eval.Check(b.Task, b.Settings)
	if err == nil {
		return nil
	}
	if _, alone := eval.Check(b.Task, b.Stored); alone != nil && alone.Error() == err.Error() {
		return problem.At("the settings in "+s.flags.refs[0], err)
	}
	return usageError{err}
}

// partError returns the error of the first system that has a part which failed.
func partError(evaluations []*eval.Evaluation) error {
	for _, e := range evaluations {
		if cause := e.Result.Error; cause != nil {
			return problem.At(e.Result.System, cause)
		}
	}
	return nil
}

// model runs the neural metrics. Where one cannot run, a recipe or a benchmark that
// includes it gets a null score, but whoever asked for it by name gets an error.
func (s *scoring) model() eval.ModelScorer {
	byName := slices.ContainsFunc(s.flags.settings.Metrics, func(spec string) bool {
		name, _, _ := strings.Cut(spec, ":")
		m, err := metrics.New(name, "")
		if err != nil {
			return false
		}
		_, neural := m.Model()
		return neural
	})
	var library *model.Library
	store := model.UserCache(s.getenv)
	if s.flags.noCache {
		store = nil
	}
	return func(ctx context.Context, m *metrics.Metric, systems [][]metrics.Segment) (*metrics.Metric, []metrics.Rows, error) {
		if library == nil {
			library = s.library()
		}
		resolved, rows, err := library.MeasureStored(ctx, store, m, 0, len(systems[0]), systems...)
		if p := problem.As(err); byName && p != nil && p.Code == problem.Unavailable {
			err = problem.Errorf(problem.BadSettings, "%s", p.Message)
		}
		return resolved, rows, err
	}
}

// library returns the models of the neural metrics, with a bar for downloads and scoring.
func (a *app) library() *model.Library {
	library := model.FromEnvironment(a.getenv)
	library.Progress = func(p model.Progress) { a.bar.show(p.Label, p.Bytes, p.Done, p.Total) }
	return library
}
