package api_test

import (
	"maps"
	"net/http"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tula-eval/tula/shared/internal/cloud/api"
	"github.com/tula-eval/tula/shared/internal/cloud/stacktest"
	"github.com/tula-eval/tula/shared/internal/problem"
)

// caller is who may call a route, beside a maintainer.
type caller string

const (
	nobodyElse caller = "maintainer"
	submitter  caller = "submitter"
	ownTeam    caller = "team"
)

func callerOf(t *testing.T, route string) caller {
	t.Helper()
	switch id := operations(closedDocument())[route].OperationID; id {
	case "score", "scoreULCA", "listMetrics", "listBenchmarks", "getOpenAPI", "putPredictions", "uploadPredictions", "getResult", "getResultOfTeam", "getLeaderboard", "compare":
		return submitter
	case "teamPutPredictions", "teamUploadPredictions", "teamListPredictions", "teamGetResult", "teamGetLeaderboard", "teamMarkPrimary", "teamGetRules":
		return ownTeam
	case "scoreBenchmark", "putReferences", "putPartReferences", "uploadReferences", "uploadPartReferences", "getReport", "getReportOfTeam", "getDiff",
		"getScores", "getScoresOfFile", "getScoresOfTeam", "deleteBenchmark", "deleteReferences", "deletePartReferences", "deletePredictions", "deletePredictionsOfTeam":
		return nobodyElse
	default:
		t.Fatalf("say here who may call %s", id)
		return ""
	}
}

// awkwardNames are the words of the routes, and the name of the team that the tests call as.
func awkwardNames() []string {
	return strings.Fields("red red2 predictions references results reports score scores upload leaderboard compare diff teams v1 benchmarks *")
}

// awkwardPaths fills a route in with every choice of awkward names.
func awkwardPaths(route string) []string {
	lines := []string{strings.ReplaceAll(route, "{task}", "asr")}
	for _, variable := range []string{"{benchmark}", "{team}", "{part}", "{file}"} {
		if !strings.Contains(route, variable) {
			continue
		}
		var next []string
		for _, line := range lines {
			for _, name := range awkwardNames() {
				next = append(next, strings.ReplaceAll(line, variable, name))
			}
		}
		lines = next
	}
	return lines
}

func invokes(policy stacktest.Policy, team, line string) bool {
	method, path, _ := strings.Cut(line, " ")
	return policy.AllowsWith("execute-api:Invoke", stacktest.RouteARN(method, path), stacktest.Context{stacktest.TeamTag: team})
}

var pathVariable = regexp.MustCompile(`\{\w+\}`)

// API Gateway refuses to deploy two routes that name the variable at one place differently.
func TestTheTemplateHasOneNameForEachPathVariable(t *testing.T) {
	names := map[string]string{}
	for _, route := range stacktest.Load(t).Functions["ApiFunction"].Routes {
		for _, at := range pathVariable.FindAllStringIndex(route.Path, -1) {
			before, name := route.Path[:at[0]], route.Path[at[0]:at[1]]
			if other, ok := names[before]; ok && other != name {
				t.Errorf("%s is followed by both %s and %s", before, other, name)
			}
			names[before] = name
		}
	}
}

func TestTheTemplateListsEveryRouteBehindIAM(t *testing.T) {
	stack := stacktest.Load(t)
	var listed []string
	for _, f := range stack.Functions {
		for _, route := range f.Routes {
			if f.Name == "PortalFunction" && route.API == "PortalApi" { // which takes tokens
				continue
			}
			listed = append(listed, pathVariable.ReplaceAllString(route.Method+" "+route.Path, "{}"))
			if f.Name != "ApiFunction" || route.API != "Api" || route.Authorizer != "" {
				t.Errorf("%s has %+v, which is not behind Api's own authoriser", f.Name, route)
			}
		}
	}
	var served []string
	for route := range operations(closedDocument()) {
		served = append(served, pathVariable.ReplaceAllString(route, "{}"))
	}
	slices.Sort(listed)
	slices.Sort(served)
	if diff := cmp.Diff(served, listed); diff != "" {
		t.Errorf("the routes differ (-handler +template):\n%s", diff)
	}

	var api struct {
		Auth     object         `yaml:"Auth"`
		Throttle map[string]int `yaml:"DefaultRouteSettings"`
		Logs     object         `yaml:"AccessLogSettings"`
	}
	stack.Resources["Api"].Decode(t, &api)
	if diff := cmp.Diff(object{"EnableIamAuthorizer": true, "DefaultAuthorizer": "AWS_IAM"}, api.Auth); diff != "" {
		t.Errorf("Api's Auth differs:\n%s", diff)
	}
	if api.Throttle["ThrottlingRateLimit"] < 1 || api.Throttle["ThrottlingBurstLimit"] < 1 || api.Logs["Format"] == nil {
		t.Errorf("Api lacks throttling or an access log: %+v", api)
	}
	var function object
	stack.Resources["ApiFunction"].Decode(t, &function)
	if timeout := stack.Functions["ApiFunction"].Timeout; timeout <= 25 || function["FunctionUrlConfig"] != nil {
		t.Errorf("ApiFunction has a URL of its own, or its %d s end before a request's deadline", timeout)
	}
}

