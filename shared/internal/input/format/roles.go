package format

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/tula-eval/tula/shared/internal/input/message"
	"github.com/tula-eval/tula/shared/internal/problem"
)

// find returns the column of the first key that the table has, or nil. A column
// among taken has another role already.
func (t *table) find(keys []string, taken ...*column) (*column, error) {
	for _, key := range keys {
		var found *column
		for _, c := range t.columns {
			if c.key != key || slices.Contains(taken, c) {
				continue
			}
			if found != nil {
				return nil, t.repeatedField(found, c)
			}
			found = c
		}
		if found != nil {
			return found, nil
		}
	}
	return nil, nil
}

func (t *table) repeatedField(a, b *column) error {
	return problem.Errorf(problem.BadFormat,
		"%s has the fields %s and %s, which count as the same name; rename one, or number them, as in ref1 and ref2",
		t.Name, t.quoteField(a), t.quoteField(b))
}

// findNamed returns the column that a setting names, or nil. Its exact spelling
// tells apart two fields that differ only in case.
func (t *table) findNamed(name string) (*column, error) {
	others := slices.DeleteFunc(slices.Clone(t.columns), func(c *column) bool { return c.name == name })
	if len(others) == len(t.columns) {
		others = nil
	}
	return t.find([]string{fieldKey(name)}, others...)
}

// findNumbered returns the columns of the first key that the table has, with or
// without numbers: ref, ref1, ref2 and so on, in that order.
func (t *table) findNumbered(keys []string, taken ...*column) ([]*column, error) {
	for _, key := range keys {
		var found []*column
		for _, c := range t.columns {
			if (c.key == key || unnumbered(c.key) == key) && !slices.Contains(taken, c) {
				found = append(found, c)
			}
		}
		if len(found) > maxNumbered {
			return nil, problem.Errorf(problem.TooLarge, "%s is over the limit of 200 numbered fields; put the references or candidates in a list", t.Name)
		}
		rank := func(c *column) int {
			if n, err := strconv.Atoi(c.key[len(key):]); err == nil {
				return n
			}
			return -1
		}
		slices.SortStableFunc(found, func(a, b *column) int { return cmp.Compare(rank(a), rank(b)) })
		for i := 1; i < len(found); i++ {
			if rank(found[i-1]) == rank(found[i]) {
				return nil, t.repeatedField(found[i-1], found[i])
			}
		}
		if found != nil {
			return found, nil
		}
	}
	return nil, nil
}

// findTexts returns the columns that a setting names, which must be there, or
// else those of the usual keys, if any.
func (t *table) findTexts(name, setting string, keys []string, taken ...*column) ([]*column, error) {
	if name == "" {
		return t.findNumbered(keys, taken...)
	}
	if c, err := t.findNamed(name); c != nil || err != nil {
		return []*column{c}, err
	}
	columns, err := t.findNumbered([]string{fieldKey(name)})
	if columns == nil && err == nil {
		err = t.noSuchField(name, setting)
	}
	return columns, err
}

func (t *table) noSuchField(name, setting string) error {
	return problem.Errorf(problem.BadSettings, "%s has no field %s, which %s names; %s%s", t.Name, quoteSetting(name), setting, t.describeFields(), t.describePaths())
}

// referenceColumns finds the references, in any column but the predictions'.
func (t *table) referenceColumns(names FieldNames, predictions ...*column) ([]*column, error) {
	columns, err := t.findTexts(names.Reference, message.RefField, referenceKeys, predictions...)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(columns, func(c *column) bool { return slices.Contains(predictions, c) }) {
		return nil, problem.Errorf(problem.BadSettings, "%s: the field %s would be both reference and prediction; name two fields with %s and %s",
			t.Name, t.quoteField(columns[0]), message.RefField, message.PredField)
	}
	switch {
	case columns != nil:
		return columns, nil
	case predictions != nil:
		return nil, problem.Errorf(problem.NoReferences, "%s has predictions but no field of references; %s. Pass --ref, or name the field with %s",
			t.Name, t.describeFields(), message.RefField)
	}
	return nil, problem.Errorf(problem.BadFormat, "%s has no field of references; %s. Call one \"reference\", or name it with %s%s",
		t.Name, t.describeFields(), message.RefField, t.describePaths())
}

