package submit

import (
	"context"

	"github.com/tula-eval/tula/shared/internal/eval"
	"github.com/tula-eval/tula/shared/internal/input/benchmark"
)

// Check finds the mistakes that show without the references: a file that cannot be
// parsed, and a file without ids whose number of rows is not the leaderboard's. An
// empty leaderboard gives no number to check.
func Check(ctx context.Context, taskName string, file File, board *eval.Leaderboard) error {
	outline := benchmark.Outline{Task: taskName}
	if board.Parts != nil {
		outline.Segments = map[string]int{}
		for name, part := range board.Parts {
			outline.Segments[name] = part.Segments
		}
	} else if board.Segments > 0 {
		outline.Segments = map[string]int{"": board.Segments}
	}
	return outline.Check(ctx, file.input())
}
