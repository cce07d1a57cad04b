package service

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/cloud/contest"
	"github.com/tula-eval/tula/shared/internal/eval"
	"github.com/tula-eval/tula/shared/internal/input/benchmark"
	"github.com/tula-eval/tula/shared/internal/problem"
)

// Desk acts on the service's bucket with no more than a team's rights.
func (s Service) Desk() contest.Desk { return contest.Desk{Bucket: s.Bucket} }

// Member acts for one team of the portal. It touches only that team's files and what
// is published, and only in the benchmarks that the team's token is for.
type Member struct {
	Team
	service Service
}

// For returns what a team may do. The zero Team is a visitor, who may only read public leaderboards.
func (s Service) For(team Team) Member { return Member{team, s} }

// Benchmarks lists those that the team may use.
func (m Member) Benchmarks(ctx context.Context) ([]bucket.Benchmark, error) {
	all, err := m.service.Desk().Benchmarks(ctx)
	return slices.DeleteFunc(all, func(b bucket.Benchmark) bool { return !m.MayUse(b) }), err
}

// Rules returns a benchmark's rules. Every other method starts with it. A benchmark
// that the token is not for gets the same refusal whether it exists or not.
func (m Member) Rules(ctx context.Context, b bucket.Benchmark) (*contest.Rules, error) {
	if err := CheckNames(b); err != nil {
		return nil, err
	}
	if !m.MayUse(b) {
		return nil, problem.Errorf(problem.Forbidden, "the team's token is not for this benchmark; check the task and the name, or ask the organiser")
	}
	rules, err := m.service.Desk().Rules(ctx, b)
	if problem.As(err) != nil {
		if others, err := m.Benchmarks(ctx); err == nil {
			return nil, noBenchmark(b, others)
		}
	}
	return rules, err
}

// submission names one of the team's files.
func (m Member) submission(ctx context.Context, b bucket.Benchmark, name string) (bucket.Submission, *contest.Rules, error) {
	file := bucket.Submission{Benchmark: b, Team: m.Name, File: name}
	if err := CheckSubmission(file); err != nil {
		return file, nil, err
	}
	rules, err := m.Rules(ctx, b)
	return file, rules, err
}

// Status describes the team's files and slots.
func (m Member) Status(ctx context.Context, b bucket.Benchmark) (*contest.Status, error) {
	if _, err := m.Rules(ctx, b); err != nil {
		return nil, err
	}
	status, err := m.service.Desk().Status(ctx, b, m.Name, time.Now())
	if err != nil {
		return nil, err
	}
	for i, file := range status.Files {
		status.Files[i].Result = shown(status.Rules, file.Result)
	}
	return status, nil
}

// Result returns the result of one of the team's files, or [contest.ErrWaiting].
func (m Member) Result(ctx context.Context, b bucket.Benchmark, name string) (*eval.Result, error) {
	file, rules, err := m.submission(ctx, b, name)
	if err != nil {
		return nil, err
	}
	result, _, err := m.service.Desk().Result(ctx, file)
	return shown(rules, result), err
}

// shown hides the scores of a benchmark that has just become blind, which the pipeline is still withdrawing.
func shown(rules *contest.Rules, result *eval.Result) *eval.Result {
	if result != nil && rules.Settings.Blind {
		return result.Blinded()
	}
	return result
}

// ErrNoLeaderboard is the one answer for a leaderboard that is private and for one that does not exist.
var ErrNoLeaderboard = problem.Errorf(problem.NotFound, "there is no public leaderboard at this address")

// Leaderboard returns a benchmark's published leaderboard, if it is public or the team may use it.
func (m Member) Leaderboard(ctx context.Context, b bucket.Benchmark) (*eval.Leaderboard, error) {
	if CheckNames(b) != nil {
		return nil, ErrNoLeaderboard
	}
	rules, err := m.service.Desk().Rules(ctx, b)
	if problem.As(err) != nil || err == nil && !m.MayUse(b) && !rules.Settings.Public {
		return nil, ErrNoLeaderboard
	}
	if err != nil {
		return nil, err
	}
	board, err := m.service.Desk().Leaderboard(ctx, b)
	if err != nil {
		return nil, err
	}
	if rules.Settings.Blind {
		board = board.Blinded()
	}
	board.Rules = rules.Shown()
	return board.At(time.Now()), nil
}

// MarkPrimary makes a file the one that is ranked for the team.
func (m Member) MarkPrimary(ctx context.Context, b bucket.Benchmark, name string) error {
	file, _, err := m.submission(ctx, b, name)
	if err != nil {
		return err
	}
	return m.service.Desk().MarkPrimary(ctx, file, time.Now())
}

// Admit refuses a name that is taken, and any file that the rules would keep from
// being scored now. If the name is taken, its result is checked against the
// references, for a team that sends a file again to get its current result.
func (m Member) Admit(ctx context.Context, b bucket.Benchmark, name string) error {
	file, _, err := m.submission(ctx, b, name)
	if err != nil {
		return err
	}
	status, err := m.Status(ctx, b)
	switch {
	case err != nil:
		return err
	case slices.ContainsFunc(status.Files, func(f contest.File) bool { return f.Name == name }):
		if err := m.service.Desk().Ask(ctx, file); err != nil {
			return err
		}
		return nameTaken(file)
	case status.Refusal != nil:
		return status.Refusal
	}
	return nil
}

// Submit stores a file of the team's, unless [Member.Admit] or, if check is set,
// its [Outline] refuses it. The same bytes under the same name are a success.
func (m Member) Submit(ctx context.Context, b bucket.Benchmark, upload File, check bool) error {
	file, rules, err := m.submission(ctx, b, upload.Name)
	if err != nil {
		return err
	}
	if err := m.Admit(ctx, b, upload.Name); err != nil {
		if cause := problem.As(err); cause != nil && cause.Code == problem.AlreadyExists {
			return m.service.add(ctx, file, upload.Data) // which compares the bytes
		}
		return err
	}
	if check {
		board, err := m.service.Desk().Leaderboard(ctx, b)
		if err == nil {
			err = m.checkInTime(ctx, Outline(rules, board), upload)
		}
		if err != nil {
			return err
		}
	}
	return m.service.add(ctx, file, upload.Data)
}

// checkTime leaves a request the time to store the file.
const checkTime = 15 * time.Second

// checkInTime passes a file that is too large to check in a request. The check only
// saves the team a slot, and scoring makes it again.
func (m Member) checkInTime(ctx context.Context, outline benchmark.Outline, file File) error {
	ctx, cancel := context.WithTimeout(ctx, checkTime)
	defer cancel()
	outline.Limits = m.service.Limits()
	if err := outline.Check(ctx, file.Input()); !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return nil
}

// Outline is what a file can be checked against without the references. The parts and
// their sizes come from the leaderboard.
func Outline(rules *contest.Rules, board *eval.Leaderboard) benchmark.Outline {
	outline := benchmark.Outline{Task: rules.Task, Settings: rules.Settings}
	parts := board.Parts
	if len(parts) == 0 && board.Segments > 0 {
		parts = map[string]eval.Extent{"": board.Extent}
	}
	if len(parts) > 0 {
		outline.Segments = map[string]int{}
	}
	for name, part := range parts {
		// A file also has the rows that "where" leaves out, so they are then not counted.
		if outline.Segments[name] = part.Segments; board.Excluded+part.Excluded > 0 {
			outline.Segments[name] = 0
		}
	}
	return outline
}
