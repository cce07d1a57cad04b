package submit_test

import (
	"context"
	"crypto/md5"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/cloud/contest"
	"github.com/tula-eval/tula/shared/internal/cloud/local"
	"github.com/tula-eval/tula/shared/internal/cloud/pipeline"
	"github.com/tula-eval/tula/shared/internal/cloud/service"
	"github.com/tula-eval/tula/shared/internal/cloud/stacktest"
	"github.com/tula-eval/tula/shared/internal/cloud/submit"
	"github.com/tula-eval/tula/shared/internal/eval"
	"github.com/tula-eval/tula/shared/internal/input"
	"github.com/tula-eval/tula/shared/internal/problem"
)

const (
	oneError  = "a b c x\n"
	twoErrors = "a b x x\n"
)

var calls = bucket.Benchmark{Task: "asr", Name: "calls"}

// rig is `tula serve` with one benchmark of four words.
type rig struct {
	*testing.T
	server *local.Server
	bucket bucket.Bucket
}

func newRig(t *testing.T, noEvents bool) rig {
	t.Parallel()
	r := rigIn(t, t.TempDir(), noEvents)
	r.put(calls.ReferenceKey("", "ref.txt"), "a b c d\n")
	return r
}

func rigIn(t *testing.T, dir string, noEvents bool) rig {
	server, err := local.Start(local.Config{Dir: dir, Temporary: true, NoEvents: noEvents, Portal: "127.0.0.1:0"})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { server.Close() })
	return rig{t, server, bucket.Bucket{Client: server.Client, Name: local.BucketName}}
}

func (r rig) put(key, text string) {
	r.Helper()
	err := r.bucket.Put(r.Context(), key, bucket.Content{Body: []byte(text), Type: bucket.Binary})
	if err = errors.Join(err, r.server.Idle(r.Context())); err != nil {
		r.Fatal(err)
	}
}

func (r rig) client(team, name string) *submit.Client {
	return &submit.Client{
		To: &submit.Bucket{Desk: contest.Desk{Bucket: r.bucket}}, Submission: bucket.Submission{Benchmark: calls, Team: team, File: name},
		Poll: time.Millisecond, Say: func(string) {}, Waiting: func() {},
	}
}

// outcome submits a text, and returns its WER, or else the code or the text of the error.
func (r rig) outcome(c *submit.Client, text string) string {
	ctx, cancel := context.WithTimeout(r.Context(), time.Minute)
	defer cancel()
	result, err := c.Submit(ctx, []byte(text))
	switch {
	case problem.As(err) != nil:
		return string(problem.As(err).Code)
	case err != nil:
		return err.Error()
	case result.Error != nil:
		return string(result.Error.Code)
	}
	return fmt.Sprint(*result.Scores.Find("wer").Value)
}

func (r rig) want(want string, c *submit.Client, text string) {
	r.Helper()
	if got := r.outcome(c, text); !strings.Contains(got, want) {
		r.Errorf("%s with %q gives %q, want %q", c.Submission.System(), text, got, want)
	}
}

// asTeam answers as S3 does to a caller with TeamPolicy and a tag.
type asTeam struct {
	bucket.Client
	policy stacktest.Policy
	tag    string
}

var errDenied = &smithy.GenericAPIError{Code: "AccessDenied"}

// GetObject denies a missing key too, because a team may not list the whole bucket.
func (a asTeam) GetObject(ctx context.Context, in *s3.GetObjectInput, _ ...func(*s3.Options)) (*s3.GetObjectOutput, error) {
	out, err := a.Client.GetObject(ctx, in)
	if err != nil || !a.policy.AllowsWith("s3:GetObject", stacktest.ObjectARN(*in.Key), stacktest.Context{stacktest.TeamTag: a.tag}) {
		return nil, errDenied
	}
	return out, nil
}

func (a asTeam) PutObject(ctx context.Context, in *s3.PutObjectInput, _ ...func(*s3.Options)) (*s3.PutObjectOutput, error) {
	keys := stacktest.Context{stacktest.TeamTag: a.tag, "s3:ObjectCreationOperation": "true"}
	if in.IfNoneMatch != nil {
		keys["s3:if-none-match"] = *in.IfNoneMatch
	}
	if !a.policy.AllowsWith("s3:PutObject", stacktest.ObjectARN(*in.Key), keys) {
		return nil, errDenied
	}
	return a.Client.PutObject(ctx, in)
}

