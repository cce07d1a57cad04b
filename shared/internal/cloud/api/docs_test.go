package api_test

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/tula-eval/tula/shared/internal/cloud/local"
	"github.com/tula-eval/tula/shared/internal/cloud/stacktest"
)

func manual(t *testing.T) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(stacktest.Root(), "docs", "api.md"))
	must(t, err)
	return string(data)
}

// prelude keeps variables from one example to the next, and has curl note each status.
const prelude = `set -a -e -o pipefail
. ./variables
trap 'export -p > variables' EXIT
curl() { command curl -q --silent --show-error --noproxy '*' --write-out '%{stderr}%{http_code}\n' "$@"; }
`

// TestTheManualsExamples runs each block of shell that calls curl. The block of
// JSON after it must be part of what it prints.
func TestTheManualsExamples(t *testing.T) {
	for _, program := range []string{"bash", "curl", "jq"} {
		if _, err := exec.LookPath(program); err != nil {
			t.Skipf("the examples need %s: %v", program, err)
		}
	}
	r, dir := newRig(t, local.Config{}), t.TempDir()
	must(t, os.Symlink(filepath.Join(stacktest.Root(), "testdata"), filepath.Join(dir, "testdata")))
	must(t, os.WriteFile(filepath.Join(dir, "variables"), nil, 0o600))
	env := []string{
		"PATH=" + os.Getenv("PATH"), "API=" + r.server.APIURL, "AWS_REGION=" + stacktest.Region,
		"AWS_ACCESS_KEY_ID=dummy", "AWS_SECRET_ACCESS_KEY=dummy", "AWS_SESSION_TOKEN=dummy",
	}
	page, calls := manual(t), 0
	blocks := regexp.MustCompile("(?s)```(\\w+)\n(.*?)```").FindAllStringSubmatch(page, -1)
	for i, block := range blocks {
		script, want := block[2], ""
		if block[1] != "sh" || !strings.Contains(script, "curl ") {
			continue
		}
		if i+1 < len(blocks) && blocks[i+1][1] == "json" {
			want = blocks[i+1][2]
		}
		var stdout, stderr bytes.Buffer
		shell := exec.CommandContext(t.Context(), "bash", "-c", prelude+script)
		shell.Dir, shell.Env, shell.Stdout, shell.Stderr = dir, env, &stdout, &stderr
		if err := shell.Run(); err != nil {
			t.Fatalf("%s\n%v: %s", script, err, &stderr)
		}
		for status := range strings.FieldsSeq(stderr.String()) {
			if calls++; status[0] != '2' && !strings.Contains(want, `"error"`) {
				t.Errorf("%s\ngot status %s: %s", script, status, &stdout)
			}
		}
		if got, want := documents(t, stdout.String()), documents(t, want); len(got) != len(want) || !isPart(want, got) {
			t.Errorf("%s\nprinted %.3000s\nand the page shows %v", script, &stdout, want)
		}
		r.idle()
	}
	if shown := len(regexp.MustCompile(`curl ["-]`).FindAllString(page, -1)); calls != shown || calls == 0 {
		t.Errorf("the page has %d calls of curl, and %d were made", shown, calls)
	}
}

func documents(t *testing.T, text string) (all []any) {
	t.Helper()
	for decoder := json.NewDecoder(strings.NewReader(text)); decoder.More(); {
		var value any
		must(t, decoder.Decode(&value))
		all = append(all, value)
	}
	return all
}

// isPart reports whether part is whole with some fields, and the ends of some lists, left out.
func isPart(part, whole any) bool {
	switch part := part.(type) {
	case object:
		fields, _ := whole.(object)
		for name, value := range part {
			if other, ok := fields[name]; !ok || !isPart(value, other) {
				return false
			}
		}
		return true
	case []any:
		items, _ := whole.([]any)
		for i, value := range part {
			if i >= len(items) || !isPart(value, items[i]) {
				return false
			}
		}
		return true
	}
	return part == whole
}

func TestTheManualSaysWhoMayCallEachRoute(t *testing.T) {
	page := manual(t)
	for route := range operations(closedDocument()) {
		mark := string(callerOf(t, route))
		short := strings.NewReplacer("/v1/benchmarks/{task}/{benchmark}", "B", "/v1/teams/{team}/benchmarks/{task}/{benchmark}", "T").Replace(route)
		if !regexp.MustCompile("`" + regexp.QuoteMeta(short) + "`.* \\| " + mark + " \\|\n").MatchString(page) {
			t.Errorf("the table of routes lacks %s with %q", short, mark)
		}
	}
}
