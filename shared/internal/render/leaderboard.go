package render

import (
	"cmp"
	"fmt"
	"io"
	"net/url"
	"slices"
	"time"

	"github.com/tula-eval/tula/shared/internal/eval"
	"github.com/tula-eval/tula/shared/internal/problem"
)

const (
	// maxSystems is the most systems in one table of a leaderboard's page.
	maxSystems = 2000
	// maxSystemWarnings is the most warnings shown for one of them.
	maxSystemWarnings = 8
)

// LeaderboardPage writes whether the lead is real, the rules, a benchmark's systems in
// rank order with their intervals drawn, and then those without a rank. Anyone may read
// it, so it gives each error and warning as its code's fixed sentence.
func LeaderboardPage(w io.Writer, l *eval.Leaderboard) error { return (*Site)(nil).Leaderboard(w, l) }

// Leaderboard writes a [LeaderboardPage] under the site's links.
func (s *Site) Leaderboard(w io.Writer, l *eval.Leaderboard) error {
	return s.Benchmark(w, Benchmark{Leaderboard: l})
}

// Benchmark is what a maintainer's site knows about a benchmark.
type Benchmark struct {
	// Leaderboard may have no systems.
	Leaderboard *eval.Leaderboard
	// Behind is true if the leaderboard does not yet show the latest uploads and deletions.
	Behind bool
	// Error says why the references or the settings cannot be used, or is nil.
	Error *problem.Error
	// URL leads to the benchmark's page, and FilesURL to its forms. ComparisonURL
	// takes the parameters baseline and system.
	URL, FilesURL, ComparisonURL string
	ReportURL                    func(system string) string
}

// Benchmark writes a [LeaderboardPage] with links to the reports and the comparisons.
func (s *Site) Benchmark(w io.Writer, b Benchmark) error {
	return writePage(w, "leaderboard.html", func(halved halvings) any { return s.newLeaderboardPage(b, halved) })
}

// verdict names no leader while the leaderboard is behind, since that system may be gone.
func (b Benchmark) verdict() verdict {
	if b.Behind {
		return verdict{"Scoring is under way.", "This page loads again by itself. Until then, it may lack the latest changes."}
	}
	return leaderboardVerdict(b.Leaderboard.Best())
}

type leaderboardPage struct {
	header
	Verdict verdict
	Rules   []string
	// Scoring counts the systems that are not finished, unless the verdict says so.
	Scoring int
	Failure *notice
	Notices shortList[notice]
	Better  string
	// Means is true if the scores are means over parts.
	Means        bool
	Significance float64
	// Hidden is true if the scores are left out, because the benchmark is blind.
	Hidden bool
	// Rankings has each team's best before all the submissions, if those differ, and then any contrastive files.
	Rankings   []ranking
	Unranked   shortList[standingRow]
	Signatures shortList[signature]
	// FilesURL is set if no system has been uploaded, and Compare if there are two to compare.
	FilesURL string
	Compare  *Form
}

// ranking is a table of systems with their scores, and the grid of their parts.
type ranking struct {
	scoreColumns
	ID, Title string
	Rows      shortList[standingRow]
	Grid      *partGrid
}

type standingRow struct {
	scoreCells
	Link
	Anchor, Team, Role, Submitted, Checks string
	Rank                                  int
	PValue                                string
	// Leads is true for the first system of a rank. Shared says why a rank has several.
	Leads         bool
	Shared        string
	Status        string
	Failure       *notice
	Note          string
	Warnings      shortList[notice]
	ComparisonURL string
}

// board is one writing of a leaderboard's page.
type board struct {
	Benchmark
	halved halvings
	// warnings holds each system's own warnings, by its name.
	warnings map[string][]problem.Warning
}

func (s *Site) newLeaderboardPage(benchmark Benchmark, halved halvings) leaderboardPage {
	l, b := benchmark.Leaderboard, board{Benchmark: benchmark, halved: halved}
	common := b.splitWarnings()
	signatures := leaderboardSignatures(l)
	p := leaderboardPage{
		header:  s.header("Leaderboard", cmp.Or(safeName(l.Benchmark), "Systems compared"), eval.Identity{Task: l.Task}, leaderboardFacts(l)...),
		Verdict: b.verdict(), Rules: rulesFacts(l), Failure: errorNotice(b.Error), Notices: firstOf(common, halved.limit(maxWarnings), codeNotice),
		Means: len(l.Parts) > 0, Significance: eval.Significance, Hidden: l.Blind,
		Signatures: firstOf(signatures, halved.limit(maxScores), signature.safe), Compare: b.compareForm(),
	}
	if i := slices.IndexFunc(signatures, func(s signature) bool { return s.Spec == l.Metric }); i >= 0 {
		p.Better = signatures[i].Better
	}
	if !b.Behind {
		if p.Scoring = l.Scoring; len(l.Systems) == 0 {
			p.FilesURL = b.FilesURL
		}
	}
	var ranked, contrastive, others []eval.Standing
	for _, s := range l.Systems {
		switch {
		case s.Rank != nil:
			ranked = append(ranked, s)
		case s.Role == eval.Contrastive && len(s.Scores) > 0:
			contrastive = append(contrastive, s)
		default:
			others = append(others, s)
		}
	}
	if best := l.Best(); len(rankedOnly(best.Systems)) < len(ranked) {
		p.Rankings = []ranking{b.ranking("best", "Each team’s best, ranked", rankedOnly(best.Systems), best), b.ranking("ranked", "All submissions, ranked", ranked, l)}
	} else {
		p.Rankings = []ranking{b.ranking("ranked", "Ranked", ranked, l)}
	}
	if contrastive != nil {
		p.Rankings = append(p.Rankings, b.ranking("contrastive", "Contrastive files, scored", contrastive, &eval.Leaderboard{}))
	}
	p.Unranked = firstOf(others, b.limit(), b.row)
	return p
}

