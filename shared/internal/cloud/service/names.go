package service

import (
	"net/url"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/internal/task"
)

// maxNameBytes is what all the names in one key may take together. The rest of
// S3's limit is for the folders and endings of the keys that are made from them.
const maxNameBytes = bucket.MaxKeyBytes - 64

// CheckNames checks a benchmark's task and name, and the names of the steps of a
// key inside it, such as a team and a file.
//
// It refuses "%", "?" and "#" because API Gateway decodes a path before it
// arrives, and such a name could then mean two things.
func CheckNames(b bucket.Benchmark, inside ...string) error {
	if err := task.Check(b.Task); err != nil {
		return err
	}
	size := 0
	for i, name := range append([]string{b.Name}, inside...) {
		switch size += len(name); {
		case size > maxNameBytes:
			return problem.Errorf(problem.BadKey, "the names take over %d bytes together; shorten them", maxNameBytes)
		case !bucket.IsName(name) || strings.ContainsAny(name, "%?#") || !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl):
			return problem.Errorf(problem.BadKey, `%q cannot be a name; use UTF-8 text other than "." and "..", without / %% ? # or control characters`, name)
		case i > 0 && strings.HasPrefix(name, "."):
			return problem.Errorf(problem.BadKey, "%q starts with a dot, and such files and folders are ignored; rename it", name)
		}
	}
	return nil
}

// CheckSubmission is [CheckNames] for a file of predictions.
func CheckSubmission(file bucket.Submission) error {
	if file.Team == "" {
		return CheckNames(file.Benchmark, file.File)
	}
	return CheckNames(file.Benchmark, file.Team, file.File)
}

// Escape makes a name one step of a URL's path. It also encodes "+", which
// url.PathEscape leaves and some clients read as a space.
func Escape(name string) string { return strings.ReplaceAll(url.QueryEscape(name), "+", "%20") }
