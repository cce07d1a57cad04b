package input

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/internal/settings"
	"github.com/tula-eval/tula/shared/internal/task"
)

func TestJoinByID(t *testing.T) {
	empty := settings.Settings{Missing: "empty"}
	nemo := func(path, offset, field, text string) string {
		return fmt.Sprintf(`{"audio_filepath": %q, "offset": %s, %q: %q}`, path, offset, field, text)
	}
	run(t, []example{
		{name: "numbers equal their text", files: of("ref.csv", "id,ref\n1,a\n2,b\n", "sys.jsonl", jsonl(`{"id": 2, "hyp": "y"}`, `{"id": 1, "hyp": "x"}`)), want: joinedByID},
		{name: "base names", files: of("ref.csv", "file,ref\nu1.flac,a\nC:\\d\\u2.wav,b\n", "sys.csv", "path,hyp\nu2,y\n/data/u1.wav,x\n"), want: joinedByID},
		{name: "whole paths first", files: of("ref.csv", "path,ref\np/1.wav,a\nq/1.wav,b\n", "sys.csv", "path,hyp\nq/1.wav,y\np/1.wav,x\n"), want: joinedByID},
		{name: "NeMo offsets", want: joinedByID, files: of(
			"ref.json", jsonl(nemo("r.wav", "null", "text", "a"), nemo("r.wav", "2.50", "text", "b")),
			"sys.json", jsonl(nemo("/d/r.wav", "2.5", "pred_text", "y"), nemo("/d/r.wav", "0.0", "pred_text", "x")))},
		{name: "a named id beside a usual one", settings: settings.Settings{IDField: "clip"}, files: of("ref.csv", "id,clip,ref\n7,u1,a\n7,u2,b\n", "sys.csv", "id,hyp\nu2,y\nu1,x\n"), want: joinedByID},
		{name: "several files", files: of("ref.jsonl", refByID, "ref2.json", `{"u2": "d", "u1": "c"}`, "sys.json", `{"u2": "y", "u1": "x"}`), want: of("a|c=x", "b|d=y")},
		{name: "ids from the sources", files: of("ref", "a\nb\n\n", "src.csv", "id,text\nu1,s\nu2,t\n", "sys.json", `{"u2": "y", "u1": "x"}`), want: joinedByID},
		{name: "missing as empty", settings: empty, files: of("ref.jsonl", refByID, "sys.json", `{"u2": "y"}`), want: of("a=", "b=y"), warnings: of(problem.MissingPredictions), says: of(`"u1"`)},
		{name: "extra", files: of("ref.jsonl", refByID, "sys.json", `{"u2": "y", "u\u001b9": "z", "u1": "x"}`), want: joinedByID, warnings: of(problem.ExtraPredictions), says: of(`"u\x1b9"`)},

		{name: "missing", files: of("ref.jsonl", secretByID, "sys.json", `{"u1": "x"}`), code: problem.SegmentMismatch, says: of(`"u2"`, "ref.jsonl, line 2", "--missing empty")},
		{name: "ids are text", files: of("ref.csv", "id,ref\n01,a\n2,b\n", "sys.csv", "id,hyp\n1,x\n2,y\n"), code: problem.SegmentMismatch},
		{name: "a suffix is no extension", files: of("ref.csv", "id,ref\ndoc.a,a\n", "sys.csv", "id,hyp\ndoc.b,x\n"), code: problem.SegmentMismatch},
		{name: "none match", settings: empty, files: of("ref.jsonl", secretByID, "sys.json", `{"`+strings.Repeat("v", 500)+`": "x"}`), code: problem.SegmentMismatch, says: of("--id-field", `v"…`)},
		{name: "base names not unique", settings: empty, files: of("ref.csv", "path,ref\np/1.wav,a\nq/1.wav,b\n2.wav,c\n", "sys.csv", "id,hyp\n1,x\n2,z\n"), code: problem.SegmentMismatch, says: of("base name")},
		{name: "a base name already taken", files: of("ref.csv", "path,ref\np/1.wav,a\nq/1.wav,b\n", "sys.csv", "path,hyp\np/1.wav,x\nr/1.wav,y\n"), code: problem.SegmentMismatch},
		{name: "repeated in the references", files: of("ref.csv", "id,ref\nu1,a\nu1,b\n", "sys.csv", "id,hyp\nu1,x\nu1,y\n"), code: problem.DuplicateID, says: of("ref.csv, line 3")},
		{name: "repeated in one file", files: of("sys.csv", "id,ref,hyp\nu1,a,x\nu1,a,x\n"), code: problem.DuplicateID, says: of("none")},
		{name: "a row without an id", files: of("ref.jsonl", secretByID, "sys.jsonl", jsonl(`{"id": "u1", "hyp": "x"}`, `{"hyp": "y"}`)), code: problem.BadFormat, says: of("line 2")},
		{name: "a second reference lacks a row", settings: empty, files: of("ref.jsonl", secretByID, "ref2.json", `{"u1": "c"}`, "sys", "x\ny"), code: problem.SegmentMismatch, says: of("ref2.json")},
		{name: "the sources have one more", files: of("ref.jsonl", secretByID, "src.json", `{"u1": "s", "u2": "t", "u3": "v"}`, "sys", "x\ny"), code: problem.SegmentMismatch, says: of(`"u3"`)},
		{name: "ids that pair other sources", task: task.Translation, files: of("ref.csv", "id,src,ref\n1,s,a\n2,t,b\n", "sys.csv", "id,src,hyp\n1,t,y\n2,s,x\n"), code: problem.SegmentMismatch, says: of("source")},
	})
	c := load(t, example{files: of("ref.jsonl", refByID, "src.json", `{"u2": "t", "u1": "s"}`, "sys", "x\ny")})
	if !cmp.Equal(c.Sources, of("s", "t")) {
		t.Errorf("the sources are %q", c.Sources)
	}
}

