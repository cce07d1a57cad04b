package site

import (
	"context"
	"errors"
	"mime/multipart"
	"net/http"
	"regexp"
	"slices"
	"strconv"

	"github.com/tula-eval/tula/shared/internal/cloud/service"
	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/internal/render"
	"github.com/tula-eval/tula/shared/internal/settings"
)

const (
	// maxFormBytes is the most that one form may send. Scoring reads no larger file.
	maxFormBytes = 512 << 20
	// formMemory is how much of a form stays in memory. The rest waits in a temporary file.
	formMemory = 16 << 20
)

var errFormTooLarge = problem.Errorf(problem.TooLarge,
	"the files are over %d MiB together, or over 1,000 in number; upload fewer at a time, or put them in a zip", maxFormBytes>>20)

// change reads a form, and answers it to the end even if the reader leaves. A browser
// drops the first request of a double click, and that must not leave half a change.
func (s *site) change(r request, answer page) error {
	r.Body = http.MaxBytesReader(r.w, r.Body, maxFormBytes)
	if r.ContentLength > maxFormBytes {
		return errFormTooLarge
	}
	err := r.ParseMultipartForm(formMemory)
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge || errors.Is(err, multipart.ErrMessageTooLarge) {
		return errFormTooLarge
	}
	if err != nil {
		return problem.Errorf(problem.BadRequest, "the form did not arrive whole; send it again")
	}
	s.changing.Lock()
	defer s.changing.Unlock()
	r.Request = r.WithContext(context.WithoutCancel(r.Context()))
	return answer(r)
}

// refuse shows a page again, with the reason in the form that was sent. That form comes
// first, and is filled in as it was. An error that is not the reader's is returned.
func (r request) refuse(p render.Panel, form string, err error) error {
	cause, i := service.Explain(err), slices.IndexFunc(p.Forms, func(f render.Form) bool { return f.ID == form })
	if cause == nil || i < 0 {
		return err
	}
	p.Forms[0], p.Forms[i] = p.Forms[i], p.Forms[0]
	reason := advice(cause) + "."
	if len(r.MultipartForm.File) > 0 {
		reason += " Choose the files again, because a browser does not keep them."
	}
	p.Forms[0].Refuse(r.PostForm, reason)
	return r.panel(http.StatusBadRequest, p)
}

// flagName matches a flag of the command, and the setting's key if a message gives that too.
var flagName = regexp.MustCompile(`--([a-z-]+)(?: \("\w+" in benchmark\.json\)| or "\w+")?`)

// advice words an error for a reader of the site, who has settings and no flags.
func advice(cause *problem.Error) string {
	return flagName.ReplaceAllStringFunc(cause.For(problem.Maintainer).Message, func(name string) string {
		for _, row := range settings.All() {
			if row.Flag == flagName.FindStringSubmatch(name)[1] {
				return `the setting "` + row.Key + `"`
			}
		}
		return name
	})
}

func hidden(name, value string) render.Field {
	return render.Field{Type: "hidden", Name: name, Values: []string{value}}
}

func choicesOf(values []string) (choices []render.Choice) {
	for _, value := range values {
		choices = append(choices, render.Choice{Label: value, Value: value})
	}
	return choices
}

// count writes "1 system" or "2 systems".
func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}
