package selftest

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/cloud/local"
)

// deaf loses the first uploads of predictions, which to the pipeline is the same as losing their events.
type deaf struct {
	bucket.Client
	lose int
}

func (d *deaf) PutObject(ctx context.Context, in *s3.PutObjectInput, options ...func(*s3.Options)) (*s3.PutObjectOutput, error) {
	if strings.HasPrefix(*in.Key, bucket.Predictions) && d.lose > 0 {
		d.lose--
		return &s3.PutObjectOutput{}, nil
	}
	return d.Client.PutObject(ctx, in, options...)
}

// run returns the steps that passed, the uploads that are left, and the error.
func run(t *testing.T, config local.Config, timeout time.Duration) (passed []string, left int, _ error) {
	config.Dir, config.Temporary = t.TempDir(), true
	server, err := local.Start(config)
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	b := bucket.Bucket{Client: &deaf{server.Client, 2}, Name: local.BucketName}
	failure := Test{Bucket: b, Poll: 10 * time.Millisecond, Timeout: timeout, Passed: func(step string) { passed = append(passed, step) }}.Run(t.Context())
	for _, folder := range []string{bucket.References, bucket.Predictions, bucket.Results} {
		files, err := b.ListDeep(t.Context(), folder)
		if err != nil {
			t.Fatal(err)
		}
		left += len(files)
	}
	return passed, left, failure
}

func TestItUploadsAgainUntilItIsAnswered(t *testing.T) {
	if passed, left, err := run(t, local.Config{}, time.Minute); err != nil || len(passed) != 5 || left > 0 {
		t.Errorf("passed %q, left %d files, and ended with %v", passed, left, err)
	}
}

func TestItNamesTheStepThatFailedAndCleansUp(t *testing.T) {
	_, left, err := run(t, local.Config{NoEvents: true}, 2*time.Second)
	if err == nil || !strings.Contains(err.Error(), "step 2 of 5, score predictions") || !strings.Contains(err.Error(), "notifications") || left > 0 {
		t.Errorf("left %d files, and ended with %v", left, err)
	}
}
