package site

import (
	"bytes"
	"mime"
	"time"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/internal/render"
)

// These are the maintainers' own files, so they have a blind benchmark's scores.

func (s *site) leaderboardCSV(r request) error {
	stored, err := s.Leaderboard(r.Context(), r.b, problem.Maintainer)
	if err != nil {
		return err
	}
	var table bytes.Buffer
	if err := render.ExportLeaderboard(&table, render.CSV, stored.Board.At(time.Now())); err != nil {
		return err
	}
	return r.send(table.Bytes(), bucket.CSV, r.b.Name+".csv")
}

func (s *site) leaderboardJSON(r request) error {
	stored, err := s.Leaderboard(r.Context(), r.b, problem.Maintainer)
	if err != nil {
		return err
	}
	return r.send(stored.Board.At(time.Now()).JSON(), bucket.JSON, r.b.Name+".json")
}

func (s *site) resultJSON(r request) error {
	file, err := submissionOf(r.b, r.PathValue("system"))
	if err != nil {
		return err
	}
	stored, err := s.Result(r.Context(), file, problem.Maintainer)
	if err != nil {
		return err
	}
	return r.send(stored.Result.JSON(), bucket.JSON, file.File+".json")
}

// send answers with a file. A browser that saves it uses the given name.
func (r request) send(data []byte, contentType, name string) error {
	r.w.Header().Set("Content-Type", contentType)
	r.w.Header().Set("Content-Disposition", mime.FormatMediaType("inline", map[string]string{"filename": name}))
	_, _ = r.w.Write(data) // it fails only if the reader has left
	return nil
}
