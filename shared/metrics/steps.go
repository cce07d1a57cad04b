package metrics

import (
	"maps"
	"strings"
)

// StepFrom reports whether m is the error rate before with one more option that
// forgives something, as each metric of the recipe "lenient" is to the one before
// it. It returns that option, such as "norm=clean" or "spelling=fold".
func (m *Metric) StepFrom(before *Metric) (option string, ok bool) {
	if m.align == nil || m.Name() != before.Name() {
		return "", false
	}
	if m.settings.usesLanguage && before.settings.usesLanguage && m.settings.language != before.settings.language {
		return "", false
	}
	added, had := m.signedOptions(), before.signedOptions()
	for _, name := range []string{"norm", "tags", "spelling", "numbers", "compounds"} {
		if value := added[name]; value != "" && value != had[name] && (had[name] == "" || had[name] == "none") {
			had[name] = value
			return name + "=" + value, maps.Equal(added, had)
		}
	}
	return "", false
}

// signedOptions returns the options in the signature, but not the language.
func (m *Metric) signedOptions() map[string]string {
	options := map[string]string{}
	for item := range strings.SplitSeq(m.signature, ":") {
		if name, value, ok := strings.Cut(item, "="); ok && name != langOption && name != rulesOption {
			options[name] = value
		}
	}
	return options
}
