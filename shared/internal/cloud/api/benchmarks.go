package api

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/eval"
	"github.com/tula-eval/tula/shared/internal/input"
	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/internal/task"
)

type benchmarkList struct {
	Benchmarks []benchmarkName `json:"benchmarks" doc:"Every folder of references, by task and then by name"`
}

type benchmarkName struct {
	Task      taskName `json:"task"`
	Benchmark string   `json:"benchmark"`
}

func (s *server) listBenchmarks(ctx context.Context, _ *struct{}) (*answer[benchmarkList], error) {
	all, err := s.benchmarks(ctx)
	if err != nil {
		return nil, err
	}
	return encode[benchmarkList](benchmarkList{all})
}

func (s *server) benchmarks(ctx context.Context) ([]benchmarkName, error) {
	all := []benchmarkName{}
	for _, name := range task.All() {
		listing, err := s.Pipeline.Bucket.List(ctx, bucket.References+name+"/")
		if err != nil {
			return nil, err
		}
		slices.Sort(listing.Folders) // S3 sorts them with their slashes: "a-b/" before "a/"
		for _, folder := range listing.Folders {
			all = append(all, benchmarkName{taskName(name), folder})
		}
	}
	return all, nil
}

// holdsFiles reports whether a folder has a file at any depth, with one request
// as a rule: a folder of references may hold thousands of audio files.
func (s *server) holdsFiles(ctx context.Context, folder string) (bool, error) {
	for query := (bucket.Query{Folder: folder, Deep: true, Limit: 20}); ; {
		page, err := s.Pipeline.Bucket.ListPage(ctx, query)
		if err != nil || len(page.Files) > 0 || page.Last == "" {
			return len(page.Files) > 0, err
		}
		query.After = page.Last
	}
}

// checkExists refuses a benchmark that has no references, and names those that
// exist. A team may not call the route that lists them.
func (s *server) checkExists(ctx context.Context, b bucket.Benchmark) error {
	if exists, err := s.holdsFiles(ctx, b.Folder(bucket.References)); exists || err != nil {
		return err
	}
	all, err := s.benchmarks(ctx)
	if err != nil {
		return err
	}
	var sameTask, otherTasks []string
	for _, other := range all {
		switch name := fmt.Sprintf("%q", string(other.Task)+"/"+other.Benchmark); {
		case string(other.Task) != b.Task:
			otherTasks = append(otherTasks, name)
		case other.Benchmark != b.Name: // a folder that holds only dot files is listed too
			sameTask = append(sameTask, name)
		}
	}
	return problem.Errorf(problem.NotFound, "there is no %s benchmark named %.100q; %s", b.Task, b.Name, describeBenchmarks(slices.Concat(sameTask, otherTasks)))
}

func describeBenchmarks(names []string) string {
	const shown = 40
	switch {
	case len(names) == 0:
		return "no references have been uploaded yet"
	case len(names) > shown:
		names = append(names[:shown], fmt.Sprintf("and %d more", len(names)-shown))
	}
	return "the benchmarks are " + strings.Join(names, ", ")
}

// checkSettings refuses a benchmark.json that would fail every system's result.
// It accepts any other file.
func checkSettings(file referenceFile, body []byte) error {
	if strings.ToLower(file.name) != "benchmark.json" {
		return nil
	}
	settings, err := input.ReadSettings(fileOf(file.name, string(body)), nil)
	if err != nil {
		return err
	}
	if file.part != "" {
		err = settings.CheckPart()
	}
	if err == nil {
		_, err = eval.Check(file.Task, settings)
	}
	return problem.At(file.name, err)
}
