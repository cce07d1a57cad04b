package handler_test

import (
	"encoding/base64"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aws/aws-lambda-go/events"
	"github.com/aws/aws-lambda-go/lambda"

	"github.com/tula-eval/tula/shared/handler"
	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/cloud/local"
	"github.com/tula-eval/tula/shared/internal/cloud/stacktest"
)

// gateway invokes the API function as Lambda does, with a local bucket behind it.
type gateway struct {
	*testing.T
	server   *local.Server
	bucket   bucket.Bucket
	function lambda.Handler
}

func newGateway(t *testing.T) gateway {
	t.Helper()
	server, err := local.Start(local.Config{Dir: t.TempDir(), Temporary: true})
	g := gateway{T: t, server: server}
	g.must(err)
	t.Cleanup(func() { g.must(server.Close()) })
	for name, value := range map[string]string{
		"AWS_ENDPOINT_URL_S3": server.S3URL, "AWS_REGION": stacktest.Region, "AWS_EC2_METADATA_DISABLED": "true",
		"AWS_ACCESS_KEY_ID": "dummy", "AWS_SECRET_ACCESS_KEY": "dummy", "AWS_SESSION_TOKEN": "",
		"AWS_PROFILE": "", "AWS_CONFIG_FILE": os.DevNull, "AWS_SHARED_CREDENTIALS_FILE": os.DevNull, "AWS_IGNORE_CONFIGURED_ENDPOINT_URLS": "",
	} {
		t.Setenv(name, value)
	}
	g.bucket = bucket.Bucket{Client: server.Client, Name: local.BucketName}
	g.function = lambda.NewHandler(handler.API(stacktest.Load(t).Functions["ApiFunction"].Getenv))
	return g
}

func (g gateway) must(err error) {
	g.Helper()
	if err != nil {
		g.Fatal(err)
	}
}

func (g gateway) store(key string, content []byte) {
	g.Helper()
	g.must(g.bucket.Put(g.Context(), key, bucket.Content{Body: content, Type: bucket.Binary}))
}

// invoke returns the response with its body decoded.
func (g gateway) invoke(payload []byte) events.APIGatewayV2HTTPResponse {
	g.Helper()
	out, err := g.function.Invoke(g.Context(), payload)
	g.must(err)
	if len(out) > 6_000_000 {
		g.Errorf("Lambda would refuse a response of %d bytes", len(out))
	}
	var response events.APIGatewayV2HTTPResponse
	g.must(json.Unmarshal(out, &response))
	if response.IsBase64Encoded {
		body, err := base64.StdEncoding.DecodeString(response.Body)
		g.must(err)
		response.Body = string(body)
	}
	return response
}

func (g gateway) send(route, path string, change func(*events.APIGatewayV2HTTPRequest)) events.APIGatewayV2HTTPResponse {
	g.Helper()
	event := events.APIGatewayV2HTTPRequest{Version: "2.0", RouteKey: route, RawPath: path}
	event.RequestContext.HTTP.Method, _, _ = strings.Cut(route, " ")
	if change != nil {
		change(&event)
	}
	payload, err := json.Marshal(event)
	g.must(err)
	return g.invoke(payload)
}

func (g gateway) expect(got events.APIGatewayV2HTTPResponse, status int, words string) {
	g.Helper()
	if got.StatusCode != status || !strings.Contains(got.Body, words) || got.Headers["Content-Type"] != bucket.JSON {
		g.Errorf("got %d %v %.500s, want %d and %s", got.StatusCode, got.Headers, got.Body, status, words)
	}
}

const benchmarkRoute = " /v1/benchmarks/{task}/{benchmark}"

func TestAPISampleEvents(t *testing.T) {
	g := newGateway(t)
	samples := os.DirFS(filepath.Join(stacktest.Root(), "testdata", "samples"))
	for _, top := range []string{bucket.References, bucket.Predictions} {
		keys, err := fs.Glob(samples, top+"ocr/sample-hi/*")
		g.must(err)
		for _, key := range keys {
			content, err := fs.ReadFile(samples, key)
			g.must(err)
			g.store(key, content)
		}
	}
	g.must(g.server.Idle(t.Context()))

	wants := map[string]struct {
		status int
		words  string
	}{
		"api-score.json":           {200, `"value": 0.25,`},
		"api-benchmarks.json":      {200, `"benchmark": "sample-hi"`},
		"api-put-predictions.json": {202, `"key": "predictions/ocr/sample-hi/मेरा मॉडल+1.txt"`},
		"api-ulca.json":            {200, `"eval_score": 25`},
		"api-team-upload.json":     {200, `"If-None-Match": "*"`},
		"api-result.json":          {200, `"status": "complete"`},
		"api-compare.json":         {200, `"system": "system-b.txt"`},
	}
	files, err := filepath.Glob(filepath.Join(stacktest.Root(), "events", "api-*.json"))
	g.must(err)
	if len(files) != len(wants) {
		t.Fatalf("the events are %q; say here what each should get", files)
	}
	for _, file := range files {
		payload, err := os.ReadFile(file)
		g.must(err)
		want := wants[filepath.Base(file)]
		g.expect(g.invoke(payload), want.status, want.words)
	}
	g.must(g.server.Idle(t.Context()))
	g.expect(g.send("GET"+benchmarkRoute+"/results/{file}", "/v1/benchmarks/ocr/sample-hi/results/मेरा मॉडल+1.txt", nil), 200, `"status": "complete"`)
}

