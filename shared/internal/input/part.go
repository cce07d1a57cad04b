package input

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"unicode/utf8"

	"github.com/tula-eval/tula/shared/internal/input/format"
	"github.com/tula-eval/tula/shared/internal/input/join"
	"github.com/tula-eval/tula/shared/internal/input/message"
	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/internal/settings"
	"github.com/tula-eval/tula/shared/metrics"
)

// Part is one part of a benchmark on its way through the steps. A plain benchmark is one
// part with no name. A copy of a part shares its references, and may take other predictions.
type Part struct {
	Name, Task string
	Settings   settings.Settings
	Limits
	// Err says why the part cannot be scored.
	Err *problem.Error
	// Unseen is set if the part has references that cannot be read here, as when a team checks
	// its file. Segments is then their number, or 0 if that is unknown too.
	Unseen   bool
	Segments int

	rows      join.Files
	resources []Resource
	// paperwork lists the files such as LICENSE.txt that were skipped among the pages of the references.
	paperwork []string
	corpus    Corpus // gathers the digests
}

// Files is a part's own files.
type Files struct {
	// References holds a file, a zip or a folder for each set of references. With
	// none, the predictions hold the references too.
	References []File
	Source     *File
	Resources  []Resource
	// SecretName is set if messages must not name the one file of references, which may be named for its text.
	SecretName bool
}

// Sources remembers the files of sources that have been read, since parts may share one.
type Sources map[string]source

type source struct {
	rows   *format.Records
	digest Digest
}

func (p *Part) options() join.Options { return join.Options{Task: p.Task, Settings: p.Settings} }

// HasReferences reports whether the part's references have been read.
func (p *Part) HasReferences() bool { return p.rows.References != nil }

// HasPredictions reports whether the part has been given any predictions.
func (p *Part) HasPredictions() bool { return p.rows.Predictions != nil }

// HasPages reports whether the part's references are a file for each segment.
func (p *Part) HasPages() bool { return p.HasReferences() && p.rows.References[0].IsFolder() }

// WithoutPredictions returns a copy of the part that has only the benchmark's own rows.
func (p *Part) WithoutPredictions() *Part {
	own := *p
	own.rows.Predictions = nil
	return &own
}

// ReadReferences reads the part's own files.
func (p *Part) ReadReferences(ctx context.Context, files Files, sources Sources) error {
	if _, err := format.ParseChoice(p.Settings.Format); err != nil {
		return err
	}
	for _, f := range files.References {
		rows, digest, err := p.read(ctx, f, format.Reference)
		if err == nil && rows.Len == 0 {
			err = problem.Errorf(problem.NoReferences, "%s has no rows; put the references in it", f.Name)
		}
		const instead = "the file of references"
		switch {
		case err != nil && files.SecretName:
			return hideName(err, format.File{Name: f.Name, Role: format.Reference}, instead)
		case err != nil:
			return err
		case files.SecretName:
			rows.Name = instead
		}
		p.rows.References, p.corpus.References = append(p.rows.References, rows), append(p.corpus.References, digest)
	}
	if f := files.Source; f != nil {
		key := fmt.Sprintf("%p %q %v", f, p.Settings.Format, p.describe(*f, format.Source, nil).Fields)
		if sources[key].rows == nil {
			rows, digest, err := p.read(ctx, *f, format.Source)
			if err != nil {
				return err
			}
			sources[key] = source{rows, digest}
		}
		p.rows.Source, p.corpus.Source = sources[key].rows, new(sources[key].digest)
	}
	if p.resources = files.Resources; !p.HasReferences() {
		return nil // They are read once the predictions have brought the references.
	}
	return p.readResources(ctx)
}

// ReadPredictions reads a file, a zip or a folder. If the part has no references, it reads them from the same file.
func (p *Part) ReadPredictions(ctx context.Context, f File) (err error) {
	if p.HasReferences() || p.Unseen {
		p.rows.Predictions, p.corpus.Predictions, err = p.read(ctx, f, format.Prediction)
		return err
	}
	if f, err = p.unpack(ctx, f, format.Prediction); err != nil {
		return err
	}
	if f.Members != nil && len(f.Members) != 1 {
		return problem.Errorf(problem.NoReferences, "%s holds %s and no references to score them against; pass the references with --ref",
			f.Name, message.Count(len(f.Members), "file"))
	}
	var references *format.Records
	p.corpus.Predictions, err = p.parse(ctx, f, format.Prediction, func(content format.File) (err error) {
		content.References = nil
		references, p.rows.Predictions, err = format.ReadBoth(ctx, content)
		return err
	})
	if err != nil {
		return err
	}
	p.rows.References, p.corpus.References = []*format.Records{references}, []Digest{p.corpus.Predictions}
	return p.readResources(ctx)
}