// limit halves the lists of systems last, because they matter more than further metrics.
func (b board) limit() int { return b.halved.after(2).limit(maxSystems) }

func leaderboardFacts(l *eval.Leaderboard) []string {
	all, teams := extentFacts(l.Extent, len(l.Parts)), map[string]bool{}
	for _, s := range l.Systems {
		teams[s.Team] = true
	}
	if len(l.Systems) > 0 {
		all = append(all, plural(len(l.Systems), "system"))
	}
	if delete(teams, ""); len(teams) > 0 {
		all = append(all, plural(len(teams), "team"))
	}
	return all
}

func rankedOnly(systems []eval.Standing) []eval.Standing {
	return slices.DeleteFunc(slices.Clone(systems), func(s eval.Standing) bool { return s.Rank == nil })
}

// ranking lists some systems, and draws the grid of a leaderboard that has their ranks in each part.
func (b board) ranking(id, title string, systems []eval.Standing, l *eval.Leaderboard) ranking {
	rows := firstOf(systems, b.limit(), func(s eval.Standing) eval.Scores { return s.Scores }).Items
	_, others := metricsOf(rows, b.Leaderboard.Metric)
	r := ranking{scoreColumns: newScoreColumns(b.Leaderboard.Metric, others, rows, b.halved), ID: id, Title: title}
	shared, seen := map[int]string{}, map[int]bool{}
	for _, s := range rankedOnly(systems) {
		switch {
		case s.TooFew:
			shared[*s.Rank] = "too few"
		case seen[*s.Rank]:
			shared[*s.Rank] = cmp.Or(shared[*s.Rank], "tied")
		}
		seen[*s.Rank] = true
	}
	previous, links := 0, map[string]string{}
	r.Rows = firstOf(systems, b.limit(), func(s eval.Standing) standingRow {
		row := b.row(s)
		row.scoreCells, row.Anchor = r.row(s.Scores), fmt.Sprint(id, "-", len(links)+1)
		if s.Rank != nil {
			row.Rank, row.Shared, row.Leads, previous = *s.Rank, shared[*s.Rank], *s.Rank != previous, *s.Rank
		}
		if s.PValue != nil {
			row.PValue = pText(*s.PValue)
		}
		if first := systems[0].System; b.ComparisonURL != "" && s.System != first {
			row.ComparisonURL = b.ComparisonURL + "?" + url.Values{"baseline": {first}, "system": {s.System}}.Encode()
		}
		links[s.System] = "#" + row.Anchor
		return row
	})
	r.Grid = newPartGrid(l, b.halved, func(system string) string { return cmp.Or(b.reportURL(system), links[system]) })
	return r
}

func (b board) reportURL(system string) string {
	if b.ReportURL == nil {
		return ""
	}
	return b.ReportURL(system)
}

// splitWarnings returns the warnings about the benchmark, and keeps the others for their systems.
func (b *board) splitWarnings() []problem.Warning {
	scored := slices.DeleteFunc(slices.Clone(b.Leaderboard.Systems), func(s eval.Standing) bool { return len(s.Scores) == 0 })
	common, own := splitWarnings(shownOf(scored, 0, func(s eval.Standing) []problem.Warning {
		return shownOf(s.Warnings, 0, func(n eval.Notice) problem.Warning { return problem.Warning{Code: n.Code} })
	}))
	b.warnings = map[string][]problem.Warning{}
	for i, s := range scored {
		b.warnings[s.System] = own[i]
	}
	return common
}

// codeNotice takes nothing but the code, so no message can reach a leaderboard's page.
func codeNotice(w problem.Warning) notice { return notice{safeName(string(w.Code)), w.Code.Sentence()} }

func (b board) row(s eval.Standing) standingRow {
	row := standingRow{
		Link: Link{safeName(s.System), b.reportURL(s.System)}, Team: safeName(s.Team), Role: safeName(string(s.Role)), Checks: checksText(s.Checks),
		Status: safeName(string(s.Status)), Note: safeMessage(s.Note), Warnings: firstOf(b.warnings[s.System], b.halved.limit(maxSystemWarnings), codeNotice),
	}
	if s.Error != nil {
		row.Failure = new(codeNotice(problem.Warning{Code: s.Error.Code}))
	}
	if !s.Submitted.IsZero() {
		row.Submitted = s.Submitted.UTC().Format(time.DateTime) + " UTC"
	}
	return row
}

// compareForm is nil unless two systems have scores.
func (b board) compareForm() *Form {
	var choices []Choice
	for _, s := range b.Leaderboard.Systems {
		if len(s.Scores) > 0 && s.Error == nil && len(choices) < b.halved.limit(maxSystems) {
			choices = append(choices, Choice{s.System, s.System})
		}
	}
	if b.ComparisonURL == "" || len(choices) < 2 {
		return nil
	}
	return &Form{Action: b.ComparisonURL, Button: "Compare", Fields: []Field{
		menu("System A", "baseline", choices[0].Value, choices...), menu("System B", "system", choices[1].Value, choices...),
	}}
}
