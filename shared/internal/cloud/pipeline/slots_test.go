package pipeline

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/eval"
	"github.com/tula-eval/tula/shared/internal/problem"
)

const tooMany = problem.TooManySubmissions

type codes = map[string]problem.Code

func TestATeamsFileIsNamedWithItsTeam(t *testing.T) {
	r := asr(t, `"max_submissions": "unlimited"`)
	r.upload("red/a.txt", good)
	if got := r.result("red/a.txt").System; got != "red/a.txt" {
		t.Errorf("the system is %q", got)
	}
	if line := r.leaderboard().Systems[0]; line.Team != "red" || !line.Submitted.Equal(r.now) || line.Rank == nil {
		t.Errorf("the leaderboard has %+v", line)
	}
	if r.requests["PUT slots"] > 0 {
		t.Error("a benchmark with no limit has slots")
	}
}

func TestTheOldestFilesTakeTheSlotsWhateverTheOrderOfEvents(t *testing.T) {
	r := asr(t, `"max_submissions": 2`)
	r.upload("red/z.txt", good)
	r.upload("red/unreadable.txt", "one row\n")
	r.upload("red/a.txt", good)
	r.upload("blue/a.txt", good)
	for _, baseline := range []string{"1.txt", "2.txt", "3.txt"} {
		r.upload(baseline, poor)
	}
	slices.Reverse(r.waiting)
	r.wantCodes(codes{"red/z.txt": "", "red/unreadable.txt": problem.SegmentMismatch, "red/a.txt": tooMany, "blue/a.txt": "", "3.txt": ""})

	refused := r.result("red/a.txt")
	wantWords(t, refused.Error.Message, `"a.txt"`, `"red"`, "max_submissions is 2", "delete")
	if got, want := refused.Inputs.Predictions.SHA256, fmt.Sprintf("%x", sha256.Sum256([]byte(good))); got != want {
		t.Errorf("the refused result has the digest %q, want %q", got, want)
	}
	if _, exists := r.objects[r.submission("red/a.txt").RowsKey()]; exists {
		t.Error("the refused file has rows")
	}
}

func TestAFileKeepsItsSlot(t *testing.T) {
	r := asr(t, `"max_submissions": 1`)
	r.upload("red/z.txt", good)
	r.settle()
	r.now = r.now.Add(-time.Second)
	r.upload("red/a.txt", good) // in the same second, and first by name
	r.wantCodes(codes{"red/z.txt": "", "red/a.txt": tooMany})
	r.upload("red/z.txt", poor) // now the newest
	r.wantCodes(codes{"red/z.txt": "", "red/a.txt": tooMany})
}

func TestADeletedFilesSlotGoesToTheOldestRefusedFile(t *testing.T) {
	r := asr(t, `"max_submissions": 1`)
	for _, name := range []string{"red/c.txt", "red/b.txt", "red/a.txt"} {
		r.upload(name, good)
	}
	r.settle()
	r.remove("red/c.txt")
	if _, err := r.Result(t.Context(), r.submission("red/b.txt"), problem.Submitter); !errors.Is(err, ErrWaiting) {
		t.Errorf("a refusal that is about to be lifted was given as final: %v", err)
	}
	r.wantCodes(codes{"red/b.txt": "", "red/a.txt": tooMany})
	r.upload("red/c.txt", good)
	r.wantCodes(codes{"red/b.txt": "", "red/a.txt": tooMany, "red/c.txt": tooMany})
}

// A late file's result does not change when it gains a slot, so nothing queues it.
func TestADeletedFilesSlotGoesToALateFileToo(t *testing.T) {
	r := asr(t, `"max_submissions": 1, "closes": "2001-01-01T00:00:00Z"`)
	r.upload("red/a.txt", good)
	r.upload("red/b.txt", good)
	r.settle()
	r.remove("red/a.txt")
	r.wantCodes(codes{"red/b.txt": problem.Closed})
	wantWords(t, string(r.objects[r.b.SlotsKey("red")].body), "b.txt")
}

