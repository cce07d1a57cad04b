package site

import (
	"context"
	"io"
	"net/http"
	"time"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/cloud/pipeline"
	"github.com/tula-eval/tula/shared/internal/input/benchmark"
	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/internal/render"
)

// benchmark shows the maintainers' leaderboard, with its links.
func (s *site) benchmark(r request) error {
	ctx := r.Context()
	var page render.Benchmark
	err := await(ctx, func() (err error) {
		if page, err = s.describe(ctx, r.b); err == nil && page.Behind {
			return pipeline.ErrWaiting
		}
		return err
	})
	if err != nil && !page.Behind {
		return err
	}
	links := &render.Site{Trail: []render.Link{frontLink}, Others: benchmarkLinks(r.b)}
	switch {
	case page.Behind:
		r.refresh(page.Leaderboard.Systems...)
	case len(page.Leaderboard.Systems) > 0:
		links.Others = append(links.Others, render.Link{Name: "CSV", URL: page.URL + "/leaderboard.csv"}, render.Link{Name: "JSON", URL: page.URL + "/leaderboard.json"})
	default:
		if err := s.CheckExists(ctx, r.b); err != nil {
			return err
		}
	}
	return r.respond(http.StatusOK, func(w io.Writer) error { return links.Benchmark(w, page) })
}

// describe reads a benchmark's leaderboard, and finds the error that every upload to it would get, if any.
func (s *site) describe(ctx context.Context, b bucket.Benchmark) (render.Benchmark, error) {
	stored, err := s.Leaderboard(ctx, b, problem.Maintainer)
	if err != nil {
		return render.Benchmark{}, err
	}
	page := render.Benchmark{
		Leaderboard: stored.Board.At(time.Now()), Behind: !stored.Current,
		URL: benchmarkURL(b), FilesURL: filesURL(b), ComparisonURL: comparisonURL(b),
		ReportURL: func(system string) string { return reportURL(b, system) },
	}
	_, err = s.References(ctx, b, benchmark.Overrides{})
	if page.Error = problem.As(err); page.Error != nil || isWaiting(err) {
		err = nil
	}
	return page, err
}
