package render

import (
	"cmp"
	"io"
	"maps"
	"slices"

	"github.com/tula-eval/tula/shared/internal/analysis"
	"github.com/tula-eval/tula/shared/internal/eval"
	"github.com/tula-eval/tula/shared/internal/input"
)

// The most that a page lists.
const (
	maxScores   = 100
	maxWarnings = 100
	maxFields   = 20
	maxFiles    = 100
	maxParts    = 200
)

// Page writes one system's report: its scores and groups and, if the evaluation
// has its text, the spread of segment scores, the commonest edits and the worst
// segments. The report of a failed result says why it failed. A report quotes
// references, so it is not for submitters.
func Page(w io.Writer, e *eval.Evaluation) error { return (*Site)(nil).Report(w, e, "") }

// WholePage writes a [Page] with every segment in full, however large that makes it.
func WholePage(w io.Writer, e *eval.Evaluation) error {
	return writeUnbounded(w, "report.html", newReport(e, "", quoter{room: whole, left: analysis.Unlimited}).page(whole))
}

// Report writes a [Page] on which each count leads to its segments. They are judged
// by the metric with that spec, or else by the primary one.
func (s *Site) Report(w io.Writer, e *eval.Evaluation, spec string) error {
	r := newReport(e, spec, quoter{site: s, left: analysis.Effort})
	return writePage(w, "report.html", func(halved halvings) any { return r.page(halved) })
}

// report holds what is slow to compute, so that a page that was too large can be
// written again without it being computed again.
type report struct {
	quoter
	result *eval.Result
	parts  map[string]analysedPart
}

type analysedPart struct {
	checks     []checkCount
	histograms []histogram
	errors     *errorSection
	metrics    []Link
}

func newReport(e *eval.Evaluation, spec string, q quoter) report {
	r := report{q, e.Result, map[string]analysedPart{}}
	parts := e.Parts[:min(len(e.Parts), q.room.limit(maxParts))]
	for _, part := range parts {
		v := analysis.NewView(part, spec)
		if v == nil {
			continue
		}
		a := analysedPart{
			checks: q.newCheckCounts(part.Checks, part.Name, v), errors: newErrorSection(v, q, len(parts)),
			histograms: []histogram{newHistogram(v, q.site)},
		}
		if i := slices.IndexFunc(part.Columns, func(c eval.Column) bool { return c.Metric.Name() != v.Metric.Name() }); i >= 0 {
			a.histograms = append(a.histograms, newHistogram(analysis.NewView(part, part.Columns[i].Spec), q.site))
		}
		if q.site != nil {
			a.metrics = metricLinks(v, func(spec string) string {
				return "?" + analysis.Query{Metric: spec}.Values().Encode() + "#" + partPrefix(part.Name) + "worst"
			})
		}
		r.parts[part.Name] = a
	}
	return r
}

// metricLinks lets the reader switch to another metric. The view's own has no URL.
func metricLinks(v *analysis.View, urlOf func(spec string) string) []Link {
	links := make([]Link, min(len(v.Part.Columns), maxScores))
	for i, name := range shortSpecs(shownOf(v.Part.Columns, 0, func(c eval.Column) string { return c.Spec }))[:len(links)] {
		if links[i].Name = name; v.Part.Columns[i].Spec != v.Spec {
			links[i].URL = urlOf(v.Part.Columns[i].Spec)
		}
	}
	return links
}

type reportPage struct {
	header
	Pending shortList[string]
	Whole   reportSection
	// The rest is empty if the benchmark has no parts.
	PartCount    int
	MissingParts string
	Means, Table *fieldTable
	Parts        shortList[reportSection]
}

