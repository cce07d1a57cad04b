package site

import (
	"net/url"
	"strings"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/render"
)

var (
	frontLink  = render.Link{Name: "Benchmarks", URL: "/"}
	frontLinks = []render.Link{{Name: "New benchmark", URL: "/new"}, {Name: "Teams", URL: "/teams"}}
)

func trailTo(b bucket.Benchmark) []render.Link {
	return []render.Link{frontLink, {Name: b.Name, URL: benchmarkURL(b)}}
}

func benchmarkLinks(b bucket.Benchmark) []render.Link {
	return []render.Link{{Name: "Upload or delete files", URL: filesURL(b)}, {Name: "Settings", URL: benchmarkURL(b) + "/settings"}}
}

// benchmarkURL is also the API's path for the benchmark, without the /v1.
func benchmarkURL(b bucket.Benchmark) string {
	return "/benchmarks/" + escape(b.Task) + "/" + escape(b.Name)
}

func filesURL(b bucket.Benchmark) string { return benchmarkURL(b) + "/files" }

func reportURL(b bucket.Benchmark, system string) string {
	if strings.HasSuffix(system, segmentsPath) { // a team's file of that name must not be taken for a list
		return benchmarkURL(b) + "/reports/" + escape(system)
	}
	return benchmarkURL(b) + "/reports/" + escapePath(system)
}

func comparisonURL(b bucket.Benchmark) string { return benchmarkURL(b) + "/compare" }

func pairOf(baseline, system string) url.Values {
	return url.Values{"baseline": {baseline}, "system": {system}}
}

// escape leaves only characters that are safe in a URL and in a shell.
func escape(name string) string { return strings.ReplaceAll(url.QueryEscape(name), "+", "%20") }

func escapePath(path string) string { return strings.ReplaceAll(escape(path), "%2F", "/") }
