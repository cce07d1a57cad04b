package render

import (
	"io"
	"strings"
	"testing"

	"github.com/tula-eval/tula/shared/internal/analysis"
	"github.com/tula-eval/tula/shared/internal/document"
	"github.com/tula-eval/tula/shared/internal/eval"
	"github.com/tula-eval/tula/shared/internal/input"
	"github.com/tula-eval/tula/shared/metrics"
)

func turn(speaker, text string, start, end float64) metrics.Turn {
	return metrics.Turn{Speaker: speaker, Text: text, Span: metrics.Span{Start: start, End: end}, Timed: true}
}

func recording(reference, prediction []metrics.Turn) *input.Corpus {
	said := func(turns []metrics.Turn) string {
		return strings.TrimSpace(strings.Join(shownOf(turns, 0, func(t metrics.Turn) string { return t.Text }), " "))
	}
	c := pairs(said(reference), said(prediction))
	c.Segments[0].Conversation = &metrics.Conversation{Reference: reference, Prediction: prediction}
	return c
}

func TestARecordingIsDrawnAndAlignedSpeakerBySpeaker(t *testing.T) {
	c := recording(
		[]metrics.Turn{turn("caller", "my card is lost", 0, 30), turn(hostile, "which card", 30, 60), turn("caller", "the blue one", 60, 80)},
		[]metrics.Turn{turn("s1", "my car is lost", 0, 20), turn("s0", "which card the blue", 30, 70), turn("s2", "hello", 80, 90)})
	e := evaluate(t, "asr", "en", c, "cpwer", "der")
	page := written(Page, e)
	wantAll(t, words(page), "These are the word edits that cpwer counted", "0:00 0:23 0:45 1:08 1:30 caller s1",
		"Speaker caller, matched with s1: 1 substitution, 3 deletions my my card car S", "Predicted speaker s2, who has no match: 1 insertion", Printable(hostile))
	// Each second is ten moments.
	wantAll(t, page, `<path class="D" d="M200 0H300M700 0H800"/><path class="S" d="M600 0H700"/><path class="agreed" d="M0 0H200"/>`, `<path class="I" d="M800 0H900"/>`)
	wantNone(t, page, "<script")
	wantAll(t, alignments(e, 80, false), "  Speaker caller, matched with s1: 1 substitution, 3 deletions\n  reference   my card is lost the blue one\n")

	// The picture has the errors that der counted.
	drawn := map[analysis.Moment][2]float64{}
	for _, pair := range analysis.NewView(e.Parts[0], "der").Timeline(c.Segments[0], func(float64) int { return 90 }).Pairs {
		for side, lane := range pair {
			for i := 0; lane != nil && i < len(lane.Moments); i++ {
				seconds := drawn[lane.Moments[i]]
				seconds[side]++
				drawn[lane.Moments[i]] = seconds
			}
		}
	}
	details := e.Result.Scores.Find("der").Details
	if details["missed_seconds"] != drawn[analysis.Alone][0] || details["false_seconds"] != drawn[analysis.Alone][1] || details["confused_seconds"] != drawn[analysis.Confused][0] {
		t.Errorf("der has %v, and the picture %v", details, drawn)
	}

	c.Segments[0].Conversation.Prediction[0].Text = "My car is lost"
	wantAll(t, written(Page, evaluate(t, "asr", "en", c, "cpwer:norm=clean")), `<mark class="forgiven" title="Written: My">my</mark>`)
}

func TestARecordingWithoutWordsHasOnlyItsTimeline(t *testing.T) {
	c := recording([]metrics.Turn{turn("a", "", 0, 1000)}, []metrics.Turn{turn("x", "", 0, 500)})
	c.Segments[0].Conversation.Scored = []metrics.Span{{Start: 0, End: 900}}
	e := evaluate(t, "asr", "", c, "der")
	page := written(Page, e)
	wantAll(t, page, `<path class="D" d="M450 0H810"/>`, `<path class="unscored" d="M810 0H900"/>`)
	wantNone(t, words(page), "Commonest edits", "Prediction ", "substituted")
	if strips := strings.Count(written(WholePage, e), `class="strip"`); strips != 4 {
		t.Errorf("1,000 seconds are drawn whole in %d strips", strips)
	}
}

func TestTheKeywordsThatWereMissedMostAreListed(t *testing.T) {
	c := pairs("take aspirin daily", "take a spring daily", "aspirin or insulin", "aspirin or insult in", "aspirin now", "a spin now", "insulin", "insulin")
	list := &metrics.Keywords{List: []string{"aspirin", "insulin", "heparin"}}
	for i := range c.Segments {
		c.Segments[i].Keywords = list
	}
	e := evaluate(t, "asr", "en", c, "wer", "bwer")
	wantAll(t, words(written(Page, e)), "Keywords missed most These are counted as in bwer. Keyword Missed In the references Inserted aspirin 2 3 0 insulin 1 2 0 Commonest")
	site := &Site{Segments: "/s"}
	wantAll(t, written(func(w io.Writer, spec string) error { return site.Report(w, e, spec) }, ""), `href="/s?keyword=aspirin&amp;metric=bwer"`)
	found := written(func(w io.Writer, q analysis.Query) error {
		return site.List(t.Context(), w, []*eval.Evaluation{e}, q, 1)
	}, analysis.Query{Keyword: "aspirin", Metric: "bwer"})
	wantAll(t, found, "2 segments.", `id="row-1"`, `id="row-3"`)
}

func TestATableIsDrawnBesideItsMatch(t *testing.T) {
	tables := func(html string) []document.Table { return must(document.HTML(html)).Tables }
	c := pairs("item price tea 10", "item price tea 70")
	c.Segments[0].Tables = &metrics.Tables{
		Reference:  tables(`<table><tr><td colspan="2">item</td></tr><tr><td>tea</td><td>10</td></tr></table><table><tr><td>lost</td></tr></table>`),
		Prediction: tables(`<table><tr><td colspan="2">item</td></tr><tr><td>tea</td><td>&lt;70</td></tr></table>`),
	}
	page := written(Page, evaluate(t, "ocr", "en", c, "cer", "teds"))
	wantAll(t, page, `<td colspan="2">item</td>`, `<td>tea</td><td class="S">10</td>`, `<td>tea</td><td class="S">&lt;70</td>`, `<td class="D">lost</td>`, "No match: teds <b>0.00</b>")

	c.Segments[0].Tables.Prediction = tables("<table>" + strings.Repeat(`<tr><td rowspan="999999">again</td></tr>`, 500) + "</table>")
	page = written(Page, evaluate(t, "ocr", "en", c, "cer", "teds"))
	if wantAll(t, page, "Left out: the last rows", `rowspan="100"`); strings.Count(page, "again") != maxTableRows {
		t.Errorf("%d rows are drawn", strings.Count(page, "again"))
	}
}
