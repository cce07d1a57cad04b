package site

import (
	"net/url"
	"strings"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/cloud/service"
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
	return []render.Link{{Name: "Upload or delete files", URL: filesURL(b)}, {Name: "Settings", URL: settingsURL(b)}}
}

// benchmarkURL is also the API's path for the benchmark, without the /v1.
func benchmarkURL(b bucket.Benchmark) string {
	return "/benchmarks/" + service.Escape(b.Task) + "/" + service.Escape(b.Name)
}

func filesURL(b bucket.Benchmark) string { return benchmarkURL(b) + "/files" }

func settingsURL(b bucket.Benchmark) string { return benchmarkURL(b) + "/settings" }

func reportURL(b bucket.Benchmark, system string) string {
	if strings.HasSuffix(system, segmentsPath) { // a team's file of that name must not be taken for a list
		return benchmarkURL(b) + "/reports/" + service.Escape(system)
	}
	return benchmarkURL(b) + "/reports/" + escapePath(system)
}

func comparisonURL(b bucket.Benchmark) string { return benchmarkURL(b) + "/compare" }

func pairOf(baseline, system string) url.Values {
	return url.Values{"baseline": {baseline}, "system": {system}}
}

func escapePath(path string) string { return strings.ReplaceAll(service.Escape(path), "%2F", "/") }
