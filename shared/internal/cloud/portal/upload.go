package portal

import (
	"errors"
	"io"
	"net/http"
	"strconv"
	"strings"

	"github.com/tula-eval/tula/shared/internal/cloud/service"
	"github.com/tula-eval/tula/shared/internal/problem"
)

const (
	// maxFormBytes is the largest file, and room for the rest of its form.
	maxFormBytes = service.MaxPieces*service.PieceBytes + 64<<10
	// formMemory is how much of a form stays in memory. The rest waits in a temporary file.
	formMemory = 8 << 20
)

var errCutShort = problem.Errorf(problem.BadRequest, "the file did not arrive whole; send it again")

// upload takes the form of a benchmark's page. A refusal leaves the team on that page.
func (p *portal) upload(v *visit) error {
	err := p.submit(v)
	if cause := service.Explain(err); cause != nil {
		return v.showBenchmark(cause)
	}
	if err != nil {
		return err
	}
	return v.redirect(benchmarkURL(v.benchmark()))
}

func (p *portal) submit(v *visit) error {
	err := v.ParseMultipartForm(formMemory)
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return service.ErrTooLarge
	}
	if err != nil {
		return errCutShort
	}
	defer v.MultipartForm.RemoveAll() //nolint:errcheck // the system clears its temporary files too
	defer p.takeTurn()()
	ctx, cancel := v.work()
	defer cancel()
	var file service.File
	if pieces := strings.Fields(v.PostFormValue("pieces")); len(pieces) > 0 {
		file.Name = v.PostFormValue("name")
		file.Data, err = v.member.TakePieces(ctx, pieces)
	} else {
		file, err = v.formFile()
	}
	if err != nil {
		return err
	}
	return v.member.Submit(ctx, v.benchmark(), file, v.PostFormValue("check") != "off")
}

func (v *visit) formFile() (service.File, error) {
	content, header, err := v.FormFile("file")
	if err != nil {
		return service.File{}, problem.Errorf(problem.BadRequest, "the form has no file; choose one, and send it again")
	}
	defer content.Close()
	data := make([]byte, header.Size)
	_, err = io.ReadFull(content, data)
	return service.File{Name: header.Filename, Data: data}, err
}

// putPiece answers the page's script with the piece's hash, which the form then sends back.
func (p *portal) putPiece(v *visit) error {
	number, err := strconv.Atoi(v.PathValue("number"))
	if err != nil {
		return problem.Errorf(problem.NotFound, "a piece is named by its number")
	}
	data, err := io.ReadAll(io.LimitReader(v.Body, service.PieceBytes+1))
	if err != nil {
		return errCutShort
	}
	ctx, cancel := v.work()
	defer cancel()
	hash, err := v.member.PutPiece(ctx, number, data)
	if err == nil {
		v.w.Header().Set("Content-Type", "text/plain; charset=utf-8")
		_, _ = io.WriteString(v.w, hash) // it fails only if the browser has gone
	}
	return err
}

func (p *portal) markPrimary(v *visit) error {
	name := v.PostFormValue("file")
	ctx, cancel := v.work()
	defer cancel()
	err := v.member.MarkPrimary(ctx, v.benchmark(), name)
	if cause := service.Explain(err); cause != nil {
		return v.showBenchmark(cause)
	}
	if err != nil {
		return err
	}
	return v.redirect(benchmarkURL(v.benchmark()))
}
