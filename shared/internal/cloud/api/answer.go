package api

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/danielgtaylor/huma/v2"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/cloud/transient"
)

// LinkLifetime is how long a presigned URL can be used to start a transfer.
const LinkLifetime = 5 * time.Minute

// answer is a response whose body, on success, is a T. It holds bytes, so that a
// client gets exactly those that the bucket stores and the command prints.
type answer[T any] struct {
	Status       int
	Type         string `header:"Content-Type" hidden:"true"`
	Location     string `header:"Location" hidden:"true"`
	RetryAfter   string `header:"Retry-After" hidden:"true"`
	CacheControl string `header:"Cache-Control" hidden:"true"`
	Body         []byte
}

// page is a body of HTML.
type page string

// waiting is the body of a 202 that has nothing to show yet.
type waiting struct {
	Status string `json:"status" enum:"waiting"`
}

func ready[T any](body []byte) *answer[T] {
	return &answer[T]{Status: http.StatusOK, Type: bucket.JSON, Body: body}
}

func readyPage(html []byte) *answer[page] {
	return &answer[page]{Status: http.StatusOK, Type: bucket.HTML, Body: html}
}

func encode[T any](value any) (*answer[T], error) {
	var body bytes.Buffer
	encoder := json.NewEncoder(&body)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false) // so that a URL can be copied unchanged
	err := encoder.Encode(value)
	return ready[T](body.Bytes()), err
}

func wait[T any]() *answer[T] { return ready[T]([]byte(`{"status": "waiting"}` + "\n")).unfinished() }

// unfinished tells the client to ask again.
func (a *answer[T]) unfinished() *answer[T] {
	a.Status, a.RetryAfter = http.StatusAccepted, "1"
	return a
}

// orLink sends the client to S3 for a copy of key that is too large for Lambda.
func (a *answer[T]) orLink(ctx context.Context, s *server, key string) (*answer[T], error) {
	if len(a.Body) <= maxBody {
		return a, nil
	}
	link, err := s.presigner.PresignGetObject(ctx, &s3.GetObjectInput{Bucket: &s.Bucket.Name, Key: &key}, s3.WithPresignExpires(LinkLifetime))
	if err != nil {
		return nil, transient.Of("s3:PresignGetObject", err)
	}
	out, err := encodeLink[T](downloadLink{link.URL, int(LinkLifetime.Seconds())})
	out.Status, out.Location = http.StatusSeeOther, link.URL
	return out, err
}

// downloadLink is the body of a 303. A client that follows the redirect sends its
// own signature along, which S3 refuses. So it can read the URL here instead.
type downloadLink struct {
	URL       string `json:"url" doc:"GET this with no signature of your own"`
	ExpiresIn int    `json:"expires_in" doc:"Seconds in which the download must start"`
}

// encodeLink encodes a body with a presigned URL, which no cache may keep.
func encodeLink[T any](value any) (*answer[T], error) {
	out, err := encode[T](value)
	out.CacheControl = "no-store"
	return out, err
}

func header(description string) *huma.Param {
	return &huma.Param{Description: description, Schema: &huma.Schema{Type: huma.TypeString}}
}
