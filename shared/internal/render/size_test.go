package render

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/tula-eval/tula/shared/internal/eval"
	"github.com/tula-eval/tula/shared/internal/input"
	"github.com/tula-eval/tula/shared/metrics"
)

// swelling grows fivefold when it is escaped.
func swelling(n int) string { return strings.Repeat(`"`, n) }

func wantSmall(t *testing.T, page string, says ...string) {
	t.Helper()
	if len(page) >= 4_000_000 {
		t.Errorf("the page has %d bytes", len(page))
	}
	if !strings.HasSuffix(strings.TrimSpace(page), "</html>") {
		t.Error("the page is cut short")
	}
	wantAll(t, page, says...)
}

func TestPageOfLongTextsStaysSmall(t *testing.T) {
	long := swelling(excerptBytes + 1)
	c := &input.Corpus{ReferenceCount: 12}
	for range maxWorst + 1 {
		c.Segments = append(c.Segments, metrics.Segment{References: slices.Repeat([]string{long}, 12), Predictions: slices.Repeat([]string{long + "x"}, 12)})
		c.IDs, c.Sources = append(c.IDs, long), append(c.Sources, long)
	}
	wantSmall(t, written(Page, evaluate(t, "asr", "en", c, "wer")), "that cost the score most. Left out: the other ", "Left out: 2 more.")
}

func TestPagesOfLongListsStaySmall(t *testing.T) {
	long := swelling(messageBytes + 1)
	e, _, board := withText(t, long, "wer")
	r := e.Result
	groups := map[string]eval.Group{}
	for i := range maxGroups + 1 {
		label := fmt.Sprint(i, long)
		r.Scores, r.Warnings = append(r.Scores, score(label, 0.5, 0.4, 0.6)), append(r.Warnings, r.Warnings[0])
		r.Pending, r.Inputs.References = append(r.Pending, label), append(r.Inputs.References, r.Inputs.Predictions)
		groups[label], r.Groups[label] = eval.Group{Scores: r.Scores[:1]}, groups
	}
	wantSmall(t, written(Page, e), "more scores.", "more warnings.", "smaller groups.", "more fields.", "more files.", "more metrics.")

	board.Systems = slices.Repeat(board.Systems, 300)
	wantSmall(t, written(LeaderboardPage, board), "more ranked systems.", "more systems without a rank.")

	front := func(w io.Writer, n int) error {
		return new(Site).Front(w, slices.Repeat([]Benchmark{{Leaderboard: &eval.Leaderboard{Benchmark: long}}}, n), slices.Repeat([]Problem{{Error: r.Error}}, n))
	}
	wantSmall(t, written(front, 3000), "more benchmarks.", "more uploads.")
}

func TestAComparisonOfLongTextsStaysSmall(t *testing.T) {
	long := swelling(excerptBytes + 1)
	var systems []*eval.Evaluation
	for side := range 2 {
		c := &input.Corpus{ReferenceCount: 10}
		for i := range 12 {
			c.Segments = append(c.Segments, metrics.Segment{References: slices.Repeat([]string{long}, 10), Predictions: []string{long + " x"[:(i+side)%2*2]}})
		}
		systems = append(systems, evaluate(t, "asr", "en", c, "wer"))
	}
	wantSmall(t, comparisonOf(t, systems), "Row 1<", "Row 2<", "Left out: all after the first 6,000 bytes of each text.")
}

func TestAReportOfManyPartsKeepsASectionForEach(t *testing.T) {
	e := evaluate(t, "asr", "hi", pairs(slices.Repeat([]string{strings.Repeat("बारिश ", 200), strings.Repeat("बरिश ", 200)}, 4)...), "wer")
	whole := &eval.Evaluation{Result: &eval.Result{Outcome: e.Result.Outcome, Parts: eval.Outcomes{}}}
	for i := range 59 {
		one := asPart(e, fmt.Sprint("part", i))
		maps.Copy(whole.Result.Parts, one.Result.Parts)
		whole.Parts = append(whole.Parts, one.Parts...)
	}
	page := written(Page, whole)
	if wantSmall(t, page); strings.Count(page, `<details class="part"`) != 59 || strings.Count(page, "<article") < 59 {
		t.Errorf("the page has %d sections and %d segments", strings.Count(page, `<details class="part"`), strings.Count(page, "<article"))
	}
}

func TestAThousandSystemsFitWhole(t *testing.T) {
	board := &eval.Leaderboard{Metric: "m0"}
	var scores eval.Scores
	for i := range 7 {
		scores = append(scores, score(fmt.Sprint("m", i), 0.5, 0.4, 0.6))
	}
	for i := range 1000 {
		board.Systems = append(board.Systems, eval.Standing{System: fmt.Sprint("system-", i), Status: eval.Complete, Placing: placed(i+1, scores...)})
	}
	page := written(LeaderboardPage, board)
	wantSmall(t, page, "system-999")
	wantNone(t, page, "Left out")
}

func TestASegmentTooLongToAlignAgainIsQuoted(t *testing.T) {
	long := strings.Repeat("abcd ", 100_000)
	page := written(Page, evaluate(t, "ocr", "en", pairs(long, long+"x", "abc", "abd"), "cer"))
	wantSmall(t, page, "too long to align here", "abcd abcd", "counted in 1 of the 2 segments")
}

func BenchmarkReport(b *testing.B) {
	hindi := sample(b, "asr", "sample-hi")[1].Parts[0].Corpus.Segments
	var long [2]string
	for _, segment := range hindi {
		long[0], long[1] = long[0]+segment.References[0]+" ", long[1]+segment.Predictions[0]+" "
	}
	repeats := 500_000 / len([]rune(long[0]))
	for _, c := range []struct {
		name     string
		segments []metrics.Segment
	}{
		{"3 segments", hindi[:3]},
		{"1000 segments", slices.Repeat(hindi[:20], 50)},
		{"a million segments", slices.Repeat(hindi[:20], 50_000)},
		{"500000 characters", pairs(strings.Repeat(long[0], repeats), strings.Repeat(long[1], repeats)).Segments},
	} {
		b.Run(c.name, func(b *testing.B) {
			e := evaluate(b, "asr", "hi", &input.Corpus{Segments: c.segments, ReferenceCount: 1}, "wer", "wer:norm=clean")
			b.ReportAllocs()
			for b.Loop() {
				if err := Page(io.Discard, e); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func TestOneRecordingOfManySpeakersFitsAPage(t *testing.T) {
	var reference, prediction []metrics.Turn
	for i := range 2 * maxSpeakers {
		name, at := fmt.Sprint(i), float64(i)
		reference = append(reference, turn(name, strings.Repeat(swelling(50)+" ", maxColumns), at, at+1))
		prediction = append(prediction, turn(name, strings.Repeat(swelling(2000)+" ", 20), at, at+1))
	}
	for i := range prediction[:maxSpeakers] {
		prediction[i].Text = strings.Repeat(strings.Repeat("\x01", 49)+" ", maxColumns)
	}
	page := written(Page, evaluate(t, "asr", "en", recording(reference, prediction), "cpwer"))
	wantSmall(t, page, `class="timeline"`, "Left out: 20 more speakers")
}
