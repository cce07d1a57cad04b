package input

import (
	"strings"
	"testing"

	"github.com/tula-eval/tula/shared/internal/input/format"
	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/internal/settings"
	"github.com/tula-eval/tula/shared/internal/task"
)

// folder makes a folder of names and contents, given in turn.
func folder(name string, parts ...string) File {
	f := File{Name: name, Members: []File{}}
	for i := 0; i < len(parts); i += 2 {
		f.Members = append(f.Members, file(parts[i], parts[i+1]))
	}
	return f
}

func TestFoldersAndZips(t *testing.T) {
	truth := of("p10.gt.txt", "b\n", "p2-gt.txt", "a\r\n\r\n c \f", "p2.png", "\x89PNG", "README.md", "about", ".DS_Store", "\x00")
	want := of("a c=x", "b=y")
	both := of("out/p10.tess.alto.xml", `<alto><Page><String CONTENT="y"/></Page></alto>`, "out/p2.json", `{"text": "x", "language": "hi"}`, "__MACOSX/out/._p2.json", "\x00")
	timed := shaped("[00:0$N] $T", heard)
	for _, test := range []struct {
		example
		references, predictions []string // A folder, if there is more than one file.
	}{
		{example{name: "ids without extensions", want: want}, truth, both},
		{example{name: "against ids", want: want}, truth, of("sys.tsv", "/scans/p10.bin.png\ty\np2\tx\n")},
		{example{name: "against Kaldi text", want: want, warnings: of(problem.IDsDetected)}, truth, of("sys.txt", "p10 y\np2 x\n")},
		{example{name: "a format meant for the other file", settings: settings.Settings{Format: "kaldi"}, want: want}, truth, of("sys.txt", "p10 y\np2 x\n")},
		{example{name: "subfolders", want: joinedByID}, of("ref.csv", "path,ref\n/d/a/1.wav,a\n/d/b/1.wav,b\n"), of("b/1.txt", "y", "a/1.srt", "1\n00:00:01,000 --> 00:00:02,000\nx\n")},
		{example{name: "numbers are no extensions", want: joinedByID}, of("t.1.txt", "a", "t.2.txt", "b"), of("t.2.ctm", "t 1 0 1 y", "t.1.txt", "x")},
		{example{name: "in name order", settings: settings.Settings{IDField: "none"}, want: want}, truth, of("sys.txt", "x\ny\n")},
		{example{name: "whole files of any task", task: task.Translation, settings: settings.Settings{Format: "whole"}, want: want}, truth, both},
		{example{name: "one timetable", want: of("a c="+strings.Join(strings.Split(strings.TrimSpace(timed), "\n"), " "), "b=y")}, truth, of("p2.txt", timed, "p10.txt", "y")},

		{example{name: "one missing", code: problem.SegmentMismatch, says: of(`"p10"`, "/p10.gt.txt")}, truth, of("p2.txt", "x", "p3.txt", "y")},
		{example{name: "two for one page", code: problem.DuplicateID, says: of("p2.txt", "p2.vtt")}, truth, of("p2.txt", "x", "p2.vtt", "WEBVTT")},
		{example{name: "against lines", code: problem.SegmentMismatch, says: of("no ids")}, truth, of("sys.txt", "x\ny\n")},
		{example{name: "languages", task: task.Translation, code: problem.BadFormat, says: of("{part}", "whole")}, truth, both},
		{example{name: "tables", code: problem.BadFormat, says: of("p2.tsv", "2 segments")}, truth, of("p2.tsv", "u1\tx\nu2\ty\n", "p10.txt", "y")},
		{example{name: "timestamps", code: problem.BadFormat, says: of("timestamps")}, truth, of("p2.txt", timed, "p10.txt", timed)},
		{example{name: "another format", code: problem.BadFormat, says: of("p2.txt", "JSON")}, truth, of("p2.txt", `{"text": "x"}`, "p10.txt", "y")},
		{example{name: "not text", code: problem.BadEncoding, says: of("p10.txt, line 1")}, truth, of("p2.txt", "x", "p10.txt", "\xff")},
	} {
		for _, extension := range of("", ".zip") {
			pack := func(name string, parts []string) File {
				switch {
				case len(parts) == 2:
					return file(parts[0], parts[1])
				case extension == "":
					return folder(name, parts...)
				}
				return file(name+extension, zipOf(t, parts...))
			}
			t.Run(test.name+extension, func(t *testing.T) {
				in := test.inputs()
				in.References, in.Predictions = of(pack("gt", test.references)), pack("ocr", test.predictions)
				test.check(t, in)
			})
		}
	}
}

