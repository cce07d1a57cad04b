package portal_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/cloud/service"
	"github.com/tula-eval/tula/shared/internal/cloud/site/browsertest"
)

// largeZip holds the predictions, and 50 MB that scoring skips.
func (r *rig) largeZip(predictions string) []byte {
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	for _, member := range [][2]string{{"out.txt", predictions}, {".checkpoint", strings.Repeat("0123456789", 5_000_000)}} {
		w, err := archive.CreateHeader(&zip.FileHeader{Name: member[0], Method: zip.Store})
		r.must(err)
		_, err = w.Write([]byte(member[1]))
		r.must(err)
	}
	r.must(archive.Close())
	return data.Bytes()
}

func TestTwoTeamsGoFromATokenToAPublishedRanking(t *testing.T) {
	closes := time.Now().Add(50 * time.Hour).Format(time.RFC3339)
	rules := `"public": true, "max_submissions": 3, "closes": "` + closes + `"`
	r := newRig(t, `{"blind": true, `+rules+`}`)
	r.must(r.organiser.PutPredictions(t.Context(), bucket.Submission{Benchmark: calls, File: "baseline.txt"}, []byte("one\nfive\n")))
	b, folder := browsertest.Start(t), t.TempDir()
	click := func(selector string) int64 { return b.Go(chromedp.Click(chromedp.CSS(selector))).Status }
	shows := func(words ...string) {
		t.Helper()
		text := b.Text()
		for _, word := range words {
			if absent, ok := strings.CutPrefix(word, "!"); strings.Contains(text, absent) == ok {
				t.Errorf("want %q in: %s", word, text)
			}
		}
		for _, width := range []int64{browsertest.Phone, browsertest.Desktop} {
			b.Resize(width, 800)
			b.Want(fmt.Sprint("the page fits in ", width), "document.documentElement.scrollWidth <= innerWidth")
		}
	}
	signIn := func(team string) {
		b.Open(r.url)
		b.Do(chromedp.SendKeys(chromedp.CSS("[name=token]"), r.addTeam(team)))
		click("main button")
		b.Want("no script can read the session", `document.cookie === ""`)
		click(`a[href="/benchmarks/asr/calls"]`)
	}
	upload := func(name string, data []byte) int64 {
		path := filepath.Join(folder, name)
		r.must(os.WriteFile(path, data, 0o600))
		b.Do(chromedp.SetUploadFiles(chromedp.CSS("[type=file]"), []string{path}))
		return click("#upload button")
	}
	// reload is what the page does by itself while a file waits.
	reload := func() {
		r.idle()
		b.Open(r.url + "/benchmarks/asr/calls")
	}

	signIn("red")
	shows("2 d 1 h left", "3 of 3 left", "blind test")
	if status := upload("short.txt", []byte("one\n")); status != http.StatusUnprocessableEntity {
		t.Errorf("a short file got %d", status)
	}
	shows("segment_mismatch", "3 of 3 left")
	upload("first.txt", []byte(good))
	upload("first.txt", []byte(good))
	upload("second.txt", []byte(poor))
	reload()
	shows("1 of 3 left", "accepted", "!12.50", "!37.50")
	click(`button[value="first.txt"]`)
	b.Want("the marked file is primary", `all("tbody tr").find(row => row.innerText.includes("Primary")).innerText.includes("first.txt")`)
	click("nav button")
	shows("Sign in")

	signIn("नीला")
	large := r.largeZip(poor)
	if status := upload("run.zip", large); status != http.StatusOK {
		t.Fatalf("a large zip got %d: %s", status, b.Text())
	}
	if pieces := b.TakeLoaded(); len(pieces) != len(large)/service.PieceBytes+1 {
		t.Errorf("the page asked for %q", pieces)
	}
	reload()
	shows("run.zip", "accepted", "!first.txt")
	click("nav button")

	b.Open(r.url + "/leaderboards/asr/calls")
	shows("red/first.txt", "!12.50", "!37.50")
	r.setUp(calls, "{"+rules+"}")
	b.Open(r.url + "/leaderboards/asr/calls")
	shows("12.50", "37.50", "ontrastive", "aseline")
	b.Want("the primary files are ranked in order", `/red\/first.txt.*नीला\/run.zip.*baseline.txt.*red\/second.txt/s.test(all("tbody th").map(th => th.innerText).join())`)
}
