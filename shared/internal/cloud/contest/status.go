package contest

import (
	"context"
	"errors"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/eval"
	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/internal/settings"
)

// Status is where a team stands in a benchmark.
type Status struct {
	Rules *Rules
	Files []File // oldest first
	// Left and LeftToday count the files that each limit still allows. They are -1 without that limit.
	Left, LeftToday int
	// Refusal says why a file that was uploaded now would not be scored, or is nil.
	Refusal *problem.Error
}

// File is one of a team's files.
type File struct {
	Name, ETag string
	Submitted  time.Time
	Size       int64
	Status     eval.Status
	Error      *problem.Error
	// Result is nil while the file is waiting.
	Result  *eval.Result
	Primary bool
}

// readers is how many results are read at once.
const readers = 16

// Status describes a team's files and slots. A team may not read its stored slots,
// so they are worked out from the times of its files.
func (d Desk) Status(ctx context.Context, b bucket.Benchmark, team string, now time.Time) (*Status, error) {
	rules, err := d.Rules(ctx, b)
	if err != nil {
		return nil, err
	}
	listing, err := d.Bucket.List(ctx, b.TeamFolder(team))
	if err != nil {
		return nil, err
	}
	status := &Status{Rules: rules}
	status.countSlots(listing.Files, now.Truncate(time.Second))

	files := listing.Files
	slices.SortStableFunc(files, func(a, b bucket.Object) int { return a.LastModified.Compare(b.LastModified) })
	if status.Files, err = d.describe(ctx, rules, files, listing.Notes); err != nil {
		return nil, err
	}
	var accepted []bucket.Object
	for i, file := range files {
		if MayBePrimary(status.Files[i].Result) {
			accepted = append(accepted, file)
		}
	}
	primary := Primary(rules.Settings, accepted, listing.Notes)
	for i, file := range files {
		status.Files[i].Primary = file.Key == primary
	}
	return status, nil
}

func (s *Status) countSlots(files []bucket.Object, now time.Time) {
	rules := s.Rules.Settings
	held := Slots{}.Assign(rules, files)
	left := func(limit, used int) int {
		if limit == int(settings.Unlimited) {
			return -1
		}
		return max(limit-used, 0)
	}
	s.Left, s.LeftToday = left(int(rules.SubmissionLimit()), len(held)), left(dailyLimit(rules), held.inDayTo(now))

	next := bucket.Object{LastModified: now} // no real file has its empty name
	s.Refusal = held.Assign(rules, append(slices.Clip(files), next)).Refusal(rules, next)
}

func (d Desk) describe(ctx context.Context, rules *Rules, files, notes []bucket.Object) ([]File, error) {
	all := make([]File, len(files))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(readers)
	for i, file := range files {
		group.Go(func() error {
			all[i] = File{Name: file.Name(), ETag: file.ETag, Submitted: file.LastModified, Size: file.Size, Status: eval.Waiting}
			result, _, err := d.resultOf(ctx, rules, file, notes)
			if errors.Is(err, ErrWaiting) {
				return nil
			}
			if err == nil {
				all[i].Result, all[i].Status, all[i].Error = result, result.Status, result.Error
			}
			return err
		})
	}
	return all, group.Wait()
}
