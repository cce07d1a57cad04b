package site_test

import (
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/cloud/local"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// server is `tula serve` with an empty bucket.
type server struct {
	*local.Server
	t      *testing.T
	bucket bucket.Bucket
}

func serve(t *testing.T) server { return serveWith(t, local.Config{}) }

func serveWith(t *testing.T, c local.Config) server {
	c.Dir, c.Temporary = t.TempDir(), true
	s := must(local.Start(c))
	t.Cleanup(func() { s.Close() })
	return server{s, t, bucket.Bucket{Client: s.Client, Name: local.BucketName}}
}

// put writes a key, its text, the next key and so on, and waits until they are scored.
func (s server) put(keysAndTexts ...string) {
	s.t.Helper()
	for i := 0; i < len(keysAndTexts); i += 2 {
		if err := s.bucket.Put(s.t.Context(), keysAndTexts[i], bucket.Content{Body: []byte(keysAndTexts[i+1]), Type: bucket.Binary}); err != nil {
			s.t.Fatal(err)
		}
	}
	s.settle()
}

func (s server) settle() {
	s.t.Helper()
	if err := s.Idle(s.t.Context()); err != nil {
		s.t.Fatal(err)
	}
}

const samples = "../../../../testdata/samples/"

// putSample uploads a benchmark of testdata/samples, given as task/name.
func (s server) putSample(benchmark string) {
	s.t.Helper()
	var all []string
	for _, pattern := range []string{"references/%/*.*", "references/%/*/*.*", "predictions/%/*"} {
		for _, path := range must(filepath.Glob(samples + strings.Replace(pattern, "%", benchmark, 1))) {
			all = append(all, strings.TrimPrefix(filepath.ToSlash(path), samples), string(must(os.ReadFile(path))))
		}
	}
	s.put(all...)
}

// text returns what is stored at a key, or "".
func (s server) text(key string) string {
	_, data, _ := s.bucket.Read(s.t.Context(), key)
	return string(data)
}

func (s server) has(key string) bool { return must(s.bucket.Head(s.t.Context(), key)).Exists() }

// reply is a response after any redirects.
type reply struct {
	status     int
	header     http.Header
	path, body string
}

func (s server) do(request *http.Request) reply {
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		s.t.Fatal(err)
	}
	defer response.Body.Close()
	return reply{response.StatusCode, response.Header, response.Request.URL.Path, string(must(io.ReadAll(response.Body)))}
}

func (s server) get(path string) reply {
	return s.do(must(http.NewRequestWithContext(s.t.Context(), http.MethodGet, s.APIURL+path, nil)))
}

func wantAll(t testing.TB, got string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(got, want) {
			t.Errorf("%q is missing from:\n%.4000s", want, got[max(0, strings.Index(got, "<body")):])
		}
	}
}

func wantNone(t testing.TB, got string, unwanted ...string) {
	t.Helper()
	for _, bad := range unwanted {
		if at := strings.Index(got, bad); at >= 0 {
			t.Errorf("%q should not be in: %.300s", bad, got[at:])
		}
	}
}

// A small benchmark in Urdu, with Latin words inside and at the start of a sentence.
const (
	urduReferences = "یہ خبر New York Times میں چھپی ہے\nGoogle نے آج ایک نیا فون پیش کیا\nیہ مستقبل ہے\nکل لاہور میں بارش ہوگی\nنیا iPhone 15 Pro آیا\nZoom پر بات ہوئی\n"
	urduFirst      = "یہ خبر New York Time میں چھپی تھی\nGoogle نے کل ایک نیا فون پیش کیا\nیہ مستفبل ہے\nکل لاہور میں بارش ہوگی\nنیا iPhone پندرہ Pro آیا\nZoom پر بات ہوئی\n"
	urduSecond     = "یہ خبر نیو یارک ٹائمز میں چھپی ہے\nGoogle نے آج نیا فون پیش کیا\nیہ مستقبل ہے\nکل لاہور میں بارش ہو گی\nنیا iPhone 15 Pro آیا\nزوم پر بات ہوئی\n"
)

func (s server) putUrdu(name, metric string) {
	s.put("references/asr/"+name+"/benchmark.json", `{"language": "ur", "metrics": ["`+metric+`"]}`, "references/asr/"+name+"/ref.txt", urduReferences,
		"predictions/asr/"+name+"/first.txt", urduFirst, "predictions/asr/"+name+"/second.txt", urduSecond)
}
