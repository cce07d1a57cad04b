package queue

import (
	"context"

	"github.com/tula-eval/tula/shared/internal/cloud/transient"
)

// LastRecheck is the greatest [Message.Depth] of a recheck.
//
// Lambda takes a chain of about 16 invocations for a loop, and stops it. Only a
// recheck leads back to an earlier step. After it come at most five invocations: the
// task's function, a worker, and the keeper for a failure, for the leaderboard, and
// for the end of the chain.
const LastRecheck = 10

// ErrLongChain means that a recheck was not sent, because the functions have kept
// starting each other.
var ErrLongChain = &transient.Call{Operation: "queue", Reason: "the functions kept starting each other; upload the waiting files again"}

type depthKey struct{}

// After returns a context for an invocation that comes after depth others in its chain.
func After(ctx context.Context, depth int) context.Context {
	return context.WithValue(ctx, depthKey{}, depth)
}

func depthOf(ctx context.Context) int {
	depth, _ := ctx.Value(depthKey{}).(int)
	return depth
}
