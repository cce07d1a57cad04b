package site_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/tula-eval/tula/shared/internal/cloud/site/browsertest"
)

// TestInChromium shares one browser, since starting it takes longer than any subtest.
func TestInChromium(t *testing.T) {
	browser := browsertest.Start(t)
	for _, c := range []struct {
		name string
		test func(*testing.T, *browsertest.Browser, server)
	}{
		{"from an empty bucket to a report", testFirstVisit},
		{"a folder of parts", testFolder},
		{"a name that is in use", testNameInUse},
		{"Back", testBack},
		{"a double click", testDoubleClick},
		{"the settings", testSettings},
		{"every segment", testEverySegment},
		{"by keyboard", testKeyboard},
		{"a second visit", testSecondVisit},
		{"a form on another site", testOtherSite},
		{"what is drawn", testDrawing},
		{"Urdu", testUrdu},
		{"a phone", testPhone},
		{"44 parts by 30 systems", testLargeGrid},
	} {
		t.Run(c.name, func(t *testing.T) {
			b := browser.In(t)
			b.Resize(browsertest.Desktop, 800)
			c.test(t, b, serve(t))
		})
	}
}

// choose picks a file for the first such field of a form.
func choose(t *testing.T, b *browsertest.Browser, form, name, text string) {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	b.Do(chromedp.SetUploadFiles(chromedp.CSS(form+" [name=file]"), []string{path}))
}

// send presses a form's button, and waits until nothing is left to score.
func send(b *browsertest.Browser, s server, form string) {
	b.Go(chromedp.Click(chromedp.CSS(form + " button")))
	s.settle()
	b.WaitUntil("nothing is being scored", `!/loads again by itself|Scoring is under way/.test(document.body.innerText)`)
}

func click(b *browsertest.Browser, selector string) { b.Go(chromedp.Click(chromedp.CSS(selector))) }

func tick(b *browsertest.Browser, selector string) { b.Do(chromedp.Click(chromedp.CSS(selector))) }

func fill(b *browsertest.Browser, field, value string) {
	b.Do(chromedp.SetValue(chromedp.CSS("[name="+field+"]"), value))
}

func testFirstVisit(t *testing.T, b *browsertest.Browser, s server) {
	b.Open(s.APIURL)
	wantAll(t, b.Text(), "There is no benchmark yet")
	fill(b, "name", "news")
	choose(t, b, "#references", "ref.txt", "the rain has stopped\nwe can go now\n")
	b.Want("the task must be chosen", `!all('form')[0].checkValidity()`)
	fill(b, "task", "asr")
	send(b, s, "#references")
	wantAll(t, b.Text(), "ref.txt 35 bytes", "-T system.txt "+s.APIURL+"/v1/benchmarks/asr/news/predictions/")
	choose(t, b, "#predictions", "mine.txt", "the train has stopped\nwe can go now\n")
	b.Want("a team or a baseline must be chosen", `!all('#predictions')[0].checkValidity()`)
	tick(b, "[value=baseline]")
	send(b, s, "#predictions")
	wantAll(t, b.Text(), "mine.txt on news", "12.50", "rain → train")
}

// testFolder takes the steps of the walkthrough.
func testFolder(t *testing.T, b *browsertest.Browser, s server) {
	b.Open(s.APIURL)
	fill(b, "task", "translation")
	fill(b, "name", "my-benchmark")
	b.Do(chromedp.SetUploadFiles(chromedp.CSS("[name=folder]"), []string{must(filepath.Abs(samples + "references/translation/sample-parts"))}))
	b.WaitUntil("the folder has been listed", `all('[name=folder]')[0].files.length == 7`)
	send(b, s, "#references")
	b.Want("the parts are offered", `all('[name=part] option').slice(2).map(o => o.value).join() == 'en-hi,en-ta,hi-en'`)

	choose(t, b, "#references", "ref.txt", "a\n")
	send(b, s, "#references")
	wantAll(t, b.Text(), "choose it under Part")

	b.Do(chromedp.SetUploadFiles(chromedp.CSS("#predictions [name=file]"), must(filepath.Glob(must(filepath.Abs(samples+"predictions/translation/sample-parts/*.zip"))))))
	tick(b, "[value=baseline]")
	send(b, s, "#predictions")
	wantAll(t, b.Text(), "3 parts", "system-a.zip leads")
}

