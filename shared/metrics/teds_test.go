package metrics

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/tula-eval/tula/shared/internal/align"
	"github.com/tula-eval/tula/shared/internal/document"
	"github.com/tula-eval/tula/shared/internal/problem"
)

func pageSegment(t testing.TB, reference, prediction string) Segment {
	t.Helper()
	a, err := document.Markdown(reference)
	b, errB := document.Markdown(prediction)
	if err != nil || errB != nil {
		t.Fatal(err, errB)
	}
	return Segment{References: []string{a.Text}, Predictions: []string{b.Text}, Tables: &Tables{a.Tables, b.Tables}}
}

func scorePages(t testing.TB, spec string, segments ...Segment) Score {
	t.Helper()
	m, err := New(spec, "")
	if err != nil {
		t.Fatal(err)
	}
	rows, err := Measure(t.Context(), segments, m)
	if err != nil {
		t.Fatal(err)
	}
	return m.Score(rows[0])
}

func TestTEDS(t *testing.T) {
	const (
		html  = "<table><thead><tr><th>क</th><th>ख</th></tr></thead><tbody><tr><td><b>ab</b></td><td>cd</td></tr></tbody></table>"
		bars  = "| क | ख |\n|-|-|\n| ab | *cd* |\n\n"
		other = "| x |\n|-|\n\n"
	)
	for _, c := range []struct {
		name, spec, reference, prediction string
		want                              float64
	}{
		{"a character and a tag", "teds", html, strings.NewReplacer("cd", "cx", "<b>", "", "</b>", "").Replace(html), 1 - (0.5+0.5)/9},
		{"structure alone", "teds:cells=ignore", html, strings.Replace(html, "cd", "cx", 1), 1},
		{"a span", "teds:cells=ignore", html, strings.Replace(html, "<td>", "<td rowspan=2>", 1), 1 - 1.0/9},
		{"no sections", "teds", html, strings.NewReplacer("<thead>", "", "</thead>", "", "<tbody>", "", "</tbody>", "").Replace(html), 1 - 2.0/9},
		{"two ways of writing", "teds", html, bars, 1},
		{"a header in Markdown", "teds", html, strings.Replace(bars, "क", "ग", 1), 1 - 1.0/6},
		{"in another order", "teds", bars + other, other + other + bars, 1},
		{"one is missing", "teds", other + bars, bars, 0.5},
		{"none", "teds", bars, "क ख ab cd", 0},
	} {
		if got := scorePages(t, c.spec, pageSegment(t, c.reference, c.prediction)); math.Abs(got.Value-c.want) > 1e-9 || got.Warnings != nil {
			t.Errorf("%s: got %+v, want %v", c.name, got, c.want)
		}
	}
	if got := scorePages(t, "teds", pageSegment(t, bars+other, bars+other), pageSegment(t, bars, ""), pageSegment(t, "", bars)); math.Abs(got.Value-2.0/3) > 1e-9 {
		t.Errorf("the mean over tables is %+v", got)
	}
	if got := scorePages(t, "teds", pageSegment(t, html, strings.Replace(html, "क", "ग", 1))); got.Value != 1 || len(got.Warnings) != 1 {
		t.Errorf("a wrong th gives %+v", got)
	}
}

func TestMatchTablesMarksTheWrongCells(t *testing.T) {
	m, _ := New("teds", "")
	got := fmt.Sprint(m.MatchTables(pageSegment(t, "|a|b|\n|-|-|\n|c|d|\n|e|f|", "|x|\n|-|\n\n|a|bb|\n|-|-|\n|e|f|")))
	want := "[{[[{a 1 1 false} {b 1 1 true}] [{c 1 1 true} {d 1 1 true}] [{e 1 1 false} {f 1 1 false}]] " +
		"[[{a 1 1 false} {bb 1 1 true}] [{e 1 1 false} {f 1 1 false}]] 0.6111111111111112} {[] [[{x 1 1 true}]] 0}]"
	if got != want {
		t.Errorf("got %s", got)
	}
}

