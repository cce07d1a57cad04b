package input

import (
	"bytes"
	"compress/gzip"
	"io"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/internal/settings"
	"github.com/tula-eval/tula/shared/internal/task"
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
	var said string
	for _, w := range c.Warnings {
		codes, said = append(codes, w.Code), said+w.Message+"\n"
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
	checkMessage(t, p.Message, says)
}

func checkMessage(t *testing.T, message string, says []string) {
	t.Helper()
	for _, words := range says {
		if !strings.Contains(message, words) {
			t.Errorf("the message lacks %q: %s", words, message)
		}
	}
	if strings.Contains(message, secret) || strings.Contains(message, "%!") {
		t.Errorf("the message quotes a reference or is garbled: %s", message)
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