func testNameInUse(t *testing.T, b *browsertest.Browser, s server) {
	s.put("references/asr/news/ref.txt", "a b\n", "predictions/asr/news/one.txt", "a b\n", "predictions/asr/news/two.txt", "a c\n")
	b.Open(s.APIURL + "/new")
	fill(b, "task", "asr")
	fill(b, "name", "news")
	choose(t, b, "#references", "ref.txt", "a c\n")
	send(b, s, "#references")
	wantAll(t, b.Text(), `the benchmark "news" exists`, "2 systems will be scored again")
	b.Want("the form is filled in", `all('[name=task]')[0].value == 'asr' && all('[name=name]')[0].value == 'news'`)
	if s.text("references/asr/news/ref.txt") != "a b\n" {
		t.Fatal("the references were replaced without asking")
	}
	choose(t, b, "#references", "ref.txt", "a c\n")
	tick(b, "[name=rescore]")
	send(b, s, "#references")
	b.Want("the other system now comes first", `all('.board tbody th a')[0].innerText == 'two.txt'`)
}

func testBack(t *testing.T, b *browsertest.Browser, s server) {
	s.put("references/asr/b/ref.txt", "a b\nc d\n", "predictions/asr/b/a.txt", "a b\n")
	b.Open(s.APIURL + "/benchmarks/asr/b")
	wantAll(t, b.Text(), "segment_mismatch")
	click(b, `a[href$="/files"]`)
	choose(t, b, "#predictions", "a.txt", "a b\nc x\n")
	tick(b, "[value=baseline]")
	send(b, s, "#predictions")
	browsertest.Ask[bool](b, "history.go(-2), true")
	b.WaitUntil("Back reaches the leaderboard", `location.pathname == '/benchmarks/asr/b' && document.readyState == 'complete'`)
	wantAll(t, b.Text(), "25.00")
	wantNone(t, b.Text(), "segment_mismatch")
}

// doubleClick sends a form, and again before the browser has shown the answer.
func doubleClick(b *browsertest.Browser, s server, form string) {
	browsertest.Ask[bool](b, fmt.Sprintf(`(button => (button.click(), setTimeout(() => button.click(), 5), window.old = true))(all(%q)[0])`, form+" button"))
	b.WaitUntil("the answer is shown", `!window.old && document.readyState == 'complete'`)
	s.settle()
}

func testDoubleClick(t *testing.T, b *browsertest.Browser, s server) {
	b.Open(s.APIURL + "/new")
	fill(b, "task", "asr")
	fill(b, "name", "b")
	choose(t, b, "#references", "ref.txt", "a b\nc d\n")
	doubleClick(b, s, "#references")
	wantAll(t, b.Text(), "Upload predictions")

	choose(t, b, "#predictions", "a.txt", "a b\nc x\n")
	tick(b, "[value=team]")
	fill(b, "team", "red")
	doubleClick(b, s, "#predictions")
	b.WaitUntil("the report is shown", `document.title.startsWith('red/a.txt on b')`)

	b.Open(s.APIURL + "/teams")
	fill(b, "name", "blue")
	doubleClick(b, s, "#team")
	b.Want("the token is shown", `all('#secret')[0].innerText.length == 64`)

	b.Open(s.APIURL + "/benchmarks/asr/b/files")
	click(b, "#systems td a")
	if wantAll(t, b.Text(), "Delete red/a.txt?"); !s.has("predictions/asr/b/red/a.txt") {
		t.Error("the file was deleted without asking")
	}
	doubleClick(b, s, "#delete")
	if wantAll(t, b.Text(), "Upload predictions"); s.has("predictions/asr/b/red/a.txt") {
		t.Error("the file is still there")
	}
}

func testSettings(t *testing.T, b *browsertest.Browser, s server) {
	s.put("references/asr/b/ref.txt", "a b\n", "references/asr/b/benchmark.json", `{"metrics": ["wer", "cer"], "strip": ["tokens"], "max_submissions": 3}`)
	b.Open(s.APIURL + "/benchmarks/asr/b/settings")
	fill(b, "closes", "next Friday")
	tick(b, "[name=blind]")
	send(b, s, "#settings")
	wantAll(t, b.Text(), "Refused", "next Friday")
	fill(b, "closes", "2020-01-01T00:00:00Z")
	send(b, s, "#settings")
	want := `{"metrics":["wer","cer"],"strip":["tokens"],"max_submissions":3,"closes":"2020-01-01T00:00:00Z","blind":true}`
	if got := strings.Join(strings.Fields(s.text("references/asr/b/benchmark.json")), ""); got != want {
		t.Errorf("the settings are %s", got)
	}
}

