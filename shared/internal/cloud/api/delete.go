package api

import (
	"context"
	"net/http"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
)

// nothing is the body of a 204.
type nothing struct{}

func deleted(err error) (*answer[nothing], error) {
	return &answer[nothing]{Status: http.StatusNoContent}, err
}

func (s *server) deletePredictions(ctx context.Context, file bucket.Submission) (*answer[nothing], error) {
	return deleted(s.DeletePredictions(ctx, file))
}

func (s *server) deleteReferences(ctx context.Context, file referenceFile) (*answer[nothing], error) {
	return deleted(s.DeleteReference(ctx, file.Benchmark, file.path))
}

func (s *server) deleteBenchmark(ctx context.Context, in *BenchmarkPath) (*answer[nothing], error) {
	b, err := in.benchmark()
	if err == nil {
		err = s.DeleteBenchmark(ctx, b)
	}
	return deleted(outOfTime(err, "some files are deleted; send the request again for the others"))
}
