package site_test

import (
	"flag"
	"fmt"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/cloud/site/browsertest"
	"github.com/tula-eval/tula/shared/internal/eval"
	"github.com/tula-eval/tula/shared/internal/render"
)

func testDrawing(t *testing.T, b *browsertest.Browser, s server) {
	s.putSample("asr/sample-hi")
	b.Open(s.APIURL + "/benchmarks/asr/sample-hi/reports/system-b.jsonl")
	b.Want("the style sheet passes the policy", `getComputedStyle(all('.alignment')[0]).display == 'flex'`)
	b.Want("the text is Hindi", `all('.alignment:lang(hi)').length == all('article').length`)
	b.Want("a sentence can be found", `window.find('कल सुबह दिल्ली में हल्की बारिश होने की संभावना है।')`)
	b.Want("each score's dot is on its bar", `all('.scores circle').length > 1 && all('.scores circle').every(dot =>
		box(dot.previousSibling).left < box(dot).left && box(dot).right < box(dot.previousSibling).right)`)
	b.Want("the histogram draws every segment", `all('figure:first-child rect').every(bar => box(bar).height > 0 && box(bar).width > 10) &&
		all('figure:first-child .count').reduce((sum, n) => sum + +n.textContent, 0) == 24`)
	b.Want("each reference word stands above its prediction", `all('.column').every(({children: [above, below]}) =>
		box(above).left == box(below).left && box(above).bottom <= box(below).top + 0.5)`)
	browsertest.Ask[bool](b, `all('details').every(d => d.open = true)`)
	b.Want("each kind of mark has its own line as well as its colour",
		`new Set(['S', 'D', 'I'].map(kind => getComputedStyle(all('.alignment mark.' + kind)[0]).borderBottomStyle)).size == 3`)
	b.Want("each marked column has a letter", `all('.column:has(mark:not(.forgiven))').every(c => /[SDI]/.test(c.querySelector('small').innerText))`)

	// An outlier must not flatten the others' intervals.
	var looping strings.Builder
	for i := range 24 {
		fmt.Fprintf(&looping, `{"id": "hi-%03d", "prediction": %q}`+"\n", i+1, strings.Repeat("और ", 90))
	}
	s.put("predictions/asr/sample-hi/looping.jsonl", looping.String())
	b.Open(s.APIURL + "/benchmarks/asr/sample-hi")
	wantAll(t, b.Text(), "off the scale →")
	b.Want("the verdict stands first", `all('main > *')[0].matches('.verdict')`)
	b.Want("the intervals can be seen", `all('.interval').length == 2 && all('.interval').every(bar => box(bar).width > 15)`)
	// Read the first dot off the axis, as a person would.
	read := browsertest.Ask[float64](b, `(() => {
		const middle = n => (box(n).left + box(n).right) / 2, ticks = all('.axis text'), low = ticks[0], high = ticks.at(-1);
		return +low.textContent + (high.textContent - low.textContent) * (middle(all('circle')[0]) - middle(low)) / (middle(high) - middle(low));
	})()`)
	if best := browsertest.Ask[float64](b, `+all('.board td.number b')[0].innerText`); math.Abs(read-best) > 0.5 {
		t.Errorf("the dot stands at %.2f, and the score is %.2f", read, best)
	}

	// If markup ever slipped through, no script would run.
	const key, script = "reports/changed.html", `<script>window.ran = true</script>`
	changed := strings.Replace(s.text("reports/asr/sample-hi/system-a.jsonl.html"), "<main>", script+"<main>", 1)
	if err := s.bucket.Put(t.Context(), key, bucket.Content{Body: []byte(changed), Type: bucket.HTML}); err != nil {
		t.Fatal(err)
	}
	b.Open(s.S3URL + "/tula/" + key)
	b.Want("no script runs", `all('script').length == 1 && !window.ran`)
}

// leftToRight makes an expression that is true if every element that matches a
// selector and has all the words, draws them in this order from left to right.
func leftToRight(selector string, words ...string) string {
	return fmt.Sprintf(`(() => {
		const words = %q.split(' '), left = (element, word) => {
			for (const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT); walker.nextNode();) {
				const at = walker.currentNode.data.indexOf(word), range = document.createRange();
				if (at >= 0) return range.setStart(walker.currentNode, at), range.setEnd(walker.currentNode, at + word.length), range.getBoundingClientRect().left;
			}
		};
		const found = all(%q).filter(e => words.every(w => left(e, w) !== undefined));
		return found.length > 0 && found.every(e => words.slice(1).every((w, i) => left(e, words[i]) < left(e, w)));
	})()`, strings.Join(words, " "), selector)
}

