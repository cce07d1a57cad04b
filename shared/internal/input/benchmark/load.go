package benchmark

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tula-eval/tula/shared/internal/input"
	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/internal/settings"
	"github.com/tula-eval/tula/shared/metrics"
)

// System is one system's predictions, joined to a benchmark's references. A job
// for a neural metric stores it as JSON.
type System struct {
	Name string `json:"name"`
	// Parts lists all of the benchmark's parts, in name order. A plain benchmark has
	// one, whose name is empty.
	Parts []Part `json:"parts,omitempty"`
	// Digest and Warnings are those of the parts together.
	Digest   input.Digest      `json:"digest,omitzero"`
	Warnings []problem.Warning `json:"warnings,omitempty"`
}

// Segments counts the segments of all parts.
func (s System) Segments() (n int) {
	for _, c := range s.Corpora() {
		n += len(c.Segments)
	}
	return n
}

// Corpora lists the corpus of each part that has one.
func (s System) Corpora() (all []*input.Corpus) {
	for _, part := range s.Parts {
		if part.Corpus != nil {
			all = append(all, part.Corpus)
		}
	}
	return all
}

// Part is a system's predictions for one part. If it has neither a Corpus nor an
// Error, the system gave no predictions for the part.
type Part struct {
	Name string `json:"name"`
	// Settings are the benchmark's, with the part's own laid over them.
	Settings settings.Settings `json:"settings"`
	Corpus   *input.Corpus     `json:"corpus,omitempty"`
	Error    *problem.Error    `json:"error,omitempty"`
}

// Load reads the references and one system's predictions, which are a file, a zip
// or a folder. An error in one part is kept in that part, and is not returned.
func (b *Benchmark) Load(ctx context.Context, predictions input.File) (System, error) {
	system := System{Name: predictions.Name}
	if !b.HasParts() {
		in := b.inputs(b.whole)
		in.References, in.Predictions = alike(in.References, predictions), predictions
		c, err := input.Load(ctx, in)
		if system.Parts = []Part{{Settings: b.Settings, Corpus: c}}; c != nil {
			system.Digest = c.Predictions
		}
		if cause := problem.As(err); cause != nil {
			err = problem.Errorf(cause.Code, "%s%s", cause.Message, b.hint)
		}
		return system, err
	}
	d, err := b.divide(ctx, predictions)
	if err != nil {
		return system, err
	}
	if system.Digest = d.digest; d.unknown != nil {
		system.Warnings = append(system.Warnings, problem.Warnf(problem.ExtraParts,
			"%s has %s, which no part of the benchmark is named for and which was not scored; check the names", predictions.Name, list(d.unknown)))
	}
	err = system.loadParts(d, func(p input.Part) (*input.Corpus, error) {
		p.Inputs.References = alike(p.Inputs.References, p.Inputs.Predictions)
		return input.Load(ctx, p.Inputs)
	})
	if system.Digest.Name == "" {
		system.Digest = system.digestOfParts(d.oneFile, b.NoDigests)
	}
	return system, err
}

// LoadLists joins predictions from a request to the references, by position. Each
// prediction is a list of candidates. The lists are keyed by part, or by "" if the
// benchmark has no parts.
func (b *Benchmark) LoadLists(ctx context.Context, lists map[string][][]string) (system System, err error) {
	if list, whole := lists[""]; whole != !b.HasParts() || whole && len(lists) > 1 {
		return system, problem.Errorf(problem.BadRequest,
			"give the predictions part by part if the benchmark has parts, and as one list if it has none")
	} else if whole {
		c, err := input.LoadList(ctx, b.inputs(b.whole), list)
		system.Parts = []Part{{Settings: b.Settings, Corpus: c}}
		return system, err
	}
	d, err := b.referenceParts(ctx)
	if err != nil {
		return system, err
	}
	for _, name := range slices.Sorted(maps.Keys(lists)) {
		i := slices.Index(d.names(), name)
		if i < 0 {
			return system, problem.Errorf(problem.BadRequest, "%.80q is not a part of the benchmark; its parts are %s", name, list(d.names()))
		}
		d.parts[i].Missing = false
	}
	return system, system.loadParts(d, func(p input.Part) (*input.Corpus, error) { return input.LoadList(ctx, p.Inputs, lists[p.Name]) })
}

// Pairs is a system's segments in memory, already paired with their references.
type Pairs struct {
	Name     string
	Segments []metrics.Segment
	// Parts is nil, or gives the name of each segment's part.
	Parts []string
	// Fields gives each segment's value for the fields that groups are made by.
	Fields map[string][]string
}

