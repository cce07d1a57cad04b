package dispatch_test

import (
	"bytes"
	"cmp"
	"context"
	"crypto/md5"
	"errors"
	"fmt"
	"io"
	"net/url"
	"slices"
	"strings"
	"testing/iotest"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	s3types "github.com/aws/aws-sdk-go-v2/service/s3/types"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
	sqstypes "github.com/aws/aws-sdk-go-v2/service/sqs/types"
	"github.com/aws/smithy-go"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/cloud/stacktest"
	"github.com/tula-eval/tula/shared/internal/settings"
)

type object struct {
	body        []byte
	etag        string
	contentType string
	caching     string
	metadata    map[string]string
	modified    time.Time
	readAt      int // when its writer began to read the inputs; 0 if these bytes were here before
}

func (w *world) write(key string, o object) {
	if o.etag == "" {
		o.etag = fmt.Sprintf(`"%x"`, md5.Sum(o.body))
	}
	o.modified = w.now
	w.objects[key] = o
	w.watchTeams(key)
	w.watchBlind(key)
	w.changed(key, false)
}

// upload and remove are what a user does.
func (w *world) upload(key, text string) { w.write(key, object{body: []byte(text)}) }

func (w *world) remove(key string) {
	delete(w.objects, key)
	w.watchTeams(key)
	w.watchBlind(key)
	w.changed(key, true)
}

