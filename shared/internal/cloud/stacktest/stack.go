// Package stacktest reads template.yaml for tests, so that they route events,
// set variables and refuse calls as the deployed stack does. No program imports it.
package stacktest

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tula-eval/tula/shared/internal/cloud/dispatch"
)

// Stack is the template with its default parameters. Everything is keyed by logical id.
type Stack struct {
	Resources map[string]Resource
	Functions map[string]*Function
	Queues    map[string]*Queue
	Policies  map[string]Policy // the managed ones
	Outputs   map[string]string
}

// Function is a Lambda function and what starts it.
type Function struct {
	Name     string
	Env      map[string]string
	Timeout  int
	Policy   Policy
	Triggers []Trigger
	Routes   []Route
	// AfterUpdate says that CloudFormation's event for a finished update starts it.
	AfterUpdate bool
	Retries     int    // of an asynchronous event
	OnFailure   string // the queue that gets it after those
}

// Trigger is an S3 notification or an EventBridge rule.
type Trigger struct {
	Prefix           string
	Created, Deleted bool
	Bridge           bool
}

// Route is a route of the HTTP API.
type Route struct {
	API, Method, Path string
	// Authorizer overrides the API's default one if it is not empty.
	Authorizer string
}

// Queue is an SQS queue and the function that it feeds, if any.
type Queue struct {
	Name, ARN   string
	Visibility  int
	Delay       int       // the seconds before a new message is delivered
	Triggers    []Trigger // the S3 notifications that it gets
	DeadLetters string    // the queue that gets a message after MaxReceives
	MaxReceives int
	Function    string
	BatchSize   int
	Concurrency int // how many runs of the function its messages may start at once
	// PartialFailures says that Lambda retries only the function's batchItemFailures.
	PartialFailures bool
}

type functionProperties struct {
	MemorySize  int `yaml:"MemorySize"`
	Timeout     int `yaml:"Timeout"`
	Environment struct {
		Variables map[string]string `yaml:"Variables"`
	} `yaml:"Environment"`
	Policies []policyDocument `yaml:"Policies"`
	Events   map[string]struct {
		Type       string          `yaml:"Type"`
		Properties eventProperties `yaml:"Properties"`
	} `yaml:"Events"`
	Invoke struct {
		Retries      int `yaml:"MaximumRetryAttempts"`
		Destinations map[string]struct {
			Destination string `yaml:"Destination"`
		} `yaml:"DestinationConfig"`
	} `yaml:"EventInvokeConfig"`
}

type eventProperties struct {
	Events []string `yaml:"Events"`
	Filter map[string]struct {
		Rules []map[string]string `yaml:"Rules"`
	} `yaml:"Filter"`
	Pattern struct {
		DetailType []string `yaml:"detail-type"`
		Detail     struct {
			Object struct{ Key []struct{ Prefix string } }
			Stack  struct{ Status []string } `yaml:"status-details"`
		}
	} `yaml:"Pattern"`
	API    string            `yaml:"ApiId"`
	Method string            `yaml:"Method"`
	Path   string            `yaml:"Path"`
	Auth   map[string]string `yaml:"Auth"`
}

// Load reads the template.
func Load(t testing.TB) *Stack {
	t.Helper()
	tpl := readTemplate(t)
	s := &Stack{tpl.Resources, map[string]*Function{}, map[string]*Queue{}, map[string]Policy{}, map[string]string{}}
	for name, output := range tpl.Outputs {
		s.Outputs[name] = output.Value
	}
	for name, r := range tpl.Resources {
		switch r.Type {
		case "AWS::Serverless::Function":
			p := tpl.Globals.Function
			p.Environment.Variables = maps.Clone(p.Environment.Variables)
			r.Decode(t, &p)
			s.Functions[name] = newFunction(t, name, p)
		case "AWS::SQS::Queue":
			var p struct {
				Visibility int `yaml:"VisibilityTimeout"`
				Delay      int `yaml:"DelaySeconds"`
				Redrive    struct {
					Target string `yaml:"deadLetterTargetArn"`
					Max    int    `yaml:"maxReceiveCount"`
				} `yaml:"RedrivePolicy"`
			}
			r.Decode(t, &p)
			s.Queues[name] = &Queue{Name: name, ARN: queueARNPrefix + name, Visibility: p.Visibility, Delay: p.Delay, DeadLetters: queueName(p.Redrive.Target), MaxReceives: p.Redrive.Max}
		case "AWS::IAM::ManagedPolicy":
			var p struct {
				Document policyDocument `yaml:"PolicyDocument"`
			}
			r.Decode(t, &p)
			s.Policies[name] = p.Document.Statement
		}
	}
	for _, r := range tpl.Resources {
		if r.Type == "AWS::Lambda::EventSourceMapping" {
			var p struct {
				Source    string         `yaml:"EventSourceArn"`
				Function  string         `yaml:"FunctionName"`
				BatchSize int            `yaml:"BatchSize"`
				Responses []string       `yaml:"FunctionResponseTypes"`
				Scaling   map[string]int `yaml:"ScalingConfig"`
			}
			r.Decode(t, &p)
			q := s.Queues[queueName(p.Source)]
			q.Function, q.BatchSize, q.Concurrency = p.Function, p.BatchSize, p.Scaling["MaximumConcurrency"]
			q.PartialFailures = slices.Contains(p.Responses, "ReportBatchItemFailures")
		}
	}
	var b struct {
		Notifications struct {
			Queues []struct {
				Event           string `yaml:"Event"`
				Queue           string `yaml:"Queue"`
				eventProperties `yaml:",inline"`
			} `yaml:"QueueConfigurations"`
		} `yaml:"NotificationConfiguration"`
	}
	tpl.Resources["Bucket"].Decode(t, &b)
	for _, n := range b.Notifications.Queues {
		q := s.Queues[queueName(n.Queue)]
		n.Events = []string{n.Event}
		q.Triggers = append(q.Triggers, n.trigger(t))
	}
	return s
}

