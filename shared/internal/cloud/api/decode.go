package api

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"strconv"

	strictjson "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/tula-eval/tula/shared/internal/problem"
)

// decoder reads a body that is valid JSON, and stops at its first mistake. huma would
// build the whole body in memory, and then an error for each of a million wrong items.
type decoder struct{ *jsontext.Decoder }

func newDecoder(body []byte) decoder { return decoder{jsontext.NewDecoder(bytes.NewBuffer(body))} }

// mistake refuses the value or the name that was just read, and says where it is as
// huma does: body.predictions[0].
func (d decoder) mistake(message string) *refusal {
	location := "body"
	for step := range d.StackPointer().Tokens() {
		if _, err := strconv.Atoi(step); err == nil {
			location += "[" + step + "]"
		} else {
			location += "." + step
		}
	}
	return refuseFaults(http.StatusUnprocessableEntity, fmt.Sprintf("%.200s: %s", location, message))
}

// start reads the next value's first token, which must be of the given kind.
func (d decoder) start(kind jsontext.Kind, expected string) (jsontext.Token, error) {
	if d.PeekKind() == kind {
		return d.ReadToken()
	}
	if err := d.SkipValue(); err != nil {
		return jsontext.Token{}, err
	}
	return jsontext.Token{}, d.mistake("expected " + expected)
}

func (d decoder) text() (string, error) {
	token, err := d.start('"', "string")
	if err != nil {
		return "", err
	}
	return token.String(), nil
}

// texts reads a string, or a list of them.
func (d decoder) texts() ([]string, error) {
	if d.PeekKind() == '[' {
		return list(d, d.text)
	}
	token, err := d.start('"', "a string or a list of strings")
	if err != nil {
		return nil, err
	}
	return []string{token.String()}, nil
}

// object calls read for each field, which must read the value. A null is a field that is left out.
func (d decoder) object(read func(name string) error) error {
	_, err := d.start('{', "object")
	for fields := 0; err == nil && d.PeekKind() != '}'; fields++ {
		var token jsontext.Token
		if token, err = d.ReadToken(); err != nil {
			return err
		}
		switch name := token.String(); {
		case fields == maxSegments:
			err = errLongList
		case d.PeekKind() == 'n':
			err = d.SkipValue()
		default:
			err = read(name)
		}
	}
	if err == nil {
		_, err = d.ReadToken()
	}
	return err
}

var errLongList = problem.Errorf(problem.TooLarge, "the body has a list that is past the limit of %d items; %s", maxSegments, useUpload)

// list reads an array that is not empty.
func list[T any](d decoder, read func() (T, error)) ([]T, error) {
	items, err := optionalList(d, read)
	if err == nil && len(items) == 0 {
		return nil, d.mistake("expected a list of one or more items")
	}
	return items, err
}

func optionalList[T any](d decoder, read func() (T, error)) ([]T, error) {
	items := []T{}
	_, err := d.start('[', "array")
	for err == nil && d.PeekKind() != ']' {
		var item T
		if item, err = read(); err == nil && len(items) == maxSegments {
			err = errLongList
		}
		items = append(items, item)
	}
	if err == nil {
		_, err = d.ReadToken()
	}
	return items, err
}

// checkJSON refuses what encoding/json would accept in silence: it turns invalid
// UTF-8 and half a surrogate pair into U+FFFD, and keeps the last of two equal fields.
func checkJSON(body []byte) *refusal {
	wrong, ok := errors.AsType[*jsontext.SyntacticError](strictjson.Unmarshal(body, new(jsontext.Value)))
	switch {
	case !ok:
		return nil
	case jsontext.Value(body).IsValid(jsontext.AllowInvalidUTF8(true)):
		return refuse(http.StatusBadRequest, problem.BadEncoding,
			"the text at %.200q (byte %d of the body) is not Unicode: %v; send UTF-8, with each surrogate pair whole", wrong.JSONPointer, wrong.ByteOffset, wrong.Err)
	}
	return refuse(http.StatusBadRequest, problem.BadRequest,
		"the body is not valid JSON at byte %d: %v; send one JSON object in UTF-8, with each field once", wrong.ByteOffset, wrong.Err)
}
