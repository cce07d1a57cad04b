package portal_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/cloud/service"
)

const red = " /v1/teams/red/benchmarks/asr/calls"

var teamRoutes = []string{
	"PUT" + red + "/predictions/a.txt", "POST" + red + "/predictions/a.txt/upload", "GET" + red + "/predictions",
	"PUT" + red + "/primary", "GET" + red + "/rules", "GET" + red + "/results/a.txt", "GET" + red + "/leaderboard",
}

func TestOnlyATeamsOwnTokenOpensItsRoutes(t *testing.T) {
	r := newRig(t, `{}`)
	r.call("0", "GET"+red+"/predictions", "").is(http.StatusUnauthorized) // before there is any team
	token, blue := r.addTeam("red"), r.addTeam("blue")
	session := r.signIn(token)
	const body = `{"file": "a.txt"}`
	for _, route := range teamRoutes {
		if got := r.send(route, body).is(http.StatusUnauthorized, "unauthorized"); got.Header.Get("WWW-Authenticate") != "Bearer" {
			t.Errorf("%s: %v", route, got.Header)
		}
		r.send(route+"?token="+token, body, "Cookie", session).is(http.StatusUnauthorized)
		for _, wrong := range []string{"", token[1:], strings.ToUpper(token), service.SessionOf(token)} {
			r.call(wrong, route, body).is(http.StatusUnauthorized)
		}
		r.call(blue, route, body).is(http.StatusForbidden, "forbidden")
	}
	for _, route := range []string{"GET /v1/benchmarks", "POST /v1/score", "GET /v1/benchmarks/asr/calls/scores", "DELETE /v1/benchmarks/asr/calls", "GET /v1/openapi.json"} {
		r.call(token, route, body).is(http.StatusNotFound)
	}
	if keys := r.uploads(); keys != nil {
		t.Errorf("refused requests stored %q", keys)
	}

	r.call(token, "PUT /v1/teams/RED/benchmarks/asr/calls/predictions/a.txt", good).is(http.StatusAccepted, "predictions/asr/calls/red/a.txt")
	r.call(token, "GET"+red+"/results/a.txt", "").is(http.StatusOK, `"value": 0.125`)
	r.call(token, "GET"+red+"/predictions", "").is(http.StatusOK, `"left": 19`, `"status": "complete"`)
	r.call(token, "GET"+red+"/leaderboard?format=csv", "").is(http.StatusOK, "red/a.txt")
	r.call(token, "POST"+red+"/predictions/b.txt/upload", "").is(http.StatusOK, "If-None-Match")
	r.call(token, "GET /v1/team", "").is(http.StatusOK, `"red"`)

	r.must(r.organiser.RemoveTeam(t.Context(), "Red"))
	r.call(token, "GET"+red+"/predictions", "").is(http.StatusUnauthorized)
	r.send("GET /benchmarks/asr/calls", "", "Cookie", session).is(http.StatusUnauthorized, "Sign in")
}

func TestALimitedTokenLearnsNothingOfOtherBenchmarks(t *testing.T) {
	r := newRig(t, `{}`)
	r.setUp(bucket.Benchmark{Task: "asr", Name: "open"}, `{}`)
	token := r.addTeam("red", "asr/open", "asr/later")
	session := r.signIn(token)
	for _, route := range teamRoutes {
		exists := r.call(token, route, `{"file": "a.txt"}`).is(http.StatusForbidden)
		r.call(token, strings.Replace(route, "calls", "none", 1), `{"file": "a.txt"}`).is(http.StatusForbidden, exists.text)
	}
	r.call(token, "GET /v1/teams/red/benchmarks/asr/later/rules", "").is(http.StatusNotFound, "asr/open", "!calls")
	r.send("GET /", "", "Cookie", session).is(http.StatusOK, "/benchmarks/asr/open", "!calls")
	r.send("GET /leaderboards/asr/calls", "", "Cookie", session).is(http.StatusNotFound)
	r.upload(session, "a.txt", good).is(http.StatusForbidden)
}

