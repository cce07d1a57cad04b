// Package selftest is `tula check`. It takes a tiny benchmark through a bucket, as a
// maintainer would, and says which step failed.
package selftest

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/eval"
	"github.com/tula-eval/tula/shared/internal/task"
)

// Test is one run against one bucket.
type Test struct {
	Bucket bucket.Bucket
	// Poll is the pause between two reads. After 30 of them with no answer, a step makes its
	// change again, because a new bucket sends no notifications for up to five minutes.
	Poll time.Duration
	// Timeout is how long one step may take.
	Timeout time.Duration
	// Passed is told of each step that has passed.
	Passed func(step string)
}

const pollsBeforeRepeat = 30

// step is a change to the bucket, and the answer that it must get.
type step struct {
	name     string
	change   func(context.Context) error
	answered func(context.Context) (bool, error)
	// suspect is what to look at if no answer comes.
	suspect string
}

// Run takes every step, and removes its files even if one fails.
func (t Test) Run(ctx context.Context) error {
	s := bucket.Submission{Benchmark: bucket.Benchmark{Task: task.ASR, Name: "tula-check-" + strings.ToLower(rand.Text()[:8])}, File: "system.txt"}
	references, predictions := s.ReferenceKey("", "ref.txt"), s.PredictionsKey()
	remove := func(ctx context.Context) error {
		return t.Bucket.Delete(ctx, bucket.Object{Key: predictions, ETag: "any"}, bucket.Object{Key: references, ETag: "any"})
	}
	const keeper = "the keeper's function and its queues"
	steps := []step{
		{"upload references", t.put(references, "one two three four\n"), t.exist(true, references), "the bucket"},
		{"score predictions", t.put(predictions, "one two three five\n"), t.scored(s, 0.25), "the bucket's notifications and the asr function"},
		{"rank them", t.put(predictions, "one two three five\n"), t.ranked(s), keeper},
		{"score them again after a correction", t.put(references, "one two six four\n"), t.scored(s, 0.5), keeper},
		{"clean up", remove, t.exist(false, s.ResultKey(), s.ReportKey(), s.RowsKey(), s.LeaderboardKey()), keeper},
	}
	for i, step := range steps {
		if err := t.take(ctx, step); err != nil {
			if i > 0 {
				ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 10*time.Second)
				defer cancel()
				err = errors.Join(err, remove(ctx))
			}
			return fmt.Errorf("step %d of %d, %s, failed: %w", i+1, len(steps), step.name, err)
		}
		t.Passed(step.name)
	}
	return nil
}

func (t Test) take(ctx context.Context, s step) error {
	ctx, cancel := context.WithTimeout(ctx, t.Timeout)
	defer cancel()
	for polls := 0; ; polls++ {
		var err error
		if polls%pollsBeforeRepeat == 0 {
			err = s.change(ctx)
		}
		done := false
		if err == nil {
			done, err = s.answered(ctx)
		}
		if !done && errors.Is(ctx.Err(), context.DeadlineExceeded) {
			return fmt.Errorf("there is no answer after %s; look at %s, and at the stack's FunctionLogs", t.Timeout, s.suspect)
		}
		if done || err != nil {
			return err
		}
		select {
		case <-ctx.Done():
		case <-time.After(t.Poll):
		}
	}
}

func (t Test) put(key, text string) func(context.Context) error {
	return func(ctx context.Context) error {
		return t.Bucket.Put(ctx, key, bucket.Content{Body: []byte(text), Type: bucket.Binary})
	}
}

// exist is answered when all the keys exist, or when none does.
func (t Test) exist(wanted bool, keys ...string) func(context.Context) (bool, error) {
	return func(ctx context.Context) (bool, error) {
		for _, key := range keys {
			if object, err := t.Bucket.Head(ctx, key); err != nil || object.Exists() != wanted {
				return false, err
			}
		}
		return true, nil
	}
}

func (t Test) scored(s bucket.Submission, wer float64) func(context.Context) (bool, error) {
	return stored(t.Bucket, s.ResultKey(), eval.ParseResult, func(r *eval.Result) (bool, error) {
		if r.Error != nil {
			return false, fmt.Errorf("the result is the error %s: %s", r.Error.Code, r.Error.Message)
		}
		score := r.Scores.Find("wer")
		return score != nil && score.Value != nil && *score.Value == wer, nil
	})
}

func (t Test) ranked(s bucket.Submission) func(context.Context) (bool, error) {
	return stored(t.Bucket, s.LeaderboardKey(), eval.ParseLeaderboard, func(board *eval.Leaderboard) (bool, error) {
		return slices.ContainsFunc(board.Systems, func(system eval.Standing) bool { return system.Rank != nil }), nil
	})
}

// stored is answered when a key holds a document that passes.
func stored[T any](b bucket.Bucket, key string, parse func([]byte) (T, error), passes func(T) (bool, error)) func(context.Context) (bool, error) {
	return func(ctx context.Context) (bool, error) {
		_, data, err := b.Read(ctx, key)
		if errors.Is(err, bucket.ErrMissing) {
			return false, nil
		} else if err != nil {
			return false, err
		}
		document, err := parse(data)
		if err != nil {
			return false, err
		}
		return passes(document)
	}
}
