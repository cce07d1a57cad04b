package api

import (
	"cmp"
	"context"
	"net/http"
	"reflect"
	"time"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/cloud/contest"
	"github.com/tula-eval/tula/shared/internal/cloud/service"
	"github.com/tula-eval/tula/shared/internal/eval"
	"github.com/tula-eval/tula/shared/internal/problem"
)

// team does the work of the teams' routes for one team. A [member] of the portal knows
// only what is published. An [iamTeam] has the API's rights, and so looks at the references.
type team interface {
	Rules(context.Context, bucket.Benchmark) (*contest.Rules, error)
	Status(context.Context, bucket.Benchmark) (*contest.Status, error)
	MarkPrimary(ctx context.Context, b bucket.Benchmark, file string) error
	put(ctx context.Context, file bucket.Submission, data []byte, check bool) error
	admit(context.Context, bucket.Submission) error
	result(context.Context, bucket.Submission) (*answer[eval.Result], error)
	leaderboard(context.Context, bucket.Benchmark, LeaderboardView) (*answer[eval.Leaderboard], error)
}

type iamTeam struct {
	service.Member
	server *server
}

func (s *server) iamTeam(_ context.Context, name string) team {
	return iamTeam{s.For(service.Team{Name: name}), s}
}

// Rules waits for the rules of a benchmark that is new.
func (t iamTeam) Rules(ctx context.Context, b bucket.Benchmark) (*contest.Rules, error) {
	rules, err := t.Member.Rules(ctx, b)
	if problem.As(err) != nil {
		return nil, cmp.Or(t.server.CheckExists(ctx, b), contest.ErrWaiting)
	}
	return rules, err
}

func (t iamTeam) Status(ctx context.Context, b bucket.Benchmark) (*contest.Status, error) {
	if _, err := t.Rules(ctx, b); err != nil {
		return nil, err
	}
	return t.Member.Status(ctx, b)
}

func (t iamTeam) put(ctx context.Context, file bucket.Submission, data []byte, _ bool) error {
	return t.server.PutPredictions(ctx, file, data)
}

func (t iamTeam) admit(ctx context.Context, file bucket.Submission) error {
	if err := t.server.CheckExists(ctx, file.Benchmark); err != nil {
		return err
	}
	return t.server.CheckFree(ctx, file)
}

func (t iamTeam) result(ctx context.Context, file bucket.Submission) (*answer[eval.Result], error) {
	return t.server.getResult(ctx, file)
}

func (t iamTeam) leaderboard(ctx context.Context, b bucket.Benchmark, v LeaderboardView) (*answer[eval.Leaderboard], error) {
	return t.server.getLeaderboard(ctx, b, problem.Submitter, v)
}

// teamRoutes has the handlers of the teams' routes.
type teamRoutes struct {
	*server
	team func(ctx context.Context, name string) team
}

func (s *server) addTeamRoutes(find func(context.Context, string) team) {
	// The team comes first, so that TeamPolicy needs no wildcard before it.
	const t = " /v1/teams/{team}/benchmarks/{task}/{benchmark}"
	r := teamRoutes{s, find}
	add(s, r.put, route{id: "teamPutPredictions", key: "PUT" + t + "/predictions/{file}", summary: "Add a file to a team's submissions. A name that other bytes have taken gets 409", status: http.StatusAccepted})
	add(s, of(TeamFilePath.submission, r.presign), route{id: "teamUploadPredictions", key: "POST" + t + "/predictions/{file}/upload", summary: "Get a URL to PUT a team's large file to, once"})
	add(s, r.list, route{id: "teamListPredictions", key: "GET" + t + "/predictions", summary: "List a team's submissions, and the slots that it has left", waits: true})
	add(s, r.markPrimary, route{id: "teamMarkPrimary", key: "PUT" + t + "/primary", summary: "Choose the file that is ranked in a blind test", rawJSON: reflect.TypeFor[primaryFile]()})
	add(s, r.rules, route{id: "teamGetRules", key: "GET" + t + "/rules", summary: "Get the rules, and the settings by which predictions are read", waits: true})
	add(s, of(TeamFilePath.submission, r.result), route{id: "teamGetResult", key: "GET" + t + "/results/{file}", summary: "Get the result of a team's own file", waits: true, links: true})
	add(s, r.leaderboard, route{id: "teamGetLeaderboard", key: "GET" + t + "/leaderboard", summary: "Get the leaderboard, as a team", waits: true, links: true, table: true})
}

type teamUpload struct {
	TeamFilePath
	Check   bool `query:"check" default:"true" doc:"With false, the portal stores the file without reading it first. The API behind IAM never reads it first"`
	RawBody []byte
}

