package pipeline

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"path"
	"slices"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/cloud/contest"
	"github.com/tula-eval/tula/shared/internal/eval"
	"github.com/tula-eval/tula/shared/internal/render"
)

// leaderboardRounds limits how often one invocation makes a leaderboard.
const leaderboardRounds = 6

// RebuildLeaderboard brings a benchmark's rules and leaderboards up to date. It never
// changes a result, and writes nothing that is already right.
//
// Two keepers may do this at once, and the slower one may write last. So each
// starts again after it writes, until it finds nothing to change.
func (p *Pipeline) RebuildLeaderboard(ctx context.Context, b bucket.Benchmark) error {
	r := &ranking{Pipeline: p, Benchmark: b, rechecked: map[string]bool{}}
	if err := r.loadSaved(ctx); err != nil {
		return err
	}
	for range leaderboardRounds {
		switch wrote, err := r.round(ctx); {
		case errors.Is(err, bucket.ErrMoved):
		case err != nil:
			return err
		case !wrote:
			return errors.Join(r.save(ctx), r.recheckErr)
		}
	}
	// Results keep arriving. SQS delivers the same message again, so its chain does not grow.
	return errors.Join(r.save(ctx), ErrBusy)
}

// ranking is the work of one call of [Pipeline.RebuildLeaderboard].
type ranking struct {
	*Pipeline
	bucket.Benchmark
	saved     savedResults
	previous  *eval.Leaderboard // whose p-values are used again
	rechecked map[string]bool   // the keys that this call has queued
	wroteAll  bool              // the last round deleted nothing, and lost no write
	// recheckErr is returned at the end, so that it does not keep the leaderboard from being written.
	recheckErr error
}

// round makes the leaderboard once, and reports whether that changed the bucket.
func (r *ranking) round(ctx context.Context) (wrote bool, err error) {
	// The public JSON is written last, so that whoever sees it finds the other forms too.
	forms := []bucket.Object{{Key: r.StandingsKey()}, {Key: r.LeaderboardPageKey()}, {Key: r.LeaderboardTableKey()}, {Key: r.LeaderboardKey()}}
	for i, form := range forms {
		if forms[i], err = r.Bucket.Head(ctx, form.Key); err != nil {
			return false, err
		}
	}
	stored, err := r.readRules(ctx, r.Benchmark)
	if err != nil {
		return false, err
	}
	s, err := r.survey(ctx, r.Benchmark)
	if err != nil {
		return false, err
	}
	// A folder that is being filled never stays still. Its next event checks what was written.
	willAskAgain := func(u *upload) bool { return u.hasEventAfter(append(forms, stored.object)) }
	if r.wroteAll && slices.ContainsFunc(s.uploads, willAskAgain) {
		return false, nil
	}
	rules, wroteRules, err := r.keepRules(ctx, stored, s)
	if err == nil {
		wrote, err = r.keepLeaderboard(ctx, forms, s, rules)
	}
	r.wroteAll = err == nil && len(s.uploads) > 0 && len(s.references.files) > 0
	return wrote || wroteRules, err
}

// keepLeaderboard writes the leaderboard's stored forms, unless they are right.
func (r *ranking) keepLeaderboard(ctx context.Context, forms []bucket.Object, s *survey, rules *contest.Rules) (wrote bool, err error) {
	if r.saved.keepOnly(s.uploads); len(s.uploads) == 0 {
		return slices.ContainsFunc(forms, bucket.Object.Exists), r.Bucket.Delete(ctx, forms...)
	}
	inputs := s.fingerprint()
	if !slices.ContainsFunc(forms, func(o bucket.Object) bool { return o.Metadata["inputs"] != inputs }) {
		if many, err := r.manyWait(ctx, s.uploads); many || err != nil {
			return false, err
		}
	}
	whole, err := r.rank(ctx, s, rules)
	if err != nil {
		return false, err
	}
	whole = whole.At(s.lastChange()) // nothing runs at the deadline, so it is closed from the next change on
	public := whole
	if rules.Settings.Blind {
		public = whole.Blinded()
	}
	wroteStandings, err := r.writeForms(ctx, forms[:1], whole, inputs)
	if err == nil {
		wrote, err = r.writeForms(ctx, forms[1:], public, inputs)
	}
	if wrote && err == nil {
		r.Log.InfoContext(ctx, "wrote a leaderboard", LogKey(r.LeaderboardKey()), "task", r.Task, "systems", len(whole.Systems))
	}
	return wrote || wroteStandings, err
}

// writeForms makes each of some objects show a board, in the form that its key's ending names.
func (r *ranking) writeForms(ctx context.Context, forms []bucket.Object, board *eval.Leaderboard, inputs string) (wrote bool, err error) {
	data := board.JSON()
	metadata := map[string]string{"inputs": inputs, "content": digest(data)}
	for _, form := range forms {
		if maps.Equal(form.Metadata, metadata) {
			continue
		}
		var body bytes.Buffer
		contentType := bucket.JSON
		switch path.Ext(form.Key) {
		case ".html":
			contentType, err = bucket.HTML, render.LeaderboardPage(&body, board)
		case ".csv":
			contentType, err = bucket.CSV, render.ExportLeaderboard(&body, render.CSV, board)
		default:
			body.Write(data)
		}
		if wrote = true; err == nil {
			err = r.Bucket.Replace(ctx, form, bucket.Content{Body: body.Bytes(), Type: contentType, Metadata: metadata})
		}
		if err != nil {
			break
		}
	}
	return wrote, err
}
