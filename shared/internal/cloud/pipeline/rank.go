package pipeline

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/cloud/contest"
	"github.com/tula-eval/tula/shared/internal/cloud/queue"
	"github.com/tula-eval/tula/shared/internal/eval"
)

// rank ranks the uploads that have a current result, and lists the others as waiting.
func (r *ranking) rank(ctx context.Context, s *survey, rules *contest.Rules) (*eval.Leaderboard, error) {
	results, err := r.readResults(ctx, s.uploads)
	if err == nil && r.previous == nil {
		err = r.readPrevious(ctx)
	}
	if err != nil {
		return nil, err
	}
	r.recheckOutdated(ctx, s.uploads)
	primaries := s.primaries(results)
	entries := make([]eval.Entry, len(s.uploads))
	for i, u := range s.uploads {
		entries[i] = eval.Entry{
			System: u.System(), Team: u.Team, Submitted: u.predictions.LastModified, Primary: primaries[u.Team] == u.predictions.Key,
			Result: results[i], Rows: func() ([]eval.Column, error) { return r.readRows(ctx, u, results[i].Primary) },
		}
	}
	ranking := eval.Ranking{Task: r.Task, Benchmark: r.Name, Rules: rules.Shown(), PrimaryOnly: rules.WasBlind, Previous: r.previous}
	r.previous, err = ranking.Rank(ctx, entries)
	return r.previous, err
}

// mayRank reports whether a result or rows with this stamp may be ranked. Scores of
// two versions of Tula are never ranked together.
func (u *upload) mayRank(s stamp) bool { return s.basis == u.basis() && s.sameVersion() }

// outdated reports whether a result with this stamp is stale, and no event will bring it
// up to date. Another version of Tula made it, or its file has since gained or lost a slot.
func (u *upload) outdated(s stamp) bool {
	if s == (stamp{}) { // there is no result, or it has not been read
		return false
	}
	now := u.basis()
	return !s.sameVersion() || s.inputs == now.inputs && s.barred != now.barred
}

// mostWaiting is how many systems may be waiting when a leaderboard is written for
// a new result alone.
const mostWaiting = 10

// manyWait reports whether more than [mostWaiting] systems are being scored. Each
// will ask for the leaderboard when it is done. So after a change of references
// the leaderboard is written a few times, and not once for every few systems.
func (r *ranking) manyWait(ctx context.Context, uploads []*upload) (bool, error) {
	unread := slices.DeleteFunc(slices.Clone(uploads), func(u *upload) bool { return r.saved.find(u) != nil })
	if len(unread) <= mostWaiting {
		return false, nil
	}
	// The oldest results are the likeliest to be stale, so only they are looked at.
	slices.SortStableFunc(unread, func(a, b *upload) int { return a.result.LastModified.Compare(b.result.LastModified) })
	for _, u := range unread[:mostWaiting+1] {
		if !u.result.Exists() {
			continue
		}
		result, err := r.Bucket.Head(ctx, u.result.Key)
		if s := readStamp(result.Metadata); err != nil || u.mayRank(s) || u.outdated(s) {
			return false, err
		}
	}
	return true, nil
}

// readResults returns each upload's result, or nil if it may not be ranked. It
// downloads only those that are not saved, and gives those uploads their stamps.
func (r *ranking) readResults(ctx context.Context, uploads []*upload) ([]*eval.Result, error) {
	results := make([]*eval.Result, len(uploads))
	err := r.each(ctx, len(uploads), func(ctx context.Context, i int) error {
		u := uploads[i]
		if results[i] = r.saved.find(u); results[i] != nil || !u.result.Exists() {
			return nil
		}
		object, data, err := r.Bucket.Read(ctx, u.result.Key)
		if err != nil && !errors.Is(err, bucket.ErrMissing) {
			return err
		}
		// A result that is newer than the listing is also newer than the rules, which may
		// since have become blind. It waits for the message that its function sends.
		if object.ETag != u.result.ETag {
			return nil
		}
		if u.stamp = readStamp(object.Metadata); u.mayRank(u.stamp) {
			// A leaderboard holds hashes of its results, against which a team could test a guess at a hidden word.
			results[i], _ = forSubmitter(data) // a damaged result waits
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	for i, result := range results {
		if result != nil {
			r.saved.add(uploads[i], result)
		}
	}
	return results, nil
}

// recheckOutdated queues each outdated result once.
func (r *ranking) recheckOutdated(ctx context.Context, uploads []*upload) {
	var messages []queue.Message
	for _, u := range uploads {
		if key := u.predictions.Key; u.outdated(u.stamp) && !r.rechecked[key] {
			messages, r.rechecked[key] = append(messages, queue.ForRecheck(key)), true
		}
	}
	r.recheckErr = cmp.Or(r.recheckErr, r.Rechecks[r.Task].Send(ctx, messages...))
}

func (r *ranking) readPrevious(ctx context.Context) error {
	_, data, err := r.Bucket.Read(ctx, r.StandingsKey())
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
