package local

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/aws/aws-lambda-go/events"
	"github.com/aws/aws-sdk-go-v2/service/sqs"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/cloud/dispatch"
	"github.com/tula-eval/tula/shared/internal/cloud/queue"
)

// runner stands in for Lambda and SQS. It calls the real handlers with the events
// that AWS would send, and retries them as AWS would, but sooner. Its queues are not
// on disk: [pipeline.Pipeline.Resume] makes up for that.
type runner struct {
	log      *slog.Logger
	handlers map[string]dispatch.Handler // by function
	tries    *tries
	// writeErrors counts the writes that the disk has refused so far.
	writeErrors        func() int64
	timeout, retryWait time.Duration

	events *backlog[event]
	queues map[string]*localQueue // by URL
	// pending counts the events and messages that are waiting, running or due for a
	// retry. scoring counts those of them that may soon change a leaderboard.
	pending, scoring atomic.Int64
	// publishing counts the events for references, after which the rules are up to date.
	publishing atomic.Int64
}

type localQueue struct {
	queueSettings
	*backlog[dispatch.Delivery]
	url string
}

const (
	concurrentEvents = 4
	// redriveWaits is how many retry waits a dead letter spends before it goes back
	// to its queue. On AWS a maintainer does that by hand.
	redriveWaits = 60
)

func newRunner(c Config) *runner {
	r := &runner{log: c.Log, timeout: c.Timeout, retryWait: c.retryWait, events: newBacklog[event](concurrentEvents), queues: map[string]*localQueue{}}
	for url, settings := range queues() {
		consumers := 1
		if scores(settings.function) {
			consumers = 2 // one is always free for another benchmark
		}
		r.queues[url] = &localQueue{settings, newBacklog[dispatch.Delivery](consumers), url}
	}
	return r
}

// run delivers events and messages until ctx ends.
func (r *runner) run(ctx context.Context) {
	var group sync.WaitGroup
	for range r.events.consumers {
		group.Go(func() {
			for r.events.wait(ctx) {
				r.events.serve(1, func(one []event) { r.deliverEvent(ctx, one[0]) })
			}
		})
	}
	for _, q := range r.queues {
		for range q.consumers {
			group.Go(func() { r.consume(ctx, q) })
		}
	}
	group.Wait()
}

func (r *runner) consume(ctx context.Context, q *localQueue) {
	for q.wait(ctx) {
		// A burst of uploads should give one leaderboard, not one for each upload.
		awaitZero(ctx, &r.scoring, q.window)
		q.serve(q.batchSize, func(batch []dispatch.Delivery) { r.deliverBatch(ctx, q, batch) })
	}
}

// awaitZero waits until there is no such work left, but no longer than patience.
func awaitZero(ctx context.Context, work *atomic.Int64, patience time.Duration) {
	for end := time.Now().Add(patience); work.Load() > 0 && time.Now().Before(end) && ctx.Err() == nil; {
		time.Sleep(pollInterval)
	}
}

// count adds n to the work that a function has left.
func (r *runner) count(function string, n int64) {
	if scores(function) {
		r.scoring.Add(n)
	}
	r.pending.Add(n)
}

// changed takes a change in the bucket.
func (r *runner) changed(key string, deleted bool) {
	change := dispatch.Change{Bucket: BucketName, Key: key, Deleted: deleted}
	if strings.HasPrefix(key, bucket.Outputs) {
		// The queue's delay lets the keeper see that more files have come, and leave the folder for
		// later. A file's time is in whole seconds, so one second's events wait until the next has ended.
		message := dispatch.Delivery{Body: string(change.Notification())}
		r.count(keeper, 1)
		time.AfterFunc(time.Until(time.Now().Truncate(r.retryWait).Add(2*r.retryWait)), func() {
			r.send(dispatch.EnvOutputsQueue, message)
			r.count(keeper, -1)
		})
	} else if e, ok := route(change); ok {
		if e.key = key; strings.HasPrefix(key, bucket.References) {
			r.publishing.Add(1)
		}
		r.count(e.function, 1)
		r.events.push(benchmarkOf(key), e)
	}
}

func (r *runner) send(url string, message dispatch.Delivery) {
	message.ID = cmp.Or(message.ID, rand.Text())
	r.count(r.queues[url].function, 1)
	r.queues[url].add(message)
}

func (q *localQueue) add(message dispatch.Delivery) {
	q.push(benchmarkOf(q.subjectOf(message).key), message)
}

// subjectOf is empty for the keeper's messages, so that one batch can hold them all.
func (q *localQueue) subjectOf(d dispatch.Delivery) subject {
	var m queue.Message
	if q.function == keeper || json.Unmarshal([]byte(d.Body), &m) != nil {
		return subject{}
	}
	if m.Kind == queue.Shard {
		return subject{string(m.Key), fmt.Sprint(m.Job, "/", m.Shard)}
	}
	return subject{key: string(m.Key)}
}

func (r *runner) deliverEvent(ctx context.Context, e event) {
	o := r.invoke(ctx, e.function, subject{key: e.key}, e.payload)
	if !o.diskFailed {
		e.tries++
	}
	if o.err != nil && e.tries < eventTries && !errors.Is(o.err, errFatal) {
		time.AfterFunc(r.retryWait, func() { r.events.push(benchmarkOf(e.key), e) })
		return
	}
	if o.err != nil {
		r.send(dispatch.EnvFailureQueue, dispatch.Delivery{Body: dispatch.FailureRecord(e.payload, "errorString", o.err.Error())})
	}
	if strings.HasPrefix(e.key, bucket.References) {
		r.publishing.Add(-1)
	}
	r.count(e.function, -1)
}

func (r *runner) deliverBatch(ctx context.Context, q *localQueue, batch []dispatch.Delivery) {
	for i := range batch {
		batch[i].Count++
	}
	o := r.invoke(ctx, q.function, q.subjectOf(batch[0]), dispatch.Batch(q.url, batch...))
	for _, message := range batch {
		switch {
		case o.err == nil && !slices.Contains(o.BatchItemFailures, events.SQSBatchItemFailure{ItemIdentifier: message.ID}):
		case o.diskFailed: // as a new message, because the handlers count tries by the id
			r.send(q.url, dispatch.Delivery{Body: message.Body})
		case message.Count < q.maxReceives && !errors.Is(o.err, errFatal):
			time.AfterFunc(r.retryWait, func() { q.add(message) })
			continue
		case q.failures != "":
			r.send(q.failures, message) // with its count, as in SQS
		default:
			wait := redriveWaits * r.retryWait
			r.log.Error("a result or a leaderboard could not be written after many tries; it will be tried again", "in", wait.String())
			time.AfterFunc(wait, func() { r.send(q.url, dispatch.Delivery{Body: message.Body}) })
		}
		r.count(q.function, -1)
	}
}

// SendMessageBatch takes a handler's messages.
func (r *runner) SendMessageBatch(_ context.Context, in *sqs.SendMessageBatchInput, _ ...func(*sqs.Options)) (*sqs.SendMessageBatchOutput, error) {
	for _, entry := range in.Entries {
		r.send(*in.QueueUrl, dispatch.Delivery{Body: *entry.MessageBody})
	}
	return &sqs.SendMessageBatchOutput{}, nil
}

// ChangeMessageVisibility does nothing, because every retry already comes after retryWait.
func (r *runner) ChangeMessageVisibility(context.Context, *sqs.ChangeMessageVisibilityInput, ...func(*sqs.Options)) (*sqs.ChangeMessageVisibilityOutput, error) {
	return &sqs.ChangeMessageVisibilityOutput{}, nil
}
