// Package submit is the client behind `tula submit`. It checks a file, uploads it to
// a bucket or to a portal, and waits for the current result of those bytes.
package submit

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/cloud/contest"
	"github.com/tula-eval/tula/shared/internal/cloud/service"
	"github.com/tula-eval/tula/shared/internal/eval"
	"github.com/tula-eval/tula/shared/internal/problem"
)

// Destination is where a file goes: a [Bucket] or a [Portal].
type Destination interface {
	// published returns what teams may know of a benchmark.
	published(context.Context, bucket.Benchmark) (*contest.Rules, *eval.Leaderboard, error)
	// upload reports whether a team had a file of that name, which then stays as it is.
	// From then on, result gives no result that is older than the references.
	upload(ctx context.Context, to bucket.Submission, data []byte) (taken bool, err error)
	// result returns [contest.ErrWaiting] while there is none.
	result(context.Context, bucket.Submission) (*eval.Result, error)
	markPrimary(context.Context, bucket.Submission) error
	// place says where a file is uploaded to.
	place(bucket.Submission) string
}

// Client submits one file.
type Client struct {
	To         Destination
	Submission bucket.Submission
	// Poll is the first pause between two reads of the result. Later pauses grow to
	// 20 times as long.
	Poll time.Duration
	// Say is told of each step once. Waiting is called after each read that finds no final result.
	Say     func(message string)
	Waiting func()
}

// Check finds the mistakes that show without the references.
func (c *Client) Check(ctx context.Context, file service.File) error {
	rules, board, err := c.To.published(ctx, c.Submission.Benchmark)
	if err != nil {
		return err
	}
	err = service.Outline(rules, board).Check(ctx, file.Input())
	if cause := problem.As(err); cause != nil {
		return problem.Errorf(cause.Code, "%s. Nothing was uploaded. If you are sure that the file is right, add --no-check", cause)
	}
	if err == nil && board.Segments+len(board.Parts) == 0 {
		c.Say("the benchmark has no scored system yet, so the rows were not counted")
	}
	return err
}

// maxFailures is how many reads in a row may fail.
const maxFailures = 5

// Submit uploads the data and returns its final result, which may be a failure.
// If a team submits the same bytes under the same name again, nothing is uploaded
// and their current result is returned. Call it again after an interruption.
func (c *Client) Submit(ctx context.Context, data []byte) (*eval.Result, error) {
	c.Say(fmt.Sprintf("uploading %d bytes to %s", len(data), c.To.place(c.Submission)))
	taken, err := c.To.upload(ctx, c.Submission, data)
	if err != nil {
		return nil, err
	}
	if taken {
		c.Say("a file of that name is there already; waiting to see whether it is the same")
	} else {
		c.Say("waiting for the result")
	}
	result, err := c.wait(ctx)
	if err != nil {
		return nil, err
	}
	// A result has no digest if the function could not even read the file to its end.
	digest := fmt.Sprintf("%x", sha256.Sum256(data))
	switch {
	case result.Inputs != nil && result.Inputs.Predictions.SHA256 == digest, result.Inputs == nil && result.Error != nil && !taken:
		return result, nil
	case taken:
		return nil, problem.Errorf(problem.AlreadyExists,
			"the team already has another file named %s, and cannot replace it; give this one a new name with --name", c.Submission.File)
	}
	return nil, problem.Errorf(problem.AlreadyExists, "someone has replaced %s since it was uploaded; give it another name with --name", c.Submission.File)
}

// MarkPrimary makes the submitted file the one that a blind test ranks for its team.
func (c *Client) MarkPrimary(ctx context.Context) error {
	err := c.To.markPrimary(ctx, c.Submission)
	if err == nil {
		c.Say("it is now the team's primary file")
	}
	return err
}

func (c *Client) wait(ctx context.Context) (*eval.Result, error) {
	failures, saidPending := 0, false
	for pause := c.Poll; ; pause = min(pause*3/2, 20*c.Poll) {
		switch result, err := c.To.result(ctx, c.Submission); {
		case ctx.Err() != nil:
			return nil, context.Cause(ctx)
		case errors.Is(err, contest.ErrWaiting):
			failures = 0
		case problem.As(err) != nil:
			return nil, err
		case err != nil:
			if failures++; failures == maxFailures {
				return nil, fmt.Errorf("the file is uploaded, but Tula %w; run the same command again to go on waiting", err)
			}
		case result.Status != eval.Running:
			return result, nil
		case !saidPending && len(result.Pending) > 0:
			saidPending = true
			c.Say("waiting for " + strings.Join(result.Pending, " and "))
		}
		c.Waiting()
		select {
		case <-ctx.Done():
		case <-time.After(pause):
		}
	}
}
