package metrics_test

import (
	"context"
	"encoding/json"
	"errors"
	"html"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tula-eval/tula/shared/internal/document"
	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/metrics"
)

func newMetric(t testing.TB, spec, language string) *metrics.Metric {
	t.Helper()
	m, err := metrics.New(spec, language)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func measure(t testing.TB, m *metrics.Metric, segments ...metrics.Segment) metrics.Rows {
	t.Helper()
	rows, err := metrics.Measure(t.Context(), segments, m)
	if err != nil {
		t.Fatal(err)
	}
	return rows[0]
}

var someKeywords = &metrics.Keywords{List: []string{"a", "b c", "घर", "dog"}}

// furnished gives plain segments all that any metric needs. Each side's first text
// becomes one speaker's turn and a table's only cell.
func furnished(segments ...metrics.Segment) []metrics.Segment {
	side := func(texts []string) ([]metrics.Turn, []document.Table) {
		if len(texts) == 0 || strings.TrimSpace(texts[0]) == "" {
			return nil, nil
		}
		page, _ := document.HTML("<table><tr><td>" + html.EscapeString(texts[0][:min(len(texts[0]), 200)]))
		return []metrics.Turn{{Speaker: "A", Text: texts[0], Span: metrics.Span{End: float64(len(texts[0]))}, Timed: true}}, page.Tables
	}
	segments = slices.Clone(segments)
	for i := range segments {
		s := &segments[i]
		s.Conversation, s.Tables, s.Keywords = &metrics.Conversation{}, &metrics.Tables{}, someKeywords
		s.Conversation.Reference, s.Tables.Reference = side(s.References)
		s.Conversation.Prediction, s.Tables.Prediction = side(s.Predictions)
		if s.Conversation.Reference == nil && (s.Lattice != nil || len(s.References) > 1) {
			s.Conversation.Reference, _ = side([]string{"a"})
		}
	}
	return segments
}

func score(t testing.TB, m *metrics.Metric, segments ...metrics.Segment) metrics.Score {
	t.Helper()
	return m.Score(measure(t, m, segments...))
}

func segment(prediction string, references ...string) metrics.Segment {
	return metrics.Segment{References: references, Predictions: []string{prediction}}
}

// everyMetric returns each metric that needs no model, with its defaults and with
// each other value of each option.
func everyMetric(t testing.TB, language string) (all []*metrics.Metric) {
	for _, info := range metrics.Describe().Metrics {
		m := newMetric(t, info.Name, language)
		if _, needsModel := m.Model(); needsModel {
			continue
		}
		all = append(all, m)
		for _, short := range info.Shorthands {
			all = append(all, newMetric(t, short.Name, language))
		}
		for _, o := range info.Options {
			for _, value := range o.Values {
				if value != o.Default && (o.Name != "numbers" || language != "") {
					all = append(all, newMetric(t, info.Name+":"+o.Name+"="+value, language))
				}
			}
		}
	}
	return all
}

// randomSegments has empty sides, repeats, several references and lattices.
func randomSegments(seed uint64, n int) []metrics.Segment {
	r := rand.New(rand.NewPCG(seed, seed))
	words := strings.Fields("a b c ab <n> दो सौ The the cats cat, 3.5 (x) है। क्षमा ज़रा லை 中文 😀 \xff")
	texts := func(n, longest int) []string {
		made := make([]string, n)
		for i := range made {
			for range r.IntN(longest + 1) {
				made[i] += words[r.IntN(1+r.IntN(len(words)))] + " "
			}
		}
		return made
	}
	segments := make([]metrics.Segment, n)
	for i := range segments {
		longest := []int{1, 6, 30}[r.IntN(3)]
		segments[i] = metrics.Segment{References: texts(1+r.IntN(3), longest), Predictions: texts(r.IntN(4), longest)}
		if r.IntN(5) == 0 {
			segments[i] = metrics.Segment{Lattice: [][]string{texts(2, 2), texts(r.IntN(3), 1), texts(3, 2)}, Predictions: texts(1, 6)}
		}
	}
	return furnished(segments...)
}

func TestEveryMetric(t *testing.T) {
	segments := randomSegments(1, 120)
	all := everyMetric(t, "hi")
	together, err := metrics.Measure(t.Context(), segments, all...)
	if err != nil {
		t.Fatal(err)
	}
	for i, m := range all {
		t.Run(m.Signature(), func(t *testing.T) {
			rows := measure(t, m, segments...)
			if rows.Width != m.Width() || rows.Len() != len(segments) {
				t.Fatalf("%d rows of %d, want %d of %d", rows.Len(), rows.Width, len(segments), m.Width())
			}
			if !slices.Equal(rows.Data, together[i].Data) {
				t.Error("the rows change when other metrics are measured too")
			}
			checkIdentity(t, m)
			checkEmptySides(t, m)
			checkOrderAndSplitting(t, m, segments, rows)
			checkSignature(t, m, segments, rows)
			sum := rows.Sum()
			if n := testing.AllocsPerRun(3, func() { m.Value(sum) }); n > 0 {
				t.Errorf("Value makes %v allocations", n)
			}
		})
	}
}

func checkIdentity(t *testing.T, m *metrics.Metric) {
	const hindi, english = "वह आज घर जा रहा है", "my dog won't fetch, sadly"
	got, want, within := score(t, m, furnished(segment(hindi, hindi), segment(english, english))...).Value, 0.0, 1e-12
	if m.HigherIsBetter() {
		want = 1
	}
	if m.Name() == "meteor" {
		within = 0.005 // one chunk still draws a penalty
	}
	if !(math.Abs(got-want) <= within) {
		t.Errorf("the references themselves score %v, want %v", got, want)
	}
}

func checkEmptySides(t *testing.T, m *metrics.Metric) {
	worst := 1.0
	if m.HigherIsBetter() {
		worst = 0
	}
	for _, s := range furnished(segment("", "a b c d"), segment(" \t", "a b c d"), metrics.Segment{References: []string{"a b c d"}}) {
		// WDER judges only the words that were recognised.
		if got := score(t, m, s).Value; got != worst && (m.Name() != "wder" || !math.IsNaN(got)) {
			t.Errorf("the prediction %q scores %v, want %v", s.Predictions, got, worst)
		}
	}
	if got := score(t, m, furnished(segment("a b", ""))...).Value; got != worst && !math.IsNaN(got) {
		t.Errorf("words against an empty reference score %v, want %v or none", got, worst)
	}
	for _, segments := range [][]metrics.Segment{nil, {segment("", "")}, {segment("a b", "")}} {
		got := score(t, m, furnished(segments...)...)
		warned := len(got.Warnings) == 1 && got.Warnings[0].Code == problem.UndefinedScore
		if _, err := json.Marshal(got.Details); err != nil || math.IsInf(got.Value, 0) || math.IsNaN(got.Value) != warned {
			t.Errorf("%v score %+v", segments, got)
		}
	}
}

func checkOrderAndSplitting(t *testing.T, m *metrics.Metric, segments []metrics.Segment, rows metrics.Rows) {
	r := rand.New(rand.NewPCG(2, 2))
	for part := range slices.Chunk(r.Perm(len(segments)), 1+r.IntN(9)) {
		var some []metrics.Segment
		for _, i := range part {
			some = append(some, segments[i])
		}
		got := measure(t, m, some...)
		for n, i := range part {
			if !slices.Equal(got.Row(n), rows.Row(i)) {
				t.Fatalf("%v has the row %v among some segments, and %v among all", segments[i], got.Row(n), rows.Row(i))
			}
		}
	}
}

func checkSignature(t *testing.T, m *metrics.Metric, segments []metrics.Segment, rows metrics.Rows) {
	if strings.Contains(m.Signature(), "auto") {
		t.Error("the signature leaves an auto unresolved")
	}
	for _, language := range []string{"", "zh", "ta"} {
		again := newMetric(t, m.Signature(), language)
		if again.Signature() != m.Signature() || again.Score(measure(t, again, segments...)).Value != m.Score(rows).Value {
			t.Errorf("with the language %q, the signature is another metric: %s", language, again.Signature())
		}
	}
}

// A worker keeps the numbers of code points from one segment to the next, up to a point.
func TestEarlierSegmentsWithManyLettersChangeNoRow(t *testing.T) {
	var segments []metrics.Segment
	for i, length := range []int{200, 1, 200, 2, 600, 1, 3} {
		letters := make([]rune, length)
		for n := range letters {
			letters[n] = '一' + rune(150*i+n)
		}
		segments = append(segments, segment(string(letters[length/3:])+"x", string(letters)))
	}
	for _, spec := range []string{"cer", "chrf", "fscore"} {
		m := newMetric(t, spec, "zh")
		checkOrderAndSplitting(t, m, segments, measure(t, m, segments...))
	}
}

func TestSignaturesWithoutALanguageIgnoreALaterOne(t *testing.T) {
	for _, m := range everyMetric(t, "") {
		if got := newMetric(t, m.Signature(), "ta").Signature(); got != m.Signature() {
			t.Errorf("%s becomes %s", m.Signature(), got)
		}
	}
}

func TestAlignShowsWhatWasCounted(t *testing.T) {
	segments, aligned := randomSegments(3, 60), map[string]bool{}
	for _, m := range everyMetric(t, "hi") {
		for _, s := range segments {
			a, ok := m.Align(s)
			if !ok || m.Name() == "bwer" || m.Name() == "uwer" { // each counts only some of the steps
				continue
			}
			aligned[m.Name()] = true
			counts := map[metrics.Op]int64{}
			for _, op := range a.Ops {
				counts[op]++
			}
			d := score(t, m, s).Details
			if strings.Contains(m.Signature(), "compounds") { // a hit may then hold several words
				d["hits"] = d["hits"].(int64) - int64(strings.Count(strings.Join(a.Reference, ""), " "))
			}
			if d["hits"] != counts[metrics.Hit] || d["substitutions"] != counts[metrics.Substitution] ||
				d["deletions"] != counts[metrics.Deletion] || d["insertions"] != counts[metrics.Insertion] ||
				len(a.Reference) != len(a.Ops)-int(counts[metrics.Insertion]) ||
				len(a.Prediction) != len(a.Ops)-int(counts[metrics.Deletion]) {
				t.Fatalf("%s shows %v as %+v, but counts %v", m.Signature(), s, a, d)
			}
		}
	}
	if !aligned["wer"] || !aligned["oiwer"] || aligned["bleu"] {
		t.Errorf("these metrics align: %v", aligned)
	}
}

func TestALongSegmentVoidsOnlyTheMetricsWithALimit(t *testing.T) {
	long := metrics.Segment{Lattice: [][]string{{"a"}}, Predictions: []string{strings.Repeat("a ", 20001)}}
	segments := furnished(segment("a", "a"), long, segment("b", "b"), long)
	for _, m := range everyMetric(t, "en") {
		got := score(t, m, segments...)
		if !slices.Contains([]string{"oiwer", "ter", "ribes"}, m.Name()) {
			if math.IsNaN(got.Value) {
				t.Errorf("%s is undefined: %v", m.Signature(), got.Warnings)
			}
		} else if !math.IsNaN(got.Value) || len(got.Warnings) != 1 || !strings.Contains(got.Warnings[0].Message, "segment 2 ") {
			t.Errorf("%s = %+v, want no value and a warning about segment 2", m.Signature(), got)
		}
	}
}

func TestMeasureRefusesASegmentWithoutAReference(t *testing.T) {
	_, err := metrics.Measure(t.Context(), []metrics.Segment{segment("a", "a"), segment("b")}, newMetric(t, "wer", ""))
	if p := problem.As(err); p == nil || p.Code != problem.NoReferences || !strings.Contains(p.Message, "segment 2") {
		t.Errorf("got %v", err)
	}
}

func TestMeasureStopsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if rows, err := metrics.Measure(ctx, randomSegments(4, 500), newMetric(t, "wer", "")); rows != nil || !errors.Is(err, context.Canceled) {
		t.Errorf("got %d sets of rows and the error %v", len(rows), err)
	}
}
