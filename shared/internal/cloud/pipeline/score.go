package pipeline

import (
	"context"
	"errors"
	"strings"

	"github.com/tula-eval/tula/shared/internal/eval"
	"github.com/tula-eval/tula/shared/internal/input/benchmark"
	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/internal/task"
)

// Score makes what is stored for a key under predictions/ fit the current inputs.
// It scores the file, or finds that this is done, or cleans up after a deletion.
func (p *Pipeline) Score(ctx context.Context, key string) error {
	// stored is the basis of what this call last wrote, if that write went through.
	// A write that seems lost may have left a running result with no shards queued.
	var stored basis
	return p.reconcile(ctx, key, func(u *upload) (wrote bool, err error) {
		done := u.stamp.final() && u.stamp.config == p.config()
		if u.consistent() && (done || u.basis() == stored) {
			return false, nil
		}
		stored = basis{}
		if err = p.scoreAndStore(ctx, u); err == nil {
			stored = u.basis()
		}
		return true, err
	})
}

func (p *Pipeline) scoreAndStore(ctx context.Context, u *upload) error {
	early, cancel := beforeDeadline(ctx)
	defer cancel()
	o, pending, err := p.evaluate(early, u)
	switch cause := problem.As(err); {
	case ranOut(ctx, early, err):
		return p.storeFailure(ctx, u, broken, problem.Errorf(problem.TooLarge,
			"%q could not be scored in the time that the function has; ask for fewer metrics, split the benchmark, raise the stack's MemorySize or Timeout, or use `tula score`", u.File))
	case cause != nil:
		return p.storeFailure(ctx, u, refused, u.withFolderHint(cause))
	case err != nil:
		return err
	case pending != nil:
		return p.start(ctx, u, o, pending)
	}
	return p.store(ctx, u, o)
}

// evaluate scores an upload. If the rows of neural metrics are still to come, it
// also returns the job that computes them.
func (p *Pipeline) evaluate(ctx context.Context, u *upload) (outputs, *job, error) {
	j, err := p.load(ctx, u)
	if err != nil {
		return outputs{}, nil, err
	}
	plan, err := j.plan()
	if err != nil {
		return outputs{}, nil, err
	}
	models, err := p.modelRows(ctx, j, plan)
	tooLarge := errors.Is(err, errJobTooLarge)
	if err != nil && !tooLarge {
		return outputs{}, nil, err
	}
	e, err := assemble(ctx, plan, models)
	if err != nil {
		return outputs{}, nil, err
	}
	s := stamp{basis: u.basis(), config: j.Config, state: finished, job: j.name}
	var pending *job
	if tooLarge {
		e.Result.Fail(errJobTooLarge)
	} else if len(models) > 0 && models[0].Rows == nil && models[0].Unavailable == "" {
		s.state, pending = running, j
	}
	o, err := outputsOf(e, s)
	return o, pending, err
}

// load reads an upload and its references, or says why it may not be scored.
func (p *Pipeline) load(ctx context.Context, u *upload) (*job, error) {
	if err := u.refusal(); err != nil {
		return nil, err
	}
	b, err := p.open(ctx, &u.references, benchmark.Overrides{})
	if err != nil {
		return nil, err
	}
	predictions := p.file(ctx, u.File, u.predictions)
	if u.folder != nil {
		if predictions, err = p.openFolder(ctx, u, b); err != nil {
			return nil, err
		}
	}
	system, err := b.Load(ctx, predictions)
	if err != nil {
		return nil, err
	}
	if system.Name = u.System(); system.Digest.SHA256 == "" && u.folder == nil { // no part could be read
		if system.Digest, err = p.digestOf(ctx, u.predictions); err != nil {
			return nil, err
		}
	}
	j := &job{Format: jobFormat, Identity: u.identity(), Config: p.config(), Settings: b.Settings, Equivalents: b.Equivalents, loaded: system}
	return j, p.checkSegments(system)
}

// refusal says why an upload may not be scored, whatever it holds. It is nil if it may.
func (u *upload) refusal() *problem.Error {
	switch {
	case u.misplaced:
		return problem.Errorf(problem.BadKey,
			"%q is not where predictions go; upload a file as predictions/<task>/<benchmark>/<file>, or for a team as predictions/<task>/<benchmark>/<team>/<file>. "+
				"A system that is a folder goes in outputs/<task>/<benchmark>/<system>/. <task> is one of %s", u.predictions.Key, strings.Join(task.All(), ", "))
	case u.folder != nil && u.folder.clashes:
		return problem.Errorf(problem.BadKey, "the file %q and the folder %q have the same name, and a system is one or the other; delete or rename one", u.PredictionsKey(), u.OutputsFolder())
	}
	return u.barred
}

// assemble measures the lexical metrics, and adds the given rows of the neural ones.
func assemble(ctx context.Context, plan *eval.Plan, models []eval.ModelRows) (*eval.Evaluation, error) {
	lexical, err := plan.Measure(ctx)
	if err != nil {
		return nil, err
	}
	evaluations, err := plan.Assemble(ctx, lexical, models)
	if err != nil {
		return nil, err
	}
	return evaluations[0], nil
}
