package site

import (
	"net/http"
	"strconv"
	"strings"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/cloud/service"
	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/internal/render"
)

// referenceFields take a benchmark's files, loose or all at once.
func referenceFields() []render.Field {
	return []render.Field{
		{Type: "file", Label: "Files, or a zip of the benchmark’s folder", Name: "file",
			Help: "Name the references ref.txt, ref.jsonl or the like, and any sources src.txt. A benchmark.json holds the settings."},
		{Type: "folder", Label: "Or the folder itself", Name: "folder",
			Help: "For several languages or test sets, give each part a folder inside it, as in hi/ref.txt and ta/ref.txt."},
	}
}

// allParts is the choice of no single part. It cannot be a part's name.
const allParts = "/"

func referencesForm(c contents) render.Form {
	form := render.Form{ID: "references", Title: "Upload references", Action: filesURL(c.Benchmark), Button: "Upload references"}
	form.Fields = append(referenceFields(), hidden("form", "references"))
	if firstPart(c) != "" {
		choices := append([]render.Choice{{Label: "Choose…"}, {Label: "All parts: a folder, a zip or the settings", Value: allParts}}, choicesOf(partsIn(c.names()))...)
		form.Fields = append(form.Fields,
			render.Field{Type: "select", Label: "Part", Name: "part", Choices: choices},
			render.Field{Type: "text", Label: "Or a new part", Name: "new_part", Help: "A system that lacks a part has no overall rank."})
	}
	if len(c.systems) > 0 {
		form.Fields = append(form.Fields, rescored(len(c.systems)))
	} else {
		form.About, form.Fields = "A file replaces one of the same name.", append(form.Fields, hidden("rescore", "0"))
	}
	return form
}

// rescored is a checkbox by which the reader agrees that so many systems are scored again.
func rescored(systems int) render.Field {
	label := "Replace files of the same name. " + count(systems, "system") + " will be scored again."
	return render.Field{Type: "checkbox", Name: "rescore", Required: true, Choices: []render.Choice{{Label: label, Value: strconv.Itoa(systems)}}}
}

func newBenchmarkPanel() render.Panel {
	fields := []render.Field{
		{Type: "select", Label: "Task", Name: "task", Required: true, Choices: append([]render.Choice{{Label: "Choose…"}}, render.TaskChoices()...),
			Help: "It decides the metrics, and cannot be changed later."},
		{Type: "text", Label: "Name of the benchmark", Name: "name", Required: true},
	}
	form := render.Form{ID: "references", Action: "/new", Button: "Upload references", Fields: append(fields, referenceFields()...)}
	return render.Panel{Title: "New benchmark", Forms: []render.Form{form}}
}

func (s *site) newBenchmarkPage(r request) error { return r.panel(http.StatusOK, newBenchmarkPanel()) }

// newBenchmark asks before it changes a benchmark that has the name already.
func (s *site) newBenchmark(r request) error {
	b, p := bucket.Benchmark{Task: r.FormValue("task"), Name: strings.TrimSpace(r.FormValue("name"))}, newBenchmarkPanel()
	if b.Task == "" {
		return r.refuse(p, "references", problem.Errorf(problem.BadRequest, "choose the task"))
	}
	if err := service.CheckNames(b); err != nil {
		return r.refuse(p, "references", err)
	}
	if r.FormValue("asked") != b.Task+"/"+b.Name { // the reader agreed to change another benchmark
		r.Form.Del("rescore")
	}
	next, refusal := s.storeReferences(r, b)
	if refusal == nil {
		return r.redirect(next)
	}
	if cause := problem.As(refusal); cause != nil && cause.Code == problem.AlreadyExists {
		c, err := s.contentsOf(r.Context(), b)
		if err != nil {
			return err
		}
		question := rescored(len(c.systems))
		question.Required = false // the reader may choose another name instead
		p.Forms[0].Fields = append(p.Forms[0].Fields, question, hidden("asked", b.Task+"/"+b.Name))
		r.PostForm.Del("rescore")
	}
	return r.refuse(p, "references", refusal)
}
