package stacktest

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/cloud/dispatch"
	"github.com/tula-eval/tula/shared/internal/task"
)

func (s *Stack) triggers() (all []Trigger) {
	for _, f := range s.Functions {
		all = append(all, f.Triggers...)
	}
	for _, q := range s.Queues {
		all = append(all, q.Triggers...)
	}
	return all
}

// S3 has been reported to refuse them, with "Found overlapping prefixes for same action type".
func TestLifecycleRulesOfOneKindDoNotOverlap(t *testing.T) {
	var p struct {
		Lifecycle struct {
			Rules []map[string]any `yaml:"Rules"`
		} `yaml:"LifecycleConfiguration"`
	}
	Load(t).Resources["Bucket"].Decode(t, &p)
	kinds := map[string]string{
		"ExpirationInDays": "expiry", "ExpiredObjectDeleteMarker": "expiry", "NoncurrentVersionExpiration": "old versions", "AbortIncompleteMultipartUpload": "uploads",
	}
	prefixes := map[string][]string{}
	for _, rule := range p.Lifecycle.Rules {
		prefix, _ := rule["Prefix"].(string)
		for action, kind := range kinds {
			if rule[action] == nil {
				continue
			}
			if slices.ContainsFunc(prefixes[kind], func(other string) bool { return strings.HasPrefix(other, prefix) || strings.HasPrefix(prefix, other) }) {
				t.Errorf("the rule %s overlaps one of %q in %s", rule["Id"], prefixes[kind], kind)
			}
			prefixes[kind] = append(prefixes[kind], prefix)
		}
	}
	if !slices.Contains(prefixes["expiry"], bucket.Work) {
		t.Errorf("only %q expire", prefixes["expiry"])
	}
}

func TestThePortalExistsOnlyOnRequestAndIsThrottled(t *testing.T) {
	stack := Load(t)
	var api struct {
		Auth   any            `yaml:"Auth"`
		Limits map[string]int `yaml:"DefaultRouteSettings"`
	}
	stack.Resources["PortalApi"].Decode(t, &api)
	if api.Auth != nil || api.Limits["ThrottlingRateLimit"] == 0 || api.Limits["ThrottlingBurstLimit"] == 0 {
		t.Errorf("the portal's API has %+v", api)
	}
	for name, f := range stack.Functions {
		for _, route := range f.Routes {
			if isPortal := name == "PortalFunction"; isPortal != (route.API == "PortalApi") || isPortal != (stack.Resources[name].Condition == "HasPortal") {
				t.Errorf("%s serves %+v", name, route)
			}
		}
	}
	var parameter struct {
		Default string `yaml:"Default"`
	}
	portal := readTemplate(t).Parameters["Portal"]
	if must(t, portal.Decode(&parameter)); parameter.Default != "off" || stack.Resources["PortalApi"].Condition != "HasPortal" {
		t.Error("the portal exists by default")
	}
}

func TestTheKeeperHearsOfEachDeployment(t *testing.T) {
	if !Load(t).Functions["KeeperFunction"].AfterUpdate {
		t.Error("nothing would write an earlier version's results again")
	}
}

// S3 refuses overlapping filters, but only when the stack is deployed.
func TestNotificationFiltersDoNotOverlap(t *testing.T) {
	var prefixes []string
	for _, trigger := range Load(t).triggers() {
		if !trigger.Bridge && trigger.Created {
			prefixes = append(prefixes, trigger.Prefix)
		}
	}
	if len(prefixes) < 2 {
		t.Errorf("found only the filters %q", prefixes)
	}
	for i, a := range prefixes {
		for j, b := range prefixes {
			if i != j && strings.HasPrefix(a, b) {
				t.Errorf("%q overlaps %q", a, b)
			}
		}
	}
}

func TestEveryUploadAndDeletionReachesItsFunction(t *testing.T) {
	stack := Load(t)
	for key, want := range map[string]string{
		"predictions/asr/b/f":             "AsrFunction KeeperFunction",
		"predictions/ocr/b/f":             "KeeperFunction OcrFunction",
		"predictions/translation/b/f":     "KeeperFunction TranslationFunction",
		"predictions/transliteration/b/f": "KeeperFunction TransliterationFunction",
		"predictions/ASR/b/f":             "KeeperFunction",
		"references/asr/b/f":              "KeeperFunction",
		"outputs/asr/b/system/f":          "OutputsQueue",
		"results/asr/b/f.json":            "",
	} {
		for _, deleted := range []bool{false, true} {
			var got []string
			for _, e := range stack.Route(dispatch.Change{Key: key, Deleted: deleted}) {
				got = append(got, e.Function+e.Queue)
			}
			if strings.Join(got, " ") != want {
				t.Errorf("%s, deleted %t, goes to %q, want %q", key, deleted, got, want)
			}
		}
	}
}

