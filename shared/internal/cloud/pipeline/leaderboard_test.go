package pipeline

import (
	"bytes"
	"flag"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/cloud/queue"
	"github.com/tula-eval/tula/shared/internal/eval"
	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/internal/task"
)

// withErrors returns 10 rows in which n of 400 words are wrong, spread over the rows.
func withErrors(n int) string {
	var text strings.Builder
	for row := range 10 {
		for word := range 40 {
			letter := 'w'
			if word*10+row < n {
				letter = 'x'
			}
			fmt.Fprintf(&text, "%c%c%c ", letter, 'a'+word%26, 'a'+(row+word/26*10))
		}
		text.WriteString("end\n")
	}
	return text.String()
}

// crowd returns a rig with scored systems, of which the one numbered i has i errors.
func crowd(t *testing.T, systems int) *rig {
	r := newRig(t, task.ASR)
	r.refer("ref.txt", withErrors(0))
	r.set("")
	for i := range systems {
		r.upload(fmt.Sprintf("%03d.txt", i), withErrors(i))
	}
	r.settle()
	r.resetCounts()
	return r
}

// wantFresh checks the leaderboard against one that is made with nothing saved.
func (r *rig) wantFresh() {
	r.t.Helper()
	stored := r.objects[r.b.LeaderboardKey()].body
	r.delete(r.b.LeaderboardKey())
	r.delete(r.b.StandingsKey())
	r.delete(r.b.RankingKey())
	r.must(r.RebuildLeaderboard(r.t.Context(), r.b))
	if !bytes.Equal(stored, r.objects[r.b.LeaderboardKey()].body) {
		r.t.Error("the leaderboard differs from a fresh one")
	}
}

var crowds = flag.String("systems", "3,30", "the numbers of systems at which requests are counted")

// With -v, this prints the figures that docs/pipeline.md gives.
func TestTheRequestsOfAnUploadDoNotGrowWithTheSystems(t *testing.T) {
	for number := range strings.SplitSeq(*crowds, ",") {
		t.Run(number, func(t *testing.T) {
			t.Parallel()
			systems, err := strconv.Atoi(number)
			if err != nil {
				t.Fatal(err)
			}
			r := crowd(t, systems)
			r.upload("new.txt", withErrors(systems/2))
			r.step()
			scoring := r.requests["all"]
			r.settle()
			t.Logf("%d to score and %d to rank: %v", scoring, r.requests["all"]-scoring, r.requests)
			if r.requests["all"] > 70 || r.requests["GET scores"] > 2 || r.requests["GET rows"] > 5 {
				t.Error("that is too many")
			}

			// The keeper runs after every seventh system, as if its batches were small.
			r.resetCounts()
			r.refer("ref.txt", withErrors(1))
			for len(r.waiting) > 0 {
				if i := slices.Index(r.waiting, queue.ForLeaderboard(r.b)); i > 0 && len(r.waiting)%7 == 0 {
					r.waiting = slices.Insert(slices.Delete(r.waiting, i, i+1), 0, queue.ForLeaderboard(r.b))
				}
				r.step()
			}
			written := r.requests["PUT leaderboards"] / 3
			if t.Logf("new references wrote %d leaderboards in %d requests", written, r.requests["all"]); written > 4 {
				t.Error("that is too many")
			}
			if line := r.leaderboard().Systems[0]; line.System != "001.txt" || *line.Scores[0].Value != 0 {
				t.Errorf("the first line is %+v", line)
			}
			if systems < 300 {
				r.wantFresh()
			}
		})
	}
}

func TestNothingIsWrittenWhenNothingChanged(t *testing.T) {
	r := asr(t, `"max_submissions": 1`)
	for _, system := range []string{"a.txt", "red/a.txt", "red/b.txt"} {
		r.upload(system, good)
	}
	r.upload("short.txt", "one row\n")
	r.settle()
	r.resetCounts()
	for _, key := range r.keys {
		r.changed(key)
	}
	r.settle()
	if n := r.requests["PUT"] + r.requests["DELETE"] + r.requests["GET rows"] + r.requests["GET predictions"]; n > 0 {
		t.Errorf("the requests were %v", r.requests)
	}
}

