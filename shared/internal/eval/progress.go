package eval

import (
	"context"
	"runtime"
	"sync"

	"github.com/tula-eval/tula/shared/metrics"
)

// A watched run is measured in slices of at least this much text, with enough
// segments in each to keep every core busy.
const (
	sliceBytes      = 256 << 10
	segmentsPerCore = 4
)

// meter reports one step's progress. A nil meter reports nothing.
type meter struct {
	mu          sync.Mutex
	report      func(step string, done, total int64)
	step        string
	done, total int64
}

func (r *run) meter(step string, total int) *meter {
	if r.Progress == nil {
		return nil
	}
	return &meter{report: r.Progress, step: step, total: int64(total)}
}

func (m *meter) add(n int) {
	if m == nil {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.done += int64(n)
	m.report(m.step, m.done, m.total)
}

// measure is [metrics.Measure], a slice at a time if someone is watching.
func (r *run) measure(ctx context.Context, system System, lexical []*metrics.Metric) ([]metrics.Rows, error) {
	segments := system.Corpus.Segments
	if len(lexical) == 0 {
		return nil, nil
	}
	if r.Progress == nil {
		return metrics.Measure(ctx, segments, lexical...)
	}
	all := make([]metrics.Rows, len(lexical))
	for i, m := range lexical {
		all[i] = metrics.Rows{Width: m.Width(), Data: make([]int64, 0, m.Width()*len(segments))}
	}
	work := r.meter("Scoring "+system.Name, len(segments))
	work.add(0)
	for len(segments) > 0 {
		n := sliceLength(segments)
		part, err := metrics.Measure(ctx, segments[:n], lexical...)
		if err != nil {
			return nil, err
		}
		for i, rows := range part {
			all[i].Data = append(all[i].Data, rows.Data...)
		}
		segments = segments[n:]
		work.add(n)
	}
	return all, nil
}

func sliceLength(segments []metrics.Segment) int {
	least, size := segmentsPerCore*runtime.GOMAXPROCS(0), 0
	for i, s := range segments {
		if size >= sliceBytes && i >= least {
			return i
		}
		size += len(prediction(s)) + len(reference(s))
	}
	return len(segments)
}
