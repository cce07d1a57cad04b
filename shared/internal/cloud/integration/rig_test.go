//go:build integration

package integration

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/aws/aws-lambda-go/events"
	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	s3types "github.com/aws/aws-sdk-go-v2/service/s3/types"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
	sqstypes "github.com/aws/aws-sdk-go-v2/service/sqs/types"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/cloud/dispatch"
	"github.com/tula-eval/tula/shared/internal/cloud/stacktest"
)

// rig is the deployed stack on this machine. It stands in only for Lambda: it
// carries MinIO's events and moto's messages to the functions as template.yaml says.
type rig struct {
	files
	models models
	stack  *stacktest.Stack
	sqs    *sqs.Client
	queues map[string]string // URLs, by logical id
	env    map[string]string // what the functions' variables are here

	mu        sync.Mutex
	functions map[string]*emulator
	work      sync.WaitGroup
}

func clientConfig(address string) aws.Config {
	return aws.Config{Region: stacktest.Region, BaseEndpoint: new("http://" + address), Credentials: credentials.NewStaticCredentialsProvider(key, secret, "")}
}

func startRig(t *testing.T) *rig {
	r := &rig{stack: stacktest.Load(t), queues: map[string]string{}, functions: map[string]*emulator{}}
	r.models = installModels(t)
	r.env = map[string]string{dispatch.EnvShardCharacters: "800", "TULA_MODELS": r.models.dir, dispatch.EnvModels: multilingualBERT + "," + r.models.comet}
	r.startSQS(t)
	r.startS3(t)
	for name := range r.stack.Functions {
		r.deploy(t, name, nil)
	}
	for _, q := range r.stack.Queues {
		if q.Function != "" {
			r.work.Go(func() { r.poll(t, q) })
		}
	}
	t.Cleanup(r.work.Wait)
	return r
}

// deploy starts a function, or replaces it.
func (r *rig) deploy(t *testing.T, name string, overrides map[string]string) {
	f, env := r.stack.Functions[name], maps.Clone(r.env)
	for variable, value := range f.Env {
		if id, isQueue := strings.CutPrefix(value, stacktest.QueueURLPrefix); isQueue {
			env[variable] = r.queues[id]
		}
	}
	maps.Copy(env, overrides)
	e := startEmulator(t, f, env)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.functions[name] = e
}

func (r *rig) function(name string) *emulator {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.functions[name]
}

func (r *rig) startSQS(t *testing.T) {
	address := freeAddress(t)
	host, port, _ := strings.Cut(address, ":")
	start(t, nil, "moto_server", "--host", host, "--port", port).awaitListening(t, address)
	r.sqs, r.env["AWS_ENDPOINT_URL_SQS"] = sqs.NewFromConfig(clientConfig(address)), "http://"+address
	for name := range r.stack.Queues {
		made, err := r.sqs.CreateQueue(t.Context(), &sqs.CreateQueueInput{QueueName: &name})
		check(t, err)
		r.queues[name] = *made.QueueUrl
	}
	for name, q := range r.stack.Queues {
		if q.DeadLetters == "" {
			continue
		}
		_, err := r.sqs.SetQueueAttributes(t.Context(), &sqs.SetQueueAttributesInput{QueueUrl: new(r.queues[name]), Attributes: map[string]string{
			"VisibilityTimeout": strconv.Itoa(q.Visibility),
			"RedrivePolicy":     fmt.Sprintf(`{"deadLetterTargetArn": %q, "maxReceiveCount": %d}`, r.stack.Queues[q.DeadLetters].ARN, q.MaxReceives),
		}})
		check(t, err)
	}
}

