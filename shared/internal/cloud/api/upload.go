package api

import (
	"context"
	"net/http"

	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/cloud/service"
	"github.com/tula-eval/tula/shared/internal/cloud/transient"
)

type fileUpload struct {
	FilePath
	RawBody []byte
}

type partUpload struct {
	PartFilePath
	RawBody []byte
}

func (u fileUpload) content() []byte { return u.RawBody }
func (u partUpload) content() []byte { return u.RawBody }

// receipt says where an upload goes.
type receipt struct {
	Key    string `json:"key" doc:"The file's key in the bucket"`
	Result string `json:"result,omitempty" doc:"For predictions, the path of their result"`
}

// uploadLink is a presigned request for one key.
type uploadLink struct {
	Method    string            `json:"method" enum:"PUT"`
	URL       string            `json:"url" doc:"Send the file here as it is, with no signature of your own"`
	Headers   map[string]string `json:"headers,omitempty" doc:"Headers that the signature covers. Send them with the file"`
	ExpiresIn int               `json:"expires_in" doc:"Seconds in which the upload must start"`
	Key       string            `json:"key" doc:"The file's key in the bucket"`
	Result    string            `json:"result,omitempty" doc:"For predictions, the path of their result"`
}

func (s *server) putReferences(ctx context.Context, file referenceFile, body []byte) (*answer[receipt], error) {
	if err := s.PutReferences(ctx, file.Benchmark, service.File{Name: file.path, Data: body}); err != nil {
		return nil, err
	}
	out, err := encode[receipt](receipt{Key: file.key()})
	out.Status = http.StatusCreated
	return out, err
}

func (s *server) putPredictions(ctx context.Context, file bucket.Submission, body []byte) (*answer[receipt], error) {
	if err := s.PutPredictions(ctx, file, body); err != nil {
		return nil, err
	}
	return accepted(file)
}

func accepted(file bucket.Submission) (*answer[receipt], error) {
	out, err := encode[receipt](receipt{file.PredictionsKey(), resultPath(file)})
	out.Status, out.Location = http.StatusAccepted, resultPath(file)
	return out, err
}

func (s *server) presignReferences(ctx context.Context, file referenceFile) (*answer[uploadLink], error) {
	return s.presign(ctx, uploadLink{Key: file.key()})
}

func (s *server) presignPredictions(ctx context.Context, file bucket.Submission) (*answer[uploadLink], error) {
	return s.presign(ctx, uploadLink{Key: file.PredictionsKey(), Result: resultPath(file)})
}

const ifNoneMatch = "If-None-Match"

// presign signs a PUT of the link's key, and fills in the rest of the link.
func (s *server) presign(ctx context.Context, link uploadLink) (*answer[uploadLink], error) {
	put := &s3.PutObjectInput{Bucket: &s.Bucket.Name, Key: &link.Key}
	if condition, ok := link.Headers[ifNoneMatch]; ok {
		put.IfNoneMatch = &condition
	}
	signed, err := s.presigner.PresignPutObject(ctx, put, s3.WithPresignExpires(LinkLifetime))
	if err != nil {
		return nil, transient.Of("s3:PresignPutObject", err)
	}
	link.Method, link.URL, link.ExpiresIn = signed.Method, signed.URL, int(LinkLifetime.Seconds())
	return encodeLink[uploadLink](link)
}
