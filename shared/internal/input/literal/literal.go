// Package literal reads the lists and dicts that programs print in place of text.
package literal

import (
	"encoding/json"
	"strconv"
	"strings"
	"unicode/utf8"
)

// AsJSON rewrites a list, tuple or dict as Python, NumPy or a JSON library prints it.
// It reports false unless the whole text is one such value.
func AsJSON(text string) (string, bool) {
	text = strings.TrimSpace(text)
	if text == "" || closerOf(text[0]) == 0 || text[len(text)-1] != closerOf(text[0]) {
		return "", false
	}
	if json.Valid([]byte(text)) {
		return text, true
	}
	p := literal{rest: text}
	if !p.value(0) || p.rest != "" || !json.Valid(p.out) {
		return "", false
	}
	return string(p.out), true
}

func closerOf(opener byte) byte {
	if i := strings.IndexByte("[({", opener); i >= 0 {
		return "])}"[i]
	}
	return 0
}

// literal translates Python's notation into JSON.
type literal struct {
	rest string
	out  []byte
}

const maxLiteralDepth = 20

func (p *literal) value(depth int) bool {
	p.skipSpace()
	switch {
	case p.rest == "" || depth > maxLiteralDepth:
		return false
	case p.rest[0] == '\'' || p.rest[0] == '"':
		return p.text()
	case closerOf(p.rest[0]) != 0:
		return p.collection(depth)
	}
	end := strings.IndexAny(p.rest, ",:])} \n")
	if end <= 0 {
		return false
	}
	word := p.rest[:end]
	p.rest = p.rest[end:]
	switch word {
	case "None", "nan":
		word = "null"
	case "True", "False":
		word = strings.ToLower(word)
	}
	p.out = append(p.out, word...)
	return json.Valid([]byte(word))
}

func (p *literal) skipSpace() { p.rest = strings.TrimLeft(p.rest, " \t\r\n") }

func (p *literal) take(c byte) bool {
	if p.skipSpace(); p.rest == "" || p.rest[0] != c {
		return false
	}
	p.rest = p.rest[1:]
	return true
}

// collection reads items up to the closing bracket. NumPy writes no commas between them.
func (p *literal) collection(depth int) bool {
	closer, brackets := closerOf(p.rest[0]), "[]"
	if closer == '}' {
		brackets = "{}"
	}
	p.rest, p.out = p.rest[1:], append(p.out, brackets[0])
	for first := true; !p.take(closer); first = false {
		if !first {
			p.out = append(p.out, ',')
		}
		if !p.value(depth + 1) {
			return false
		}
		if closer == '}' {
			if p.out = append(p.out, ':'); !p.take(':') || !p.value(depth+1) {
				return false
			}
		}
		if spaced := strings.IndexAny(p.rest, " \n") == 0; !p.take(',') && !spaced && !strings.HasPrefix(p.rest, string(closer)) {
			return false
		}
	}
	p.out = append(p.out, brackets[1])
	return true
}

// text reads a string in either kind of quotes.
func (p *literal) text() bool {
	quote := p.rest[0]
	var text []byte
	for rest := p.rest[1:]; rest != ""; {
		switch rest[0] {
		case quote:
			quoted, _ := json.Marshal(string(text)) // A string always marshals.
			p.rest, p.out = rest[1:], append(p.out, quoted...)
			return true
		case '\\':
			r, _, tail, err := strconv.UnquoteChar(rest, quote)
			if err != nil {
				return false
			}
			text, rest = utf8.AppendRune(text, r), tail
		default:
			text, rest = append(text, rest[0]), rest[1:]
		}
	}
	return false
}
