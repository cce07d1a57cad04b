package stacktest

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// MisplacedSample is the key that events/keeper-misplaced.json expects to hold a file.
const MisplacedSample = "predictions/out.txt"

// Sample is a file in events/. It expects a bucket that holds testdata/samples.
type Sample struct {
	File, Function string
	// Writes is a key that it changes, or "" if it only answers or sends messages.
	Writes string
	body   []byte
}

// Samples lists every file in events/, in an order that gives each its work.
func Samples(t testing.TB) []Sample {
	t.Helper()
	samples := []Sample{
		{File: "asr.json", Function: "AsrFunction", Writes: "results/asr/sample-hi/system-a.jsonl.json"},
		{File: "ocr.json", Function: "OcrFunction", Writes: "results/ocr/sample-hi/system-a.txt.json"},
		{File: "translation.json", Function: "TranslationFunction", Writes: "results/translation/sample-hi/system-a.txt.json"},
		{File: "bertscore.json", Function: "BertScoreFunction", Writes: "results/translation/sample-hi/system-a.txt.json"},
		{File: "transliteration.json", Function: "TransliterationFunction", Writes: "results/transliteration/sample-hi/system-a.jsonl.json"},
		{File: "keeper-leaderboard.json", Function: "KeeperFunction", Writes: "leaderboards/asr/sample-hi.json"},
		{File: "keeper-misplaced.json", Function: "KeeperFunction", Writes: "results/out.txt.json"},
		{File: "keeper-failure.json", Function: "KeeperFunction", Writes: "results/ocr/sample-ta/system-b.txt.json"},
		{File: "keeper-references.json", Function: "KeeperFunction"},
		{File: "keeper-outputs.json", Function: "KeeperFunction"},
		{File: "keeper-upgrade.json", Function: "KeeperFunction"},
	}
	folder := filepath.Join(Root(), "events")
	files, err := os.ReadDir(folder)
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range files {
		switch name := file.Name(); {
		case strings.HasPrefix(name, "api-"):
			samples = append(samples, Sample{File: name, Function: "ApiFunction"})
		case strings.HasPrefix(name, "portal-"):
			samples = append(samples, Sample{File: name, Function: "PortalFunction"})
		case !slices.ContainsFunc(samples, func(s Sample) bool { return s.File == name }):
			t.Fatalf("no test replays events/%s; list it in stacktest.Samples", name)
		}
	}
	for i := range samples {
		if samples[i].body, err = os.ReadFile(filepath.Join(folder, samples[i].File)); err != nil {
			t.Fatal(err)
		}
	}
	return samples
}

// Payload is the event. A shard's names its job by a hash, which the file has as
// zeros, so it is filled in from the first of the jobs under work/.
func (s Sample) Payload(jobs []string) []byte {
	if len(jobs) == 0 {
		return s.body
	}
	return bytes.ReplaceAll(s.body, bytes.Repeat([]byte("0"), len(jobs[0])), []byte(jobs[0]))
}
