package format

import (
	"archive/zip"
	"cmp"
	"encoding/xml"
	"errors"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/tula-eval/tula/shared/internal/input/message"
	"github.com/tula-eval/tula/shared/internal/problem"
)

// workbook reads the parts of an .xlsx file as streams of XML, and charges for each cell
// before it is made. A library would load whatever the file asks for.
type workbook struct {
	message.Origin
	in    *source
	parts map[string]*zip.File
	// shared holds the texts that cells refer to by number.
	shared  []string
	numbers numberFormats
}

type worksheet struct{ name, part string }

var errNoPart = errors.New("a part of the workbook is missing")

func isZip(in *source) bool { return strings.HasPrefix(in.Content, "PK") }

// parseWorkbook reads the one sheet of an .xlsx file that holds a table. A cell is
// read as the text that it displays.
func parseWorkbook(in *source) (*table, error) {
	b := &workbook{Origin: in.origin, in: in, parts: map[string]*zip.File{}, numbers: newNumberFormats()}
	b.Unit = "row"
	t, err := b.read()
	switch {
	case err == nil:
		return t, nil
	case problem.As(err) != nil:
		return nil, err
	case errors.Is(err, errLongToken):
		return nil, problem.Errorf(problem.TooLarge, "%s: %s; shorten it", b.Name, errLongToken)
	case errors.Is(err, errTooDeep):
		return nil, problem.Errorf(problem.BadFormat, "%s: %s; save it again as .xlsx, or as CSV in UTF-8", b.Name, errTooDeep)
	}
	return nil, problem.Errorf(problem.BadFormat,
		"%s is damaged, has a password or is not an .xlsx workbook; save it again as .xlsx, or as CSV in UTF-8", b.Name)
}

func (b *workbook) read() (*table, error) {
	content := b.in.Content
	if err := CheckMembers(b.Name, content); err != nil {
		return nil, err
	}
	archive, err := zip.NewReader(strings.NewReader(content), int64(len(content)))
	if archive == nil {
		return nil, err
	}
	var size int64
	for _, member := range archive.File {
		b.parts[partName("", member.Name)] = member
		size += int64(min(member.UncompressedSize64, 1<<40))
	}
	if err := b.in.cover(size); err != nil {
		return nil, err
	}
	sheets, err := b.readIndex()
	if err != nil {
		return nil, err
	}
	g, err := b.chooseSheet(sheets)
	if err != nil {
		return nil, err
	}
	t, err := g.table(b.in)
	for i := 0; err == nil && i < len(t.columns); i++ {
		c, name := t.columns[i], []string{t.columns[i].name}
		if err = b.numbers.resolve(name, true, b.in.account); err == nil {
			c.name, c.key = name[0], fieldKey(name[0])
			err = b.numbers.resolve(c.cells, t.unnamed || b.in.Fields.isUsed(c.key), b.in.account)
		}
	}
	return t, err
}

