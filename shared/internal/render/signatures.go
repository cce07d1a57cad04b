package render

import (
	"maps"
	"slices"
	"strings"

	"github.com/tula-eval/tula/shared/internal/eval"
)

// signature says how a score was computed.
type signature struct {
	Spec, Signature, Better string
	// Scope names the parts that were scored so. It is empty for the whole benchmark.
	Scope string
}

func signatureOf(s eval.Score) signature {
	return signature{Spec: s.Spec, Signature: s.Signature, Better: direction(s.HigherIsBetter)}
}

func (s signature) safe() signature {
	return signature{safeName(s.Spec), safeMessage(s.Signature), s.Better, safeMessage(s.Scope)}
}

// metricsOf lists every signature in the rows, and every spec but lead, in the
// order in which they first appear.
func metricsOf(rows []eval.Scores, lead string) (signatures []signature, others []string) {
	seen, listed := map[signature]bool{}, map[string]bool{lead: true}
	for _, scores := range rows {
		for _, s := range scores {
			if one := signatureOf(s); !seen[one] {
				seen[one], signatures = true, append(signatures, one)
			}
			if !listed[s.Spec] {
				listed[s.Spec], others = true, append(others, s.Spec)
			}
		}
	}
	return signatures, others
}

// signatureList gathers the signatures of several systems and their parts.
type signatureList struct {
	whole []eval.Scores
	parts map[signature]map[string]bool // the parts that have each signature
}

func (l *signatureList) addPart(name string, scores eval.Scores) {
	if l.parts == nil {
		l.parts = map[signature]map[string]bool{}
	}
	for _, s := range scores {
		if l.parts[signatureOf(s)] == nil {
			l.parts[signatureOf(s)] = map[string]bool{}
		}
		l.parts[signatureOf(s)][name] = true
	}
}

// all lists each metric's signature. The signature of a mean has only the options
// that all parts share, so where the parts differ, theirs are listed in its place.
func (l *signatureList) all() (all []signature) {
	whole, _ := metricsOf(l.whole, "")
	done := map[string]bool{}
	for _, w := range whole {
		var own []signature
		for s, parts := range l.parts {
			if s.Spec == w.Spec {
				s.Scope = strings.Join(slices.Sorted(maps.Keys(parts)), " ")
				own = append(own, s)
			}
		}
		switch {
		case len(own) == 0 || len(own) == 1 && own[0].Signature == w.Signature:
			all = append(all, w)
		case !done[w.Spec]:
			slices.SortFunc(own, func(a, b signature) int { return strings.Compare(a.Scope+" "+a.Signature, b.Scope+" "+b.Signature) })
			all, done[w.Spec] = append(all, own...), true
		}
	}
	return all
}

func resultSignatures(results ...*eval.Result) []signature {
	var l signatureList
	for _, r := range results {
		l.whole = append(l.whole, r.Scores.Lead(r.Primary))
		for _, name := range r.PartNames() {
			l.addPart(name, r.Parts[name].Scores)
		}
	}
	return l.all()
}

func leaderboardSignatures(board *eval.Leaderboard) []signature {
	var l signatureList
	for _, s := range board.Systems {
		l.whole = append(l.whole, s.Scores.Lead(board.Metric))
		for name, part := range s.Parts {
			l.addPart(name, part.Scores)
		}
	}
	return l.all()
}
