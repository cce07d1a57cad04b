package pipeline

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/cloud/queue"
	"github.com/tula-eval/tula/shared/internal/eval"
)

// This file finds out which of a benchmark's systems a leaderboard may rank.

// survey inspects all of a benchmark's uploads with a few listings. A listing has
// no object metadata, so the uploads have no stamps yet.
func (r *ranking) survey(ctx context.Context) ([]*upload, error) {
	results, err := r.Bucket.ListDeep(ctx, r.Folder(bucket.Results))
	if err != nil {
		return nil, err
	}
	uploads, err := r.listUploads(ctx, r.Benchmark)
	if err != nil || len(uploads) == 0 {
		return nil, err
	}
	references, err := r.listReferences(ctx, r.Benchmark)
	if err != nil {
		return nil, err
	}
	teams, err := r.surveySlots(ctx, uploads, int(references.settings.MaxSubmissions))
	if err != nil {
		return nil, err
	}
	byKey := make(map[string]bucket.Object, len(results))
	for _, result := range results {
		byKey[result.Key] = result
	}
	for _, u := range uploads {
		u.result, u.references = byKey[u.ResultKey()], references
		u.barred = bar(references.settings, u.Submission, u.predictions, teams[u.Team])
	}
	return uploads, nil
}

// surveySlots works out who holds each team's slots. It reads the stored list only
// for a team that is over the limit, because otherwise every file has a slot.
func (r *ranking) surveySlots(ctx context.Context, uploads []*upload, limit int) (map[string]slots, error) {
	files := map[string][]bucket.Object{}
	for _, u := range uploads {
		if u.Team != "" && limit > 0 {
			files[u.Team] = append(files[u.Team], u.predictions)
		}
	}
	teams := map[string]slots{}
	for _, team := range slices.Sorted(maps.Keys(files)) {
		var s slots
		if len(files[team]) > limit {
			var err error
			if s, err = r.readSlots(ctx, r.Benchmark, team); err != nil {
				return nil, err
			}
		}
		s.assign(files[team], limit)
		teams[team] = s
	}
	return teams, nil
}

// fingerprintAll identifies what all the uploads' results must be made from.
func fingerprintAll(uploads []*upload) string {
	var lines strings.Builder
	for _, u := range uploads {
		fmt.Fprintf(&lines, "%q %d %v\n", u.System(), u.predictions.LastModified.Unix(), u.basis())
	}
	return digest(eval.Version + lines.String())
}

// mayRank reports whether a result or rows with this stamp may be ranked. Scores of
// two versions of Tula are never ranked together.
func (u *upload) mayRank(s stamp) bool { return s.basis == u.basis() && s.sameVersion() }

// barChanged reports whether a file has gained or lost its slot since its result was written.
func (u *upload) barChanged(s stamp) bool {
	now := u.basis()
	return s.inputs == now.inputs && s.barred != now.barred
}

// mostWaiting is how many systems may be waiting when a leaderboard is written for
// a new result alone.
const mostWaiting = 10

// manyWait reports whether more than [mostWaiting] systems are being scored. Each
// will ask for the leaderboard when it is done. So after a change of references
// the leaderboard is written a few times, and not once for every few systems.
func (r *ranking) manyWait(ctx context.Context, uploads []*upload) (bool, error) {
	unread := slices.DeleteFunc(slices.Clone(uploads), func(u *upload) bool { return r.saved.find(u) != nil })
	// The oldest results are the likeliest to be stale.
	slices.SortStableFunc(unread, func(a, b *upload) int { return a.result.LastModified.Compare(b.result.LastModified) })
	waiting := 0
	for i := 0; waiting <= mostWaiting && waiting+len(unread)-i > mostWaiting && i-waiting <= mostWaiting; i++ {
		u, result := unread[i], unread[i].result
		if result.Exists() {
			var err error
			if result, err = r.Bucket.Head(ctx, result.Key); err != nil {
				return false, err
			}
		}
		if s := readStamp(result.Metadata); !u.mayRank(s) && !u.barChanged(s) {
			waiting++
		}
	}
	return waiting > mostWaiting, nil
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
		if u.result, u.stamp = object, readStamp(object.Metadata); u.mayRank(u.stamp) {
			results[i], _ = eval.ParseResult(data) // a damaged result waits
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
	r.saved.keepOnly(uploads)
	return results, nil
}

// recheckOutdated queues the stale results that no event will bring up to date.
// These were made by another version of Tula, or before a slot changed hands.
func (r *ranking) recheckOutdated(ctx context.Context, uploads []*upload, results []*eval.Result) error {
	var messages []queue.Message
	for i, u := range uploads {
		key := u.predictions.Key
		if results[i] == nil && u.result.Exists() && (!u.stamp.sameVersion() || u.barChanged(u.stamp)) && !r.rechecked[key] {
			messages, r.rechecked[key] = append(messages, queue.ForRecheck(key)), true
		}
	}
	return r.Rechecks[r.Task].Send(ctx, messages...)
}
