package portal_test

import (
	"bytes"
	"io"
	"log/slog"
	"mime/multipart"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/tula-eval/tula/shared/internal/cloud/api"
	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/cloud/local"
	"github.com/tula-eval/tula/shared/internal/cloud/pipeline"
	"github.com/tula-eval/tula/shared/internal/cloud/portal"
	"github.com/tula-eval/tula/shared/internal/cloud/service"
	"github.com/tula-eval/tula/shared/internal/cloud/stacktest"
)

// Predictions for the rig's benchmark. Their WERs, 12.50 and 37.50, appear nowhere else.
const (
	references = "one two three four\nfive six seven eight\n"
	good       = "one two three four\nfive six seven x\n"
	poor       = "one two three x\nfive six y z\n"
)

var calls = bucket.Benchmark{Task: "asr", Name: "calls"}

// rig is the portal as it runs on AWS, in front of a local bucket that scores. It fails
// the test at any S3 call that the portal's role does not allow, and at any request
// that is too large for Lambda.
type rig struct {
	*testing.T
	server    *local.Server
	organiser service.Service
	url       string
}

func newRig(t *testing.T, settings string) *rig {
	t.Parallel()
	server, err := local.Start(local.Config{Dir: t.TempDir(), Temporary: true})
	r := &rig{T: t, server: server}
	r.must(err)
	t.Cleanup(func() { server.Close() })
	on := func(client bucket.Client) *pipeline.Pipeline {
		return &pipeline.Pipeline{Bucket: bucket.Bucket{Client: client, Name: local.BucketName}, Log: slog.New(slog.NewTextHandler(t.Output(), nil))}
	}
	r.organiser = service.Service{Pipeline: on(server.Client)}
	role := stacktest.Guard{T: t, Function: stacktest.Load(t).Functions["PortalFunction"], S3: server.Client}
	handler := portal.New(api.Config{Pipeline: on(role), Presigner: s3.NewPresignClient(server.Client)})
	gateway := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if request.ContentLength*4/3 > 6_000_000 {
			t.Errorf("Lambda would refuse %d bytes in base64", request.ContentLength)
		}
		handler.ServeHTTP(w, request)
	}))
	t.Cleanup(gateway.Close)
	r.url = gateway.URL
	r.setUp(calls, settings)
	return r
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) idle() { r.must(r.server.Idle(r.Context())) }

// setUp stores a benchmark, or changes its settings.
func (r *rig) setUp(b bucket.Benchmark, settings string) {
	r.Helper()
	r.must(r.organiser.PutReferences(r.Context(), b, service.File{Name: "ref.txt", Data: []byte(references)}, service.File{Name: service.SettingsName, Data: []byte(settings)}))
	r.idle()
}

func (r *rig) addTeam(name string, benchmarks ...string) string {
	r.Helper()
	_, token, err := r.organiser.AddTeam(r.Context(), name, benchmarks...)
	r.must(err)
	return token
}

func (r *rig) uploads() (keys []string) {
	r.Helper()
	files, err := r.organiser.Bucket.ListDeep(r.Context(), bucket.Predictions)
	r.must(err)
	for _, file := range files {
		keys = append(keys, file.Key)
	}
	return keys
}

type response struct {
	t *testing.T
	*http.Response
	text string
}

// send makes a request such as "GET /", with headers as names and values, and waits for any scoring.
func (r *rig) send(line, body string, headers ...string) response {
	r.Helper()
	method, path, _ := strings.Cut(line, " ")
	request, err := http.NewRequestWithContext(r.Context(), method, r.url+path, strings.NewReader(body))
	r.must(err)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	got, err := http.DefaultTransport.RoundTrip(request)
	r.must(err)
	defer got.Body.Close()
	text, err := io.ReadAll(got.Body)
	r.must(err)
	r.idle()
	return response{r.T, got, string(text)}
}

// call calls a route with a token.
func (r *rig) call(token, line, body string) response {
	r.Helper()
	mediaType := bucket.Binary
	if strings.HasSuffix(line, "/primary") {
		mediaType = bucket.JSON
	}
	return r.send(line, body, "Authorization", "Bearer "+token, "Content-Type", mediaType)
}

const formType = "application/x-www-form-urlencoded"

// signIn returns the value of a Cookie header.
func (r *rig) signIn(token string) string {
	r.Helper()
	cookie := r.send("POST /sign-in", "token="+token, "Content-Type", formType).is(http.StatusSeeOther).Cookies()[0]
	return cookie.Name + "=" + cookie.Value
}

// upload sends the form of the benchmark's page.
func (r *rig) upload(session, name, text string, headers ...string) response {
	r.Helper()
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	file, err := form.CreateFormFile("file", name)
	r.must(err)
	_, err = io.WriteString(file, text)
	r.must(err)
	r.must(form.Close())
	return r.send("POST /benchmarks/asr/calls", body.String(), append(headers, "Cookie", session, "Content-Type", form.FormDataContentType())...)
}

func (got response) is(status int, words ...string) response {
	got.t.Helper()
	_, shown, isPage := strings.Cut(got.text, "</style>")
	if !isPage {
		shown = got.text
	}
	if got.StatusCode != status {
		got.t.Fatalf("%s %s: got %d, want %d: %.1500s", got.Request.Method, got.Request.URL.Path, got.StatusCode, status, shown)
	}
	for _, word := range words {
		if absent, ok := strings.CutPrefix(word, "!"); strings.Contains(shown, absent) == ok {
			got.t.Errorf("%s %s: want %q in %.3000s", got.Request.Method, got.Request.URL.Path, word, shown)
		}
	}
	return got
}
