package api

import (
	"context"
	"errors"
	"unicode/utf8"

	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/metrics"
)

// These limits refuse at once a request that would use up its time or memory.
// A request that is within them and still takes too long ends at its deadline.
const (
	maxSegments     = 50_000
	maxNameBytes    = 255 // of a part or a file in a body
	maxSpecs        = 32
	maxSettingBytes = 16 << 10
	maxStoredBytes  = 32 << 20
	// maxCells limits the work on one segment, which the deadline cannot interrupt.
	maxCells = 100_000 * 100_000
	// minTextCost is the least that a text counts as, in characters. Even for a very
	// short text, all the texts on the other side are read once more.
	minTextCost = 1000
)

const useUpload = "upload the predictions as a file, with PUT /v1/benchmarks/{task}/{benchmark}/predictions/{file} or a POST to that path with /upload added"

func checkStored(size int64) error {
	if size > maxStoredBytes {
		return problem.Errorf(problem.TooLarge, "the benchmark's files are over the %d MiB that a request can read; %s", maxStoredBytes>>20, useUpload)
	}
	return nil
}

func checkWork(segments []metrics.Segment, cure string) error {
	characters := func(all []string) (n int64) {
		for _, text := range all {
			n += int64(max(utf8.RuneCountInString(text), minTextCost))
		}
		return n
	}
	for i, segment := range segments {
		if characters(segment.References)*characters(segment.Predictions) > maxCells {
			return problem.Errorf(problem.TooLarge, "segment %d is too long, or has too many references or candidates, for a request; %s", i+1, cure)
		}
	}
	return nil
}

// outOfTime turns a missed deadline into advice, and passes any other error on.
func outOfTime(err error, cure string) error {
	if errors.Is(err, context.DeadlineExceeded) {
		return problem.Errorf(problem.TooLarge, "this is more work than fits in the %.0f seconds of a request; %s", timeLimit.Seconds(), cure)
	}
	return err
}