func (a asTeam) ListObjectsV2(ctx context.Context, in *s3.ListObjectsV2Input, _ ...func(*s3.Options)) (*s3.ListObjectsV2Output, error) {
	if !a.policy.AllowsWith("s3:ListBucket", stacktest.BucketARN, stacktest.Context{stacktest.TeamTag: a.tag, "s3:prefix": *in.Prefix}) {
		return nil, errDenied
	}
	return a.Client.ListObjectsV2(ctx, in)
}

// asRed returns a client for each way in that the team red has.
func (r rig) asRed(token, name string) []*submit.Client {
	r.bucket.Client = asTeam{r.server.Client, stacktest.Load(r).Policies["TeamPolicy"], "red"}
	withIAM, withToken := r.client("red", name), r.client("red", name)
	portal, err := submit.OpenPortal(r.Context(), r.server.PortalURL, token)
	if err != nil {
		r.Fatal(err)
	}
	withToken.To = portal
	return []*submit.Client{withIAM, withToken}
}

func (r rig) addRed() string {
	_, token, err := service.Service{Pipeline: &pipeline.Pipeline{Bucket: r.bucket}}.AddTeam(r.Context(), "red")
	if err != nil {
		r.Fatal(err)
	}
	return token
}

func TestRunningAgainWaitsForTheScoreAgainstNewReferences(t *testing.T) {
	dir := t.TempDir()
	r := rigIn(t, dir, false)
	r.put(calls.ReferenceKey("", "ref.txt"), "a b c d\n")
	token := r.addRed()
	r.want("0.25", r.asRed(token, "1.txt")[0], oneError)
	r.server.Close()

	r = rigIn(t, dir, true) // where the new references wait to be scored
	r.put(calls.ReferenceKey("", "ref.txt"), oneError)
	for _, c := range r.asRed(token, "1.txt") {
		ctx, giveUp := context.WithCancel(t.Context())
		waits := 0
		c.Waiting = func() {
			if waits++; waits == 10 {
				giveUp()
			}
		}
		if result, err := c.Submit(ctx, []byte(oneError)); !errors.Is(err, context.Canceled) {
			t.Errorf("%T did not wait: %+v, %v", c.To, result, err)
		}
		giveUp()
	}
	r.server.Close()

	r = rigIn(t, dir, false)
	for _, c := range r.asRed(token, "1.txt") {
		if got := r.outcome(c, oneError); got != "0" {
			t.Errorf("%T gives %s", c.To, got)
		}
	}
}

func TestALargeFileGoesThroughThePortalsPort(t *testing.T) {
	r := newRig(t, false)
	c := r.asRed(r.addRed(), "large.jsonl")[1]
	large := `{"prediction": "a b c x", "log": "` + strings.Repeat("a", service.PieceBytes) + `"}`
	r.want("0.25", c, large)
	r.want("0.25", c, large)
	r.want("already_exists", c, large+"\n")
}

func TestATokenIsNotSentInTheClear(t *testing.T) {
	for address, ok := range map[string]bool{
		"https://task.example.org": true, "https://task.example.org/": true, "http://127.0.0.1:8090": true, "http://localhost:8090": true,
		"http://task.example.org": false, "task.example.org": false, "https://a:b@task.example.org": false, "https://task.example.org/?token=a": false,
	} {
		if err := submit.CheckAddress(address); (err == nil) != ok {
			t.Errorf("%s: %v", address, err)
		}
	}
}

func TestATeamNeedsOnlyItsPolicy(t *testing.T) {
	r := newRig(t, false)
	r.put(calls.ReferenceKey("", "benchmark.json"), `{"max_submissions": 2}`)
	r.bucket.Client = asTeam{r.server.Client, stacktest.Load(t).Policies["TeamPolicy"], "red"}
	if err := r.client("red", "1.txt").Check(t.Context(), service.File{Name: "1.txt", Data: []byte(oneError + oneError)}); err != nil {
		t.Errorf("with no leaderboard, the rows were counted: %v", err)
	}
	r.want("0.25", r.client("red", "1.txt"), oneError)
	r.want("0.25", r.client("red", "1.txt"), oneError) // the same again spends no slot
	r.want("already_exists", r.client("red", "1.txt"), twoErrors)
	r.want("0.5", r.client("red", "2.txt"), twoErrors)
	r.want("too_many_submissions", r.client("red", "3.txt"), oneError)
	r.want("must equal their tula-team tag", r.client("Red", "1.txt"), oneError)
	r.want("name the team with --team", r.client("", "1.txt"), oneError)
}

