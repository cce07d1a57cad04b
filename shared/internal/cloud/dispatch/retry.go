package dispatch

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/cloud/queue"
	"github.com/tula-eval/tula/shared/internal/cloud/transient"
)

const (
	defaultRetries = 4
	// The wait before a retry grows by retryStep with each receive, up to longestWait.
	retryStep   = 30 * time.Second
	longestWait = 5 * time.Minute
)

// eventTooOld is Lambda's condition for an event that it could not start for six hours.
const eventTooOld = "EventAgeExceeded"

// limitRetries moves a message to the failure queue once it has had its retries.
//
// SQS counts a receive even when Lambda is throttled and the function never runs.
// So the receive count cannot tell a delayed message from one that keeps killing
// the function. Instead, each real retry leaves a marker in the bucket before it
// starts. A message that succeeds on its first receive costs no request.
func (f *Function) limitRetries(next messageHandler) messageHandler {
	return func(ctx context.Context, m message) error {
		first := m.copies[0] // these queues' batches hold one message
		if first.receives() == 1 || f.Retries == 0 || !f.failures.On() {
			return next(ctx, m)
		}
		folder := bucket.TriesFolder(first.MessageId)
		markers, err := f.Bucket.List(ctx, folder)
		if err != nil {
			return err
		}
		if len(markers.Files) >= f.Retries {
			return f.failures.Forward(ctx, m.Message)
		}
		if err := f.Bucket.Put(ctx, folder+strconv.Itoa(first.receives()), bucket.Content{Type: bucket.Binary}); err != nil {
			return err
		}
		return next(ctx, m)
	}
}

// endChain moves a message whose own chain is too long to the failure queue, which sets
// off an alarm, and reports whether it did. The others in its batch are tried again without it.
func (f *Function) endChain(ctx context.Context, r record, m message) bool {
	return r.depth >= queue.LastRecheck && !f.failures.HasARN(r.EventSourceARN) && f.failures.Forward(ctx, m.Message) == nil
}

// retrySoon shortens the wait before a failed message is delivered again.
func (f *Function) retrySoon(ctx context.Context, r record) {
	for _, q := range slices.AppendSeq([]queue.Queue{f.Leaderboards, f.Shards, f.failures, f.outputs}, maps.Values(f.Rechecks)) {
		if !q.HasARN(r.EventSourceARN) {
			continue
		}
		if err := q.RetryIn(ctx, r.ReceiptHandle, min(retryStep*time.Duration(r.receives()), longestWait)); err != nil {
			f.Log.WarnContext(ctx, "the retry must wait for the queue's visibility timeout", "cause", transient.Describe(err))
		}
	}
}
