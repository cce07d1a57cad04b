package pipeline

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/cloud/transient"
	"github.com/tula-eval/tula/shared/internal/eval"
	"github.com/tula-eval/tula/shared/internal/input"
	"github.com/tula-eval/tula/shared/internal/input/benchmark"
	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/internal/settings"
)

// references is what a benchmark's folder of references held when it was listed.
type references struct {
	bucket.Benchmark
	// files holds the files that a score depends on, by their paths inside the folder, such as ta/ref.txt.
	files map[string]bucket.Object
	// version changes whenever a score could.
	version string

	// settings is what benchmark.json says. If that is invalid, they set no limit, and scoring says why.
	settings settings.Settings
	invalid  bool
	// The file's path and bytes are kept, so that scoring does not download it again.
	settingsName string
	settingsData []byte
}

func (r *references) names() []string { return slices.Sorted(maps.Keys(r.files)) }

// listReferences finds the files that a score depends on, and reads the settings.
func (p *Pipeline) listReferences(ctx context.Context, b bucket.Benchmark) (references, error) {
	r := references{Benchmark: b, files: map[string]bucket.Object{}}
	folder := b.Folder(bucket.References)
	add := func(files []bucket.Object) {
		for _, file := range files {
			if name := file.Key[len(folder):]; benchmark.MayBeUsed(name) && name != r.settingsName {
				r.files[name] = file
			}
		}
	}
	listing, err := p.Bucket.List(ctx, folder)
	if add(listing.Files); err == nil {
		err = p.readSettings(ctx, &r)
	}
	if errors.Is(err, bucket.ErrMissing) { // the files that were listed with it may be gone too
		return p.listReferences(ctx, b)
	}
	// A subfolder may hold thousands of audio files, so it is listed only if it can matter.
	if err == nil && len(listing.Folders) > 0 && benchmark.MayHaveParts(r.names(), r.settings) {
		listing.Files, err = p.Bucket.ListDeep(ctx, folder)
		add(listing.Files)
	}
	if err != nil {
		return references{}, err
	}
	r.keepUsed()
	return r, nil
}

// keepUsed drops the files that no score depends on, and sets r.version. The rules of
// the competition change no score, so valid settings count without them, and not by their ETag.
func (r *references) keepUsed() {
	scoring, _ := json.Marshal(r.settings.Without(settings.Rule)) // JSON can encode every field
	versions := bytes.NewBuffer(scoring)
	used := map[string]bucket.Object{}
	for _, name := range benchmark.Used(r.names(), r.settings) {
		if used[name] = r.files[name]; name != r.settingsName || r.invalid {
			versions.WriteString(versionLine(name, used[name]))
		}
	}
	r.files, r.version = used, digest(versions.Bytes())
}

// maxKeptSettings is more than any valid benchmark.json.
const maxKeptSettings = 2 << 20

// readSettings reads the benchmark's own benchmark.json, if the listing had one. If
// the file has changed since, r gets the version that was read.
func (p *Pipeline) readSettings(ctx context.Context, r *references) error {
	names := r.names()
	i := slices.IndexFunc(names, func(name string) bool { return strings.ToLower(name) == "benchmark.json" })
	if i < 0 {
		stored, err := p.readRules(ctx, r.Benchmark)
		r.settings.Blind = stored.WasBlind // see [contest.Rules.Held]
		return err
	}
	r.settingsName = names[i]
	object, body, err := p.Bucket.Open(ctx, r.files[r.settingsName].Key)
	if err != nil {
		return err
	}
	defer body.Close()
	r.files[r.settingsName] = object
	if r.settingsData, err = io.ReadAll(io.LimitReader(body, maxKeptSettings)); err != nil {
		return transient.Of("s3:GetObject", err)
	}
	if r.settings, err = input.ReadSettings(new(r.settingsFile()), nil); problem.As(err) == nil {
		return err
	}
	r.settings, r.invalid = settings.Settings{MaxSubmissions: settings.Unlimited}, true
	return nil
}

func (r *references) settingsFile() input.File {
	return input.File{Name: r.settingsName, Size: r.files[r.settingsName].Size, Open: func() (io.ReadCloser, error) {
		return io.NopCloser(bytes.NewReader(r.settingsData)), nil
	}}
}

// fingerprint identifies a system's predictions together with these references.
func (r *references) fingerprint(predictions bucket.Object) string {
	return digest(versionLine(predictions.Name(), predictions) + r.version)
}

func versionLine(name string, file bucket.Object) string {
	return fmt.Sprintf("%q %s\n", name, file.Version())
}

// open hands the files to package benchmark. The benchmark's settings lack the rules.
func (p *Pipeline) open(ctx context.Context, r *references, over benchmark.Overrides) (*benchmark.Benchmark, error) {
	folder := benchmark.Folder{Task: r.Task, Name: r.Name, Place: r.Folder(bucket.References), Limits: p.Limits()}
	for _, name := range r.names() {
		if name == r.settingsName {
			folder.Files = append(folder.Files, r.settingsFile())
		} else {
			folder.Files = append(folder.Files, p.file(ctx, name, r.files[name]))
		}
	}
	b, err := benchmark.Open(folder, over)
	if err != nil {
		return nil, err
	}
	if _, err := eval.Check(r.Task, b.Stored); err != nil {
		return nil, problem.At("benchmark.json or params.json in "+folder.Place, err)
	}
	b.Settings = b.Settings.Without(settings.Rule)
	return b, nil
}

// file reads exactly the object that was seen, so that a result is never stamped
// with one version of a file and scored on another.
func (p *Pipeline) file(ctx context.Context, name string, seen bucket.Object) input.File {
	return input.File{Name: name, Size: seen.Size, Open: func() (io.ReadCloser, error) {
		return p.Bucket.OpenSame(ctx, seen)
	}}
}
