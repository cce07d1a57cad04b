package site

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/cloud/service"
	"github.com/tula-eval/tula/shared/internal/render"
)

func (s *site) teamsPage(r request) error {
	p, err := s.teamsPanel(r.Context())
	if err != nil {
		return err
	}
	return r.panel(http.StatusOK, p)
}

func (s *site) teamsPanel(ctx context.Context) (render.Panel, error) {
	benchmarks, err := s.Benchmarks(ctx)
	if err != nil {
		return render.Panel{}, err
	}
	var names []string
	for _, b := range benchmarks {
		names = append(names, b.Task+"/"+b.Name)
	}
	form := render.Form{
		ID: "team", Title: "Add a team", Action: "/teams", Button: "Add and show the token",
		About: "A team gets a token, with which it uploads at the portal and reads its own results.",
		Fields: []render.Field{
			{Type: "text", Label: "Name", Name: "name", Required: true},
			{Type: "checkbox", Label: "Benchmarks", Name: "benchmark", Choices: choicesOf(names), Help: "If none is ticked, the token works for all, also for later ones."},
		},
	}
	teams, err := s.Teams(ctx)
	listing := render.Listing{ID: "teams", Title: "Teams with a token"}
	for _, team := range teams {
		listing.Items = append(listing.Items, render.Item{
			Link:   render.Link{Name: team.Name},
			Detail: "Added " + team.Added.Format(time.DateOnly) + ", for " + cmp.Or(strings.Join(team.Benchmarks, ", "), "all benchmarks"),
			Action: render.Link{Name: "Remove…", URL: "/teams/remove?" + url.Values{"name": {team.Name}}.Encode()},
		})
	}
	return render.Panel{Title: "Teams", Forms: []render.Form{form}, Listings: []render.Listing{listing}}, err
}

// addedTeam is kept for a moment. A browser shows only the second answer to a double
// click, and the token of the first would be lost.
type addedTeam struct {
	name, token string
	at          time.Time
}

const doubleClick = 5 * time.Second

func (s *site) addTeam(r request) error {
	var refusal error
	if name := strings.TrimSpace(r.FormValue("name")); name != s.lastTeam.name || time.Since(s.lastTeam.at) > doubleClick {
		var token string
		if _, token, refusal = s.AddTeam(r.Context(), name, r.PostForm["benchmark"]...); refusal == nil {
			s.lastTeam = addedTeam{name, token, time.Now()}
		}
	}
	p, err := s.teamsPanel(r.Context())
	if err != nil {
		return err
	}
	if refusal != nil {
		return r.refuse(p, "team", refusal)
	}
	p.Message, p.Secret = "This is the token of "+s.lastTeam.name+". Send it to the team now, because it cannot be shown again.", s.lastTeam.token
	return r.panel(http.StatusOK, p)
}

func (s *site) confirmRemoval(r request) error {
	form := render.Form{ID: "remove", About: "Its token stops working at once. Its files and results stay.", Action: r.URL.RequestURI(), Button: "Remove", Destroys: true}
	return r.panel(http.StatusOK, render.Panel{Title: "Remove the team " + r.FormValue("name") + "?", Forms: []render.Form{form}})
}

func (s *site) removeTeam(r request) error {
	s.lastTeam = addedTeam{}
	if err := unlessGone(s.RemoveTeam(r.Context(), r.FormValue("name"))); err != nil {
		return err
	}
	return r.redirect("/teams")
}

// teamNames lists the teams that have a token, and those that have a file in the benchmark.
func (s *site) teamNames(ctx context.Context, c contents) (names []string, err error) {
	teams, err := s.Teams(ctx)
	for _, team := range teams {
		names = append(names, team.Name)
	}
	for _, system := range c.systems {
		if file, _ := c.Submission(system); file.Team != "" && !slices.Contains(names, file.Team) {
			names = append(names, file.Team)
		}
	}
	return names, err
}

// spelling returns the name under which a team is known. Another spelling would give it a second set of slots.
func (s *site) spelling(ctx context.Context, b bucket.Benchmark, team string) (string, error) {
	c, err := s.contentsOf(ctx, b)
	if err != nil {
		return "", err
	}
	names, err := s.teamNames(ctx, c)
	if i := slices.IndexFunc(names, service.Team{Name: team}.Is); i >= 0 && !slices.Contains(names, team) {
		team = names[i]
	}
	return team, err
}
