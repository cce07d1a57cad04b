package contest

import (
	"cmp"
	"slices"
	"time"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/internal/settings"
)

// Slots lists a team's files that have taken a slot, in the order in which they did.
// With a limit of N, the first N may be scored. The list is not cut when a limit is
// lowered, so a file's place in it can only improve.
type Slots []Slot

// Slot belongs to a file's name, so a file that is replaced keeps it. The ETag and
// the time make each new upload write the list. That makes the conditional write
// fail for a slow function which still believes that the file is deleted.
type Slot struct {
	File     string    `json:"file"`
	ETag     string    `json:"etag"`
	Uploaded time.Time `json:"uploaded"`
	// Exempt frees the file from the default limit, because it was scored before there was one.
	Exempt bool `json:"exempt,omitempty"`
}

func slotOf(file bucket.Object) Slot {
	return Slot{File: file.Name(), ETag: file.Version(), Uploaded: file.LastModified.UTC()}
}

const day = 24 * time.Hour

func dailyLimit(s settings.Settings) int { return int(cmp.Or(s.MaxPerDay, settings.Unlimited)) }

// Free is how many files a team can have before a limit could refuse one.
func Free(s settings.Settings) int { return min(int(s.SubmissionLimit()), dailyLimit(s)) }

// Limited reports whether a team's files need slots.
func Limited(s settings.Settings) bool { return Free(s) < int(settings.Unlimited) }

// Assign returns the list for a team's present files, which are in name order. Deleted
// files lose their slots, and the oldest of the other files take the free ones. A file
// that came too early, or past the daily limit, takes none.
func (held Slots) Assign(s settings.Settings, files []bucket.Object) Slots {
	waiting := make(Slots, len(files))
	for i, file := range files {
		waiting[i] = slotOf(file)
	}
	next := Slots{}
	for _, slot := range held {
		if i := waiting.place(slot.File); i >= 0 {
			waiting[i].Exempt = slot.Exempt
			next = append(next, waiting[i])
			waiting = slices.Delete(waiting, i, i+1)
		}
	}
	opens, _ := s.Times()
	slices.SortStableFunc(waiting, func(a, b Slot) int { return a.Uploaded.Compare(b.Uploaded) })
	for _, slot := range waiting {
		if Limited(s) && len(next) < int(s.SubmissionLimit()) && !slot.Uploaded.Before(opens) && next.busiestDay(slot.Uploaded) < dailyLimit(s) {
			next = append(next, slot)
		}
	}
	return next
}

// Exempt returns the list with a slot for the file that the default limit does not touch.
func (held Slots) Exempt(file bucket.Object) Slots {
	next := slices.Clone(held)
	if next.place(file.Name()) < 0 {
		next = append(next, slotOf(file))
	}
	next[next.place(file.Name())].Exempt = true
	return next
}

func (held Slots) place(file string) int {
	return slices.IndexFunc(held, func(slot Slot) bool { return slot.File == file })
}

// inDayTo counts the slots that were taken in the 24 hours up to a time.
func (held Slots) inDayTo(end time.Time) (n int) {
	for _, slot := range held {
		if age := end.Sub(slot.Uploaded); age >= 0 && age < day {
			n++
		}
	}
	return n
}

// busiestDay is the most slots that were taken in any 24 hours that include a time.
// Later slots matter, because S3 dates a slow upload from its start.
func (held Slots) busiestDay(at time.Time) int {
	most := held.inDayTo(at)
	for _, slot := range held {
		if wait := slot.Uploaded.Sub(at); wait > 0 && wait < day {
			most = max(most, held.inDayTo(slot.Uploaded))
		}
	}
	return most
}

// Refusal says which rule keeps one of the team's files from being scored, or is nil.
func (held Slots) Refusal(s settings.Settings, file bucket.Object) *problem.Error {
	opens, _ := s.Times()
	place, limit := held.place(file.Name()), int(s.SubmissionLimit())
	switch {
	case file.LastModified.Before(opens):
		return problem.Errorf(problem.NotOpen, "the benchmark opens at %s; a file that comes earlier is not scored and takes no slot, so send it after that time", s.Opens)
	case isLate(s, file.LastModified):
		return errClosed(s)
	case !Limited(s), place >= 0 && (place < limit || held[place].Exempt && s.MaxSubmissions == 0):
		return nil
	case len(held) < limit:
		return problem.Errorf(problem.TooManySubmissions,
			"the team has used its submissions for 24 hours (max_per_day is %d); a file past that limit is not scored and takes no slot, so send it later", s.MaxPerDay)
	}
	return problem.Errorf(problem.TooManySubmissions,
		"the team has used all its submissions (max_submissions is %d); ask the benchmark's maintainer to delete one of the team's earlier files", limit)
}

func isLate(s settings.Settings, at time.Time) bool {
	_, closes := s.Times()
	return !closes.IsZero() && at.After(closes)
}

func errClosed(s settings.Settings) *problem.Error {
	return problem.Errorf(problem.Closed, "the benchmark closed at %s; only its maintainer can move that deadline", s.Closes)
}