func (r teamRoutes) put(ctx context.Context, in *teamUpload) (*answer[receipt], error) {
	file, err := in.submission()
	if err == nil {
		err = r.team(ctx, in.Team).put(ctx, file, in.RawBody, in.Check)
	}
	if err != nil {
		return nil, err
	}
	return accepted(file)
}

// presign first looks at the name, which only saves the team a long upload. The signed
// header is what stops a file from being replaced, by this URL's second use too.
func (r teamRoutes) presign(ctx context.Context, file bucket.Submission) (*answer[uploadLink], error) {
	if err := r.team(ctx, file.Team).admit(ctx, file); err != nil {
		return nil, err
	}
	return r.server.presign(ctx, uploadLink{Key: file.PredictionsKey(), Result: resultPath(file), Headers: map[string]string{ifNoneMatch: "*"}})
}

type submissionList struct {
	Team        string       `json:"team"`
	Left        *int         `json:"left" doc:"The files that max_submissions still allows, or null without that limit"`
	LeftToday   *int         `json:"left_today" doc:"The same for max_per_day"`
	Submissions []submission `json:"submissions" doc:"The team's files, oldest first"`
}

type submission struct {
	File      string         `json:"file"`
	Submitted time.Time      `json:"submitted" doc:"When the bucket received the file"`
	Size      int64          `json:"size" doc:"In bytes"`
	Status    eval.Status    `json:"status"`
	Error     *problem.Error `json:"error,omitempty" doc:"Why the file failed"`
	Primary   bool           `json:"primary,omitempty" doc:"Whether it is the file that a blind test ranks"`
	Result    string         `json:"result" doc:"The path of its result"`
}

func (r teamRoutes) list(ctx context.Context, in *TeamPath) (*answer[submissionList], error) {
	b, err := in.benchmark(in.Team)
	if err != nil {
		return nil, err
	}
	status, err := r.team(ctx, in.Team).Status(ctx, b)
	if err != nil {
		return waitOr[submissionList](err)
	}
	limited := func(left int) *int {
		if left < 0 {
			return nil
		}
		return &left
	}
	list := submissionList{in.Team, limited(status.Left), limited(status.LeftToday), []submission{}}
	for _, f := range status.Files {
		path := resultPath(bucket.Submission{Benchmark: b, Team: in.Team, File: f.Name})
		list.Submissions = append(list.Submissions, submission{f.Name, f.Submitted, f.Size, f.Status, f.Error, f.Primary, path})
	}
	return encode[submissionList](list)
}

type primaryFile struct {
	File string `json:"file" example:"run-1.txt" doc:"The name of one of the team's files"`
}

type primaryInput struct {
	TeamPath
	RawBody []byte `contentType:"application/json"`
}

func (r teamRoutes) markPrimary(ctx context.Context, in *primaryInput) (*answer[primaryFile], error) {
	b, err := in.benchmark(in.Team)
	if err != nil {
		return nil, err
	}
	var chosen primaryFile
	d := newDecoder(in.RawBody)
	err = d.object(func(name string) (err error) {
		if name != "file" {
			return d.mistake("unexpected property")
		}
		chosen.File, err = d.text()
		return err
	})
	if err == nil {
		err = r.team(ctx, in.Team).MarkPrimary(ctx, b, chosen.File)
	}
	if err != nil {
		return nil, err
	}
	return encode[primaryFile](chosen)
}

// teamRules has a name of its own in the OpenAPI document, where a leaderboard's rules are called Rules.
type teamRules contest.Rules

func (r teamRoutes) rules(ctx context.Context, in *TeamPath) (*answer[teamRules], error) {
	b, err := in.benchmark(in.Team)
	if err != nil {
		return nil, err
	}
	rules, err := r.team(ctx, in.Team).Rules(ctx, b)
	if err != nil {
		return waitOr[teamRules](err)
	}
	return ready[teamRules](rules.JSON()), nil
}

func (r teamRoutes) result(ctx context.Context, file bucket.Submission) (*answer[eval.Result], error) {
	return r.team(ctx, file.Team).result(ctx, file)
}

type teamLeaderboardInput struct {
	TeamPath
	LeaderboardView
}

func (r teamRoutes) leaderboard(ctx context.Context, in *teamLeaderboardInput) (*answer[eval.Leaderboard], error) {
	b, err := in.benchmark(in.Team)
	if err != nil {
		return nil, err
	}
	return r.team(ctx, in.Team).leaderboard(ctx, b, in.LeaderboardView)
}
