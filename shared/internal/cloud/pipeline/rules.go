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
	rules.References, rules.Invalid, rules.Held = r.version, r.invalid, r.settings.Blind && r.settingsName == ""
	return rules
}

// storedRules is what a benchmark's key under rules/ held. Rules that are missing or damaged are zero.
type storedRules struct {
	contest.Rules
	object bucket.Object
	data   []byte
}

func (p *Pipeline) readRules(ctx context.Context, b bucket.Benchmark) (s storedRules, err error) {
	if s.object, s.data, err = p.Bucket.Read(ctx, b.RulesKey()); errors.Is(err, bucket.ErrMissing) {
		return s, nil
	}
	if rules, damaged := contest.ParseRules(s.data); damaged == nil {
		s.Rules = *rules
	}
	return s, err
}

// keepRules makes the stored rules those of the survey, and returns them. They are the
// only record that a benchmark was blind, so they outlast its references while it has uploads.
func (p *Pipeline) keepRules(ctx context.Context, stored storedRules, s *survey) (rules *contest.Rules, wrote bool, err error) {
	rules = s.references.rules()
	rules.WasBlind = rules.WasBlind || stored.WasBlind
	data := rules.JSON()
	switch {
	case len(s.references.files) == 0 && (len(s.uploads) == 0 || !rules.WasBlind):
		return rules, stored.object.Exists(), p.Bucket.Delete(ctx, stored.object)
	case bytes.Equal(data, stored.data):
		return rules, false, nil
	case rules.Held && !stored.Held: // The systems may have been checked before a slow keeper stored WasBlind.
		if err := p.recheckAll(ctx, s); err != nil {
			return nil, false, err
		}
	}
	return rules, true, p.Bucket.Replace(ctx, stored.object, bucket.Content{Body: data, Type: bucket.JSON})
}