func TestTheSessionIsSafeFromOtherSitesAndScripts(t *testing.T) {
	r := newRig(t, `{}`)
	token := r.addTeam("red")
	r.send("POST /sign-in", "token=x", "Content-Type", formType).is(http.StatusUnauthorized, "No team has this token")
	r.send("POST /sign-in?token="+token, "", "Content-Type", formType).is(http.StatusUnauthorized)
	cookie := r.send("POST /sign-in", "token=+"+token+"%0A", "Content-Type", formType).is(http.StatusSeeOther).Cookies()[0]
	if !cookie.HttpOnly || !cookie.Secure || cookie.SameSite != http.SameSiteLaxMode || strings.Contains(cookie.Value, token) {
		t.Errorf("the cookie is %s", cookie)
	}
	_, stored, err := r.organiser.Bucket.Read(t.Context(), service.TokensKey)
	if err != nil || strings.Contains(string(stored), token) || strings.Contains(string(stored), cookie.Value) {
		t.Errorf("the bucket holds %s: %v", stored, err)
	}
	session := cookie.Name + "=" + cookie.Value
	for _, from := range [][]string{{"Sec-Fetch-Site", "cross-site"}, {"Sec-Fetch-Site", "same-site"}, {"Origin", "https://other.example"}} {
		r.upload(session, "a.txt", good, from...).is(http.StatusForbidden)
		for _, line := range []string{"POST /sign-in", "POST /sign-out", "POST /benchmarks/asr/calls/primary", "PUT /pieces/0"} {
			r.send(line, "token="+token, append(from, "Cookie", session, "Content-Type", formType)...).is(http.StatusForbidden)
		}
	}
	const name = `<img src=x onerror=alert(1)>'&.txt`
	r.upload(session, name, good).is(http.StatusSeeOther)
	page := r.send("GET /benchmarks/asr/calls", "", "Cookie", session).is(http.StatusOK, "&lt;img", "!<img", "12.50")
	if page.Header.Get("Cache-Control") != "no-store" || !strings.Contains(page.Header.Get("Content-Security-Policy"), "frame-ancestors 'none'") {
		t.Errorf("the headers are %v", page.Header)
	}
	r.send("GET /benchmarks/asr/calls/results/"+service.Escape(name), "", "Cookie", session).is(http.StatusOK, "!<img", "12.50", "!/segments")
}

func TestARefusedFileSpendsNoSlot(t *testing.T) {
	r := newRig(t, `{"max_submissions": 2}`)
	r.must(r.organiser.PutPredictions(t.Context(), bucket.Submission{Benchmark: calls, File: "baseline.txt"}, []byte(poor)))
	token := r.addTeam("red")
	session := r.signIn(token)
	r.upload(session, "short.txt", "one\n").is(http.StatusUnprocessableEntity, "segment_mismatch", "2 of 2 left", `name="check"`)
	r.upload(session, ".hidden.txt", good).is(http.StatusBadRequest, "starts with a dot")
	r.call(token, "PUT"+red+"/predictions/broken.jsonl", `{"id":`).is(http.StatusUnprocessableEntity, "bad_format")

	var clicks sync.WaitGroup
	for range 4 {
		clicks.Go(func() {
			if got := r.upload(session, "a.txt", good); got.StatusCode != http.StatusSeeOther {
				t.Errorf("the same file again got %d", got.StatusCode)
			}
		})
	}
	clicks.Wait()
	r.upload(session, "a.txt", poor).is(http.StatusConflict, "another name", "1 of 2 left")
	r.call(token, "PUT"+red+"/predictions/short.txt?check=false", "one\n").is(http.StatusAccepted)
	r.upload(session, "b.txt", good).is(http.StatusUnprocessableEntity, "too_many_submissions")
	r.call(token, "POST"+red+"/predictions/b.txt/upload", "").is(http.StatusUnprocessableEntity, "too_many_submissions")

	for settings, code := range map[string]string{
		`{"closes": "2020-01-01T00:00:00Z"}`: "closed", `{"opens": "2999-01-01T00:00:00Z"}`: "not_open", `{"max_per_day": 2}`: "max_per_day",
	} {
		r.setUp(calls, settings)
		r.call(token, "PUT"+red+"/predictions/b.txt", good).is(http.StatusUnprocessableEntity, code)
		r.call(token, "PUT"+red+"/predictions/a.txt", good).is(http.StatusAccepted) // which is there already
	}
	const folder = "predictions/asr/calls/"
	if got, want := r.uploads(), []string{folder + "baseline.txt", folder + "red/a.txt", folder + "red/short.txt"}; !slices.Equal(got, want) {
		t.Errorf("the bucket holds %q", got)
	}
}

func TestAFileWithRowsThatTheBenchmarkLeavesOutPassesTheCheck(t *testing.T) {
	r := newRig(t, `{"blind": true, "where": ["domain=news"]}`)
	r.must(r.organiser.PutReferences(t.Context(), calls, service.File{Name: "fields.tsv", Data: []byte("domain\ncanary\nnews\n")}))
	r.must(r.organiser.PutPredictions(t.Context(), bucket.Submission{Benchmark: calls, File: "baseline.txt"}, []byte(poor)))
	token := r.addTeam("red")
	r.idle()
	r.call(token, "GET"+red+"/leaderboard", "").is(http.StatusOK, `"segments": 1`)
	r.call(token, "PUT"+red+"/predictions/a.txt", good).is(http.StatusAccepted)
}