// Only the API and the portal, which no event starts, may write to a key that starts a
// function. The others delete asks, whose events then do nothing, and send each other
// messages. The simulation shows that those end.
func TestNoFunctionsWritesCanTriggerAFunction(t *testing.T) {
	stack := Load(t)
	for name, writer := range stack.Functions {
		if len(writer.Routes) > 0 {
			fed := slices.ContainsFunc(slices.Collect(maps.Values(stack.Queues)), func(q *Queue) bool { return q.Function == name })
			if len(writer.Triggers) > 0 || fed {
				t.Errorf("events start %s", name)
			}
			continue
		}
		for _, s := range writer.Policy {
			if !s.Action.match("s3:PutObject", nil) && !s.Action.match("s3:DeleteObject", nil) {
				continue
			}
			for _, resource := range s.Resource {
				fixed, _, _ := strings.Cut(strings.TrimPrefix(resource, ObjectARN("")), "*")
				deletesAsks := strings.HasSuffix(resource, "/.ask-*") && !s.Action.match("s3:PutObject", nil)
				for _, trigger := range stack.triggers() {
					if !deletesAsks && (strings.HasPrefix(fixed, trigger.Prefix) || strings.HasPrefix(trigger.Prefix, fixed)) {
						t.Errorf("%s may write to %s, which starts a function", name, resource)
					}
				}
			}
		}
	}
}

func TestEachFunctionReachesOnlyItsOwnPrefixes(t *testing.T) {
	stack := Load(t)
	owners := map[string]string{"AsrFunction": task.ASR, "OcrFunction": task.OCR, "TranslationFunction": task.Translation, "TransliterationFunction": task.Transliteration, "BertScoreFunction": task.Translation}
	for name, own := range owners {
		for _, top := range []string{bucket.References, bucket.Predictions, bucket.Outputs, bucket.Scores, bucket.Results, bucket.Reports, bucket.Rows, bucket.Leaderboards} {
			for _, other := range task.All() {
				for _, action := range []string{"s3:GetObject", "s3:PutObject", "s3:DeleteObject"} {
					if (other != own || top == bucket.Leaderboards) && stack.Functions[name].Policy.Allows(action, ObjectARN(top+other+"/b/f")) {
						t.Errorf("%s may %s under %s%s/", name, action, top, other)
					}
				}
			}
		}
	}
	for name, f := range stack.Functions {
		for _, s := range f.Policy {
			if slices.ContainsFunc(slices.Concat(s.Action, s.Resource), func(p string) bool { return p == "*" || strings.HasSuffix(p, ":*") }) {
				t.Errorf("%s has the blanket grant %+v", name, s)
			}
		}
	}
	if stack.Functions["KeeperFunction"].Policy.Allows("s3:GetObject", ObjectARN("references/asr/b/ref.txt")) {
		t.Error("the keeper may read references")
	}
}

func TestEveryFailureEndsAtTheKeeperOrTheAlarm(t *testing.T) {
	stack := Load(t)
	for name, f := range stack.Functions {
		if len(f.Triggers) > 0 && (f.Retries != 2 || stack.Queues[f.OnFailure].Function != "KeeperFunction") {
			t.Errorf("%s has %d retries, and then %q", name, f.Retries, f.OnFailure)
		}
	}
	for name, q := range stack.Queues {
		if name == "DeadLetterQueue" {
			continue
		}
		f := stack.Functions[q.Function]
		next := "FailureQueue"
		if f.Name == "KeeperFunction" {
			next = "DeadLetterQueue"
		} else if q.BatchSize != 1 {
			t.Errorf("%s puts %d jobs in one invocation", name, q.BatchSize)
		}
		if q.DeadLetters != next || !q.PartialFailures || q.Visibility <= f.Timeout {
			t.Errorf("%+v, for a function with a timeout of %d", q, f.Timeout)
		}
		for _, action := range []string{"sqs:ReceiveMessage", "sqs:DeleteMessage", "sqs:GetQueueAttributes", "sqs:ChangeMessageVisibility"} {
			if !f.Policy.Allows(action, q.ARN) {
				t.Errorf("%s may not %s on %s", f.Name, action, name)
			}
		}
	}
	var alarm struct {
		Dimensions []map[string]string `yaml:"Dimensions"`
	}
	stack.Resources["DeadLetterAlarm"].Decode(t, &alarm)
	if got := alarm.Dimensions[0]["Value"]; got != "DeadLetterQueue" {
		t.Errorf("the alarm watches %q", got)
	}
}

func TestTheBucketIsKeptAndPrivate(t *testing.T) {
	stack := Load(t)
	var p struct {
		Versioning map[string]string `yaml:"VersioningConfiguration"`
		Encryption map[string]any    `yaml:"BucketEncryption"`
		Public     map[string]bool   `yaml:"PublicAccessBlockConfiguration"`
	}
	stack.Resources["Bucket"].Decode(t, &p)
	blocks := slices.Collect(maps.Values(p.Public))
	if stack.Resources["Bucket"].DeletionPolicy != "RetainExceptOnCreate" || p.Versioning["Status"] != "Enabled" || len(p.Encryption) == 0 || len(blocks) != 4 || slices.Contains(blocks, false) {
		t.Errorf("%+v", p)
	}
	var policy struct {
		Document policyDocument `yaml:"PolicyDocument"`
	}
	stack.Resources["BucketPolicy"].Decode(t, &policy)
	if s := policy.Document.Statement[0]; s.Effect != "Deny" || !s.Resource.match(ObjectARN("x"), nil) || !s.Condition["Bool"]["aws:SecureTransport"].match("false", nil) {
		t.Errorf("plain HTTP is not denied: %+v", s)
	}
}
