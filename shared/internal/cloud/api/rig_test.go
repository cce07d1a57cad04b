package api_test

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/danielgtaylor/huma/v2"

	"github.com/tula-eval/tula/shared/internal/cloud/api"
	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/cloud/local"
	"github.com/tula-eval/tula/shared/internal/cloud/pipeline"
	"github.com/tula-eval/tula/shared/internal/cloud/stacktest"
	"github.com/tula-eval/tula/shared/internal/problem"
)

// rig is the API in front of a local bucket. It checks each of the API's S3 calls
// against the function's policy, and each response against the OpenAPI document.
type rig struct {
	testing.TB
	server *local.Server
	bucket bucket.Bucket // for the test's own calls
	s3     *spy
	api    http.Handler
	log    bytes.Buffer
}

// newRig has the whole service behind it, which scores what is uploaded.
func newRig(t testing.TB, config local.Config) *rig {
	t.Helper()
	config.Dir, config.Temporary = cmp.Or(config.Dir, t.TempDir()), true
	server, err := local.Start(config)
	must(t, err)
	t.Cleanup(func() { must(t, server.Close()) })
	r := rigOn(t, server.Client)
	r.server = server
	return r
}

// newQuietRig has a bucket that sends no events, so nothing is scored.
func newQuietRig(t testing.TB) *rig {
	t.Helper()
	return newRig(t, local.Config{NoEvents: true})
}

func rigOn(t testing.TB, client *s3.Client) *rig {
	t.Helper()
	r := &rig{TB: t, bucket: bucket.Bucket{Client: client, Name: local.BucketName}}
	r.s3 = &spy{Client: stacktest.Guard{T: t, Function: stacktest.Load(t).Functions["ApiFunction"], S3: client}}
	r.usePresigner(s3.NewPresignClient(client))
	return r
}

func (r *rig) usePresigner(presigner *s3.PresignClient) {
	r.api = api.New(api.Config{
		Pipeline:  &pipeline.Pipeline{Bucket: bucket.Bucket{Client: r.s3, Name: local.BucketName}, Log: slog.New(slog.NewTextHandler(&r.log, nil))},
		Presigner: presigner,
	})
}

// spy notes the keys and prefixes that the API touches, and can make its calls fail.
type spy struct {
	bucket.Client
	mu      sync.Mutex
	touched []string
	// pageSize, if not zero, is the most keys that a page of a listing gets.
	pageSize int32
	before   func(ctx context.Context, key string) error
}

func through[In, Out any](ctx context.Context, s *spy, key *string, in In, call func(context.Context, In, ...func(*s3.Options)) (*Out, error)) (*Out, error) {
	s.mu.Lock()
	s.touched = append(s.touched, *key)
	s.mu.Unlock()
	if s.before != nil {
		if err := s.before(ctx, *key); err != nil {
			return nil, err
		}
	}
	return call(ctx, in)
}

func (s *spy) HeadObject(ctx context.Context, in *s3.HeadObjectInput, _ ...func(*s3.Options)) (*s3.HeadObjectOutput, error) {
	return through(ctx, s, in.Key, in, s.Client.HeadObject)
}

func (s *spy) GetObject(ctx context.Context, in *s3.GetObjectInput, _ ...func(*s3.Options)) (*s3.GetObjectOutput, error) {
	return through(ctx, s, in.Key, in, s.Client.GetObject)
}

func (s *spy) PutObject(ctx context.Context, in *s3.PutObjectInput, _ ...func(*s3.Options)) (*s3.PutObjectOutput, error) {
	return through(ctx, s, in.Key, in, s.Client.PutObject)
}

func (s *spy) ListObjectsV2(ctx context.Context, in *s3.ListObjectsV2Input, _ ...func(*s3.Options)) (*s3.ListObjectsV2Output, error) {
	if s.pageSize > 0 {
		in.MaxKeys = &s.pageSize
	}
	return through(ctx, s, in.Prefix, in, s.Client.ListObjectsV2)
}

func (r *rig) store(key, content string) {
	r.Helper()
	must(r, r.bucket.Put(r.Context(), key, bucket.Content{Body: []byte(content), Type: bucket.Binary}))
}

func (r *rig) stored(key string) string {
	r.Helper()
	_, data, err := r.bucket.Read(r.Context(), key)
	must(r, err)
	return string(data)
}

func (r *rig) idle() {
	r.Helper()
	must(r, r.server.Idle(r.Context()))
}

// call sends a request such as "GET /v1/metrics", with the type that its method wants.
func (r *rig) call(line, body string) response {
	r.Helper()
	return r.send(request(line, body))
}

