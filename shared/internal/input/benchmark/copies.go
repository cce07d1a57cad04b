package benchmark

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/tula-eval/tula/shared/internal/input/format"
	"github.com/tula-eval/tula/shared/internal/problem"
)

// likeVersion matches the words, numbers and dates by which people and programs mark a copy or a version of a file.
var likeVersion = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:^ref(?:erence)?s?|[^a-z])(copy|old|new|bak|backup|orig|original|final|fix|fixed|corrected|edited|updated|revised|latest|` +
		`prev|previous|draft|tmp|temp|raw|clean|cleaned|norm|normali[sz]ed|tok|detok|version|(?:v|ver|rev)[ ._-]?\d+)(?:[^a-z]|$)|\(\d+\)|\d{6,}|\d{4}-[\d-]{2,}`)
})

// likeLabel matches what tells one set of references from another, as in ref2 and ref.B.
var likeLabel = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[._-]?([a-z]|\d\d?)$`) })

// checkNoCopies refuses files of references of which one looks like a copy or a version of
// another. As a second reference, it would only make every score better.
func checkNoCopies(names []string) error {
	stem := func(name string) string {
		for name = strings.ToLower(name); path.Ext(name) != "" && format.IsExtension(path.Ext(name)); {
			name = strings.TrimSuffix(name, path.Ext(name))
		}
		return name
	}
	for i, name := range names {
		for k, other := range names[:min(len(names), 100)] {
			added, extends := strings.CutPrefix(stem(name), stem(other))
			// A mark that both have, as in refA.v2 and refB.v2, does not make one a version of the other.
			isVersion := slices.ContainsFunc(likeVersion().FindAllStringSubmatch(stem(name), -1), func(m []string) bool {
				return !strings.Contains(stem(other), cmp.Or(m[1], m[0]))
			})
			if i != k && (isVersion || extends && !likeLabel().MatchString(added)) {
				return problem.Errorf(problem.BadSettings, `%s looks like a copy or a version of %s, and would count as a second reference; `+
					`move one of them away, or list the files of references as "references" in benchmark.json`,
					problem.Quote(name, problem.Secret), problem.Quote(other, problem.Secret))
			}
		}
	}
	return nil
}
