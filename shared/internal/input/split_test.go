package input

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/internal/settings"
	"github.com/tula-eval/tula/shared/internal/task"
)

// describeParts joins each part, and writes it as "name: a=x b=y".
func describeParts(d Division) (lines []string) {
	for _, p := range d.Parts {
		line := "missing"
		if p.Err != nil {
			line = string(p.Err.Code)
		} else if p.HasPredictions() {
			c, err := p.Corpus()
			if err != nil {
				line = string(problem.As(err).Code)
			} else {
				line = strings.Join(append(pairs(c), c.Fields["g"]...), " ")
				for _, w := range c.Warnings {
					line += " " + string(w.Code)
				}
			}
		}
		lines = append(lines, p.Name+": "+line)
	}
	return append(lines, d.Unknown...)
}

func TestSplit(t *testing.T) {
	const sameIDs, ownIDs = "id,lang,ref\n1,ta,c\n1,hi,a\n2,hi,b\n", "id,lang,ref,g\nt1,ta,c,f\nh1,hi,a,m\nh2,hi,b,f\n"
	want := of("hi: a=x b=y", "ta: c=z")
	for _, e := range []example{
		{name: "one file", files: of("sys.csv", "id,lang,ref,hyp\n1,ta,c,z\n1,hi,a,x\n2,hi,b,y\n"), want: want},
		{name: "both have the field", files: of("ref.csv", sameIDs, "sys.csv", "id,lang,hyp\n2,hi,y\n1,ta,z\n1,hi,x\n1,ur,q\n"), want: append(want, "ur")},
		{name: "by position", files: of("ref.csv", sameIDs, "ref2", "\n\n\n", "src", "u\ns\nt\n", "sys", "z\nx\ny\n\n"), want: want},
		{name: "the same repeated ids", files: of("ref.csv", sameIDs, "sys.csv", "id,hyp\n1,z\n1,x\n2,y\n"), want: want},
		{name: "other names in the field", files: of("ref.csv", ownIDs, "sys.csv", "id,lang,hyp\nh2,hin,y\nt1,tam,z\nh1,hin,x\n"), want: want},
		{name: "by id, with groups", settings: settings.Settings{By: of("g")}, files: of("ref.csv", ownIDs, "sys", "h2 y\nt1 z\nh1 x\nh9 q\n"),
			want: of("hi: a=x b=y m f ids_detected extra_predictions", "ta: c=z f")},
		{name: "a part without rows", files: of("ref.csv", ownIDs, "sys.json", `{"h2": "y", "h1": "x"}`), want: of(want[0], "ta: missing")},
		{name: "a part short of a row", files: of("ref.csv", ownIDs, "sys.json", `{"h2": "y", "t1": "z"}`), want: of("hi: segment_mismatch", want[1])},
		{name: "a null", files: of("ref.csv", ownIDs, "sys.json", `["z", "x", null]`), want: of("hi: bad_format", want[1])},
		{name: "no predictions yet", files: of("ref.csv", ownIDs, "", ""), want: of("hi: missing", "ta: missing")},

		{name: "ids that recur", files: of("ref.csv", sameIDs, "sys.csv", "id,hyp\n1,x\n2,y\n1,z\n"), code: problem.SegmentMismatch, says: of(`field "lang"`)},
		{name: "too few lines", files: of("ref.csv", sameIDs, "sys", "z\nx\n"), code: problem.SegmentMismatch},
		{name: "a row in no part", files: of("sys.csv", "lang,ref,hyp\nhi,a,x\n,b,y\n"), code: problem.BadFormat, says: of("line 3")},
		{name: "no such field", files: of("ref", "a", "sys", "x"), code: problem.BadSettings, says: of("--parts")},
		{name: "names that quote references", files: of("ref.csv", "lang,ref\n"+secret+","+secret, "sys", "x"), code: problem.BadSettings},
	} {
		t.Run(e.name, func(t *testing.T) {
			e.settings.Parts = "lang"
			in := e.inputs()
			p, err := in.part(t.Context())
			if err == nil && in.Predictions.Name != "" {
				err = p.ReadPredictions(t.Context(), in.Predictions)
			}
			if err != nil {
				t.Fatal(err)
			}
			d, err := p.Split(nil)
			checkParts(t, e, d, err)
		})
	}
}

func checkParts(t *testing.T, e example, d Division, err error) {
	t.Helper()
	if e.code != "" {
		checkRefusal(t, err, e.code, e.says...)
	} else if err != nil {
		t.Fatal(err)
	} else if diff := cmp.Diff(e.want, describeParts(d)); diff != "" {
		t.Error(diff)
	}
}

func TestShare(t *testing.T) {
	want := of("hi: a=x b=y", "ta: c=z")
	for _, e := range []example{
		{name: "any field that names the parts", files: of("c\n", "sys.csv", "hyp,direction\nz,ta\nx,hi\ny,hi\nq,ur\n"), want: append(want, "ur")},
		{name: "by id", files: of("t1 c\nt2 d\n", "sys.json", `{"a/u2.wav": "y", "t2": "w", "t1": "z", "u1": "x"}`), want: of(want[0], "ta: c=z d=w ids_detected")},
		{name: "a part without rows", files: of("t1 c\n", "sys.tsv", "u2\ty\nu1\tx\nu9\tq\n"), want: of(want[0]+" extra_predictions", "ta: missing")},
		{name: "a broken part fails alone", files: of("\xff", "sys.tsv", "u2\ty\nu1\tx\n"), want: of(want[0], "ta: bad_encoding")},
		{name: "lines", files: of("c\n", "sys", "x\ny\nz\n"), code: problem.SegmentMismatch, says: of("2 parts")},
		{name: "ids that recur", files: of("u1 c\n", "sys.tsv", "u2\ty\nu1\tx\n"), code: problem.SegmentMismatch},
		{name: "two fields", files: of("c\n", "sys.csv", "from,to,hyp\nhi,ta,z\nta,hi,x\n"), code: problem.BadFormat, says: of(`"from"`, `"to"`)},
	} {
		t.Run(e.name, func(t *testing.T) {
			parts := []Part{{Name: "hi", Task: task.ASR}, {Name: "ta", Task: task.ASR}}
			for i, references := range of(file("ref.jsonl", refByID), file("ref.txt", e.files[0])) {
				parts[i].Err = problem.As(parts[i].ReadReferences(t.Context(), Files{References: of(references)}, nil))
			}
			d, err := Share(t.Context(), file(e.files[1], e.files[2]), parts)
			checkParts(t, e, d, err)
		})
	}
}
