package corpus

import (
	"archive/zip"
	"context"
	"encoding/xml"
	"errors"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/tula-eval/tula/shared/internal/problem"
)

// parseWorkbook reads the one sheet of an .xlsx file that holds a table, with each
// cell as a spreadsheet shows it.
func parseWorkbook(ctx context.Context, file origin, content string, limit int64, names fieldNames) (t *table, err error) {
	file.unit = "row"
	defer func() {
		// excelize indexes by numbers that it finds in the file.
		if recover() != nil {
			t, err = nil, file.notWorkbook()
		}
		if ctx.Err() != nil {
			t, err = nil, ctx.Err()
		}
	}()
	if err := checkArchive(ctx, file, content, limit); err != nil {
		return nil, err
	}
	// With the two limits equal, excelize writes no temporary files.
	book, err := excelize.OpenReader(strings.NewReader(content), excelize.Options{UnzipSizeLimit: limit, UnzipXMLSizeLimit: limit})
	if err != nil {
		return nil, file.notWorkbook()
	}
	defer book.Close()
	g, err := chooseSheet(ctx, file, book, names)
	if err != nil {
		return nil, err
	}
	return g.table(names)
}

func (o origin) notWorkbook() error {
	return problem.Errorf(problem.BadFormat,
		"%s is damaged, has a password or is not an .xlsx workbook; save it again as .xlsx, or as CSV in UTF-8", o.name)
}

// checkArchive streams through a workbook before excelize holds it. It also finds
// broken XML, at which excelize would end a sheet early without an error.
func checkArchive(ctx context.Context, file origin, content string, limit int64) error {
	archive, err := zip.NewReader(strings.NewReader(content), int64(len(content)))
	if err != nil {
		return file.notWorkbook()
	}
	// archive/zip fails a part that runs past its stated size, so these can be trusted.
	left := uint64(limit)
	for _, part := range archive.File {
		if part.UncompressedSize64 > left {
			return tooManyBytes(file.name, limit)
		}
		left -= part.UncompressedSize64
	}
	for _, part := range archive.File {
		if extension := strings.ToLower(path.Ext(part.Name)); extension != ".xml" && extension != ".rels" {
			continue
		}
		if err := checkPart(ctx, part); errors.Is(err, errTooDeep) {
			return problem.Errorf(problem.BadFormat, "%s: %v; save it again as .xlsx, or as CSV in UTF-8", file.name, errTooDeep)
		} else if err != nil {
			return file.notWorkbook()
		}
	}
	return nil
}

func checkPart(ctx context.Context, part *zip.File) error {
	if strings.HasPrefix(part.Name, "customXml/") {
		return nil // Never read, and often UTF-16.
	}
	r, err := part.Open()
	if err != nil {
		return err
	}
	defer r.Close()
	tokens := xml.NewTokenDecoder(newShallowXML(contextReader{ctx, r}))
	for {
		if _, err := tokens.Token(); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

// chooseSheet returns the only visible sheet that is not empty or, among several,
// the only one with a header that names a text. Notes beside a table are common.
func chooseSheet(ctx context.Context, file origin, book *excelize.File, names fieldNames) (*grid, error) {
	chosen := &grid{origin: file}
	var filled, tables []string
	for _, sheet := range book.GetSheetList() {
		if visible, err := book.GetSheetVisible(sheet); err != nil || !visible {
			continue
		}
		g, err := readSheet(ctx, file, book, sheet)
		if err != nil {
			return nil, err
		}
		if len(usedColumns(g.rows)) == 0 {
			continue
		}
		filled = append(filled, sheet)
		at := g.findHeader(names)
		if at >= 0 && slices.ContainsFunc(g.rows[at].cells, func(cell string) bool { return names.isText(fieldKey(cell)) }) {
			tables, chosen = append(tables, sheet), g
		} else if len(filled) == 1 {
			chosen = g
		}
	}
	if len(filled) > 1 && len(tables) != 1 {
		return nil, problem.Errorf(problem.BadFormat,
			"%s has the sheets %s, and more than one could hold the rows; hide or delete all but one", file.name, list(filled))
	}
	return chosen, nil
}

func readSheet(ctx context.Context, file origin, book *excelize.File, sheet string) (*grid, error) {
	rows, err := book.Rows(sheet)
	if err != nil {
		return nil, file.notWorkbook()
	}
	defer rows.Close()
	g := &grid{origin: file}
	for rows.Next() && ctx.Err() == nil {
		cells, err := rows.Columns()
		if err != nil {
			return nil, file.notWorkbook()
		}
		if err := g.add(len(g.rows)+1, cells); err != nil {
			return nil, err
		}
	}
	if rows.Error() != nil {
		return nil, file.notWorkbook()
	}
	return g, ctx.Err()
}