func randomTable(random *rand.Rand, rows, columns int) string {
	pick := func(options ...string) string { return options[random.IntN(len(options))] }
	table := "<table>"
	for range rows {
		table += pick("", "", "<thead>", "<tbody>") + "<tr>"
		for range columns - random.IntN(2) {
			table += pick("<td>", "<td>", "<td>", "<td colspan=2>", "<th>") + pick("", "a", "ab", "<b>ab</b>", "abc", fmt.Sprint(random.IntN(9999)))
		}
	}
	return table + "</table>"
}

func TestTreeDistanceAgainstItsDefinition(t *testing.T) {
	random, aligner := rand.New(rand.NewPCG(1, 1)), new(align.Aligner)
	for range 300 {
		s := pageSegment(t, randomTable(random, random.IntN(4), 2), randomTable(random, random.IntN(4), 3))
		a, b := newTableTrees(true).pair(&s.Tables.Reference[0], &s.Tables.Prediction[0])
		// The last root of one forest is removed, or the other's is added, or the two are paired.
		known := map[[4]int]float64{}
		var slow func(fromA, toA, fromB, toB int) float64
		slow = func(fromA, toA, fromB, toB int) float64 {
			key := [4]int{fromA, toA, fromB, toB}
			if fromA == toA || fromB == toB {
				return float64(toA - fromA + toB - fromB)
			}
			if _, found := known[key]; !found {
				x, y := &a.nodes[toA-1], &b.nodes[toB-1]
				known[key] = min(slow(fromA, toA-1, fromB, toB)+1, slow(fromA, toA, fromB, toB-1)+1,
					slow(fromA, x.first, fromB, y.first)+slow(x.first, toA-1, y.first, toB-1)+changeCost(aligner, x, y))
			}
			return known[key]
		}
		if got, want := new(treeDistance).between(aligner, a, b), slow(0, len(a.nodes), 0, len(b.nodes)); math.Abs(got-want) > 1e-9 {
			t.Fatalf("%v: got %v, want %v", s.References, got, want)
		}
	}
}

func TestTablesPastTheLimitAreRefused(t *testing.T) {
	m, _ := New("teds", "")
	rows := func(n int) string { return "|a|\n|-|\n" + strings.Repeat("|a|\n", n) }
	if _, err := m.For([]Segment{pageSegment(t, rows(2000), rows(2000))}); problem.As(err) == nil || problem.As(err).Code != problem.TooLarge {
		t.Errorf("got %v", err)
	}
	if got := scorePages(t, "teds", pageSegment(t, rows(9), rows(9999))).Value; math.Abs(got-0.001) > 1e-9 {
		t.Errorf("a loop scores %v", got)
	}
	// A longer loop takes away this score, and not those of the other metrics.
	if got := scorePages(t, "teds", pageSegment(t, rows(999), rows(9999))); !math.IsNaN(got.Value) || len(got.Warnings) != 1 {
		t.Errorf("a longer loop scores %+v", got)
	}
}

func TestPageRates(t *testing.T) {
	text := func(prediction string, references ...string) Segment {
		return Segment{References: references, Predictions: []string{prediction}}
	}
	for _, c := range []struct {
		spec     string
		segments []Segment
		want     float64
	}{
		{"ned", []Segment{text("कातिब", "किताब"), text("", "")}, 0.2},
		{"ned:unit=grapheme", []Segment{text("कातिब", "किताब")}, 2.0 / 3},
		{"ned:unit=word", []Segment{text(strings.Repeat("a ", 1000), "a b"), text("a b", "x", "a b")}, 0.999 / 2},
		{"bow", []Segment{text("c b a", "a b c"), text("a a", "a b c")}, 3.0 / 11},
		{"bow:norm=clean", []Segment{text("B, a", "x y", "a b")}, 0},
	} {
		if got := scorePages(t, c.spec, c.segments...).Value; math.Abs(got-c.want) > 1e-9 {
			t.Errorf("%s of %v: got %v, want %v", c.spec, c.segments, got, c.want)
		}
	}
}

func BenchmarkTEDS(b *testing.B) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, rows := range []int{20, 350} {
		s := pageSegment(b, randomTable(random, rows, 8), randomTable(random, rows, 8))
		b.Run(fmt.Sprint(rows, "x8"), func(b *testing.B) {
			for b.Loop() {
				scorePages(b, "teds", s)
			}
		})
	}
}