func TestEachRouteAgainstEachPolicy(t *testing.T) {
	policies := stacktest.Load(t).Policies
	for route := range operations(closedDocument()) {
		who := callerOf(t, route)
		for _, line := range awkwardPaths(route) {
			// The denies of the maintainers' routes also match the results of teams with these names.
			denied := strings.Contains(route, "/results/{team}/") && (slices.Contains([]string{"reports", "scores"}, path.Base(path.Dir(line))) || strings.HasSuffix(line, "/compare/diff"))
			if got, want := invokes(policies["SubmitterPolicy"], "red", line), who == submitter && !denied; got != want {
				t.Fatalf("a submitter may %s: %t, want %t", line, got, want)
			}
			for _, team := range []string{"red", "benchmarks"} {
				if got, want := invokes(policies["TeamPolicy"], team, line), who == ownTeam && strings.Split(line, "/")[3] == team; got != want {
					t.Fatalf("the team %s may %s: %t, want %t", team, line, got, want)
				}
			}
			if !invokes(policies["MaintainerPolicy"], "", line) {
				t.Fatalf("a maintainer may not %s", line)
			}
		}
	}
}

// IAM may see a path before it is decoded, and a deny of "reports" would then miss
// "%72eports". So whatever the allows alone let through, the handler must refuse.
func TestClosedRoutesDoNotDependOnDenies(t *testing.T) {
	r := newQuietRig(t)
	for name, who := range map[string]caller{"SubmitterPolicy": submitter, "TeamPolicy": ownTeam} {
		allows := slices.DeleteFunc(stacktest.Load(t).Policies[name], func(s stacktest.Statement) bool { return s.Effect != "Allow" })
		for route := range operations(closedDocument()) {
			if callerOf(t, route) == who {
				continue
			}
			for _, line := range awkwardPaths(route) {
				if invokes(allows, "red", line) {
					r.call(line, anyBody).refuses(400, problem.BadKey, "IAM")
				}
			}
		}
	}
}

// Whatever a team names in its routes, the API touches only its own files and what is public.
func TestATeamsRoutesTouchOnlyItsOwnKeys(t *testing.T) {
	r := newQuietRig(t)
	for _, name := range awkwardNames() {
		r.store("references/asr/"+name+"/ref.txt", "a\n")
		for route := range operations(closedDocument()) {
			if callerOf(t, route) != ownTeam {
				continue
			}
			r.s3.touched = nil
			r.call(pathOf(strings.Replace(route, "{team}", "red", 1), name, name), "a\n")
			own := regexp.MustCompile("^(predictions|results)/asr/" + regexp.QuoteMeta(name) + "/red/[^/]*$|^slots/asr/[^/]+/red.json$|^(leaderboards|rules)/|" +
				"^(references|predictions|outputs|scores)/asr/[^/]+/$") // these are only listed
			for _, key := range r.s3.touched {
				if !own.MatchString(key) {
					t.Errorf("%s, with the name %s, touched %s", route, name, key)
				}
			}
		}
	}
}

func TestOnlyTheAuthorisedRouteIsServed(t *testing.T) {
	r := newQuietRig(t)
	routes := slices.Collect(maps.Keys(operations(closedDocument())))
	for _, route := range routes {
		for _, authorised := range slices.Concat(routes, []string{"", "$default"}) {
			if authorised != route {
				other := request(pathOf(route, "b", "a"), anyBody)
				r.send(other.WithContext(api.WithRoute(t.Context(), authorised))).refuses(http.StatusBadRequest, problem.BadKey, "route")
			}
		}
	}
	if r.s3.touched != nil {
		t.Errorf("refused requests touched %q", r.s3.touched)
	}
}
