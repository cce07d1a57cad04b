package metrics_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path"
	"strings"
	"testing"

	opener "github.com/tula-eval/tula/shared/internal/input/benchmark"
	"github.com/tula-eval/tula/shared/internal/settings"
	"github.com/tula-eval/tula/shared/metrics"
)

var morePeers = flag.String("peers", "", "another file of cases from a script in testdata/peers")

const testdata = "../../testdata"

// peerCase is a line that a script in testdata/peers printed.
type peerCase struct {
	Sample   string // task/benchmark/system, or else the segments are given
	Segments []metrics.Segment
	Language string
	Scores   map[string]map[string]float64 // for each spec, the value and some details
}

func TestScoresEqualThePeers(t *testing.T) {
	var files []string
	for _, name := range []string{"samples", "random", "spoken", "conversations"} {
		files = append(files, testdata+"/peers/"+name+".jsonl")
	}
	if *morePeers != "" {
		files = append(files, *morePeers)
	}
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for n, line := range bytes.Split(bytes.TrimSpace(data), []byte("\n")) {
			var c peerCase
			if err := json.Unmarshal(line, &c); err != nil || len(c.Scores) == 0 {
				t.Fatalf("%s:%d has no scores: %v", file, n+1, err)
			}
			c.check(t, fmt.Sprintf("%s:%d", file, n+1))
		}
	}
}

func (c peerCase) check(t *testing.T, place string) {
	if c.Sample != "" {
		c.Segments = loadSample(t, c.Sample)
	}
	for spec, want := range c.Scores {
		got := score(t, newMetric(t, spec, c.Language), c.Segments...)
		if !(math.Abs(got.Value-want["value"]) <= 1e-9) {
			t.Errorf("%s: %s = %v, want %v", place, spec, got.Value, want["value"])
		}
		for detail, n := range want {
			if detail != "value" && got.Details[detail] != n && (n != math.Trunc(n) || got.Details[detail] != int64(n)) {
				t.Errorf("%s: %s has %v %s, want %v", place, spec, got.Details[detail], detail, n)
			}
		}
	}
}

func loadSample(t testing.TB, sample string) []metrics.Segment {
	t.Helper()
	task, _, _ := strings.Cut(sample, "/")
	paths := opener.Paths{FS: os.DirFS(testdata + "/samples")}
	paths.References, _ = fs.Glob(paths.FS, "references/"+path.Dir(sample)+"/ref*")
	b, openErr := paths.Open(task, settings.Settings{})
	file, findErr := paths.Find("predictions/" + sample)
	if err := errors.Join(openErr, findErr); err != nil {
		t.Fatal(err)
	}
	system, err := b.Load(t.Context(), file)
	if err != nil {
		t.Fatal(err)
	}
	return system.Parts[0].Corpus.Segments
}