func TestAPIPathsAreNotDecodedAgain(t *testing.T) {
	g := newGateway(t)
	g.store("references/asr/b/ref.txt", []byte("a\n"))
	g.store("predictions/asr/b/a.txt", []byte("b\n"))
	g.must(g.server.Idle(t.Context()))
	for _, c := range []struct{ route, path string }{
		{"GET" + benchmarkRoute + "/results/{file}", "asr/b/results/%61.txt"},
		{"GET" + benchmarkRoute + "/results/{file}", "asr/b/results/a.txt?"},
		{"GET" + benchmarkRoute + "/results/{file}", "asr/b/results/a.txt#"},
		{"GET" + benchmarkRoute + "/results/{file}", "asr/b/results/100%"},
		// These were sent with %2F, which the gateway saw as part of one name.
		{"GET" + benchmarkRoute + "/results/{file}", "asr/b/results/../reports/a.txt"},
		{"GET" + benchmarkRoute + "/results/{file}", "asr/b/results/x/a.txt"},
		{"GET" + benchmarkRoute + "/leaderboard", "asr/b/results/leaderboard"},
		{"GET" + benchmarkRoute + "/leaderboard", "asr/b/reports/leaderboard"},
		{"POST" + benchmarkRoute + "/predictions/{file}/upload", "asr/b/predictions/../references/ref.txt/upload"},
		{"GET" + benchmarkRoute + "/results/{file}/{name}", "asr/b/reports/results/a.txt"},
		{"GET /v1/benchmarks", "asr/b/reports/a.txt"},
	} {
		g.expect(g.send(c.route, "/v1/benchmarks/"+c.path, nil), 400, `"code":"bad_key"`)
	}
	g.expect(g.send("GET /v1/teams/{team}/benchmarks/{task}/{benchmark}/results/{file}", "/v1/teams/red/benchmarks/asr/b/results/../blue/a.txt", nil), 400, `"code":"bad_key"`)
	g.expect(g.invoke([]byte(`{}`)), 400, `"code":"bad_key"`)
}

// The template's route keys differ from the handler's in the names of their variables.
func TestAPIServesEveryRouteOfTheTemplate(t *testing.T) {
	g := newGateway(t)
	names := strings.NewReplacer("{task}", "asr", "{benchmark}", "b", "{team}", "red", "{file}", "a", "{name}", "c")
	for _, route := range stacktest.Load(t).Functions["ApiFunction"].Routes {
		got := g.send(route.Method+" "+route.Path, names.Replace(route.Path), nil)
		if got.StatusCode >= 500 || strings.Contains(got.Body, `"code":"bad_key"`) {
			t.Errorf("%s %s: got %d %s", route.Method, route.Path, got.StatusCode, got.Body)
		}
	}
}

func TestAPIBodies(t *testing.T) {
	g := newGateway(t)
	score := func(body string, inBase64 bool) events.APIGatewayV2HTTPResponse {
		return g.send("POST /v1/score", "/v1/score", func(e *events.APIGatewayV2HTTPRequest) { e.Body, e.IsBase64Encoded = body, inBase64 })
	}
	predicting := func(text string) string {
		return `{"task":"ocr","metrics":["cer"],"references":["ab"],"predictions":["a` + text + `"]}`
	}
	encode := func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }
	g.expect(score(predicting(`\ufffd`), false), 200, `"value": 0.5,`)
	g.expect(score(encode(predicting("\ufffd")), true), 200, `"value": 0.5,`)
	g.expect(score("not base64", true), 400, `"code":"bad_request"`)
	for _, text := range []string{"\xe9", `\ud83d`} {
		g.expect(score(predicting(text), false), 400, `"code":"bad_encoding"`)
		g.expect(score(encode(predicting(text)), true), 400, `"code":"bad_encoding"`)
	}

	const utf16 = "\xff\xfea\x00\n\x00"
	put := g.send("PUT"+benchmarkRoute+"/predictions/{file}", "/v1/benchmarks/asr/b/predictions/a b.txt", func(e *events.APIGatewayV2HTTPRequest) {
		e.Body, e.IsBase64Encoded, e.Headers = encode(utf16), true, map[string]string{"content-type": bucket.Binary}
	})
	_, stored, err := g.bucket.Read(t.Context(), "predictions/asr/b/a b.txt")
	if err != nil || string(stored) != utf16 || put.Headers["Location"] != "/v1/benchmarks/asr/b/results/a%20b.txt" {
		t.Errorf("stored %q (%v), and answered %+v", stored, err, put)
	}
}

func TestAPIResponsesFitLambda(t *testing.T) {
	g := newGateway(t)
	g.store("references/asr/b/ref.txt", []byte("a\n"))
	g.store("predictions/asr/b/a.txt", []byte("b\n"))
	g.must(g.server.Idle(t.Context()))
	report, err := g.bucket.Head(t.Context(), "reports/asr/b/a.txt.html")
	g.must(err)
	// A control character is the worst case: it takes six bytes in JSON.
	for _, content := range []string{strings.Repeat("\x01", 990_000), strings.Repeat("\x01", 1_000_001), strings.Repeat("\x01", 4<<20), "\xff"} {
		g.must(g.bucket.Put(t.Context(), report.Key, bucket.Content{Body: []byte(content), Type: bucket.HTML, Metadata: report.Metadata}))
		if got := g.send("GET"+benchmarkRoute+"/reports/{file}", "/v1/benchmarks/asr/b/reports/a.txt", nil); got.Body != content {
			t.Errorf("a body of %d bytes came back as %d with %d", len(content), got.StatusCode, len(got.Body))
		}
	}
}

func TestAPISaysWhatItsEnvironmentLacks(t *testing.T) {
	_, err := lambda.NewHandler(handler.API(func(string) string { return "" })).Invoke(t.Context(), []byte(`{}`))
	if err == nil || !strings.Contains(err.Error(), "TULA_BUCKET") {
		t.Errorf("got %v", err)
	}
}
