package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/aws/aws-sdk-go-v2/config"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
)

// openBucket returns the bucket that --bucket names. Credentials, the region and the
// endpoint come from the usual AWS variables and files.
func openBucket(ctx context.Context, name string) (bucket.Bucket, error) {
	if name = strings.TrimSuffix(strings.TrimPrefix(name, "s3://"), "/"); !bucket.IsName(name) {
		return bucket.Bucket{}, usageErrorf("name the bucket with --bucket, as in --bucket my-tula-bucket")
	}
	settings, err := config.LoadDefaultConfig(ctx, config.WithDefaultRegion("us-east-1"))
	if err != nil {
		return bucket.Bucket{}, fmt.Errorf("cannot read the AWS settings: %w", err)
	}
	return bucket.Bucket{Client: bucket.NewClient(settings), Name: name}, nil
}
