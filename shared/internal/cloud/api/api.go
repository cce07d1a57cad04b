// Package api is Tula's HTTP API, as one handler. Package handler puts it
// behind API Gateway, and package local behind `tula serve`.
//
// It does not check who calls it. IAM does that, from the method and the path alone,
// or for [ForPortal] package portal does.
// So only the path decides which keys a request touches: each name in it becomes one
// step of a key, and no path is cleaned or redirected to another.
//
// Package service does the work. This package turns it into routes and statuses.
package api

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"runtime/debug"
	"strings"
	"time"

	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/tula-eval/tula/shared/internal/cloud/pipeline"
	"github.com/tula-eval/tula/shared/internal/cloud/service"
	"github.com/tula-eval/tula/shared/internal/problem"
)

const (
	// maxBody limits the body of a request and of a response. Even in base64, such
	// a body fits in Lambda's 6 MB.
	maxBody = 4 << 20
	// timeLimit leaves time to answer within API Gateway's 30 seconds.
	timeLimit = 25 * time.Second
)

// Config is what the API works with.
type Config struct {
	// Pipeline gives the bucket and the log. Its queues are not used.
	Pipeline  *pipeline.Pipeline
	Presigner Presigner
}

// Presigner makes a URL by which a caller without credentials can transfer one object.
type Presigner interface {
	PresignGetObject(context.Context, *s3.GetObjectInput, ...func(*s3.PresignOptions)) (*v4.PresignedHTTPRequest, error)
	PresignPutObject(context.Context, *s3.PutObjectInput, ...func(*s3.PresignOptions)) (*v4.PresignedHTTPRequest, error)
}

type server struct {
	service.Service
	presigner Presigner
	mux       *http.ServeMux
	api       huma.API
}

// New returns the handler of every route.
func New(config Config) http.Handler {
	s := newServer(config)
	s.api.UseMiddleware(checkBody)
	s.addRoutes()
	correctSchemas(s.api.OpenAPI().Components.Schemas)
	return s
}

func newServer(config Config) *server {
	s := &server{Service: service.Service{Pipeline: config.Pipeline}, presigner: config.Presigner, mux: http.NewServeMux()}
	s.api = humago.New(s.mux, humaConfig())
	return s
}

type routeKey struct{}

// WithRoute records the route that a gateway authorised, such as "GET /v1/metrics".
// A request with this context is refused if its path leads to any other route.
func WithRoute(ctx context.Context, route string) context.Context {
	return context.WithValue(ctx, routeKey{}, route)
}

func (s *server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(r.Context(), timeLimit)
	defer cancel()
	defer s.recoverPanic(ctx, w)
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Cache-Control", "no-cache")
	if refused := cmp.Or(s.checkRoute(w, r), checkQuery(r.URL)); refused != nil {
		refused.write(w)
		return
	}
	s.mux.ServeHTTP(w, r.WithContext(ctx))
}

// checkRoute refuses what the router would redirect or answer in plain text.
func (s *server) checkRoute(w http.ResponseWriter, r *http.Request) *refusal {
	if p := r.URL.Path; !strings.HasPrefix(p, "/") || path.Clean(p) != p {
		return refuse(http.StatusBadRequest, problem.BadKey, `the path has a step that is empty, "." or ".."; give each step a name`)
	}
	_, route := s.mux.Handler(r)
	if authorised, ok := r.Context().Value(routeKey{}).(string); ok && !sameRoute(authorised, route) {
		return refuse(http.StatusBadRequest, problem.BadKey, `the path does not fit the route %q; a name may not hold "/", even as %%2F, so write a team's file as team/file`, authorised)
	}
	if route != "" {
		return nil
	}
	if allowed := s.methodsFor(r); allowed != "" {
		w.Header().Set("Allow", allowed)
		return refuse(http.StatusMethodNotAllowed, problem.BadRequest, "this path takes %s, not %s", allowed, r.Method)
	}
	return refuse(http.StatusNotFound, problem.NotFound, "there is no route at %q; GET /v1/openapi.json lists them", r.URL.Path)
}

var pathVariable = regexp.MustCompile(`\{\w+\}`)

// sameRoute ignores the names of path variables. API Gateway allows only one name
// at each place, so template.yaml has results/{file}/{name} for results/{team}/{file}.
func sameRoute(a, b string) bool {
	return pathVariable.ReplaceAllString(a, "{}") == pathVariable.ReplaceAllString(b, "{}")
}

func (s *server) methodsFor(r *http.Request) string {
	var allowed []string
	for _, method := range []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodDelete} {
		if _, route := s.mux.Handler(&http.Request{Method: method, URL: r.URL}); route != "" {
			allowed = append(allowed, method)
		}
	}
	return strings.Join(allowed, ", ")
}

// checkQuery refuses what huma would ignore in silence.
func checkQuery(target *url.URL) *refusal {
	query, err := url.ParseQuery(target.RawQuery)
	if err != nil {
		return refuse(http.StatusBadRequest, problem.BadRequest, "the query cannot be read: %v; percent-encode each name in it", err)
	}
	for name, values := range query {
		if isList := name == "system" && strings.HasSuffix(target.Path, "/compare"); len(values) > 1 && !isList {
			return refuse(http.StatusBadRequest, problem.BadRequest, "the query has %.100q more than once; give it once", name)
		}
	}
	return nil
}

// recoverPanic answers 500 after a panic. Its value may hold a user's text, so only its type is logged.
func (s *server) recoverPanic(ctx context.Context, w http.ResponseWriter) {
	if value := recover(); value != nil {
		s.Log.ErrorContext(ctx, "a request panicked", "type", fmt.Sprintf("%T", value), "stack", string(debug.Stack()))
		internalError().write(w)
	}
}