// FromPairs makes a system of segments in memory, under the limits that hold for files.
func (b *Benchmark) FromPairs(p Pairs) (system System, err error) {
	system.Name = p.Name
	if p.Parts == nil || len(p.Segments) == 0 {
		c, err := p.corpus()
		system.Parts = []Part{{Settings: b.Settings, Corpus: c}}
		return system, err
	}
	if len(p.Parts) != len(p.Segments) || slices.Contains(p.Parts, "") {
		return system, problem.Errorf(problem.BadSettings, "some segments have no part; name a part for each of the %d segments, or for none", len(p.Segments))
	}
	parts := map[string]*Pairs{}
	for i, name := range p.Parts {
		if parts[name] == nil {
			parts[name] = &Pairs{Fields: map[string][]string{}}
		}
		part := parts[name]
		part.Segments = append(part.Segments, p.Segments[i])
		for field, values := range p.Fields {
			part.Fields[field] = append(part.Fields[field], values[i])
		}
	}
	if len(parts) > maxParts {
		return system, errTooManyParts
	}
	for _, name := range slices.Sorted(maps.Keys(parts)) {
		c, err := parts[name].corpus()
		system.Parts = append(system.Parts, Part{Name: name, Settings: b.Settings, Corpus: c, Error: problem.As(err)})
	}
	return system, nil
}

func (p Pairs) corpus() (*input.Corpus, error) {
	for i, s := range p.Segments {
		if slices.ContainsFunc(slices.Concat(s.References, s.Predictions, []string{s.Source}), func(text string) bool { return !utf8.ValidString(text) }) {
			return nil, problem.Errorf(problem.BadEncoding, "segment %d has a text that is not UTF-8; decode it first", i+1)
		}
	}
	c, err := input.FromSegments(p.Segments)
	if err != nil {
		return nil, err
	}
	c.Fields = p.Fields
	if c.Sources == nil && slices.ContainsFunc(p.Segments, func(s metrics.Segment) bool { return s.Source != "" }) {
		for _, s := range p.Segments {
			c.Sources = append(c.Sources, s.Source)
		}
	}
	return c, nil
}

func (b *Benchmark) inputs(r references) input.Inputs {
	return input.Inputs{
		Task: b.Task, References: r.files, Source: r.source, Settings: settings.Overlay(b.Settings, r.own),
		MaxBytes: b.MaxBytes, Budget: b.Budget, NoDigests: b.NoDigests,
	}
}

// alike handles a folder that holds one page or recording. Such a folder of
// references reads as one ordinary file, unless the predictions are a folder with
// one file of the same name. Then both are one segment.
func alike(references []input.File, predictions input.File) []input.File {
	stem := func(f input.File) string {
		name, _, _ := strings.Cut(path.Base(f.Name), ".")
		return strings.TrimSuffix(name, "-gt")
	}
	if len(references) != 1 || references[0].Members != nil || len(predictions.Members) != 1 || stem(references[0]) != stem(predictions.Members[0]) {
		return references
	}
	member := references[0]
	member.Name = path.Base(member.Name)
	return []input.File{{Name: references[0].Name, Members: []input.File{member}}}
}

// loadParts fills in s.Parts. It stops only at a transient error.
func (s *System) loadParts(d *division, load func(input.Part) (*input.Corpus, error)) error {
	for _, p := range d.parts {
		part := Part{Name: p.Name, Settings: p.Inputs.Settings, Error: d.errors[p.Name]}
		if part.Error == nil && !p.Missing {
			var err error
			part.Corpus, err = load(p)
			if part.Error = problem.As(err); err != nil && part.Error == nil {
				return err
			}
		}
		s.Parts = append(s.Parts, part)
	}
	return nil
}

// digestOfParts returns the digest of the one file that the parts came from. A
// folder gets the SHA-256 of the lines that sha256sum prints for the parts' files.
func (s *System) digestOfParts(oneFile, noDigests bool) input.Digest {
	lines := sha256.New()
	for _, part := range s.Parts {
		if c := part.Corpus; c != nil && oneFile {
			return c.Predictions
		} else if c != nil {
			fmt.Fprintf(lines, "%s  %s\n", c.Predictions.SHA256, c.Predictions.Name)
		}
	}
	if oneFile || noDigests {
		return input.Digest{}
	}
	return input.Digest{Name: s.Name, SHA256: hex.EncodeToString(lines.Sum(nil))}
}
