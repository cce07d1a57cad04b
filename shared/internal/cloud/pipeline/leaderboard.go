package pipeline

import (
	"bytes"
	"context"
	"errors"
	"slices"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/cloud/queue"
	"github.com/tula-eval/tula/shared/internal/eval"
	"github.com/tula-eval/tula/shared/internal/render"
)

// leaderboardRounds limits how often one invocation makes a leaderboard.
const leaderboardRounds = 4

// RebuildLeaderboard brings a benchmark's leaderboard up to date with the stored
// results and rows. It never changes a result, and writes nothing that is already right.
//
// Two keepers may do this at once, and the slower one may write last. So each
// starts again after it writes, until it finds nothing to change.
func (p *Pipeline) RebuildLeaderboard(ctx context.Context, b bucket.Benchmark) error {
	r := &ranking{Pipeline: p, Benchmark: b, rechecked: map[string]bool{}}
	if err := r.loadSaved(ctx); err != nil {
		return err
	}
	for range leaderboardRounds {
		if wrote, err := r.round(ctx); err != nil {
			return err
		} else if !wrote {
			return r.save(ctx)
		}
	}
	// Results keep arriving. That is ordinary, so it must not use up the message's retries.
	if err := r.save(ctx); err != nil {
		return err
	}
	return p.Leaderboards.Send(ctx, queue.ForLeaderboard(b))
}

// ranking is the work of one call of [Pipeline.RebuildLeaderboard].
type ranking struct {
	*Pipeline
	bucket.Benchmark
	saved     savedResults
	previous  *eval.Leaderboard // whose p-values are used again
	rechecked map[string]bool   // the keys that this call has queued
}

// round makes the leaderboard once, and reports whether that changed the bucket.
func (r *ranking) round(ctx context.Context) (wrote bool, err error) {
	uploads, err := r.survey(ctx)
	if err != nil {
		return false, err
	}
	// The JSON is written last, so that whoever sees it finds the other forms too.
	stored := make([]bucket.Object, 3)
	for i, key := range []string{r.LeaderboardPageKey(), r.LeaderboardTableKey(), r.LeaderboardKey()} {
		if stored[i], err = r.Bucket.Head(ctx, key); err != nil {
			return false, err
		}
	}
	if len(uploads) == 0 {
		r.saved.keepOnly(nil)
		return slices.ContainsFunc(stored, bucket.Object.Exists), r.Bucket.Delete(ctx, stored...)
	}
	allHave := func(key, value string) bool {
		return !slices.ContainsFunc(stored, func(o bucket.Object) bool { return o.Metadata[key] != value })
	}
	inputs := fingerprintAll(uploads)
	if allHave("inputs", inputs) {
		if many, err := r.manyWait(ctx, uploads); many || err != nil {
			return false, err
		}
	}
	board, err := r.rank(ctx, uploads)
	if err != nil {
		return false, err
	}
	data := board.JSON()
	content := digest(data)
	if allHave("inputs", inputs) && allHave("content", content) {
		return false, nil
	}
	return true, r.write(ctx, board, data, map[string]string{"inputs": inputs, "content": content})
}

// rank ranks the uploads that have a current result, and lists the others as waiting.
func (r *ranking) rank(ctx context.Context, uploads []*upload) (*eval.Leaderboard, error) {
	results, err := r.readResults(ctx, uploads)
	if err == nil {
		err = r.recheckOutdated(ctx, uploads, results)
	}
	if err == nil && r.previous == nil {
		err = r.readPrevious(ctx)
	}
	if err != nil {
		return nil, err
	}
	entries := make([]eval.Entry, len(uploads))
	for i, u := range uploads {
		entries[i] = eval.Entry{System: u.System(), Team: u.Team, Submitted: u.predictions.LastModified, Result: results[i]}
		entries[i].Rows = func() ([]eval.Column, error) { return r.readRows(ctx, u, results[i].Primary) }
	}
	r.previous, err = eval.Ranking{Task: r.Task, Benchmark: r.Name, Previous: r.previous}.Rank(ctx, entries)
	return r.previous, err
}

func (r *ranking) readPrevious(ctx context.Context) error {
	_, data, err := r.Bucket.Read(ctx, r.LeaderboardKey())
	if err != nil && !errors.Is(err, bucket.ErrMissing) {
		return err
	}
	r.previous, _ = eval.ParseLeaderboard(data) // without it, every test is run again
	return nil
}

// readRows returns no rows if they are missing, damaged or made from other inputs.
// That system is then listed as waiting, and does not hold up the others.
func (r *ranking) readRows(ctx context.Context, u *upload, spec string) ([]eval.Column, error) {
	object, data, err := r.Bucket.Read(ctx, u.RowsKey())
	if err != nil && !errors.Is(err, bucket.ErrMissing) {
		return nil, err
	}
	if !u.mayRank(readStamp(object.Metadata)) {
		return nil, nil
	}
	columns, err := eval.ReadRows(bytes.NewReader(data), spec)
	if errors.Is(err, eval.ErrBadRows) {
		return nil, nil
	}
	return columns, err
}

func (r *ranking) write(ctx context.Context, board *eval.Leaderboard, data []byte, metadata map[string]string) error {
	var page, table bytes.Buffer
	err := errors.Join(render.LeaderboardPage(&page, board), render.ExportLeaderboard(&table, render.CSV, board))
	put := func(key string, body []byte, contentType string) {
		if err == nil {
			err = r.Bucket.Put(ctx, key, bucket.Content{Body: body, Type: contentType, Metadata: metadata})
		}
	}
	put(r.LeaderboardPageKey(), page.Bytes(), bucket.HTML)
	put(r.LeaderboardTableKey(), table.Bytes(), bucket.CSV)
	put(r.LeaderboardKey(), data, bucket.JSON)
	if err == nil {
		r.Log.InfoContext(ctx, "wrote a leaderboard", LogKey(r.LeaderboardKey()), "task", r.Task, "systems", len(board.Systems))
	}
	return err
}
