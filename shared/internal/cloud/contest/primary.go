package contest

import (
	"cmp"
	"slices"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/eval"
	"github.com/tula-eval/tula/shared/internal/settings"
)

// MayBePrimary reports whether a file with this result was accepted. So that the choice
// holds while files are scored again, a file that has no current result counts too.
func MayBePrimary(r *eval.Result) bool { return r == nil || r.Segments > 0 }

// Primary returns the key of the file to rank among those that a team had accepted.
// It is the one that the team last marked before the close, or else the last to come.
// It is empty if there are no files.
func Primary(s settings.Settings, accepted, notes []bucket.Object) string {
	newestFirst := func(a, b bucket.Object) int {
		return cmp.Or(b.LastModified.Compare(a.LastModified), cmp.Compare(b.Key, a.Key))
	}
	if len(accepted) == 0 {
		return ""
	}
	for _, object := range slices.SortedFunc(slices.Values(notes), newestFirst) {
		note, _ := bucket.ParseNote(object.Key)
		isMarked := func(file bucket.Object) bool { return file.Key == note.PredictionsKey() }
		if note.Kind == bucket.PrimaryNote && !isLate(s, object.LastModified) && slices.ContainsFunc(accepted, isMarked) {
			return note.PredictionsKey()
		}
	}
	return slices.MinFunc(accepted, newestFirst).Key
}