func (r report) page(halved halvings) reportPage {
	result := r.result
	p := reportPage{
		header:  r.site.header("Report", cmp.Or(safeName(result.System), "Predictions"), result.Identity, resultFacts(result)...),
		Pending: firstOf(result.Pending, halved.limit(maxScores), safeName),
		Whole:   r.section("", result.Outcome, halved),
		// The parts' lists are halved three times before any part loses its section.
		Parts:     firstOf(result.PartNames(), halved.after(3).limit(maxParts), func(name string) reportSection { return r.section(name, result.Parts[name], halved) }),
		PartCount: len(allParts(result)), MissingParts: joinNames(shownOf(result.MissingParts, 0, safeName)),
	}
	parts, means := map[string]eval.Group{}, map[string]eval.Group{}
	for _, name := range result.PartNames() {
		parts[name] = eval.Group{Segments: result.Parts[name].Segments, Scores: result.Parts[name].Scores}
	}
	for name, average := range result.Averages {
		mean := eval.Group{Scores: average.Scores}
		for _, part := range average.Parts {
			mean.Segments += parts[part].Segments
		}
		means[name+" ("+plural(len(average.Parts), "part")+")"] = mean
	}
	scores := result.Scores.Lead(result.Primary)
	p.Means = newFieldTable("Mean", means, scores, halved, func(string) string { return "" })
	p.Table = newFieldTable("Part", parts, scores, halved.after(3), func(name string) string {
		if !slices.ContainsFunc(p.Parts.Items, func(s reportSection) bool { return s.Prefix == partPrefix(name) }) {
			return ""
		}
		return "#" + partPrefix(name) + "part"
	})
	return p
}

// reportSection is what a report says about a benchmark, or about one of its parts.
type reportSection struct {
	// Prefix begins the ids of the section's elements.
	Name, Prefix string
	Facts        []string
	Failure      *notice
	Warnings     shortList[notice]
	Checks       []checkCount
	Axis         axis
	Steps        [][]step
	Scores       shortList[scoreRow]
	Fields       shortList[*fieldTable]
	Histograms   []histogram
	Metrics      []Link
	Errors       *errorSection
	Files        shortList[inputFile]
}

type scoreRow struct {
	scoreCell
	Spec, Better, Signature, Details string
	Primary                          bool
}

func (r report) section(name string, o eval.Outcome, halved halvings) reportSection {
	a, scores := r.parts[name], o.Scores.Lead(r.result.Primary)
	if a.checks == nil {
		a.checks = r.newCheckCounts(o.Checks, name, nil)
	}
	var all []*eval.Score
	for i := range scores {
		all = append(all, &scores[i])
	}
	s := reportSection{
		Name: safeName(name), Prefix: partPrefix(name), Facts: extentFacts(o.Extent, 0),
		Failure: errorNotice(o.Error), Warnings: firstOf(o.Warnings, halved.limit(maxWarnings), warningNotice), Checks: a.checks,
		Axis: newAxis(all, 0), Steps: stepsOf(o.Scores),
		Fields: firstOf(slices.Sorted(maps.Keys(o.Groups)), halved.limit(maxFields), func(field string) *fieldTable {
			return newFieldTable(safeName(field), o.Groups[field], scores, halved, func(value string) string {
				return r.site.listURL(analysis.Query{Part: name, Group: field + "=" + value})
			})
		}),
		Histograms: a.histograms, Metrics: a.metrics, Errors: a.errors.shortened(halved),
		Files: firstOf(inputFiles(o.Inputs), halved.limit(maxFiles), same),
	}
	s.Scores = firstOf(all, halved.limit(maxScores), func(one *eval.Score) scoreRow {
		primary := one.Spec == r.result.Primary && len(all) > 1
		return scoreRow{s.Axis.scoreCell(one), "", direction(one.HigherIsBetter), safeMessage(one.Signature), detailsText(one.Details), primary}
	})
	for i, name := range scoreNames(scores)[:len(s.Scores.Items)] {
		s.Scores.Items[i].Spec = name
	}
	return s
}

type inputFile struct{ Role, Name, SHA256 string }

func inputFiles(in *eval.Inputs) []inputFile {
	if in == nil {
		return nil
	}
	var files []inputFile
	add := func(role string, d input.Digest) {
		if d.SHA256 != "" {
			files = append(files, inputFile{role, safeName(d.Name), safeName(d.SHA256)})
		}
	}
	add("Predictions", in.Predictions)
	if in.Sources != nil {
		add("Sources", *in.Sources)
	}
	for _, d := range in.References {
		add("References", d)
	}
	return files
}
