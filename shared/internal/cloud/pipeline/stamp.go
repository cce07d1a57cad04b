package pipeline

import (
	"cmp"
	"strings"

	"github.com/tula-eval/tula/shared/internal/eval"
	"github.com/tula-eval/tula/shared/internal/problem"
)

// state says what is still to do for a result. Unlike the result's status, it
// tells bad input from a failure that a retry may cure.
type state string

const (
	finished state = "complete" // scored as far as the input allows; a part may have failed
	running  state = "running"  // waiting for its job's shards
	refused  state = "refused"  // failed on bad input
	broken   state = "broken"   // failed for lack of time or memory, or on transient errors
)

// stamp is the object metadata of a result, and of its rows and report. With it,
// a HEAD request tells whether there is work to do.
type stamp struct {
	basis
	config string // see [Pipeline.config]
	state  state
	job    string // the job for neural metrics, if there was one
	cause  string // a hash of the error that ended the scoring, if one did
}

// basis identifies what a result must have been made from to be current.
type basis struct {
	inputs string // see [references.fingerprint]
	barred string // a hash of the error, if the file is late or has no slot
}

func causeOf(err *problem.Error) string {
	if err == nil {
		return ""
	}
	return shortDigest(err.Message)
}

// none stands for an empty value, which some S3 servers drop.
const none = "-"

func readStamp(metadata map[string]string) stamp {
	get := func(key string) string { return strings.TrimPrefix(metadata[key], none) }
	return stamp{basis{get("inputs"), get("barred")}, get("scorer"), state(get("state")), get("job"), get("cause")}
}

// metadata has the config under "scorer", which is its name in format 1.
func (s stamp) metadata() map[string]string {
	return map[string]string{
		"inputs": s.inputs, "barred": cmp.Or(s.barred, none), "scorer": s.config,
		"state": string(s.state), "job": cmp.Or(s.job, none), "cause": cmp.Or(s.cause, none),
	}
}

// sameVersion reports whether this release of Tula wrote the stamp.
func (s stamp) sameVersion() bool { return strings.HasPrefix(s.config, eval.Version+"+") }

// final reports whether another try on the same inputs would change nothing.
func (s stamp) final() bool { return s.state == finished || s.state == refused }

// hasScores reports whether the result holds scores, and so has rows. A result
// whose job has failed keeps its lexical scores.
func (s stamp) hasScores() bool { return s.state == finished || s.job != "" }

// goesWith reports whether rows or a report stamped s belong to a result. When a
// job fails, the rows and the report of its running result stay.
func (s stamp) goesWith(result stamp) bool {
	if !result.hasScores() {
		return s == result
	}
	jobFailed := result.state == refused || result.state == broken
	return s.hasScores() && s.basis == result.basis && s.config == result.config && (jobFailed || s.state == result.state)
}

// awaits reports whether the result is still running for a job.
func (s stamp) awaits(job string) bool { return s.state == running && s.job == job }
