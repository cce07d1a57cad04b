package pipeline

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/cloud/contest"
	"github.com/tula-eval/tula/shared/internal/eval"
)

// survey is all of a benchmark's uploads, as a few listings show them. A listing has no
// object metadata, so the uploads have no stamps yet.
type survey struct {
	uploads    []*upload       // in the order of their names
	notes      []bucket.Object // of all teams
	references references
}

// survey reads in the same order as [Pipeline.inspect]: the results, and then the inputs.
func (p *Pipeline) survey(ctx context.Context, b bucket.Benchmark) (*survey, error) {
	results, err := p.Bucket.ListDeep(ctx, b.Folder(bucket.Scores))
	if err != nil {
		return nil, err
	}
	s := &survey{}
	if s.uploads, s.notes, err = p.listUploads(ctx, b); err != nil {
		return nil, err
	}
	if s.references, err = p.listReferences(ctx, b); err != nil {
		return nil, err
	}
	teams, err := p.surveySlots(ctx, s)
	if err != nil {
		return nil, err
	}
	byKey := make(map[string]bucket.Object, len(results))
	for _, result := range results {
		byKey[result.Key] = result
	}
	for _, u := range s.uploads {
		u.result, u.references = byKey[u.ScoresKey()], s.references
		u.judge(teams[u.Team])
	}
	return s, nil
}

// listUploads returns a benchmark's systems, with only their predictions filled in, and the submitters' notes.
func (p *Pipeline) listUploads(ctx context.Context, b bucket.Benchmark) (uploads []*upload, notes []bucket.Object, err error) {
	predictions, err := p.Bucket.ListAll(ctx, b.Folder(bucket.Predictions))
	if err != nil {
		return nil, nil, err
	}
	outputs, err := p.Bucket.ListDeep(ctx, b.Folder(bucket.Outputs))
	if err != nil {
		return nil, nil, err
	}
	files, folders := map[string]bucket.Object{}, map[string][]bucket.Object{}
	for _, file := range outputs {
		if s, ok := bucket.ParseOutput(file.Key); ok {
			key := s.PredictionsKey()
			files[key], folders[key] = bucket.Object{Key: key}, append(folders[key], file)
		}
	}
	for _, file := range predictions.Files {
		files[file.Key] = file
	}
	for _, key := range slices.Sorted(maps.Keys(files)) {
		u := newUpload(key)
		u.predictions = files[key]
		if u.setFolder(folders[key]); u.predictions.Exists() && !u.misplaced && !bucket.Ignored(key) && fitsResult(key) {
			uploads = append(uploads, u)
		}
	}
	return uploads, predictions.Notes, nil
}

// teamFiles groups some of the uploads by their teams.
func (s *survey) teamFiles(keep func(i int) bool) map[string][]bucket.Object {
	files := map[string][]bucket.Object{}
	for i, u := range s.uploads {
		if u.Team != "" && keep(i) {
			files[u.Team] = append(files[u.Team], u.predictions)
		}
	}
	return files
}

// surveySlots works out who holds each team's slots. It reads the stored list only for
// a team that has more files than a limit allows, because otherwise the order does not matter.
func (p *Pipeline) surveySlots(ctx context.Context, s *survey) (map[string]contest.Slots, error) {
	files, teams := s.teamFiles(func(int) bool { return true }), map[string]contest.Slots{}
	for _, team := range slices.Sorted(maps.Keys(files)) {
		var held slots
		if len(files[team]) > contest.Free(s.references.settings) {
			var err error
			if held, err = p.readSlots(ctx, s.references.Benchmark, team); err != nil {
				return nil, err
			}
		}
		teams[team] = held.stored.Files.Assign(s.references.settings, files[team])
	}
	return teams, nil
}

// primaries returns the key of each team's primary file, given each upload's result.
func (s *survey) primaries(results []*eval.Result) map[string]string {
	keys := map[string]string{}
	for team, accepted := range s.teamFiles(func(i int) bool { return s.uploads[i].barred == nil && contest.MayBePrimary(results[i]) }) {
		keys[team] = contest.Primary(s.references.settings, accepted, s.notes)
	}
	return keys
}

// lastChange is when the newest of the benchmark's files came.
func (s *survey) lastChange() (last time.Time) {
	for _, file := range s.references.files {
		last = later(last, file.LastModified)
	}
	for _, u := range s.uploads {
		last = later(last, u.predictions.LastModified)
	}
	return last
}

// fingerprint identifies all that the leaderboard must be made from.
func (s *survey) fingerprint() string {
	var lines strings.Builder
	fmt.Fprintf(&lines, "%s %d %s", eval.Version, s.lastChange().Unix(), s.references.rules().JSON())
	for _, u := range s.uploads {
		fmt.Fprintf(&lines, "%q %d %v\n", u.System(), u.predictions.LastModified.Unix(), u.basis())
	}
	for _, object := range s.notes {
		if note, _ := bucket.ParseNote(object.Key); note.Kind == bucket.PrimaryNote {
			fmt.Fprintf(&lines, "%q %d\n", object.Key, object.LastModified.Unix())
		}
	}
	return digest(lines.String())
}
