package benchmark

import (
	"strings"
	"testing"

	"github.com/tula-eval/tula/shared/internal/input"
	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/internal/settings"
)

// Every string of these references holds "zq": texts, ids, the names of fields and of pages.
func TestNoMessageShowsASubmitterTheReferences(t *testing.T) {
	benchmarks := []files{
		{"b/ref.jsonl": `{"id": "zq1", "text": "zq a", "zqrow": 2}` + "\n" + `{"id": "zq2", "text": "zq b", "zqrow": 1}` + "\n" + `{"id": "u3", "text": "zq c", "zqrow": 0}`},
		{"b/ref.csv": "key,source,text\nzq a,zqs,zq a\nzq a,zqt,zq b\nu3,zqu,zq c\n"},
		{"b/ref.txt": "zq1 zq a\nzq2 zq b\nu3 zq c\n", "b/utt2spk": "zq1 zqs\nu3 zqs\n"},
		{"b/ref.stm": "zq1 1 zqA 0 1 zq a\nu3 1 zqB 0 1 zq b\n", "b/all.uem": "u3 1 0 1\n"},
		{"b/ref.zip": zipOf(files{"zq1.txt": "zq a", "zq2.txt": "zq b", "u3.txt": "zq c"})},
		{"b/ref.zip": zipOf(files{"zq1.txt": "zq a", "zq2.txt": "\xff"})},
		{"b/ref.zip": zipOf(files{"zq1.txt": "zq a", "zq1.srt": "1\n00:00:01,000 --> 00:00:02,000\nzq\n"})},
		{"b/ref.zip": zipOf(files{"zq1.txt": "zq a </s>", "u3.txt": "zq b </s>"})},
		{"b/ref.zip": zipOf(files{"zq1.txt": "zq a", "zq2.tsv": "zq1\tzq\nzq2\tzq\n"})},
		{"b/ref.zip": zipOf(files{"zq1.json": `{"zq": "zq"}`, "zq2.xml": "<zq>zq"})},
		{"b/ref.txt": "zq\n", "b/ref zq.txt": "zq\n"},
		{"b/zq1.csv": "", "b/zq2.csv": ""},
	}
	uploads := files{
		"a.txt": "x\n", "b.txt": "x\ny\nz\n", "c.tsv": "u3\tx\n", "d.tsv": "u7\tx\nu8\ty\n", "e.csv": "source,hyp\nw,x\n", "f.ctm": "u3 1 0 1 x\n",
		"g.zip": zipOf(files{"u3.txt": "x", "u4.txt": "y"}), "h.jsonl": `{"id": "u3", "hyp": null}`, "i.txt": "", "j.txt": "u3 x\nu4 y\n",
	}
	hidden := 0
	for _, references := range benchmarks {
		for name := range uploads {
			for _, task := range []string{"asr", "translation", "transliteration"} {
				for _, s := range []settings.Settings{{}, {Missing: "empty"}, {By: []string{"age"}}, {Where: []string{"id=u9"}}, {IDField: "none"}} {
					system, err := call{task, "b", name, s}.load(t, fsOf(references, uploads))
					said := problem.Phrase("%v", err)
					for _, c := range system.Corpora() {
						for _, w := range c.Warnings {
							said = problem.Phrase("%s %s", said, w)
						}
					}
					if strings.Contains(said.String(), "zq") {
						t.Fatalf("%s\ncame of %s against %q", said, name, references)
					} else if strings.Contains(said.For(problem.Maintainer), "zq") {
						hidden++
					}
				}
			}
		}
	}
	if hidden == 0 {
		t.Error("no message had anything to hide")
	}
}

func TestALoneFileMayBeNamedForItsText(t *testing.T) {
	for _, text := range []string{"zq", "\xff"} {
		paths := Paths{FS: fsOf(files{"zq.gt.txt": text, "out.txt": "x\ny\n"})}
		references, _ := paths.Find("zq.gt.txt")
		predictions, _ := paths.Find("out.txt")
		b, _ := Open(Folder{Task: "ocr", Files: []input.File{references}}, Overrides{})
		if _, err := b.Load(t.Context(), predictions); err == nil || strings.Contains(err.Error(), "zq") {
			t.Errorf("got %v", err)
		}
	}
}
