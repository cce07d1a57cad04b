package format

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tula-eval/tula/shared/internal/input/literal"
	"github.com/tula-eval/tula/shared/internal/input/message"
	"github.com/tula-eval/tula/shared/internal/problem"
)

// inRole makes rows of the table's fields for one role.
func (t *table) inRole(r Role, names FieldNames, references *Records) (*Records, error) {
	var texts []*column
	err := t.chargeColumns()
	if t.ignoresFieldName {
		names.Reference, names.Prediction = "", ""
	}
	if named := [...]string{Reference: names.Reference, Prediction: names.Prediction, Source: "-"}[r]; named == "" && !t.unnamed {
		texts = t.turnTexts(names)
	}
	switch {
	case err != nil, texts != nil:
	case len(t.lines) == 0:
		return &Records{Origin: t.Origin, Role: r}, nil
	case t.unnamed:
		return t.unnamedRecords(r)
	case r == Reference:
		texts, err = t.referenceColumns(names)
	case r == Prediction:
		texts, err = t.predictionColumns(names, references)
	default:
		texts, err = t.sourceColumns()
	}
	if err != nil {
		return nil, err
	}
	return t.namedRecords(r, texts, names)
}

// chargeColumns charges for a wide table, since each search for a role goes through all its names.
func (t *table) chargeColumns() error {
	const free, cost = 64, 1 << 10
	return t.charge(cost * max(0, len(t.columns)-free))
}

// bothRoles makes references and predictions of the same records.
func (t *table) bothRoles(names FieldNames) (references, predictions *Records, err error) {
	if err := t.chargeColumns(); err != nil {
		return nil, nil, err
	}
	if t.ignoresFieldName {
		names.Prediction = ""
	}
	predicted, err := t.predictionColumns(names, nil)
	if err != nil {
		return nil, nil, err
	}
	expected, err := t.referenceColumns(names, predicted...)
	if err != nil {
		return nil, nil, err
	}
	if references, err = t.namedRecords(Reference, expected, names); err != nil {
		return nil, nil, err
	}
	predictions = t.newRecords(Prediction)
	return references, predictions, t.readTexts(predictions, predicted)
}

// unnamedRecords makes rows of a table that has no field names.
func (t *table) unnamedRecords(r Role) (*Records, error) {
	s := t.newRecords(r)
	s.table = nil
	last := len(t.columns) - 1
	if err := t.readTexts(s, t.columns[last:]); err != nil {
		return nil, err
	}
	if last == 0 {
		s.MayHaveHeader = !t.json
		s.FormatGuessed = !t.json && s.ends == nil
		return s, nil
	}
	s.IDsByPlace, s.TwoColumns = true, !t.json
	return s, t.readIDs(s, t.columns[0])
}

// namedRecords makes rows of the given columns, with the table's ids and sources.
func (t *table) namedRecords(r Role, texts []*column, names FieldNames) (*Records, error) {
	s := t.newRecords(r)
	if s.NoWords = texts[0] == noWords; s.NoWords {
		s.texts, s.Len = make([]string, len(t.lines)), len(t.lines)
	} else if err := t.readTexts(s, texts); err != nil {
		return nil, err
	}
	if r == Reference && names.Reference == "" && texts[0].key != latticeKey {
		if err := t.readLattices(s); err != nil {
			return nil, err
		}
	}
	turns, hasTurns := t.findTurns(names)
	id, err := t.idColumn(names, texts)
	s.Turns = hasTurns && (s.NoWords || texts[0].key == wordsKey)
	isRecording := id != nil && hasTurns && (s.Turns || names.oneRecording && turns.hasTimes() || turns.namesNoTurn(id))
	if err == nil && id != nil && !isRecording {
		err = t.readIDs(s, id)
	}
	if err != nil || r == Source {
		return s, err
	}
	if hasTurns {
		err = t.readSpans(s, turns)
	}
	if err == nil && r == Reference {
		err = t.readKeywords(s)
	}
	if err != nil {
		return nil, err
	}
	source, err := t.find(sourceKeys, texts...)
	if source != nil {
		s.Sources = t.labels(source)
	}
	return s, err
}

func (t *table) newRecords(r Role) *Records {
	return &Records{
		Origin: t.Origin, Role: r, BlankTail: t.blankTail, Extras: t.extras, Multiline: t.multiline, JSON: t.sample != nil,
		lines: t.lines, table: t, sample: t.sample, texts: make([]string, 0, len(t.lines)),
	}
}

func (t *table) readTexts(s *Records, columns []*column) error {
	t.scored = append(t.scored, columns...)
	// A row has a text for each column, even where the file leaves its cell out.
	if err := t.cover(int64(valueCost * len(columns) * len(t.lines))); err != nil {
		return err
	}
	for _, c := range columns {
		if err := t.readPrintedLists(c); err != nil {
			return err
		}
	}
	var texts []string
	for row, cells := range t.records(columns) {
		var slots [][]string
		var err error
		if texts, slots, err = t.decodeTexts(s, row, columns, cells, texts[:0]); err != nil {
			return err
		}
		if len(columns) > 1 {
			texts = dropUnused(s.Role, texts)
		}
		s.Add(texts...)
		if slots != nil {
			s.setLattice(slots)
		}
	}
	return nil
}

