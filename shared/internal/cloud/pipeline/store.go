package pipeline

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/cloud/transient"
	"github.com/tula-eval/tula/shared/internal/eval"
	"github.com/tula-eval/tula/shared/internal/input"
	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/internal/render"
)

// outputs is what is to be stored for an upload.
type outputs struct {
	stamp        stamp
	result       worded
	rows, report []byte // nil to keep those that are stored
}

// outputsOf encodes an evaluation.
func outputsOf(e *eval.Evaluation, s stamp) (outputs, error) {
	var rows, page bytes.Buffer
	// e is not used after the page, so the rows can take the memory that its text had.
	result, columns := wordedOf(e.Result), e.Columns
	err := render.Page(&page, e)
	if s.hasScores() {
		err = errors.Join(err, eval.WriteRows(&rows, columns))
	}
	return outputs{s, result, rows.Bytes(), page.Bytes()}, err
}

// storeFailure stores a result with no scores, and a report that says why.
func (p *Pipeline) storeFailure(ctx context.Context, u *upload, how state, cause *problem.Error) error {
	result := eval.Failure(u.identity(), cause)
	s := stamp{basis: u.basis(), config: p.config(), state: how, cause: causeOf(cause)}
	if u.misplaced {
		return p.store(ctx, u, outputs{stamp: s, result: wordedOf(result)})
	}
	if u.folder == nil {
		// `tula submit` recognises its result by this digest. If the file cannot be read
		// at all, or not in time, a result without it is better than none.
		early, cancel := beforeDeadline(ctx)
		defer cancel()
		if sum, err := p.digestOf(early, u.predictions); err == nil {
			result.Inputs = &eval.Inputs{Predictions: sum}
		} else if !ranOut(ctx, early, err) && !bucket.Unreadable(err) {
			return err
		}
	}
	o, err := outputsOf(&eval.Evaluation{Result: result}, s)
	if err != nil {
		return err
	}
	return p.store(ctx, u, o)
}

// digestOf hashes a file of any size without holding it in memory.
func (p *Pipeline) digestOf(ctx context.Context, file bucket.Object) (input.Digest, error) {
	body, err := p.Bucket.OpenSame(ctx, file)
	if err != nil {
		return input.Digest{}, err
	}
	defer body.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, body)
	return input.Digest{Name: file.Name(), SHA256: hex.EncodeToString(hash.Sum(nil))}, transient.Of("s3:GetObject", err)
}

// store writes the result last, so that whoever sees it finds its report too. It
// returns [bucket.ErrMoved] if the result has changed since u was inspected. The
// rows and the report may then be the wrong ones, so the caller must check again.
func (p *Pipeline) store(ctx context.Context, u *upload, o outputs) (err error) {
	metadata := o.stamp.metadata()
	switch {
	case !o.stamp.hasScores():
		err = p.Bucket.Delete(ctx, u.rows)
	case o.rows != nil:
		err = p.Bucket.Put(ctx, u.rows.Key, bucket.Content{Body: o.rows, Type: bucket.Binary, Metadata: metadata})
	}
	if err == nil && o.report != nil {
		err = p.Bucket.Put(ctx, u.report.Key, bucket.Content{Body: o.report, Type: bucket.HTML, Metadata: metadata})
	}
	if err == nil {
		err = p.Bucket.Replace(ctx, u.result, bucket.Content{Body: o.result.encode(), Type: bucket.JSON, Metadata: metadata})
	}
	if err != nil {
		return err
	}
	result := o.result.submitters
	facts := []any{LogKey(u.predictions.Key), "task", result.Task, "status", result.Status, "segments", result.Segments}
	if result.Error != nil {
		facts = append(facts, "code", result.Error.Code)
	}
	p.Log.InfoContext(ctx, "wrote a result", facts...)
	return nil
}
