// Package queue holds the messages that Tula's functions send each other, and
// makes the SQS calls.
package queue

import (
	"context"
	"encoding/json"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
	"github.com/aws/aws-sdk-go-v2/service/sqs/types"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/cloud/transient"
)

// Kind says what a message asks for.
type Kind string

// The kinds of message.
const (
	Recheck     Kind = "recheck"     // score the upload at this key again, if it needs that
	Leaderboard Kind = "leaderboard" // rebuild the leaderboard at this key
	Shard       Kind = "shard"       // compute one shard of this key's job for neural metrics
)

// Message is the body of an SQS message.
type Message struct {
	Kind  Kind   `json:"kind"`
	Key   Key    `json:"key"`
	Job   string `json:"job,omitempty"`
	Shard int    `json:"shard,omitempty"`
	// Depth counts the invocations that led to this message, one after the other. Send sets it.
	Depth int `json:"depth,omitempty"`
}

// ForRecheck asks for a predictions key to be checked again.
func ForRecheck(key string) Message { return Message{Kind: Recheck, Key: Key(key)} }

// ForLeaderboard asks for a benchmark's leaderboard to be rebuilt.
func ForLeaderboard(b bucket.Benchmark) Message {
	return Message{Kind: Leaderboard, Key: Key(b.LeaderboardKey())}
}

// Key is an S3 key. It travels form-encoded, as in S3's own events, because SQS
// refuses some characters that a key may hold.
type Key string

// MarshalText encodes the key.
func (k Key) MarshalText() ([]byte, error) {
	return []byte(strings.ReplaceAll(url.QueryEscape(string(k)), "%2F", "/")), nil
}

// UnmarshalText decodes the key.
func (k *Key) UnmarshalText(text []byte) error {
	key, err := url.QueryUnescape(string(text))
	*k = Key(key)
	return err
}

// Client is the part of SQS that Tula uses.
type Client interface {
	SendMessageBatch(context.Context, *sqs.SendMessageBatchInput, ...func(*sqs.Options)) (*sqs.SendMessageBatchOutput, error)
	ChangeMessageVisibility(context.Context, *sqs.ChangeMessageVisibilityInput, ...func(*sqs.Options)) (*sqs.ChangeMessageVisibilityOutput, error)
}

// Queue is one SQS queue. One with no URL is switched off: it drops what it is sent.
type Queue struct {
	Client Client
	URL    string
}

// On reports whether the queue exists.
func (q Queue) On() bool { return q.URL != "" }

// HasARN reports whether arn, the source of an event, is this queue.
func (q Queue) HasARN(arn string) bool {
	return q.On() && strings.HasSuffix(arn, ":"+q.URL[strings.LastIndexByte(q.URL, '/')+1:])
}

const (
	maxBatch    = 10 // SQS's limit
	maxAttempts = 3
)

// Send sends every message, or fails. It refuses a recheck late in a chain with [ErrLongChain].
func (q Queue) Send(ctx context.Context, messages ...Message) error {
	if depthOf(ctx) >= LastRecheck && slices.ContainsFunc(messages, func(m Message) bool { return m.Kind == Recheck }) {
		return ErrLongChain
	}
	return q.Forward(ctx, messages...)
}

// Forward is [Queue.Send] for the failure queue, from which a recheck starts no scoring.
func (q Queue) Forward(ctx context.Context, messages ...Message) error {
	if !q.On() {
		return nil
	}
	for batch := range slices.Chunk(messages, maxBatch) {
		entries := make([]types.SendMessageBatchRequestEntry, len(batch))
		for i, message := range batch {
			message.Depth = depthOf(ctx) + 1
			body, err := json.Marshal(message)
			if err != nil {
				return err
			}
			entries[i] = types.SendMessageBatchRequestEntry{Id: aws.String(strconv.Itoa(i)), MessageBody: aws.String(string(body))}
		}
		if err := q.sendBatch(ctx, entries); err != nil {
			return err
		}
	}
	return nil
}

// sendBatch retries the entries that fail. The SDK does not, because it counts a
// batch that fails in part as a success.
func (q Queue) sendBatch(ctx context.Context, entries []types.SendMessageBatchRequestEntry) error {
	const operation = "sqs:SendMessageBatch"
	for attempt := 1; ; attempt++ {
		out, err := q.Client.SendMessageBatch(ctx, &sqs.SendMessageBatchInput{QueueUrl: &q.URL, Entries: entries})
		if err != nil || len(out.Failed) == 0 {
			return transient.Of(operation, err)
		}
		if attempt == maxAttempts {
			return &transient.Call{Operation: operation, Reason: aws.ToString(out.Failed[0].Code)}
		}
		entries = slices.DeleteFunc(entries, func(entry types.SendMessageBatchRequestEntry) bool {
			return !slices.ContainsFunc(out.Failed, func(failed types.BatchResultErrorEntry) bool {
				return aws.ToString(failed.Id) == *entry.Id
			})
		})
	}
}

// RetryIn makes SQS deliver a received message again after wait. Without it the
// message waits for the visibility timeout, which is longer than a function's run.
func (q Queue) RetryIn(ctx context.Context, receipt string, wait time.Duration) error {
	_, err := q.Client.ChangeMessageVisibility(ctx, &sqs.ChangeMessageVisibilityInput{
		QueueUrl: &q.URL, ReceiptHandle: &receipt, VisibilityTimeout: int32(wait.Seconds()),
	})
	return transient.Of("sqs:ChangeMessageVisibility", err)
}
