package site

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/cloud/service"
	"github.com/tula-eval/tula/shared/internal/input"
	"github.com/tula-eval/tula/shared/internal/input/benchmark"
	"github.com/tula-eval/tula/shared/internal/problem"
)

// storeReferences leads to the benchmark's leaderboard. It leads to its files instead if it
// has no system, or if that page has to say that a file is not used.
func (s *site) storeReferences(r request, b bucket.Benchmark) (next string, err error) {
	c, err := s.contentsOf(r.Context(), b)
	if err != nil {
		return "", err
	}
	files, err := c.place(r)
	if err != nil {
		return "", err
	}
	if next = benchmarkURL(b); len(c.systems) == 0 || len(c.unused(namesOf(files))) > 0 {
		next = filesURL(b)
	}
	if files, err = s.changedFiles(r.Context(), c, files); err != nil || len(files) == 0 {
		return next, err
	}
	if err := c.keepsRules(files); err != nil {
		return "", err
	}
	if agreed, err := strconv.Atoi(r.FormValue("rescore")); len(c.references) > 0 && (err != nil || agreed < len(c.systems)) {
		return "", problem.Errorf(problem.AlreadyExists, "the benchmark %q exists, and these files would change it; to go on, tick the box that says how many systems will be scored again", b.Name)
	}
	return next, s.put(r.Context(), c, files...)
}

// put stores files, unless a benchmark that can be used now could not be used with them.
// One that cannot be used may be mended a file at a time.
func (s *site) put(ctx context.Context, c contents, files ...service.File) error {
	unusable := func(err error) bool { return problem.As(err) != nil && problem.As(err).Code != problem.NoReferences }
	if err := s.open(ctx, c, files); unusable(err) && !unusable(s.open(ctx, c, nil)) {
		return err
	}
	return s.PutReferences(ctx, c.Benchmark, files...)
}

// open opens the benchmark as it would be with some more files.
func (s *site) open(ctx context.Context, c contents, files []service.File) error {
	all := map[string]input.File{}
	for name, object := range c.references {
		all[name] = input.File{Name: name, Size: object.Size, Open: func() (io.ReadCloser, error) { return s.Bucket.OpenSame(ctx, object) }}
	}
	for _, file := range files {
		all[file.Name] = file.Input()
	}
	folder := benchmark.Folder{Task: c.Task, Name: c.Name, Place: c.Name, Limits: s.Limits()}
	for _, name := range slices.Sorted(maps.Keys(all)) {
		folder.Files = append(folder.Files, all[name])
	}
	_, err := benchmark.Open(folder, benchmark.Overrides{})
	return err
}

func namesOf(files []service.File) (names []string) {
	for _, file := range files {
		names = append(names, file.Name)
	}
	return names
}

// place gives each file of a form its path in the benchmark's folder. It refuses files
// that would give a plain benchmark parts, or take them from one that has them.
func (c contents) place(r request) ([]service.File, error) {
	files, err := c.readReferences(r)
	if err != nil {
		return nil, err
	}
	part, added := strings.TrimPrefix(r.FormValue("part"), allParts), strings.TrimSpace(r.FormValue("new_part"))
	if part != "" && added != "" {
		return nil, problem.Errorf(problem.BadRequest, "two parts are named; choose one that exists, or name a new one")
	}
	if part = cmp.Or(part, added); part != "" {
		if err := service.CheckNames(c.Benchmark, part); err != nil {
			return nil, err
		}
	}
	for i := range files {
		if !strings.HasPrefix(files[i].Name, part+"/") {
			files[i].Name = path.Join(part, files[i].Name)
		}
	}
	names := namesOf(files)
	isLoose := func(name string) bool { return !strings.Contains(name, "/") && !isSettings(name) }
	switch parts := partsIn(append(names, c.names()...)); {
	case firstPart(c) != "" && (parts[0] == "" || r.FormValue("part")+added == "" && !slices.ContainsFunc(names, func(n string) bool { return !isLoose(n) })):
		return nil, problem.Errorf(problem.BadRequest, "this benchmark has parts, so references must go into one; choose it under Part, or upload a folder or a zip with all parts")
	case len(parts) > 1 && parts[0] == "":
		return nil, problem.Errorf(problem.BadRequest, "the benchmark would have references of its own beside those of the part %q; put all references into parts, and delete the others first", parts[1])
	}
	return files, nil
}

// changedFiles leaves out the files that the bucket holds already, as after a double click.
func (s *site) changedFiles(ctx context.Context, c contents, files []service.File) (changed []service.File, err error) {
	for _, file := range files {
		var stored []byte
		object, exists := c.references[file.Name]
		if exists && object.Size == int64(len(file.Data)) {
			if _, stored, err = s.Bucket.Read(ctx, object.Key); err != nil {
				return nil, err
			}
		}
		if stored == nil || !bytes.Equal(stored, file.Data) {
			changed = append(changed, file)
		}
	}
	return changed, nil
}
