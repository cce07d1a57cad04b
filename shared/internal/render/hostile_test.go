package render

import (
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html"

	"github.com/tula-eval/tula/shared/internal/analysis"
	"github.com/tula-eval/tula/shared/internal/eval"
	"github.com/tula-eval/tula/shared/internal/input"
	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/metrics"
)

// hostile tries to leave a title, an attribute, a style and a terminal. It has
// no spaces, so that it stays one word in an alignment.
const hostile = `</title></style>"'><script>document.title=1</script><img/src=/leak/onerror=x>` +
	"\x1b]0;owned\a\x1b[2J\u009b31m\u202e\x00\b\x9b"

// withText has s in every field that comes from a user or from a stored result.
func withText(t testing.TB, s, spec string) (*eval.Evaluation, *eval.Comparison, *eval.Leaderboard) {
	c := &input.Corpus{
		Segments: []metrics.Segment{
			{References: []string{s + " b " + s + "c", s}, Predictions: []string{s + " b d " + s, s}},
			{References: []string{s + "\r\n"}},
			{References: []string{"a"}, Predictions: []string{"a\r\n" + s}},
		},
		IDs: []string{s, s, s}, Sources: []string{s, s, s}, Fields: map[string][]string{s: {s, s, s}}, ReferenceCount: 2,
	}
	e := evaluate(t, "asr", "en", c, spec)
	r, digest := e.Result, input.Digest{Name: s, SHA256: s}
	r.Identity, r.Language, r.Pending = eval.Identity{Task: s, Benchmark: s, System: s}, s, []string{s}
	r.Error, r.Warnings = &problem.Error{Code: problem.Code(s), Message: s}, []problem.Warning{{Code: problem.Code(s), Message: s}}
	r.Inputs = &eval.Inputs{Predictions: digest, References: []input.Digest{digest}, Sources: &digest}
	e.Columns[0].Spec, r.Scores[0].Spec, r.Scores[0].Signature, r.Scores[0].Details = s, s, s, map[string]any{s: s}
	r.Scores = append(r.Scores, score(s+"2", 0.5))

	r.Primary, e.Parts[0].Columns[0].Spec = s, s
	r.Parts[""] = r.Outcome

	message := &eval.Notice{Code: problem.Code(s), Message: "secret"}
	standing := eval.Standing{System: s, Role: eval.Role(s), Status: eval.Status(s), Placing: placed(0, r.Scores...), Error: message, Warnings: []eval.Notice{*message}}
	ranked, noted := standing, eval.Standing{System: s, Note: s}
	ranked.Rank = new(1)
	ranked.Team, ranked.AmongBest = s, &eval.Place{Rank: new(1)}
	ranked.Parts = map[string]eval.Placing{s: placed(1, r.Scores...)}
	return e, &eval.Comparison{Task: s, Benchmark: s, Primary: s, Extent: r.Extent, Systems: []*eval.Result{r, r}},
		&eval.Leaderboard{Task: s, Benchmark: s, Metric: s, Extent: r.Extent, Parts: map[string]eval.Extent{s: {}}, Averages: map[string][]string{s: {s}}, Systems: []eval.Standing{ranked, standing, noted}}
}

// asPart gives the one part of an evaluation a name.
func asPart(e *eval.Evaluation, name string) *eval.Evaluation {
	r, part := *e.Result, *e.Parts[0]
	r.Parts, part.Name = eval.Outcomes{name: r.Outcome}, name
	r.MissingParts, r.Averages = []string{name + "2"}, map[string]eval.Average{name: {Parts: []string{name}, Scores: r.Scores}}
	return &eval.Evaluation{Result: &r, Parts: []*eval.Part{&part}}
}

// hostilePair has s in the text and the names of two systems, each of which wins a segment.
func hostilePair(t testing.TB, s, spec string) (pair []*eval.Evaluation) {
	for _, c := range []*input.Corpus{pairs(s, s, s, s+" "+s), pairs(s, s+" "+s, s, s)} {
		c.IDs, c.Sources, c.Fields = []string{s, s}, []string{s, s}, map[string][]string{s: {s, s}}
		e := evaluate(t, "asr", "en", c, spec)
		e.Result.System, e.Result.Benchmark = s, s
		pair = append(pair, e)
	}
	return pair
}

func wantNoControls(t *testing.T, view, s string) {
	t.Helper()
	at := strings.IndexFunc(s, func(r rune) bool {
		return r != '\n' && r != '\u200e' && unicode.In(r, unicode.Cc, unicode.Bidi_Control)
	})
	if at >= 0 {
		t.Errorf("%s has a control character: %.40q", view, s[at:])
	}
	if !utf8.ValidString(s) {
		t.Errorf("%s is not UTF-8", view)
	}
}

