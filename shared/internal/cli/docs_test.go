package cli

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tula-eval/tula/shared/metrics"
)

func readPage(t *testing.T, path string) string {
	t.Helper()
	page, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(page)
}

// anchors returns the names that GitHub gives a page's headings.
func anchors(page string) (names []string) {
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(page, -1) {
		name := regexp.MustCompile(`[^\w -]`).ReplaceAllString(strings.ToLower(heading[1]), "")
		names = append(names, strings.ReplaceAll(name, " ", "-"))
	}
	return names
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	pages, _ := filepath.Glob("../../../docs/*.md")
	for _, path := range append(pages, "../../../README.md") {
		for _, link := range regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`).FindAllStringSubmatch(readPage(t, path), -1) {
			target := path
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(path), link[1])
			}
			if page, err := os.ReadFile(target); err != nil {
				t.Errorf("%s links to %s: %v", path, link[1], err)
			} else if link[2] != "" && !slices.Contains(anchors(string(page)), link[2]) {
				t.Errorf("%s links to %s#%s, and there is no such heading", path, link[1], link[2])
			}
		}
	}
}

func TestTheManualNamesEveryMetricOptionAndRecipe(t *testing.T) {
	var page string
	for _, name := range []string{"metrics", "conversations", "documents", "bertscore", "comet"} {
		page += readPage(t, "../../../docs/"+name+".md")
	}
	catalog := metrics.Describe()
	var names []string
	for _, m := range catalog.Metrics {
		names = append(names, m.Name)
		for _, o := range m.Options {
			names = append(names, o.Name)
		}
	}
	for _, r := range catalog.Recipes {
		names = append(names, r.Name)
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		if !strings.Contains(page, "`"+name+"`") && !strings.Contains(page, "`"+name+"=") {
			t.Errorf("the manual does not name %s", name)
		}
	}
}
