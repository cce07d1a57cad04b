package submit_test

import (
	"archive/zip"
	"bytes"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/tula-eval/tula/shared/internal/cloud/contest"
	"github.com/tula-eval/tula/shared/internal/cloud/service"
	"github.com/tula-eval/tula/shared/internal/cloud/submit"
	"github.com/tula-eval/tula/shared/internal/eval"
	"github.com/tula-eval/tula/shared/internal/input"
	"github.com/tula-eval/tula/shared/internal/problem"
)

func file(name, text string) service.File { return service.File{Name: name, Data: []byte(text)} }

// folder zips a name, its text, the next name and so on.
func folder(t *testing.T, namesAndTexts ...string) service.File {
	f := input.File{Name: "ours"}
	for pair := range slices.Chunk(namesAndTexts, 2) {
		f.Members = append(f.Members, input.File{Name: pair[0], Open: func() (io.ReadCloser, error) {
			return io.NopCloser(strings.NewReader(pair[1])), nil
		}})
	}
	zipped, err := submit.Read(t.Context(), f)
	if err != nil {
		t.Fatal(err)
	}
	return zipped
}

func TestWhatIsRefusedBeforeAnUpload(t *testing.T) {
	none, two := &eval.Leaderboard{}, &eval.Leaderboard{Extent: eval.Extent{Segments: 2}}
	parts, err := eval.ParseLeaderboard([]byte(`{"format": 1, "segments": 3, "parts": {"hi": {"segments": 2}, "ta": {"segments": 1}}}`))
	if err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct {
		task  string
		file  service.File
		board *eval.Leaderboard
		want  problem.Code
	}{
		"the right rows":          {"ocr", file("a.txt", "a\nb\n"), two, ""},
		"blank lines at the end":  {"ocr", file("a.txt", "a\nb\n\n\n"), two, ""},
		"too few rows":            {"ocr", file("a.txt", "a\n"), two, problem.SegmentMismatch},
		"too many rows":           {"ocr", file("a.txt", "a\nb\nc\n"), two, problem.SegmentMismatch},
		"no leaderboard":          {"ocr", file("a.txt", "a\n"), none, ""},
		"an empty file":           {"ocr", file("a.txt", ""), none, problem.SegmentMismatch},
		"broken JSON":             {"ocr", file("a.jsonl", `{"id":`), none, problem.BadFormat},
		"not UTF-8":               {"ocr", file("a.txt", "a\xff\nb\n"), two, problem.BadEncoding},
		"fewer rows, with ids":    {"asr", file("a.jsonl", `{"id": "1", "prediction": "a"}`), two, ""},
		"fewer rows of Kaldi":     {"asr", file("a.txt", "utt-001 a b\n"), two, ""},
		"a broken zip":            {"ocr", file("a.zip", "a\nb\n"), none, problem.BadFormat},
		"a file for each page":    {"ocr", folder(t, "1.txt", "a\nb\nc\n", "2.txt", "b\n"), two, ""},
		"every part":              {"translation", folder(t, "hi.txt", "a\nb\n", "ta/out.txt", "a\n"), parts, ""},
		"one part alone":          {"translation", file("ta.txt", "a\n"), parts, ""},
		"one short part alone":    {"translation", file("hi.txt", "a\n"), parts, problem.SegmentMismatch},
		"a short part":            {"translation", folder(t, "hi.txt", "a\n", "ta.txt", "a\n"), parts, problem.SegmentMismatch},
		"no name of a part":       {"translation", folder(t, "hindi.txt", "a\nb\n", "tamil.txt", "a\n"), parts, problem.SegmentMismatch},
		"a broken part, no board": {"translation", folder(t, "hi.jsonl", `{"id":`, "ta.txt", "a\n"), none, problem.BadFormat},
	} {
		err := service.Outline(&contest.Rules{Task: c.task}, c.board).Check(t.Context(), c.file.Input())
		if cause := problem.As(err); (err == nil) != (c.want == "") || err != nil && (cause == nil || cause.Code != c.want) {
			t.Errorf("%s: got %#v, want the code %q", name, err, c.want)
		}
	}
}

// A team can run the command again only if the zip is the same each time.
func TestAFolderAlwaysGivesTheSameZip(t *testing.T) {
	zipped := folder(t, "hi.txt", "a\n", "ta.txt", "b\n")
	archive, err := zip.NewReader(bytes.NewReader(zipped.Data), int64(len(zipped.Data)))
	if err != nil || zipped.Name != "ours.zip" || len(archive.File) != 2 {
		t.Fatalf("%s: %v", zipped.Name, err)
	}
	for _, member := range archive.File {
		if member.Modified.Year() > 1980 {
			t.Errorf("%s has the time %s", member.Name, member.Modified)
		}
	}
}
