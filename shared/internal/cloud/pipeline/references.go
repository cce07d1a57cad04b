package pipeline

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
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
	// files holds the files that a score depends on, by their paths inside the folder.
	files folderFiles
	// listed has a line with the path and the ETag of each of them.
	listed string
	// settings is zero if benchmark.json is missing or wrong. The file's path and
	// bytes are kept, so that scoring does not download it again.
	settings     settings.Settings
	settingsName string
	settingsData []byte
}

// folderFiles maps paths inside a benchmark's folder, such as ta/ref.txt, to objects.
type folderFiles map[string]bucket.Object

func (f folderFiles) names() []string { return slices.Sorted(maps.Keys(f)) }

// listReferences finds the files that a score depends on, and reads the settings.
// Its answer does not depend on which other files it had to list to find them.
func (p *Pipeline) listReferences(ctx context.Context, b bucket.Benchmark) (references, error) {
	r := references{Benchmark: b, files: folderFiles{}}
	folder := b.Folder(bucket.References)
	top, err := p.search(ctx, folder, false, r.files)
	if err == nil {
		err = p.readSettings(ctx, &r)
	}
	if name := r.settings.Equivalents; err == nil && top.skipped && !r.files[name].Exists() && isFileIn(folder, name) {
		r.files[name], err = p.Bucket.Lookup(ctx, folder+name)
		maps.DeleteFunc(r.files, func(_ string, o bucket.Object) bool { return !o.Exists() })
	}
	if err == nil && top.hasFolders && benchmark.MayHaveParts(r.files.names()) {
		_, err = p.search(ctx, folder, true, r.files)
	}
	if err != nil {
		return references{}, err
	}
	r.keepUsed()
	return r, nil
}

func isFileIn(folder, name string) bool {
	return bucket.IsName(name) && len(folder+name) <= bucket.MaxKeyBytes && benchmark.MayBeUsed(name)
}

// keepUsed drops the files that no score depends on, and fills in r.listed.
func (r *references) keepUsed() {
	named := r.files.foldersWithNamedReferences()
	candidates := slices.DeleteFunc(r.files.names(), func(name string) bool {
		dir, file := path.Split(name)
		return named[dir] && !hasKnownPrefix(file) && name != r.settings.Equivalents
	})
	used := folderFiles{}
	var lines strings.Builder
	for _, name := range benchmark.Used(candidates) {
		used[name] = r.files[name]
		lines.WriteString(versionLine(name, r.files[name]))
	}
	r.files, r.listed = used, lines.String()
}

// maxKeptSettings is more than any valid benchmark.json.
const maxKeptSettings = 2 << 20

// readSettings reads the benchmark's own benchmark.json. If the file has changed
// since the listing, r gets the version that was read.
func (p *Pipeline) readSettings(ctx context.Context, r *references) error {
	name := ""
	for _, other := range r.files.names() {
		if strings.ToLower(other) == "benchmark.json" {
			name = other
		}
	}
	if name == "" {
		return nil
	}
	object, body, err := p.Bucket.Open(ctx, r.files[name].Key)
	if errors.Is(err, bucket.ErrMissing) {
		delete(r.files, name)
		return p.readSettings(ctx, r) // there may be another, spelled with capitals
	}
	if err != nil {
		return err
	}
	defer body.Close()
	r.files[name], r.settingsName = object, name
	if r.settingsData, err = io.ReadAll(io.LimitReader(body, maxKeptSettings)); err != nil {
		return transient.Of("s3:GetObject", err)
	}
	// Scoring reports an error in the file, when it opens the benchmark.
	if r.settings, err = input.ReadSettings(new(r.settingsFile()), nil); problem.As(err) == nil {
		return err
	}
	return nil
}

func (r *references) settingsFile() input.File {
	return input.File{Name: r.settingsName, Size: r.files[r.settingsName].Size, Open: func() (io.ReadCloser, error) {
		return io.NopCloser(bytes.NewReader(r.settingsData)), nil
	}}
}

// fingerprint identifies a predictions file and these references by their ETags.
// It is a hash because object metadata may hold only 2 KB.
func (r *references) fingerprint(predictions bucket.Object) string {
	return digest(versionLine(predictions.Name(), predictions) + r.listed)
}

func versionLine(name string, file bucket.Object) string {
	return fmt.Sprintf("%q %s\n", name, strings.Trim(file.ETag, `"`))
}

// open hands the files to package benchmark, which reads only the settings.
func (p *Pipeline) open(ctx context.Context, r *references, over benchmark.Overrides) (*benchmark.Benchmark, error) {
	folder := benchmark.Folder{Task: r.Task, Name: r.Name, Place: r.Folder(bucket.References)}
	for _, name := range r.files.names() {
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
	p.limit(b)
	return b, nil
}

// file reads exactly the object that was seen, so that a result is never stamped
// with one version of a file and scored on another.
func (p *Pipeline) file(ctx context.Context, name string, seen bucket.Object) input.File {
	return input.File{Name: name, Size: seen.Size, Open: func() (io.ReadCloser, error) {
		return p.Bucket.OpenSame(ctx, seen)
	}}
}
