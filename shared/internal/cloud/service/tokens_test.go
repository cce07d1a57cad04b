package service_test

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/cloud/local"
	"github.com/tula-eval/tula/shared/internal/cloud/pipeline"
	"github.com/tula-eval/tula/shared/internal/cloud/service"
	"github.com/tula-eval/tula/shared/internal/problem"
)

func newService(t *testing.T) service.Service {
	server, err := local.Start(local.Config{Dir: t.TempDir(), Temporary: true, NoEvents: true})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { server.Close() })
	return service.Service{Pipeline: &pipeline.Pipeline{Bucket: bucket.Bucket{Client: server.Client, Name: local.BucketName}}}
}

func codeOf(err error) problem.Code {
	if cause := problem.As(err); cause != nil {
		return cause.Code
	}
	return ""
}

func TestNamesThatDifferInCaseOrNormalisationAreOneTeam(t *testing.T) {
	s := newService(t)
	for first, second := range map[string]string{"Red": "rED", "caf\u00e9": "CAFE\u0301", "\u091c\u093c\u0930": "\u095b\u0930", "blue": "\uff42lue"} {
		added, old, err := s.AddTeam(t.Context(), first)
		if err != nil || len(old) != 64 {
			t.Fatal(old, err)
		}
		if _, token, err := s.AddTeam(t.Context(), second); codeOf(err) != problem.AlreadyExists || token != "" {
			t.Errorf("%s after %s: %v", second, first, err)
		}
		if err := s.RemoveTeam(t.Context(), second); err != nil {
			t.Fatal(err)
		}
		if _, err := s.TeamOfToken(t.Context(), old); !errors.Is(err, service.ErrUnknownToken) {
			t.Errorf("the removed token: %v", err)
		}
		// The team keeps its folder, and so its slots.
		if again, token, err := s.AddTeam(t.Context(), second); err != nil || again.Name != added.Name || token == old {
			t.Errorf("%s came back as %+v: %v", first, again, err)
		}
	}
	for _, name := range []string{"", ".red", "a/b", " red", "a\nb", "50%", strings.Repeat("a", 65)} {
		if _, _, err := s.AddTeam(t.Context(), name); codeOf(err) != problem.BadKey {
			t.Errorf("%q: %v", name, err)
		}
	}
	if _, _, err := s.AddTeam(t.Context(), "green", "calls"); codeOf(err) != problem.BadKey {
		t.Errorf("a benchmark without its task: %v", err)
	}
}

func TestTeamsThatAreAddedAtOnceAreAllKept(t *testing.T) {
	s := newService(t)
	var group sync.WaitGroup
	for i := range 12 {
		group.Go(func() {
			if _, _, err := s.AddTeam(t.Context(), fmt.Sprint("team-", i)); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	if teams, err := s.Teams(t.Context()); err != nil || len(teams) != 12 {
		t.Errorf("%d teams: %v", len(teams), err)
	}
}

// The fixture is a list as a released version wrote it. Never write it again.
func TestFormat1OfTheTeamsOpens(t *testing.T) {
	s := newService(t)
	data, err := os.ReadFile("testdata/tokens1.json")
	if err == nil {
		err = s.Bucket.Put(t.Context(), service.TokensKey, bucket.Content{Body: data, Type: bucket.JSON})
	}
	if err != nil {
		t.Fatal(err)
	}
	byToken, errToken := s.TeamOfToken(t.Context(), "the fixture's token")
	bySession, errSession := s.TeamOfSession(t.Context(), service.SessionOf("the fixture's token"))
	teams, err := s.Teams(t.Context())
	if err = errors.Join(err, errToken, errSession); err != nil || len(teams) != 1 || bySession.Name != "red" ||
		!byToken.MayUse(bucket.Benchmark{Task: "asr", Name: "calls"}) || byToken.MayUse(bucket.Benchmark{Task: "ocr", Name: "calls"}) {
		t.Errorf("%+v: %v", teams, err)
	}
}