// SetPredictions takes predictions from a request, each a list of candidates. They pair by position.
func (p *Part) SetPredictions(predictions [][]string) error {
	if !p.HasReferences() {
		return problem.Errorf(problem.NoReferences, "the benchmark has no references; upload them first")
	}
	p.rows.Predictions = &format.Records{Origin: message.Origin{Name: "the request", Unit: "prediction"}, Role: format.Prediction}
	for _, candidates := range predictions {
		p.rows.Predictions.Add(candidates...)
	}
	return p.rows.Predictions.CheckLimits()
}

// SetSegments takes references and predictions that are already paired, and a value of each field for each pair.
func (p *Part) SetSegments(ctx context.Context, segments []metrics.Segment, fields map[string][]string) error {
	if len(segments) == 0 {
		return problem.Errorf(problem.NoReferences, "the request has no segments; send at least one reference and prediction")
	}
	request := message.Origin{Name: "the request", Unit: "segment"}
	references := &format.Records{Origin: request, Role: format.Reference}
	predictions := &format.Records{Origin: request, Role: format.Prediction, HoldsReferences: true}
	isBroken := func(text string) bool { return !utf8.ValidString(text) }
	for i, s := range segments {
		switch {
		case len(s.References) == 0:
			return request.Errorf(problem.NoReferences, i+1, "the list of references is empty; give at least one")
		case slices.ContainsFunc(s.References, isBroken) || slices.ContainsFunc(s.Predictions, isBroken) || isBroken(s.Source):
			return request.Errorf(problem.BadEncoding, i+1, "a text is not UTF-8; decode it first")
		}
		references.Add(s.References...)
		references.Lattices, references.Sources = append(references.Lattices, s.Lattice), append(references.Sources, s.Source)
		predictions.Add(s.Predictions...)
		if references.Extras = append(references.Extras, nil); s.Keywords != nil {
			references.Extras[i] = &format.Extra{Keywords: append([]string{}, s.Keywords.List...)}
		}
	}
	if !slices.ContainsFunc(references.Sources, func(source string) bool { return source != "" }) {
		references.Sources = nil
	}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		references.SetField(name, fields[name])
	}
	for _, rows := range []*format.Records{references, predictions} {
		if err := rows.CheckLimits(); err != nil {
			return err
		}
	}
	p.rows.References, p.rows.Predictions = []*format.Records{references}, predictions
	return p.readResources(ctx)
}

// Division is a benchmark's parts, each with its share of one system's predictions.
type Division struct {
	Parts []Part
	// Unknown lists the files, or the values of a field, that name no part.
	Unknown []string
	// Excluded counts the rows of the parts that the setting where leaves out whole.
	Excluded int
}

// Split divides a part that holds a whole benchmark. labels names each row's part. If it
// is nil, the field of the setting parts does.
func (p *Part) Split(labels []string) (Division, error) {
	rows, err := join.Split(p.rows, labels, p.options())
	d := Division{Unknown: rows.Unknown, Excluded: rows.Excluded}
	for _, divided := range rows.Parts {
		part := *p
		part.Name, part.rows = divided.Name, divided.Files
		d.Parts = append(d.Parts, part)
	}
	return d, err
}

// Share reads one file or folder of predictions, and deals its rows out to parts that have their own references.
func Share(ctx context.Context, predictions File, parts []Part) (Division, error) {
	d := Division{Parts: slices.Clone(parts)}
	var sound []*Part
	var shares []join.Part
	for i := range d.Parts {
		if p := &d.Parts[i]; p.Err == nil {
			sound, shares = append(sound, p), append(shares, join.Part{Name: p.Name, Files: p.rows})
		}
	}
	if sound == nil {
		return d, nil
	}
	whole := *sound[0]
	for _, p := range sound[1:] { // Any part's ids may show that a lone file is a page.
		whole.rows.References = append(slices.Clip(whole.rows.References), p.rows.References[0])
	}
	if err := whole.ReadPredictions(ctx, predictions); err != nil {
		return d, err
	}
	rows, err := join.Share(whole.rows.Predictions, shares, whole.options())
	for i, share := range rows.Parts {
		sound[i].rows, sound[i].corpus.Predictions = share.Files, whole.corpus.Predictions
	}
	d.Unknown = rows.Unknown
	return d, err
}

// Arrived says from their names how many of the files that some parts need are in a
// folder. Parts whose segments are not a file each need one file together.
func Arrived(folder File, parts ...Part) (have, want int) {
	files := slices.DeleteFunc(slices.Clone(folder.Members), func(f File) bool { return !IsPage(f.Name) })
	var references []*format.Records
	for _, p := range parts {
		if p.HasReferences() && TakesPages(p.Task, p.Settings.Format) {
			references = append(references, p.rows.References[0])
		}
	}
	if references != nil {
		have, want = join.Covered(idsOf(files), references, parts[0].options())
	}
	if want == 0 || have == 0 && len(files) == 1 {
		return min(1, len(files)), 1
	}
	return have, want
}