func request(line, body string) *http.Request {
	method, target, _ := strings.Cut(line, " ")
	request := httptest.NewRequest(method, target, strings.NewReader(body))
	request.Header.Set("Content-Type", bucket.JSON)
	if method == http.MethodPut && !strings.HasSuffix(target, "/primary") {
		request.Header.Set("Content-Type", bucket.Binary)
	}
	return request
}

func (r *rig) send(request *http.Request) response {
	r.Helper()
	got := response{r.TB, httptest.NewRecorder()}
	r.api.ServeHTTP(got.ResponseRecorder, request)
	if route := api.RouteOf(r.api, request); route != "" {
		got.conformsTo(route)
	}
	return got
}

type response struct {
	t testing.TB
	*httptest.ResponseRecorder
}

// closedDocument allows no field that it does not list, so that a test fails on a field that is not described.
var closedDocument = sync.OnceValue(func() *huma.OpenAPI {
	document := api.Document(api.New(api.Config{}))
	for _, schema := range document.Components.Schemas.Map() {
		schema.AdditionalProperties = false
	}
	return document
})

func operations(document *huma.OpenAPI) map[string]*huma.Operation {
	all := map[string]*huma.Operation{}
	for _, item := range document.Paths {
		for _, op := range []*huma.Operation{item.Get, item.Put, item.Post, item.Delete, item.Patch, item.Head, item.Options, item.Trace} {
			if op != nil {
				all[op.Method+" "+op.Path] = op
			}
		}
	}
	return all
}

func (r response) conformsTo(route string) {
	r.t.Helper()
	op := operations(closedDocument())[route]
	if op == nil { // the router would have redirected
		return
	}
	status := strconv.Itoa(r.Code)
	if r.Code/100 == 4 {
		status = "4XX"
	}
	described := op.Responses[status]
	if described == nil {
		r.t.Fatalf("%s is not described as answering %s: %s", route, status, r.Body)
	}
	for name := range described.Headers {
		if r.Header().Get(name) == "" {
			r.t.Errorf("%s answered %s without %s", route, status, name)
		}
	}
	mediaType, _, _ := strings.Cut(r.Header().Get("Content-Type"), ";")
	content := described.Content[mediaType]
	if content == nil && r.Body.Len() > 0 {
		r.t.Fatalf("%s is not described as answering %s with %q", route, status, mediaType)
	}
	if mediaType == bucket.JSON {
		var result huma.ValidateResult
		huma.Validate(closedDocument().Components.Schemas, content.Schema, huma.NewPathBuffer(nil, 0), huma.ModeReadFromServer, as[any](r), &result)
		if len(result.Errors) > 0 {
			r.t.Errorf("%s answered %s against its schema: %.500v", route, status, result.Errors)
		}
	}
}

func (r response) is(status int) response {
	r.t.Helper()
	if r.Code != status {
		r.t.Fatalf("got status %d, want %d: %.500s", r.Code, status, r.Body)
	}
	return r
}

func (r response) refuses(status int, code problem.Code, words string) {
	r.t.Helper()
	cause := as[struct{ Error problem.Error }](r).Error
	if r.Code != status || cause.Code != code || !strings.Contains(cause.Message, words) || r.Header().Get("Content-Type") != bucket.JSON {
		r.t.Errorf("got %d %.500s, want %d with %s and %q", r.Code, r.Body, status, code, words)
	}
}

func as[T any](r response) (value T) {
	r.t.Helper()
	if err := json.Unmarshal(r.Body.Bytes(), &value); err != nil {
		r.t.Fatalf("%v in %d %.500q", err, r.Code, r.Body)
	}
	return value
}

// fetch follows a presigned URL, which must succeed.
func fetch(t testing.TB, method, url, body string) string {
	t.Helper()
	status, data := follow(t, uploadLink{Method: method, URL: url}, body)
	if status != http.StatusOK {
		t.Fatalf("%s of a presigned URL: %d %.300s", method, status, data)
	}
	return data
}

func follow(t testing.TB, link uploadLink, body string) (status int, answer string) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), link.Method, link.URL, strings.NewReader(body))
	must(t, err)
	for name, value := range link.Headers {
		request.Header.Set(name, value)
	}
	got, err := http.DefaultClient.Do(request)
	must(t, err)
	defer got.Body.Close()
	data, err := io.ReadAll(got.Body)
	must(t, err)
	return got.StatusCode, string(data)
}

func sample(t testing.TB, key string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(stacktest.Root(), "testdata", "samples", key))
	must(t, err)
	return string(data)
}

func lines(text string) []string { return strings.Split(strings.TrimSuffix(text, "\n"), "\n") }

type object = map[string]any

func marshal(t testing.TB, value any) string {
	t.Helper()
	data, err := json.Marshal(value)
	must(t, err)
	return string(data)
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
