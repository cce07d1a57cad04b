package pipeline

import (
	"context"
	"fmt"
	"time"

	"github.com/tula-eval/tula/shared/internal/input"
	"github.com/tula-eval/tula/shared/internal/input/benchmark"
	"github.com/tula-eval/tula/shared/internal/problem"
)

// A function holds its files, their segments and up to about 100 integers for
// each segment. So its memory sets lower limits than the command has.
const (
	memoryPerFileByte = 6
	// largestFiles is how many files of the largest size one run may load.
	largestFiles  = 4
	segmentsPerMB = 500
)

const moreMemory = "split the benchmark, raise the stack's MemorySize, or use `tula score`"

// Limits says how many unpacked bytes one run may load, in one file and in all.
func (p *Pipeline) Limits() input.Limits {
	limits := input.Limits{Workers: p.Readers}
	if p.MemoryMB > 0 {
		limits.MaxBytes = int64(p.MemoryMB) << 20 / memoryPerFileByte
		limits.Budget = input.NewBudget(largestFiles*limits.MaxBytes, fmt.Sprintf("a function with %d MB of memory takes no more; %s", p.MemoryMB, moreMemory))
	}
	return limits
}

func (p *Pipeline) checkSegments(system benchmark.System) error {
	segments := system.Segments()
	if limit := p.MemoryMB * segmentsPerMB; p.MemoryMB > 0 && segments > limit {
		return problem.Errorf(problem.TooLarge, "%q has %d segments, and a function with %d MB of memory takes %d; %s",
			system.Name, segments, p.MemoryMB, limit, moreMemory)
	}
	return nil
}

// beforeDeadline returns a context that ends early enough for the function to
// record that it ran out of time. If Lambda stopped it, it would only be retried.
func beforeDeadline(ctx context.Context) (context.Context, context.CancelFunc) {
	deadline, ok := ctx.Deadline()
	if !ok {
		return context.WithCancel(ctx)
	}
	return context.WithDeadline(ctx, deadline.Add(-min(time.Until(deadline)/5, time.Minute)))
}

// ranOut reports whether err came from the end of early, a [beforeDeadline] of ctx.
func ranOut(ctx, early context.Context, err error) bool {
	return err != nil && early.Err() != nil && ctx.Err() == nil
}