func TestALateFileIsRefused(t *testing.T) {
	r := newRig(t, false)
	r.put(calls.ReferenceKey("", "benchmark.json"), `{"closes": "2020-01-01T00:00:00Z"}`)
	r.want("closed", r.client("red", "1.txt"), oneError)
}

func TestAReplacedFileNeverGetsTheResultOfTheOldOne(t *testing.T) {
	r := newRig(t, false)
	r.want("0.25", r.client("", "out.txt"), oneError)
	r.want("segment_mismatch", r.client("", "out.txt"), oneError+oneError)
	r.want("0.5", r.client("", "out.txt"), twoErrors)
	r.want("0.5", r.client("", "out.txt"), twoErrors) // no new result comes for the same bytes
}

// store publishes a result for a text. Its code tells a test which result was accepted.
func (r rig) store(to bucket.Submission, text string, status eval.Status, code problem.Code) {
	result := eval.Failure(eval.Identity{Task: calls.Task}, problem.Errorf(code, "a reason"))
	result.Status = status
	result.Inputs = &eval.Inputs{Predictions: input.Digest{SHA256: fmt.Sprintf("%x", sha256.Sum256([]byte(text)))}}
	metadata := map[string]string{contest.UploadMetadata: fmt.Sprintf("%x", md5.Sum([]byte(text)))}
	listing, err := r.bucket.List(r.Context(), to.Folder(bucket.Predictions))
	err = errors.Join(err, r.bucket.Delete(r.Context(), listing.Notes...),
		r.bucket.Put(r.Context(), to.ResultKey(), bucket.Content{Body: result.JSON(), Type: bucket.JSON, Metadata: metadata}))
	if err != nil {
		r.Fatal(err)
	}
}

func TestOnlyTheFinalResultOfTheseBytesEndsTheWait(t *testing.T) {
	r := newRig(t, true)
	c := r.client("", "out.txt")
	r.store(c.Submission, oneError, eval.Failed, problem.Internal) // from an earlier try
	waits := 0
	c.Waiting = func() {
		switch waits++; waits {
		case 2:
			listing, _ := r.bucket.List(t.Context(), calls.Folder(bucket.Predictions))
			if err := r.bucket.Delete(t.Context(), listing.Notes...); err != nil || len(listing.Notes) != 1 {
				t.Errorf("the notes are %v: %v", listing.Notes, err)
			}
		case 5:
			r.store(c.Submission, twoErrors, eval.Failed, problem.BadFormat)
		case 6:
			r.store(c.Submission, oneError, eval.Running, problem.BadEncoding)
		case 7:
			r.store(c.Submission, oneError, eval.Failed, problem.TooLarge)
		}
	}
	r.want("too_large", c, oneError)
}

func TestErrorsOfS3NameTheCure(t *testing.T) {
	r := newRig(t, true)
	c := r.client("", "out.txt")
	to := &c.To.(*submit.Bucket).Bucket
	to.Name = "other"
	r.want("not_found", c, oneError)

	to.Name = local.BucketName
	c.Waiting = func() { to.Client = failing{r.server.Client, "ExpiredToken"} }
	r.want("run the same command again", c, oneError)

	to.Client = failing{r.server.Client, "PermanentRedirect"}
	if err := c.Check(t.Context(), service.File{}); err == nil || !strings.Contains(err.Error(), "set AWS_REGION") {
		t.Error(err)
	}
}

// failing answers every read with an error code.
type failing struct {
	bucket.Client
	code string
}

func (f failing) GetObject(context.Context, *s3.GetObjectInput, ...func(*s3.Options)) (*s3.GetObjectOutput, error) {
	return nil, &smithy.GenericAPIError{Code: f.code}
}
