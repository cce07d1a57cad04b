// Package browsertest drives Chromium for the tests of Tula's pages.
package browsertest

import (
	"context"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"
)

// The widths at which pages are tested, in CSS pixels.
const (
	Desktop = 1100
	Phone   = 390
)

// Browser is one tab. It can reach only 127.0.0.1.
type Browser struct {
	t   testing.TB
	tab context.Context
	log *requestLog
}

type requestLog struct {
	mu     sync.Mutex
	loaded []string
}

// Start starts Chromium, and stops it when the test ends. Without Chromium it
// skips the test, or fails it if TULA_REQUIRE_CHROMIUM is 1. The test also fails
// if any page asks for a file besides itself.
func Start(t testing.TB) *Browser {
	t.Helper()
	options := chromiumOptions(t)
	ctx, stop := context.WithTimeout(context.Background(), 9*time.Minute)
	t.Cleanup(stop)
	ctx, quit := chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(quit)
	b := &Browser{t: t, log: &requestLog{}}
	b.tab, _ = chromedp.NewContext(ctx)
	b.check(chromedp.Listen(b.tab, func(event any) {
		sent, ok := event.(*network.EventRequestWillBeSent)
		// It is the browser, not a page, that asks for an icon.
		if ok && sent.Type != network.ResourceTypeDocument && !strings.HasSuffix(sent.Request.URL, "/favicon.ico") {
			b.log.mu.Lock()
			defer b.log.mu.Unlock()
			b.log.loaded = append(b.log.loaded, sent.Request.URL)
		}
	}))
	t.Cleanup(func() {
		b.log.mu.Lock()
		defer b.log.mu.Unlock()
		if len(b.log.loaded) > 0 {
			t.Errorf("the pages asked for %q", b.log.loaded)
		}
	})
	b.Resize(Desktop, 800)
	return b
}

func chromiumOptions(t testing.TB) []chromedp.ExecAllocatorOption {
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return append(slices.Clone(chromedp.DefaultExecAllocatorOptions[:]), chromedp.ExecPath(path), chromedp.DisableGPU,
				chromedp.WSURLReadTimeout(2*time.Minute),
				chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.Flag("hide-scrollbars", true),
				chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
				chromedp.Flag("no-sandbox", os.Geteuid() == 0)) // it does not start as root otherwise
		}
	}
	if os.Getenv("TULA_REQUIRE_CHROMIUM") == "1" {
		t.Fatal("TULA_REQUIRE_CHROMIUM is set, but Chromium is not on PATH")
	}
	t.Skip("Chromium is not on PATH")
	return nil
}

// In returns the same tab for a subtest.
func (b *Browser) In(t testing.TB) *Browser { return &Browser{t, b.tab, b.log} }

func (b *Browser) check(err error) {
	b.t.Helper()
	if err != nil {
		b.t.Fatal(err)
	}
}

// Do runs actions that stay on the page.
func (b *Browser) Do(actions ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	b.check(chromedp.Do(b.tab, actions...))
}

// Go runs actions that lead to another page, and returns the response for that page.
func (b *Browser) Go(actions ...chromedp.Action[chromedp.Void]) *network.Response {
	b.t.Helper()
	response, err := chromedp.RunResponse(b.tab, actions...)
	b.check(err)
	return response
}

// Open goes to a URL.
func (b *Browser) Open(url string) *network.Response {
	b.t.Helper()
	return b.Go(chromedp.Navigate(url))
}

// Resize sets the size of the window.
func (b *Browser) Resize(width, height int64) {
	b.t.Helper()
	b.Do(chromedp.EmulateViewport(width, height))
}

// Screenshot returns a PNG picture of what the window shows.
func (b *Browser) Screenshot() []byte {
	b.t.Helper()
	picture, err := chromedp.Run(b.tab, chromedp.CaptureScreenshot())
	b.check(err)
	return picture
}

// Ask evaluates a JavaScript expression on the page. It may use all(selector),
// which lists elements, and box(node), which gives a node's rectangle.
func Ask[T any](b *Browser, expression string) T {
	b.t.Helper()
	value, err := chromedp.Run(b.tab, chromedp.Evaluate[T](script(expression)))
	b.check(err)
	return value
}

func script(expression string) string {
	const helpers = `const all = s => [...document.querySelectorAll(s)];
		const box = n => { const r = document.createRange(); r.selectNode(n); return r.getBoundingClientRect() };`
	return "(() => {" + helpers + "return " + expression + "})()"
}

// Want fails the test unless an expression for [Ask] is true.
func (b *Browser) Want(what, expression string) {
	b.t.Helper()
	if !Ask[bool](b, expression) {
		b.t.Errorf("not true on %s: %s", Ask[string](b, "location.pathname"), what)
	}
}

// WaitUntil waits for an expression for [Ask] to be true, on this page or on one that replaces it.
func (b *Browser) WaitUntil(what, expression string) {
	b.t.Helper()
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		// The question fails while one page replaces another.
		if done, _ := chromedp.Run(b.tab, chromedp.Evaluate[bool](script(expression))); done {
			return
		}
	}
	b.t.Fatalf("never true: %s", what)
}

// Text returns the text that the page shows, with single spaces.
func (b *Browser) Text() string {
	b.t.Helper()
	return Ask[string](b, `document.body.innerText.replace(/\s+/g, ' ')`)
}