func TestAnUploadJustAfterADeletionIsNeverRefused(t *testing.T) {
	r := asr(t, `"max_submissions": 1`)
	r.upload("red/a.txt", good)
	r.settle()
	r.upload("red/b.txt", poor)
	r.remove("red/a.txt") // its event comes second
	r.resetCounts()
	r.wantCodes(codes{"red/b.txt": ""})
	if r.requests["PUT results"] != 1 {
		t.Errorf("%d results were written, want 1", r.requests["PUT results"])
	}
}

func TestASlowFunctionCannotGiveAwayTheSlotOfAFileThatCameBack(t *testing.T) {
	r := asr(t, `"max_submissions": 1`)
	r.upload("red/a.txt", good)
	r.upload("red/b.txt", good)
	r.settle()
	r.delete(r.submission("red/a.txt").PredictionsKey())
	r.before = func(method, key string) {
		if method == "PUT" && key == r.b.SlotsKey("red") { // b.txt is about to take the slot
			r.before = nil
			r.upload("red/a.txt", poor)
			r.step()
		}
	}
	r.resetCounts()
	r.must(r.Score(t.Context(), r.submission("red/b.txt").PredictionsKey()))
	r.wantCodes(codes{"red/a.txt": "", "red/b.txt": tooMany})
	if r.requests["PUT rows"] != 1 {
		t.Errorf("%d files were scored, want 1", r.requests["PUT rows"])
	}
}

func TestASlowFunctionLeavesNoSlotToADeletedFile(t *testing.T) {
	for _, givesUp := range []bool{false, true} {
		r := asr(t, `"max_submissions": 2`)
		r.upload("red/a.txt", good)
		r.settle()
		r.upload("red/b.txt", good)
		r.before = func(method, key string) {
			if method == "PUT" && key == r.b.SlotsKey("red") { // b.txt is about to get a slot
				r.before = nil
				r.remove("red/b.txt")
				r.settle()
			}
		}
		if key := r.submission("red/a.txt").PredictionsKey(); givesUp {
			r.must(r.GiveUp(t.Context(), key, problem.Errorf(problem.Internal, "out of memory")))
		} else {
			r.must(r.Score(t.Context(), key))
		}
		list, err := r.readSlots(t.Context(), r.b, "red")
		if r.must(err); r.before != nil || len(list.stored.Files) != 1 || list.stored.Files[0].File != "a.txt" {
			t.Errorf("the slots are %+v", list.stored)
		}
	}
}

func TestChangingTheLimitJudgesTheFilesAgain(t *testing.T) {
	r := asr(t, "")
	for _, name := range []string{"red/c.txt", "red/b.txt", "red/a.txt"} {
		r.upload(name, good)
	}
	r.settle()
	for _, step := range []struct {
		settings string
		b, a     problem.Code
	}{{`"max_submissions": 2`, "", tooMany}, {`"max_submissions": 1`, tooMany, tooMany}, {`"max_submissions": 3`, "", ""}, {`"max_submissions": 2`, "", tooMany}, {"", "", ""}} {
		r.set(step.settings)
		r.wantCodes(codes{"red/c.txt": "", "red/b.txt": step.b, "red/a.txt": step.a})
	}
}

func TestAFileAfterTheDeadlineIsClosed(t *testing.T) {
	r := asr(t, `"closes": "2027-03-31T23:30:02+05:30"`)
	r.upload("red/early.txt", good)
	r.upload("red/last-second.txt", good)
	r.upload("red/late.txt", good)
	r.upload("baseline.txt", good)
	r.wantCodes(codes{"red/early.txt": "", "red/last-second.txt": "", "red/late.txt": problem.Closed, "baseline.txt": ""})
	wantWords(t, r.result("red/late.txt").Error.Message, "2027-03-31T23:30:03+05:30", "2027-03-31T23:30:02+05:30")

	r.upload("red/early.txt", good) // the same bytes, but late
	r.wantCodes(codes{"red/early.txt": problem.Closed})
	r.set(`"closes": "2027-04-01T00:00:00Z"`)
	r.wantCodes(codes{"red/early.txt": "", "red/late.txt": ""})
}

func TestADamagedListOfSlotsGivesNoSlot(t *testing.T) {
	r := asr(t, `"max_submissions": 1`)
	r.put(r.b.SlotsKey("red"), object{body: []byte(`{"format": 2, "files": [`)})
	r.upload("red/a.txt", good)
	err := r.Score(t.Context(), r.submission("red/a.txt").PredictionsKey())
	if err == nil || r.requests["PUT results"] > 0 {
		t.Fatalf("the error is %v, after %d results", err, r.requests["PUT results"])
	}
	wantWords(t, err.Error(), bucket.Slots, "delete")
}

