package cli

import (
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var update = flag.Bool("update", false, "rewrite the output of the manual's examples")

// TestManual runs each "$ tula" line of the manual in a copy of the samples. What
// it prints must be what the page shows below it.
func TestManual(t *testing.T) {
	root, err := filepath.Abs("../../..")
	if err != nil {
		t.Fatal(err)
	}
	samples := t.TempDir()
	if err := os.CopyFS(samples, os.DirFS(filepath.Join(root, "testdata", "samples"))); err != nil {
		t.Fatal(err)
	}
	t.Chdir(samples)
	example := regexp.MustCompile("(?ms)^\\$ tula (.*?[^\\\\])\n.*?^```$")
	for _, name := range []string{"command.md", "result.md", "statistics.md"} {
		path := filepath.Join(root, "docs", name)
		page, err := os.ReadFile(path)
		if err != nil || !example.Match(page) {
			t.Fatalf("%s has no example: %v", name, err)
		}
		current := example.ReplaceAllStringFunc(string(page), func(block string) string {
			command := example.FindStringSubmatch(block)[1]
			return "$ tula " + command + "\n" + runExample(t, command) + "```"
		})
		if *update {
			if err := os.WriteFile(path, []byte(current), 0o644); err != nil {
				t.Fatal(err)
			}
		} else if diff := cmp.Diff(shortDecimals(string(page)), shortDecimals(current)); diff != "" {
			t.Errorf("%s is out of date; run go test ./shared/internal/cli -run Manual -update\n%s", name, diff)
		}
	}
}

// runExample understands two things of the shell: "\" at a line's end, and "| head -n N".
func runExample(t *testing.T, command string) string {
	command, limit, cut := strings.Cut(command, " | head -n ")
	args := slices.DeleteFunc(strings.Fields(command), func(arg string) bool { return arg == `\` })
	var out strings.Builder
	Run(t.Context(), args, noEnvironment, nil, &out, &out)
	if !cut {
		return out.String()
	}
	n, err := strconv.Atoi(limit)
	if err != nil {
		t.Fatal(err)
	}
	lines := slices.Collect(strings.Lines(out.String()))
	return strings.Join(lines[:min(n, len(lines))], "")
}

// shortDecimals drops the digits that may differ between architectures.
func shortDecimals(s string) string {
	return regexp.MustCompile(`(\.\d{9})\d+`).ReplaceAllString(s, "$1")
}
