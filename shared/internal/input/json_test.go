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

func jsonl(rows ...string) string { return strings.Join(rows, "\n") + "\n" }

func TestJSONShapes(t *testing.T) {
	reads := func(name, sys string) example {
		return example{name: name, files: of("ref.jsonl", refByID, "sys.json", sys), want: joinedByID}
	}
	refusal := func(name, ref string, says ...string) example {
		return example{name: name, files: of("ref.json", ref, "sys", "x\ny\n"), code: problem.BadFormat, says: says}
	}
	const first = `{"ref": "` + secret + `"}`
	words := `{"text": "टेक्स्ट"`
	for i := range 40 {
		words += fmt.Sprintf(`, "word%d": "शब्द"`, i)
	}
	if c := load(t, example{files: of("ref.json", words+"}", "sys.json", words+"}")}); len(c.Segments) != 41 {
		t.Errorf("a map that has the key \"text\" gave %d segments, want 41", len(c.Segments))
	}
	run(t, []example{
		reads("lines", jsonl(`{"id": "u2", "hyp": "y"}`, "", `{"hyp": "\u0078", "id": " u1 ", "words": [{"t": 1}]}`)),
		reads("array", "[\n {\n  \"id\" : \"u2\",\n  \"hyp\" : \"y\"\n },\r\n{\"id\":\"u1\",\"hyp\":\"x\"}]"),
		reads("array of strings", `["x", "y"]`),
		reads("lines of strings", jsonl(`"x"`, `"y"`)),
		reads("id to text", `{"u2": "y", "u1": ["x"]}`),
		reads("Python's numbers", jsonl(`{"hyp": "x", "wer": Infinity}`, `{"hyp": "y", "scores": [NaN, -Infinity]}`)),
		{name: "NaN in a string", files: of("sys.json", `{"ref": "\" NaN", "hyp": "Infinity\\", "wer": NaN}`), want: of(`" NaN=Infinity\`)},
		{name: "lists", files: of("sys.jsonl", jsonl(`{"ref": "a", "hyp": []}`, `{"ref": ["b", "c"], "hyp": ["y", "z"]}`)), want: of("a=", "b|c=y|z")},
		{name: "one row", files: of("sys.jsonl", `{"references": ["a", "b"], "predictions": ["x", "y"]}`), want: of("a|b=x|y")},

		{name: "columns or one row", files: of("sys.json", `{"references": ["a", "b"], "predictions": ["x", "y"]}`), want: joinedByID},
		{name: "candidates or rows", files: of("sys.json", `{"reference": "a", "predictions": ["x", "y"]}`), code: problem.BadFormat, says: of(".jsonl")},
		{name: "a small map or one row", files: of("ref.json", `{"text": "a", "two": "b"}`, "sys.json", `{"text": "x", "two": "y"}`), code: problem.BadFormat},
		{name: "repeated id in a map", files: of("ref.jsonl", refByID, "sys.json", "{\"u1\": \"x\",\n\"u1\": \"y\"}"), code: problem.DuplicateID, says: of("line 2")},
		{name: "no rows", files: of("ref.jsonl", refByID, "sys.json", "[]"), code: problem.SegmentMismatch},
		refusal("cut short", first+"\n"+`{"ref": "`+secret, "line 2", "cut short"),
		refusal("array cut short", "["+first+",\n"+first, "cut short"),
		refusal("bad syntax", jsonl(first, "", `{"ref": `+secret+`}`), "line 3"),
		refusal("trailing comma", "["+first+",]"),
		refusal("stray bracket", first+"\n]"),
		refusal("two arrays", jsonl(`["a"]`, `["b"]`), "one array"),
		refusal("arrays in an array", `[["u1", "a"], ["u2", "b"]]`, "all objects or all strings"),
		refusal("objects and strings", `[`+first+`, "b"]`),
		refusal("strings and objects", `["a", `+first+`]`),
		refusal("rows in a wrapper", `{"data": [`+first+`]}`, "array of objects"),
		refusal("repeated key", jsonl(first, `{"ref": "a", "ref": "b"}`), "line 2", `"ref"`),
		refusal("text as a key", jsonl(`{"`+secret+`": "a"}`, `{"gold": "b"}`), "--ref-field", "ref_field"),
		refusal("an unknown name", jsonl(`{"gold": "a"}`, `{"gold": "b"}`), `"gold"`),
		refusal("text as a repeated key", jsonl(first, `{"`+secret+`": 1, "`+secret+`": 2}`)),
		refusal("number", jsonl(first, `{"ref": 7}`), "line 2", "a number"),
		refusal("object", jsonl(first, `{"ref": {"hi": "`+secret+`"}}`), "an object"),
		refusal("null", jsonl(first, `{"ref": null}`), "line 2", "null"),
		refusal("left out", jsonl(first, `{}`), "line 2"),
		refusal("empty list", jsonl(first, `{"ref": []}`), "line 2"),
		refusal("null in a list", jsonl(first, `{"ref": ["a", null]}`), "line 2"),
		refusal("empty slot", jsonl(`{"lattice": [["`+secret+`"], []]}`, `{"lattice": []}`), "line 1", "lattice"),
	})
}

func TestNullPredictions(t *testing.T) {
	files := of("ref", "a\nb\nc\n", "sys.jsonl", jsonl(`{"hyp": "x"}`, `{"hyp": NaN}`, `{}`))
	run(t, []example{
		{name: "refused", files: files, code: problem.BadFormat, says: of("line 2", "2 rows", "--missing empty")},
		{name: "as empty", settings: settings.Settings{Missing: "empty"}, files: files, want: of("a=x", "b=", "c="), warnings: of(problem.MissingPredictions)},
	})
}

func TestLattices(t *testing.T) {
	want := [][]string{{"a", "b c"}, {"", "d"}, {"e"}}
	for reference, row := range map[string]string{
		"a e":   `{"text": "other", "lattice": [["a", "b c"], ["", "d"], "e"]}`,
		"plain": `{"reference": "plain", "lattice": [["a", "b c"], ["", "d"], ["e"]]}`,
	} {
		got := load(t, example{files: of("ref.jsonl", row, "sys", "x")}).Segments[0]
		if !cmp.Equal(got.Lattice, want) || !cmp.Equal(got.References, of(reference)) {
			t.Errorf("%s gave %+v", row, got)
		}
	}
}

func TestFieldNames(t *testing.T) {
	const ref = "a\n"
	run(t, []example{
		{name: "any spelling", files: of("sys.csv", "Ground Truth,PRED-TEXT\na,x\n"), want: of("a=x")},
		{name: "the first in the list wins", files: of("sys.csv", "text,reference,output,hyp\nno,a,no,x\n"), want: of("a=x")},
		{name: "ULCA pairs", files: of("sys.json", `[{"src": "s", "tgt": "a", "mtgt": "x"}]`), want: of("a=x")},
		{name: "numbered", files: of("sys.csv", "ref10,ref_2,ref,pred2,pred1,pred3\nc,b,a,y,x,\nf,,d,,x,z\n,,,,,z\n"), want: of("a|b|c=x|y", "d|f=x||z", "=||z")},
		{name: "numbered in JSON", files: of("sys.jsonl", jsonl(`{"ref1": "a", "ref2": "b", "hyp": "x"}`, `{"ref1": "c", "ref2": null, "hyp": "y"}`)), want: of("a|b=x", "c=y")},
		{name: "named", settings: settings.Settings{RefField: "Gold", PredField: "top"}, files: of("sys.csv", "gold,text,top_1,top_2\na,no,x,y\n"), want: of("a=x|y")},
		{name: "named one of the numbered", settings: settings.Settings{RefField: "ref2"}, files: of("sys.csv", "ref1,ref2,hyp\nno,a,x\n"), want: of("a=x")},
		{name: "named by exact case", settings: settings.Settings{PredField: "HYP"}, files: of("sys.csv", "ref,hyp,HYP\na,no,x\n"), want: of("a=x")},
		{name: "text named as the prediction", settings: settings.Settings{PredField: "transcript"}, files: of("sys.csv", "transcript,text\nx,a\n"), want: of("a=x")},
		{name: "text beside numbers and metadata", files: of("ref", ref, "sys.csv", "text,speaker,rtf,reference\nx,s,0.5,a\n"), want: of("a=x")},
		{name: "text beside the benchmark's field", files: of("ref.csv", "text,topic\na,t\n", "sys.csv", "text,topic\nx,t\n"), want: of("a=x")},
		{name: "text beside objects", files: of("ref", ref, "sys.jsonl", `{"text": "x", "segments": [{"text": "x"}], "ok": true}`), want: of("a=x")},

		{name: "text beside an unknown field", files: of("ref", ref, "sys.csv", "text,whisper_out\na,x\n"), code: problem.BadFormat, says: of(`"whisper_out"`, "--pred-field", "pred_field")},
		{name: "text beside an empty field", files: of("ref", ref, "sys.csv", "text,whisper_out\na,\n"), code: problem.BadFormat},
		{name: "text beside an unknown list", files: of("ref", ref, "sys.jsonl", `{"text": "a", "nbest": ["x"]}`), code: problem.BadFormat},
		{name: "text beside a transcript", files: of("ref", ref, "sys.csv", "text,transcript\na,x\n"), code: problem.BadFormat},
		{name: "text alone", files: of("sys.jsonl", `{"text": "a"}`), code: problem.BadFormat, says: of("prediction")},
		{name: "predictions alone", files: of("sys.jsonl", `{"hyp": "x"}`), code: problem.NoReferences, says: of("--ref")},
		{name: "repeated column", files: of("sys.csv", "ref,Ref,hyp\na,b,x\n"), code: problem.BadFormat, says: of(`"ref" and "Ref"`)},
		{name: "repeated id column", files: of("sys.csv", "id,ID,ref,hyp\n1,2,a,x\n"), code: problem.BadFormat},
		{name: "repeated named column", settings: settings.Settings{PredField: "m"}, files: of("sys.csv", "ref,m,m\na,x,y\n"), code: problem.BadFormat},
		{name: "mistyped name", settings: settings.Settings{PredField: "whispr"}, files: of("sys.csv", "ref,hyp,whisper\na,x,y\n"), code: problem.BadSettings, says: of(`"whisper"`)},
		{name: "mistyped id", settings: settings.Settings{IDField: "utt"}, files: of("sys.csv", "id,ref,hyp\n1,a,x\n"), code: problem.BadSettings, says: of(`"utt"`)},
		{name: "one field for both", settings: settings.Settings{RefField: "hyp"}, files: of("sys.csv", "ref,hyp\na,x\n"), code: problem.BadSettings},
		{name: "a reference as the id", settings: settings.Settings{IDField: "text"}, files: of("ref.csv", "ref,text\n"+secret+","+secret, "sys", "x"), code: problem.BadSettings},
	})
}

func TestGroupsAndSources(t *testing.T) {
	ref := jsonl(
		`{"unique_identifier": "u1", "native word": "a", "english word": "s", "source": "Wiki", "age": 30, "tags": ["`+secret+`"]}`,
		`{"unique_identifier": "u2", "native word": "b", "english word": "t", "source": " Freq", "age": null}`)
	files := of("ref.json", ref, "sys.csv", "id,hyp,run\nu2,y,late\nu1,x,early\n")
	c := load(t, example{task: task.Transliteration, settings: settings.Settings{By: of("Source", "age", "run")}, files: files})
	want := map[string][]string{"Source": {"Wiki", "Freq"}, "age": {"30", ""}, "run": {"early", "late"}}
	if !cmp.Equal(c.Fields, want) || !cmp.Equal(c.Sources, of("s", "t")) || !cmp.Equal(c.IDs, of("u1", "u2")) {
		t.Errorf("got %+v", c)
	}
	by := func(name string) settings.Settings { return settings.Settings{By: of(name)} }
	run(t, []example{
		{name: "unknown", settings: by("sex"), files: files, code: problem.BadSettings, says: of(`"sex"`, `"age"`)},
		{name: "the references", settings: by("native word"), files: files, code: problem.BadSettings},
		{name: "named references", settings: settings.Settings{By: of("gold"), RefField: "gold"}, files: of("sys.csv", "gold,hyp\na,x\n"), code: problem.BadSettings},
		{name: "a list", settings: by("tags"), files: files, code: problem.BadSettings, says: of("line 1")},
		{name: "line files", settings: by("age"), files: of("ref", "a", "sys", "x"), code: problem.BadSettings},
	})
}
