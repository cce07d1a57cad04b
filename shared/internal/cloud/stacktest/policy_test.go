package stacktest

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
)

func TestPoliciesAreReadAsIAMReadsThem(t *testing.T) {
	p := Policy{
		{Effect: "Allow", Action: Patterns{"s3:Get*"}, Resource: Patterns{"a/*/c", "home/${user}/?*"}},
		{Effect: "Deny", Action: Patterns{"*"}, Resource: Patterns{"a/secret/*"}},
		{Effect: "Deny", Action: Patterns{"*"}, Resource: Patterns{"a/guarded/*"}, Condition: map[string]map[string]Patterns{"StringNotLike": {"user": {"x*"}}}},
		{Effect: "Allow", Action: Patterns{"*"}, Resource: Patterns{"known"}, Condition: map[string]map[string]Patterns{"Null": {"user": {"false"}}}},
	}
	for resource, want := range map[string]struct{ anonymous, x bool }{
		"a/b/c": {true, true}, "a/b/b/c": {true, true}, "a/b/cd": {}, "b/a/b/c": {}, "a/secret/c": {},
		"a/guarded/c": {x: true}, "known": {x: true}, "home/x/f": {x: true}, "home/x/": {}, "home/y/f": {}, "home//f": {},
	} {
		if p.Allows("s3:GetObject", resource) != want.anonymous || p.AllowsWith("s3:GetObject", resource, Context{"user": "x"}) != want.x || p.Allows("s3:PutObject", resource) {
			t.Errorf("%s: want %+v", resource, want)
		}
	}
}

// rights lists what a caller may do with a key, and whether it may list with that prefix.
func rights(policy Policy, caller Context, key string) string {
	var all []string
	try := func(name, action, resource string, request Context) {
		maps.Copy(request, caller)
		if policy.AllowsWith(action, resource, request) {
			all = append(all, name)
		}
	}
	object := ObjectARN(key)
	try("read", "s3:GetObject", object, Context{})
	try("read-old", "s3:GetObjectVersion", object, Context{})
	try("add", "s3:PutObject", object, Context{"s3:if-none-match": "*", "s3:ObjectCreationOperation": "true"})
	try("replace", "s3:PutObject", object, Context{"s3:ObjectCreationOperation": "true"})
	try("replace-if-match", "s3:PutObject", object, Context{"s3:if-match": `"etag"`, "s3:ObjectCreationOperation": "true"})
	try("multipart", "s3:PutObject", object, Context{"s3:ObjectCreationOperation": "false"})
	try("multipart-with-header", "s3:PutObject", object, Context{"s3:if-none-match": "*", "s3:ObjectCreationOperation": "false"})
	try("delete", "s3:DeleteObject", object, Context{})
	try("delete-old", "s3:DeleteObjectVersion", object, Context{})
	try("list", "s3:ListBucket", BucketARN, Context{"s3:prefix": key})
	return strings.Join(all, " ")
}

const writes = "add replace replace-if-match multipart multipart-with-header"

// keys returns every key under every top-level folder that is made of up to five of the names.
func keys(names ...string) []string {
	level := []string{
		bucket.Predictions, bucket.Outputs, bucket.Results, bucket.Leaderboards, bucket.Rules,
		bucket.References, bucket.Scores, bucket.Standings, bucket.Reports, bucket.Rows, bucket.Slots, bucket.Work, "teams/",
	}
	all := []string{""}
	for range 5 {
		var next []string
		for _, folder := range level {
			for _, name := range names {
				all, next = append(all, folder+name), append(next, folder+name+"/")
			}
		}
		level = next
	}
	return all
}

func TestEveryKeyAgainstTheSubmittersAndMaintainersPolicies(t *testing.T) {
	policies := Load(t).Policies
	for _, key := range keys("", "results", "references") {
		top, _, _ := strings.Cut(key, "/")
		want := map[string]string{"predictions": writes + " list", "outputs": writes + " list", "results": "read list", "leaderboards": "read list", "rules": "read list"}[top]
		if got := rights(policies["SubmitterPolicy"], nil, key); got != want {
			t.Fatalf("on %q a submitter has %q, want %q", key, got, want)
		}
		if got := rights(policies["MaintainerPolicy"], nil, key); got != "read read-old "+writes+" delete list" {
			t.Fatalf("on %q a maintainer has %q", key, got)
		}
	}
}

