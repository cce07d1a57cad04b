package ulca

import (
	"encoding/json"
	"errors"
	"slices"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/metrics"
)

// The limits are the same as those of an input file.
const (
	MaxBytes      = 512 << 20
	maxCharacters = 500_000
)

// Every document of the answer repeats the process id, so these two bound the answer's size.
const (
	maxIDBytes  = 256
	maxDatasets = 1000
)

// Message is a request to ULCA's metrics service. Its other fields, such as modelId
// and userId, are ignored.
type Message struct {
	ProcessID string    `json:"benchmarkingProcessId"`
	Task      string    `json:"modelTaskType"`
	Language  string    `json:"targetLanguage,omitempty"`
	Datasets  []Dataset `json:"benchmarkDatasets"`
}

// Dataset asks for one metric on one corpus.
type Dataset struct {
	ID     string `json:"datasetId"`
	Metric string `json:"metric"`
	Corpus []Pair `json:"corpus"`
}

// Pair is one segment. Both fields should be strings, but any JSON is parsed, so
// that a bad pair fails only its own dataset.
type Pair struct {
	Reference  any `json:"tgt"`
	Prediction any `json:"mtgt"`
}

// Parse reads a message in UTF-8, or in UTF-16 with a byte order mark.
func Parse(data []byte) (*Message, error) {
	if len(data) > MaxBytes {
		return nil, problem.Errorf(problem.TooLarge, "the message is over the limit of 512 MiB; send each dataset in a message of its own")
	}
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil || !utf8.Valid(data) {
		return nil, problem.Errorf(problem.BadEncoding, "the message is not UTF-8; save it as UTF-8")
	}
	var m Message
	if err := json.Unmarshal(data, &m); err != nil {
		return nil, explainJSON(err)
	}
	switch {
	case m.ProcessID == "":
		return nil, missingField("benchmarkingProcessId")
	case m.Task == "":
		return nil, missingField("modelTaskType")
	case m.Datasets == nil:
		return nil, missingField("benchmarkDatasets")
	case slices.ContainsFunc(m.Datasets, func(d Dataset) bool { return d.ID == "" }):
		return nil, missingField("datasetId in one of its benchmarkDatasets")
	case len(m.ProcessID) > maxIDBytes:
		return nil, problem.Errorf(problem.TooLarge, "the message's benchmarkingProcessId is over the limit of %d bytes; give a shorter one", maxIDBytes)
	case len(m.Datasets) > maxDatasets:
		return nil, problem.Errorf(problem.TooLarge, "the message has more than %d datasets; send them in several messages", maxDatasets)
	}
	return &m, nil
}

const sendTheRequest = "send one JSON object, as ULCA's metrics service receives it"

func missingField(name string) error {
	return problem.Errorf(problem.BadFormat, "the message has no %s; %s", name, sendTheRequest)
}

func explainJSON(err error) error {
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		what := "the message"
		if wrong.Field != "" {
			what += "'s " + wrong.Field
		}
		return problem.Errorf(problem.BadFormat, "%s cannot be a JSON %s; %s", what, wrong.Value, sendTheRequest)
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return problem.Errorf(problem.BadFormat, "the message is not valid JSON at byte %d: %v; %s", syntax.Offset, err, sendTheRequest)
	}
	return problem.Errorf(problem.BadFormat, "the message is not valid JSON: %v; %s", err, sendTheRequest)
}

// segments checks the corpus and converts it. With ranked, each mtgt must be a list
// of candidates instead of one text.
func (d Dataset) segments(ranked bool) ([]metrics.Segment, error) {
	if len(d.Corpus) == 0 {
		return nil, problem.Errorf(problem.NoReferences, "the corpus is empty; give it a tgt and an mtgt for each segment")
	}
	segments := make([]metrics.Segment, len(d.Corpus))
	for i, pair := range d.Corpus {
		candidates := []any{pair.Prediction}
		if ranked {
			var isList bool
			if candidates, isList = pair.Prediction.([]any); !isList {
				return nil, problem.Errorf(problem.BadFormat,
					"%s needs the five best candidates, but pair %d of the corpus has no list of them; make each mtgt a list, with the best first", d.Metric, i+1)
			}
		}
		var err error
		if segments[i].References, err = texts([]any{pair.Reference}, "tgt", i+1); err != nil {
			return nil, err
		}
		if segments[i].Predictions, err = texts(candidates, "mtgt", i+1); err != nil {
			return nil, err
		}
	}
	return segments, nil
}

func texts(values []any, field string, pair int) ([]string, error) {
	all := make([]string, len(values))
	for i, value := range values {
		text, ok := value.(string)
		switch {
		case !ok:
			return nil, problem.Errorf(problem.BadFormat, `the %s of pair %d of the corpus is missing or is not a string; write "" for an empty text`, field, pair)
		case utf8.RuneCountInString(text) > maxCharacters:
			return nil, problem.Errorf(problem.TooLarge, "the %s of pair %d of the corpus is over the limit of 500,000 characters; split it into shorter segments", field, pair)
		}
		all[i] = text
	}
	return all, nil
}
