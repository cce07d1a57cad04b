package format

import (
	"bytes"
	"cmp"
	"iter"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tula-eval/tula/shared/internal/problem"
)

// A path is keys and positions with dots between them, as in choices.0.text. A position
// counts from 0, -1 is the last, and * is every item of a list.

// repeatedKey stands for the value of a key that its object has twice.
const repeatedKey = "!"

// walk yields the values at a path, and reports whether yield asked for more.
func walk(value, path string, yield func(string) bool) bool {
	switch {
	case path == "" || value == repeatedKey:
		return yield(value)
	case value[0] == '{':
		return splitObject(nil, value, 0, maxFields).walk(path, yield)
	case value[0] != '[':
		return true
	}
	step, rest, _ := strings.Cut(path, ".")
	position, last := 0, ""
	for item := range inside(value) {
		switch last = item; {
		case step == "*" && !walk(item, rest, yield):
			return false
		case step != "*" && step == strconv.Itoa(position):
			return walk(item, rest, yield)
		}
		position++
	}
	return step != "-1" || last == "" || walk(last, rest, yield)
}

func (o object) walk(path string, yield func(string) bool) bool {
	step, rest, _ := strings.Cut(path, ".")
	if value := o.value(path); value != "" { // A key may hold dots.
		return yield(value)
	}
	value := ""
	if rest != "" {
		value = o.value(step)
	}
	return value == "" || walk(value, rest, yield)
}

// value returns the value of a key, or "". If no key is spelt just so, case and underscores
// do not count, since a service's libraries write start_time or startTime as their language does.
func (o object) value(key string) (value string) {
	for _, m := range o {
		if m.key == key && value != "" {
			return repeatedKey
		} else if m.key == key {
			value = m.value
		}
	}
	for i := 0; value == "" && i < len(o); i++ {
		if sameKey(o[i].key, key) {
			value = o[i].value
		}
	}
	return value
}

func sameKey(a, b string) bool {
	for a != "" && b != "" {
		switch {
		case a[0] == '_':
			a = a[1:]
		case b[0] == '_':
			b = b[1:]
		case a[0] == b[0] || isASCIILetter(rune(a[0])) && a[0]^b[0] == 'a'^'A':
			a, b = a[1:], b[1:]
		default:
			return false
		}
	}
	return a == b
}

// all yields the values at the first of some paths, with | between them, that has any but null.
func (o object) all(paths string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for path := range strings.SplitSeq(paths, "|") {
			found := false
			if path != "" {
				o.walk(path, func(value string) bool {
					found = found || value != "null"
					return value == "null" || yield(value)
				})
			}
			if found {
				return
			}
		}
	}
}

// first returns the first value that [object.all] yields, or "".
func (o object) first(paths string) string {
	for value := range o.all(paths) {
		return value
	}
	return ""
}

// follow returns the value at a path, or "". The strings that a * leads to are joined into one.
func follow(value, path string) (found string) {
	if !slices.Contains(strings.Split(path, "."), "*") {
		walk(value, path, func(value string) bool { found = value; return false })
		return found
	}
	return joinStrings(func(yield func(string) bool) { walk(value, path, yield) })
}

// joinStrings makes one JSON string of several, with a space between them. It returns
// "" if there are none, and the first value that is not a sound string if there is one.
func joinStrings(values iter.Seq[string]) string {
	var text textBuilder
	only, count := "", 0
	for value := range values {
		if value[0] != '"' || hasHalfPair(value) {
			return value
		}
		text.separate(" ")
		text.add(strings.TrimSpace(jsonString(value)))
		only, count = value, count+1
	}
	if count == 0 || count == 1 && text.String() != "" {
		return only
	}
	return jsonQuote(text.String())
}

