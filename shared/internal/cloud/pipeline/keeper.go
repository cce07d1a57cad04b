package pipeline

import (
	"context"
	"errors"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/cloud/queue"
	"github.com/tula-eval/tula/shared/internal/input/benchmark"
	"github.com/tula-eval/tula/shared/internal/problem"
)

// ReferencesChanged queues a benchmark's leaderboard, and each of its uploads to be checked
// again in an invocation of its own. It does nothing for a file that scoring does not read.
func (p *Pipeline) ReferencesChanged(ctx context.Context, key string) error {
	b, name, ok := bucket.Cut(bucket.References, key)
	if !ok || !benchmark.MayBeUsed(name) {
		return nil
	}
	stored, err := p.readRules(ctx, b)
	if err != nil {
		return err
	}
	s := &survey{}
	if s.uploads, _, err = p.listUploads(ctx, b); err != nil {
		return err
	}
	if s.references, err = p.listReferences(ctx, b); err != nil {
		return err
	}
	if !s.references.files[name].Exists() { // the file is either not used, or deleted
		if unused, err := p.Bucket.Lookup(ctx, key); err != nil || unused.Exists() {
			return err
		}
	}
	// The rules and the leaderboard go first, so that teams are shown no stale result.
	// The leaderboard's work checks the rules again.
	if _, _, err := p.keepRules(ctx, stored, s); err != nil && !errors.Is(err, bucket.ErrMoved) {
		return err
	}
	if err := p.Leaderboards.Send(ctx, queue.ForLeaderboard(b)); err != nil {
		return err
	}
	p.Log.InfoContext(ctx, "the references changed", LogKey(key), "task", b.Task, "systems", len(s.uploads))
	return p.recheckAll(ctx, s)
}

func (p *Pipeline) recheckAll(ctx context.Context, s *survey) error {
	messages := make([]queue.Message, len(s.uploads))
	for i, u := range s.uploads {
		messages[i] = queue.ForRecheck(u.predictions.Key)
	}
	return p.Rechecks[s.references.Task].Send(ctx, messages...)
}

// GiveUp ends the work on a key whose function has no retries left. The key gets a
// failed result, unless it has a finished and current one after all.
func (p *Pipeline) GiveUp(ctx context.Context, key string, cause *problem.Error) error {
	return p.reconcile(ctx, key, func(u *upload) (wrote bool, err error) {
		// A result of another version must go, or the leaderboard would queue it again.
		usable := u.consistent() && u.stamp.sameVersion()
		switch {
		case usable && u.stamp.state != running:
			return false, nil
		case usable: // it is running, and its shards may never have been queued
			return true, p.failRunning(ctx, u, cause)
		case u.barred != nil:
			return true, p.storeFailure(ctx, u, refused, u.barred)
		}
		return true, p.storeFailure(ctx, u, broken, cause)
	})
}

// failRunning turns a running result into a failed one that keeps its scores.
func (p *Pipeline) failRunning(ctx context.Context, u *upload, cause *problem.Error) (err error) {
	o := outputs{stamp: u.stamp}
	if o.result, err = p.readResult(ctx, u); err != nil {
		return err
	}
	o.result.maintainers.Fail(cause.For(problem.Maintainer))
	o.result.submitters.Fail(cause.For(problem.Submitter))
	if o.stamp.state, o.stamp.cause = refused, causeOf(cause); cause.Code == problem.Internal {
		o.stamp.state = broken
	}
	return p.store(ctx, u, o)
}
