package api

import (
	"bytes"
	"io"
	"mime"
	"net/http"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/problem"
)

// jsonInput leaves a body to its handler, which decodes it strictly.
type jsonInput struct {
	RawBody []byte `contentType:"application/json"`
}

// checkBody reads a body before huma does. huma would accept any Content-Type for
// a file, answer 500 to a broken upload, and not mention the route for large files.
func checkBody(ctx huma.Context, next func(huma.Context)) {
	if operation := ctx.Operation(); operation.RequestBody != nil {
		r, w := humago.Unwrap(ctx)
		body, refused := readBody(r, operation)
		if refused != nil {
			refused.write(w)
			return
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
	}
	next(ctx)
}

func readBody(r *http.Request, operation *huma.Operation) ([]byte, *refusal) {
	switch {
	case operation.RequestBody.Content[bucket.Binary] != nil:
		return readFile(r)
	case operation.Path == "/v1/ulca":
		return readJSON(r, splitULCAMessage)
	}
	return readJSON(r, useUpload)
}

// readFile requires the one Content-Type whose bytes API Gateway does not change.
func readFile(r *http.Request) ([]byte, *refusal) {
	if mediaType(r) != bucket.Binary {
		return nil, refuse(http.StatusUnsupportedMediaType, problem.BadRequest, "send the file itself as the body, with Content-Type: %s", bucket.Binary)
	}
	return readAll(r, "POST to this path with /upload added, and PUT the file to the URL that you get")
}

func readJSON(r *http.Request, cure string) ([]byte, *refusal) {
	if r.Header.Get("Content-Type") != "" && mediaType(r) != bucket.JSON {
		return nil, refuse(http.StatusUnsupportedMediaType, problem.BadRequest, "send the body with Content-Type: %s", bucket.JSON)
	}
	r.Header.Set("Content-Type", bucket.JSON) // huma would misread a "+" in a parameter
	body, refused := readAll(r, cure)
	if refused != nil {
		return nil, refused
	}
	body = bytes.TrimPrefix(body, []byte("\ufeff")) // a byte order mark
	return body, checkJSON(body)
}

func mediaType(r *http.Request) string {
	name, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
	return name
}

func readAll(r *http.Request, cure string) ([]byte, *refusal) {
	tooLarge := func() *refusal {
		return refuse(http.StatusRequestEntityTooLarge, problem.TooLarge, "the body is over %d MiB; %s", maxBody>>20, cure)
	}
	if r.ContentLength > maxBody {
		return nil, tooLarge()
	}
	body, err := io.ReadAll(io.LimitReader(r.Body, maxBody+1))
	switch {
	case err != nil:
		return nil, refuse(http.StatusBadRequest, problem.BadRequest, "the body did not arrive whole; send it again")
	case len(body) > maxBody:
		return nil, tooLarge()
	case len(body) == 0:
		return nil, refuse(http.StatusBadRequest, problem.BadRequest, "the body is empty; with curl, send a file as --data-binary @FILE")
	}
	return body, nil
}
