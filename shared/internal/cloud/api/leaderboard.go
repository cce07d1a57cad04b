package api

import (
	"bytes"
	"context"
	"errors"
	"net/http"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/cloud/pipeline"
	"github.com/tula-eval/tula/shared/internal/eval"
	"github.com/tula-eval/tula/shared/internal/render"
)

// LeaderboardView is the query of both leaderboard routes. It is exported only
// because huma ignores an embedded type that is not.
type LeaderboardView struct {
	Best   bool   `query:"best" doc:"Keep only each team's best system and the baselines, ranked among themselves"`
	Format string `query:"format" enum:"json,csv" default:"json" doc:"csv gives a table of the systems and their scores"`
}

type leaderboardInput struct {
	BenchmarkPath
	LeaderboardView
}

type teamLeaderboardInput struct {
	TeamPath
	LeaderboardView
}

func (s *server) getTeamLeaderboard(ctx context.Context, in *teamLeaderboardInput) (*answer[eval.Leaderboard], error) {
	if _, err := in.benchmark(in.Team); err != nil {
		return nil, err
	}
	return s.getLeaderboard(ctx, &leaderboardInput{in.BenchmarkPath, in.LeaderboardView})
}

func (s *server) getLeaderboard(ctx context.Context, in *leaderboardInput) (*answer[eval.Leaderboard], error) {
	b, err := in.benchmark()
	if err != nil {
		return nil, err
	}
	_, data, err := s.Bucket.Read(ctx, b.LeaderboardKey())
	if errors.Is(err, bucket.ErrMissing) {
		data, err = s.emptyLeaderboard(ctx, b)
	}
	if err != nil {
		return waitOr[eval.Leaderboard](err)
	}
	if !in.Best && in.Format != formatCSV {
		return ready[eval.Leaderboard](data).orLink(ctx, s, b.LeaderboardKey())
	}
	return in.show(data)
}

const formatCSV = "csv"

// show makes a view from the stored JSON. The stored CSV file would serve for one
// of the views, but a leaderboard that an older version wrote has none.
func (v LeaderboardView) show(stored []byte) (*answer[eval.Leaderboard], error) {
	board, err := eval.ParseLeaderboard(stored)
	if err != nil {
		return nil, err
	}
	if v.Best {
		board = board.Best()
	}
	if v.Format != formatCSV {
		return ready[eval.Leaderboard](board.JSON()), nil
	}
	var table bytes.Buffer
	err = render.ExportLeaderboard(&table, render.CSV, board)
	return &answer[eval.Leaderboard]{Status: http.StatusOK, Type: bucket.CSV, Body: table.Bytes()}, err
}

// emptyLeaderboard stands in for a leaderboard that is not stored. It is an error
// if the leaderboard is still being made, or if the benchmark does not exist.
func (s *server) emptyLeaderboard(ctx context.Context, b bucket.Benchmark) ([]byte, error) {
	predictions, err := s.Bucket.ListDeep(ctx, b.Folder(bucket.Predictions))
	if err != nil {
		return nil, err
	}
	for _, file := range predictions {
		if _, ranked := bucket.ParseSubmission(file.Key); ranked {
			return nil, pipeline.ErrWaiting
		}
	}
	if err := s.CheckExists(ctx, b); err != nil {
		return nil, err
	}
	empty, err := eval.Rank(ctx, b.Task, b.Name, nil)
	if err != nil {
		return nil, err
	}
	return empty.JSON(), nil
}
