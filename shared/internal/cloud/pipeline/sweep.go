package pipeline

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/cloud/queue"
	"github.com/tula-eval/tula/shared/internal/task"
)

// Resume makes up for events that were lost. It queues every system that has an input
// or an output, and every leaderboard. Nothing is written for those that are up to date.
func (p *Pipeline) Resume(ctx context.Context) error {
	keys, err := p.systemsUnder(ctx, bucket.Predictions, bucket.Outputs, bucket.Results, bucket.Scores, bucket.Rows, bucket.Reports)
	if err != nil {
		return err
	}
	return p.sweep(ctx, keys)
}

// Upgrade has all that another version of Tula stored written again. It queues the
// systems that have no result under scores/. The leaderboards queue the others.
func (p *Pipeline) Upgrade(ctx context.Context) error {
	scored, err := p.systemsUnder(ctx, bucket.Scores)
	if err != nil {
		return err
	}
	keys, err := p.systemsUnder(ctx, bucket.Predictions, bucket.Outputs, bucket.Results)
	if err != nil {
		return err
	}
	maps.DeleteFunc(keys, func(key string, _ bool) bool { return scored[key] })
	return p.sweep(ctx, keys)
}

// systemsUnder returns the predictions key of each system and each ask in some top-level folders.
func (p *Pipeline) systemsUnder(ctx context.Context, tops ...string) (map[string]bool, error) {
	endings := map[string]string{bucket.Results: ".json", bucket.Scores: ".json", bucket.Reports: ".html"}
	keys := map[string]bool{}
	for _, top := range tops {
		listing, err := p.Bucket.ListAll(ctx, top)
		if err != nil {
			return nil, err
		}
		for _, file := range slices.Concat(listing.Files, listing.Notes) {
			path := strings.TrimSuffix(strings.TrimPrefix(file.Key, top), endings[top])
			switch s, inFolder := bucket.ParseOutput(file.Key); {
			case inFolder:
				keys[s.PredictionsKey()] = true
			case top == bucket.Outputs: // a misplaced file stands for itself
				keys[file.Key] = true
			case strings.HasPrefix(path, bucket.Outputs):
				keys[path] = true
			default:
				keys[bucket.Predictions+path] = true
			}
		}
	}
	return keys, nil
}

// sweep queues every leaderboard, and the given systems.
func (p *Pipeline) sweep(ctx context.Context, keys map[string]bool) error {
	boards, err := p.allLeaderboards(ctx)
	errs := []error{err, p.Leaderboards.Send(ctx, boards...)}
	rechecks := map[string][]queue.Message{}
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		if name := bucket.TaskOf(key); name != "" {
			rechecks[name] = append(rechecks[name], queue.ForRecheck(key))
		} else {
			errs = append(errs, p.Score(ctx, key)) // which writes bad_key
		}
	}
	for _, name := range task.All() {
		errs = append(errs, p.Rechecks[name].Send(ctx, rechecks[name]...))
	}
	return errors.Join(errs...)
}

// allLeaderboards returns a message for each benchmark that has references, rules or a leaderboard.
func (p *Pipeline) allLeaderboards(ctx context.Context) (messages []queue.Message, err error) {
	add := func(b bucket.Benchmark) {
		if m := queue.ForLeaderboard(b); !slices.Contains(messages, m) {
			messages = append(messages, m)
		}
	}
	for _, name := range task.All() {
		listing, err := p.Bucket.List(ctx, bucket.References+name+"/")
		if err != nil {
			return nil, err
		}
		for _, folder := range listing.Folders {
			add(bucket.Benchmark{Task: name, Name: folder})
		}
	}
	for _, top := range []string{bucket.Rules, bucket.Standings, bucket.Leaderboards} {
		files, err := p.Bucket.ListDeep(ctx, top)
		if err != nil {
			return nil, err
		}
		for _, file := range files {
			if b, ok := bucket.OfLeaderboard(file.Key); ok {
				add(b)
			}
		}
	}
	return messages, nil
}
