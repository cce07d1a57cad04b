package service

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/cloud/pipeline"
	"github.com/tula-eval/tula/shared/internal/cloud/transient"
	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/internal/task"
)

// TokensKey is where the teams of the portal are listed, with the hashes of their
// tokens. It is one object, so a conditional write keeps the names distinct. It is
// read for every request, so a removal takes effect at once.
const TokensKey = "teams/tokens.json"

const (
	// rosterFormat numbers the layout of a [roster].
	rosterFormat = 1
	tokenBytes   = 32
	maxTeamName  = 64 // in characters
)

// Team is a team that has a token.
type Team struct {
	Name string `json:"name"`
	// Benchmarks limits the token to these, each as task/name. If it is empty, the
	// token works for all.
	Benchmarks []string  `json:"benchmarks,omitempty"`
	Added      time.Time `json:"added"`
}

// Is reports whether name is the team's, in any case or normalisation.
func (t Team) Is(name string) bool { return foldName(name) == foldName(t.Name) }

func foldName(name string) string {
	return norm.NFKC.String(cases.Fold().String(norm.NFKC.String(name)))
}

// MayUse reports whether the team's token works for a benchmark.
func (t Team) MayUse(b bucket.Benchmark) bool {
	return t.Name != "" && (len(t.Benchmarks) == 0 || slices.Contains(t.Benchmarks, b.Task+"/"+b.Name))
}

type roster struct {
	Format int     `json:"format"`
	Teams  []entry `json:"teams"`
}

// entry has no hashes once its team is removed. The name stays, so that a team which
// is added again in another spelling gets its old folder, and no new slots.
type entry struct {
	Team
	Token   string `json:"token_sha256,omitempty"`
	Session string `json:"session_sha256,omitempty"`
}

func hash[T string | []byte](data T) string {
	sum := sha256.Sum256([]byte(data))
	return hex.EncodeToString(sum[:])
}

// SessionOf returns what a browser keeps in place of a token. The token cannot be
// found from it, and it cannot be found from what the bucket holds.
func SessionOf(token string) string { return hash("session " + token) }

// AddTeam gives a team a new token, which is stored nowhere. It returns the team
// with the spelling that its files will be stored under.
func (s Service) AddTeam(ctx context.Context, name string, benchmarks ...string) (team Team, token string, err error) {
	if err := checkTeam(name, benchmarks); err != nil {
		return Team{}, "", err
	}
	secret := make([]byte, tokenBytes)
	_, _ = rand.Read(secret) // it never fails
	token = hex.EncodeToString(secret)
	err = s.changeRoster(ctx, func(r *roster) error {
		team = Team{norm.NFC.String(name), benchmarks, time.Now().UTC().Truncate(time.Second)}
		if i := r.index(name); i >= 0 {
			if team.Name = r.Teams[i].Name; r.Teams[i].Token == hash(token) {
				return nil // an earlier try was written, and only its answer was lost
			}
			if r.Teams[i].Token != "" {
				return problem.Errorf(problem.AlreadyExists, "the team %q has a token already; to give it a new one, remove the team and add it again, which keeps its files", team.Name)
			}
			r.Teams = slices.Delete(r.Teams, i, i+1)
		}
		r.Teams = append(r.Teams, entry{team, hash(token), hash(SessionOf(token))})
		return nil
	})
	if err != nil {
		return Team{}, "", err
	}
	return team, token, nil
}

func checkTeam(name string, benchmarks []string) error {
	if name != strings.TrimSpace(name) || utf8.RuneCountInString(name) > maxTeamName {
		return problem.Errorf(problem.BadKey, "%.100q cannot be a team's name; use at most %d characters, with no space at either end", name, maxTeamName)
	}
	if err := CheckNames(bucket.Benchmark{Task: task.ASR, Name: "any"}, name); err != nil {
		return err
	}
	for _, both := range benchmarks {
		taskName, benchmarkName, _ := strings.Cut(both, "/")
		if CheckNames(bucket.Benchmark{Task: taskName, Name: benchmarkName}) != nil {
			return problem.Errorf(problem.BadKey, "%.100q does not name a benchmark; write its task and its name, as in asr/task-hi", both)
		}
	}
	return nil
}

