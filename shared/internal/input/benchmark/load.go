package benchmark

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tula-eval/tula/shared/internal/input"
	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/internal/settings"
	"github.com/tula-eval/tula/shared/metrics"
)

// Load reads one system's predictions, which are a file, a zip or a folder, and joins
// them to the references. An error in a named part is kept in that part, and is not returned.
func (b *Benchmark) Load(ctx context.Context, predictions input.File) (System, error) {
	parts, err := b.references(ctx)
	if err == nil {
		predictions, err = b.Unpack(ctx, predictions)
	}
	if err != nil {
		return System{Name: predictions.Name}, err
	}
	d, err := divide(ctx, parts, predictions)
	if err != nil {
		return System{Name: predictions.Name}, err
	}
	system, err := joinParts(ctx, predictions.Name, d)
	system.Digest = digestOf(predictions, system.Corpora())
	return system, err
}

// references returns the parts with their own files read, and without predictions.
func (b *Benchmark) references(ctx context.Context) ([]input.Part, error) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if b.read != nil {
		return slices.Clone(b.read), nil
	}
	if err := b.Settings.Check(); err != nil {
		return nil, err
	}
	parts, sources := make([]input.Part, len(b.parts)), input.Sources{}
	for i, files := range b.parts {
		p := &parts[i]
		*p = input.Part{Name: files.name, Task: b.Task, Settings: settings.Overlay(b.Settings, files.own), Limits: b.Limits, Err: files.err}
		if p.Err == nil {
			if err := keep(p, p.ReadReferences(ctx, files.Files, sources)); err != nil {
				return nil, err
			}
		}
	}
	b.read = parts
	return slices.Clone(parts), nil
}

// keep leaves a mistake in one part with that part, so that the others are still scored.
// It returns an error that is transient, or is the whole benchmark's.
func keep(p *input.Part, err error) error {
	if cause := problem.As(err); cause != nil && p.Name != "" {
		p.Err = cause
		return nil
	}
	return err
}

// joinParts makes each part's rows into segments.
func joinParts(ctx context.Context, name string, d input.Division) (System, error) {
	system := System{Name: name, Excluded: d.Excluded}
	if d.Unknown != nil {
		system.Warnings = append(system.Warnings, problem.Warnf(problem.ExtraParts,
			"%s has %s, which no part of the benchmark is named for and which was not scored; check the names", name, problem.List(d.Unknown, problem.Own)))
	}
	var joined []*input.Corpus
	for _, p := range d.Parts {
		part := Part{Name: p.Name, Settings: p.Settings}
		if p.Err == nil && p.HasPredictions() {
			var err error
			if part.Corpus, err = p.Corpus(); keep(&p, err) != nil {
				return system, err
			}
		}
		c := part.Corpus
		if c == nil && p.HasReferences() {
			if c, _ = p.WithoutPredictions().Corpus(); c != nil { // The part's own error says what is wrong.
				part.References = c.Segments
			}
		}
		if c != nil {
			joined = append(joined, c)
		}
		part.Error = p.Err
		system.Parts = append(system.Parts, part)
	}
	if len(joined) == len(d.Parts) {
		if err := checkConditions(joined); err != nil {
			return system, err
		}
	}
	return system, ctx.Err()
}

// checkConditions refuses a condition of the setting where whose value no part has. It is likely to be misspelt.
func checkConditions(parts []*input.Corpus) error {
	for _, condition := range parts[0].Unmet {
		if !slices.ContainsFunc(parts, func(c *input.Corpus) bool { return !slices.Contains(c.Unmet, condition) }) {
			return problem.Errorf(problem.BadSettings, "no row of the references has the value in %s; correct it in %s",
				problem.Quote(condition, problem.Secret), settings.Name("where"))
		}
	}
	return nil
}