func TestEveryKeyAgainstTheTeamPolicy(t *testing.T) {
	policy := Load(t).Policies["TeamPolicy"]
	// Each team meets its own name at every step, and a name that starts or ends with its own.
	for team, other := range map[string]string{"red": "red2", "results": "my results", "a:b+c=d@e.f": "a"} {
		for _, key := range keys("", team, other) {
			want := ""
			switch steps := strings.Split(key, "/"); {
			case len(steps) > 5 || len(steps) == 1:
			case steps[0] == "leaderboards" || steps[0] == "rules":
				want = "read list"
			case len(steps) == 5 && steps[3] == team:
				want = map[string]string{"predictions": "add list", "results": "read list"}[steps[0]]
			}
			if got := rights(policy, Context{TeamTag: team}, key); got != want {
				t.Fatalf("on %q the team %q has %q, want %q", key, team, got, want)
			}
		}
	}
}

// So a bug in the portal can leak no reference, report, row or hidden score, and change no file.
func TestEveryKeyAgainstThePortalsRole(t *testing.T) {
	policy := Load(t).Functions["PortalFunction"].Policy
	for _, key := range append(keys("", "results", "uploads"), "teams/tokens.json") {
		top, _, _ := strings.Cut(key, "/")
		want := map[string]string{"rules": "read list", "leaderboards": "read", "predictions": "list"}[top]
		switch inTeam := strings.Count(key, "/") >= 4; {
		case key == "teams/tokens.json", top == "results" && inTeam:
			want = "read"
		case top == "predictions" && inTeam:
			want = "add multipart-with-header list"
		case strings.HasPrefix(key, "work/uploads/"):
			want = "read " + writes + " delete list"
		}
		if got := rights(policy, nil, key); got != want {
			t.Fatalf("on %q the portal has %q, want %q", key, got, want)
		}
	}
	for _, s := range policy {
		if slices.ContainsFunc(s.Action, func(action string) bool { return !strings.HasPrefix(action, "s3:") }) {
			t.Errorf("the portal may %q", s.Action)
		}
	}
}

func TestACallerWithoutAGoodTagCanDoNothing(t *testing.T) {
	policy := Load(t).Policies["TeamPolicy"]
	callers := []Context{{}, {"aws:PrincipalTag/team": "red"}}
	for _, tag := range []string{"", "/", "b/red", "red/", "/red", ".", "..", ".red", "red/benchmarks/asr"} {
		callers = append(callers, Context{TeamTag: tag})
	}
	for _, caller := range callers {
		tag := caller[TeamTag]
		for _, key := range []string{"predictions/asr/b/" + tag + "/f", "results/asr/b/" + tag + "/f.json", "results/asr/" + tag + "/f.json", "results/asr/b/red/f.json", "leaderboards/asr/b.json"} {
			if got := rights(policy, caller, key); got != "" {
				t.Errorf("on %q the caller %v has %q", key, caller, got)
			}
		}
		for _, team := range []string{tag, "red"} {
			if policy.AllowsWith("execute-api:Invoke", RouteARN("GET", "/v1/teams/"+team+"/benchmarks/asr/b/leaderboard"), caller) {
				t.Errorf("the caller %v may use the routes of %q", caller, team)
			}
		}
	}
}

func TestSubmittersAndTeamsAreAllowedNoOtherAction(t *testing.T) {
	stack := Load(t)
	tested := []string{"execute-api:Invoke", "s3:GetObject", "s3:PutObject", "s3:ListBucket"}
	for name, actions := range map[string][]string{"TeamPolicy": tested, "SubmitterPolicy": slices.Concat(tested, []string{"s3:AbortMultipartUpload"})} {
		if stack.Outputs[name] != name {
			t.Errorf("the stack does not output %s", name)
		}
		for _, s := range stack.Policies[name] {
			for _, action := range s.Action {
				if s.Effect == "Allow" && !slices.Contains(actions, action) {
					t.Errorf("%s allows %s", name, action)
				}
			}
		}
	}
}
