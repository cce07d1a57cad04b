package contest

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/eval"
	"github.com/tula-eval/tula/shared/internal/problem"
)

// ErrWaiting means that an upload exists, but what was asked for is not ready yet.
var ErrWaiting = errors.New("the upload has not been scored yet")

// The metadata of an object under results/ that says which inputs it is for.
const (
	UploadMetadata     = "upload"     // the upload's [bucket.Object.Version]
	ReferencesMetadata = "references" // see [Rules.References]
)

// Desk acts on a bucket with no more than the rights of TeamPolicy.
type Desk struct{ Bucket bucket.Bucket }

// read returns no object for a missing key. S3 answers 403 for one to a caller who
// may not list the whole bucket.
func (d Desk) read(ctx context.Context, key string) (bucket.Object, []byte, error) {
	object, data, err := d.Bucket.Read(ctx, key)
	if errors.Is(err, bucket.ErrMissing) || bucket.Unreadable(err) {
		return bucket.Object{}, nil, nil
	}
	return object, data, err
}

// Benchmarks lists the benchmarks that have rules, in the order of their keys.
func (d Desk) Benchmarks(ctx context.Context) (all []bucket.Benchmark, err error) {
	files, err := d.Bucket.ListDeep(ctx, bucket.Rules)
	for _, file := range files {
		if b, ok := bucket.OfLeaderboard(file.Key); ok {
			all = append(all, b)
		}
	}
	return all, err
}

// Rules returns a benchmark's rules, or a [problem.NotFound].
func (d Desk) Rules(ctx context.Context, b bucket.Benchmark) (*Rules, error) {
	object, data, err := d.read(ctx, b.RulesKey())
	if err != nil {
		return nil, err
	}
	if !object.Exists() {
		return nil, problem.Errorf(problem.NotFound, "there is no %s benchmark named %s; check the spelling", b.Task, problem.Quote(b.Name, problem.Own))
	}
	return ParseRules(data)
}

// Leaderboard returns the published leaderboard, or an empty one if there is none yet.
func (d Desk) Leaderboard(ctx context.Context, b bucket.Benchmark) (*eval.Leaderboard, error) {
	object, data, err := d.read(ctx, b.LeaderboardKey())
	if err != nil {
		return nil, err
	}
	if !object.Exists() {
		return eval.Rank(ctx, b.Task, b.Name, nil)
	}
	return eval.ParseLeaderboard(data)
}

// Ask makes [Desk.Result] wait until Tula has compared a file's result with the
// references. A team cannot do that itself, because it may not list them.
func (d Desk) Ask(ctx context.Context, s bucket.Submission) error {
	return d.leave(ctx, bucket.Note{Submission: s, Kind: bucket.AskNote}, time.Now())
}

func (d Desk) leave(ctx context.Context, note bucket.Note, now time.Time) error {
	err := d.Bucket.Create(ctx, note.Key(now), bucket.Content{Type: bucket.Binary})
	if errors.Is(err, bucket.ErrExists) { // the SDK's retry met its own first try
		return nil
	}
	return err
}

// Result returns a file's published result, which may still be running, and its JSON.
// It returns [ErrWaiting] while there is none for these bytes and the references of the
// stored rules, or while an [Desk.Ask] is open. A file that was not uploaded is a [problem.NotFound].
func (d Desk) Result(ctx context.Context, s bucket.Submission) (*eval.Result, []byte, error) {
	key := s.PredictionsKey()
	listing, err := d.Bucket.List(ctx, key[:len(key)-len(s.File)])
	if err != nil {
		return nil, nil, err
	}
	i := slices.IndexFunc(listing.Files, func(file bucket.Object) bool { return file.Key == key })
	if i < 0 {
		return nil, nil, NotUploaded(s)
	}
	rules, err := d.Rules(ctx, s.Benchmark)
	if err != nil && problem.As(err) == nil { // without references there are no rules, and the result says so
		return nil, nil, err
	}
	return d.resultOf(ctx, rules, listing.Files[i], listing.Notes)
}

// NotUploaded is the error for a system that is not in the bucket.
func NotUploaded(s bucket.Submission) error {
	return problem.Errorf(problem.NotFound, "%q has not been uploaded; upload it, or check the spelling", s.PredictionsKey())
}

// resultOf must be given notes that were listed before it is called. Tula withdraws
// a stale result first, and only then deletes the note that asked about it.
func (d Desk) resultOf(ctx context.Context, rules *Rules, file bucket.Object, notes []bucket.Object) (*eval.Result, []byte, error) {
	for _, object := range notes {
		if note, _ := bucket.ParseNote(object.Key); note.Kind == bucket.AskNote && note.PredictionsKey() == file.Key {
			return nil, nil, ErrWaiting
		}
	}
	object, data, err := d.read(ctx, bucket.ResultKey(file.Key))
	if err != nil {
		return nil, nil, err
	}
	if object.Metadata[UploadMetadata] != file.Version() || rules != nil && object.Metadata[ReferencesMetadata] != rules.References {
		return nil, nil, ErrWaiting
	}
	result, err := eval.ParseResult(data)
	return result, data, err
}

// MarkPrimary makes a file the one that is ranked for its team.
func (d Desk) MarkPrimary(ctx context.Context, s bucket.Submission, now time.Time) error {
	rules, err := d.Rules(ctx, s.Benchmark)
	if err != nil {
		return err
	}
	if isLate(rules.Settings, now) {
		return errClosed(rules.Settings)
	}
	result, _, err := d.Result(ctx, s)
	if err != nil && !errors.Is(err, ErrWaiting) {
		return err
	}
	if !MayBePrimary(result) {
		return problem.Errorf(problem.BadRequest, "%s was not accepted, so it cannot be the primary file; choose another", problem.Quote(s.File, problem.Own))
	}
	return d.leave(ctx, bucket.Note{Submission: s, Kind: bucket.PrimaryNote}, now)
}