func testUrdu(_ *testing.T, b *browsertest.Browser, s server) {
	s.putUrdu("words", "wer")
	s.putUrdu("letters", "cer")
	for _, page := range []string{"words/compare?baseline=first.txt&system=second.txt", "words/reports/second.txt", "words/reports/first.txt", "letters/reports/first.txt"} {
		b.Open(s.APIURL + "/benchmarks/asr/" + page)
		b.Want("Latin words keep their order inside Urdu", leftToRight("dd, .alignment", "میں", "New", "York", "Time", "خبر"))
		if page == "words/reports/second.txt" {
			b.Want("Urdu under Latin words keeps its order", leftToRight(".alignment", "ٹائمز", "یارک", "نیو"))
		}
		if strings.Contains(page, "reports") {
			b.Want("a sentence that opens with a Latin word runs from the right", leftToRight("dd, .alignment", "کیا", "فون", "Google"))
		}
	}
	b.Open(s.APIURL + "/benchmarks/asr/words/reports/first.txt")
	b.Want("a number that was spelt out does not reverse the words around it", leftToRight("#row-5 .alignment", "آیا", "iPhone", "15", "Pro", "نیا"))
	b.Want("an edit's letter stands under its word", `(word => (letter => box(word).left < box(letter).left && box(letter).right < box(word).right)(
		word.closest('.column').querySelector('small').firstChild))(all('#row-1 mark').find(m => m.textContent == 'Time'))`)
	b.Open(s.APIURL + "/benchmarks/asr/words/compare?baseline=first.txt&system=second.txt")
	b.Want("a pair that opens with a Latin word runs from the right", leftToRight(".words bdi", "پر", "Zoom"))
	b.Want("a pair of a number and a Latin word keeps its order", leftToRight(".words bdi", "15", "Pro"))
	b.Open(s.APIURL + "/benchmarks/asr/letters/reports/first.txt")
	// Letters that are separated take their wider, final forms.
	b.Want("a mark leaves the letters joined", `(() => {
		const word = all('.alignment p').find(p => p.textContent == 'مستقبل' && p.querySelector('mark'));
		const width = () => { const r = document.createRange(); r.selectNodeContents(word); return r.getBoundingClientRect().width };
		const marked = width();
		word.textContent = word.textContent;
		return Math.abs(marked - width()) < 1;
	})()`)
}

func testPhone(_ *testing.T, b *browsertest.Browser, s server) {
	loop, long := strings.Repeat("क्", 300)+"ष", strings.Repeat("a_long_name_", 8)
	const markup = `</title><script>document.title=1</script><img/src=/leak>`
	s.put("references/asr/"+long+"/benchmark.json", `{"language": "hi", "recipe": "lenient", "format": "lines"}`, "references/asr/"+long+"/ref.txt", "रक्षा करो\nघर चलो\n",
		"predictions/asr/"+long+"/"+long+".txt", "रक्षा करो\nघर "+markup+"\n", "predictions/asr/"+long+"/loop.txt", "र"+loop+" करो\nघर चलो "+loop+"\n",
		"predictions/"+long+"/misplaced.txt", "a")
	s.putSample("translation/sample-parts")
	b.Open(s.APIURL + "/benchmarks/asr/" + long)
	b.Want("a laptop shows every step of the recipe lenient", `all('.scroll').length == 1 && all('.scroll')[0].scrollWidth <= all('.scroll')[0].clientWidth`)
	b.Resize(browsertest.Phone, 800)
	for _, page := range []string{
		"asr/" + long + "/reports/loop.txt", "asr/" + long + "/reports/" + long + ".txt", "asr/" + long + "/compare?baseline=loop.txt&system=" + long + ".txt", "asr/" + long,
		"translation/sample-parts/reports/system-b.zip", "translation/sample-parts/compare?baseline=system-a.zip&system=system-b.zip",
		"asr/" + long + "/reports/loop.txt/segments?was=" + long, "asr/" + long + "/reports/loop.txt/segments/2", "asr/" + long + "/files", "asr/" + long + "/settings",
		"translation/sample-parts",
	} {
		if status := b.Open(s.APIURL + "/benchmarks/" + page).Status; status != 200 {
			s.t.Errorf("%s: status %d", page, status)
		}
		b.Want("the page fits a phone", `(all('details').forEach(d => d.open = true), document.documentElement.scrollWidth <= innerWidth && innerWidth <= 390)`)
		b.Want("text stays text", `all('script, img').length == 0 && document.title.includes('Tula')`)
	}
	b.Want("the chart has room", `box(all('.drawn svg')[0]).width > 200`)
	b.Open(s.APIURL)
	b.Want("the front page fits a phone", `document.documentElement.scrollWidth <= 390`)
	b.Want("each benchmark has lines of its own", `all('.benchmarks tbody tr > *').every((cell, i, cells) => !i || box(cells[i-1]).bottom <= box(cell).top + 0.5)`)
	b.Want("a short name is not broken", `all('.benchmarks a').at(-1).getClientRects().length == 1`)
}

