package format

import (
	"cmp"

	"github.com/tula-eval/tula/shared/internal/document"
	"github.com/tula-eval/tula/shared/internal/problem"
)

func parseMarkdown(in *source) (*Records, error) { return in.parseDocument(document.Markdown) }

func parseHTML(in *source) (*Records, error) { return in.parseDocument(document.HTML) }

// parseDocument makes one segment of the text that a reader of the page sees, and keeps its tables.
func (in *source) parseDocument(read func(string) (document.Page, error)) (*Records, error) {
	if err := cmp.Or(in.checkEntities(), in.cover(document.Cost(in.text))); err != nil {
		return nil, err
	}
	page, err := read(withLF(in.text))
	if err != nil {
		return nil, problem.At(in.Name, err)
	}
	s := in.newPages()
	if s.Add(page.Text); page.Tables != nil {
		s.setExtra(&Extra{Tables: page.Tables})
	}
	return s, nil
}
