package dispatch_test

import (
	"fmt"
	"strings"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/cloud/stacktest"
	"github.com/tula-eval/tula/shared/internal/eval"
)

// secrets says which scores no team may have read. A score is hidden if one of its inputs
// first came while the benchmark was blind, and the benchmark has been blind ever since.
type secrets struct {
	// Each is keyed by a file's key, alone and followed by a digest of its content.
	seen, hidden map[string]bool
	everBlind    bool
}

// watchBlind is called after every change. It checks that no team can read a hidden score.
func (w *world) watchBlind(key string) {
	o, exists := w.objects[key]
	if w.actor == nil {
		w.noteInput(key, exists)
		return
	}
	if !exists || len(w.secrets.hidden) == 0 {
		return
	}
	w.counts["hidden"]++
	if !w.stack.Policies["SubmitterPolicy"].Allows("s3:GetObject", stacktest.ObjectARN(key)) { // it reads all that a team does
		return
	}
	b, _, isResult := bucket.Cut(bucket.Results, key)
	board, isBoard := bucket.OfLeaderboard(key)
	switch {
	case isResult:
		r, err := eval.ParseResult(o.body)
		if err == nil && r.Blind {
			w.counts["withdrawn"]++
		}
		if err == nil && strings.Contains(string(o.body), `"value"`) && w.isHidden(b, r) {
			w.violations = append(w.violations, key+" showed a hidden score")
		}
	case isBoard && key == board.LeaderboardKey():
		l, _ := eval.ParseLeaderboard(o.body)
		for _, line := range l.Systems {
			if (len(line.Scores) > 0 || line.Rank != nil || line.Checks != nil) && w.secrets.hidden[board.Folder(bucket.Predictions)+line.System] {
				w.violations = append(w.violations, fmt.Sprintf("%s showed a hidden score of %s", key, line.System))
			}
		}
	}
}

func (w *world) noteInput(key string, exists bool) {
	top, _, _ := strings.Cut(key, "/")
	b, _, ok := bucket.Cut(top+"/", key)
	if !ok {
		return
	}
	blind := w.settings(b).Blind
	if w.secrets.everBlind = w.secrets.everBlind || blind; !blind {
		clear(w.secrets.hidden)
	}
	for _, name := range []string{key, key + w.digest(key)} {
		if exists && !w.secrets.seen[name] && blind {
			w.secrets.hidden[name] = true
		}
		w.secrets.seen[name] = w.secrets.seen[name] || exists
	}
}

// isHidden reports whether a result's predictions or references are hidden.
func (w *world) isHidden(b bucket.Benchmark, r *eval.Result) bool {
	hidden := w.secrets.hidden[b.Folder(bucket.Predictions)+r.System+r.Inputs.Predictions.SHA256]
	for _, file := range r.Inputs.References {
		hidden = hidden || w.secrets.hidden[b.ReferenceKey("", file.Name)+file.SHA256]
	}
	return hidden
}
