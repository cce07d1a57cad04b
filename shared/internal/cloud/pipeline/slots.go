package pipeline

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/cloud/transient"
	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/internal/settings"
)

// slotsFormat numbers the layout of a [slotList].
const slotsFormat = 2

// slotList is the stored list of a team's files that have taken a slot, in the
// order in which they did. With a limit of N, the first N may be scored. The list
// is not cut when the limit is lowered, so a file's place in it can only improve.
type slotList struct {
	Format int `json:"format"`
	// Revision makes every write change the object's ETag.
	Revision int    `json:"revision"`
	Files    []slot `json:"files"`
}

// slot belongs to a file's name, so a file that is replaced keeps it. The ETag and
// the time make each new upload write the list. That makes the conditional write
// fail for a slow function which still believes that the file is deleted.
type slot struct {
	File     string    `json:"file"`
	ETag     string    `json:"etag"`
	Uploaded time.Time `json:"uploaded"`
}

// slots is a team's list as it is stored, and as it should be.
type slots struct {
	object bucket.Object
	stored slotList
	wanted []slot
}

func (p *Pipeline) readSlots(ctx context.Context, b bucket.Benchmark, team string) (s slots, err error) {
	var data []byte
	if s.object, data, err = p.Bucket.Read(ctx, b.SlotsKey(team)); errors.Is(err, bucket.ErrMissing) {
		return s, nil
	}
	// A list that started again from nothing could give a slot twice.
	if err == nil && (json.Unmarshal(data, &s.stored) != nil || s.stored.Format != slotsFormat) {
		err = &transient.Call{Operation: "pipeline", Reason: "a team's file under slots/ is damaged or of a later format; restore or delete it"}
	}
	return s, err
}

// inspectSlots sets u.slots and returns the team's files. It reads the list before
// the files, so that a conditional write cannot undo what a later listing showed.
func (p *Pipeline) inspectSlots(ctx context.Context, u *upload) (files []bucket.Object, err error) {
	if u.slots, err = p.readSlots(ctx, u.Benchmark, u.Team); err != nil {
		return nil, err
	}
	listing, err := p.Bucket.List(ctx, u.Folder(bucket.Predictions)+u.Team+"/")
	files = slices.DeleteFunc(listing.Files, func(o bucket.Object) bool { return !fitsResult(o.Key) })
	u.slots.assign(files, int(u.references.settings.MaxSubmissions))
	return files, err
}

// assign works out s.wanted from a team's files, which are in name order. Deleted
// files lose their slots, and the oldest of the other files take the free ones.
func (s *slots) assign(files []bucket.Object, limit int) {
	waiting := make([]slot, len(files))
	for i, file := range files {
		waiting[i] = slot{file.Name(), strings.Trim(file.ETag, `"`), file.LastModified}
	}
	s.wanted = []slot{}
	for _, held := range s.stored.Files {
		if i := slices.IndexFunc(waiting, func(w slot) bool { return w.File == held.File }); i >= 0 {
			s.wanted = append(s.wanted, waiting[i])
			waiting = slices.Delete(waiting, i, i+1)
		}
	}
	slices.SortStableFunc(waiting, func(a, b slot) int { return a.Uploaded.Compare(b.Uploaded) })
	free := max(limit-len(s.wanted), 0)
	s.wanted = append(s.wanted, waiting[:min(free, len(waiting))]...)
}

// saveSlots stores the wanted list if it differs. It returns [bucket.ErrMoved] if
// another function has written the list since it was read.
func (p *Pipeline) saveSlots(ctx context.Context, s slots) (wrote bool, err error) {
	same := func(a, b slot) bool { return a.File == b.File && a.ETag == b.ETag && a.Uploaded.Equal(b.Uploaded) }
	if slices.EqualFunc(s.stored.Files, s.wanted, same) {
		return false, nil
	}
	data, err := json.MarshalIndent(slotList{slotsFormat, s.stored.Revision + 1, s.wanted}, "", "  ")
	if err != nil {
		return false, err
	}
	return true, p.Bucket.Replace(ctx, s.object, bucket.Content{Body: data, Type: bucket.JSON})
}

// bar returns the error for a team's file that is late or has no slot, or else nil.
// A file outside a team's folder is the maintainer's baseline, and is never barred.
//
// Both messages give the upload's time. So two refusals of one name differ in their
// ETags, and a slow function that saw the first cannot write over the second.
func bar(settings settings.Settings, s bucket.Submission, file bucket.Object, team slots) *problem.Error {
	if s.Team == "" {
		return nil
	}
	if closes, err := time.Parse(time.RFC3339, settings.Closes); err == nil && file.LastModified.After(closes) {
		return problem.Errorf(problem.Closed,
			"%q was uploaded at %s, and the benchmark closed at %s; only its maintainer can move that deadline",
			s.File, file.LastModified.In(closes.Location()).Format(time.RFC3339), settings.Closes)
	}
	limit := int(settings.MaxSubmissions)
	if place := slices.IndexFunc(team.wanted, func(w slot) bool { return w.File == s.File }); limit == 0 || place >= 0 && place < limit {
		return nil
	}
	return problem.Errorf(problem.TooManySubmissions,
		"%q was uploaded at %s, and team %q has used all its submissions (max_submissions is %d); "+
			"ask the benchmark's maintainer to delete one of the team's earlier files",
		s.File, file.LastModified.Format(time.RFC3339), s.Team, limit)
}
