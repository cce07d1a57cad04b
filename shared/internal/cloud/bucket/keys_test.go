package bucket

import (
	"testing"
	"time"
)

func TestOnlyKeysOfTheExactDepthAreSubmissions(t *testing.T) {
	calls := Benchmark{Task: "asr", Name: "calls"}
	for key, want := range map[string]Submission{
		"predictions/asr/calls/a.txt":          {Benchmark: calls, File: "a.txt"},
		"predictions/asr/calls/टीम 1/a+b.txt":  {Benchmark: calls, Team: "टीम 1", File: "a+b.txt"},
		"predictions/asr/calls/red/run/a.txt":  {},
		"predictions/asr/calls//a.txt":         {},
		"predictions/asr/calls/../a.txt":       {},
		"predictions/asr/calls/.git/config":    {},
		"predictions/asr/calls/red/":           {},
		"predictions/asr/calls/":               {},
		"predictions/asr/a.txt":                {},
		"predictions/ASR/calls/a.txt":          {},
		"references/asr/calls/hindi/ref.jsonl": {},
	} {
		got, ok := ParseSubmission(key)
		if got != want || ok != (want != Submission{}) || ok && got.PredictionsKey() != key {
			t.Errorf("%s gives %+v and %t, want %+v", key, got, ok, want)
		}
	}
}

func TestATeamsKeysFollowItsUpload(t *testing.T) {
	s := Submission{Benchmark: Benchmark{Task: "ocr", Name: "pages"}, Team: "red", File: "a.zip"}
	for got, want := range map[string]string{
		s.System():                      "red/a.zip",
		s.ResultKey():                   "results/ocr/pages/red/a.zip.json",
		s.ReportKey():                   "reports/ocr/pages/red/a.zip.html",
		s.RowsKey():                     "rows/ocr/pages/red/a.zip",
		s.SlotsKey(s.Team):              "slots/ocr/pages/red.json",
		s.ReferenceKey("ta", "ref.txt"): "references/ocr/pages/ta/ref.txt",
		s.LeaderboardTableKey():         "leaderboards/ocr/pages.csv",
	} {
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestANoteNamesItsFile(t *testing.T) {
	calls := Benchmark{Task: "asr", Name: "calls"}
	for _, note := range []Note{{Submission{calls, "red", "run-1-b.txt"}, PrimaryNote}, {Submission{calls, "", "a.txt"}, AskNote}} {
		if got, ok := ParseNote(note.Key(time.Now())); !ok || got != note || !Ignored(note.Key(time.Now())) {
			t.Errorf("%+v came back as %+v", note, got)
		}
	}
	for _, name := range []string{"ask-1-a.txt", ".ask-1", ".ask-1-", ".ask-1-.ask-2-a.txt", ".other-1-a.txt", "deep/.ask-1-a.txt"} {
		if note, ok := ParseNote(calls.TeamFolder("red") + name); ok {
			t.Errorf("%s is the note %+v", name, note)
		}
	}
}
