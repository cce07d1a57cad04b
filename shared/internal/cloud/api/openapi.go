package api

import (
	"context"
	"reflect"

	"github.com/danielgtaylor/huma/v2"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/eval"
	"github.com/tula-eval/tula/shared/internal/settings"
)

// humaConfig leaves out what huma adds by default: a docs page, routes for the
// schemas, and $schema links in the bodies.
func humaConfig() huma.Config {
	schemas := huma.NewMapRegistry("#/components/schemas/", huma.DefaultSchemaNamer)
	// The JSON of each of these types differs from what huma would infer from it.
	schemas.RegisterTypeAlias(reflect.TypeFor[eval.Scores](), reflect.TypeFor[map[string]eval.Score]())
	schemas.RegisterTypeAlias(reflect.TypeFor[eval.Status](), reflect.TypeFor[status]())
	schemas.RegisterTypeAlias(reflect.TypeFor[settings.Limit](), reflect.TypeFor[limit]())
	schemas.RegisterTypeAlias(reflect.TypeFor[huma.ErrorModel](), reflect.TypeFor[refusal]())
	format := huma.DefaultJSONFormat
	return huma.Config{
		OpenAPI: &huma.OpenAPI{
			Info: &huma.Info{
				Title: "Tula", Version: eval.Version,
				Description: "Scores speech recognition, OCR, translation and transliteration against references.",
			},
			Components: &huma.Components{Schemas: schemas, SecuritySchemes: map[string]*huma.SecurityScheme{"sigv4": {
				Type: "apiKey", In: "header", Name: "Authorization",
				Description: "AWS Signature Version 4 for the service execute-api. `tula serve` asks for none.",
				Extensions:  map[string]any{"x-amazon-apigateway-authtype": "awsSigv4"},
			}}},
			Security: []map[string][]string{{"sigv4": {}}},
		},
		Formats:                      map[string]huma.Format{bucket.JSON: format, "application/problem+json": format},
		Transformers:                 []huma.Transformer{convertHumaError},
		RejectUnknownQueryParameters: true,
	}
}

// correctSchemas changes two of huma's defaults: no list is ever null, and a later
// release may add fields to a response. Only the score requests refuse unknown fields.
func correctSchemas(schemas huma.Registry) {
	var correct func(*huma.Schema)
	correct = func(s *huma.Schema) {
		if s.Type == huma.TypeArray {
			s.Nullable = false
		}
		if values, ok := s.AdditionalProperties.(*huma.Schema); ok {
			correct(values)
		}
		for _, property := range s.Properties {
			correct(property)
		}
	}
	for name, s := range schemas.Map() {
		correct(s)
		if t := schemas.TypeFromRef("#/components/schemas/" + name); t != reflect.TypeFor[scoreRequest]() && t != reflect.TypeFor[benchmarkRequest]() {
			s.AdditionalProperties = nil
		}
	}
}

// document is the type of the response that holds the OpenAPI document.
type document map[string]any

func (s *server) getOpenAPI(context.Context, *struct{}) (*answer[document], error) {
	return encode[document](s.api.OpenAPI())
}
