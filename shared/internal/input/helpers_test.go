package input

import (
	"bytes"
	"compress/gzip"
	"context"
	"io"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/internal/settings"
	"github.com/tula-eval/tula/shared/internal/task"
	"github.com/tula-eval/tula/shared/metrics"
)

// secret stands in the references of the cases that are refused or warned about.
// No message may hold it.
const secret = "गुप्त"

func file(name, content string) File {
	return File{Name: name, Size: int64(len(content)), Open: func() (io.ReadCloser, error) {
		return io.NopCloser(strings.NewReader(content)), nil
	}}
}

func gzipped(content string) string {
	var packed bytes.Buffer
	z := gzip.NewWriter(&packed)
	_, _ = io.WriteString(z, content)
	_ = z.Close()
	return packed.String()
}

// Inputs is the files of a plain benchmark and of one system.
type Inputs struct {
	Task        string
	Predictions File
	References  []File
	Source      *File
	Resources   []Resource
	Settings    settings.Settings
	MaxBytes    int64
	Budget      *Budget
	NoDigests   bool
}

const maxBytes = MaxBytes

func (in Inputs) part(ctx context.Context) (*Part, error) {
	p := &Part{Task: in.Task, Settings: in.Settings, Limits: Limits{MaxBytes: in.MaxBytes, Budget: in.Budget, NoDigests: in.NoDigests}}
	if err := in.Settings.Check(); err != nil {
		return nil, err
	}
	return p, p.ReadReferences(ctx, Files{References: in.References, Source: in.Source, Resources: in.Resources}, Sources{})
}

// load takes one part through the steps, as package benchmark does. The predictions come from give.
func (in Inputs) load(ctx context.Context, give func(*Part) error) (*Corpus, error) {
	p, err := in.part(ctx)
	if err == nil {
		err = give(p)
	}
	if err == nil {
		err = ctx.Err()
	}
	if err != nil {
		return nil, err
	}
	return p.Corpus()
}

func Load(ctx context.Context, in Inputs) (*Corpus, error) {
	return in.load(ctx, func(p *Part) error { return p.ReadPredictions(ctx, in.Predictions) })
}

func LoadList(ctx context.Context, in Inputs, predictions [][]string) (*Corpus, error) {
	return in.load(ctx, func(p *Part) error { return p.SetPredictions(predictions) })
}

func FromSegments(segments []metrics.Segment) (*Corpus, error) {
	return Inputs{}.load(context.Background(), func(p *Part) error { return p.SetSegments(context.Background(), segments, nil) })
}

// example is one call of Load and what must come of it.
type example struct {
	name     string
	task     string // ASR if empty
	settings settings.Settings
	// files is names and contents in turn. The last file is the predictions, one
	// whose name starts with src is the sources, and the rest are references.
	files []string

	// want is each segment as "reference|reference=candidate|candidate".
	want     []string
	warnings []problem.Code
	// code and says describe the error, or says describes the warnings.
	code problem.Code
	says []string
}

func (e example) inputs() Inputs {
	in := Inputs{Task: e.task, Settings: e.settings}
	if in.Task == "" {
		in.Task = task.ASR
	}
	for i := 0; i < len(e.files); i += 2 {
		switch f := file(e.files[i], e.files[i+1]); {
		case i == len(e.files)-2:
			in.Predictions = f
		case strings.HasPrefix(f.Name, "src"):
			in.Source = &f
		default:
			in.References = append(in.References, f)
		}
	}
	return in
}

func run(t *testing.T, examples []example) {
	t.Helper()
	for _, e := range examples {
		t.Run(e.name, func(t *testing.T) { e.check(t, e.inputs()) })
	}
}

func (e example) check(t *testing.T, in Inputs) {
	t.Helper()
	c, err := Load(t.Context(), in)
	if e.code != "" {
		if err == nil {
			t.Fatalf("read %q, want %s", pairs(c), e.code)
		}
		checkRefusal(t, err, e.code, e.says...)
		return
	}
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(e.want, pairs(c)); diff != "" {
		t.Errorf("segments (-want +got):\n%s", diff)
	}
	var codes []problem.Code
	var said problem.Text
	for _, w := range c.Warnings {
		codes, said = append(codes, w.Code), problem.Phrase("%s%s\n", said, w)
	}
	if !cmp.Equal(codes, e.warnings) {
		t.Errorf("warnings are %v, want %v", c.Warnings, e.warnings)
	}
	checkMessage(t, said, e.says)
}

func checkRefusal(t *testing.T, err error, code problem.Code, says ...string) {
	t.Helper()
	p := problem.As(err)
	if p == nil || p.Code != code {
		t.Fatalf("got %#v, want %s", err, code)
	}
	checkMessage(t, problem.Phrase("%s", p), says)
}

// checkMessage looks for words in a maintainer's wording, and for the secret in a submitter's.
func checkMessage(t *testing.T, said problem.Text, says []string) {
	t.Helper()
	message := said.For(problem.Maintainer)
	for _, words := range says {
		if !strings.Contains(message, words) {
			t.Errorf("the message lacks %q: %s", words, message)
		}
	}
	if strings.Contains(said.String(), secret) || strings.Contains(message, "%!") {
		t.Errorf("the message quotes a reference or is garbled: %s", said)
	}
}

func pairs(c *Corpus) []string {
	var lines []string
	for _, s := range c.Segments {
		lines = append(lines, strings.Join(s.References, "|")+"="+strings.Join(s.Predictions, "|"))
	}
	return lines
}

func load(t *testing.T, e example) *Corpus {
	t.Helper()
	c, err := Load(t.Context(), e.inputs())
	if err != nil {
		t.Fatal(err)
	}
	return c
}

// of shortens the lists in tables of examples.
func of[T any](items ...T) []T { return items }

// refByID is two references with ids, which most examples predict as "x" and "y".
const refByID = `{"id": "u1", "reference": "a"}` + "\n" + `{"id": "u2", "reference": "b"}` + "\n"

// secretByID is the same for examples that end in a message.
const secretByID = `{"id": "u1", "reference": "` + secret + `"}` + "\n" + `{"id": "u2", "reference": "` + secret + `"}` + "\n"

var joinedByID = of("a=x", "b=y")
