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
	pages, _ := filepath.Glob(filepath.Join(root, "docs", "*.md"))
	pages = slices.DeleteFunc(append(pages, filepath.Join(root, "README.md")), func(path string) bool { return !example.MatchString(readPage(t, path)) })
	if len(pages) == 0 {
		t.Fatal("the manual has no examples")
	}
	for _, path := range pages {
		t.Run(filepath.Base(path), func(t *testing.T) { checkExamples(t, path) })
	}
}

var (
	example = regexp.MustCompile("(?ms)^\\$ tula (.*?[^\\\\])\n.*?^```$")
	// shownFile matches a file's name on a line of its own, and then its content.
	shownFile = regexp.MustCompile("(?ms)^`([\\w.-]+)`:\n\n```\\w*\n(.*?)^```$")
)

// checkExamples writes the files that a page shows, and then runs its examples.
func checkExamples(t *testing.T, path string) {
	page := readPage(t, path)
	for _, file := range shownFile.FindAllStringSubmatch(page, -1) {
		if err := os.WriteFile(file[1], []byte(file[2]), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	current := example.ReplaceAllStringFunc(page, func(block string) string {
		command := example.FindStringSubmatch(block)[1]
		return "$ tula " + command + "\n" + runExample(t, command) + "```"
	})
	if *update {
		if err := os.WriteFile(path, []byte(current), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if diff := cmp.Diff(shortDecimals(page), shortDecimals(current)); diff != "" {
		t.Errorf("the page is out of date; run go test ./shared/internal/cli -run %s -update\n%s", t.Name(), diff)
	}
}

// runExample understands three things of the shell: "\" at a line's end, single quotes
// around a word, and "| head -n N".
func runExample(t *testing.T, command string) string {
	command, limit, cut := strings.Cut(command, " | head -n ")
	args := slices.DeleteFunc(strings.Fields(command), func(arg string) bool { return arg == `\` })
	for i, arg := range args {
		args[i] = strings.Trim(arg, "'")
	}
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
