package pipeline

import (
	"context"
	"errors"
	"strings"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/cloud/queue"
)

// maxRounds limits how often one invocation starts again because an object changed.
const maxRounds = 12

// A corrector writes the result of an upload that exists, unless it is right.
type corrector func(*upload) (wrote bool, err error)

// reconcile inspects a key and corrects what is stored for it. Any write may come
// too late, so it starts again until a round writes nothing.
func (p *Pipeline) reconcile(ctx context.Context, key string, correct corrector) error {
	if note, ok := bucket.ParseNote(key); ok {
		return p.takeNote(ctx, key, note, correct)
	}
	if !p.accepts(ctx, key) {
		return nil
	}
	var before *upload
	for range maxRounds {
		u, err := p.inspect(ctx, key)
		if err != nil {
			return err
		}
		// A folder that is being filled never stays still. So the result of the last round
		// is published as it is, and the rest is left to the newer file's event.
		if before != nil && u.overtakes(before) {
			if u.predictions, u.folder = before.predictions, before.folder; !u.current() {
				return nil
			}
		}
		before = u
		switch wrote, err := p.correctAll(ctx, u, correct); {
		case errors.Is(err, bucket.ErrMoved):
		case err != nil:
			return err
		case !wrote:
			return p.requestLeaderboard(ctx, u)
		}
	}
	return ErrBusy
}

// correctAll corrects an upload's outputs and its team's slots. A file has its slot
// before it is scored, and a deleted file loses its result before its slot. A stale
// view goes before the scoring starts, and the next round publishes the new result.
func (p *Pipeline) correctAll(ctx context.Context, u *upload, correct corrector) (wrote bool, err error) {
	deleted := !u.predictions.Exists()
	if deleted && !u.consistent() {
		return true, p.Bucket.Delete(ctx, u.outputs()...)
	}
	wroteSlots, err := p.saveSlots(ctx, u.slots)
	if err != nil || deleted {
		return wroteSlots, err
	}
	wroteView, err := p.publish(ctx, u)
	if err == nil {
		wrote, err = correct(u)
	}
	return wrote || wroteSlots || wroteView, err
}

// takeNote acts on a submitter's note. It answers an ask by deleting it, once no stale
// view is left. A file that has no view yet is being scored for its own event.
func (p *Pipeline) takeNote(ctx context.Context, key string, note bucket.Note, correct corrector) error {
	if note.Kind == bucket.PrimaryNote {
		return p.Leaderboards.Send(ctx, queue.ForLeaderboard(note.Benchmark))
	}
	ask, err := p.Bucket.Head(ctx, key)
	if err != nil || !ask.Exists() {
		return err
	}
	u, err := p.inspect(ctx, note.PredictionsKey())
	if err == nil && u.view.Exists() && !u.published() {
		err = p.reconcile(ctx, note.PredictionsKey(), correct)
	}
	if err != nil {
		return err
	}
	return p.Bucket.Delete(ctx, ask)
}

// accepts reports whether a key is an upload that can be given a result.
func (p *Pipeline) accepts(ctx context.Context, key string) bool {
	if !strings.HasPrefix(key, bucket.Predictions) && !strings.HasPrefix(key, bucket.Outputs) || bucket.Ignored(key) {
		return false
	}
	if !fitsResult(key) {
		p.Log.ErrorContext(ctx, "the key is too long for S3 to hold its result; shorten the file's name", LogKey(key))
	}
	return fitsResult(key)
}

func fitsResult(key string) bool { return len(bucket.ResultKey(key)) <= bucket.MaxKeyBytes }

// requestLeaderboard asks the keeper to bring the upload's leaderboard up to date.
func (p *Pipeline) requestLeaderboard(ctx context.Context, u *upload) error {
	if u.misplaced {
		return nil
	}
	return p.Leaderboards.Send(ctx, queue.ForLeaderboard(u.Benchmark))
}
