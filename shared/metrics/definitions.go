package metrics

import (
	"slices"

	"github.com/tula-eval/tula/shared/internal/lang/text"
)

// definitions lists every metric, in the order in which users see them.
func definitions() []definition {
	return slices.Concat([]definition{
		werDefinition(),
		cerDefinition(),
		merDefinition(),
		wilDefinition(),
		wipDefinition(),
		serDefinition(),
		oiwerDefinition(),
		nedDefinition(),
		bowDefinition(),
		tedsDefinition(),
		bwerDefinition(),
		uwerDefinition(),
		cpwerDefinition(),
		tcpwerDefinition(),
		wderDefinition(),
		derDefinition(),
		jerDefinition(),
		bleuDefinition(),
		chrfDefinition(),
		terDefinition(),
		gleuDefinition(),
		ribesDefinition(),
		meteorDefinition(),
		rougeNDefinition(1),
		rougeNDefinition(2),
		rougeLDefinition(),
	}, modelDefinitions(), []definition{
		accuracyDefinition(),
		mrrDefinition(),
		mapDefinition(),
		fscoreDefinition(),
	})
}

// definition is a metric before its options are chosen.
type definition struct {
	name          string
	summary       string
	lowerIsBetter bool
	options       []option
	shorthands    []shorthand
	// needs is what the metric reads. It may be left out if that is only words.
	needs needs
	// takesEquivalents is true for the error rates; see [Metric.WithEquivalents].
	takesEquivalents bool
	// build makes the formula. It writes whatever it resolves, such as an auto,
	// back into the settings, because the signature is made from them afterwards.
	build func(s *settings) (formula, error)
}

// option is one setting of a metric.
type option struct {
	name string
	// values holds the valid values, the default first. A free option may have
	// none: its value is then "", and left out of the signature, until it is set.
	values []string
	// free, if not empty, says in a word or two what the option takes. Any value
	// then gets as far as build, which must check it.
	free string
	// quiet leaves the option out of the signature while it has its default. An
	// option that is added to a released metric must be quiet, so that published
	// signatures stay the same.
	quiet bool
}

// shorthand is another name for a metric with one option set.
type shorthand struct{ name, option, value string }

// formula is a metric's arithmetic. Only width and value are always needed.
type formula struct {
	// width is the number of columns that the functions below see.
	width int
	// rules says how measure wants the texts. With the zero value it gets a nil
	// pair, and reads the worker's segment.
	rules textRules
	// readsWords is true if measure cuts texts into words that it does not get in its pair.
	readsWords bool
	// check, if not nil, refuses a segment that measure cannot take.
	check func(*Segment) error
	// limit, if not 0, is the most units that any text of a segment may have. A
	// longer one never reaches measure, and makes the score undefined. A metric
	// without a pair counts for itself, and sets the worker's pastLimit.
	limit int
	// limitUnit and limitCure word the warning, if the limit is not on tokens.
	limitUnit, limitCure string
	// measure fills a row of zeros. It is nil for a metric that needs a model.
	measure func(w *worker, p *pair, row []int64)
	// value must not allocate, and returns NaN if the score is undefined.
	value    func(sum []int64) float64
	details  func(sum []int64) map[string]any
	warnings func(rows Rows) []Warning
	// undefined says why value may be NaN. If it is empty, warnings must.
	undefined string
	// segmentValue, if not nil, takes the place of value for a single segment.
	segmentValue func(row []int64) float64
	// align returns the alignment of the worker's segment. Only error rates have it.
	align func(w *worker) (Alignment, bool)
	// speakers returns the speakers of the worker's segment, as the metric matches them.
	speakers func(w *worker) []SpeakerPair
	// keywords is set for bwer.
	keywords *keywordRate
	// neural is set for a metric that needs a model.
	neural *modelFormula
}

// choice makes an option from all its values and its default.
func choice(name, first string, values []string) option {
	rest := slices.DeleteFunc(slices.Clone(values), func(v string) bool { return v == first })
	return option{name: name, values: append([]string{first}, rest...)}
}

// extra makes a quiet option. Its default comes first.
func extra(name string, values ...string) option {
	return option{name: name, values: values, quiet: true}
}

func normOption() option { return choice("norm", "none", text.Norms()) }

func tokOption(first string) option { return choice("tok", first, text.Toks()) }

func caseOption(first string) option { return choice("case", first, []string{"mixed", "lower"}) }
