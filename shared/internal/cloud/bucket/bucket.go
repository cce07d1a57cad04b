// Package bucket knows where things are in Tula's bucket, and makes the S3 calls.
// Package pipeline decides what to do when a key changes.
package bucket

import (
	"bytes"
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go"

	"github.com/tula-eval/tula/shared/internal/cloud/transient"
)

// ErrMissing means that a key holds no object.
var ErrMissing = errors.New("no such object")

// ErrMoved means that an object is no longer the one that the caller saw, and
// that the caller should look again.
var ErrMoved = errors.New("the object has changed")

// ErrExists means that [Bucket.Create] found an object at its key.
var ErrExists = errors.New("the object exists already")

// The content types of what Tula stores.
const (
	JSON   = "application/json"
	HTML   = "text/html; charset=utf-8"
	CSV    = "text/csv; charset=utf-8"
	Binary = "application/octet-stream"
)

// CacheControl is stored with every page, table and JSON document. Each is
// replaced under the same key, so a browser must check before it reuses its copy.
const CacheControl = "no-cache"

// Client is the part of S3 that Tula uses.
type Client interface {
	HeadObject(context.Context, *s3.HeadObjectInput, ...func(*s3.Options)) (*s3.HeadObjectOutput, error)
	GetObject(context.Context, *s3.GetObjectInput, ...func(*s3.Options)) (*s3.GetObjectOutput, error)
	PutObject(context.Context, *s3.PutObjectInput, ...func(*s3.Options)) (*s3.PutObjectOutput, error)
	DeleteObject(context.Context, *s3.DeleteObjectInput, ...func(*s3.Options)) (*s3.DeleteObjectOutput, error)
	s3.ListObjectsV2APIClient
}

// NewClient makes an S3 client. Given an endpoint, it addresses the bucket by
// path and leaves out the optional checksums, which stand-ins for S3 get wrong.
func NewClient(config aws.Config) *s3.Client {
	return s3.NewFromConfig(config, func(o *s3.Options) {
		o.DisableLogOutputChecksumValidationSkipped = true
		if o.BaseEndpoint != nil {
			o.UsePathStyle = true
			o.RequestChecksumCalculation = aws.RequestChecksumCalculationWhenRequired
			o.ResponseChecksumValidation = aws.ResponseChecksumValidationWhenRequired
		}
	})
}

// Bucket is one S3 bucket.
type Bucket struct {
	Client Client
	Name   string
}

// Object describes what a key held when it was looked at.
type Object struct {
	Key  string
	ETag string // empty if the key held nothing
	Size int64
	// LastModified is in UTC and in whole seconds, as S3 keeps it.
	LastModified time.Time
	Metadata     map[string]string // nil in a listing
}

// Exists reports whether the key held an object.
func (o Object) Exists() bool { return o.ETag != "" }

// Version is the ETag without the quotes that some answers have around it.
func (o Object) Version() string { return strings.Trim(o.ETag, `"`) }

// Name is the last step of the key.
func (o Object) Name() string { return o.Key[strings.LastIndexByte(o.Key, '/')+1:] }

// wholeSeconds drops the fraction that some servers give in a listing, so that a
// listing and a HEAD request agree.
func wholeSeconds(t *time.Time) time.Time { return aws.ToTime(t).UTC().Truncate(time.Second) }

// Content is an object to write.
type Content struct {
	Body     []byte
	Type     string
	Metadata map[string]string
}

// Head describes a key. One that holds nothing is no error.
func (b Bucket) Head(ctx context.Context, key string) (Object, error) {
	out, err := b.Client.HeadObject(ctx, &s3.HeadObjectInput{Bucket: &b.Name, Key: &key})
	if hasCode(err, "NotFound", "NoSuchKey") {
		return Object{Key: key}, nil
	}
	if err != nil {
		return Object{}, transient.Of("s3:HeadObject", err)
	}
	return Object{key, aws.ToString(out.ETag), aws.ToInt64(out.ContentLength), wholeSeconds(out.LastModified), out.Metadata}, nil
}