func TestSlotsAreTakenAndFreedWhenAFunctionGivesUp(t *testing.T) {
	r := asr(t, `"max_submissions": 1`)
	giveUp := func() string {
		r.must(r.GiveUp(t.Context(), r.submission("red/a.txt").PredictionsKey(), problem.Errorf(problem.Internal, "out of memory")))
		return string(r.objects[r.b.SlotsKey("red")].body)
	}
	r.upload("red/a.txt", good)
	wantWords(t, giveUp(), "a.txt")
	r.remove("red/a.txt")
	wantWords(t, giveUp(), `"files": []`)
}

func TestATeamHasTwentyFilesUnlessTheLimitIsLifted(t *testing.T) {
	r := asr(t, "")
	for i := range 21 {
		r.upload(fmt.Sprintf("red/%d.txt", i+1), good)
	}
	r.wantCodes(codes{"red/20.txt": "", "red/21.txt": tooMany})
	r.set(`"max_submissions": "unlimited"`)
	r.wantCodes(codes{"red/21.txt": ""})
}

func TestFilesScoredBeforeTheDefaultLimitKeepTheirScores(t *testing.T) {
	r := asr(t, "")
	for i := range 23 {
		s := r.submission(fmt.Sprintf("red/%d.txt", i+1))
		r.upload(s.System(), good)
		if i != 21 {
			r.put(s.ResultKey(), object{body: []byte("{}"), Metadata: map[string]string{"scorer": "0.2.0+c324f51c2c0f", "state": "complete"}})
		}
	}
	r.waiting = nil
	r.must(r.Upgrade(t.Context()))
	r.upload("red/new.txt", good)
	want := codes{"red/20.txt": "", "red/21.txt": "", "red/22.txt": tooMany, "red/23.txt": "", "red/new.txt": tooMany}
	r.wantCodes(want)
	r.refer("ref.txt", poor)
	r.wantCodes(want)
	if ranked := slices.DeleteFunc(r.leaderboard().Systems, func(s eval.Standing) bool { return s.Rank == nil }); len(ranked) != 22 {
		t.Errorf("%d systems are ranked, want 22", len(ranked))
	}
	r.set(`"max_submissions": 20`) // the maintainer's own limit holds for all
	r.wantCodes(codes{"red/20.txt": "", "red/21.txt": tooMany})
}

func TestAFileBeforeTheOpeningTakesNoSlot(t *testing.T) {
	r := asr(t, `"max_submissions": 1, "opens": "2027-03-31T23:30:02+05:30"`)
	for _, system := range []string{"red/early.txt", "red/first-second.txt", "red/third.txt"} {
		r.upload(system, good)
	}
	r.wantCodes(codes{"red/early.txt": problem.NotOpen, "red/first-second.txt": "", "red/third.txt": tooMany})
}

func TestTheDailyLimitCountsAny24Hours(t *testing.T) {
	r := asr(t, `"max_submissions": 4, "max_per_day": 2`)
	start, want := r.now, codes{}
	for _, file := range []struct {
		after time.Duration
		code  problem.Code
	}{{0, ""}, {20 * time.Hour, ""}, {24*time.Hour - time.Second, tooMany}, {24 * time.Hour, ""}, {30 * time.Hour, tooMany}, {44 * time.Hour, ""}, {99 * time.Hour, tooMany}} {
		r.now, want["red/"+file.after.String()+".txt"] = start.Add(file.after), file.code
		r.upload("red/"+file.after.String()+".txt", good)
		r.wantCodes(want)
	}
	// S3 dates a slow upload from its start, which must not get it past the limit.
	r.set(`"max_per_day": 2`)
	r.now = start.Add(10 * time.Hour)
	r.upload("red/slow.txt", good)
	r.wantCodes(codes{"red/slow.txt": tooMany, "red/99h0m0s.txt": ""})
	wantWords(t, r.result("red/slow.txt").Error.Message, "max_per_day is 2")
}