func TestPiecesOfTwoFilesAreNeverMixed(t *testing.T) {
	r := newRig(t, `{}`)
	session := r.signIn(r.addTeam("red"))
	piece := func(n int, text string) response {
		return r.send(fmt.Sprint("PUT /pieces/", n), text, "Cookie", session)
	}
	finish := func(hashes ...string) response {
		field := func(name, value string) string {
			return "--x\r\nContent-Disposition: form-data; name=\"" + name + "\"\r\n\r\n" + value + "\r\n"
		}
		body := field("name", "a.txt") + field("pieces", strings.Join(hashes, " ")) + "--x--\r\n"
		return r.send("POST /benchmarks/asr/calls", body, "Cookie", session, "Content-Type", "multipart/form-data; boundary=x")
	}
	first, second := piece(0, good[:9]).is(http.StatusOK).text, piece(1, good[9:]).is(http.StatusOK).text
	piece(1, poor[9:]).is(http.StatusOK)
	finish(first, second).is(http.StatusBadRequest, "did not arrive whole")
	piece(1, good[9:]).is(http.StatusOK)
	finish(first, second, second).is(http.StatusBadRequest, "did not arrive whole")
	finish(first, second).is(http.StatusSeeOther)
	r.send("GET /benchmarks/asr/calls", "", "Cookie", session).is(http.StatusOK, "12.50")
	piece(service.MaxPieces, "a").is(http.StatusRequestEntityTooLarge)
	piece(0, strings.Repeat("a", service.PieceBytes+1)).is(http.StatusRequestEntityTooLarge)
	r.send("PUT /pieces/0", "a").is(http.StatusUnauthorized)
	if left, err := r.organiser.Bucket.ListDeep(t.Context(), "work/uploads/"); err != nil || left != nil {
		t.Errorf("left behind: %v %v", left, err)
	}
}

func TestAPrivateLeaderboardLooksLikeNone(t *testing.T) {
	r := newRig(t, `{}`)
	token := r.addTeam("red")
	r.call(token, "PUT"+red+"/predictions/a.txt", good).is(http.StatusAccepted)
	for _, path := range []string{"/leaderboards/asr/%s", "/leaderboards/asr/%s.csv", "/leaderboards/asr/%s.json", "/benchmarks/asr/%s", "/benchmarks/asr/%s/results/a.txt"} {
		none, private := r.send("GET "+fmt.Sprintf(path, "none"), ""), r.send("GET "+fmt.Sprintf(path, "calls"), "")
		if none.StatusCode/100 != 4 || none.StatusCode != private.StatusCode || none.text != private.text {
			t.Errorf("%s: got %d for none and %d for a private one, or other text", path, none.StatusCode, private.StatusCode)
		}
	}
	r.send("GET /leaderboards/asr/calls", "", "Cookie", r.signIn(token)).is(http.StatusOK, "red/a.txt")

	r.setUp(calls, `{"public": true}`)
	r.send("GET /leaderboards/asr/calls", "").is(http.StatusOK, "red/a.txt", "12.50", "/leaderboards/asr/calls.csv", "!/benchmarks/")
	r.send("GET /leaderboards/asr/calls.csv", "").is(http.StatusOK, "red/a.txt")
	r.send("GET /benchmarks/asr/calls", "").is(http.StatusUnauthorized)
	r.setUp(calls, `{"public": false}`)
	r.send("GET /leaderboards/asr/calls", "").is(http.StatusNotFound)
}

func TestABlindBenchmarkShowsNoScoreAnywhere(t *testing.T) {
	r := newRig(t, `{"public": true}`)
	token := r.addTeam("red")
	session := r.signIn(token)
	r.call(token, "PUT"+red+"/predictions/a.txt", good).is(http.StatusAccepted)
	r.setUp(calls, `{"public": true, "blind": true}`)
	r.call(token, "PUT"+red+"/predictions/b.txt", poor).is(http.StatusAccepted)
	r.call(token, "PUT"+red+"/primary", `{"file": "a.txt"}`).is(http.StatusOK)
	r.call(token, "PUT"+red+"/primary", `{"file": "c.txt"}`).is(http.StatusNotFound)
	hidden := []string{"!12.5", "!0.125", "!37.5", "!0.375"}
	for _, path := range []string{"/results/a.txt", "/results/b.txt", "/predictions", "/leaderboard", "/leaderboard?best=true", "/leaderboard?format=csv"} {
		r.call(token, "GET"+red+path, "").is(http.StatusOK, hidden...)
	}
	for _, path := range []string{"/benchmarks/asr/calls", "/benchmarks/asr/calls/results/a.txt", "/leaderboards/asr/calls", "/leaderboards/asr/calls.csv"} {
		r.send("GET "+path, "", "Cookie", session).is(http.StatusOK, hidden...)
	}
	r.setUp(calls, `{"public": true}`)
	r.send("GET /leaderboards/asr/calls", "").is(http.StatusOK, "12.50", "37.50")
}