func TestWhatIsLostOrDamagedOfALeaderboardIsMadeAgain(t *testing.T) {
	r := crowd(t, 3)
	for _, key := range []string{r.b.LeaderboardKey(), r.b.LeaderboardPageKey(), r.b.LeaderboardTableKey(), r.b.StandingsKey(), r.b.RulesKey(), r.b.RankingKey()} {
		want := r.objects[key].body
		r.put(key, object{body: want[:len(want)/2]})
		r.must(r.RebuildLeaderboard(t.Context(), r.b))
		if !bytes.Equal(r.objects[key].body, want) {
			t.Errorf("%s was not mended", key)
		}
	}
	for _, system := range []string{"000.txt", "001.txt", "002.txt"} {
		r.remove(system)
	}
	if r.settle(); len(r.keys) != 3 {
		t.Errorf("more than the references and the rules are left: %q", r.keys)
	}
}

// outdate makes a system's outputs those of another release.
func (r *rig) outdate(system string) {
	s := r.submission(system)
	for _, key := range []string{s.ScoresKey(), s.ResultKey(), s.RowsKey(), s.ReportKey()} {
		o := r.objects[key]
		o.Metadata["scorer"] = "0.1.0+c324f51c2c0f"
		o.body = bytes.ReplaceAll(o.body, []byte(`"`+eval.Version+`"`), []byte(`"0.1.0"`))
		r.put(key, o)
	}
}

func TestAResultOfAnotherVersionIsScoredAgainAndNotRanked(t *testing.T) {
	r := crowd(t, 2)
	r.outdate("000.txt")
	r.must(r.RebuildLeaderboard(t.Context(), r.b))
	if lines := r.leaderboard().Systems; lines[0].System != "001.txt" || lines[1].Status != eval.Waiting || len(lines[1].Scores) > 0 {
		t.Errorf("the old result is on the leaderboard: %+v", lines)
	}
	if version := r.result("000.txt").Version; version != eval.Version || r.leaderboard().Systems[0].System != "000.txt" {
		t.Errorf("the result is of version %s, and the leaderboard has %+v", version, r.leaderboard().Systems)
	}
}

func TestAnOldResultThatCannotBeScoredAgainIsNotQueuedForEver(t *testing.T) {
	r := crowd(t, 1)
	r.outdate("000.txt")
	r.must(r.GiveUp(t.Context(), r.submission("000.txt").PredictionsKey(), problem.Errorf(problem.Internal, "out of memory")))
	r.wantCodes(codes{"000.txt": problem.Internal})
}

func TestOddKeysDoNotWaitForEver(t *testing.T) {
	r := asr(t, "")
	r.upload("a\x01b.txt", good)
	r.upload("टीम\x1b/+%41.txt", poor)
	r.upload(strings.Repeat("x", bucket.MaxKeyBytes-len(r.b.Folder(bucket.Predictions))), good) // its result's key would be too long
	r.settle()
	if lines := r.leaderboard().Systems; len(lines) != 2 || lines[0].Rank == nil || lines[1].Rank == nil {
		t.Errorf("the leaderboard has %+v", lines)
	}
}

func TestPagesAndResultsAreStoredWithNoCache(t *testing.T) {
	r := crowd(t, 1)
	s := r.submission("000.txt")
	for _, key := range []string{s.ResultKey(), s.ReportKey(), r.b.LeaderboardKey(), r.b.LeaderboardPageKey(), r.b.LeaderboardTableKey()} {
		if got := r.objects[key].caching; got != "no-cache" {
			t.Errorf("%s has Cache-Control %q", key, got)
		}
	}
	wantWords(t, string(r.objects[r.b.LeaderboardTableKey()].body), "000.txt", "wer")
}
