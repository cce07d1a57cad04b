package api

import (
	"github.com/danielgtaylor/huma/v2"

	"github.com/tula-eval/tula/shared/internal/eval"
	"github.com/tula-eval/tula/shared/internal/settings"
	"github.com/tula-eval/tula/shared/internal/task"
)

// This file describes the types whose JSON huma cannot infer.

// scoreRequest describes the body of POST /v1/score. [parseRequest] reads it.
type scoreRequest struct {
	Task       taskName `json:"task"`
	References sideForm `json:"references" doc:"For each segment, the reference or a list of references; or the files of a benchmark's folder, by name"`
	Sources    []string `json:"sources,omitempty" doc:"For each segment, the text that the system was given"`
}

func (scoreRequest) TransformSchema(r huma.Registry, s *huma.Schema) *huma.Schema {
	return benchmarkRequest{}.TransformSchema(r, s)
}

// benchmarkRequest describes the body that is scored against stored references.
type benchmarkRequest struct {
	Task taskName `json:"task,omitempty" doc:"If given, the same as in the path"`
}

// TransformSchema adds the predictions and the table of settings.
func (benchmarkRequest) TransformSchema(r huma.Registry, s *huma.Schema) *huma.Schema {
	for _, row := range settings.All() {
		if inRequest(row) {
			s.Properties[row.Key] = settingSchema(row)
			s.Properties[row.Key].Description = row.Help
		}
	}
	s.Properties["parts"] = &huma.Schema{
		OneOf:       []*huma.Schema{listOf(textSchema()), textSchema()},
		Description: "For each segment, the name of its part; or the field whose values divide a file into parts",
	}
	s.Properties["predictions"] = sideForm{}.Schema(r)
	s.Properties["predictions"].Description = "For each segment, the prediction or a list of candidates, best first; or one system's files, by name"
	s.Required = append(s.Required, "predictions")
	return s
}

func settingSchema(row settings.Setting) *huma.Schema {
	if row.Is(settings.File) {
		return listOf(textsSchema())
	}
	switch row.In(new(settings.Settings)).(type) {
	case *[]string:
		return listOf(enum(row.Choices...))
	case *map[string][]string:
		return &huma.Schema{Type: huma.TypeObject, AdditionalProperties: listOf(textSchema())}
	}
	return enum(row.Choices...)
}

type sideForm struct{}

func (sideForm) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{OneOf: []*huma.Schema{listOf(textsSchema()), {Type: huma.TypeObject, AdditionalProperties: textSchema()}}}
}

func textSchema() *huma.Schema { return &huma.Schema{Type: huma.TypeString} }

func textsSchema() *huma.Schema {
	return &huma.Schema{OneOf: []*huma.Schema{textSchema(), listOf(textSchema())}}
}

func listOf(item *huma.Schema) *huma.Schema { return &huma.Schema{Type: huma.TypeArray, Items: item} }

type limit settings.Limit

func (limit) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{OneOf: []*huma.Schema{{Type: huma.TypeInteger}, enum(settings.Unlimited.String())}}
}

type status eval.Status

func (status) Schema(huma.Registry) *huma.Schema {
	return enum(eval.Complete, eval.Running, eval.Failed, eval.Waiting)
}

type taskName string

func (taskName) Schema(huma.Registry) *huma.Schema { return enum(task.All()...) }

// enum describes a string that is one of the values. With no values it may be any string.
func enum[T ~string](values ...T) *huma.Schema {
	s := textSchema()
	for _, value := range values {
		s.Enum = append(s.Enum, string(value))
	}
	return s
}
