package eval

import (
	"context"
	"runtime"
	"slices"
	"sync"

	"github.com/tula-eval/tula/shared/internal/stats"
	"github.com/tula-eval/tula/shared/metrics"
)

// LexicalRows holds the rows of the metrics that need no model: by system, then
// by part, and then in the order of the part's metrics.
type LexicalRows [][][]stats.Table

// Measure measures every system with the metrics that need no model.
func (p *Plan) Measure(ctx context.Context) (LexicalRows, error) {
	all := make(LexicalRows, len(p.systems))
	for i, system := range p.systems {
		progress := p.meter("Scoring "+system.Name, p.segments(i))
		all[i] = make([][]stats.Table, len(p.parts))
		for k, part := range p.parts {
			lexical := slices.DeleteFunc(part.metrics(), needsModel)
			if c := part.entries[i].corpus; c != nil && len(lexical) > 0 {
				var err error
				if all[i][k], err = measure(ctx, c.Segments, lexical, progress); err != nil {
					return nil, inPart(part.name, err)
				}
			}
		}
	}
	return all, nil
}

// segments counts one system's segments in all parts.
func (p *Plan) segments(system int) (n int) {
	for _, part := range p.parts {
		if c := part.entries[system].corpus; c != nil {
			n += len(c.Segments)
		}
	}
	return n
}

// measure is [metrics.Measure] on a slice of the segments at a time, so that few rows
// are held at their full size. The slices are shorter if progress is shown.
func measure(ctx context.Context, segments []metrics.Segment, lexical []*metrics.Metric, progress *meter) ([]stats.Table, error) {
	all := make([]stats.Table, len(lexical))
	for i, m := range lexical {
		all[i] = stats.NewTable(m.Width(), len(segments))
	}
	sliceBytes := 16 << 20
	if progress != nil {
		sliceBytes = 256 << 10
	}
	progress.add(0)
	for len(segments) > 0 {
		n := sliceLength(segments, sliceBytes)
		slice, err := metrics.Measure(ctx, segments[:n], lexical...)
		if err != nil {
			return nil, err
		}
		for i, rows := range slice {
			all[i].Append(rows)
		}
		segments = segments[n:]
		progress.add(n)
	}
	return all, nil
}

// sliceLength returns how many segments have at least that much text, and are
// enough to keep every core busy.
func sliceLength(segments []metrics.Segment, leastBytes int) int {
	const segmentsPerCore = 4
	least, size := segmentsPerCore*runtime.GOMAXPROCS(0), 0
	for i, s := range segments {
		if size >= leastBytes && i >= least {
			return i
		}
		for _, texts := range [][]string{s.References, s.Predictions} {
			for _, text := range texts {
				size += len(text)
			}
		}
	}
	return len(segments)
}

// meter reports one step's progress. A nil meter reports nothing.
type meter struct {
	mu          sync.Mutex
	report      func(step string, done, total int64)
	step        string
	done, total int64
}

func (p *Plan) meter(step string, total int) *meter {
	if p.opts.Progress == nil {
		return nil
	}
	return &meter{report: p.opts.Progress, step: step, total: int64(total)}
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