// addPaths makes a column of each dotted path that the settings name, such as translation.hi.
func (t *table) addPaths(names FieldNames) {
	for _, name := range names.all() {
		if slices.ContainsFunc(t.columns, func(c *column) bool { return c.name == name }) {
			continue
		}
		for _, parent := range t.columns {
			rest, ok := strings.CutPrefix(name, parent.name+".")
			if !ok {
				continue
			}
			c := &column{name: name, key: fieldKey(name), json: true}
			for i, cell := range parent.cells {
				if value := follow(cell, rest); value != "" {
					c.put(int(parent.rows[i]), value)
				}
			}
			if c.cells != nil {
				t.columns = append(t.columns, c)
				break
			}
		}
	}
}

// choiceKeys name lists whose items are rivals, of which only the first is to be scored.
var choiceKeys = []string{"alternatives", "choices", "nbest", "candidates", "hypotheses"}

// outline lists the paths in a record that lead to something other than null, zero or an empty
// string. An empty list ends its path with "=[]". Each path has a weight for the text that it holds.
type outline map[string]int

// outline reads each value once, however deep it lies.
func (o object) outline() outline {
	const mostPaths, longestPath = 1000, 200
	found := outline{}
	note := func(path []byte, weight int) {
		if old, known := found[string(path)]; known && weight > 0 || !known && len(found) < mostPaths {
			found[string(path)] = old + weight
		}
	}
	var s scanner
	var visit func(path []byte)
	visit = func(path []byte) {
		kind := s.PeekKind()
		if kind != '{' && kind != '[' || len(path) > longestPath {
			if value, _ := s.value(); value != "null" && value != "0" && value != `""` {
				note(path, textWeight(value))
			}
			return
		}
		_, _ = s.ReadToken() // The record has been checked, so nothing here fails.
		step := "*"
		switch {
		case kind == '[' && !s.more():
			note(append(path, "=[]"...), 0)
		case kind == '[' && slices.ContainsFunc(choiceKeys, func(key string) bool { return sameKey(key, string(path[bytes.LastIndexByte(path, '.')+1:])) }):
			step = "0"
		}
		for i := 0; s.more(); i++ {
			if kind == '{' {
				key, _ := s.value()
				step = key[1:min(len(key)-1, longestPath)]
			} else if step == "0" && i > 0 {
				_ = s.SkipValue()
				continue
			}
			visit(append(append(path, '.'), step...))
		}
		_, _ = s.ReadToken()
	}
	path := make([]byte, 0, 3*longestPath)
	for _, m := range o[:min(len(o), mostPaths)] {
		s.start(m.value)
		visit(append(path, m.key[:min(len(m.key), longestPath)]...))
	}
	return found
}

// textWeight favours sentences over ids and labels. It is 0 for a value that is no text.
func textWeight(value string) int {
	if !strings.HasPrefix(value, `"`) || isNumber(strings.TrimSuffix(value[1:min(len(value)-1, 30)], "s")) {
		return 0
	}
	return len(value) + 10*strings.Count(value, " ")
}

// has reports whether the outline has one of some paths, with | between them.
func (o outline) has(paths string) bool {
	for path := range o {
		for wanted := range strings.SplitSeq(paths, "|") {
			if sameKey(path, wanted) {
				return true
			}
		}
	}
	return false
}

// describePaths is a sentence that lists the paths to the text in a record, those with the most first. It is empty if there are none.
func (o object) describePaths(from problem.Origin) problem.Text {
	const most = 8
	weights := o.outline()
	maps.DeleteFunc(weights, func(_ string, weight int) bool { return weight == 0 })
	if len(weights) == 0 {
		return problem.Text{}
	}
	paths := slices.SortedFunc(maps.Keys(weights), func(a, b string) int { return cmp.Or(weights[b]-weights[a], cmp.Compare(a, b)) })
	return problem.Phrase(". The paths that hold text are %s", problem.List(paths[:min(len(paths), most)], from)).Or("")
}

// TextPaths is a sentence for the end of a message, which lists the paths that hold text in a file of JSON. It may be empty.
func (s *Records) TextPaths() problem.Text { return s.sample.describePaths(s.From()) }