// readPrintedLists turns a column into JSON if all its cells are lists of strings, as
// JSON or Python prints them. That is how pandas writes a column of lists to CSV.
func (t *table) readPrintedLists(c *column) error {
	var lists []string
	for _, cell := range c.cells {
		if c.json && strings.HasPrefix(cell, `"[`) {
			cell = jsonString(cell)
		} else if c.json {
			return nil
		}
		if cell = cmp.Or(strings.TrimSpace(cell), "[]"); cell[0] != '[' {
			return nil
		}
		if err := t.chargeMarks(cell, listMarks); err != nil {
			return err
		}
		list, ok := literal.AsJSON(cell)
		if !ok || !strings.HasPrefix(strings.TrimLeft(list, "[ \t\r\n"), `"`) && list != "[]" {
			return nil
		}
		lists = append(lists, list)
	}
	if !all(c.cells, IsBlank) {
		c.cells, c.json = lists, true
	}
	return nil
}

// dropUnused drops the empty cells of numbered columns, which rows with fewer
// references or candidates leave. A gap between candidates stays, to keep their ranks.
func dropUnused(r Role, texts []string) []string {
	unused := blankTail(texts)
	switch {
	case unused == len(texts):
		return texts[:min(1, len(texts))]
	case r == Reference:
		return slices.DeleteFunc(texts, IsBlank)
	}
	return texts[:len(texts)-unused]
}

// decodeTexts appends the texts in one record's cells.
func (t *table) decodeTexts(s *Records, row int, columns []*column, values, texts []string) (_ []string, slots [][]string, err error) {
	line := int(t.lines[row])
	if t.json && all(values, isNull) {
		if s.Role != Prediction {
			return nil, nil, t.Errorf(problem.BadFormat, line, "the %s is null or left out; give it as a string, which may be empty", s.Role)
		}
		s.Nulls = append(s.Nulls, row)
	}
	for i, value := range values {
		ok := true
		switch {
		case value == uncomputed:
			return nil, nil, t.Errorf(problem.BadFormat, line,
				"the %s is a formula without a value; write it as text, or open the workbook in a spreadsheet and save it", s.Role)
		case !columns[i].json:
			texts = append(texts, value)
		case len(value) > maxRowBytes:
			return nil, nil, rowTooLargeError(t.Origin, line)
		case isNull(value):
			texts = append(texts, "")
		case hasHalfPair(value):
			return nil, nil, t.Errorf(problem.BadEncoding, line, halfPair)
		case columns[i].key == latticeKey && value[0] == '[' && s.Role == Reference:
			if slots, err = t.decodeLattice(line, value); err != nil {
				return nil, nil, err
			}
			texts = append(texts, firstSpellings(slots))
		default:
			texts, ok = jsonTexts(texts, value)
		}
		if !ok {
			return nil, nil, t.notText(s.Role, line, value)
		}
	}
	if len(texts) == 0 && s.Role != Prediction {
		return nil, nil, t.Errorf(problem.BadFormat, line, "the list of %ss is empty; give at least one string", s.Role)
	}
	return texts, slots, nil
}

// notText refuses numbers too: whatever wrote 7 may have been given "007".
func (t *table) notText(r Role, line int, value string) error {
	cure := "write it as a string or a list of strings"
	if value[0] == '{' {
		cure = "give a path to the text inside it, such as translation.hi, as the field's name"
	}
	switch {
	case t.unnamed:
		cure = "the file must be JSON Lines, an array of objects or strings, or one object from id to text, unless " +
			[...]string{Reference: message.RefField, Prediction: message.PredField, Source: "a field's name"}[r] + " gives a path to the text"
	case r == Reference:
		cure += ", or name another field with " + message.RefField
	case r == Prediction:
		cure += ", or name another field with " + message.PredField
	}
	return t.Errorf(problem.BadFormat, line, "the %s is %s; %s%s", r, jsonKind(value), cure, t.describePaths())
}

func (t *table) decodeLattice(line int, value string) ([][]string, error) {
	if len(value) > maxRowBytes {
		return nil, rowTooLargeError(t.Origin, line)
	}
	if hasHalfPair(value) {
		return nil, t.Errorf(problem.BadEncoding, line, halfPair)
	}
	slots, ok := jsonLattice(value)
	if !ok {
		return nil, t.Errorf(problem.BadFormat, line, `a lattice must be a list of slots, each a list of one or more strings, as in [["a", "b"], ["c"]]`)
	}
	if slices.ContainsFunc(slots, anyTooLong) || tooLong(firstSpellings(slots)) {
		return nil, tooLongError(t.Origin, line)
	}
	return slots, nil
}

// readLattices adds the lattices that stand beside a field of plain references.
func (t *table) readLattices(s *Records) error {
	c, err := t.find([]string{latticeKey})
	if c == nil {
		return err
	}
	if err := t.readPrintedLists(c); err != nil || !c.json {
		return err
	}
	s.Lattices = make([][][]string, s.Len)
	for row, value := range t.cells(c) {
		if isNull(value) {
			continue
		}
		if s.Lattices[row], err = t.decodeLattice(int(t.lines[row]), value); err != nil {
			return err
		}
	}
	return nil
}

func (t *table) readIDs(s *Records, c *column) error {
	if i := slices.IndexFunc(c.cells, hasHalfPair); c.json && i >= 0 {
		return t.Errorf(problem.BadEncoding, s.Line(int(c.rows[i])), halfPair)
	}
	s.IDs = t.labels(c)
	if row := slices.Index(s.IDs, ""); row >= 0 {
		return t.Errorf(problem.BadFormat, s.Line(row),
			"the row has no id; give every row one, or set %s to another field, or to none to join rows by position", message.IDField)
	}
	// A NeMo manifest cuts utterances out of one long recording by their offsets.
	if c.key != "audiofilepath" {
		return nil
	}
	offsets, err := t.find([]string{"offset"})
	if offsets == nil {
		return err
	}
	if _, _, repeated := FirstRepeat(s.IDs); repeated {
		for row, offset := range t.labels(offsets) {
			s.IDs[row] = withOffset(s.IDs[row], offset)
		}
	}
	return nil
}