func TestZipOfOneFile(t *testing.T) {
	archive := zipOf(t, "../../u1.txt", "x", "u2.txt", "y")
	run(t, []example{
		{name: "lines", files: of("ref", "a\nb\n", "sys.zip", zipOf(t, "run/out.txt", "x\ny\n")), want: joinedByID},
		{name: "both zipped", task: task.Translation, files: of("ref.zip", zipOf(t, "test.hi", "a\nb\n"), "sys.zip", zipOf(t, "out.txt", "x\ny\n")), want: joinedByID},
		{name: "both roles", files: of("sys.zip", zipOf(t, "run.csv", "ref,hyp\na,x\nb,y\n")), want: joinedByID},
		{name: "one of the recordings", files: of("ref.jsonl", refByID, "sys.zip", zipOf(t, "u1.txt", "x\ny\n")), code: problem.SegmentMismatch, says: of(`"u2"`)},
		{name: "a name that leads outside", files: of("ref.jsonl", refByID, "sys.zip", archive), want: joinedByID},
		{name: "empty", files: of("ref", "a", "sys.zip", zipOf(t)), code: problem.SegmentMismatch},
		{name: "no references", files: of("sys.zip", archive), code: problem.NoReferences},
		{name: "cut short", files: of("ref", "a", "sys.zip", archive[:len(archive)-5]), code: problem.BadFormat, says: of("cut short")},
		{name: "a damaged member", files: of("ref.jsonl", refByID, "sys.zip", strings.Replace(archive, "u2.txt", "u2.txt\xff", 1)), code: problem.BadFormat},
		{name: "too many members", files: of("ref", "a", "sys.zip", strings.Repeat("PK\x01\x02", format.MaxMembers+1)), code: problem.TooLarge, says: of("200,000")},
	})
}

func TestBudget(t *testing.T) {
	const size = 1 << 20
	text := strings.Repeat(strings.Repeat("x", 1023)+"\n", size/1024)
	stream := file("ref", text)
	stream.Size = 0
	for _, f := range of(file("ref", text), stream, file("ref.gz", gzipped(text)), file("ref.zip", zipOf(t, "ref.txt", text))) {
		in := Inputs{Task: task.Translation, References: of(f, f, f), Predictions: file("sys", text), Budget: NewBudget(4*size, "raise MemorySize")}
		if _, err := Load(t.Context(), in); err != nil {
			t.Errorf("%s, exactly at the limit: %v", f.Name, err)
		}
		var err error
		if used := allocated(func() { _, err = Load(t.Context(), in) }); used > size/4 {
			t.Errorf("%s: a spent budget let %d bytes be allocated", f.Name, used)
		}
		checkRefusal(t, err, problem.TooLarge, "4 MiB", "raise MemorySize")
		in.References, in.Budget = of(f, f, f, f), NewBudget(4*size, "")
		_, err = Load(t.Context(), in)
		checkRefusal(t, err, problem.TooLarge, "together")
	}
	pages := of("1.txt", text, "2.txt", text)
	for _, f := range of(folder("sys", pages...), file("sys.zip", zipOf(t, pages...))) {
		_, err := Load(t.Context(), Inputs{Task: task.OCR, References: of(file("ref", "a")), Predictions: f, MaxBytes: size})
		checkRefusal(t, err, problem.TooLarge, f.Name+" is over the limit of 1 MiB")
	}
}
