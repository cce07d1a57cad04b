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
	return s.resultFor(ctx, file, problem.Submitter)
}

func (s *server) getScores(ctx context.Context, file bucket.Submission) (*answer[eval.Result], error) {
	if err := checkUnambiguous(file, file.ScoresKey()); err != nil {
		return nil, err
	}
	return s.resultFor(ctx, file, problem.Maintainer)
}

func (s *server) resultFor(ctx context.Context, file bucket.Submission, reader problem.Reader) (*answer[eval.Result], error) {
	stored, err := s.Result(ctx, file, reader)
	if err != nil {
		return waitOr[eval.Result](err)
	}
	return s.showResult(ctx, stored.Result, stored.Key)
}

func (s *server) showResult(ctx context.Context, result *eval.Result, key string) (*answer[eval.Result], error) {
	switch out := ready[eval.Result](result.JSON()); {
	case result.Status != eval.Running:
		return out.orLink(ctx, s, key)
	case len(out.Body) > maxBody: // a redirect would end in a 200, which clients take as final
		return wait[eval.Result](), nil
	default:
		return out.unfinished(), nil
	}
}

// checkUnambiguous refuses a maintainers' path for a file if it ends like a submitters' path.
func checkUnambiguous(file bucket.Submission, key string) error {
	switch {
	case file.File == "leaderboard" || file.File == "compare":
		return ambiguousToIAM(file.File, key)
	case file.Team == "results":
		return ambiguousToIAM(file.Team, key)
	}
	return nil
}

func (s *server) getReport(ctx context.Context, file bucket.Submission) (*answer[page], error) {
	if err := checkUnambiguous(file, file.ReportKey()); err != nil {
		return nil, err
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
