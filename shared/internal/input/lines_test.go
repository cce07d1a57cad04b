package input

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/internal/settings"
	"github.com/tula-eval/tula/shared/internal/task"
)

func TestLineFiles(t *testing.T) {
	run(t, []example{
		{name: "CRLF and no last line end", files: of("ref", "a\r\nb\r\n", "sys", "x\ny"), want: of("a=x", "b=y")},
		{name: "other line ends are text", files: of("ref", "a\u2028b\u0085c\fd\re\n", "sys", "x\n"), want: of("a\u2028b\u0085c\fd\re=x")},
		{name: "empty lines are segments", files: of("ref", "a\n\nc\n", "sys", "\ny\n\n"), want: of("a=", "=y", "c=")},
		{name: "spare lines in the predictions", files: of("ref", "a\nb\n", "sys", "x\n\n \n\n"), want: of("a=x", "b=")},
		{name: "spare lines in the references", files: of("ref", "a\n\n\n\n", "sys", "x\ny\n"), code: problem.SegmentMismatch, says: of("not segments")},
		{name: "tags in brackets", files: of("ref", "[noise] a\n{laugh}\n", "sys", "x\ny\n"), want: of("[noise] a=x", "{laugh}=y")},
		{name: "several references and sources", files: of("ref", "a\n\n\n", "ref2", "c\nd\n", "src", "s\nt\n\n", "sys", "x\ny\n"), want: of("a|c=x", "d=y")},

		{name: "too few", files: of("ref", "a\nb\nc\n", "sys", "x\ny\n"), code: problem.SegmentMismatch, says: of("sys has 2 rows", "ref has 3")},
		{name: "too many", files: of("ref", "a\n\n", "sys", "x\ny\nz"), code: problem.SegmentMismatch},
		{name: "a second reference fills a spare line", files: of("ref", "a\n\n", "ref2", "c\nd\n", "sys", "x\n"), code: problem.SegmentMismatch},
		{name: "references disagree", files: of("ref", "a\nb\n", "ref2", "c\n", "sys", "x\ny\n"), code: problem.SegmentMismatch, says: of("ref2")},
		{name: "sources disagree", files: of("ref", "a\nb\n", "src", "s\n", "sys", "x\ny\n"), code: problem.SegmentMismatch, says: of("src")},
		{name: "empty sources", files: of("ref", "a\n", "src", "", "sys", "x\n"), code: problem.SegmentMismatch, says: of("src")},
		{name: "CR alone in CTM", files: of("ref.stm", "r A s 0 9 a b\n", "sys.ctm", "r A 0.1 0.5 a\rr A 1.1 0.5 b\r"), code: problem.BadFormat, says: of("sys.ctm, line 1", "CR alone")},
		{name: "CR alone", files: of("ref", "a\rb\r", "sys", "x\ry\r"), code: problem.BadFormat, says: of("ref, line 1", "CR")},
		{name: "no predictions", files: of("ref", "\n", "sys", ""), code: problem.SegmentMismatch},
		{name: "no rows at all", files: of("ref", "", "sys", ""), code: problem.NoReferences},
		{name: "no references", files: of("sys", "x\n"), code: problem.NoReferences, says: of("--ref")},
	})
}