func TestJoinByPosition(t *testing.T) {
	none := settings.Settings{IDField: "none"}
	run(t, []example{
		{name: "ids on one side", files: of("ref", "a\nb\n", "sys.csv", "id,hyp\nu9,x\nu3,y\n"), want: joinedByID},
		{name: "ids switched off", settings: none, files: of("ref.csv", "id,ref\n1,a\n1,b\n", "sys.json", `{"2": "x", "1": "y"}`), want: joinedByID},
		{name: "tokenised sources", task: task.Translation, files: of("ref", "a\nb\n", "src", "S.\nT!\n", "sys.csv", "src,hyp\ns .,x\n<2hi> t,y\n"), want: joinedByID},

		{name: "missing is only for ids", settings: settings.Settings{Missing: "empty"}, files: of("ref.jsonl", secretByID, "sys", "x\n"), code: problem.SegmentMismatch},
		{name: "prices, one of them misread", files: of("ref", "10 rupees\n20 rupees\n30 rupees\n", "sys", "10 rupees\n20 rupees\n80 rupees\n"), code: problem.BadFormat, says: of("to lines")},
		{name: "repeated id", files: of("ref", "a\nb\n", "sys.csv", "id,hyp\nu1,x\nu1,x\n"), code: problem.DuplicateID},
		{name: "row numbers out of order", files: of("ref", "a\nb\n", "sys.csv", "id,hyp\n1,y\n0,x\n"), code: problem.SegmentMismatch, says: of("out of order")},
		{name: "ids under an unknown name", files: of("ref.jsonl", secretByID, "sys.csv", "clip,hyp\nu2.wav,y\nu1.wav,x\n"), code: problem.SegmentMismatch, says: of(`"clip"`, "--id-field")},
		{name: "the references' ids under one", files: of("ref.csv", "clip,ref\nu1,a\nu2,b\n", "sys.json", `{"u2": "y", "u1": "x"}`), code: problem.SegmentMismatch, says: of(`"clip"`)},
		{name: "both under one", files: of("ref.csv", "clip,ref\nu1,a\nu2,b\n", "sys.csv", "clip,hyp\nu2,y\nu1,x\n"), code: problem.SegmentMismatch},
		{name: "ids in an unnamed column", files: of("ref.jsonl", secretByID, "sys.csv", ",hyp\nu2,y\nu1,x\n"), code: problem.SegmentMismatch, says: of(`"column_1"`)},
		{name: "copied references in another order", files: of("ref", secret+"\nb\n", "sys.csv", "ref,hyp\nb,y\n"+secret+",x\n"), code: problem.SegmentMismatch, says: of(`"ref"`)},
		{name: "sources in another order", task: task.Translation, files: of("ref", "a\nb\n", "src", "s\nt\n", "sys.csv", "src,hyp\nt,y\ns,x\n"), code: problem.SegmentMismatch, says: of("sys.csv, line 2")},
		{name: "a file of sources in another order", files: of("ref.csv", "src,ref\ns,a\nt,b\n", "src", "t\ns\n", "sys", "x\ny\n"), code: problem.SegmentMismatch, says: of("src, line 1")},
	})
}

