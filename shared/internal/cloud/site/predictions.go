package site

import (
	"strings"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/cloud/service"
	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/internal/render"
)

func predictionsForm(c contents, teams []string) render.Form {
	help := "Each file is one system, which is named after the file."
	if firstPart(c) != "" {
		help += " Upload a zip with a file for each part."
	}
	return render.Form{ID: "predictions", Title: "Upload predictions", Action: filesURL(c.Benchmark), Button: "Upload and score", Fields: []render.Field{
		hidden("form", "predictions"),
		{Type: "file", Label: "Files", Name: "file", Required: true, Help: help},
		{Type: "radio", Label: "Whose are they?", Name: "owner", Required: true, Choices: []render.Choice{
			{Label: "A baseline. No limit or deadline applies, and it replaces a baseline of the same name.", Value: "baseline"},
			{Label: "A team’s. It counts against the team’s limit, and the deadline applies.", Value: "team"},
		}},
		{Type: "text", Label: "Team", Name: "team", Choices: choicesOf(teams)},
	}}
}

// storePredictions leads to the report of one file, or to the leaderboard for several.
func (s *site) storePredictions(r request, b bucket.Benchmark) (next string, err error) {
	file := bucket.Submission{Benchmark: b, Team: strings.TrimSpace(r.FormValue("team"))}
	switch owner := r.FormValue("owner"); {
	case owner == "team" && file.Team == "":
		return "", problem.Errorf(problem.BadRequest, "the field Team is empty; name the team, or choose a baseline")
	case owner != "team" && (owner != "baseline" || file.Team != ""):
		return "", problem.Errorf(problem.BadRequest, "choose a team’s file and name the team, or choose a baseline and leave the field Team empty")
	}
	if file.Team, err = s.spelling(r.Context(), b, file.Team); err != nil {
		return "", err
	}
	files, err := readFiles(r, "file")
	if err == nil && len(files) == 0 {
		err = errNoFile
	}
	if err != nil {
		return "", err
	}
	for _, f := range files {
		file.File = f.Name
		if err := service.CheckSubmission(file); err != nil {
			return "", err
		}
	}
	for i, f := range files {
		file.File = f.Name
		if err := s.PutPredictions(r.Context(), file, f.Data); err != nil {
			return "", partly(i, err)
		}
	}
	if len(files) == 1 {
		return reportURL(b, file.System()), nil
	}
	return benchmarkURL(b), nil
}

// partly adds to a refusal that the files before the refused one are stored.
func partly(stored int, err error) error {
	if cause := problem.As(err); cause != nil && stored > 0 {
		return problem.Errorf(cause.Code, "%s. The %s before it arrived", cause, count(stored, "file"))
	}
	return err
}