func testEverySegment(t *testing.T, b *browsertest.Browser, s server) {
	s.putMany()
	b.Open(s.APIURL + manyReport)
	click(b, `.notice a[href*="check=other_script"]`)
	wantAll(t, b.Text(), "3 segments.")
	b.Open(s.APIURL + manyReport)
	click(b, `.histogram a[href*="band=0"] rect`)
	b.Want("a bar leads to its segments", `all('article').length > 0 && all('article h3 b').every(score => score.innerText == '0.00')`)
	click(b, ".notice a")
	fill(b, "id", "call")
	fill(b, "metric", "cer")
	click(b, "form button")
	wantAll(t, b.Text(), "1 segment.", "Left out: the end of the segment")
	click(b, "article .omitted a")
	b.Want("the long call is whole, by characters", `all('main > article .column').length == 1500 && all('main > article h3 span')[0].innerText.startsWith('cer')`)
	wantAll(t, b.Text(), "Every system’s output", "good.jsonl cer 0.00")
}

// follow presses Tab until a link with the text has the focus, and then Enter.
func follow(t *testing.T, b *browsertest.Browser, text string) {
	t.Helper()
	for range 40 {
		if b.Do(chromedp.KeyEvent(kb.Tab)); browsertest.Ask[string](b, "document.activeElement.innerText ?? ''") == text {
			b.Go(chromedp.KeyEvent(kb.Enter))
			return
		}
	}
	t.Fatalf("Tab does not reach %q in: %s", text, b.Text())
}

func testKeyboard(t *testing.T, b *browsertest.Browser, s server) {
	s.putSample("asr/sample-ta")
	b.Open(s.APIURL)
	for _, step := range [][2]string{
		{"sample-ta", "system-a.jsonl leads, and the lead is real"},
		{"Compare with the first", "Where A system-a.jsonl leads most"},
		{"Report of system-b.jsonl", "Worst segments"},
		{"Compare with system-a.jsonl", "Segments won"},
		{"Leaderboard", "Ranked by wer"},
		{"Compare", "Segments won"},
		{"sample-ta", "Ranked by wer"},
		{"system-a.jsonl", "Commonest edits"},
		{"Benchmarks", "2 systems"},
	} {
		follow(t, b, step[0])
		wantAll(t, b.Text(), step[1])
	}
	b.Open(s.APIURL + "/benchmarks/asr/sample-ta/reports/system-b.jsonl")
	b.Do(chromedp.Focus(chromedp.CSS(`a[href="#worst"]`)), chromedp.KeyEvent(kb.Enter))
	b.Want("a link leads to a section", `scrollY > 0 && Math.abs(box(all('#worst h2')[0]).top) < 60`)
}

func testSecondVisit(t *testing.T, b *browsertest.Browser, s server) {
	s.put("references/asr/b/ref.txt", "a b\nc d\n")
	// The last two are the stored pages, as the S3 server gives them.
	pages := []string{s.APIURL + "/benchmarks/asr/b", s.APIURL + "/benchmarks/asr/b/reports/a.txt", s.S3URL + "/tula/leaderboards/asr/b.html", s.S3URL + "/tula/reports/asr/b/a.txt.html"}
	for _, c := range []struct{ predictions, want, stale string }{
		{"a b\nc x\n", "25.00", "segment_mismatch"},
		{"a b\n", "segment_mismatch", "25.00"},
		{"a x\nx x\n", "75.00", "segment_mismatch"},
	} {
		s.put("predictions/asr/b/a.txt", c.predictions)
		for _, page := range pages {
			if headers := fmt.Sprint(b.Open(page).Headers); !strings.Contains(headers, "no-cache") && !strings.Contains(headers, "no-store") {
				t.Errorf("%s may be cached: %s", page, headers)
			}
			wantAll(t, b.Text(), c.want)
			wantNone(t, b.Text(), c.stale)
		}
	}
}

func testOtherSite(t *testing.T, b *browsertest.Browser, s server) {
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Security-Policy", "default-src 'none'")
		_, _ = io.WriteString(w, `<!doctype html><form method=post enctype=multipart/form-data action="`+s.APIURL+`/new">
			<input name=task value=asr><input name=name value=b><input type=file name=file><button>Send</button></form>`)
	}))
	defer other.Close()
	b.Open(other.URL)
	choose(t, b, "form", "ref.txt", "a\n")
	click(b, "button")
	if wantAll(t, b.Text(), "other sites"); s.has("references/asr/b/ref.txt") {
		t.Error("another site's form stored a file")
	}
}
