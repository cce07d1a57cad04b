package pipeline

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/cloud/contest"
	"github.com/tula-eval/tula/shared/internal/eval"
	"github.com/tula-eval/tula/shared/internal/problem"
)

func (r *rig) desk() contest.Desk { return contest.Desk{Bucket: r.Bucket} }

// note does what a team does at its desk, and sends the events for the notes that it leaves.
func (r *rig) note(do func(contest.Desk) error) error {
	r.now = r.now.Add(time.Second)
	r.before = func(method, key string) {
		if method == "PUT" {
			r.changed(key)
		}
	}
	defer func() { r.before = nil }()
	return do(r.desk())
}

func (r *rig) mark(system string) error {
	return r.note(func(d contest.Desk) error { return d.MarkPrimary(r.t.Context(), r.submission(system), r.now) })
}

// wantPublic checks whether teams can read the score 2/11 in any form.
func (r *rig) wantPublic(want bool) {
	r.t.Helper()
	for _, key := range r.keys {
		if body := string(r.objects[key].body); isPublic(key) && !strings.HasPrefix(key, bucket.Rules) {
			if got := strings.Contains(body, "0.1818") || strings.Contains(body, "18.18") || strings.Contains(body, "18.2"); got != want {
				r.t.Errorf("%s has the score: %t, want %t", key, got, want)
			}
		}
	}
}

func TestABlindBenchmarkHidesAndPublishesWithoutScoringAgain(t *testing.T) {
	r := asr(t, `"blind": true`)
	r.upload("red/a.txt", good)
	r.before = func(string, string) { r.wantPublic(false) }
	r.settle()
	r.before = nil
	if view := r.result("red/a.txt"); view.Status != eval.Complete || !view.Blind || view.Checks != nil {
		t.Errorf("the team reads %s", view.JSON())
	}
	own, err := r.Result(t.Context(), r.submission("red/a.txt"), problem.Maintainer)
	r.must(err)
	wantWER(t, own.Result.Scores, 2.0/11)
	if e, err := r.Evaluation(t.Context(), r.submission("red/a.txt")); e != nil || problem.As(err) == nil {
		t.Errorf("a submitter was given the rows: %v", err)
	}
	standings, err := r.Leaderboard(t.Context(), r.b, problem.Maintainer)
	if r.must(err); !standings.Current || standings.Board.Systems[0].Rank == nil {
		t.Errorf("the maintainers read %s", standings.JSON)
	}

	r.resetCounts()
	r.set("")
	r.wantPublic(true)
	r.refer("benchmark.json", `{"language": "en", "metrics": ["wer"], "blind": true}`)
	if _, err := r.Result(t.Context(), r.submission("red/a.txt"), problem.Submitter); !errors.Is(err, ErrWaiting) {
		t.Errorf("a score that is about to be withdrawn was given: %v", err)
	}
	r.settle()
	if r.wantPublic(false); r.requests["GET predictions"] > 0 {
		t.Error("the file was scored again")
	}
}

func TestAMistakeInTheSettingsPublishesNoScore(t *testing.T) {
	r := asr(t, `"blind": true`)
	r.upload("red/a.txt", good)
	r.settle()
	r.before = func(string, string) { r.wantPublic(false) }
	r.set(`"blind": true, "closes": "tomorrow"`)
	r.wantCodes(codes{"red/a.txt": problem.BadSettings})
	if rules, err := r.desk().Rules(t.Context(), r.b); err != nil || !rules.Invalid || !rules.WasBlind {
		t.Errorf("the rules are %+v, %v", rules, err)
	}
}

// aws s3 rm --recursive deletes benchmark.json before ref.txt.
func TestDeletingTheSettingsPublishesNoScore(t *testing.T) {
	r := asr(t, `"blind": true`)
	r.upload("red/a.txt", good)
	r.settle()
	r.before = func(string, string) { r.wantPublic(false) }
	r.delete(r.b.ReferenceKey("", "benchmark.json"))
	r.changed(r.b.ReferenceKey("", "benchmark.json"))
	if view := r.result("red/a.txt"); view.Status != eval.Complete || !view.Blind {
		t.Errorf("the team reads %s", view.JSON())
	}
	r.before = nil
	r.set("")
	r.wantPublic(true)
}

