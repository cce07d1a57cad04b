package api

import (
	"fmt"
	"io/fs"
	"net/http"
	"slices"
	"strings"

	"github.com/tula-eval/tula/shared/internal/cloud/service"
	"github.com/tula-eval/tula/shared/internal/eval"
	"github.com/tula-eval/tula/shared/internal/input"
	"github.com/tula-eval/tula/shared/internal/input/benchmark"
	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/internal/settings"
	"github.com/tula-eval/tula/shared/internal/task"
	"github.com/tula-eval/tula/shared/metrics"
)

// request is the body of both score routes. [scoreRequest] describes it.
type request struct {
	task                    string
	references, predictions side
	sources, parts          []string
	settings                settings.Settings
	resources               map[string]input.File // the side files, by their settings' keys
}

// side is the references or the predictions, in one of their two forms.
type side struct {
	segments [][]string
	files    []input.File
}

func (s side) isGiven() bool { return s.segments != nil || s.files != nil }

// parseRequest reads a body. It may have references and sources only if they are not stored.
func parseRequest(body []byte, stored bool) (*request, error) {
	r, d := &request{resources: map[string]input.File{}}, newDecoder(body)
	err := d.object(func(name string) (err error) {
		switch row, isSetting := settings.Lookup(name); {
		case name == "task":
			if r.task, err = d.text(); err == nil && task.Check(r.task) != nil {
				err = d.mistake("expected one of " + strings.Join(task.All(), ", "))
			}
		case name == "predictions":
			r.predictions, err = d.side()
		case name == "references" && !stored:
			r.references, err = d.side()
		case name == "sources" && !stored:
			r.sources, err = optionalList(d, d.text)
		case name == "parts" && d.PeekKind() != '"': // a string is the setting, which names a field
			r.parts, err = optionalList(d, d.text)
		case !isSetting || !inRequest(row):
			err = d.mistake("unexpected property")
		case row.Is(settings.File):
			err = r.readResource(d, name)
		default:
			err = r.readSetting(d, row)
		}
		return err
	})
	switch {
	case err != nil:
		return nil, err
	case !stored && r.task == "":
		return nil, missing("task")
	case !r.predictions.isGiven():
		return nil, missing("predictions")
	case !stored && !r.references.isGiven():
		return nil, missing("references")
	}
	return r, nil
}

// inRequest reports whether a request may have a setting. One that has no flag is a
// rule of a competition, or chooses among a folder's files.
func inRequest(row settings.Setting) bool { return row.Flag != "" }

func missing(field string) error {
	return refuseFaults(http.StatusUnprocessableEntity, "body: expected required property "+field)
}

func (d decoder) side() (s side, err error) {
	if d.PeekKind() != '{' {
		s.segments, err = list(d, d.texts)
		return s, err
	}
	err = d.object(func(name string) error {
		text, err := d.text()
		if err == nil && (!fs.ValidPath(name) || name == "." || len(name) > maxNameBytes) {
			err = d.mistake("expected a short name of a file, such as ref.rttm or ta/ref.txt")
		}
		s.files = append(s.files, service.File{Name: name, Data: []byte(text)}.Input())
		return err
	})
	slices.SortFunc(s.files, func(a, b input.File) int { return strings.Compare(a.Name, b.Name) })
	return s, err
}

func (r *request) readSetting(d decoder, row settings.Setting) error {
	start := d.InputOffset()
	var err error
	switch value := row.In(&r.settings).(type) {
	case *string:
		*value, err = d.text()
	case *[]string:
		*value, err = optionalList(d, d.text)
	case *map[string][]string:
		*value = map[string][]string{}
		err = d.object(func(name string) (err error) {
			(*value)[name], err = optionalList(d, d.text)
			return err
		})
	default:
		err = d.mistake("unexpected property")
	}
	if err != nil {
		return err
	}
	if d.InputOffset()-start > maxSettingBytes {
		return d.mistake("expected a shorter value")
	}
	if max(len(r.settings.Metrics), len(r.settings.Averages), len(r.settings.By)) > maxSpecs {
		return d.mistake(fmt.Sprintf("expected at most %d items", maxSpecs))
	}
	return r.settings.Check()
}

