package api

import (
	"encoding/json"
	"io"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/tula-eval/tula/shared/internal/eval"
	"github.com/tula-eval/tula/shared/internal/input"
	"github.com/tula-eval/tula/shared/internal/input/benchmark"
	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/internal/settings"
	"github.com/tula-eval/tula/shared/metrics"
)

// Scoring is what the bodies of both score routes hold. It is exported only
// because huma ignores an embedded type that is not.
type Scoring struct {
	Predictions []texts             `json:"predictions" minItems:"1" doc:"For each segment, the prediction, or a list of candidates with the best first"`
	Parts       []string            `json:"parts,omitempty" doc:"For each segment, the name of its part"`
	Averages    map[string][]string `json:"averages,omitempty" maxProperties:"32" doc:"Named means, each over the parts that match one of its patterns"`
	Language    string              `json:"language,omitempty" maxLength:"64" example:"hi" doc:"The language of the references"`
	Metrics     []string            `json:"metrics,omitempty" maxItems:"32" maxLength:"512" example:"chrf" doc:"Specs. Alone they replace the default recipe; with a recipe they follow it"`
	Recipe      string              `json:"recipe,omitempty" maxLength:"64" example:"default" doc:"A named list of specs"`
	Equivalents [][]string          `json:"equivalents,omitempty" doc:"Lists of words or phrases that the error rates count as the same"`
}

type scoreRequest struct {
	Task       taskName `json:"task"`
	References []texts  `json:"references" minItems:"1" doc:"For each segment, the reference, or a list of references"`
	Sources    []string `json:"sources,omitempty" doc:"For each segment, the text that the system was given"`
	Scoring
}

type benchmarkRequest struct {
	Task taskName `json:"task,omitempty" doc:"If given, the same as in the path"`
	Scoring
}

// texts is a string or a list of strings in JSON.
type texts []string

func (texts) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{OneOf: []*huma.Schema{
		{Type: huma.TypeString},
		{Type: huma.TypeArray, Items: &huma.Schema{Type: huma.TypeString}, MinItems: new(1)},
	}}
}

func (t *texts) UnmarshalJSON(data []byte) error {
	if data[0] == '[' {
		return json.Unmarshal(data, (*[]string)(t))
	}
	*t = texts{""}
	return json.Unmarshal(data, &(*t)[0])
}

// pairs checks that the request's lists are equally long, and pairs their items.
func (r scoreRequest) pairs() (benchmark.Pairs, error) {
	if len(r.References) != len(r.Predictions) {
		return benchmark.Pairs{}, problem.Errorf(problem.SegmentMismatch,
			"references has %d and predictions has %d; give one item in each for every segment, with a segment's several references as a list in its place",
			len(r.References), len(r.Predictions))
	}
	if err := r.checkLength("sources", r.Sources); err != nil {
		return benchmark.Pairs{}, err
	}
	segments := make([]metrics.Segment, len(r.Predictions))
	for i := range segments {
		segments[i] = metrics.Segment{References: r.References[i], Predictions: r.Predictions[i]}
		if r.Sources != nil {
			segments[i].Source = r.Sources[i]
		}
	}
	return benchmark.Pairs{Segments: segments, Parts: r.Parts}, nil
}

// byPart returns each part's predictions in the order of the request. Without
// parts, all of them are under the name "".
func (r Scoring) byPart() map[string][][]string {
	lists := map[string][][]string{}
	for i, candidates := range r.Predictions {
		part := ""
		if r.Parts != nil {
			part = r.Parts[i]
		}
		lists[part] = append(lists[part], candidates)
	}
	return lists
}

// checkLength refuses an optional list that does not have one item for each prediction.
func (r Scoring) checkLength(name string, list []string) error {
	if list != nil && len(list) != len(r.Predictions) {
		return problem.Errorf(problem.SegmentMismatch,
			"%s has %d and predictions has %d; give one item in each for every segment, or leave %[1]s out", name, len(list), len(r.Predictions))
	}
	return nil
}

// check refuses what can be refused before any references are read.
func (r Scoring) check(task string) error {
	if err := r.checkLength("parts", r.Parts); err != nil {
		return err
	}
	for i, name := range r.Parts {
		if name == "" || len(name) > maxPartNameBytes {
			return problem.Errorf(problem.BadSettings, "parts[%d] is empty or over %d bytes; give each segment a short name, such as en-ta", i, maxPartNameBytes)
		}
	}
	for i, same := range r.Equivalents {
		if len(same) < 2 || strings.ContainsAny(strings.Join(same, ""), "\t\r\n") {
			return problem.Errorf(problem.BadSettings, "equivalents[%d] must list two or more words or phrases, with no tab or line break in them", i)
		}
	}
	if _, err := eval.Check(task, r.overrides().Settings); err != nil {
		return err
	}
	for _, spec := range r.Metrics {
		// A spec may need the references' language, so its errors are left to eval.
		if m, err := metrics.New(spec, r.Language); err == nil {
			if _, needsModel := m.Model(); needsModel {
				return problem.Errorf(problem.BadSettings, "%s", noModel)
			}
		}
	}
	return nil
}

// overrides is what the request puts in place of a benchmark's settings.
func (r Scoring) overrides() benchmark.Overrides {
	over := benchmark.Overrides{Settings: settings.Settings{Language: r.Language, Recipe: r.Recipe, Metrics: r.Metrics, Averages: r.Averages}}
	if len(r.Equivalents) > 0 {
		var lines strings.Builder
		for _, same := range r.Equivalents {
			lines.WriteString(strings.Join(same, "\t") + "\n")
		}
		over.Equivalents = fileOf("equivalents", lines.String())
	}
	return over
}

// fileOf presents text from a request as a file.
func fileOf(name, text string) *input.File {
	return &input.File{Name: name, Size: int64(len(text)), Open: func() (io.ReadCloser, error) {
		return io.NopCloser(strings.NewReader(text)), nil
	}}
}
