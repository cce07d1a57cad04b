package api

import (
	"bytes"
	"context"
	"net/http"
	"time"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/cloud/pipeline"
	"github.com/tula-eval/tula/shared/internal/eval"
	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/internal/render"
)

// LeaderboardView is the query of the leaderboard's routes. It is exported only
// because huma ignores an embedded type that is not.
type LeaderboardView struct {
	Best   bool   `query:"best" doc:"Keep only each team's best system and the baselines, ranked among themselves"`
	Format string `query:"format" enum:"json,csv" default:"json" doc:"csv gives a table of the systems and their scores"`
}

type leaderboardInput struct {
	BenchmarkPath
	LeaderboardView
}

func (s *server) leaderboardFor(reader problem.Reader) handler[leaderboardInput, eval.Leaderboard] {
	return func(ctx context.Context, in *leaderboardInput) (*answer[eval.Leaderboard], error) {
		b, err := in.benchmark()
		if err != nil {
			return nil, err
		}
		return s.getLeaderboard(ctx, b, reader, in.LeaderboardView)
	}
}

// getLeaderboard serves what is stored, even if it is a moment behind. It waits only for the first one.
func (s *server) getLeaderboard(ctx context.Context, b bucket.Benchmark, reader problem.Reader, v LeaderboardView) (*answer[eval.Leaderboard], error) {
	stored, err := s.Leaderboard(ctx, b, reader)
	switch {
	case err != nil:
	case len(stored.Board.Systems) > 0:
	case !stored.Current:
		err = pipeline.ErrWaiting
	default:
		err = s.CheckExists(ctx, b)
	}
	if err != nil {
		return waitOr[eval.Leaderboard](err)
	}
	return s.showLeaderboard(ctx, v, stored.Board.At(time.Now()), stored.Key)
}

func (s *server) showLeaderboard(ctx context.Context, v LeaderboardView, board *eval.Leaderboard, key string) (*answer[eval.Leaderboard], error) {
	if v.Best {
		board = board.Best()
	}
	switch {
	case v.Format == "csv":
		var table bytes.Buffer
		err := render.ExportLeaderboard(&table, render.CSV, board)
		return &answer[eval.Leaderboard]{Status: http.StatusOK, Type: bucket.CSV, Body: table.Bytes()}, err
	case v.Best:
		return ready[eval.Leaderboard](board.JSON()), nil
	}
	return ready[eval.Leaderboard](board.JSON()).orLink(ctx, s, key)
}