func TestHostileTextStaysTextInATerminal(t *testing.T) {
	ownColours := regexp.MustCompile("\x1b\\[(0|4;3[136])m")
	for _, spec := range []string{"wer", "cer", "chrf"} {
		e, comparison, _ := withText(t, hostile+"\nforged", spec)
		for view, got := range map[string]string{
			"table":      written(Table, e.Result),
			"parts":      written(Table, asPart(e, hostile+"\nforged").Result) + alignments(asPart(e, hostile), 80, false),
			"comparison": written(func(w io.Writer, c *eval.Comparison) error { return ComparisonTable(w, c, false) }, comparison),
			"alignments": alignments(e, 80, false),
			"in colour":  ownColours.ReplaceAllString(alignments(e, 80, true), ""),
		} {
			wantNoControls(t, view, got)
			wantAll(t, got, Printable(hostile))
			wantNone(t, got, "\nforged")
		}
	}
}

func TestHostileTextStaysTextInAPage(t *testing.T) {
	elements := strings.Fields(`html head meta title style body header main footer section article h1 h2 h3 p div span b small code
		bdi mark a nav ul ol li dl dt dd details summary table caption thead tbody tr th td figure figcaption svg line circle rect text
		time i form label input select option button pre wbr fieldset legend textarea datalist path`)
	attributes := strings.Fields(`charset http-equiv name content lang dir id class scope role aria-label aria-hidden data-label href
		x y dy x1 x2 y1 y2 cx cy r width height title tabindex action method enctype type value required multiple selected open checked rows list d viewBox rowspan colspan preserveAspectRatio`)
	pages := map[string]string{}
	for _, spec := range []string{"wer", "cer", "chrf"} {
		e, _, board := withText(t, hostile, spec)
		pages["report of "+spec], pages["leaderboard"] = written(Page, e), written(LeaderboardPage, board)
		pages["report of parts"] = written(Page, asPart(e, hostile))
		pages["comparison of "+spec] = comparisonOf(t, hostilePair(t, hostile, spec))
		pair, link := hostilePair(t, hostile, spec), Link{hostile, "javascript:x()"}
		site, query := &Site{Trail: []Link{link}, Others: []Link{link}, Segments: "/s"}, analysis.Query{Word: hostile, Was: hostile, Band: hostile}
		benchmark := Benchmark{Leaderboard: board, Error: e.Result.Error, ReportURL: func(string) string { return link.URL }, ComparisonURL: "/c"}
		form := Form{Title: hostile, About: hostile, Refusal: hostile, Command: hostile}
		for _, kind := range []string{"text", "select", "radio", "hidden", "textarea"} {
			form.Fields = append(form.Fields, Field{Type: kind, Values: []string{Printable(hostile)}, Choices: []Choice{{hostile, hostile}, {hostile, Printable(hostile)}}})
		}
		for name, write := range map[string]func(io.Writer) error{
			"benchmark": func(w io.Writer) error { return site.Benchmark(w, benchmark) },
			"front": func(w io.Writer) error {
				return site.Front(w, []Benchmark{benchmark}, []Problem{{link, e.Result.Error}})
			},
			"forms": func(w io.Writer) error {
				return site.Panel(w, Panel{Title: hostile, Message: hostile, Forms: []Form{form}, Listings: []Listing{{Items: []Item{{link, hostile, link}}}}})
			},
			"report":     func(w io.Writer) error { return site.Report(w, e, hostile) },
			"comparison": func(w io.Writer) error { return site.Comparison(t.Context(), w, pair[0], pair[1], "") },
			"list":       func(w io.Writer) error { return site.List(t.Context(), w, pair[:1], analysis.Query{}, 1) },
			"search":     func(w io.Writer) error { return site.List(t.Context(), w, pair, query, 1) },
			"segment": func(w io.Writer) error {
				return site.Segment(t.Context(), w, pair, analysis.Query{}, 1, []Output{{link, pair[1].Parts[0].Corpus.Segments[0]}})
			},
		} {
			pages["site: "+name+" of "+spec] = written(func(w io.Writer, _ int) error { return write(w) }, 0)
		}
	}
	for view, page := range pages {
		wantNoControls(t, view, page)
		wantAll(t, words(page), Printable(hostile))
		wantNone(t, page, "javascript:", "://", "url(", "@import", "secret<")
		for n := range must(html.Parse(strings.NewReader(page))).Descendants() {
			if n.Type == html.ElementNode && !slices.Contains(elements, n.Data) {
				t.Errorf("%s has a <%s>", view, n.Data)
			}
			for _, a := range n.Attr {
				if !slices.Contains(attributes, a.Key) || a.Key == "href" && !strings.HasPrefix(view, "site") && !strings.HasPrefix(a.Val, "#") {
					t.Errorf("%s has <%s %s=%q>", view, n.Data, a.Key, a.Val)
				}
			}
		}
	}
}
