// Package dispatch turns Lambda's events into calls of package pipeline. Package
// handler gives these functions to Lambda, and package local runs the same ones
// for `tula serve`.
package dispatch

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"strconv"
	"strings"

	"github.com/aws/aws-lambda-go/events"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/cloud/pipeline"
	"github.com/tula-eval/tula/shared/internal/cloud/queue"
	"github.com/tula-eval/tula/shared/internal/cloud/transient"
	"github.com/tula-eval/tula/shared/internal/task"
)

// Handler takes one Lambda event. It reports the SQS messages that failed in its
// response, and the failure of any other event as an error.
type Handler = func(context.Context, json.RawMessage) (events.SQSEventResponse, error)

// The environment variables that template.yaml sets. A queue's is its URL.
const (
	EnvBucket           = "TULA_BUCKET"
	EnvLeaderboardQueue = "TULA_LEADERBOARD_QUEUE"
	EnvOutputsQueue     = "TULA_OUTPUTS_QUEUE"
	EnvShardQueue       = "TULA_SHARD_QUEUE"
	EnvFailureQueue     = "TULA_FAILURE_QUEUE"
	EnvModels           = "TULA_BERTSCORE_MODELS"
	EnvShardCharacters  = "TULA_SHARD_CHARACTERS"
	EnvMemory           = "AWS_LAMBDA_FUNCTION_MEMORY_SIZE"
)

// EnvRecheckQueue is the variable for one task's queue of keys to look at again.
func EnvRecheckQueue(task string) string { return "TULA_" + strings.ToUpper(task) + "_QUEUE" }

// Function is one deployed function: a pipeline, and the events that drive it.
type Function struct {
	*pipeline.Pipeline
	// Retries is how often a task's function or a worker runs a message again before
	// it moves the message to the failure queue. With 0, only the queue limits that.
	Retries           int
	failures, outputs queue.Queue
}

// New sets a function up from its environment.
func New(getenv func(string) string, s3 bucket.Client, sqs queue.Client, log *slog.Logger) *Function {
	named := func(variable string) queue.Queue { return queue.Queue{Client: sqs, URL: getenv(variable)} }
	number := func(variable string) int {
		n, _ := strconv.Atoi(getenv(variable))
		return max(n, 0)
	}
	p := &pipeline.Pipeline{
		Bucket:          bucket.Bucket{Client: s3, Name: getenv(EnvBucket)},
		Rechecks:        map[string]queue.Queue{},
		Leaderboards:    named(EnvLeaderboardQueue),
		Shards:          named(EnvShardQueue),
		Models:          strings.FieldsFunc(getenv(EnvModels), func(r rune) bool { return r == ',' || r == ' ' }),
		ShardCharacters: number(EnvShardCharacters),
		MemoryMB:        number(EnvMemory),
		Readers:         16,
		Log:             log,
	}
	for _, name := range task.All() {
		p.Rechecks[name] = named(EnvRecheckQueue(name))
	}
	return &Function{Pipeline: p, Retries: defaultRetries, failures: named(EnvFailureQueue), outputs: named(EnvOutputsQueue)}
}

// Task is the handler of one task's function. It takes S3 events for the task's
// predictions, and messages from the task's recheck queue.
func (f *Function) Task(name string) Handler {
	score := func(ctx context.Context, key string) error {
		if bucket.TaskOf(key) != name {
			f.Log.WarnContext(ctx, "ignored a key of another function", pipeline.LogKey(key))
			return nil
		}
		return f.Score(ctx, key)
	}
	return f.handler(score, f.limitRetries(func(ctx context.Context, m message) error { return score(ctx, string(m.Key)) }))
}

// Worker is the handler of the function that holds the models. It takes shards from SQS.
func (f *Function) Worker() Handler {
	ignore := func(context.Context, string) error { return nil }
	return f.handler(ignore, f.limitRetries(func(ctx context.Context, m message) error {
		return f.Work(ctx, m.Message, m.copies[0].receives() > 1)
	}))
}

type (
	keyHandler     = func(ctx context.Context, key string) error
	messageHandler = func(context.Context, message) error
)

// handler calls onKey for each key that an event names, or onMessage for each of
// its SQS messages.
func (f *Function) handler(onKey keyHandler, onMessage messageHandler) Handler {
	return func(ctx context.Context, payload json.RawMessage) (events.SQSEventResponse, error) {
		response := events.SQSEventResponse{BatchItemFailures: []events.SQSBatchItemFailure{}}
		var e event
		if err := json.Unmarshal(payload, &e); err != nil {
			return response, f.logFailure(ctx, err)
		}
		messages, depth := e.messages()
		ctx = queue.After(ctx, depth)
		for _, m := range messages {
			err := m.err
			if err == nil {
				err = onMessage(ctx, m)
			}
			if f.logFailure(ctx, err) == nil {
				continue
			}
			for _, r := range m.copies {
				if !errors.Is(err, queue.ErrLongChain) || !f.endChain(ctx, r, m) {
					response.BatchItemFailures = append(response.BatchItemFailures, events.SQSBatchItemFailure{ItemIdentifier: r.MessageId})
					f.retrySoon(ctx, r)
				}
			}
		}
		return response, f.logFailure(ctx, eachKey(ctx, e, onKey))
	}
}

// eachKey continues after an error, so that one key cannot delay the others.
func eachKey(ctx context.Context, e event, onKey keyHandler) error {
	var errs []error
	for _, key := range e.keys() {
		errs = append(errs, onKey(ctx, key))
	}
	return errors.Join(errs...)
}

// logFailure logs a transient error, and returns it in a form that is safe for
// Lambda to log too.
func (f *Function) logFailure(ctx context.Context, err error) error {
	if err == nil {
		return nil
	}
	level, cause := slog.LevelError, transient.Describe(err)
	if errors.Is(err, pipeline.ErrBusy) { // an ordinary race, which needs nobody's attention
		level = slog.LevelInfo
	}
	f.Log.Log(ctx, level, "failed, and will be tried again", "cause", cause)
	return errors.New(cause)
}
