package pipeline

import (
	"bytes"
	"context"
	"errors"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/cloud/contest"
)

func (r *references) rules() *contest.Rules {
	rules := contest.RulesOf(r.Benchmark, r.settings)
	rules.References, rules.Invalid = r.version, r.invalid
	return rules
}

// storedRules is what a benchmark's key under rules/ held.
type storedRules struct {
	object bucket.Object
	data   []byte
}

func (p *Pipeline) readRules(ctx context.Context, b bucket.Benchmark) (s storedRules, err error) {
	if s.object, s.data, err = p.Bucket.Read(ctx, b.RulesKey()); errors.Is(err, bucket.ErrMissing) {
		return s, nil
	}
	return s, err
}

// keepRules makes the stored rules those of the survey, and returns them. They are the
// only record that a benchmark was blind, so they outlast its references while it has uploads.
func (p *Pipeline) keepRules(ctx context.Context, stored storedRules, s *survey) (rules *contest.Rules, wrote bool, err error) {
	rules = s.references.rules()
	if before, err := contest.ParseRules(stored.data); err == nil && before.WasBlind {
		rules.WasBlind = true
	}
	switch data := rules.JSON(); {
	case len(s.references.files) == 0 && (len(s.uploads) == 0 || !rules.WasBlind):
		return rules, stored.object.Exists(), p.Bucket.Delete(ctx, stored.object)
	case !bytes.Equal(data, stored.data):
		return rules, true, p.Bucket.Replace(ctx, stored.object, bucket.Content{Body: data, Type: bucket.JSON})
	}
	return rules, false, nil
}
