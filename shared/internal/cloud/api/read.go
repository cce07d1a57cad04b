package api

import (
	"context"
	"errors"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/cloud/pipeline"
	"github.com/tula-eval/tula/shared/internal/eval"
	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/metrics"
)

func (s *server) listMetrics(context.Context, *struct{}) (*answer[metrics.Catalog], error) {
	return encode[metrics.Catalog](metrics.Describe())
}

func (s *server) getResult(ctx context.Context, file bucket.Submission) (*answer[eval.Result], error) {
	stored, err := s.Result(ctx, file, problem.Submitter)
	if err != nil {
		return waitOr[eval.Result](err)
	}
	out := ready[eval.Result](stored.JSON)
	switch {
	case stored.Result.Status != eval.Running:
		return out.orLink(ctx, s, file.ResultKey())
	case len(out.Body) > maxBody: // a redirect would end in a 200, which clients take as final
		return wait[eval.Result](), nil
	}
	return out.unfinished(), nil
}

func (s *server) getReport(ctx context.Context, file bucket.Submission) (*answer[page], error) {
	switch {
	case file.File == "leaderboard" || file.File == "compare":
		return nil, ambiguousToIAM(file.File, file.ReportKey())
	case file.Team == "results":
		return nil, ambiguousToIAM(file.Team, file.ReportKey())
	}
	html, err := s.Report(ctx, file)
	if err != nil {
		return waitOr[page](err)
	}
	return readyPage(html).orLink(ctx, s, file.ReportKey())
}

// waitOr answers [pipeline.ErrWaiting] with a 202, and passes any other error on.
func waitOr[T any](err error) (*answer[T], error) {
	if errors.Is(err, pipeline.ErrWaiting) {
		return wait[T](), nil
	}
	return nil, err
}
