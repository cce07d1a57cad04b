package site_test

import (
	"bytes"
	"io"
	"mime/multipart"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"testing"

	"golang.org/x/net/html"

	"github.com/tula-eval/tula/shared/internal/cloud/local"
	"github.com/tula-eval/tula/shared/internal/cloud/site"
	"github.com/tula-eval/tula/shared/internal/problem"
)

// post sends a form. files holds a name, its text, the next name and so on. A name with a slash is in a folder.
func (s server) post(path, fields string, files ...string) reply {
	var body bytes.Buffer
	w := multipart.NewWriter(&body)
	for name, values := range must(url.ParseQuery(fields)) {
		for _, value := range values {
			_ = w.WriteField(name, value)
		}
	}
	for i := 0; i < len(files); i += 2 {
		field := "file"
		if strings.Contains(files[i], "/") {
			field = "folder"
		}
		_, _ = io.WriteString(must(w.CreateFormFile(field, files[i])), files[i+1])
	}
	_ = w.Close()
	request := must(http.NewRequestWithContext(s.t.Context(), http.MethodPost, s.APIURL+path, &body))
	request.Header.Set("Content-Type", w.FormDataContentType())
	defer s.settle()
	return s.do(request)
}

func TestEveryLinkLeadsToAPage(t *testing.T) {
	s := serve(t)
	const folder = "asr/हिंदी #1 + 50%/"
	s.put("references/asr/plain/ref.txt", "a b\nc d\n", "predictions/asr/plain/a.txt", "a b\nc x\n", "predictions/asr/plain/red/x&y +1.txt", "a\nc\n",
		"predictions/asr/plain/red/segments", "a b\nc\n", "references/asr/plain/benchmark.json", `{"metrics": ["wer", "cer"]}`,
		"predictions/asr/plain/short.txt", "a\n", "references/"+folder+"ref.txt", "a b\n", "predictions/"+folder+"why?.txt", "a\n", "predictions/"+folder+"b.txt", "b\n")
	seen, queue := map[string]bool{"/": true}, []string{"/"}
	for ; len(queue) > 0; queue = queue[1:] {
		page := s.get(queue[0])
		if page.status != http.StatusOK || page.header.Get("Cache-Control") != "no-store" {
			t.Errorf("%s: status %d, Cache-Control %q", queue[0], page.status, page.header.Get("Cache-Control"))
		}
		for n := range must(html.Parse(strings.NewReader(page.body))).Descendants() {
			for _, a := range n.Attr {
				switch {
				case a.Key != "href":
				case a.Val[0] == '#':
					wantAll(t, page.body, `id="`+a.Val[1:]+`"`)
				default:
					if next := must(must(url.Parse(queue[0])).Parse(a.Val)).RequestURI(); !seen[next] {
						seen[next], queue = true, append(queue, next)
					}
				}
			}
		}
	}
	for _, path := range []string{"/benchmarks/asr/plain/reports/short.txt", "/benchmarks/asr/plain/compare?baseline=a.txt&system=red%2Fx%26y+%2B1.txt",
		"/benchmarks/asr/plain/reports/red%2Fsegments/segments/2?metric=cer"} {
		if !seen[path] {
			t.Errorf("no link leads to %s", path)
		}
	}
}

func TestALateFileRaisesNoAlarm(t *testing.T) {
	s := serve(t)
	s.put("references/asr/b/benchmark.json", `{"closes": "2020-01-01T00:00:00Z"}`, "references/asr/b/ref.txt", "a b\n", "predictions/asr/b/red/late.txt", "a b\n")
	wantAll(t, s.get("/benchmarks/asr/b").body, problem.Closed.Sentence())
	wantNone(t, s.get("/").body, "cannot be used")
}

func TestTheFrontPageShowsWhatCannotBeUsed(t *testing.T) {
	s := serve(t)
	s.put("references/asr/good/ref.txt", "a b\nc d\n", "predictions/asr/good/short.txt", "a\n",
		"predictions/speech/good/a.txt", "a", "references/mt/news/ref.txt", "a", "predictions/asr/typo/a.txt", "a",
		"references/ocr/pages/ref.txt", "a", "references/ocr/pages/benchmark.json", `{"metric": "cer"}`, "predictions/ocr/pages/a.txt", "a")
	page := s.get("/").body
	wantAll(t, page, "predictions/asr/good/short.txt", "segment_mismatch", "predictions/speech/good/a.txt", "this is not where predictions go",
		"references/mt/news/ref.txt", "this is not where references go", "references/asr/typo/", "no_references", "references/ocr/pages/")
	if n := strings.Count(page, "is not a setting"); n != 1 {
		t.Errorf("the bad settings are explained %d times", n)
	}
	wantAll(t, s.get("/benchmarks/ocr/pages").body, "This benchmark cannot be used", "is not a setting")
}

