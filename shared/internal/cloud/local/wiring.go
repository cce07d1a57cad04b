package local

import (
	"encoding/json"
	"strconv"
	"strings"
	"time"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/cloud/dispatch"
	"github.com/tula-eval/tula/shared/internal/task"
)

// This file repeats how template.yaml connects the bucket, the queues and the
// functions. A test compares the two.

// The functions that are not named after a task.
const (
	keeper = "keeper"
	worker = "bertscore"
)

// scores reports whether a function is one of a task.
func scores(function string) bool { return function != keeper && function != worker }

// The defaults of the template's MemorySize and Timeout.
const (
	DefaultMemoryMB = 3008
	DefaultTimeout  = 900 * time.Second
)

// eventTries is how often Lambda runs a function for one S3 event.
const eventTries = 3

// event is an asynchronous invocation of a function.
type event struct {
	function string
	key      string
	payload  json.RawMessage
	tries    int
}

// route returns the event that a change in the bucket causes, if any.
func route(change dispatch.Change) (event, bool) {
	switch name := bucket.TaskOf(change.Key); {
	case name != "":
		return event{function: name, payload: change.Notification()}, true
	case strings.HasPrefix(change.Key, bucket.References):
		return event{function: keeper, payload: change.Notification()}, true
	case strings.HasPrefix(change.Key, bucket.Predictions):
		return event{function: keeper, payload: change.BridgeEvent()}, true
	}
	return event{}, false
}

// queueSettings says which function a queue feeds, and what happens to a message that keeps failing.
type queueSettings struct {
	function    string
	batchSize   int
	window      time.Duration // the longest that a batch waits for more messages
	maxReceives int
	failures    string // the queue that gets a message after that, or "" for the dead-letter queue
}

// queues lists the queues by their environment variables, which serve as their URLs too.
func queues() map[string]queueSettings {
	all := map[string]queueSettings{
		dispatch.EnvLeaderboardQueue: {keeper, 10_000, 5 * time.Second, 25, ""},
		dispatch.EnvOutputsQueue:     {keeper, 10_000, 0, 25, ""},
		dispatch.EnvFailureQueue:     {keeper, 1, 0, 125, ""},
		dispatch.EnvShardQueue:       {worker, 1, 0, 100, dispatch.EnvFailureQueue},
	}
	for _, name := range task.All() {
		all[dispatch.EnvRecheckQueue(name)] = queueSettings{name, 1, 0, 100, dispatch.EnvFailureQueue}
	}
	return all
}

func handlersOf(f *dispatch.Function) map[string]dispatch.Handler {
	handlers := map[string]dispatch.Handler{keeper: f.Keeper(), worker: f.Worker()}
	for _, name := range task.All() {
		handlers[name] = f.Task(name)
	}
	return handlers
}

// getenv is the functions' environment.
func (c Config) getenv(name string) string {
	switch name {
	case dispatch.EnvBucket:
		return BucketName
	case dispatch.EnvMemory:
		return strconv.Itoa(c.MemoryMB)
	}
	if _, isQueue := queues()[name]; isQueue && (name != dispatch.EnvShardQueue || c.BERTScore != nil) {
		return name
	}
	return ""
}