func TestKaldi(t *testing.T) {
	const ref, sys = "u1 a\nu2 b\n", "u2\ty\n\n u1  x \n"
	detected := of(problem.IDsDetected)
	run(t, []example{
		{name: "by name", task: task.OCR, files: of("data/text", "one a\ntwo b\n", "sys.kaldi", "two y\none x\n"), want: joinedByID},
		{name: "an id alone", files: of("text", ref, "sys.kaldi", "u2\nu1 x\n"), want: of("a=x", "b=")},
		{name: "detected", files: of("ref", ref, "sys", sys), want: joinedByID, warnings: detected, says: of("ref and sys")},
		{name: "detected in a second reference", files: of("ref", ref, "ref2", "u2 d\nu1 c\n", "sys", sys), want: of("a|c=x", "b|d=y"), warnings: detected},
		{name: "detected against named ids", files: of("ref.jsonl", refByID, "sys", "wav/u2.wav y\nwav/u1.wav x\n"), want: joinedByID, warnings: detected},
		{name: "confirmed", settings: settings.Settings{Format: "kaldi"}, files: of("ref", ref, "sys", sys), want: joinedByID},
		{name: "denied", settings: settings.Settings{Format: "lines"}, files: of("text", ref, "sys", "u2 y\nu1 x\n"), want: of("u1 a=u2 y", "u2 b=u1 x")},
		{name: "one side only", settings: settings.Settings{Format: "kaldi,auto"}, files: of("ref", ref, "sys", "x\ny\n"), want: joinedByID},
		{name: "not for other tasks", task: task.OCR, files: of("ref", "1 a\n2 b\n", "sys", "2 y\n1 x\n"), want: of("1 a=2 y", "2 b=1 x")},
		{name: "one line", files: of("ref", "u1 a\n", "sys", "u1 x\n"), want: of("a=x"), warnings: detected},
		{name: "not for one line that starts with a number", files: of("ref", "10 a\n", "sys", "10 x\n"), want: of("10 a=10 x")},
		{name: "not for one line that only one file starts so", files: of("ref", "B12 a\n", "sys", "x y\n"), want: of("B12 a=x y")},
		{name: "one id without a digit", files: of("ref", ref+"intro c\n", "sys", "intro z\n"+sys), want: of("a=x", "b=y", "c=z"), warnings: detected},
		{name: "no id with a digit", files: of("ref", "a_x a\nb_x b\n", "sys", "b_x y\na_x x\n"), want: joinedByID, warnings: detected},
		{name: "not for spoken numbers", files: of("ref", "10 a\n2nd b\n", "sys", "11 x\n3rd y\n"), want: of("10 a=11 x", "2nd b=3rd y")},
		{name: "not for repeated tokens", files: of("ref", "1 a\n1 b\n", "sys", "1 x\n1 y\n"), want: of("1 a=1 x", "1 b=1 y")},
		{name: "not for tokens alone", files: of("ref", "1\n2\n", "sys", "2\n1\n"), want: of("1=2", "2=1")},

		{name: "only one looks so", files: of("ref", ref, "sys", "x\ny\n"), code: problem.BadFormat, says: of("--format", "kaldi,auto")},
		{name: "ids of two kinds", files: of("ref", ref, "sys", "v1 x\nv2 y\n"), code: problem.BadFormat, says: of("--format")},
		{name: "named ids in another task", task: task.OCR, files: of("ref.jsonl", refByID, "sys", sys), code: problem.BadFormat, says: of("auto,kaldi")},
		{name: "named ids and a broken line", files: of("ref.jsonl", refByID, "sys", "u1 x\nand\nu2 y\n"), code: problem.BadFormat, says: of("auto,kaldi")},
		{name: "nothing but ids", files: of("ref.jsonl", refByID, "sys", "u1\nu2\n"), code: problem.BadFormat},
		{name: "repeated id", files: of("ref", ref, "sys", "u1 x\nu2 y\nu1 z\n"), code: problem.DuplicateID, says: of("line 3", `"u1"`, "line 1")},
		{name: "a first word is not quoted", files: of("text", secret+" a\n"+secret+" b\n", "sys.kaldi", sys), code: problem.DuplicateID},
		{name: "nor when it is missing", files: of("text", "u1 a\n"+secret+" b\n", "sys.kaldi", sys), code: problem.SegmentMismatch, says: of("text, line 2")},
	})
}

func TestOtherFormatsUnderAPlainName(t *testing.T) {
	refusal := func(name, content, format string) example {
		return example{name: name, files: of("ref.txt", content, "sys.txt", content), code: problem.BadFormat, says: of("line 1", "--format", "to "+format)}
	}
	tabs := refusal("ids and tabs", "img1.png\ta\nimg2.png\tb\n", "tsv")
	tabs.task = task.OCR
	run(t, []example{
		refusal("JSON Lines", secretByID, "json"),
		refusal("an indented array", "[\n  \"a\"\n]\n", "json"),
		refusal("XML", "<?xml version=\"1.0\"?>\n<a/>", "xml"),
		refusal("CSV", "id,text\nu1,a\n", "csv"),
		refusal("TSV", "id\ttext\nu1\ta\n", "tsv"),
		refusal("trn", "a (u1)\nb (u2)\n", "trn"),
		tabs,
		{name: "headers of one column", files: of("ref", "Reference\na\n", "sys", "Prediction\nx\n"), code: problem.BadFormat},
		{name: "declared lines", settings: settings.Settings{Format: "lines"}, files: of("ref", "id,text", "sys", `{"a": 1}`), want: of(`id,text={"a": 1}`)},
	})
}

