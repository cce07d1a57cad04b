package site

import (
	"context"
	"errors"
	"slices"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/eval"
	"github.com/tula-eval/tula/shared/internal/problem"
)

type storedBoard struct {
	Board   *eval.Leaderboard
	Current bool
}

// board returns the stored leaderboard, or one without systems.
func (s *site) board(ctx context.Context, b bucket.Benchmark) (storedBoard, error) {
	object, data, err := s.Bucket.Read(ctx, b.LeaderboardKey())
	if err != nil && !errors.Is(err, bucket.ErrMissing) {
		return storedBoard{}, err
	}
	board, err := eval.ParseLeaderboard(data)
	if err != nil {
		board = &eval.Leaderboard{Task: b.Task, Benchmark: b.Name}
	}
	uploads, err := s.Bucket.ListDeep(ctx, b.Folder(bucket.Predictions))
	uploads = slices.DeleteFunc(uploads, func(o bucket.Object) bool { _, ok := bucket.ParseSubmission(o.Key); return !ok })
	newer := slices.ContainsFunc(uploads, func(o bucket.Object) bool { return o.LastModified.After(object.LastModified) })
	return storedBoard{board, len(uploads) == len(board.Systems) && board.Scoring == 0 && !newer}, err
}

type storedResult struct {
	Result  *eval.Result
	JSON    []byte
	Version string
}

func (s *site) result(ctx context.Context, file bucket.Submission) (storedResult, error) {
	stored, err := s.Result(ctx, file, problem.Maintainer)
	if err != nil {
		return storedResult{}, err
	}
	return storedResult{stored.Result, stored.JSON, string(stored.JSON)}, nil
}
