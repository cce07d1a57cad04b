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
	"github.com/tula-eval/tula/shared/internal/cloud/service"
	"github.com/tula-eval/tula/shared/internal/input"
	"github.com/tula-eval/tula/shared/internal/input/benchmark"
	"github.com/tula-eval/tula/shared/internal/render"
	"github.com/tula-eval/tula/shared/internal/settings"
)

// contents is what has been uploaded for a benchmark.
type contents struct {
	bucket.Benchmark
	// references holds the files of its folder, by their paths inside it.
	references map[string]bucket.Object
	systems    []string
	// settings is the stored benchmark.json, and unreadable says why it gives no values.
	settings   service.File
	values     settings.Settings
	unreadable error
}

func (s *site) contentsOf(ctx context.Context, b bucket.Benchmark) (c contents, err error) {
	c = contents{Benchmark: b, references: map[string]bucket.Object{}}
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
	if c.settings, err = s.SettingsFile(ctx, b); c.settings.Data != nil {
		c.values, c.unreadable = input.ReadSettings(new(c.settings.Input()), nil)
	}
	return c, err
}

// existing returns the contents of the benchmark that a path names, if it has any.
func (s *site) existing(r request) (contents, error) {
	c, err := s.contentsOf(r.Context(), r.b)
	if err == nil && len(c.references)+len(c.systems) == 0 {
		err = noBenchmark(r.b)
	}
	return c, err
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

// unused returns those of some files, stored or new, that scoring would not read.
func (c contents) unused(names []string) []string {
	all := slices.Compact(slices.Sorted(slices.Values(slices.Concat(names, c.names()))))
	used := benchmark.Used(all, c.values)
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { _, found := slices.BinarySearch(used, name); return found })
}

// partsIn returns the folders that hold references, among some paths. "" stands for the benchmark's own.
func partsIn(paths []string) (parts []string) {
	for _, name := range paths {
		if folder, _ := path.Split(name); strings.Count(name, "/") <= 1 && isReference(name) {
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
	c, err := s.existing(r)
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
	unused, message := c.unused(c.names()), ""
	for _, name := range c.names() {
		references.Items = append(references.Items, item("reference", name, "", count(int(c.references[name].Size), "byte")))
	}
	if len(unused) > 0 {
		message = fmt.Sprintf("No score depends on %s: %s. References are named ref*, sources src*, and a setting names any other file.",
			count(len(unused), "file"), strings.Join(unused[:min(len(unused), 5)], ", "))
	}
	all := render.Listing{ID: "all", Title: "The whole benchmark", Items: []render.Item{item("benchmark", r.b.Name, "", "")}}
	forms := []render.Form{predictionsForm(c, teams), referencesForm(c)}
	if s.hasAPI {
		forms[0].Command, forms[1].Command = curl(r, "system.txt", "predictions/"), curl(r, "ref.txt", "references/"+escapePath(firstPart(c)))
	}
	return render.Panel{Title: "Files", Message: message, Forms: forms, Listings: []render.Listing{systems, references, all}}, err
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
