package format

import (
	"strconv"
	"strings"

	"github.com/tula-eval/tula/shared/internal/problem"
)

func isTextract(record object) bool {
	return record.first("Blocks.0.BlockType|DocumentMetadata.Pages|JobStatus|DetectDocumentTextModelVersion|AnalyzeDocumentModelVersion") != ""
}

// textract gathers the pages of a document, which a job may write in several pieces.
type textract struct {
	in *source
	// lines and words hold each page's text twice. The words count only if it has no lines.
	lines, words []*textBuilder
	// seen has the pages that have a block, and says whether their PAGE block has come.
	// stated is the number of pages that the answer states.
	seen   map[int]bool
	stated int
	// has says, of each block that was read or that a page lists, whether it was read.
	has map[string]bool
	// page is the page of the last block, from 1.
	page int
}

// add reads one piece.
func (d *textract) add(piece object, line int) error {
	if status := jsonLabel(piece.first("JobStatus")); status != "" && status != "SUCCEEDED" || !strings.HasPrefix(piece.first("Blocks"), "[") {
		return d.in.origin.Errorf(problem.BadFormat, line, "this is not the answer of a Textract job that detected or analysed a document and succeeded; pass the answer of DetectDocumentText or AnalyzeDocument, or of their jobs")
	}
	stated, _ := strconv.Atoi(piece.first("DocumentMetadata.Pages"))
	d.stated = max(d.stated, stated)
	var block object
	for value := range piece.all("Blocks.*") {
		block = splitObject(block[:0], value, 0, mostRecordFields)
		if err := d.addBlock(block, line); err != nil {
			return err
		}
	}
	return nil
}

func (d *textract) addBlock(block object, line int) error {
	const mostPages = 100_000
	kind, id := jsonLabel(block.value("BlockType")), block.value("Id")
	// Only the answers of jobs number their pages.
	if number := block.value("Page"); !isNull(number) {
		d.page, _ = strconv.Atoi(number)
	} else if kind == "PAGE" || d.page == 0 {
		d.page++
	}
	switch {
	case d.page < 1 || d.page > mostPages:
		return d.in.origin.Errorf(problem.BadFormat, line, "a block's Page is not between 1 and 100,000; keep the file as Textract wrote it")
	case id != "" && d.has[id], kind == "PAGE" && d.seen[d.page]:
		return d.in.origin.Errorf(problem.DuplicateID, line, "a block or a page is there twice; keep each piece of one Textract job once")
	}
	missing := max(0, d.page-len(d.lines))
	if err := d.in.charge(4 * valueCost * (1 + missing)); err != nil {
		return err
	}
	for range missing {
		d.lines, d.words = append(d.lines, new(textBuilder)), append(d.words, new(textBuilder))
	}
	d.seen[d.page], d.has[id] = d.seen[d.page] || kind == "PAGE", true
	text := block.value("Text")
	switch {
	case kind == "PAGE":
		for child := range block.all("Relationships.*.Ids.*") {
			if err := d.in.charge(2 * valueCost); err != nil {
				return err
			}
			if !d.has[child] {
				d.has[child] = false
			}
		}
	case kind == "QUERY_RESULT", kind != "LINE" && kind != "WORD" && isNull(text): // Tables, forms and answers repeat the lines.
	case kind != "LINE" && kind != "WORD", !strings.HasPrefix(text, `"`) || hasHalfPair(text):
		return d.in.origin.Errorf(problem.BadFormat, line, "a block is not a LINE or a WORD with a Text; keep the file as Textract wrote it")
	case kind == "LINE":
		d.lines[d.page-1].addLine(jsonString(text))
	default:
		d.words[d.page-1].separate(" ")
		d.words[d.page-1].add(jsonString(text))
	}
	return nil
}

// pages returns each page's lines, in the order of the file.
func (d *textract) pages() ([]string, error) {
	isWhole := len(d.seen) >= max(d.stated, len(d.lines))
	for _, has := range d.has {
		isWhole = isWhole && has
	}
	if !isWhole {
		return nil, problem.Errorf(problem.Incomplete, "%s lacks some of its document's pages or lines; "+
			"pass all the numbered pieces of the Textract job, or follow NextToken to the end", d.in.Name)
	}
	pages := make([]string, len(d.lines))
	for i := range pages {
		if pages[i] = d.lines[i].String(); pages[i] == "" {
			pages[i] = d.words[i].String()
		}
	}
	return pages, nil
}