func TestFormatSetting(t *testing.T) {
	const sys = `{"id": "u2", "hyp": "y"}` + "\n" + `{"id": "u1", "hyp": "x"}`
	run(t, []example{
		{name: "for both", settings: settings.Settings{Format: "JSONL"}, files: of("ref.txt", refByID, "-", sys), want: joinedByID},
		{name: "an extension wins over one name", settings: settings.Settings{Format: "kaldi"}, files: of("ref.jsonl", refByID, "sys", "u2 y\nu1 x\n"), want: joinedByID},
		{name: "a pair wins over an extension", settings: settings.Settings{Format: "auto,lines"}, files: of("ref.jsonl", refByID, "sys.csv", "x,z\ny\n"), want: of("a=x,z", "b=y")},
		{name: "lines beside JSON", settings: settings.Settings{Format: "json"}, files: of("ref.txt", "[a]\nb\n", "-", `["x", "y"]`), want: of("[a]=x", "b=y")},
		{name: "lines beside CSV", settings: settings.Settings{Format: "csv"}, files: of("ref.txt", "\"a\"\nb\n", "-", "hyp\nx\ny\n"), want: of(`"a"=x`, "b=y")},
		{name: "says why a file was read so", settings: settings.Settings{Format: "trn"}, files: of("ref.txt", secret, "-", "x (u1)"), code: problem.BadFormat, says: of("lines,trn")},
		{name: "unknown", settings: settings.Settings{Format: "docx"}, files: of("sys", ""), code: problem.BadSettings, says: of(`"docx"`, "kaldi")},
		{name: "three", settings: settings.Settings{Format: "csv,csv,csv"}, files: of("sys", ""), code: problem.BadSettings},
	})
}

func TestTRN(t *testing.T) {
	run(t, []example{
		{name: "ids in any case", files: of("ref.trn", ";; a comment\n(uh) a (U1)\n\nb(u2) \n", "sys.trn", "(U2)\n{x} z (u1)\n"), want: of("(uh) a={x} z", "b=")},
		{name: "alternatives in a prediction", files: of("ref", "a", "sys.trn", "{ x / z } (u1)\n"), code: problem.BadFormat, says: of("alternatives")},
		{name: "against another format", files: of("ref.jsonl", refByID, "sys.trn", "y (U2)\nx (U1)\n"), want: joinedByID},
		{name: "repeated in another case", files: of("ref.jsonl", refByID, "sys.trn", "x (u1)\ny (U1)\n"), code: problem.DuplicateID},
		{name: "no id", files: of("ref.trn", "a (u1)\n"+secret+"\n", "sys", "x"), code: problem.BadFormat, says: of("ref.trn, line 2")},
		{name: "open brace", files: of("ref.trn", "{ "+secret+" / b (u1)\n", "sys", "x"), code: problem.BadFormat, says: of("braces")},
		{name: "nested braces", files: of("ref.trn", "{ a / { b / c } } (u1)\n", "sys", "x"), want: of("a=x")},
		{name: "stray brace", files: of("ref.trn", "a } (u1)\n", "sys", "x"), code: problem.BadFormat},
	})
	c := load(t, example{files: of("ref.trn", "a (u1)\n{ @ / the } {laugh} { and/or / and or } {b/c} (u2)\nd (u3)\n", "sys", "x\ny\nz\n")})
	want := [][]string{{"", "the"}, {"{laugh}"}, {"and/or", "and or"}, {"b", "c"}}
	if diff := cmp.Diff(want, c.Segments[1].Lattice); diff != "" || c.Segments[0].Lattice != nil || c.Segments[2].Lattice != nil {
		t.Errorf("lattices of %+v: %s", c.Segments, diff)
	}
	if got := c.Segments[1].References[0]; got != "{laugh} and/or b" {
		t.Errorf("the first spellings are %q", got)
	}
}