// RemoveTeam ends a team's token and its sessions. Its files and results stay.
func (s Service) RemoveTeam(ctx context.Context, name string) error {
	return s.changeRoster(ctx, func(r *roster) error {
		i := r.index(name)
		if i < 0 || r.Teams[i].Token == "" {
			return problem.Errorf(problem.NotFound, "no team named %.100q has a token; check the spelling", name)
		}
		r.Teams[i].Token, r.Teams[i].Session = "", ""
		return nil
	})
}

// Teams lists the teams that have a token, by name.
func (s Service) Teams(ctx context.Context) (teams []Team, err error) {
	_, r, err := s.readRoster(ctx)
	for _, e := range r.Teams {
		if e.Token != "" {
			teams = append(teams, e.Team)
		}
	}
	slices.SortFunc(teams, func(a, b Team) int { return strings.Compare(foldName(a.Name), foldName(b.Name)) })
	return teams, err
}

// ErrUnknownToken means that a token or a session is no team's.
var ErrUnknownToken = errors.New("no team has this token")

// TeamOfToken returns the team that a token belongs to, or [ErrUnknownToken].
func (s Service) TeamOfToken(ctx context.Context, token string) (Team, error) {
	want := hash(token)
	return s.findTeam(ctx, func(e entry) bool { return e.Token == want })
}

// TeamOfSession is [Service.TeamOfToken] for the [SessionOf] a token.
func (s Service) TeamOfSession(ctx context.Context, session string) (Team, error) {
	want := hash(session)
	return s.findTeam(ctx, func(e entry) bool { return e.Session == want })
}

// findTeam need not compare in constant time, because a hash does not give its secret away.
func (s Service) findTeam(ctx context.Context, matches func(entry) bool) (Team, error) {
	_, r, err := s.readRoster(ctx)
	// S3 tells the portal "access denied" for a missing key, because it may not list the whole bucket.
	if err != nil && !bucket.Unreadable(err) {
		return Team{}, err
	}
	if i := slices.IndexFunc(r.Teams, matches); i >= 0 {
		return r.Teams[i].Team, nil
	}
	return Team{}, ErrUnknownToken
}

func (r *roster) index(name string) int {
	return slices.IndexFunc(r.Teams, func(e entry) bool { return e.Is(name) })
}

func (s Service) readRoster(ctx context.Context) (object bucket.Object, r roster, err error) {
	object, data, err := s.Bucket.Read(ctx, TokensKey)
	if errors.Is(err, bucket.ErrMissing) {
		return bucket.Object{Key: TokensKey}, roster{Format: rosterFormat}, nil
	}
	if err == nil && (json.Unmarshal(data, &r) != nil || r.Format != rosterFormat) {
		err = &transient.Call{Operation: "teams", Reason: fmt.Sprintf("%s is damaged or of a later format; restore it, or delete it and add the teams again", TokensKey)}
	}
	return object, r, err
}

// changeRoster starts again if someone else has written the list in the meantime.
func (s Service) changeRoster(ctx context.Context, change func(*roster) error) error {
	const tries = 50
	for range tries {
		object, r, err := s.readRoster(ctx)
		if err == nil {
			err = change(&r)
		}
		if err != nil {
			return err
		}
		data, err := json.MarshalIndent(r, "", "  ")
		if err != nil {
			return err
		}
		if err := s.Bucket.Replace(ctx, object, bucket.Content{Body: data, Type: bucket.JSON}); !errors.Is(err, bucket.ErrMoved) {
			return err
		}
	}
	return pipeline.ErrBusy
}
