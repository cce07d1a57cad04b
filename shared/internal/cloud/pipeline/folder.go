package pipeline

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/cloud/queue"
	"github.com/tula-eval/tula/shared/internal/input"
	"github.com/tula-eval/tula/shared/internal/input/benchmark"
	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/internal/settings"
)

// endMark is the name of the file with which a sender says that no more files will come.
const endMark = "_SUCCESS"

// folder is a system's files under outputs/.
type folder struct {
	members []bucket.Object
	ended   bool
	// clashes says that a file under predictions/ has the same name.
	clashes bool
}

// setFolder makes u.predictions stand for the files of the system's folder, if it has
// any. It then has the newest file's time, and an ETag that changes with any of them.
func (u *upload) setFolder(files []bucket.Object) {
	f, whole := &folder{clashes: u.predictions.Exists()}, u.predictions
	var versions strings.Builder
	for _, file := range files {
		switch name := strings.TrimPrefix(file.Key, u.OutputsFolder()); {
		case name == endMark:
			f.ended = true
		case input.Skipped(name):
			continue
		default:
			f.members = append(f.members, file)
		}
		versions.WriteString(versionLine(file.Key, file))
		whole.LastModified = later(whole.LastModified, file.LastModified)
	}
	if f.members != nil {
		whole.ETag = digest(whole.Version() + versions.String())
		u.predictions, u.folder = whole, f
	}
}

// hasEventAfter reports whether the event of one of a folder's files will be delivered after
// some objects were written. Those events are delayed by at least a second. That of a file
// under predictions/ is not, so its time promises nothing.
func (u *upload) hasEventAfter(written []bucket.Object) bool {
	return u.folder != nil && !u.folder.clashes &&
		!slices.ContainsFunc(written, func(o bucket.Object) bool { return o.LastModified.After(u.predictions.LastModified) })
}

// overtakes reports whether a folder has changed since an earlier look, and will be checked again for that.
func (u *upload) overtakes(before *upload) bool {
	changed := before.folder != nil && u.predictions.ETag != before.predictions.ETag
	return changed && u.result.Exists() && !u.current() && u.hasEventAfter(u.outputs())
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

// openFolder returns a system's folder as one input, once its files have all come.
// Until then it opens none of them, so each file is downloaded about once.
func (p *Pipeline) openFolder(ctx context.Context, u *upload, b *benchmark.Benchmark) (input.File, error) {
	whole := input.File{Name: u.File}
	for _, member := range u.folder.members {
		whole.Members = append(whole.Members, p.file(ctx, strings.TrimPrefix(member.Key, u.OutputsFolder()), member))
	}
	if u.folder.ended {
		return whole, nil
	}
	have, want, err := b.Arrived(ctx, whole)
	if err == nil && have < want {
		err = problem.Errorf(problem.Incomplete,
			"%d of the %d files have come to %q, and the system is scored when the rest do; each must be named for its reference. If no more will come, upload an empty file named %s there",
			have, want, u.OutputsFolder(), endMark)
	}
	return whole, err
}

// withFolderHint adds to the errors that the files of a folder get if it is copied under
// predictions/, where it is read as a team. A benchmark with rules for teams has real ones.
func (u *upload) withFolderHint(cause *problem.Error) *problem.Error {
	s := u.references.settings
	hasRules := slices.ContainsFunc(settings.All(), func(row settings.Setting) bool { return row.Is(settings.Rule) && row.IsSet(s) })
	if u.Team == "" || hasRules || cause.Code != problem.SegmentMismatch && cause.Code != problem.TooManySubmissions {
		return cause
	}
	return problem.Errorf(cause.Code, "%s. If %q is one system's folder, and not a team, it belongs in %q", cause, u.Team, u.Folder(bucket.Outputs))
}

// Change is an S3 event for one key.
type Change struct {
	Key string
	At  time.Time
}

// progressEvery is how often a result's count of files is renewed while more keep coming.
const progressEvery = 30 * time.Second

// FolderChanged queues a system to be checked again after some changes to its folder.
// If a newer file has come since, it leaves that to the newer file's event. The events
// are delivered with a delay, so a stream of files is scored when it pauses.
func (p *Pipeline) FolderChanged(ctx context.Context, s bucket.Submission, changes []Change) error {
	if !p.accepts(ctx, s.PredictionsKey()) {
		return nil
	}
	files, err := p.Bucket.ListDeep(ctx, s.OutputsFolder())
	if err != nil {
		return err
	}
	var last time.Time
	changed := map[string]bool{}
	for _, change := range changes {
		last, changed[change.Key] = later(last, change.At), true
	}
	for _, file := range files {
		if changed[file.Key] { // its time may be a little after its event's, by another clock
			last = later(last, file.LastModified)
		}
	}
	if slices.ContainsFunc(files, func(file bucket.Object) bool { return file.LastModified.After(last) }) {
		result, err := p.Bucket.Head(ctx, s.ScoresKey())
		if countIsFresh := last.Sub(result.LastModified) < progressEvery; err != nil || countIsFresh || readStamp(result.Metadata).hasScores() {
			return err
		}
	}
	return p.Rechecks[s.Task].Send(ctx, queue.ForRecheck(s.PredictionsKey()))
}