// readResource reads a side file, which is given as its lines. A line may be a list of its cells.
func (r *request) readResource(d decoder, key string) error {
	lines, err := optionalList(d, d.texts)
	if err != nil || len(lines) == 0 {
		return err
	}
	var text strings.Builder
	for i, cells := range lines {
		if strings.ContainsAny(strings.Join(cells, ""), "\t\r\n") {
			return problem.Errorf(problem.BadSettings, "%s[%d] has a tab or a line break; give each line as an item, and its cells as a list", key, i)
		}
		if key == "equivalents" && len(cells) < 2 {
			return problem.Errorf(problem.BadSettings, "equivalents[%d] must list two or more words or phrases", i)
		}
		text.WriteString(strings.Join(cells, "\t") + "\n")
	}
	name := key
	if key == "fields" {
		name += ".tsv" // its name gives its format
	}
	r.resources[key] = service.File{Name: name, Data: []byte(text.String())}.Input()
	return nil
}

// overrides is what the request puts in place of a benchmark's settings.
func (r *request) overrides() benchmark.Overrides {
	return benchmark.Overrides{Settings: r.settings, Resources: r.resources}
}

// check refuses what can be refused before any references are read.
func (r *request) check() error {
	if r.references.segments != nil && r.predictions.files != nil {
		return problem.Errorf(problem.BadRequest, "the references are a list and the predictions are files; give the references as files too")
	}
	if r.parts != nil && r.predictions.files != nil || r.sources != nil && r.references.files != nil {
		return problem.Errorf(problem.BadRequest, "the lists parts and sources do not go with files; name each file for its part, and give the sources as src.txt among the references")
	}
	for name, items := range map[string][]string{"parts": r.parts, "sources": r.sources} {
		if items != nil && len(items) != len(r.predictions.segments) {
			return problem.Errorf(problem.SegmentMismatch,
				"%s has %d and predictions has %d; give one item in each for every segment, or leave %[1]s out", name, len(items), len(r.predictions.segments))
		}
	}
	if i := slices.IndexFunc(r.parts, func(name string) bool { return name == "" || len(name) > maxNameBytes }); i >= 0 {
		return problem.Errorf(problem.BadSettings, "parts[%d] is empty or over %d bytes; give each segment a short name, such as en-ta", i, maxNameBytes)
	}
	if _, err := eval.Check(r.task, r.settings); err != nil {
		return err
	}
	for _, spec := range append(slices.Clone(r.settings.Metrics), r.settings.Primary) {
		// A spec may need the references' language, so its errors are left to eval.
		if m, err := metrics.New(spec, r.settings.Language); err == nil {
			if _, needsModel := m.Model(); needsModel {
				return problem.Errorf(problem.BadSettings, "%s", noModel)
			}
		}
	}
	return nil
}

// pairs pairs the items of a request's lists.
func (r *request) pairs() (benchmark.Pairs, error) {
	references, predictions := r.references.segments, r.predictions.segments
	if len(references) != len(predictions) {
		return benchmark.Pairs{}, problem.Errorf(problem.SegmentMismatch,
			"references has %d and predictions has %d; give one item in each for every segment, with a segment's several references as a list in its place",
			len(references), len(predictions))
	}
	segments := make([]metrics.Segment, len(predictions))
	for i := range segments {
		segments[i] = metrics.Segment{References: references[i], Predictions: predictions[i]}
		if r.sources != nil {
			segments[i].Source = r.sources[i]
		}
	}
	return benchmark.Pairs{Segments: segments, Parts: r.parts}, nil
}

// byPart returns each part's predictions in the order of the request. Without
// parts, all of them are under the name "".
func (r *request) byPart() map[string][][]string {
	lists := map[string][][]string{}
	for i, candidates := range r.predictions.segments {
		part := ""
		if r.parts != nil {
			part = r.parts[i]
		}
		lists[part] = append(lists[part], candidates)
	}
	return lists
}
