package metrics

import (
	"cmp"
	"context"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/tula-eval/tula/shared/internal/align"
	"github.com/tula-eval/tula/shared/internal/problem"
)

// Measure returns each metric's rows, one row for each segment. It uses every
// core, and prepares each text once for all the metrics that agree on how, so
// one call with many metrics is quicker than many calls.
//
// Every segment needs a reference. If ctx ends first, Measure returns its error.
func Measure(ctx context.Context, segments []Segment, metrics ...*Metric) ([]Rows, error) {
	if err := checkReferences(segments); err != nil {
		return nil, err
	}
	rows := make([]Rows, len(metrics))
	for i, m := range metrics {
		if m.measure == nil {
			return nil, problem.Errorf(problem.Unavailable, "%s needs a model, so Measure cannot run it; give the metric an Embedder", m.Name())
		}
		if err := cmp.Or(m.checkEquivalents(), m.checkSegments(segments)); err != nil {
			return nil, err
		}
		rows[i] = Rows{Width: m.Width(), Data: make([]int64, m.Width()*len(segments))}
	}

	// Batches are small enough that the cores finish together.
	cores := coresFor(segments)
	batch := min(max(len(segments)/(cores*32), 1), 256)
	var taken atomic.Int64
	work := func() {
		w := newWorker(ctx)
		w.queue = new(align.Queue)
		defer w.queue.Flush()
		for ctx.Err() == nil {
			from := int(taken.Add(int64(batch))) - batch
			if from >= len(segments) {
				return
			}
			for i := from; i < min(from+batch, len(segments)) && ctx.Err() == nil; i++ {
				w.start(segments[i])
				for n, m := range metrics {
					w.measure(m, rows[n].Row(i))
				}
			}
		}
	}
	var others sync.WaitGroup
	for range cores - 1 {
		others.Go(work)
	}
	work()
	others.Wait()
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return rows, nil
}

func checkReferences(segments []Segment) error {
	for i := range segments {
		if s := &segments[i]; len(s.References) == 0 && s.Lattice == nil {
			return problem.Errorf(problem.NoReferences, "segment %d has no reference; for silence, give an empty string", i+1)
		}
	}
	return nil
}

// coresFor keeps a few short segments on one core, which is done with them
// before a second could start.
func coresFor(segments []Segment) int {
	const worthSharing = 4 << 10 // bytes
	size := 0
	for i := range segments {
		if size += len(segments[i].prediction()) + 16; size > worthSharing {
			return min(runtime.GOMAXPROCS(0), len(segments))
		}
	}
	return 1
}
