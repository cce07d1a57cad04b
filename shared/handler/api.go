package handler

import (
	"bytes"
	"context"
	"encoding/base64"
	"io"
	"net/http"
	"net/url"
	"strings"
	"unicode/utf8"

	"github.com/aws/aws-lambda-go/events"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/tula-eval/tula/shared/internal/cloud/api"
	"github.com/tula-eval/tula/shared/internal/cloud/portal"
	"github.com/tula-eval/tula/shared/internal/problem"
)

// API answers the requests of an API Gateway HTTP API, in payload format 2.0.
func API(getenv func(string) string) any {
	f, client, err := connect(getenv)
	if err != nil {
		return failing(err)
	}
	routes := api.New(api.Config{Pipeline: f.Pipeline, Presigner: s3.NewPresignClient(client)})
	serve := behindGateway(routes)
	return func(ctx context.Context, event events.APIGatewayV2HTTPRequest) (events.APIGatewayV2HTTPResponse, error) {
		// The gateway may have routed "b%2Freports" as one name, which is two in the
		// decoded path. So the API must serve only the route that the gateway authorised.
		return serve(api.WithRoute(ctx, event.RouteKey), event)
	}
}

// Portal answers teams that have a token, and visitors, behind an HTTP API that authorises nobody.
func Portal(getenv func(string) string) any {
	f, client, err := connect(getenv)
	if err != nil {
		return failing(err)
	}
	return behindGateway(portal.New(api.Config{Pipeline: f.Pipeline, Presigner: s3.NewPresignClient(client)}))
}

func behindGateway(handler http.Handler) func(context.Context, events.APIGatewayV2HTTPRequest) (events.APIGatewayV2HTTPResponse, error) {
	return func(ctx context.Context, event events.APIGatewayV2HTTPRequest) (events.APIGatewayV2HTTPResponse, error) {
		w := &apiResponse{header: http.Header{}, status: http.StatusOK}
		if r, cause := apiRequest(ctx, event); cause != nil {
			api.Refuse(w, cause)
		} else {
			handler.ServeHTTP(w, r)
		}
		return w.event(), nil
	}
}

func apiRequest(ctx context.Context, event events.APIGatewayV2HTTPRequest) (*http.Request, *problem.Error) {
	body, cause := apiBody(event)
	if cause != nil {
		return nil, cause
	}
	r := &http.Request{
		Method: event.RequestContext.HTTP.Method,
		// The gateway has decoded the path. Parsing it would do so a second time.
		URL:           &url.URL{Path: event.RawPath, RawQuery: event.RawQueryString},
		Header:        http.Header{},
		Body:          io.NopCloser(bytes.NewReader(body)),
		ContentLength: int64(len(body)),
	}
	for name, value := range event.Headers {
		r.Header.Set(name, value)
	}
	for _, cookie := range event.Cookies {
		r.Header.Add("Cookie", cookie)
	}
	r.Host = r.Header.Get("Host")
	return r.WithContext(ctx), nil
}

func apiBody(event events.APIGatewayV2HTTPRequest) ([]byte, *problem.Error) {
	if event.IsBase64Encoded {
		body, err := base64.StdEncoding.DecodeString(event.Body)
		if err != nil {
			return nil, problem.Errorf(problem.BadRequest, "the event says that its body is in base64, and it is not; encode it, or set isBase64Encoded to false")
		}
		return body, nil
	}
	// A text body has passed through a JSON event, which turns bytes that are not
	// UTF-8 into U+FFFD. A U+FFFD that the client meant looks the same, so both are refused.
	if at := strings.IndexRune(event.Body, utf8.RuneError); at >= 0 {
		return nil, problem.Errorf(problem.BadEncoding,
			`byte %d of the body is not UTF-8, or starts a U+FFFD; send JSON in UTF-8 with U+FFFD written as \ufffd, and a file as application/octet-stream`, at)
	}
	return []byte(event.Body), nil
}

// apiResponse collects a response for the gateway.
type apiResponse struct {
	bytes.Buffer
	header http.Header
	status int
}

func (w *apiResponse) Header() http.Header { return w.header }

func (w *apiResponse) WriteHeader(status int) { w.status = status }

// maxTextBody is the largest body that fits Lambda's 6 MB as a JSON string, in
// which a byte can take six. A larger one goes in base64, which adds a third.
const maxTextBody = 1_000_000

func (w *apiResponse) event() events.APIGatewayV2HTTPResponse {
	out := events.APIGatewayV2HTTPResponse{StatusCode: w.status, Headers: map[string]string{}, Cookies: w.header.Values("Set-Cookie")}
	w.header.Del("Set-Cookie")
	for name, values := range w.header {
		out.Headers[name] = strings.Join(values, ", ")
	}
	if w.Len() <= maxTextBody && utf8.Valid(w.Bytes()) {
		out.Body = w.String()
	} else {
		out.Body, out.IsBase64Encoded = base64.StdEncoding.EncodeToString(w.Bytes()), true
	}
	return out
}
