package submit

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/aws/smithy-go"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/cloud/contest"
	"github.com/tula-eval/tula/shared/internal/cloud/transient"
	"github.com/tula-eval/tula/shared/internal/eval"
	"github.com/tula-eval/tula/shared/internal/problem"
)

// Bucket is a [Destination] that needs only the rights of TeamPolicy, or of
// SubmitterPolicy for a file that is no team's. So it uploads in one request.
type Bucket struct {
	contest.Desk
	// before is what the result's key held before a file was replaced.
	before bucket.Object
}

func (b *Bucket) place(file bucket.Submission) string {
	return "s3://" + b.Bucket.Name + "/" + file.PredictionsKey()
}

func (b *Bucket) published(ctx context.Context, name bucket.Benchmark) (*contest.Rules, *eval.Leaderboard, error) {
	rules, err := b.Rules(ctx, name)
	if problem.As(err) != nil { // predictions may come before the references
		rules, err = &contest.Rules{Task: name.Task}, nil
	}
	if err != nil {
		return nil, nil, b.explain("read the rules", "", err)
	}
	board, err := b.Leaderboard(ctx, name)
	return rules, board, b.explain("read the leaderboard", "", err)
}

func (b *Bucket) upload(ctx context.Context, file bucket.Submission, data []byte) (taken bool, err error) {
	content := bucket.Content{Body: data, Type: bucket.Binary}
	if file.Team == "" {
		b.before, _ = b.Bucket.Lookup(ctx, file.ResultKey()) // any lasting error fails the upload too
		err = b.Bucket.Put(ctx, file.PredictionsKey(), content)
	} else {
		err = b.Bucket.Create(ctx, file.PredictionsKey(), content)
	}
	if taken = errors.Is(err, bucket.ErrExists); taken || err == nil && file.Team == "" {
		err = b.Ask(ctx, file)
	}
	return taken, b.explain("upload the file", file.Team, err)
}

func (b *Bucket) result(ctx context.Context, file bucket.Submission) (*eval.Result, error) {
	// This is looked up first, so that a result which is written in between is taken for the old one.
	var now bucket.Object
	if b.before.Exists() {
		now, _ = b.Bucket.Lookup(ctx, file.ResultKey())
	}
	result, _, err := b.Result(ctx, file)
	if err != nil {
		return nil, b.explain("read the result", file.Team, err)
	}
	// An upload always starts a new try after an internal error, even with the same bytes.
	isOld := now.Exists() && now.ETag == b.before.ETag && now.LastModified.Equal(b.before.LastModified)
	if isOld && result.Error != nil && result.Error.Code == problem.Internal {
		return nil, contest.ErrWaiting
	}
	return result, nil
}

func (b *Bucket) markPrimary(ctx context.Context, file bucket.Submission) error {
	return b.explain("mark the primary file", file.Team, b.MarkPrimary(ctx, file, time.Now()))
}

func (b *Bucket) explain(action, team string, err error) error {
	if team == "" {
		return Explain(b.Bucket, action, "if they are a team's, name the team with --team", err)
	}
	return Explain(b.Bucket, action, fmt.Sprintf("--team, which is %q, must equal their tula-team tag, in the same case", team), err)
}

// Explain adds the likely cure to an error of S3, for the user of a command. ifDenied is
// the cure for credentials that lack a right. It passes any other error on.
func Explain(b bucket.Bucket, action, ifDenied string, err error) error {
	call, ok := errors.AsType[*transient.Call](err)
	if !ok || call.Unwrap() == nil {
		return err
	}
	err = call.Unwrap() // This error goes to the user and not to a log, so it may hold the details.
	code := ""
	if answer, ok := errors.AsType[smithy.APIError](err); ok {
		code = answer.ErrorCode()
	}
	switch {
	case code == "NoSuchBucket":
		return problem.Errorf(problem.NotFound, "there is no bucket %q; check its name, and the endpoint if you set one", b.Name)
	case code == "AccessDenied":
		return fmt.Errorf("these credentials may not %s; %s", action, ifDenied)
	case slices.Contains([]string{"PermanentRedirect", "AuthorizationHeaderMalformed", "IllegalLocationConstraintException"}, code):
		return fmt.Errorf("the bucket %q is in another region; set AWS_REGION to its region", b.Name)
	case strings.Contains(err.Error(), "get credentials"): // The SDK has no type for this error.
		return fmt.Errorf("found no AWS credentials; set AWS_PROFILE, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY (%w)", err)
	}
	return fmt.Errorf("cannot %s: %w", action, err)
}
