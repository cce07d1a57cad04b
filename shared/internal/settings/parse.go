package settings

import (
	"errors"
	"io"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/tula-eval/tula/shared/internal/problem"
)

// Parse reads the text of a benchmark.json. It goes key by key, so that a refusal can name the line.
func Parse(name, text string) (Settings, error) {
	var s Settings
	decoder := jsontext.NewDecoder(strings.NewReader(text))
	err := s.decode(decoder)
	offset := decoder.InputOffset()
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		offset, err = syntax.ByteOffset, errors.New("this is not valid JSON; check the quotes, commas and brackets")
		if errors.Is(syntax, jsontext.ErrDuplicateName) {
			err = errors.New("a key is given twice; keep one")
		}
	}
	if err != nil {
		return Settings{}, problem.Errorf(problem.BadSettings, "%s, line %d: %v", name, 1+strings.Count(text[:offset], "\n"), err)
	}
	return s, nil
}

func (s *Settings) decode(decoder *jsontext.Decoder) error {
	if open, _ := decoder.ReadToken(); open.Kind() != '{' {
		return errors.New(`the file must be one JSON object, such as {"language": "hi"}`)
	}
	for {
		token, err := decoder.ReadToken()
		if err != nil {
			return err
		}
		if token.Kind() == '}' {
			break
		}
		key := token.String()
		value, err := decoder.ReadValue()
		if err == nil {
			err = s.Set(key, value)
		}
		if err != nil {
			return err
		}
	}
	if _, err := decoder.ReadToken(); !errors.Is(err, io.EOF) {
		return errors.New("there is more after the JSON object; keep one object")
	}
	return nil
}

// Set gives one setting its value, which is JSON, and checks it. null means that it is left out.
func (s *Settings) Set(key string, value []byte) error {
	row, known := Lookup(key)
	if !known {
		var keys []string
		for _, row := range All() {
			keys = append(keys, row.Key)
		}
		return problem.Errorf(problem.BadSettings, "%s is not a setting; the settings are %s", problem.Quote(key, problem.Own), strings.Join(keys, ", "))
	}
	if json.Unmarshal(value, row.In(s)) != nil {
		return problem.Errorf(problem.BadSettings, `"%s" has a value of the wrong type; it takes %s`, row.Key, row.Type())
	}
	// An empty time would lift a deadline without a word.
	if row.Is(Time) && string(value) == `""` {
		return row.refuse("", row.cure(""))
	}
	return s.Check()
}

// Type says in words what JSON the setting takes.
func (row Setting) Type() string {
	switch row.In(new(Settings)).(type) {
	case *[]string:
		return "a list of strings"
	case *map[string][]string:
		return "an object whose values are lists of strings"
	case *bool:
		return "true or false"
	case *Limit:
		return `a whole number that is at least 1, or "unlimited"`
	}
	return "a string"
}
