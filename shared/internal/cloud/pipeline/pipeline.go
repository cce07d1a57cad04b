// Package pipeline decides what happens when a key in the bucket changes.
//
// Events come late, twice and out of order, and a function can die between any
// two calls. So an event only means that a key may have changed. Each step
// compares what is stored with what the current inputs require, writes the
// difference, and then checks again. docs/pipeline.md explains why that is
// enough, and the simulation in package dispatch tests it.
//
// Bad input ends in a failed result and a nil error. A returned error is
// transient, and asks the caller to retry.
package pipeline

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"log/slog"

	"golang.org/x/sync/errgroup"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/cloud/queue"
	"github.com/tula-eval/tula/shared/internal/cloud/transient"
	"github.com/tula-eval/tula/shared/internal/eval"
	"github.com/tula-eval/tula/shared/internal/model/cache"
	"github.com/tula-eval/tula/shared/metrics"
)

// Pipeline holds what one function needs of the service. A function is given only
// the queues that it uses.
type Pipeline struct {
	Bucket       bucket.Bucket
	Rechecks     map[string]queue.Queue // by task
	Leaderboards queue.Queue
	Shards       queue.Queue // switched off if there are no workers

	// Models lists the models that the workers hold, each as NAME or NAME:layer=N.
	// If it is empty, the workers download any model by its name.
	Models []string
	// Measure runs the models. Only workers have it.
	Measure Measurer
	// ShardCharacters is how much text a shard holds. With 0 it suits the model's speed.
	ShardCharacters int

	// MemoryMB is the function's memory, which limits its input. With 0 only the
	// command's limits apply.
	MemoryMB int
	// Readers is how many objects are read at once, for a leaderboard or a folder. 0 means one.
	Readers int

	Log *slog.Logger
}

// Measurer computes a neural metric's rows for segments[from:to] of each system. It
// returns the metric with the model's revision in its signature. It may keep the
// vectors of references and sources in store.
type Measurer func(ctx context.Context, store cache.Store, m *metrics.Metric, from, to int, systems ...[]metrics.Segment) (*metrics.Metric, []metrics.Rows, error)

// ErrBusy hands the work back to Lambda or SQS, which try again later. It is the
// result of an ordinary race, and does not mean that anything is wrong.
var ErrBusy = &transient.Call{Operation: "pipeline", Reason: "the files kept changing"}

// config names everything that a result depends on, apart from its inputs. A
// finished result is made again when this changes.
func (p *Pipeline) config() string {
	return eval.Version + "+" + shortDigest(fmt.Sprintf("%d %t %q", p.MemoryMB, p.Shards.On(), p.Models))
}

// LogKey stands for a key in a log, because users' file names do not belong there.
func LogKey(key string) slog.Attr { return slog.String("key_sha256", digest(key)) }

func digest[T string | []byte](data T) string {
	sum := sha256.Sum256([]byte(data))
	return hex.EncodeToString(sum[:])
}

func shortDigest(text string) string { return digest(text)[:12] }

// each calls do for 0 to n-1, p.Readers at a time.
func (p *Pipeline) each(ctx context.Context, n int, do func(context.Context, int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(max(p.Readers, 1))
	for i := range n {
		group.Go(func() error { return do(ctx, i) })
	}
	return group.Wait()
}