// newsFile makes a Name of each "source:target,target", numbered in order.
func newsFile(names ...string) string {
	text := "<?xml version=\"1.0\" encoding=\"UTF-16\"?>\n<TransliterationTaskResults SourceLang = \"English\">\n"
	for i, name := range names {
		source, targets, _ := strings.Cut(name, ":")
		text += fmt.Sprintf(`<Name ID="%d"><SourceName> %s </SourceName>`, i+1, source)
		for rank, target := range strings.FieldsFunc(targets, func(r rune) bool { return r == ',' }) {
			text += fmt.Sprintf(`<TargetName ID="%d">%s</TargetName>`, rank+1, target)
		}
		text += "</Name>\n"
	}
	return text + "</TransliterationTaskResults>\n"
}

func TestTransliteration(t *testing.T) {
	ref := newsFile("s:a,c", "t:b", "s:d")
	want := of("a|c=x", "b=y", "d=z")
	targets := func(elements string) []string {
		return of("ref.xml", newsFile("s:a"), "sys.xml", "<r><Name><SourceName>s</SourceName>"+elements+"</Name></r>")
	}
	examples := []example{
		{name: "the same order", files: of("ref.xml", ref, "sys.xml", newsFile("s:x", "t:y", "s:z")), want: want},
		{name: "renumbered", files: of("ref.xml", ref, "sys.xml", newsFile("t:y", "s:x", "s:z")), want: want},
		{name: "case and spaces", files: of("ref.xml", newsFile("ab:a", "cd:b"), "sys.csv", "input,hyp\nC D,y\na b,x\n"), want: joinedByID},
		{name: "exact case first", files: of("ref.xml", newsFile("S:a", "s:b"), "sys.csv", "input,hyp\ns,y\nS,x\n"), want: joinedByID},
		{name: "a list of words", files: of("ref.xml", ref, "sys.tsv", "t\ty\ns\tx\ns\tz\n"), want: want},
		{name: "shared ids tell repeats apart", files: of("ref.xml", ref, "sys.csv", "id,input,hyp\n3,s,z\n2,t,y\n1,s,x\n"), want: want},
		{name: "other ids", files: of("ref.xml", ref, "sys.csv", "id,input,hyp\nw1,t,y\nw2,s,x\nw3,s,z\n"), want: want},
		{name: "words from the sources", files: of("ref", "a\nb\n\n", "src", "s\nt\n\n", "sys.json", `{"t": "y", "s": "x"}`), want: joinedByID},
		{name: "sources in XML", files: of("ref", "a\nb\n", "src.xml", newsFile("s:", "t:"), "sys.json", `{"t": "y", "s": "x"}`), want: joinedByID},
		{name: "lines", files: of("ref.xml", ref, "sys", "x\ny\nz\n"), want: want},
		{name: "ID is the rank", files: targets(`<TargetName ID="10">y</TargetName><TargetName ID="2">x &amp; z</TargetName>`), want: of("a=x & z|y")},
		{name: "no ranks", files: targets(`<TargetName>x</TargetName><TargetName>y</TargetName>`), want: of("a=x|y")},
		{name: "no candidates", files: targets(""), want: of("a=")},

		{name: "a repeat is missing", files: of("ref.xml", ref, "sys.xml", newsFile("t:y", "s:x")), code: problem.SegmentMismatch, says: of(`"s"`, "ref.xml, line 5")},
		{name: "a source that is its reference", files: of("ref.xml", newsFile(secret+":"+secret, "t:b"), "sys.xml", newsFile("t:y")), code: problem.SegmentMismatch},
		{name: "tied ranks", files: targets(`<TargetName ID="1">x</TargetName><TargetName ID="1">y</TargetName>`), code: problem.BadFormat, says: of("rank")},
		{name: "two sources", files: targets(`<SourceName>t</SourceName>`), code: problem.BadFormat},
		{name: "no target", files: of("ref.xml", newsFile("s:"), "sys", "x"), code: problem.BadFormat, says: of("line 3")},
		{name: "an unknown entity", files: of("ref.xml", newsFile("s:a", "t:&"+secret+";"), "sys", "x"), code: problem.BadFormat, says: of("line 4")},
		{name: "cut short", files: of("ref.xml", ref[:strings.LastIndex(ref, "<Name")], "sys", "x\ny"), code: problem.BadFormat},
		{name: "other XML", files: of("ref.xml", "<tmx><seg>a</seg></tmx>", "sys", "x"), code: problem.BadFormat, says: of("NEWS")},
	}
	for i := range examples {
		examples[i].task = task.Transliteration
	}
	run(t, examples)
}