func (w *world) keys(prefix string) (keys []string) {
	for key := range w.objects {
		if strings.HasPrefix(key, prefix) {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return keys
}

func answer(code string) error { return &smithy.GenericAPIError{Code: code} }

// call waits for its turn and then does what was asked, or fails: with a 500 or
// a 503 before it takes effect, or with a lost answer after.
func call[T any](ctx context.Context, in *invocation, do func() (*T, error)) (*T, error) {
	if !in.killed {
		in.paused <- false
		<-in.resume
	}
	switch {
	case in.killed:
		return nil, errors.New("this process is dead")
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case in.chance(in.chaos.fault):
		return nil, answer([]string{"InternalError", "SlowDown"}[in.rng.IntN(2)])
	}
	in.counts["calls"]++
	out, err := do()
	if in.chance(in.chaos.fault / 2) {
		return nil, answer("InternalError")
	}
	return out, err
}

func (in *invocation) HeadObject(ctx context.Context, r *s3.HeadObjectInput, _ ...func(*s3.Options)) (*s3.HeadObjectOutput, error) {
	return call(ctx, in, func() (*s3.HeadObjectOutput, error) {
		if strings.HasPrefix(*r.Key, bucket.Scores) {
			in.clock++
			in.readAt = in.clock
		}
		o, ok := in.objects[*r.Key]
		if !ok {
			return nil, answer("NotFound")
		}
		return &s3.HeadObjectOutput{ETag: &o.etag, ContentLength: new(int64(len(o.body))), LastModified: &o.modified, Metadata: o.metadata}, nil
	})
}

func (in *invocation) GetObject(ctx context.Context, r *s3.GetObjectInput, _ ...func(*s3.Options)) (*s3.GetObjectOutput, error) {
	return call(ctx, in, func() (*s3.GetObjectOutput, error) {
		in.counts["get "+strings.Split(*r.Key, "/")[0]]++
		o, ok := in.objects[*r.Key]
		if !ok {
			return nil, answer("NoSuchKey")
		}
		if strings.HasPrefix(*r.Key, bucket.Work+"vectors/") {
			in.counts["found vectors"]++
		}
		if b, name, _ := bucket.Cut(bucket.References, *r.Key); name == "benchmark.json" {
			in.rules, o = in.settings(b), *cmp.Or(in.chaos.staleSettings, &o)
		}
		var body io.Reader = bytes.NewReader(o.body)
		if in.chance(in.chaos.fault) { // the connection drops half way
			body = io.MultiReader(bytes.NewReader(o.body[:len(o.body)/2]), iotest.ErrReader(io.ErrUnexpectedEOF))
		}
		return &s3.GetObjectOutput{ETag: &o.etag, ContentLength: new(int64(len(o.body))), LastModified: &o.modified, Metadata: o.metadata, Body: io.NopCloser(body)}, nil
	})
}

func (in *invocation) PutObject(ctx context.Context, r *s3.PutObjectInput, _ ...func(*s3.Options)) (*s3.PutObjectOutput, error) {
	// A race is won or lost between a read and the conditional write that depends on it.
	if (r.IfMatch != nil || r.IfNoneMatch != nil) && in.chance(3*in.chaos.stall) {
		in.speed = stalled
	}
	return call(ctx, in, func() (*s3.PutObjectOutput, error) {
		old, exists := in.objects[*r.Key]
		conditional := in.chaos.ignoreConditions != strings.SplitAfter(*r.Key, "/")[0] && (r.IfMatch != nil || r.IfNoneMatch != nil)
		switch {
		case !conditional:
		case in.chance(in.chaos.fault):
			return nil, answer("ConditionalRequestConflict")
		case r.IfMatch != nil && !exists:
			return nil, answer("NoSuchKey")
		case r.IfMatch != nil && *r.IfMatch != old.etag, r.IfNoneMatch != nil && exists:
			in.counts["lost writes"]++
			return nil, answer("PreconditionFailed")
		}
		body, err := io.ReadAll(r.Body)
		in.counts["put "+strings.Split(*r.Key, "/")[0]]++
		o := object{body: body, contentType: *r.ContentType, caching: aws.ToString(r.CacheControl), metadata: r.Metadata}
		if strings.HasPrefix(*r.Key, bucket.Scores) {
			o.readAt = in.watchResult(*r.Key, old, o)
		}
		in.write(*r.Key, o)
		if conditional && (in.chaos.loseAnswer || in.chance(in.chaos.fault)) { // the SDK's own retry meets its first try
			in.chaos.loseAnswer = false
			return nil, answer("PreconditionFailed")
		}
		return &s3.PutObjectOutput{}, err
	})
}

// watchResult notes a result that goes back to older inputs, even for a moment.
// It excuses one that replaces bytes which the key has held before: their ETag
// is the old one, so S3 cannot tell, and only the second look mends that.
func (in *invocation) watchResult(key string, old, next object) (readAt int) {
	if in.readAt < old.readAt && old.metadata["inputs"] != next.metadata["inputs"] {
		in.violations = append(in.violations, key+" was overwritten with a result for older inputs")
	}
	version := fmt.Sprintf("%s %x", key, md5.Sum(next.body))
	if in.versions[version] {
		return 0
	}
	in.versions[version] = true
	return in.readAt
}

func (in *invocation) DeleteObject(ctx context.Context, r *s3.DeleteObjectInput, _ ...func(*s3.Options)) (*s3.DeleteObjectOutput, error) {
	return call(ctx, in, func() (*s3.DeleteObjectOutput, error) {
		in.remove(*r.Key)
		return &s3.DeleteObjectOutput{}, nil
	})
}

// ListObjectsV2 may have short pages, so that a listing can see a folder change.
func (in *invocation) ListObjectsV2(ctx context.Context, r *s3.ListObjectsV2Input, _ ...func(*s3.Options)) (*s3.ListObjectsV2Output, error) {
	return call(ctx, in, func() (*s3.ListObjectsV2Output, error) {
		if _, _, ok := bucket.Cut(bucket.References, *r.Prefix); ok {
			in.rules = settings.Settings{}
		}
		room := min(cmp.Or(in.chaos.pageSize, 1000), cmp.Or(int(aws.ToInt32(r.MaxKeys)), 1000))
		after := cmp.Or(aws.ToString(r.ContinuationToken), aws.ToString(r.StartAfter))
		out := &s3.ListObjectsV2Output{EncodingType: r.EncodingType}
		for _, key := range in.keys(*r.Prefix) {
			if key <= after {
				continue
			}
			if room--; room < 0 {
				out.IsTruncated, out.NextContinuationToken = new(true), &after
				break
			}
			in.counts["listed keys"]++
			if folder, _, nested := strings.Cut(key[len(*r.Prefix):], "/"); nested && r.Delimiter != nil {
				out.CommonPrefixes = append(out.CommonPrefixes, s3types.CommonPrefix{Prefix: new(url.QueryEscape(*r.Prefix + folder + "/"))})
				after = *r.Prefix + folder + "/\xff"
				continue
			}
			o := in.objects[key]
			out.Contents = append(out.Contents, s3types.Object{Key: new(url.QueryEscape(key)), ETag: &o.etag, Size: new(int64(len(o.body))), LastModified: &o.modified})
			after = key
		}
		return out, nil
	})
}

func (in *invocation) SendMessageBatch(ctx context.Context, r *sqs.SendMessageBatchInput, _ ...func(*sqs.Options)) (*sqs.SendMessageBatchOutput, error) {
	return call(ctx, in, func() (*sqs.SendMessageBatchOutput, error) {
		if len(r.Entries) > 10 {
			return nil, answer("TooManyEntriesInBatchRequest")
		}
		out := &sqs.SendMessageBatchOutput{}
		for _, entry := range r.Entries {
			if in.chance(in.chaos.fault) {
				out.Failed = append(out.Failed, sqstypes.BatchResultErrorEntry{Id: entry.Id, Code: new("InternalError")})
				continue
			}
			in.enqueue(delivery{queue: strings.TrimPrefix(*r.QueueUrl, stacktest.QueueURLPrefix), body: *entry.MessageBody})
		}
		return out, nil
	})
}

func (in *invocation) ChangeMessageVisibility(ctx context.Context, _ *sqs.ChangeMessageVisibilityInput, _ ...func(*sqs.Options)) (*sqs.ChangeMessageVisibilityOutput, error) {
	return call(ctx, in, func() (*sqs.ChangeMessageVisibilityOutput, error) {
		in.counts["shortened"]++
		return &sqs.ChangeMessageVisibilityOutput{}, nil
	})
}
