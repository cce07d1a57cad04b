package api

import (
	"bytes"
	"context"
	"slices"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/eval"
	"github.com/tula-eval/tula/shared/internal/render"
)

type compareInput struct {
	BenchmarkPath
	Baseline string   `query:"baseline" required:"true" example:"system-a.txt" doc:"The file that the others are tested against. A team's is team/file"`
	Systems  []string `query:"system,explode" required:"true" nullable:"false" minItems:"1" maxItems:"20" example:"system-b.txt" doc:"A file to test; repeat it for more"`
}

func (s *server) compare(ctx context.Context, in *compareInput) (*answer[eval.Comparison], error) {
	const cure = "compare fewer systems at once, or use `tula compare`"
	systems, running, err := in.evaluations(ctx, s.Evaluation, slices.Concat([]string{in.Baseline}, in.Systems))
	if err != nil {
		return waitOr[eval.Comparison](outOfTime(err, cure))
	}
	comparison, err := eval.Compare(ctx, systems...)
	switch {
	case running && comparison == nil: // the pending score may be the only one that they will share
		return wait[eval.Comparison](), nil
	case err != nil:
		return nil, outOfTime(err, cure)
	case running:
		return ready[eval.Comparison](comparison.JSON()).unfinished(), nil
	}
	return ready[eval.Comparison](comparison.JSON()), nil
}

type diffInput struct {
	BenchmarkPath
	Baseline string `query:"baseline" required:"true" example:"system-a.txt" doc:"The first file. A team's is team/file"`
	System   string `query:"system" required:"true" example:"system-b.txt" doc:"The file to compare it with"`
}

// getDiff makes the comparison page on each request, because the bucket cannot
// store one for every pair of systems.
func (s *server) getDiff(ctx context.Context, in *diffInput) (*answer[page], error) {
	const cure = "download the files, and use `tula compare --diff`"
	systems, running, err := in.evaluations(ctx, s.EvaluationWithText, []string{in.Baseline, in.System})
	if err != nil {
		return waitOr[page](outOfTime(err, cure))
	}
	if running {
		return wait[page](), nil
	}
	var html bytes.Buffer
	if err := render.ComparisonPage(ctx, &html, systems[0], systems[1]); err != nil {
		return nil, outOfTime(err, cure)
	}
	return readyPage(html.Bytes()), nil
}

type evaluationReader = func(context.Context, bucket.Submission) (*eval.Evaluation, error)

// evaluations reads the named systems, and reports whether any still waits for a neural metric.
func (p BenchmarkPath) evaluations(ctx context.Context, read evaluationReader, names []string) (all []*eval.Evaluation, running bool, err error) {
	for _, name := range names {
		file, err := p.system(name)
		if err != nil {
			return nil, false, err
		}
		e, err := read(ctx, file)
		if err != nil {
			return nil, false, err
		}
		all, running = append(all, e), running || e.Result.Status == eval.Running
	}
	return all, running, nil
}
