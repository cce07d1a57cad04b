package input

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tula-eval/tula/shared/internal/task"
)

// manualFiles returns the files that docs/formats.md shows, by name. A Markdown
// table stands for a workbook.
func manualFiles(t testing.TB) map[string]string {
	page, err := os.ReadFile("../../../docs/formats.md")
	if err != nil {
		t.Fatal(err)
	}
	files := map[string]string{}
	for _, found := range regexp.MustCompile("(?ms)`([^`\n]+)`:\n\n(?:```\\w+\n(.*?)^```|(\\|.*?)\n\n)").FindAllStringSubmatch(string(page), -1) {
		name, content, table := found[1], found[2], found[3]
		if table != "" {
			var rows sheet
			for _, line := range slices.Delete(strings.Split(table, "\n"), 1, 2) {
				var cells []any
				for cell := range strings.SplitSeq(strings.Trim(line, "|"), "|") {
					cells = append(cells, strings.TrimSpace(cell))
				}
				rows = append(rows, cells)
			}
			content = workbookOf(t, rows)
		}
		files[name] = content
	}
	return files
}

func TestManual(t *testing.T) {
	const today, tomorrow = "आज मौसम अच्छा है", "कल बारिश होगी"
	const byID, byWord = "utt-2\ty\nutt-1\tx\n", "source\tprediction\nhindi\ty\nkamal\tx\n"
	plain, two := of(today+"=x", tomorrow+"=y"), of(today+"|आज मौसम बढ़िया है=x", tomorrow+"=y")
	one, both := of(today+" "+tomorrow+"=x y"), of(today+"=आज मौसम है", tomorrow+"=कल बारीश होगी")
	examples := []example{
		{name: "ref.txt", files: of("out.txt", "x\ny\n"), want: plain},
		{name: "ref.kaldi", files: of("out.tsv", byID), want: plain},
		{name: "ref.trn", files: of("out.tsv", byID), want: plain},
		{name: "ref.jsonl", files: of("out.tsv", byID), want: two},
		{name: "manifest.json", want: both},
		{name: "lattice.jsonl", files: of("out.tsv", byID), want: plain},
		{name: "ref.csv", files: of("out.tsv", byID), want: plain},
		{name: "ref.xlsx", files: of("out.tsv", byID), want: two},
		{name: "ref.srt", files: of("out.txt", "x y"), want: one},
		{name: "ref.stm", files: of("out.ctm", "call 1 0 1 x\ncall 1 3 1 y\n"), want: plain},
		{name: "out.ctm", files: of("out.kaldi", "call x y"), want: of("आज कल=x y")},
		{name: "turns.json", files: of("out.kaldi", "call x y"), want: one},
		{name: "test.xml", files: of("out.tsv", "news-1#2\ty\nnews-1#1\tx\n"), want: plain},
		{name: "ref.xml", task: task.Transliteration, files: of("out.tsv", byWord), want: of("कमल=x", "हिंदी|हिन्दी=y")},
	}
	shown := manualFiles(t)
	if len(shown) != len(examples) {
		t.Errorf("the page shows %d files, and this test reads %d", len(shown), len(examples))
	}
	for i, e := range examples {
		examples[i].files = append(of(e.name, shown[e.name]), e.files...)
	}
	run(t, examples)
}
