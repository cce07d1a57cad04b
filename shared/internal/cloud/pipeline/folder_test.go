package pipeline

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/internal/task"
)

// calls returns a rig whose references are three recordings of four words.
func calls(t *testing.T, settings string) *rig {
	r := newRig(t, task.ASR)
	r.refer("ref.tsv", "id\treference\na\tthe train is late\nb\twe will wait here\nc\tthe tea is hot\n")
	r.set(settings)
	return r
}

// output writes a file into the folder of the system "run", or deletes it if the text is "-".
func (r *rig) output(name, text string) {
	key := r.submission("run").OutputsFolder() + name
	if r.changed(key); text == "-" {
		r.delete(key)
	} else {
		r.put(key, object{body: []byte(text)})
	}
}

func TestAFolderIsScoredOnceAllItsFilesHaveCome(t *testing.T) {
	r := calls(t, "")
	r.output(".write_access_check_file.temp", "")
	if r.settle(); r.requests["PUT results"] > 0 {
		t.Error("a service's check of its rights made a system")
	}
	r.output("c.txt", "the tea is hot\n")
	r.output("day 2/a.txt", "the brain is late\n")
	r.wantCodes(codes{"run": problem.Incomplete})
	if wantWords(t, r.result("run").Error.Message, "2 of the 3", "_SUCCESS"); r.requests["GET outputs"] > 0 {
		t.Error("files were read before all had come")
	}
	r.output("b.txt", "we will wait here\n")
	wantWER(t, r.result("run").Scores, 1.0/12)
	if lines := r.leaderboard().Systems; len(lines) != 1 || lines[0].System != "run" || lines[0].Rank == nil {
		t.Errorf("the leaderboard has %+v", lines)
	}

	r.output("b.txt", "we wait here\n")
	wantWER(t, r.result("run").Scores, 2.0/12)
	r.output("b.txt", "-")
	r.wantCodes(codes{"run": problem.Incomplete})
	r.output("c.txt", "-")
	r.output("day 2/a.txt", "-")
	if r.settle(); len(r.keys) != 4 {
		t.Errorf("more than the references, the rules and the service's file are left: %q", r.keys)
	}
}

func TestTheSenderMarksTheEndOfAFolderThatLacksFiles(t *testing.T) {
	r := calls(t, `"missing": "empty"`)
	r.output("a.txt", "the train is late\n")
	r.output("b.txt", "we will wait here\n")
	r.wantCodes(codes{"run": problem.Incomplete})
	r.output("_SUCCESS", "")
	wantWER(t, r.result("run").Scores, 4.0/12)
	r.set("")
	r.wantCodes(codes{"run": problem.SegmentMismatch})
}

func TestANameThatIsAFileAndAFolderFails(t *testing.T) {
	r := calls(t, `"missing": "empty"`)
	r.upload("run", "a the train is late\nb we will wait here\nc the tea is hot\n")
	r.output("a.txt", "the train is late\n")
	r.wantCodes(codes{"run": problem.BadKey})
	wantWords(t, r.result("run").Error.Message, "predictions/asr/b/run", "outputs/asr/b/run/")
	r.remove("run")
	r.wantCodes(codes{"run": problem.Incomplete})
}

func TestEachFileOfAFolderCopiedUnderPredictionsPointsToOutputs(t *testing.T) {
	r := calls(t, "")
	for i := range 21 {
		r.upload(fmt.Sprintf("run/%d.json", i), `{"jobName": "a", "results": {"transcripts": [{"transcript": "the train is late"}], "items": []}}`)
	}
	for _, file := range []string{"run/0.json", "run/20.json"} {
		wantWords(t, r.result(file).Error.Message, "outputs/asr/b/")
	}
	r.set(`"max_submissions": 1`)
	if message := r.result("run/1.json").Error.Message; strings.Contains(message, "outputs/") {
		t.Errorf("a team of a shared task is told %s", message)
	}
}

func TestAFolderThatKeepsGrowingIsCountedOnceForAnEvent(t *testing.T) {
	r := calls(t, "")
	r.output("a.txt", "the train is late\n")
	r.before = func(method, key string) {
		if method == "LIST" && key == r.submission("run").OutputsFolder() {
			r.output(fmt.Sprintf("more-%d.txt", len(r.keys)), "tea\n")
		}
	}
	r.must(r.Score(t.Context(), r.submission("run").PredictionsKey()))
	if wantWords(t, string(r.objects[r.submission("run").ResultKey()].body), "1 of the 3"); r.requests["PUT scores"] != 1 {
		t.Errorf("%d results were written", r.requests["PUT scores"])
	}
	r.before = func(method, key string) {
		if method == "LIST" && key == r.b.Folder(bucket.Outputs) {
			r.output(fmt.Sprintf("more-%d.txt", len(r.keys)), "tea\n")
		}
	}
	if r.must(r.RebuildLeaderboard(t.Context(), r.b)); r.requests["PUT standings"] != 1 {
		t.Errorf("%d leaderboards were written", r.requests["PUT standings"])
	}
}
