package dispatch_test

import (
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/input"
	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/internal/settings"
)

// history is what has happened to one predictions key.
type history struct {
	// firstSeen has the time at which each content was first uploaded, by its digest.
	firstSeen map[string]time.Time
	// deleted has the contents that were uploaded before the key was last deleted.
	// A late result for one of them may belong to the file that had a slot then.
	deleted map[string]bool
	uploads int
	// scoredUnder is the lowest limit under which the file has had scores since it
	// was last deleted, even for a moment. It is 0 if there is none.
	scoredUnder int
}

// watchTeams is called after every change. It checks that no team ever has more
// scored files than its limit allows, and that no late file ever has a score.
func (w *world) watchTeams(key string) {
	if strings.HasPrefix(key, bucket.Predictions) {
		w.noteUpload(key)
	}
	system, isResult := strings.CutPrefix(key, bucket.Results)
	if !isResult {
		return
	}
	key = bucket.Predictions + strings.TrimSuffix(system, ".json")
	result, h := w.result(key), w.histories[key]
	if result == nil {
		return
	}
	if result.Error != nil {
		w.counts[string(result.Error.Code)]++
	}
	w.counts["parts"] += len(result.PartNames())
	if result.Scores.Find("comet") != nil {
		w.counts["comet"]++
	}
	s, _ := bucket.ParseSubmission(key)
	if s.Team == "" || result.Segments == 0 {
		return
	}
	settings, content := result.Inputs.Settings, result.Inputs.Predictions.SHA256
	if closes, err := time.Parse(time.RFC3339, settings.Closes); err == nil && h.firstSeen[content].After(closes) {
		w.violations = append(w.violations, key+" was late, and had a score")
	}
	if limit := int(settings.MaxSubmissions); limit > 0 && !h.deleted[content] && (h.scoredUnder == 0 || limit < h.scoredUnder) {
		h.scoredUnder = limit
	}
	var limits []int
	for _, other := range w.teamFiles(s) {
		if limit := w.histories[other].scoredUnder; limit > 0 {
			limits = append(limits, limit)
		}
	}
	slices.Sort(limits)
	for i, limit := range limits {
		if i >= limit {
			w.violations = append(w.violations, fmt.Sprintf("with %s, the team had more scored files than its limit of %d", key, limit))
		}
	}
}

func (w *world) noteUpload(key string) {
	h := w.histories[key]
	if h == nil {
		h = &history{firstSeen: map[string]time.Time{}, deleted: map[string]bool{}}
		w.histories[key] = h
	}
	h.uploads++
	if _, exists := w.objects[key]; !exists {
		for content := range h.firstSeen {
			h.deleted[content] = true
		}
		h.scoredUnder = 0
	} else if _, seen := h.firstSeen[w.digest(key)]; !seen {
		h.firstSeen[w.digest(key)] = w.now
	}
}

func (w *world) teamFiles(s bucket.Submission) []string {
	folder := s.Folder(bucket.Predictions) + s.Team + "/"
	return slices.DeleteFunc(w.keys(folder), func(key string) bool { return path.Dir(key)+"/" != folder })
}

// settings returns the zero value if benchmark.json is missing or wrong.
func (w *world) settings(b bucket.Benchmark) settings.Settings {
	settings, _ := input.ReadSettings(new(w.file(b.ReferenceKey("", "benchmark.json"), "benchmark.json")), nil)
	return settings
}

// holders returns the keys of the files that hold one of their team's slots.
func (w *world) holders(s bucket.Submission) (keys []string) {
	var list struct{ Files []struct{ File string } }
	_ = json.Unmarshal(w.objects[s.SlotsKey(s.Team)].body, &list) // a missing list is empty
	for _, slot := range list.Files[:min(len(list.Files), int(w.settings(s.Benchmark).MaxSubmissions))] {
		s.File = slot.File
		keys = append(keys, s.PredictionsKey())
	}
	return keys
}

// refusal returns the code with which a team's file must be refused, or "".
func (w *world) refusal(s bucket.Submission) problem.Code {
	settings := w.settings(s.Benchmark)
	closes, err := time.Parse(time.RFC3339, settings.Closes)
	switch {
	case s.Team == "":
	case err == nil && w.objects[s.PredictionsKey()].modified.After(closes):
		return problem.Closed
	case settings.MaxSubmissions > 0 && !slices.Contains(w.holders(s), s.PredictionsKey()):
		return problem.TooManySubmissions
	}
	return ""
}

// wrongSlots checks that no slot is left free or held by a deleted file, and that
// no file has overtaken an older one. A file keeps its slot when it is replaced, and
// a listing of several pages can miss a new file, so those cases say nothing of order.
func (w *world) wrongSlots() (found []string) {
	for _, key := range w.keys(bucket.Predictions) {
		s, _ := bucket.ParseSubmission(key)
		if s.Team == "" || w.settings(s.Benchmark).MaxSubmissions == 0 {
			continue
		}
		files, holders := w.teamFiles(s), w.holders(s)
		if len(holders) != min(len(files), int(w.settings(s.Benchmark).MaxSubmissions)) {
			found = append(found, fmt.Sprintf("of %q, the slots are held by %q", files, holders))
		}
		for _, holder := range holders {
			overtook := !slices.Contains(holders, key) && w.objects[holder].modified.After(w.objects[key].modified)
			if !slices.Contains(files, holder) || overtook && w.histories[holder].uploads == 1 && w.chaos.pageSize != 2 {
				found = append(found, fmt.Sprintf("%s holds a slot, though it is deleted or newer than %s", holder, key))
			}
		}
	}
	return found
}
