package dispatch_test

import (
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/internal/settings"
)

// history is what has happened to one predictions key.
type history struct {
	// firstSeen has the time at which each content was first uploaded, by its digest.
	firstSeen map[string]time.Time
	// deleted has the contents that were uploaded before the key was last deleted.
	// A late result for one of them may belong to the file that had a slot then.
	deleted  map[string]bool
	uploads  int
	lastSeen time.Time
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
	system, isResult := strings.CutPrefix(key, bucket.Scores)
	if !isResult {
		return
	}
	key = bucket.Predictions + strings.TrimSuffix(system, ".json")
	result, h := w.scores(key), w.histories[key]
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
	if h == nil && result.Segments > 0 {
		w.counts["folder"]++
	}
	if s.Team == "" || result.Segments == 0 || w.actor == nil {
		return
	}
	rules, content := w.actor.rules, result.Inputs.Predictions.SHA256
	if _, closes := rules.Times(); !closes.IsZero() && h.firstSeen[content].After(closes) {
		w.violations = append(w.violations, key+" was late, and had a score")
	}
	if opens, _ := rules.Times(); h.lastSeen.Before(opens) {
		w.violations = append(w.violations, key+" was early, and had a score")
	}
	if limit := int(rules.SubmissionLimit()); !h.deleted[content] && (h.scoredUnder == 0 || limit < h.scoredUnder) {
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
		return
	}
	h.lastSeen = w.now
	if _, seen := h.firstSeen[w.digest(key)]; !seen {
		h.firstSeen[w.digest(key)] = w.now
	}
}

func (w *world) teamFiles(s bucket.Submission) []string {
	folder := s.Folder(bucket.Predictions) + s.Team + "/"
	return slices.DeleteFunc(w.keys(folder), func(key string) bool { return path.Dir(key)+"/" != folder || bucket.Ignored(key) })
}

// settings returns those that hold now. An invalid benchmark.json sets no limit,
// and a missing one leaves a benchmark blind if it ever was.
func (w *world) settings(b bucket.Benchmark) settings.Settings {
	file, exists := w.objects[b.ReferenceKey("", "benchmark.json")]
	s, err := settings.Parse("", string(file.body))
	if exists && err != nil {
		s.MaxSubmissions = settings.Unlimited
	}
	s.Blind = s.Blind || !exists && strings.Contains(string(w.objects[b.RulesKey()].body), `"was_blind": true`)
	return s
}

// listed returns the keys of the files on a team's stored list of slots.
func (w *world) listed(s bucket.Submission) (keys []string) {
	var list struct{ Files []struct{ File string } }
	_ = json.Unmarshal(w.objects[s.SlotsKey(s.Team)].body, &list) // a missing list is empty
	for _, slot := range list.Files {
		s.File = slot.File
		keys = append(keys, s.PredictionsKey())
	}
	return keys
}

func limited(rules settings.Settings) bool {
	return rules.MaxSubmissions != settings.Unlimited || rules.MaxPerDay > 0
}

// refusal returns the code with which a team's file must be refused, or "".
func (w *world) refusal(s bucket.Submission) problem.Code {
	rules, uploaded := w.settings(s.Benchmark), w.objects[s.PredictionsKey()].modified
	opens, closes := rules.Times()
	switch place := slices.Index(w.listed(s), s.PredictionsKey()); {
	case s.Team == "":
	case uploaded.Before(opens):
		return problem.NotOpen
	case !closes.IsZero() && uploaded.After(closes):
		return problem.Closed
	case limited(rules) && (place < 0 || place >= int(rules.SubmissionLimit())):
		return problem.TooManySubmissions
	}
	return ""
}

// wrongSlots checks that no slot is held by a deleted file, that a rule explains each file
// that has none, and that no file has overtaken an older one. A file keeps its slot when it is
// replaced, a listing of several pages can miss a new file, and the rules of time can hold a
// file back, so those cases say nothing of order.
func (w *world) wrongSlots() (found []string) {
	for _, key := range w.keys(bucket.Predictions) {
		s, _ := bucket.ParseSubmission(key)
		rules := w.settings(s.Benchmark)
		if s.Team == "" || bucket.Ignored(key) || !limited(rules) {
			continue
		}
		files, listed, uploaded := w.teamFiles(s), w.listed(s), w.objects[key].modified
		near := 0
		for _, holder := range listed {
			if w.objects[holder].modified.Sub(uploaded).Abs() < 24*time.Hour {
				near++
			}
			overtook := !slices.Contains(listed, key) && w.objects[holder].modified.After(uploaded)
			if !slices.Contains(files, holder) || overtook && w.histories[holder].uploads == 1 && w.chaos.pageSize != 2 && !w.timed {
				found = append(found, fmt.Sprintf("%s holds a slot, though it is deleted or newer than %s", holder, key))
			}
		}
		opens, _ := rules.Times()
		explained := uploaded.Before(opens) || len(listed) >= int(rules.SubmissionLimit()) || rules.MaxPerDay > 0 && near >= int(rules.MaxPerDay)
		if !explained && !slices.Contains(listed, key) {
			found = append(found, fmt.Sprintf("%s has no slot, and only %q hold one", key, listed))
		}
	}
	return found
}

// primary returns the key of the file that ranks for a team, among those that were accepted.
func (w *world) primary(b bucket.Benchmark, team string, accepted []string) (chosen string) {
	_, closes := w.settings(b).Times()
	var at time.Time
	for _, key := range w.keys(b.TeamFolder(team) + ".primary-") {
		marked, made := b.TeamFolder(team)+strings.SplitN(path.Base(key), "-", 3)[2], w.objects[key].modified
		if slices.Contains(accepted, marked) && (closes.IsZero() || !made.After(closes)) && !made.Before(at) {
			chosen, at = marked, made
		}
	}
	if chosen != "" {
		w.counts["marked"]++
		return chosen
	}
	for _, key := range accepted {
		if made := w.objects[key].modified; strings.HasPrefix(key, b.TeamFolder(team)) && !made.Before(at) {
			chosen, at = key, made
		}
	}
	return chosen
}
