package pipeline

import (
	"bytes"
	"encoding/json"
	"errors"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/cloud/queue"
	"github.com/tula-eval/tula/shared/internal/eval"
	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/internal/task"
)

// Each of these folders is a bucket as a release stores it. If a test of one fails,
// mend the code that reads it, or add a migration. Never write the folder again.
const (
	format1 = "../../../../testdata/format1"
	format2 = "../../../../testdata/format2"
	format3 = "../../../../testdata/format3"
)

func (r *rig) decode(path string, into any) {
	data, err := os.ReadFile(path)
	r.must(errors.Join(err, json.Unmarshal(data, into)))
}

func (r *rig) restore(folder, key string, o object) {
	var err error
	o.body, err = os.ReadFile(filepath.Join(folder, "objects", key))
	r.must(err)
	r.put(key, o)
}

// wantSameScore allows for the last digits, which differ between architectures.
func wantSameScore(t *testing.T, what string, got, want *eval.Score) {
	t.Helper()
	if got == nil || (got.Value == nil) != (want.Value == nil) || got.Value != nil && math.Abs(*got.Value-*want.Value) > 1e-9 {
		t.Errorf("%s is %+v, want %+v", what, got, want)
	}
}

// wantJobOpens merges the job that was running in a stored bucket.
func (r *rig) wantJobOpens(folder string) *eval.Result {
	r.t.Helper()
	var shard queue.Message
	r.decode(folder+"/shard.json", &shard)
	merged, err := r.work(r.t.Context(), shard)
	if r.must(err); merged == nil || merged.Result.Status != eval.Complete || merged.Result.Scores.Find("bertscore") == nil {
		r.t.Fatalf("the job was merged into %+v", merged)
	}
	return merged.Result
}

// upgrade does what follows a deployment, and checks that nothing that teams read is left as it was.
func (r *rig) upgrade() {
	r.t.Helper()
	r.must(r.Upgrade(r.t.Context()))
	r.settle()
	for _, key := range r.keys {
		public := strings.HasPrefix(key, bucket.Results) || strings.HasPrefix(key, bucket.Leaderboards)
		if public && strings.HasSuffix(key, ".json") && !strings.Contains(string(r.objects[key].body), `"version": "`+eval.Version) {
			r.t.Errorf("%s was not written again", key)
		}
	}
}

// The leaderboards of format 1 are ranked again, once each system has been scored
// by this version. Package local tests that each of its objects still opens.
func TestFormat1IsWrittenAgain(t *testing.T) {
	r := newRig(t, task.ASR)
	var metadata map[string]map[string]string
	r.decode(format1+"/metadata.json", &metadata)
	for key, stamp := range metadata {
		r.restore(format1, key, object{Metadata: stamp})
	}
	before := map[string]*eval.Leaderboard{}
	for _, name := range task.All() {
		r.b = bucket.Benchmark{Task: name, Name: "small"}
		before[name] = r.leaderboard()
	}
	r.wantJobOpens(format1)
	r.upgrade()
	for name, old := range before {
		r.b = bucket.Benchmark{Task: name, Name: "small"}
		for i, line := range r.leaderboard().Systems {
			was := old.Systems[i]
			if line.System != was.System || (line.Rank == nil) != (was.Rank == nil) || r.result(line.System).Version != eval.Version || line.Status == eval.Running {
				t.Errorf("%s has %+v, and had %+v", name, line, was)
			}
			if was.Rank != nil {
				wantSameScore(t, name+" "+line.System, line.Scores.Find(old.Metric), was.Scores.Find(old.Metric))
			}
		}
	}
}

// Format 2 has teams, slots, parts and equivalents. One job is still running: its
// shards are all stored, and its last message was still in the queue.
func TestFormat2IsWrittenAgain(t *testing.T) {
	r := stored(t, format2)
	if lines := r.leaderboard().Systems; len(lines) != 3 || lines[0].Team == "" {
		t.Errorf("the leaderboard has %+v", lines)
	}
	s := r.submission("red/z.zip")
	finished, err := eval.ParseResult(r.objects[s.ResultKey()].body)
	r.must(err)
	columns, err := eval.ReadRows(bytes.NewReader(r.objects[s.RowsKey()].body))
	if r.must(err); len(columns) != 4 {
		t.Errorf("there are %d columns, want 2 for each of 2 parts", len(columns))
	}
	for _, c := range columns {
		wantSameScore(t, c.Part+" "+c.Spec, &eval.Score{Value: new(c.Metric.Value(c.Rows.Sum()))}, finished.Parts[c.Part].Scores.Find(c.Spec))
	}
	merged := r.wantJobOpens(format2) // it has the same bytes as red/z.zip

	r.upgrade()
	// Only the stored slots say that z.zip came first: both files have the same time.
	r.wantCodes(codes{"red/z.zip": "", "red/a.zip": tooMany, "blue/running.zip": ""})
	for _, score := range finished.Scores {
		wantSameScore(t, score.Spec, merged.Scores.Find(score.Spec), &score)
		wantSameScore(t, score.Spec, r.result("red/z.zip").Scores.Find(score.Spec), &score)
	}
}

// Format 3 is a blind benchmark with a folder, a primary mark and a list of keywords.
// The job of blue/running.txt has all its shards, and its last message was still in the queue.
func TestFormat3OpensWhole(t *testing.T) {
	r := stored(t, format3)
	r.Measure = nil
	own := func(system string) *eval.Result {
		stored, err := r.Result(t.Context(), r.submission(system), problem.Maintainer)
		r.must(err)
		return stored.Result
	}
	finished := own("red/first.txt")
	for system, want := range map[string]eval.Status{"folder": eval.Complete, "red/second.txt": eval.Complete, "red/third.txt": eval.Failed, "blue/running.txt": eval.Running} {
		if view := r.result(system); view.Status != want || !view.Blind || own(system).Status != want {
			t.Errorf("%s has %s", system, view.JSON())
		}
	}
	status, err := r.desk().Status(t.Context(), r.b, "red", r.now)
	if r.must(err); !status.Rules.WasBlind || status.Left != 0 || !status.Files[0].Primary || status.Files[2].Status != eval.Failed {
		t.Errorf("the team's status is %+v", status)
	}
	standings, err := r.Leaderboard(t.Context(), r.b, problem.Maintainer)
	if r.must(err); len(standings.Board.Systems) != 5 || standings.Board.Systems[0].Rank == nil {
		t.Errorf("the standings are %s", standings.JSON)
	}
	e, err := r.EvaluationWithText(t.Context(), r.submission("red/first.txt"))
	r.must(err)

	var shard queue.Message
	r.decode(format3+"/shard.json", &shard)
	r.must(r.Work(t.Context(), shard, true))
	merged := own("blue/running.txt") // it has the same bytes as red/first.txt
	for _, score := range finished.Scores {
		wantSameScore(t, score.Spec, merged.Scores.Find(score.Spec), &score)
		wantSameScore(t, score.Spec, e.Result.Scores.Find(score.Spec), &score)
	}
	if merged.Scores.Find("bwer") == nil || merged.Scores.Find("bertscore") == nil {
		t.Errorf("the merge gave %s", merged.JSON())
	}
}

// stored returns a rig that holds the benchmark translation/small of a fixture.
func stored(t *testing.T, folder string) *rig {
	r := newRig(t, task.Translation)
	r.b.Name = "small"
	var objects map[string]object
	r.decode(folder+"/metadata.json", &objects)
	for key, o := range objects {
		r.restore(folder, key, o)
	}
	return r
}
