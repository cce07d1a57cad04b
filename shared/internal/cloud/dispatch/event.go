package dispatch

import (
	"cmp"
	"encoding/json"
	"net/url"
	"slices"
	"strconv"
	"time"

	"github.com/aws/aws-lambda-go/events"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/cloud/queue"
)

// event holds what Tula reads of an S3 notification, an SQS batch, or an event from
// EventBridge. S3's test event is none of these, and names no key.
type event struct {
	Records []record `json:"Records"`
	Source  string   `json:"source"`
	Detail  struct {
		Object struct {
			Key string `json:"key"`
		} `json:"object"`
	} `json:"detail"`
}

// record is a record from S3 or from SQS. The only field that both have is eventSource.
type record struct {
	events.SQSMessage
	S3        events.S3Entity `json:"s3"`
	EventTime time.Time       `json:"eventTime"`
	depth     int             // of its message
}

// receives counts the times that SQS handed the message out, from any queue.
func (r record) receives() int {
	n, _ := strconv.Atoi(r.Attributes["ApproximateReceiveCount"])
	return max(n, 1)
}

// everyKey stands for all the bucket's keys, which a deployment may have made stale.
const everyKey = "*"

// keys lists the keys that may have changed.
func (e event) keys() []string {
	if e.Source == "aws.cloudformation" {
		return []string{everyKey}
	}
	var keys []string
	for _, r := range e.Records {
		if key := r.S3.Object.URLDecodedKey; key != "" {
			keys = append(keys, key)
		}
	}
	// EventBridge sends every key under predictions/, but only those that start no
	// task's function are needed. AWS does not say whether it encodes them. Checking
	// a key that holds nothing does no harm, so both the raw and the decoded key count.
	raw := e.Detail.Object.Key
	decoded, _ := url.QueryUnescape(raw)
	for _, key := range []string{raw, decoded} {
		if key != "" && bucket.TaskOf(key) == "" && !slices.Contains(keys, key) {
			keys = append(keys, key)
		}
	}
	return keys
}

// messages returns an SQS batch's distinct messages, and the greatest depth among them.
// A burst of uploads puts many copies of one message in a batch. The notifications for
// the files of one system's folder are joined too.
func (e event) messages() (distinct []message, depth int) {
	places := map[string]int{}
	for _, r := range e.Records {
		if r.EventSource != "aws:sqs" {
			continue
		}
		var m message
		if m.err = json.Unmarshal([]byte(r.Body), &m); m.RequestPayload != nil {
			m.Depth = 1 // it comes after the invocation that failed
		}
		r.depth, depth = m.Depth, max(depth, m.Depth)
		subject := cmp.Or(m.subject(), r.Body)
		if i, seen := places[subject]; seen {
			distinct[i].copies, distinct[i].Records = append(distinct[i].copies, r), append(distinct[i].Records, m.Records...)
			continue
		}
		m.copies, places[subject] = []record{r}, len(distinct)
		distinct = append(distinct, m)
	}
	return distinct, depth
}

// subject is the same for messages that ask for the same work. It may be empty.
func (m message) subject() string {
	if m.Kind == queue.Leaderboard {
		return string(m.Key)
	}
	if len(m.Records) == 1 {
		if s, ok := bucket.ParseOutput(m.Records[0].S3.Object.URLDecodedKey); ok {
			return s.OutputsFolder()
		}
	}
	return ""
}

// message is the body of an SQS message. It is one of Tula's own, an S3 notification,
// or the record that Lambda sends to the on-failure queue when it gives an event up.
type message struct {
	queue.Message
	copies []record // the records of the batch that it stands for
	err    error    // why it could not be read

	Records []record `json:"Records"`
	Event   string   `json:"Event"` // only S3's test event has it

	RequestPayload *event `json:"requestPayload"`
	RequestContext struct {
		Condition string `json:"condition"`
	} `json:"requestContext"`
	ResponsePayload struct {
		ErrorType    string `json:"errorType"`
		ErrorMessage string `json:"errorMessage"`
	} `json:"responsePayload"`
}
