package format

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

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
	for {
		a, b = strings.TrimLeft(a, "_"), strings.TrimLeft(b, "_")
		if a == "" || b == "" || !strings.EqualFold(a[:1], b[:1]) || a[0] >= 0x80 {
			return a == b
		}
		a, b = a[1:], b[1:]
	}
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

// describePaths is a sentence that lists the paths to the strings in a record,
// those with the most words first. It is empty if there are none.
func (o object) describePaths(from problem.Origin) problem.Text {
	const mostPaths, mostMembers, mostItems, deepest = 8, 50, 20, 8
	words, visits := map[string]int{}, 0
	var visit func(value, path string, depth int)
	visit = func(value, path string, depth int) {
		if visits++; depth > deepest || visits > 100_000 || len(path) > 200 {
			return
		}
		switch value[0] {
		case '"':
			if text := jsonString(value); strings.ContainsFunc(text, unicode.IsLetter) {
				words[path] += len(text) + 10*strings.Count(text, " ")
			}
		case '{':
			for _, m := range splitObject(nil, value, 0, mostMembers) {
				visit(m.value, path+"."+m.key, depth+1)
			}
		case '[':
			step, left := ".*", mostItems
			if slices.Contains(choiceKeys, fieldKey(path[strings.LastIndexByte(path, '.')+1:])) {
				step, left = ".0", 1
			}
			for item := range inside(value) {
				if visit(item, path+step, depth+1); left == 1 {
					break
				}
				left--
			}
		}
	}
	for _, m := range o[:min(len(o), mostMembers)] {
		visit(m.value, m.key, 1)
	}
	if len(words) == 0 {
		return problem.Text{}
	}
	paths := slices.SortedFunc(maps.Keys(words), func(a, b string) int { return cmp.Or(words[b]-words[a], cmp.Compare(a, b)) })
	return problem.Phrase(". The paths that hold text are %s", problem.List(paths[:min(len(paths), mostPaths)], from)).Or("")
}

// TextPaths is a sentence for the end of a message, which lists the paths that hold text in a file of JSON. It may be empty.
func (s *Records) TextPaths() problem.Text { return s.sample.describePaths(s.From()) }
