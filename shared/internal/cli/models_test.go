package cli

import (
	"slices"
	"strings"
	"testing"

	"github.com/tula-eval/tula/shared/metrics"
)

func TestParseModels(t *testing.T) {
	got, err := parseModels("roberta-base, some/model:revision=v2:layer=3", true)
	want := []metrics.Model{{Name: "FacebookAI/roberta-base", Layer: 10}, {Name: "some/model", Revision: "v2", Layer: 3}}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v and %v, want %v", got, err, want)
	}
}

// No HF_ENDPOINT here is a URL, so nothing can be downloaded.
func TestModelsFetchRefuses(t *testing.T) {
	env := map[string]string{"TULA_MODELS": t.TempDir(), "HF_ENDPOINT": "no hub"}
	for _, c := range []struct {
		args, says string
		status     int
	}{
		{"models fetc", "did you mean fetch", exitWrongCall},
		{"models fetch", "at least 1", exitWrongCall},
		{"models fetch --cut some/model", "layer=<number>", exitWrongCall},
		{"models fetch ../model", "not the name of a model", exitFailed},
		{"models fetch some/model", "HF_ENDPOINT is not a URL", exitFailed},
	} {
		var stdout, stderr strings.Builder
		status := Run(t.Context(), strings.Fields(c.args), func(name string) string { return env[name] }, nil, &stdout, &stderr)
		if status != c.status || stdout.Len() > 0 || !strings.Contains(stderr.String(), c.says) {
			t.Errorf("%s: status %d, printing %q and %q", c.args, status, &stdout, &stderr)
		}
	}
}