// largeLeaderboard makes up the scores of 30 systems in 44 parts.
func largeLeaderboard() *eval.Leaderboard {
	l := &eval.Leaderboard{Task: "translation", Benchmark: "large", Metric: "chrf++", Parts: map[string]eval.Extent{}}
	scores := func(value float64) eval.Scores {
		return eval.Scores{{Spec: l.Metric, Value: &value, HigherIsBetter: true, Interval: &eval.Interval{value - 0.01, value + 0.01}}}
	}
	for i := range 30 {
		s := eval.Standing{System: fmt.Sprintf("team-%d/primary.zip", i), Status: eval.Complete, Placing: eval.Placing{Place: eval.Place{Rank: new(i + 1)}, Scores: scores(0.6 - 0.006*float64(i))}, Parts: map[string]eval.Placing{}}
		for part := range 44 {
			name, behind := fmt.Sprintf("eng_Latn-x%02d_Deva", part), i+i*part%5
			l.Parts[name], s.Parts[name] = eval.Extent{}, eval.Placing{Place: eval.Place{Rank: new(behind + 1)}, Scores: scores(0.4 + 0.005*float64(part-behind))}
		}
		l.Systems = append(l.Systems, s)
	}
	return l
}

func testLargeGrid(t *testing.T, b *browsertest.Browser, s server) {
	var page strings.Builder
	err := render.LeaderboardPage(&page, largeLeaderboard())
	if err == nil {
		err = s.bucket.Put(t.Context(), "leaderboards/large.html", bucket.Content{Body: []byte(page.String()), Type: bucket.HTML})
	}
	if err != nil {
		t.Fatal(err)
	}
	b.Open(s.S3URL + "/tula/leaderboards/large.html")
	b.Want("every score is there", `all('.grid td').filter(c => +c.textContent).length == 30 * 45`)
	b.Want("each system has one row, with a link and its weakest parts", `all('.grid tbody tr').length == 30 && all('.grid th a').length == 30 && all('.grid th small').length == 30`)
	b.Want("the type can be read", `parseFloat(getComputedStyle(all('.grid td')[0]).fontSize) >= 12`)
	b.Want("there are ten shades", `new Set(all('.grid td').map(c => getComputedStyle(c).backgroundColor)).size == 10`)
	for _, width := range []int64{browsertest.Desktop, browsertest.Phone} {
		b.Resize(width, 600)
		b.Want("the grid scrolls, and its headings and names stay", `(grid => (grid.scrollIntoView(), grid.scrollTo(400, 300),
			grid.scrollLeft == 400 && grid.scrollTop == 300 && document.documentElement.scrollWidth <= innerWidth &&
			(at => at(all('.grid tbody th')[20]).left == at(grid).left && at(all('.grid thead th')[20]).top == at(grid).top)(e => e.getBoundingClientRect())))(all('.grid')[0])`)
	}
	b.Want("there is a way back to the top", `(top => top.top > 0 && top.bottom < innerHeight)(box(all('a[href="#top"]')[0]))`)
}

var writeImages = flag.Bool("images", false, "write the pictures in docs/images")

func TestWriteImages(t *testing.T) {
	if !*writeImages {
		t.Skip("run with -images to write docs/images")
	}
	b, s := browsertest.Start(t), serve(t)
	for _, benchmark := range []string{"asr/sample-hi", "translation/sample-ta", "translation/sample-parts", "asr/sample-call"} {
		s.putSample(benchmark)
	}
	for _, c := range []struct{ file, page, without, end string }{
		{"report.png", "asr/sample-hi/reports/system-b.jsonl", ".top, .groups, #edits", "article:nth-of-type(3)"},
		{"recording.png", "asr/sample-call/reports/system-b.stm", ".top, header, nav, section:not(#worst)", "article:nth-of-type(2)"},
		{"leaderboard.png", "translation/sample-parts", ".top", "#compare"},
		{"comparison.png", "translation/sample-ta/compare?baseline=system-a.txt&system=system-b.txt", ".top, #words, #scores tbody tr:nth-child(n+3)", "article:nth-of-type(3)"},
	} {
		b.Resize(browsertest.Desktop, 600)
		b.Open(s.APIURL + "/benchmarks/" + c.page)
		b.Resize(browsertest.Desktop, browsertest.Ask[int64](b, fmt.Sprintf(`all(%q).forEach(n => n.remove()), all(".speaker").slice(0, 1).forEach(d => d.open = true), Math.floor(box(all(%q)[0]).top)`, c.without, c.end)))
		if err := os.WriteFile("../../../../docs/images/"+c.file, b.Screenshot(), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}
