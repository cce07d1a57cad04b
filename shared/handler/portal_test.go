package handler_test

import (
	"bytes"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aws/aws-lambda-go/events"
	"github.com/aws/aws-lambda-go/lambda"

	"github.com/tula-eval/tula/shared/handler"
	"github.com/tula-eval/tula/shared/internal/cloud/pipeline"
	"github.com/tula-eval/tula/shared/internal/cloud/service"
	"github.com/tula-eval/tula/shared/internal/cloud/stacktest"
)

func newPortal(t *testing.T) (g gateway, token string) {
	g = newGateway(t)
	g.function = lambda.NewHandler(handler.Portal(stacktest.Load(t).Functions["PortalFunction"].Getenv))
	const key = "references/asr/sample-hi/ref.jsonl"
	references, err := fs.ReadFile(os.DirFS(filepath.Join(stacktest.Root(), "testdata", "samples")), key)
	g.must(err)
	g.store(key, references)
	g.must(g.server.Idle(t.Context()))
	_, token, err = service.Service{Pipeline: &pipeline.Pipeline{Bucket: g.bucket}}.AddTeam(t.Context(), "red")
	g.must(err)
	return g, token
}

func TestPortalSampleEvents(t *testing.T) {
	g, token := newPortal(t)
	wants := map[string]string{
		"portal-page.json":            "Sign in",
		"portal-put-predictions.json": `"key": "predictions/asr/sample-hi/red/run-1.jsonl"`,
		"portal-submissions.json":     `"left": 19`,
	}
	for _, sample := range stacktest.Samples(t) {
		if sample.Function != "PortalFunction" {
			continue
		}
		got := g.invoke(bytes.ReplaceAll(sample.Payload(nil), []byte(stacktest.SampleToken), []byte(token)))
		if want := wants[sample.File]; want == "" || got.StatusCode/100 != 2 || !strings.Contains(got.Body, want) {
			t.Errorf("%s: got %d %.300s, want %q", sample.File, got.StatusCode, got.Body, want)
		}
	}
}

// The gateway carries cookies in fields of their own, and not among the headers.
func TestASessionPassesThroughTheGateway(t *testing.T) {
	g, token := newPortal(t)
	signedIn := g.send("POST", "/sign-in", func(e *events.APIGatewayV2HTTPRequest) {
		e.Body = "token=" + token
		e.Headers = map[string]string{"content-type": "application/x-www-form-urlencoded", "host": "task.example.org", "origin": "https://task.example.org"}
	})
	if signedIn.StatusCode != http.StatusSeeOther || len(signedIn.Cookies) != 1 || signedIn.Headers["Set-Cookie"] != "" {
		t.Fatalf("%+v", signedIn)
	}
	session, _, _ := strings.Cut(signedIn.Cookies[0], ";")
	front := g.send("GET", "/", func(e *events.APIGatewayV2HTTPRequest) { e.Cookies = []string{"other=1", session} })
	if !strings.Contains(front.Body, "/benchmarks/asr/sample-hi") {
		t.Errorf("%+v", front)
	}
}
