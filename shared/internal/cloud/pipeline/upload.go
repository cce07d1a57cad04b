package pipeline

import (
	"context"
	"slices"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/cloud/contest"
	"github.com/tula-eval/tula/shared/internal/eval"
	"github.com/tula-eval/tula/shared/internal/problem"
)

// upload is what the bucket held for one predictions key when it was inspected.
type upload struct {
	bucket.Submission // zero if the key is misplaced
	misplaced         bool

	// The outputs, and the result's stamp. The result is the maintainers', under
	// scores/. The view is what the submitter reads of it, under results/.
	view, result, rows, report bucket.Object
	stamp                      stamp

	// The inputs. For deleted predictions, the references are listed only if a team owned them.
	predictions bucket.Object // it stands for the folder, if there is one
	folder      *folder       // nil unless the system has files under outputs/
	references  references
	slots       slots
	barred      *problem.Error // why the file may not be scored, or nil
}

func newUpload(key string) *upload {
	s, placed := bucket.ParseSubmission(key)
	return &upload{Submission: s, misplaced: !placed, predictions: bucket.Object{Key: key}}
}

// inspect reads the outputs first and the inputs last. So a write that is
// conditional on an output's ETag cannot replace one for newer inputs.
func (p *Pipeline) inspect(ctx context.Context, key string) (*upload, error) {
	u := newUpload(key)
	var err error
	head := func(object *bucket.Object, key string) {
		if err == nil {
			*object, err = p.Bucket.Head(ctx, key)
		}
	}
	head(&u.view, bucket.ResultKey(key))
	head(&u.result, bucket.ScoresKey(key))
	if !u.misplaced {
		head(&u.rows, u.RowsKey())
		head(&u.report, u.ReportKey())
	}
	if err != nil {
		return nil, err
	}
	u.stamp = readStamp(u.result.Metadata)
	if err = p.inspectInputs(ctx, u); err != nil || u.Team == "" || u.predictions.Exists() {
		return u, err
	}
	// A deleted file may still hold a slot. The rules say whether another file gets it.
	if u.references, err = p.listReferences(ctx, u.Benchmark); err == nil {
		_, err = p.inspectSlots(ctx, u)
	}
	return u, err
}

func (p *Pipeline) inspectInputs(ctx context.Context, u *upload) (err error) {
	key := u.predictions.Key
	if u.predictions, err = p.Bucket.Head(ctx, key); err != nil || u.misplaced {
		return err
	}
	if u.Team == "" {
		files, err := p.Bucket.ListDeep(ctx, u.OutputsFolder())
		if err != nil {
			return err
		}
		u.setFolder(files)
	}
	if !u.predictions.Exists() {
		return nil
	}
	if u.references, err = p.listReferences(ctx, u.Benchmark); err != nil {
		return err
	}
	if u.Team != "" && contest.Limited(u.references.settings) {
		files, err := p.inspectSlots(ctx, u)
		if err != nil {
			return err
		}
		// Use the version of the file that the slots were worked out from.
		u.predictions = bucket.Object{Key: key}
		if i := slices.IndexFunc(files, func(o bucket.Object) bool { return o.Key == key }); i >= 0 {
			u.predictions = files[i]
			u.keepEarlierScore()
		}
	}
	u.judge(u.slots.wanted)
	return nil
}

func (u *upload) basis() basis {
	return basis{u.references.fingerprint(u.predictions), causeOf(u.barred)}
}

// current reports whether the result is for the files that are there now.
func (u *upload) current() bool {
	return u.predictions.Exists() && u.result.Exists() && u.stamp.basis == u.basis()
}

// consistent reports whether the result is current and has the rows and the report
// that go with it. For a deleted upload, it reports whether all its outputs are gone.
func (u *upload) consistent() bool {
	goesWithResult := func(o bucket.Object) bool { return readStamp(o.Metadata).goesWith(u.stamp) }
	switch {
	case !u.predictions.Exists():
		return !slices.ContainsFunc(u.outputs(), bucket.Object.Exists)
	case u.misplaced || !u.current():
		return u.current()
	case u.stamp.hasScores():
		return goesWithResult(u.report) && goesWithResult(u.rows)
	}
	return goesWithResult(u.report) && !u.rows.Exists()
}

// outputs lists what is stored for the upload, in the order in which it is deleted.
func (u *upload) outputs() []bucket.Object {
	return []bucket.Object{u.result, u.view, u.rows, u.report}
}

func (u *upload) identity() eval.Identity {
	if u.misplaced {
		return eval.Identity{Task: bucket.TaskOf(u.predictions.Key), System: u.predictions.Name()}
	}
	return eval.Identity{Task: u.Task, Benchmark: u.Name, System: u.System()}
}