func (e eventProperties) trigger(t testing.TB) Trigger {
	t.Helper()
	rules := e.Filter["S3Key"].Rules
	if len(rules) != 1 || rules[0]["Name"] != "prefix" {
		t.Fatal("template.yaml: an S3 notification needs just a prefix, or this package needs to learn more")
	}
	return Trigger{rules[0]["Value"], slices.Contains(e.Events, "s3:ObjectCreated:*"), slices.Contains(e.Events, "s3:ObjectRemoved:*"), false}
}

func (t Trigger) matches(c dispatch.Change) bool {
	return strings.HasPrefix(c.Key, t.Prefix) && (c.Deleted && t.Deleted || !c.Deleted && t.Created)
}

func newFunction(t testing.TB, name string, p functionProperties) *Function {
	t.Helper()
	f := &Function{
		Name: name, Env: p.Environment.Variables, Timeout: p.Timeout,
		Retries: p.Invoke.Retries, OnFailure: queueName(p.Invoke.Destinations["OnFailure"].Destination),
	}
	f.Env[dispatch.EnvMemory] = strconv.Itoa(p.MemorySize)
	for _, document := range p.Policies {
		f.Policy = append(f.Policy, document.Statement...)
	}
	for _, id := range slices.Sorted(maps.Keys(p.Events)) {
		switch e := p.Events[id].Properties; p.Events[id].Type {
		case "S3":
			f.Triggers = append(f.Triggers, e.trigger(t))
		case "EventBridgeRule":
			f.AfterUpdate = f.AfterUpdate || slices.Contains(e.Pattern.Detail.Stack.Status, "UPDATE_COMPLETE")
			for _, key := range e.Pattern.Detail.Object.Key {
				f.Triggers = append(f.Triggers, Trigger{key.Prefix, slices.Contains(e.Pattern.DetailType, "Object Created"), slices.Contains(e.Pattern.DetailType, "Object Deleted"), true})
			}
		case "HttpApi":
			f.Routes = append(f.Routes, Route{e.API, e.Method, e.Path, e.Auth["Authorizer"]})
		default:
			t.Fatalf("template.yaml: %s's event %s is of a type that this package does not know", name, id)
		}
	}
	return f
}

// Getenv reads the function's environment.
func (f *Function) Getenv(name string) string { return f.Env[name] }

// Invocation is an asynchronous event for a function, or else a message for a queue.
type Invocation struct {
	Function, Queue string
	Payload         json.RawMessage
}

// Route returns the events that a change in the bucket causes, in the order of their functions' names.
func (s *Stack) Route(c dispatch.Change) []Invocation {
	var all []Invocation
	for _, name := range slices.Sorted(maps.Keys(s.Functions)) {
		for _, trigger := range s.Functions[name].Triggers {
			switch {
			case !trigger.matches(c):
			case trigger.Bridge:
				all = append(all, Invocation{Function: name, Payload: c.BridgeEvent()})
			default:
				all = append(all, Invocation{Function: name, Payload: c.Notification()})
			}
		}
	}
	for name, q := range s.Queues { // filters do not overlap, so at most one matches
		if slices.ContainsFunc(q.Triggers, func(t Trigger) bool { return t.matches(c) }) {
			all = append(all, Invocation{Queue: name, Payload: c.Notification()})
		}
	}
	return all
}

// queueName takes a queue's name from its URL or its ARN.
func queueName(id string) string { return id[strings.LastIndexAny(id, ":/")+1:] }