// predictionColumns finds the predictions. references is nil if this same table
// must hold them too.
func (t *table) predictionColumns(names FieldNames, references *Records) ([]*column, error) {
	columns, err := t.findTexts(names.Prediction, message.PredField, predictionKeys)
	if columns != nil || err != nil {
		return columns, err
	}
	if references != nil {
		if columns, err = t.findNumbered(plainTextKeys); err != nil {
			return nil, err
		}
	}
	if columns == nil {
		return nil, problem.Errorf(problem.BadFormat, "%s has no field of predictions; %s. Call one \"prediction\", or name it with %s%s",
			t.Name, t.describeFields(), message.PredField, t.describePaths())
	}
	for _, c := range t.columns {
		if !slices.Contains(columns, c) && t.couldBePrediction(c, names, references.table) {
			return nil, problem.Errorf(problem.BadFormat, "%s: either %s or %s could be the prediction; %s. Call one \"prediction\", or name it with %s",
				t.Name, t.quoteField(columns[0]), t.quoteField(c), t.describeFields(), message.PredField)
		}
	}
	return columns, nil
}

// couldBePrediction reports whether a column could hold the predictions instead of
// the one called "text", which may be a copy of the references.
func (t *table) couldBePrediction(c *column, names FieldNames, references *table) bool {
	if !slices.Contains(plainTextKeys, c.key) && (names.isKnown(c.key) || isMetadata(c.key)) {
		return false
	}
	if references != nil && references.Name != t.Name && !t.singleObject && !isTextField(c.key) &&
		slices.ContainsFunc(references.columns, func(r *column) bool { return r.key == c.key }) {
		return false // It came with the benchmark.
	}
	if c.unread {
		return true
	}
	if c.json {
		return slices.ContainsFunc(c.cells, func(value string) bool {
			return strings.HasPrefix(strings.TrimLeft(value, "[ \t\r\n"), `"`)
		})
	}
	// In a table, only numbers rule a column out: a system may have said nothing.
	return len(c.cells) == 0 || slices.ContainsFunc(c.cells, func(cell string) bool {
		_, err := strconv.ParseFloat(strings.Replace(strings.TrimSpace(cell), ",", ".", 1), 64)
		return err != nil && cell != uncomputed
	})
}

// sourceColumns finds the text of a file of sources.
func (t *table) sourceColumns() ([]*column, error) {
	c, err := t.find(slices.Concat(sourceKeys, []string{"text", "sentence"}))
	if c == nil && err == nil {
		err = problem.Errorf(problem.BadFormat, "%s has no field of sources; %s. Call one \"source\"", t.Name, t.describeFields())
	}
	return []*column{c}, err
}

// idColumn finds the ids, or returns nil. Two files may call their ids by
// different names, so a file without the field that the setting names may have
// one of the usual ones.
func (t *table) idColumn(names FieldNames, texts []*column) (*column, error) {
	switch names.ID {
	case NoIDField:
		return nil, nil
	case "":
		return t.find(idKeys, texts...)
	}
	c, err := t.findNamed(names.ID)
	if c == nil && err == nil {
		c, err = t.find(idKeys, texts...)
	}
	switch {
	case err != nil:
		return nil, err
	case c == nil:
		return nil, t.noSuchField(names.ID, message.IDField)
	case slices.Contains(texts, c) || isTextField(c.key):
		return nil, problem.Errorf(problem.BadSettings, "%s: the field %s holds text to score, so it cannot be the id; name another with %s",
			t.Name, t.quoteField(c), message.IDField)
	}
	return c, nil
}
