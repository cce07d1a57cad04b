package api

import (
	"context"

	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/internal/ulca"
	"github.com/tula-eval/tula/shared/metrics"
)

const (
	useULCACommand   = "give the message to the command `tula ulca`"
	splitULCAMessage = "send each dataset in a request of its own, or " + useULCACommand
)

// scoreULCA ignores the fields that it does not need, as ULCA's own service does.
func (s *server) scoreULCA(ctx context.Context, in *jsonInput) (*answer[[]ulca.Document], error) {
	message, err := ulca.Parse(in.RawBody)
	if err != nil {
		return nil, err
	}
	for _, dataset := range message.Datasets {
		if len(dataset.Corpus) > maxSegments {
			return nil, problem.Errorf(problem.TooLarge, "a corpus is past the limit of %d pairs in a request; %s", maxSegments, useULCACommand)
		}
		segments := make([]metrics.Segment, len(dataset.Corpus))
		for i, pair := range dataset.Corpus {
			segments[i] = metrics.Segment{References: stringsIn(pair.Reference), Predictions: stringsIn(pair.Prediction)}
		}
		if err := checkWork(segments, useULCACommand); err != nil {
			return nil, err
		}
	}
	documents, err := message.Score(ctx, nil)
	if err != nil {
		return nil, outOfTime(err, splitULCAMessage)
	}
	return encode[[]ulca.Document](documents)
}

// stringsIn returns the texts of a JSON value that is a string or a list. Package
// ulca reports any other value, as an error of that dataset alone.
func stringsIn(value any) (all []string) {
	list, isList := value.([]any)
	if !isList {
		list = []any{value}
	}
	for _, item := range list {
		if text, ok := item.(string); ok {
			all = append(all, text)
		}
	}
	return all
}
