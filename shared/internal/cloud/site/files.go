package site

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/input/benchmark"
	"github.com/tula-eval/tula/shared/internal/render"
)

// contents is what has been uploaded for a benchmark.
type contents struct {
	bucket.Benchmark
	// references holds the files of its folder, by their paths inside it.
	references map[string]bucket.Object
	systems    []string
}

func (s *site) contentsOf(ctx context.Context, b bucket.Benchmark) (contents, error) {
	c := contents{Benchmark: b, references: map[string]bucket.Object{}}
	for _, top := range uploadFolders {
		objects, err := s.Bucket.ListDeep(ctx, b.Folder(top))
		if err != nil {
			return c, err
		}
		for _, object := range objects {
			if file, ok := systemOf(object.Key); ok {
				c.systems = append(c.systems, file.System())
			} else if top == bucket.References {
				c.references[strings.TrimPrefix(object.Key, b.Folder(top))] = object
			}
		}
	}
	slices.Sort(c.systems)
	c.systems = slices.Compact(c.systems)
	return c, nil
}

// uploadFolders are the top-level folders that people upload to.
var uploadFolders = []string{bucket.References, bucket.Predictions, bucket.Outputs}

// systemOf returns the system that a key is the file of, or is in the folder of.
func systemOf(key string) (bucket.Submission, bool) {
	if file, ok := bucket.ParseSubmission(key); ok {
		return file, true
	}
	return bucket.ParseOutput(key)
}

func (c contents) names() []string { return slices.Sorted(maps.Keys(c.references)) }

// partsIn returns the folders that hold references, among some paths. "" stands for the benchmark's own.
func partsIn(paths []string) (parts []string) {
	for _, name := range paths {
		if folder, file := path.Split(name); strings.Count(name, "/") <= 1 && benchmark.HasNamedReferences([]string{file}) {
			parts = append(parts, strings.TrimSuffix(folder, "/"))
		}
	}
	slices.Sort(parts)
	return slices.Compact(parts)
}

func (s *site) filesPage(r request) error {
	p, err := s.filesPanel(r)
	if err != nil {
		return err
	}
	return r.panel(http.StatusOK, p)
}

// filesPanel has the forms that upload, and a link that deletes beside each file.
func (s *site) filesPanel(r request) (render.Panel, error) {
	c, err := s.contentsOf(r.Context(), r.b)
	if err == nil && len(c.references)+len(c.systems) == 0 {
		err = noBenchmark(r.b)
	}
	if err != nil {
		return render.Panel{}, err
	}
	teams, err := s.teamNames(r.Context(), c)
	item := func(kind, name, page, detail string) render.Item {
		action := render.Link{Name: "Delete…", URL: benchmarkURL(r.b) + "/delete?" + url.Values{kind: {name}}.Encode()}
		return render.Item{Link: render.Link{Name: name, URL: page}, Detail: detail, Action: action}
	}
	systems, references := render.Listing{ID: "systems", Title: "Predictions"}, render.Listing{ID: "folder", Title: "References and settings"}
	for _, name := range c.systems {
		systems.Items = append(systems.Items, item("system", name, reportURL(r.b, name), ""))
	}
	for _, name := range c.names() {
		references.Items = append(references.Items, item("reference", name, "", count(int(c.references[name].Size), "byte")))
	}
	all := render.Listing{ID: "all", Title: "The whole benchmark", Items: []render.Item{item("benchmark", r.b.Name, "", "")}}
	forms := []render.Form{predictionsForm(c, teams), referencesForm(c)}
	if s.hasAPI {
		forms[0].Command, forms[1].Command = curl(r, "system.txt", "predictions/"), curl(r, "ref.txt", "references/"+escapePath(firstPart(c)))
	}
	return render.Panel{Title: "Files", Forms: forms, Listings: []render.Listing{systems, references, all}}, err
}

// firstPart is the folder of the first part, with its slash. It is empty if there are no parts.
func firstPart(c contents) string {
	if parts := partsIn(c.names()); len(parts) > 0 && parts[0] != "" {
		return parts[0] + "/"
	}
	return ""
}

func curl(r request, file, folder string) string {
	return fmt.Sprintf("curl -H 'Content-Type: application/octet-stream' -T %s http://%s/v1%s/%s", file, r.Host, benchmarkURL(r.b), folder)
}

// upload takes either form of the page of files.
func (s *site) upload(r request) error {
	store, form := s.storePredictions, r.FormValue("form")
	if form == "references" {
		store = s.storeReferences
	}
	next, err := store(r, r.b)
	if err == nil {
		return r.redirect(next)
	}
	p, failed := s.filesPanel(r)
	if failed != nil {
		return failed
	}
	return r.refuse(p, form, err)
}
