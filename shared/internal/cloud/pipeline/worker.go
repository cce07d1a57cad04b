package pipeline

import (
	"cmp"
	"context"
	"errors"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/cloud/queue"
	"github.com/tula-eval/tula/shared/internal/eval"
	"github.com/tula-eval/tula/shared/internal/problem"
)

// Work computes one shard of a job, and completes the result if all the job's
// shards are then stored. It writes only to a result that is still running for
// this job. again says that the message has been delivered before.
func (p *Pipeline) Work(ctx context.Context, m queue.Message, again bool) error {
	result, err := p.Bucket.Head(ctx, bucket.ScoresKey(string(m.Key)))
	if err != nil {
		return err
	}
	if !readStamp(result.Metadata).awaits(m.Job) {
		if !again {
			return nil
		}
		// The last delivery may have died while it merged.
		return p.endJob(ctx, m, func(*upload) error { return ErrBusy })
	}
	early, cancel := beforeDeadline(ctx)
	defer cancel()
	merged, err := p.work(early, m)
	switch cause := problem.As(err); {
	case ranOut(ctx, early, err):
		return p.FailJob(ctx, m, problem.Errorf(problem.Internal,
			"a shard of a neural metric ran out of time; raise the stack's BertScoreMemorySize, then upload the file again"))
	case cause != nil:
		return p.FailJob(ctx, m, cause)
	case err != nil || merged == nil:
		return err
	}
	return p.endJob(ctx, m, func(u *upload) error {
		s := u.stamp
		s.state = finished
		o, err := outputsOf(merged, s)
		if err != nil {
			return err
		}
		return p.store(ctx, u, o)
	})
}

// work computes the message's shard. If that was the last one, it returns the
// evaluation of the whole job.
func (p *Pipeline) work(ctx context.Context, m queue.Message) (*eval.Evaluation, error) {
	j, err := p.readJob(ctx, m)
	if err != nil {
		return nil, err
	}
	plan, err := j.plan()
	if err == nil {
		err = p.computeShard(ctx, j, plan, m.Shard)
	}
	if err != nil {
		return nil, err
	}
	models, stored, err := p.joinShards(ctx, j, plan)
	if errors.Is(err, errUnfitShards) { // delete them, or the next try would find them again
		return nil, cmp.Or(p.Bucket.Delete(ctx, stored...), err)
	}
	if models == nil {
		return nil, err
	}
	// Measuring the lexical metrics again costs little. It makes the result and its
	// report exactly those that one process would make.
	return assemble(ctx, plan, models)
}

// FailJob ends a job that cannot succeed. The result keeps its lexical scores.
func (p *Pipeline) FailJob(ctx context.Context, m queue.Message, cause *problem.Error) error {
	if cause.Code == problem.Unavailable { // that is a code for warnings, not for errors
		cause = problem.Errorf(problem.Internal, "%s", cause)
	}
	return p.endJob(ctx, m, func(u *upload) error { return p.failRunning(ctx, u, cause) })
}

// endJob calls write for as long as the result is current and running for the
// message's job. So a file that has lost its slot gets no more scores. Then it
// publishes the result.
//
// A worker cannot score. If its own late write or a change of inputs has left
// anything else wrong, it passes the key to the task's function.
func (p *Pipeline) endJob(ctx context.Context, m queue.Message, write func(*upload) error) error {
	for range maxRounds {
		u, err := p.inspect(ctx, string(m.Key))
		switch {
		case err != nil:
		case u.stamp.awaits(m.Job) && u.current():
			err = write(u)
		case !u.consistent():
			return p.Rechecks[u.Task].Send(ctx, queue.ForRecheck(u.predictions.Key))
		case !u.published():
			_, err = p.publish(ctx, u)
		default:
			return p.requestLeaderboard(ctx, u)
		}
		if err != nil && !errors.Is(err, bucket.ErrMoved) {
			return err
		}
	}
	return ErrBusy
}
