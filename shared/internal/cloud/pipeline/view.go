package pipeline

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"strconv"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/cloud/contest"
	"github.com/tula-eval/tula/shared/internal/eval"
	"github.com/tula-eval/tula/shared/internal/problem"
)

// This file is the only one that writes under results/, where submitters read.

// publish makes an upload's view show its current result, or deletes the view if
// there is none. The rules were read after the result was, so a score that is made
// while a benchmark is blind is not published, even for a moment.
func (p *Pipeline) publish(ctx context.Context, u *upload) (wrote bool, err error) {
	switch {
	case u.published():
		return false, nil
	case !u.current():
		return true, p.Bucket.Delete(ctx, u.view)
	}
	stored, err := p.readResult(ctx, u)
	if err != nil {
		return false, err
	}
	shown := stored.submitters
	if u.references.settings.Blind {
		shown = shown.Blinded()
	}
	return true, p.Bucket.Replace(ctx, u.view, bucket.Content{Body: shown.JSON(), Type: bucket.JSON, Metadata: u.viewMetadata()})
}

// published reports whether the view is as [Pipeline.publish] would leave it.
func (u *upload) published() bool {
	if !u.current() {
		return !u.view.Exists()
	}
	return maps.Equal(u.view.Metadata, u.viewMetadata())
}

// viewMetadata is the result's stamp, and what else the view depends on. It holds no
// hash of the result, from which a team could guess a hidden score.
func (u *upload) viewMetadata() map[string]string {
	metadata := u.stamp.metadata()
	metadata["blind"] = strconv.FormatBool(u.references.settings.Blind)
	metadata[contest.UploadMetadata] = u.predictions.Version()
	metadata[contest.ReferencesMetadata] = cmp.Or(u.references.version, none)
	return metadata
}

// worded is one result in the words of each reader.
type worded struct{ maintainers, submitters *eval.Result }

func wordedOf(r *eval.Result) worded {
	return worded{r.For(problem.Maintainer), r.For(problem.Submitter)}
}

// encode returns the maintainers' result. If the submitter's differs, it is added as a last field.
func (w worded) encode() []byte {
	whole, other := w.maintainers.JSON(), w.submitters.JSON()
	if bytes.Equal(whole, other) {
		return whole
	}
	open := bytes.TrimSpace(whole[:bytes.LastIndexByte(whole, '}')])
	return fmt.Appendf(nil, "%s,\n  \"for_submitter\": %s}\n", open, other)
}

// forSubmitter reads the submitter's result in what [worded.encode] wrote.
func forSubmitter(data []byte) (*eval.Result, error) {
	var last struct {
		ForSubmitter json.RawMessage `json:"for_submitter"`
	}
	if json.Unmarshal(data, &last) == nil && last.ForSubmitter != nil {
		data = last.ForSubmitter
	}
	return eval.ParseResult(data)
}

// readResult downloads the very result that was inspected, or returns [bucket.ErrMoved].
func (p *Pipeline) readResult(ctx context.Context, u *upload) (w worded, err error) {
	data, err := p.Bucket.ReadSame(ctx, u.result)
	if err == nil {
		w.maintainers, err = eval.ParseResult(data)
	}
	if err == nil {
		w.submitters, err = forSubmitter(data)
	}
	return w, err
}
