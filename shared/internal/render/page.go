package render

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"errors"
	"fmt"
	"html/template"
	"io"
	"math"
	"strings"
	"sync"

	"github.com/tula-eval/tula/shared/internal/eval"
	"github.com/tula-eval/tula/shared/internal/problem"
)

// maxPageBytes lets a page pass through Lambda, whose responses may have 6 MB.
const maxPageBytes = 3_000_000

//go:embed templates/*.html
var templateFiles embed.FS

//go:embed templates/style.css
var styleSheet string

// StyleSheet returns the style sheet of all pages. It has no carriage returns, because
// a browser drops those before it checks the sheet's hash.
func StyleSheet() string { return strings.ReplaceAll(styleSheet, "\r", "") }

var templates = sync.OnceValue(func() *template.Template {
	style := StyleSheet()
	hash := sha256.Sum256([]byte(style))
	return template.Must(template.New("").Funcs(template.FuncMap{
		"style":      func() template.CSS { return template.CSS(style) },
		"styleHash":  func() string { return base64.StdEncoding.EncodeToString(hash[:]) },
		"version":    func() string { return eval.Version },
		"plural":     plural,
		"inc":        func(n int) int { return n + 1 },
		"number":     number,
		"specPieces": specPieces,
		"name":       safeName,
		"message":    safeMessage,
		"printable":  Printable,
		"link":       func(name, url string) Link { return Link{name, url} },
	}).ParseFS(templateFiles, "templates/*.html"))
})

// halvings is how many times a page's lists have been halved to make it fit.
type halvings int

const (
	// whole is for a page that leaves nothing out.
	whole halvings = -1
	// maxHalvings leaves one item of the longest list.
	maxHalvings halvings = 12
)

// limit is the length of a list that is usually n long.
func (h halvings) limit(n int) int {
	if h == whole {
		return math.MaxInt
	}
	return max(1, n>>h)
}

// after is for a list that is not halved until the others have been halved n times.
func (h halvings) after(n halvings) halvings { return max(min(h, 0), h-n) }

// writePage fills a template with data. Text grows when it is escaped, so a page's
// size is not known in advance. Its lists are halved until it fits.
func writePage(w io.Writer, file string, data func(halvings) any) error {
	var page boundedBuffer
	for h := halvings(0); ; h++ {
		page.Reset()
		err := writeUnbounded(&page, file, data(h))
		if errors.Is(err, errPageFull) && h < maxHalvings {
			continue
		}
		if err == nil {
			_, err = page.WriteTo(w)
		}
		return err
	}
}

func writeUnbounded(w io.Writer, file string, data any) error {
	if err := templates().ExecuteTemplate(w, file, data); err != nil {
		return fmt.Errorf("make %s: %w", file, err)
	}
	return nil
}

var errPageFull = errors.New("the page is too large")

type boundedBuffer struct{ bytes.Buffer }

func (b *boundedBuffer) Write(p []byte) (int, error) {
	if b.Len()+len(p) > maxPageBytes {
		return 0, errPageFull
	}
	return b.Buffer.Write(p)
}

// header is the top of a page.
type header struct {
	// Kind says what page it is, and Title what it is about.
	Kind, Title string
	// Benchmark is set if the title is not its name.
	Benchmark string
	Facts     []string
	// Site is nil on a page that stands alone.
	Site *Site
}

func (s *Site) header(kind, title string, id eval.Identity, facts ...string) header {
	return header{kind, title, safeName(id.Benchmark), append([]string{taskTitle(id.Task)}, facts...), s}
}

// notice is a warning or an error.
type notice struct{ Code, Message string }

// warningNotice and errorNotice are for the pages that quote references, so they hide nothing.
func warningNotice(w problem.Warning) notice {
	return notice{safeName(string(w.Code)), safeMessage(w.For(problem.Maintainer).Message)}
}

func errorNotice(e *problem.Error) *notice {
	if e == nil {
		return nil
	}
	return &notice{safeName(string(e.Code)), safeMessage(e.For(problem.Maintainer).Message)}
}

func same[T any](item T) T { return item }

// shownOf shows a list that is itself a selection, so nothing counts what it leaves out.
func shownOf[T, V any](items []T, halved halvings, show func(T) V) []V {
	return firstOf(items, halved.limit(len(items)), show).Items
}
