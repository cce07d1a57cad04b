package local

import (
	"context"
	"slices"
	"sync"
)

// backlog is a queue with no limit on its length, so that an upload never waits for
// scoring. It has a line for each benchmark, and the lines take turns. One line never
// has all the consumers, unless there is only one.
type backlog[T any] struct {
	consumers int

	mu    sync.Mutex
	lines []*line[T]    // the next to be served is first
	ready chan struct{} // holds a token while there may be items to take
}

type line[T any] struct {
	benchmark string
	items     []T
	consumers int // that are working on its items
}

func newBacklog[T any](consumers int) *backlog[T] {
	return &backlog[T]{consumers: consumers, ready: make(chan struct{}, 1)}
}

func (b *backlog[T]) push(benchmark string, item T) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if i := slices.IndexFunc(b.lines, func(l *line[T]) bool { return l.benchmark == benchmark }); i >= 0 {
		b.lines[i].items = append(b.lines[i].items, item)
	} else {
		b.lines = append(b.lines, &line[T]{benchmark: benchmark, items: []T{item}})
	}
	b.signal()
}

func (b *backlog[T]) signal() {
	select {
	case b.ready <- struct{}{}:
	default:
	}
}

// wait returns true when there may be items to take, and false when ctx ends.
func (b *backlog[T]) wait(ctx context.Context) bool {
	select {
	case <-ctx.Done():
	case <-b.ready:
	}
	return ctx.Err() == nil
}

// serve calls handle with up to limit items of the next line that may have a consumer.
func (b *backlog[T]) serve(limit int, handle func([]T)) {
	l, items := b.take(limit)
	if l == nil {
		return
	}
	handle(items)
	b.mu.Lock()
	defer b.mu.Unlock()
	if l.consumers--; l.consumers == 0 && len(l.items) == 0 {
		b.lines = slices.DeleteFunc(b.lines, func(other *line[T]) bool { return other == l })
	}
	b.signal()
}

func (b *backlog[T]) take(limit int) (*line[T], []T) {
	b.mu.Lock()
	defer b.mu.Unlock()
	i := slices.IndexFunc(b.lines, func(l *line[T]) bool { return len(l.items) > 0 && l.consumers < max(b.consumers-1, 1) })
	if i < 0 {
		return nil, nil
	}
	l := b.lines[i]
	b.lines = append(slices.Delete(b.lines, i, i+1), l)
	n := min(limit, len(l.items))
	items := l.items[:n:n]
	l.items, l.consumers = l.items[n:], l.consumers+1
	b.signal() // another consumer may find more
	return l, items
}
