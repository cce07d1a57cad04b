package local

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/aws/aws-lambda-go/events"
)

// outcome is how an invocation ended.
type outcome struct {
	events.SQSEventResponse
	err error
	// diskFailed says that it failed while the disk was refusing writes. Such a try
	// does not count, so the work waits for the disk however long that takes.
	diskFailed bool
}

func (o outcome) failed() bool { return o.err != nil || len(o.BatchItemFailures) > 0 }

// invoke runs a function once. The keeper's tries are not counted, because it reads
// no upload, and because it is the one that ends the work which has no tries left.
func (r *runner) invoke(ctx context.Context, function string, about subject, payload json.RawMessage) (o outcome) {
	if function != keeper {
		end, err := r.tries.begin(ctx, about)
		if err != nil {
			return outcome{err: err}
		}
		defer func() { end(!o.failed()) }()
	}
	before, started := r.writeErrors(), time.Now()
	o = r.call(ctx, function, payload)
	if o.diskFailed = o.failed() && r.writeErrors() != before; o.diskFailed {
		// The next item would fail too, so do not spend the processor on it at once.
		select {
		case <-ctx.Done():
		case <-time.After(max(r.retryWait, time.Since(started))):
		}
	}
	return o
}

// errTimedOut has Lambda's words, in which the keeper finds the cause.
var errTimedOut = errors.New("the task timed out")

// call confines a panic to one invocation, and ends the invocation at its timeout or
// when the server stops. Go cannot kill a handler that takes no notice, so such a one
// is left behind. It can write nothing more, because its context has ended.
func (r *runner) call(ctx context.Context, function string, payload json.RawMessage) outcome {
	timeout := DefaultTimeout
	if scores(function) {
		timeout = r.timeout
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	handler, done := r.handlers[function], make(chan outcome, 1)
	go func() {
		var o outcome
		defer func() {
			if cause := recover(); cause != nil {
				r.log.Error("a handler panicked", "function", function, "stack", string(debug.Stack()))
				o.err = fmt.Errorf("a panic of type %T", cause)
			}
			done <- o
		}()
		o.SQSEventResponse, o.err = handler(ctx, payload)
	}()
	select {
	case o := <-done:
		return o
	case <-ctx.Done():
	}
	select {
	case o := <-done:
		return o
	case <-time.After(r.retryWait):
		return outcome{err: errTimedOut}
	}
}