// Open starts to download a key, or returns [ErrMissing].
func (b Bucket) Open(ctx context.Context, key string) (Object, io.ReadCloser, error) {
	out, err := b.Client.GetObject(ctx, &s3.GetObjectInput{Bucket: &b.Name, Key: &key})
	if hasCode(err, "NoSuchKey") {
		return Object{Key: key}, nil, ErrMissing
	}
	if err != nil {
		return Object{}, nil, transient.Of("s3:GetObject", err)
	}
	return Object{key, aws.ToString(out.ETag), aws.ToInt64(out.ContentLength), wholeSeconds(out.LastModified), out.Metadata}, out.Body, nil
}

// OpenSame starts to download the very object that was seen, or returns [ErrMoved].
func (b Bucket) OpenSame(ctx context.Context, seen Object) (io.ReadCloser, error) {
	now, body, err := b.Open(ctx, seen.Key)
	if errors.Is(err, ErrMissing) {
		return nil, ErrMoved
	}
	if err == nil && now.ETag != seen.ETag {
		body.Close()
		return nil, ErrMoved
	}
	return body, err
}

// Read downloads a key whole, or returns [ErrMissing].
func (b Bucket) Read(ctx context.Context, key string) (Object, []byte, error) {
	object, body, err := b.Open(ctx, key)
	if err != nil {
		return object, nil, err
	}
	defer body.Close()
	data, err := io.ReadAll(body)
	return object, data, transient.Of("s3:GetObject", err)
}

// ReadSame downloads the very object that was seen, or returns [ErrMoved].
func (b Bucket) ReadSame(ctx context.Context, seen Object) ([]byte, error) {
	body, err := b.OpenSame(ctx, seen)
	if err != nil {
		return nil, err
	}
	defer body.Close()
	data, err := io.ReadAll(body)
	return data, transient.Of("s3:GetObject", err)
}

// Put writes a key, whatever it holds.
func (b Bucket) Put(ctx context.Context, key string, c Content) error {
	_, err := b.Client.PutObject(ctx, b.putInput(key, c))
	return transient.Of("s3:PutObject", err)
}

// Replace writes a key only if it still holds what was seen there, which may be
// nothing. Otherwise it returns [ErrMoved].
func (b Bucket) Replace(ctx context.Context, seen Object, c Content) error {
	in := b.putInput(seen.Key, c)
	if seen.Exists() {
		in.IfMatch = &seen.ETag
	} else {
		in.IfNoneMatch = aws.String("*")
	}
	_, err := b.Client.PutObject(ctx, in)
	// S3 answers 412 to a lost write, 409 to a race, and 404 if the object is gone.
	if hasCode(err, "PreconditionFailed", "ConditionalRequestConflict", "NoSuchKey") {
		return ErrMoved
	}
	return transient.Of("s3:PutObject", err)
}

// Create writes a key only if it holds nothing. Otherwise it returns [ErrExists].
// That includes a key that another request is writing at the same moment.
func (b Bucket) Create(ctx context.Context, key string, c Content) error {
	err := b.Replace(ctx, Object{Key: key}, c)
	if errors.Is(err, ErrMoved) {
		return ErrExists
	}
	return err
}

func (b Bucket) putInput(key string, c Content) *s3.PutObjectInput {
	in := &s3.PutObjectInput{Bucket: &b.Name, Key: &key, Body: bytes.NewReader(c.Body), ContentType: &c.Type, Metadata: c.Metadata}
	if c.Type != Binary {
		in.CacheControl = aws.String(CacheControl)
	}
	return in
}

// Delete removes those of the objects that existed when they were seen. Leaving
// the others alone keeps a versioned bucket free of idle delete markers.
func (b Bucket) Delete(ctx context.Context, seen ...Object) error {
	for _, object := range seen {
		if !object.Exists() {
			continue
		}
		if _, err := b.Client.DeleteObject(ctx, &s3.DeleteObjectInput{Bucket: &b.Name, Key: &object.Key}); err != nil {
			return transient.Of("s3:DeleteObject", err)
		}
	}
	return nil
}

// Unreadable reports whether a read failed because the object is archived, or is
// encrypted with a key that the caller may not use.
func Unreadable(err error) bool { return hasCode(err, "InvalidObjectState", "AccessDenied") }

func hasCode(err error, codes ...string) bool {
	answer, ok := errors.AsType[smithy.APIError](err)
	return ok && slices.Contains(codes, answer.ErrorCode())
}