func TestABenchmarkThatWasBlindRanksEachTeamsPrimaryFile(t *testing.T) {
	const closes = `"closes": "2027-03-31T19:00:00Z"`
	r := asr(t, `"blind": true, `+closes)
	want := func(red string) {
		t.Helper()
		r.settle()
		stored, err := r.Leaderboard(t.Context(), r.b, problem.Maintainer)
		r.must(err)
		ranked := map[string]bool{}
		for _, line := range stored.Board.Systems {
			if line.Rank != nil {
				ranked[line.System] = true
			}
		}
		if diff := cmp.Diff(map[string]bool{"baseline.txt": true, "blue/a.txt": true, "red/" + red: true}, ranked); diff != "" {
			t.Error(diff)
		}
		status, err := r.desk().Status(t.Context(), r.b, "red", r.now)
		r.must(err)
		for _, file := range status.Files {
			if file.Primary != (file.Name == red) {
				t.Errorf("the team is told %+v", file)
			}
		}
	}
	for _, system := range []string{"baseline.txt", "blue/a.txt", "red/best.txt"} {
		r.upload(system, good)
	}
	r.upload("red/last.txt", poor)
	r.upload("red/unreadable.txt", "one row\n")
	want("last.txt")
	if err := r.mark("red/unreadable.txt"); problem.As(err) == nil {
		t.Errorf("a refused file was marked: %v", err)
	}
	r.must(r.mark("red/best.txt"))
	r.upload("red/later.txt", poor)
	want("best.txt")

	r.now = r.now.Add(2 * time.Hour)
	if cause := problem.As(r.mark("red/last.txt")); cause == nil || cause.Code != problem.Closed {
		t.Errorf("a late mark got %v", cause)
	}
	late := bucket.Note{Submission: r.submission("red/last.txt"), Kind: bucket.PrimaryNote}.Key(time.Unix(1, 0)) // written to S3 directly
	r.put(late, object{})
	r.changed(late)
	r.set(closes)
	want("best.txt")
	if !r.leaderboard().Rules.Closed {
		t.Error("the published ranking does not say that the task is closed")
	}
	r.remove("red/best.txt")
	want("later.txt")
}

func TestATeamIsToldWhatItHasLeft(t *testing.T) {
	r := asr(t, `"max_submissions": 3, "max_per_day": 2, "opens": "2027-03-31T18:00:02Z", "closes": "2027-04-09T00:00:00Z"`)
	want := func(left, today int, code problem.Code) {
		t.Helper()
		status, err := r.desk().Status(t.Context(), r.b, "red", r.now.Add(time.Second))
		if r.must(err); status.Left != left || status.LeftToday != today || (status.Refusal == nil) != (code == "") || code != "" && status.Refusal.Code != code {
			t.Errorf("the status is %+v", status)
		}
		// What it says of the next file is what happens to it.
		name := "red/" + r.now.Format("02-150405") + ".txt"
		r.upload(name, good)
		r.wantCodes(codes{name: code})
	}
	want(3, 2, problem.NotOpen)
	want(3, 2, "")
	want(2, 1, "")
	want(1, 0, tooMany)
	r.now = r.now.Add(24 * time.Hour)
	want(1, 2, "")
	want(0, 1, tooMany)
	r.now = r.now.AddDate(0, 1, 0)
	want(0, 2, problem.Closed)
}

func TestATeamThatAsksNeverReadsAStaleScore(t *testing.T) {
	r := asr(t, "")
	s := r.submission("red/a.txt")
	r.upload(s.System(), good)
	r.settle()
	r.refer("ref.txt", good)
	r.waiting = nil // the event of the references is very late
	r.must(r.note(func(d contest.Desk) error { return d.Ask(t.Context(), s) }))
	if _, _, err := r.desk().Result(t.Context(), s); !errors.Is(err, ErrWaiting) {
		t.Errorf("an open ask gave %v", err)
	}
	r.settle()
	result, _, err := r.desk().Result(t.Context(), s)
	r.must(err)
	wantWER(t, result.Scores, 0)

	// Without an ask, the rules show that the references have changed.
	r.refer("ref.txt", reference)
	r.step()
	if _, _, err := r.desk().Result(t.Context(), s); !errors.Is(err, ErrWaiting) {
		t.Errorf("after the keeper's event, the team got %v", err)
	}
	r.settle()
	r.resetCounts()
	r.must(r.note(func(d contest.Desk) error { return d.Ask(t.Context(), s) }))
	if r.settle(); r.requests["GET predictions"] > 0 || r.requests["DELETE predictions"] != 1 {
		t.Errorf("an ask about a current result made the requests %v", r.requests)
	}
}
