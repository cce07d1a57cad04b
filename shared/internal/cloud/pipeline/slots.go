package pipeline

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/cloud/contest"
	"github.com/tula-eval/tula/shared/internal/cloud/transient"
	"github.com/tula-eval/tula/shared/internal/problem"
)

// slotsFormat numbers the layout of a [slotList].
const slotsFormat = 2

// slotList is how a team's slots are stored.
type slotList struct {
	Format int `json:"format"`
	// Revision makes every write change the object's ETag.
	Revision int           `json:"revision"`
	Files    contest.Slots `json:"files"`
}

// slots is a team's list as it is stored, and as it should be.
type slots struct {
	object bucket.Object
	stored slotList
	wanted contest.Slots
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
	listing, err := p.Bucket.List(ctx, u.TeamFolder(u.Team))
	files = slices.DeleteFunc(listing.Files, func(o bucket.Object) bool { return !fitsResult(o.Key) })
	u.slots.wanted = u.slots.stored.Files.Assign(u.references.settings, files)
	return files, err
}

// keepEarlierScore frees a file from the default limit if it was scored before there was
// one. Those releases kept the result itself under results/, with its stamp.
func (u *upload) keepEarlierScore() {
	if u.view.Metadata[contest.UploadMetadata] == "" && readStamp(u.view.Metadata).hasScores() && u.references.settings.MaxSubmissions == 0 {
		u.slots.wanted = u.slots.wanted.Exempt(u.predictions)
	}
}

// saveSlots stores the wanted list if it differs. It returns [bucket.ErrMoved] if
// another function has written the list since it was read.
func (p *Pipeline) saveSlots(ctx context.Context, s slots) (wrote bool, err error) {
	if slices.Equal(s.stored.Files, s.wanted) {
		return false, nil
	}
	data, err := json.MarshalIndent(slotList{slotsFormat, s.stored.Revision + 1, s.wanted}, "", "  ")
	if err != nil {
		return false, err
	}
	return true, p.Bucket.Replace(ctx, s.object, bucket.Content{Body: data, Type: bucket.JSON})
}

// judge sets u.barred. A system in no team is the maintainer's baseline, and no rule bars it.
//
// The message gives the upload's time. So two refusals of one name differ in their
// ETags, and a slow function that saw the first cannot write over the second.
func (u *upload) judge(team contest.Slots) {
	if refusal := team.Refusal(u.references.settings, u.predictions); refusal != nil && u.Team != "" {
		_, closes := u.references.settings.Times()
		uploaded := u.predictions.LastModified.In(closes.Location()).Format(time.RFC3339)
		u.barred = problem.Errorf(refusal.Code, "%q of team %q was uploaded at %s, and %s", u.File, u.Team, uploaded, refusal)
	}
}
