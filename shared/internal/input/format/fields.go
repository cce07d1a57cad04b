package format

import (
	"context"
	"slices"
	"strings"

	"github.com/tula-eval/tula/shared/internal/problem"
)

// ReadFields reads a table that has fields and no text to score. Its rows are empty,
// and have ids if the table has a field of ids. If columns is not nil, it names the
// columns of a file that has no header, such as Kaldi's utt2spk. f.Choice is not used.
func ReadFields(ctx context.Context, f File, columns []string) (*Records, error) {
	f.Role, f.Choice = Source, Choice{}
	f.Fields.Reference, f.Fields.Prediction = "", ""
	in, err := open(ctx, f)
	if err != nil {
		return nil, err
	}
	in.onlyFields, in.columns = true, columns
	t, err := in.fieldTable()
	if err != nil {
		return nil, in.explain(err)
	}
	s := t.newRecords(Source)
	s.texts, s.Len = make([]string, len(t.lines)), len(t.lines)
	// Two files may call their ids by different names, and this one needs none.
	id, err := t.find(idKeys)
	if named, _ := t.findNamed(f.Fields.ID); named != nil && f.Fields.ID != "" {
		id, err = named, nil
	}
	if id != nil && f.Fields.ID != NoIDField {
		err = t.readIDs(s, id)
	}
	return s, err
}

func (in *source) fieldTable() (*table, error) {
	if in.format == nil || in.format.table == nil {
		g, err := in.splitFields()
		if err != nil {
			return nil, err
		}
		return g.table(in)
	}
	t, err := in.format.table(in)
	if err == nil && t.unnamed {
		err = problem.Errorf(problem.BadFormat, `%s has no named fields; write an object for each row, such as {"id": "utt-1", "domain": "news"}`, in.Name)
	}
	return t, err
}

// splitFields splits a file of no known format at its tabs or, if it has none, at its spaces.
func (in *source) splitFields() (*grid, error) {
	if err := checkLineEnds(in.Name, in.text); err != nil {
		return nil, err
	}
	if strings.Contains(in.text, "\t") {
		return splitPlain(in.origin, in.text, '\t')
	}
	g := &grid{Origin: in.origin, delimiter: ' '}
	for line := range strings.Lines(in.text) {
		var cells []string
		for cell := range strings.FieldsSeq(line) {
			if cells = append(cells, cell); len(cells) > maxFields {
				break
			}
		}
		if err := g.add(len(g.rows)+1, cells); err != nil {
			return nil, err
		}
	}
	return g, nil
}

// fieldTable is [grid.table] for a table of fields, whose names need not be known ones.
func (g *grid) fieldTable(in *source) (*table, error) {
	if in.columns != nil {
		return g.namedTable(gridRow{cells: in.columns}, g.rows)
	}
	at := g.findHeader(in.Fields.withoutNumbers())
	for i := 0; at < 0 && i < len(g.rows); i++ {
		if g.rows[i].width() > 0 {
			at = i
		}
	}
	if at < 0 {
		return &table{Origin: g.Origin}, nil
	}
	header := g.rows[at]
	isNamed := func(cell string) bool { return in.Fields.isKnown(fieldKey(cell)) || in.Fields.isOther(fieldKey(cell)) }
	if !slices.ContainsFunc(header.cells, isNamed) && (!all(header.cells, isIdentifier) || slices.ContainsFunc(header.cells, IsCode) || in.format == nil) {
		return nil, g.Errorf(problem.BadFormat, header.line,
			"the first row does not look like a header; add one, or name the columns before the file's name, as in --fields domain,docid=%s", in.Name)
	}
	return g.namedTable(header, g.rows[at+1:])
}
