package metrics

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tula-eval/tula/shared/internal/lang/text"
	"github.com/tula-eval/tula/shared/internal/problem"
)

// settings holds a spec's options, with the defaults filled in.
type settings struct {
	values   map[string]string
	language text.Language
	// usesLanguage puts lang= into the signature. A build sets it when the values
	// alone, once resolved, do not fix the score.
	usesLanguage bool
	// equivalents is nil until [Metric.WithEquivalents] supplies them.
	equivalents *Equivalents
}

// New returns the metric that a spec names: a name, then any options, as in
// "chrf:words=2:tok=auto". The error for a bad spec lists what is valid.
//
// The language is that of the references, as "hi", "hin", "hi-IN" or "hin_Deva".
// It decides what tok=auto means. It may be empty, but New sees no text and so
// cannot infer one: tok=auto is then 13a.
func New(spec, language string) (*Metric, error) {
	name, options, hasOptions := strings.Cut(strings.TrimSpace(spec), ":")
	d, values, err := findDefinition(name)
	if err != nil {
		return nil, err
	}
	if hasOptions {
		if err := d.readOptions(values, options); err != nil {
			return nil, err
		}
	}
	if err := checkSigned(values); err != nil {
		return nil, err
	}
	s := &settings{values: values}
	if language = cmp.Or(values[langOption], language); language != noLanguage {
		if s.language, err = text.ParseLanguage(language); err != nil {
			return nil, err
		}
	}
	for _, o := range d.options {
		if values[o.name] == "" && len(o.values) > 0 {
			values[o.name] = o.values[0]
		}
	}
	return d.newMetric(s)
}

func (d definition) newMetric(s *settings) (*Metric, error) {
	built, err := d.build(s)
	if err != nil {
		return nil, err
	}
	return &Metric{definition: d, settings: s, signature: d.signature(s), formula: built}, nil
}

// findDefinition also returns the options that a shorthand sets.
func findDefinition(name string) (definition, map[string]string, error) {
	var names []string
	for _, d := range definitions() {
		if strings.EqualFold(name, d.name) {
			return d, map[string]string{}, nil
		}
		names = append(names, d.name)
		for _, short := range d.shorthands {
			if strings.EqualFold(name, short.name) {
				return d, map[string]string{short.option: short.value}, nil
			}
			names = append(names, short.name)
		}
	}
	return definition{}, nil, badSettings("%q is not a metric; use one of %s", name, strings.Join(names, ", "))
}

func (d definition) readOptions(values map[string]string, options string) error {
	known := append(slices.Clone(d.options), option{name: langOption, free: "language"},
		option{name: refsOption, free: "number"}, option{name: rulesOption, free: "revision"})
	if d.takesEquivalents {
		known = append(known, option{name: equivalentsOption, free: "digest"})
	}
	for item := range strings.SplitSeq(options, ":") {
		name, value, _ := strings.Cut(item, "=")
		at := slices.IndexFunc(known, func(o option) bool { return o.name == name })
		if at < 0 {
			return badSettings("%s has no option %q; it takes %s", d.name, name, usage(known...))
		}
		if o := known[at]; value == "" || o.free == "" && !slices.Contains(o.values, value) {
			return badSettings("%q is not a value of %s's option %s; use %s", value, d.name, name, usage(o))
		}
		if earlier, set := values[name]; set && earlier != value {
			return badSettings("%s's option %s is set to both %q and %q; keep one", d.name, name, earlier, value)
		}
		values[name] = value
	}
	return nil
}

// usage writes options as "case=mixed|lower, k=<number>".
func usage(options ...option) string {
	parts := make([]string, len(options))
	for i, o := range options {
		parts[i] = o.name + "=" + strings.Join(o.values, "|")
		if o.free != "" {
			parts[i] = o.name + "=<" + o.free + ">"
		}
	}
	return strings.Join(parts, ", ")
}

func badSettings(format string, args ...any) error {
	return problem.Errorf(problem.BadSettings, format, args...)
}
