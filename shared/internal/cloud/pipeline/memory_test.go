package pipeline

import (
	"bytes"
	"cmp"
	"context"
	"crypto/md5"
	"fmt"
	"io"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
	"github.com/aws/smithy-go"
)

// memory is an S3 that never fails, and that counts its requests. Faults and
// races are for the simulation in package dispatch.
type memory struct {
	objects map[string]object
	keys    []string // sorted
	now     time.Time
	// requests is keyed by method, and also by method and top-level folder.
	requests   map[string]int
	counting   sync.Mutex // reads may come at the same time
	listedKeys int
	// before, if not nil, is called at the start of each request.
	before func(method, key string)
}

type object struct {
	body     []byte
	etag     string
	caching  string
	Modified time.Time         `json:"modified"`
	Metadata map[string]string `json:"metadata"`
}

func (m *memory) put(key string, o object) {
	o.etag, o.Modified = fmt.Sprintf(`"%x"`, md5.Sum(o.body)), cmp.Or(o.Modified, m.now)
	if i, found := slices.BinarySearch(m.keys, key); !found {
		m.keys = slices.Insert(m.keys, i, key)
	}
	m.objects[key] = o
}

func (m *memory) delete(key string) {
	delete(m.objects, key)
	m.keys = slices.DeleteFunc(m.keys, func(other string) bool { return other == key })
}

func (m *memory) count(method, key string) {
	if m.before != nil {
		m.before(method, key)
	}
	m.counting.Lock()
	defer m.counting.Unlock()
	m.requests["all"]++
	m.requests[method]++
	m.requests[method+" "+key[:strings.IndexByte(key, '/')]]++
}

func (m *memory) HeadObject(_ context.Context, in *s3.HeadObjectInput, _ ...func(*s3.Options)) (*s3.HeadObjectOutput, error) {
	m.count("HEAD", *in.Key)
	o, ok := m.objects[*in.Key]
	if !ok {
		return nil, &smithy.GenericAPIError{Code: "NotFound"}
	}
	return &s3.HeadObjectOutput{ETag: &o.etag, ContentLength: new(int64(len(o.body))), LastModified: &o.Modified, Metadata: o.Metadata}, nil
}

func (m *memory) GetObject(_ context.Context, in *s3.GetObjectInput, _ ...func(*s3.Options)) (*s3.GetObjectOutput, error) {
	m.count("GET", *in.Key)
	o, ok := m.objects[*in.Key]
	if !ok {
		return nil, &smithy.GenericAPIError{Code: "NoSuchKey"}
	}
	body := io.NopCloser(bytes.NewReader(o.body))
	return &s3.GetObjectOutput{ETag: &o.etag, ContentLength: new(int64(len(o.body))), LastModified: &o.Modified, Metadata: o.Metadata, Body: body}, nil
}

func (m *memory) PutObject(_ context.Context, in *s3.PutObjectInput, _ ...func(*s3.Options)) (*s3.PutObjectOutput, error) {
	m.count("PUT", *in.Key)
	if old, exists := m.objects[*in.Key]; in.IfMatch != nil && *in.IfMatch != old.etag || in.IfNoneMatch != nil && exists {
		return nil, &smithy.GenericAPIError{Code: "PreconditionFailed"}
	}
	body, err := io.ReadAll(in.Body)
	m.put(*in.Key, object{body: body, Metadata: in.Metadata, caching: aws.ToString(in.CacheControl)})
	return &s3.PutObjectOutput{}, err
}

func (m *memory) DeleteObject(_ context.Context, in *s3.DeleteObjectInput, _ ...func(*s3.Options)) (*s3.DeleteObjectOutput, error) {
	m.count("DELETE", *in.Key)
	m.delete(*in.Key)
	return &s3.DeleteObjectOutput{}, nil
}

// ListObjectsV2 returns a folder again if the listing starts after its bare prefix,
// as some servers do.
func (m *memory) ListObjectsV2(_ context.Context, in *s3.ListObjectsV2Input, _ ...func(*s3.Options)) (*s3.ListObjectsV2Output, error) {
	m.count("LIST", *in.Prefix)
	out := &s3.ListObjectsV2Output{EncodingType: types.EncodingTypeUrl}
	after := cmp.Or(aws.ToString(in.ContinuationToken), aws.ToString(in.StartAfter))
	for room := cmp.Or(aws.ToInt32(in.MaxKeys), 1000); ; room-- {
		i, _ := slices.BinarySearch(m.keys, max(after+"\x00", *in.Prefix))
		if i == len(m.keys) || !strings.HasPrefix(m.keys[i], *in.Prefix) {
			return out, nil
		}
		if room == 0 {
			out.IsTruncated, out.NextContinuationToken = new(true), &after
			return out, nil
		}
		m.listedKeys++
		after = m.keys[i]
		if folder, _, nested := strings.Cut(after[len(*in.Prefix):], "/"); nested && in.Delimiter != nil {
			out.CommonPrefixes = append(out.CommonPrefixes, types.CommonPrefix{Prefix: new(url.QueryEscape(*in.Prefix + folder + "/"))})
			after = *in.Prefix + folder + "/\xff"
			continue
		}
		o := m.objects[after]
		out.Contents = append(out.Contents, types.Object{Key: new(url.QueryEscape(after)), ETag: &o.etag, Size: new(int64(len(o.body))), LastModified: &o.Modified})
	}
}
