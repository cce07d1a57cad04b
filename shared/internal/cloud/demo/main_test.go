package main

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestDemoPrintsAResultForEverySample(t *testing.T) {
	var out strings.Builder
	if err := run(t.Context(), "../../../../testdata/samples", &out); err != nil {
		t.Fatal(err)
	}
	const samples = "../../../../testdata/samples/predictions/"
	uploads, _ := filepath.Glob(samples + "*/*/*")
	if len(uploads) == 0 {
		t.Fatal("there are no samples")
	}
	for _, upload := range uploads {
		_, name, _ := strings.Cut(strings.TrimPrefix(upload, samples), "/")
		if !regexp.MustCompile(regexp.QuoteMeta(name) + `\.json +\S+ \d+\.\d\d`).MatchString(out.String()) {
			t.Errorf("no score is printed for %s", name)
		}
	}
	for _, text := range []string{"cpwer:norm=clean:", "from-english"} {
		if !strings.Contains(out.String(), text) {
			t.Errorf("%q is not printed", text)
		}
	}
}
