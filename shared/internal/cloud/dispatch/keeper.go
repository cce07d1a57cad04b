package dispatch

import (
	"context"
	"errors"
	"strings"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/cloud/pipeline"
	"github.com/tula-eval/tula/shared/internal/cloud/queue"
	"github.com/tula-eval/tula/shared/internal/cloud/transient"
	"github.com/tula-eval/tula/shared/internal/problem"
)

// Keeper is the handler of the function that does everything except scoring. It
// handles changed references and folders, misplaced uploads, leaderboards, upgrades,
// and work that has used up its retries in another function.
func (f *Function) Keeper() Handler { return f.handler(f.keepKey, f.keepMessage) }

func (f *Function) keepKey(ctx context.Context, key string) error {
	switch {
	case key == everyKey:
		return f.Upgrade(ctx)
	case strings.HasPrefix(key, bucket.References):
		return f.ReferencesChanged(ctx, key)
	case bucket.TaskOf(key) == "":
		return f.Score(ctx, key) // which writes bad_key
	}
	return nil
}

// keepOutputs takes S3's notifications for keys under outputs/.
func (f *Function) keepOutputs(ctx context.Context, records []record) error {
	var errs []error
	var systems []bucket.Submission
	changes := map[bucket.Submission][]pipeline.Change{}
	for _, r := range records {
		key := r.S3.Object.URLDecodedKey
		s, inFolder := bucket.ParseOutput(key)
		if !inFolder {
			errs = append(errs, f.Score(ctx, key)) // which writes bad_key
			continue
		}
		if changes[s] == nil {
			systems = append(systems, s)
		}
		changes[s] = append(changes[s], pipeline.Change{Key: key, At: r.EventTime})
	}
	for _, s := range systems {
		errs = append(errs, f.FolderChanged(ctx, s, changes[s]))
	}
	return errors.Join(errs...)
}

// keepMessage takes the messages of the queues for outputs, leaderboards and failures. A
// recheck or a shard comes here only when it has used up its retries.
func (f *Function) keepMessage(ctx context.Context, m message) error {
	switch {
	case m.Records != nil, m.Event == "s3:TestEvent":
		return f.keepOutputs(ctx, m.Records)
	case m.RequestPayload != nil:
		return eachKey(ctx, *m.RequestPayload, func(ctx context.Context, key string) error {
			switch name := bucket.TaskOf(key); {
			case name == "": // the keeper's own event, which it tries again here
				return f.keepKey(ctx, key)
			case m.RequestContext.Condition == eventTooOld: // the work was delayed, and has not failed
				return f.Rechecks[name].Send(ctx, queue.ForRecheck(key))
			}
			return f.GiveUp(ctx, key, internal("scoring", m.reason()))
		})
	case m.Kind == queue.Recheck:
		return f.GiveUp(ctx, string(m.Key), internal("scoring", unknownReason))
	case m.Kind == queue.Shard:
		return f.FailJob(ctx, m.Message, internal("a shard of a neural metric",
			"failed on every try, for lack of memory or because of errors in S3; see the BERTScore function's log, or raise the stack's BertScoreMemorySize"))
	case m.Kind == queue.Leaderboard:
		if b, ok := bucket.OfLeaderboard(string(m.Key)); ok {
			return f.RebuildLeaderboard(ctx, b)
		}
	}
	return &transient.Call{Operation: "keeper", Reason: "a message of an unknown kind"}
}

func internal(work, reason string) *problem.Error {
	return problem.Errorf(problem.Internal, "%s %s; upload the file again to retry", work, reason)
}

const unknownReason = "failed on every try, for lack of memory or because of errors in S3 or SQS; see the function's log"

// reason says why Lambda gave up on an event. It copies no text from the record,
// because submitters read results.
func (m message) reason() string {
	said := m.ResponsePayload.ErrorType + " " + m.ResponsePayload.ErrorMessage
	has := func(word string) bool { return strings.Contains(said, word) }
	switch {
	case has("Timedout"), has("timed out"):
		return "ran out of time; raise the stack's Timeout or MemorySize"
	case has("OutOfMemory"), has("signal: killed"):
		return "ran out of memory; raise the stack's MemorySize"
	case has("s3:"), has("sqs:"):
		return "met an error in S3 or SQS on every try; see the function's log"
	}
	return unknownReason
}