// digestOf returns the digest of the zip or the one file that the parts came from. A folder
// with a file for each part gets the SHA-256 of the lines that sha256sum prints for those.
func digestOf(predictions input.File, parts []*input.Corpus) input.Digest {
	switch {
	case predictions.Archive.Name != "" || parts == nil:
		return predictions.Archive
	case predictions.Members == nil || strings.HasPrefix(parts[0].Predictions.Name+"/", predictions.Name+"/"):
		return parts[0].Predictions
	case parts[0].Predictions.SHA256 == "":
		return input.Digest{}
	}
	lines := sha256.New()
	for _, c := range parts {
		fmt.Fprintf(lines, "%s  %s\n", c.Predictions.SHA256, c.Predictions.Name)
	}
	return input.Digest{Name: predictions.Name, SHA256: hex.EncodeToString(lines.Sum(nil))}
}

// LoadLists joins predictions from a request to the references, by position. Each
// prediction is a list of candidates. The lists are keyed by the name of their part.
func (b *Benchmark) LoadLists(ctx context.Context, lists map[string][][]string) (System, error) {
	if _, whole := lists[""]; whole == b.HasParts() || whole && len(lists) > 1 {
		return System{}, problem.Errorf(problem.BadRequest,
			"give the predictions part by part if the benchmark has parts, and as one list if it has none")
	}
	parts, err := b.references(ctx)
	if err != nil {
		return System{}, err
	}
	d, err := named(parts)
	if err != nil {
		return System{}, err
	}
	names := namesOfParts(d.Parts)
	for _, name := range slices.Sorted(maps.Keys(lists)) {
		i, found := slices.BinarySearch(names, name)
		if !found {
			return System{}, problem.Errorf(problem.BadRequest, "%s is not a part of the benchmark; its parts are %s",
				problem.Quote(name, problem.Own), problem.List(names, problem.Own))
		}
		if p := &d.Parts[i]; p.Err == nil {
			if err := keep(p, p.SetPredictions(lists[name])); err != nil {
				return System{}, err
			}
		}
	}
	return joinParts(ctx, "", d)
}

// Pairs is a system's segments in memory, already paired with their references.
type Pairs struct {
	Name     string
	Segments []metrics.Segment
	// Parts is nil, or gives the name of each segment's part.
	Parts []string
	// Fields gives each segment's value for each field.
	Fields map[string][]string
}

// FromPairs makes a system of segments in memory, under the rules that hold for files.
func (b *Benchmark) FromPairs(pairs Pairs) (System, error) {
	ctx := context.Background() // Only side files are read.
	parts, err := b.references(ctx)
	if err == nil {
		err = parts[0].SetSegments(ctx, pairs.Segments, pairs.Fields)
	}
	d := input.Division{Parts: parts}
	switch {
	case err != nil:
	case pairs.Parts != nil && (len(pairs.Parts) != len(pairs.Segments) || slices.Contains(pairs.Parts, "")):
		err = problem.Errorf(problem.BadSettings, "some segments have no part; name a part for each of the %d segments, or for none", len(pairs.Segments))
	case pairs.Parts != nil || b.HasParts():
		d, err = parts[0].Split(pairs.Parts)
	}
	if err != nil {
		return System{Name: pairs.Name}, err
	}
	return joinParts(ctx, pairs.Name, d)
}

// Arrived says how many of the files that a system needs are in its folder, from their
// names alone. That is one for each page or recording, or else one for each part.
func (b *Benchmark) Arrived(ctx context.Context, folder input.File) (have, want int, err error) {
	declared, err := b.references(ctx)
	if err == nil {
		folder, err = b.Unpack(ctx, folder)
	}
	if err != nil {
		return 0, 0, err
	}
	d, err := named(declared)
	if err != nil {
		return 0, 0, err
	}
	shares, _ := shareByName(folder.Members, namesOfParts(d.Parts))
	if len(shares) == 0 {
		have, want = input.Arrived(folder, declared...)
		return have, want, nil
	}
	for _, p := range d.Parts {
		var files input.File
		for _, m := range shares[p.Name] {
			files.Members = append(files.Members, m.File)
		}
		some, all := input.Arrived(files, p)
		have, want = have+some, want+all
	}
	return have, want, nil
}