// partName resolves the name of a part that is given relative to a folder.
func partName(folder, name string) string {
	if name = strings.ReplaceAll(name, `\`, "/"); strings.HasPrefix(name, "/") {
		folder = ""
	}
	return strings.ToLower(path.Join("/", folder, name))
}

// walk calls visit with the start of each element of a part that visit does not read itself.
func (b *workbook) walk(part string, visit func(*xmlReader, xml.StartElement) error) error {
	member := b.parts[part]
	if member == nil {
		return errNoPart
	}
	// archive/zip fails a member that runs past its stated size, so that can be trusted. The sizes have been charged.
	size := int(member.UncompressedSize64)
	r, err := member.Open()
	if err != nil {
		return err
	}
	defer r.Close()
	var text strings.Builder
	text.Grow(size)
	if _, err := io.Copy(&text, ContextReader(b.in.ctx, r)); err != nil {
		return err
	}
	// Its bytes or its tags count, whichever cost more. A cell has four tags, and is charged again when it is made.
	if err := b.in.charge(max(size, valueCost*3/4*(strings.Count(text.String(), "<")+strings.Count(text.String(), "&")))); err != nil {
		return err
	}
	x := b.in.newXMLReader(strings.TrimPrefix(text.String(), "\ufeff"))
	return x.walk(func(token xml.Token) error {
		if start, ok := token.(xml.StartElement); ok {
			return visit(x, start)
		}
		if data, ok := token.(xml.CharData); ok && len(x.open) > 0 && !IsBlank(string(data)) &&
			(x.open[0].Local == "sst" || len(x.open) > 1 && x.open[1].Local == "sheetData") {
			return errBadCell // Text that is in no cell.
		}
		return nil
	})
}

// relations returns the parts that a part refers to, by their ids and by the last step of their types.
func (b *workbook) relations(part string) (map[string]string, error) {
	folder, base := path.Split(part)
	targets := map[string]string{}
	return targets, b.walk(folder+"_rels/"+base+".rels", func(_ *xmlReader, e xml.StartElement) error {
		target := partName(folder, attribute(e, "Target"))
		targets["#"+attribute(e, "Id")], targets[path.Base(attribute(e, "Type"))] = target, target
		return b.in.charge(8*valueCost + len(target))
	})
}

// readIndex lists the visible sheets, and reads what they share.
func (b *workbook) readIndex() (sheets []worksheet, err error) {
	root, _ := b.relations("/") // Without them, the usual name is tried.
	main := cmp.Or(root["officeDocument"], "/xl/workbook.xml")
	var ids []string
	err = b.walk(main, func(_ *xmlReader, e xml.StartElement) error {
		switch state := attribute(e, "state"); {
		case e.Name.Local == "workbookPr":
			b.numbers.from1904 = slices.Contains([]string{"1", "true"}, attribute(e, "date1904"))
		case e.Name.Local == "sheet" && (state == "" || state == "visible"):
			sheets, ids = append(sheets, worksheet{name: attribute(e, "name")}), append(ids, attribute(e, "id"))
			return b.in.charge(64 << 10) // what it takes to open a part
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	parts, err := b.relations(main)
	for i, id := range ids {
		sheets[i].part = parts["#"+id]
	}
	if part := parts["styles"]; err == nil && b.parts[part] != nil {
		err = b.walk(part, b.numbers.readStyle)
	}
	if part := cmp.Or(parts["sharedStrings"], "/xl/sharedstrings.xml"); err == nil && b.parts[part] != nil {
		err = b.walk(part, func(x *xmlReader, e xml.StartElement) error {
			if e.Name.Local != "si" {
				return nil
			}
			content, err := readCellContent(x)
			b.shared = append(b.shared, content.text)
			return err
		})
	}
	return sheets, err
}

// chooseSheet returns the only visible sheet that is not empty or, among several,
// the only one with a header that names a text. Notes beside a table are common.
func (b *workbook) chooseSheet(sheets []worksheet) (*grid, error) {
	chosen, names := &grid{Origin: b.Origin}, b.in.Fields.withoutNumbers()
	var filled, tables []string
	for _, sheet := range sheets {
		g, err := b.readSheet(sheet.part)
		if err != nil {
			return nil, err
		}
		if len(g.rows) == 0 {
			continue
		}
		filled = append(filled, sheet.name)
		at := g.findHeader(names)
		if at >= 0 && slices.ContainsFunc(g.rows[at].cells, func(cell string) bool { return names.isText(fieldKey(cell)) }) {
			tables, chosen = append(tables, sheet.name), g
		} else if len(filled) == 1 {
			chosen = g
		}
	}
	if len(filled) > 1 && len(tables) != 1 {
		return nil, problem.Errorf(problem.BadFormat, "%s has %s, and more than one could hold the rows; hide or delete all but one",
			b.Name, problem.Phrase("the sheets %s", problem.List(filled, b.From())).Or(message.Count(len(filled), "sheet")))
	}
	return chosen, nil
}