func (r *rig) startS3(t *testing.T) {
	hook := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, request *http.Request) {
		payload, _ := io.ReadAll(request.Body)
		r.notify(t, payload)
	}))
	t.Cleanup(hook.Close)
	address := freeAddress(t)
	start(t, map[string]string{
		"MINIO_ROOT_USER": key, "MINIO_ROOT_PASSWORD": secret, "MINIO_BROWSER": "off",
		"MINIO_NOTIFY_WEBHOOK_ENABLE_RIG": "on", "MINIO_NOTIFY_WEBHOOK_ENDPOINT_RIG": hook.URL,
	}, "minio", "server", "--quiet", "--address", address, "--certs-dir", t.TempDir(), t.TempDir()).awaitListening(t, address)
	client := bucket.NewClient(clientConfig(address))
	r.bucket, r.env["AWS_ENDPOINT_URL_S3"] = bucket.Bucket{Client: client, Name: stacktest.Bucket}, "http://"+address
	eventually(t, "MinIO makes the bucket", func() bool {
		_, err := client.CreateBucket(t.Context(), &s3.CreateBucketInput{Bucket: &r.bucket.Name})
		return err == nil
	})
	_, err := client.PutBucketVersioning(t.Context(), &s3.PutBucketVersioningInput{
		Bucket: &r.bucket.Name, VersioningConfiguration: &s3types.VersioningConfiguration{Status: s3types.BucketVersioningStatusEnabled},
	})
	check(t, err)
	eventually(t, "MinIO takes the webhook", func() bool {
		_, err = client.PutBucketNotificationConfiguration(t.Context(), &s3.PutBucketNotificationConfigurationInput{
			Bucket: &r.bucket.Name,
			NotificationConfiguration: &s3types.NotificationConfiguration{QueueConfigurations: []s3types.QueueConfiguration{{
				QueueArn: new("arn:minio:sqs::RIG:webhook"), Events: []s3types.Event{s3types.EventS3ObjectCreated, s3types.EventS3ObjectRemoved},
			}}},
		})
		return err == nil
	})
}

// notify hands MinIO's own event to the function whose filter it fits.
func (r *rig) notify(t *testing.T, payload []byte) {
	var event events.S3Event
	if json.Unmarshal(payload, &event) != nil || len(event.Records) != 1 {
		return // MinIO's probe
	}
	record := event.Records[0]
	change := dispatch.Change{Bucket: stacktest.Bucket, Key: record.S3.Object.URLDecodedKey, Deleted: strings.Contains(record.EventName, "ObjectRemoved")}
	for _, e := range r.stack.Route(change) {
		if e.Queue != "" {
			if _, err := r.sqs.SendMessage(t.Context(), &sqs.SendMessageInput{QueueUrl: new(r.queues[e.Queue]), MessageBody: new(string(e.Payload))}); err != nil {
				t.Error(err)
			}
			continue
		}
		if strings.Contains(string(e.Payload), `"Records"`) {
			e.Payload = payload
		}
		r.work.Go(func() { r.invokeAsync(t, e) })
	}
}

func (r *rig) invokeAsync(t *testing.T, e stacktest.Invocation) {
	f := r.stack.Functions[e.Function]
	var err error
	for range f.Retries + 1 {
		if _, err = r.function(f.Name).invoke(e.Payload); err == nil || t.Context().Err() != nil {
			return
		}
	}
	var said struct{ ErrorType, ErrorMessage string }
	_ = json.Unmarshal([]byte(err.Error()), &said)
	_, err = r.sqs.SendMessage(t.Context(), &sqs.SendMessageInput{
		QueueUrl: new(r.queues[f.OnFailure]), MessageBody: new(dispatch.FailureRecord(e.Payload, said.ErrorType, said.ErrorMessage)),
	})
	if err != nil {
		t.Error(err)
	}
}

// poll is an event source mapping.
func (r *rig) poll(t *testing.T, q *stacktest.Queue) {
	url := new(r.queues[q.Name])
	for ; t.Context().Err() == nil; time.Sleep(200 * time.Millisecond) {
		got, err := r.sqs.ReceiveMessage(t.Context(), &sqs.ReceiveMessageInput{
			QueueUrl: url, MaxNumberOfMessages: int32(min(q.BatchSize, 10)),
			MessageSystemAttributeNames: []sqstypes.MessageSystemAttributeName{sqstypes.MessageSystemAttributeNameApproximateReceiveCount},
		})
		if err != nil || len(got.Messages) == 0 {
			continue
		}
		var batch []dispatch.Delivery
		for _, m := range got.Messages {
			count, _ := strconv.Atoi(m.Attributes["ApproximateReceiveCount"])
			batch = append(batch, dispatch.Delivery{ID: *m.MessageId, Receipt: *m.ReceiptHandle, Body: *m.Body, Count: count})
		}
		var response events.SQSEventResponse
		answer, err := r.function(q.Function).invoke(dispatch.Batch(q.ARN, batch...))
		if err != nil || json.Unmarshal(answer, &response) != nil {
			continue
		}
		for _, d := range batch {
			if !slices.Contains(response.BatchItemFailures, events.SQSBatchItemFailure{ItemIdentifier: d.ID}) {
				_, _ = r.sqs.DeleteMessage(context.WithoutCancel(t.Context()), &sqs.DeleteMessageInput{QueueUrl: url, ReceiptHandle: &d.Receipt})
			}
		}
	}
}