// The server has a guard of its own, so this test calls the handler directly.
func TestAFormFromAnotherSiteIsRefused(t *testing.T) {
	for header, value := range map[string]string{"Sec-Fetch-Site": "same-site", "Origin": "http://127.0.0.1:1"} {
		request, response := httptest.NewRequest(http.MethodPost, "/new", nil), httptest.NewRecorder()
		request.Header.Set(header, value)
		site.New(site.Config{}).ServeHTTP(response, request)
		if response.Code != http.StatusForbidden {
			t.Errorf("with %s: status %d", header, response.Code)
		}
	}
}

func TestWrongAddressesLeadBack(t *testing.T) {
	s := serve(t)
	s.put("references/asr/b/ref.txt", "a\n", "predictions/asr/b/a.txt", "a\n")
	for _, path := range []string{"/nothing", "/benchmarks/speech/b", "/benchmarks/asr/other", "/benchmarks/asr/b/reports/other.txt", "/benchmarks/asr/b/compare?baseline=a.txt",
		"/benchmarks/asr/b/reports/a.txt/segments/2", "/benchmarks/asr/b/reports/a.txt/segments/1?part=hi", "/benchmarks/asr/other/files", "/benchmarks/asr/other/settings"} {
		got := s.get(path)
		if wantAll(t, got.body, `<a href="/">`); got.status != http.StatusNotFound {
			t.Errorf("%s: status %d", path, got.status)
		}
	}
}

func TestPagesSayThatScoringIsUnfinished(t *testing.T) {
	for path, want := range map[string]string{"/benchmarks/asr/b/reports/a.txt": "still being scored", "/benchmarks/asr/b": "Scoring is under way", "/": "Scoring is under way"} {
		t.Run(path, func(t *testing.T) {
			t.Parallel()
			s := serveWith(t, local.Config{NoEvents: true})
			s.put("references/asr/b/ref.txt", "a\n", "predictions/asr/b/a.txt", "a\n")
			got := s.get(path)
			if wantAll(t, got.body, want); got.header.Get("Refresh") == "" {
				t.Error("the page does not load again")
			}
			wantNone(t, got.body, "0 systems", "No system")
		})
	}
}

func TestTheCommandsOnThePagesWork(t *testing.T) {
	if _, err := exec.LookPath("curl"); err != nil {
		t.Skip("curl is not on PATH")
	}
	s, dir := serve(t), t.TempDir()
	s.put("references/asr/it's mine/benchmark.json", "{}")
	script := "echo a b > ref.txt; echo a c > system.txt"
	for n := range must(html.Parse(strings.NewReader(s.get("/benchmarks/asr/it's mine/files").body))).Descendants() {
		if n.Type == html.TextNode && strings.HasPrefix(n.Data, "curl ") {
			script += "\n" + n.Data
		}
	}
	command := exec.CommandContext(t.Context(), "sh", "-ec", script)
	command.Dir, command.Env = dir, []string{"PATH=" + os.Getenv("PATH")}
	if out, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	s.settle()
	wantAll(t, s.get("/benchmarks/asr/it's mine/reports/system.txt").body, "50.00")
}

func TestAFolderOfOutputsIsASystem(t *testing.T) {
	s := serve(t)
	const page = "/benchmarks/asr/b"
	s.put("references/asr/b/ref.jsonl", `{"id": "one", "text": "a b"}`+"\n"+`{"id": "two", "text": "c d"}`, "outputs/asr/b/job/one.txt", "a b\n")
	for _, path := range []string{"/", page, page + "/reports/job"} {
		if got := s.get(path); got.header.Get("Refresh") != "" {
			t.Errorf("%s waits for files that may never come", path)
		}
	}
	wantAll(t, s.get(page+"/reports/job").body, "incomplete")
	s.put("outputs/asr/b/job/two.txt", "c x\n")
	wantAll(t, s.get(page+"/reports/job/segments/2").body, "50.00")
	if s.post(page+"/delete?system=job", ""); s.has("outputs/asr/b/job/one.txt") {
		t.Error("the folder is still there")
	}
}
