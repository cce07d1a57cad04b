package stacktest

import (
	"context"
	"errors"
	"slices"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
	"github.com/aws/smithy-go"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/cloud/queue"
)

// Guard is an S3 and SQS client that fails the test at any call that a
// function's policy does not allow, and then makes the call anyway.
type Guard struct {
	T        testing.TB
	Function *Function
	S3       bucket.Client
	SQS      queue.Client
}

func (g Guard) need(action, resource string) { g.needWith(action, resource, nil) }

func (g Guard) needWith(action, resource string, request Context) {
	if !g.Function.Policy.AllowsWith(action, resource, request) {
		g.T.Errorf("template.yaml does not allow %s %s on %s %v", g.Function.Name, action, resource, request)
	}
}

// hideMissing answers 403 for a missing key, as S3 does to a caller who may not list the whole bucket.
func (g Guard) hideMissing(err error) error {
	answer, ok := errors.AsType[smithy.APIError](err)
	if ok && slices.Contains([]string{"NotFound", "NoSuchKey"}, answer.ErrorCode()) && !g.Function.Policy.Allows("s3:ListBucket", BucketARN) {
		return &smithy.GenericAPIError{Code: "AccessDenied"}
	}
	return err
}

// HeadObject checks and describes.
func (g Guard) HeadObject(ctx context.Context, in *s3.HeadObjectInput, opts ...func(*s3.Options)) (*s3.HeadObjectOutput, error) {
	g.need("s3:GetObject", ObjectARN(*in.Key))
	out, err := g.S3.HeadObject(ctx, in, opts...)
	return out, g.hideMissing(err)
}

// GetObject checks and downloads.
func (g Guard) GetObject(ctx context.Context, in *s3.GetObjectInput, opts ...func(*s3.Options)) (*s3.GetObjectOutput, error) {
	g.need("s3:GetObject", ObjectARN(*in.Key))
	out, err := g.S3.GetObject(ctx, in, opts...)
	return out, g.hideMissing(err)
}

// PutObject needs GetObject too when it is conditional on an ETag.
func (g Guard) PutObject(ctx context.Context, in *s3.PutObjectInput, opts ...func(*s3.Options)) (*s3.PutObjectOutput, error) {
	request := Context{"s3:ObjectCreationOperation": "true"}
	if in.IfNoneMatch != nil {
		request["s3:if-none-match"] = *in.IfNoneMatch
	}
	g.needWith("s3:PutObject", ObjectARN(*in.Key), request)
	if in.IfMatch != nil {
		g.need("s3:GetObject", ObjectARN(*in.Key))
	}
	return g.S3.PutObject(ctx, in, opts...)
}

// DeleteObject checks and deletes.
func (g Guard) DeleteObject(ctx context.Context, in *s3.DeleteObjectInput, opts ...func(*s3.Options)) (*s3.DeleteObjectOutput, error) {
	g.need("s3:DeleteObject", ObjectARN(*in.Key))
	return g.S3.DeleteObject(ctx, in, opts...)
}

// ListObjectsV2 checks and lists.
func (g Guard) ListObjectsV2(ctx context.Context, in *s3.ListObjectsV2Input, opts ...func(*s3.Options)) (*s3.ListObjectsV2Output, error) {
	g.needWith("s3:ListBucket", BucketARN, Context{"s3:prefix": aws.ToString(in.Prefix)})
	return g.S3.ListObjectsV2(ctx, in, opts...)
}

// SendMessageBatch checks and sends.
func (g Guard) SendMessageBatch(ctx context.Context, in *sqs.SendMessageBatchInput, opts ...func(*sqs.Options)) (*sqs.SendMessageBatchOutput, error) {
	g.need("sqs:SendMessage", queueARNPrefix+queueName(*in.QueueUrl))
	return g.SQS.SendMessageBatch(ctx, in, opts...)
}

// ChangeMessageVisibility checks and changes.
func (g Guard) ChangeMessageVisibility(ctx context.Context, in *sqs.ChangeMessageVisibilityInput, opts ...func(*sqs.Options)) (*sqs.ChangeMessageVisibilityOutput, error) {
	g.need("sqs:ChangeMessageVisibility", queueARNPrefix+queueName(*in.QueueUrl))
	return g.SQS.ChangeMessageVisibility(ctx, in, opts...)
}
