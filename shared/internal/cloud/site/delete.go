package site

import (
	"fmt"
	"net/http"

	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/internal/render"
)

// confirmDeletion says what would be lost. The query names a system, a file of references or the benchmark.
func (s *site) confirmDeletion(r request) error {
	c, err := s.existing(r)
	if err != nil {
		return err
	}
	var name, about string
	switch system, reference := r.FormValue("system"), r.FormValue("reference"); {
	case system != "":
		name, about = system, "Its result, its report and its rank go with it. A team gets the slot back."
	case isSettings(reference):
		name, about = reference, fmt.Sprintf("Every setting and rule returns to its default, so hidden scores are published. %s will be scored again.", count(len(c.systems), "system"))
	case reference != "":
		name, about = reference, count(len(c.systems), "system")+" will be scored again without it."
	default:
		name, about = r.b.Name, fmt.Sprintf("This deletes %s of references and settings, and %s with their results.", count(len(c.references), "file"), count(len(c.systems), "system"))
	}
	form := render.Form{ID: "delete", About: about + " This cannot be undone.", Action: r.URL.RequestURI(), Button: "Delete", Destroys: true}
	return r.panel(http.StatusOK, render.Panel{Title: "Delete " + name + "?", Forms: []render.Form{form}})
}

func (s *site) delete(r request) (err error) {
	next := filesURL(r.b)
	switch system, reference := r.FormValue("system"), r.FormValue("reference"); {
	case system != "":
		file, invalid := submissionOf(r.b, system)
		if invalid != nil {
			return invalid
		}
		err = s.DeletePredictions(r.Context(), file)
	case reference != "":
		err = s.DeleteReference(r.Context(), r.b, reference)
	case r.FormValue("benchmark") == r.b.Name:
		err = s.DeleteBenchmark(r.Context(), r.b)
	default:
		return problem.Errorf(problem.BadRequest, "the form names nothing to delete")
	}
	if err := unlessGone(err); err != nil {
		return err
	}
	exists, err := s.Exists(r.Context(), r.b)
	if err != nil {
		return err
	}
	if !exists {
		next = frontLink.URL
	}
	return r.redirect(next)
}

// unlessGone forgives the second request of a double click, which finds nothing to delete.
func unlessGone(err error) error {
	if cause := problem.As(err); cause != nil && cause.Code == problem.NotFound {
		return nil
	}
	return err
}
