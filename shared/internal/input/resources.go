package input

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/tula-eval/tula/shared/internal/input/format"
	"github.com/tula-eval/tula/shared/internal/input/join"
	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/metrics"
)

// The kinds of a benchmark's side files. Each is also the key of the setting that names such a file.
const (
	Equivalents = "equivalents"
	Fields      = "fields"
	Keywords    = "keywords"
	UEM         = "uem"
)

// Resource is a side file of a benchmark.
type Resource struct {
	Kind string
	File
	// Columns names the columns of a table of fields that has no header.
	Columns []string
}

// KindOf returns the kind of side file that a name alone stands for, or "".
func KindOf(name string) string {
	switch name = strings.TrimSuffix(strings.ToLower(path.Base(name)), ".gz"); {
	case path.Ext(name) == ".uem":
		return UEM
	case name == "utt2spk" || path.Ext(name) == ".docs" || strings.HasPrefix(name, "fields."):
		return Fields
	}
	return ""
}

// readResources gives the part's references their fields, scored spans and keywords.
func (p *Part) readResources(ctx context.Context) error {
	var spans []format.Span
	for _, r := range p.resources {
		var use func(format.File) error
		switch r.Kind {
		case Fields:
			use = func(f format.File) error { return p.addFields(ctx, f, r.Columns) }
		case UEM:
			use = func(f format.File) error {
				more, err := readUEM(f)
				spans = append(spans, more...)
				return err
			}
		case Keywords:
			use = p.addKeywords
		default:
			continue
		}
		digest, err := p.parse(ctx, r.File, format.Source, use)
		if err != nil {
			return err
		}
		p.corpus.Resources = append(slices.Clip(p.corpus.Resources), digest)
	}
	if spans != nil {
		p.rows.UEM = join.NewUEM(spans)
	}
	return nil
}

func (p *Part) addFields(ctx context.Context, f format.File, columns []string) error {
	switch name := strings.TrimSuffix(strings.ToLower(path.Base(f.Name)), ".gz"); {
	case columns != nil:
	case name == "utt2spk":
		columns = []string{"id", "speaker"}
	case path.Ext(name) == ".docs" && strings.Contains(f.Content, "\t"):
		columns = []string{"domain", "docid"}
	case path.Ext(name) == ".docs":
		columns = []string{"docid"}
	}
	table, err := format.ReadFields(ctx, f, columns)
	if err == nil {
		p.rows.References = slices.Clone(p.rows.References)
		p.rows.References[0], err = join.AddFields(p.rows.References[0], table, p.options())
	}
	return err
}

func readUEM(f format.File) ([]format.Span, error) {
	text, err := format.Decode(f.Name, f.Content)
	if err != nil {
		return nil, err
	}
	spans, err := format.ReadUEM(f.Name, text)
	if len(spans) == 0 && err == nil {
		err = problem.Errorf(problem.BadFormat, "%s has no lines; write the recording, the channel, the start and the end of each span to score", f.Name)
	}
	return spans, err
}

func (p *Part) addKeywords(f format.File) error {
	text, err := format.Decode(f.Name, f.Content)
	if err != nil {
		return err
	}
	lines, err := format.Lines(f.Name, text)
	if lines = slices.DeleteFunc(lines, format.IsBlank); len(lines) == 0 && err == nil {
		return problem.Errorf(problem.BadFormat, "%s has no keywords; write a word or a phrase on each line", f.Name)
	}
	p.rows.Keywords = &metrics.Keywords{List: lines}
	return err
}
