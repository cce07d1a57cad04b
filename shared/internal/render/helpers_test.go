package render

import (
	"io"
	"io/fs"
	"os"
	"path"
	"strings"
	"testing"
	"testing/fstest"

	"golang.org/x/net/html"

	"github.com/tula-eval/tula/shared/internal/analysis"
	"github.com/tula-eval/tula/shared/internal/eval"
	"github.com/tula-eval/tula/shared/internal/input"
	"github.com/tula-eval/tula/shared/internal/input/benchmark"
	"github.com/tula-eval/tula/shared/internal/settings"
	"github.com/tula-eval/tula/shared/metrics"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// pairs makes a corpus of a reference, its prediction, the next reference and so on.
func pairs(texts ...string) *input.Corpus {
	c := &input.Corpus{ReferenceCount: 1}
	for i := 0; i < len(texts); i += 2 {
		c.Segments = append(c.Segments, metrics.Segment{References: texts[i : i+1], Predictions: texts[i+1 : i+2]})
	}
	return c
}

// evaluate scores without intervals, by the task's default recipe if no spec is given.
func evaluate(t testing.TB, task, language string, c *input.Corpus, specs ...string) *eval.Evaluation {
	t.Helper()
	settings := settings.Settings{Language: language, Metrics: specs}
	for field := range c.Fields {
		settings.By = append(settings.By, field)
	}
	return must(eval.Run(t.Context(), eval.Options{Task: task, Benchmark: "bench", Settings: settings}, benchmark.System{Name: "system", Parts: []benchmark.Part{{Settings: settings, Corpus: c}}}))[0]
}

// scoreFiles scores systems as the command does. The paths are those of files.
func scoreFiles(t testing.TB, files fs.FS, task, references string, systems ...string) []*eval.Evaluation {
	t.Helper()
	paths := benchmark.Paths{FS: files, References: []string{references}, Predictions: systems}
	b := must(paths.Open(task, settings.Settings{}))
	var loaded []benchmark.System
	for _, name := range systems {
		system := must(b.Load(t.Context(), must(paths.Find(name))))
		system.Name = path.Base(name)
		loaded = append(loaded, system)
	}
	return must(eval.Run(t.Context(), eval.OptionsFor(b), loaded...))
}

// sample scores both systems of a benchmark in testdata/samples.
func sample(t testing.TB, task, name string) []*eval.Evaluation {
	t.Helper()
	files := os.DirFS("../../../testdata/samples")
	return scoreFiles(t, files, task, path.Join("references", task, name), must(fs.Glob(files, path.Join("predictions", task, name, "*")))...)
}

// inParts scores three systems in two parts. "good" and "same" are equal and far
// better than "partial", which lacks the Tamil part.
func inParts(t testing.TB) []*eval.Evaluation {
	t.Helper()
	files := fstest.MapFS{"bench/benchmark.json": {Data: []byte(`{"metrics": ["wer", "wer:norm=vistaar"], "averages": {"north": ["hi"]}}`)}}
	for name, line := range map[string]string{
		"bench/hi/ref.txt": "आज बारिश होगी क्या", "good/hi.txt": "आज बारिश होगी", "same/hi.txt": "आज बारिश होगी", "partial/hi.txt": "आज",
		"bench/ta/ref.txt": "மழை வரும்", "good/ta.txt": "மழை", "same/ta.txt": "மழை",
	} {
		files[name] = &fstest.MapFile{Data: []byte(strings.Repeat(line+"\n", 12))}
	}
	return scoreFiles(t, files, "asr", "bench", "good", "same", "partial")
}

func rank(t testing.TB, evaluations []*eval.Evaluation) *eval.Leaderboard {
	t.Helper()
	return must(eval.RankBy(t.Context(), "", evaluations...))
}

// written returns what one of this package's functions writes.
func written[T any](write func(io.Writer, T) error, value T) string {
	var out strings.Builder
	return must(&out, write(&out, value)).String()
}

// errorsOf is the section on errors that a report of a plain benchmark has.
func errorsOf(e *eval.Evaluation) *errorSection {
	return newErrorSection(analysis.NewView(e.Parts[0], ""), quoter{left: analysis.Effort}, 1)
}

// firstAlignment is that of the worst segment.
func firstAlignment(e *eval.Evaluation) alignment {
	return errorsOf(e).Examples[0].Output.Alignments.Items[0]
}

// placed is a system's rank and scores. A rank of 0 is none.
func placed(rank int, scores ...eval.Score) eval.Placing {
	p := eval.Placing{Scores: scores}
	if rank > 0 {
		p.Rank = &rank
	}
	return p
}

func alignments(e *eval.Evaluation, width int, colour bool) string {
	return written(func(w io.Writer, e *eval.Evaluation) error { return Alignments(w, e, width, colour) }, e)
}

// words returns a page's text as a browser would parse it, with single spaces.
func words(page string) string {
	var out strings.Builder
	for n := range must(html.Parse(strings.NewReader(page))).Descendants() {
		switch {
		case n.Type == html.TextNode && n.Parent.Data != "style":
			out.WriteString(n.Data)
		case n.Type == html.ElementNode && n.Data != "mark" && n.Data != "wbr":
			out.WriteString(" ")
		}
	}
	return strings.Join(strings.Fields(out.String()), " ")
}

func wantAll(t *testing.T, got string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(got, want) {
			t.Errorf("%q is missing from:\n%.2000s", want, got)
		}
	}
}

func wantNone(t *testing.T, got string, unwanted ...string) {
	t.Helper()
	for _, bad := range unwanted {
		if strings.Contains(got, bad) {
			t.Errorf("%q should not be in:\n%.2000s", bad, got)
		}
	}
}
