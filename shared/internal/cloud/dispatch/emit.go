package dispatch

import (
	"cmp"
	"encoding/json"
	"strconv"
	"time"

	"github.com/aws/aws-lambda-go/events"

	"github.com/tula-eval/tula/shared/internal/cloud/queue"
)

// This file writes the events that AWS would send. The local server and the tests use them.

// Change is an object that was written or deleted.
type Change struct {
	Bucket, Key string
	Deleted     bool
	// At is when it happened. If it is zero, an event has the time at which it is made.
	At time.Time
}

// Notification is the change as S3 sends it to a function.
func (c Change) Notification() json.RawMessage {
	name := "ObjectCreated:Put"
	if c.Deleted {
		name = "ObjectRemoved:DeleteMarkerCreated"
	}
	key, _ := queue.Key(c.Key).MarshalText()
	return marshal(events.S3Event{Records: []events.S3EventRecord{{
		EventVersion: "2.1", EventSource: "aws:s3", EventTime: cmp.Or(c.At, time.Now()).UTC(), EventName: name,
		S3: events.S3Entity{
			SchemaVersion: "1.0",
			Bucket:        events.S3Bucket{Name: c.Bucket, Arn: "arn:aws:s3:::" + c.Bucket},
			Object:        events.S3Object{Key: string(key)},
		},
	}}})
}

// DetailType is EventBridge's name for the kind of change.
func (c Change) DetailType() string {
	if c.Deleted {
		return "Object Deleted"
	}
	return "Object Created"
}

// BridgeEvent is the change as EventBridge sends it.
func (c Change) BridgeEvent() json.RawMessage {
	return marshal(events.EventBridgeEvent{
		Version: "0", Source: "aws.s3", DetailType: c.DetailType(), Time: time.Now().UTC(),
		Detail: marshal(object{"bucket": object{"name": c.Bucket}, "object": object{"key": c.Key}}),
	})
}

// Delivery is one SQS message on its way to a function.
type Delivery struct {
	// ID must be unique to the message, and stay the same for all its deliveries.
	ID, Receipt, Body string
	Count             int // of receives; 1 the first time
}

// Batch is the event that hands a function messages from the queue with this ARN.
func Batch(arn string, deliveries ...Delivery) json.RawMessage {
	var batch events.SQSEvent
	for _, d := range deliveries {
		batch.Records = append(batch.Records, events.SQSMessage{
			EventSource: "aws:sqs", EventSourceARN: arn, MessageId: d.ID, ReceiptHandle: d.Receipt, Body: d.Body,
			Attributes: map[string]string{"ApproximateReceiveCount": strconv.Itoa(d.Count)},
		})
	}
	return marshal(batch)
}

// FailureRecord is what Lambda sends to the on-failure queue when it gives up on payload.
func FailureRecord(payload json.RawMessage, errorType, errorMessage string) string {
	return string(marshal(object{
		"version":         "1.0",
		"requestContext":  object{"condition": "RetriesExhausted"},
		"requestPayload":  payload,
		"responsePayload": object{"errorType": errorType, "errorMessage": errorMessage},
	}))
}

// ThrottledRecord is what Lambda sends to the on-failure queue when it was
// throttled for so long that it never ran the function on payload.
func ThrottledRecord(payload json.RawMessage) string {
	return string(marshal(object{"version": "1.0", "requestContext": object{"condition": eventTooOld}, "requestPayload": payload}))
}

type object = map[string]any

func marshal(value any) json.RawMessage {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err) // JSON can encode every value of these types
	}
	return data
}
