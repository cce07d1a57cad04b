package metrics

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// The options that every metric takes. They come last in a signature.
const (
	// langOption overrides the caller's language.
	langOption = "lang"
	// refsOption is the most references that a segment has, if that is more than one.
	refsOption = "refs"
	// rulesOption is the revision of Tula's own rules, if the metric uses one of them.
	rulesOption = "rules"
)

// noLanguage is how a signature says that no language was given.
const noLanguage = "und"

// ruleVersions holds, for each revision of Tula's own rules from 1, the first version
// of Tula that has it. Add one whenever a release changes what an option in ownRules
// does to any text.
var ruleVersions = []string{"0.2.0", "0.3.0"}

// ownRules lists the options that no other tool or standard defines.
var ownRules = []string{"norm=clean", "tags=drop", "tags=all", "spelling=fold", "numbers=digits", "compounds=merge"}

func (d definition) signature(s *settings) string {
	parts := []string{d.name}
	add := func(name, value string, wanted bool) {
		if wanted && value != "" {
			parts = append(parts, name+"="+value)
		}
	}
	for _, o := range d.options {
		add(o.name, s.values[o.name], !o.quiet || s.values[o.name] != o.values[0])
	}
	usesOwnRules := slices.ContainsFunc(parts, func(part string) bool { return slices.Contains(ownRules, part) })
	add(equivalentsOption, s.values[equivalentsOption], true)
	add(langOption, cmp.Or(s.language.String(), noLanguage), s.usesLanguage)
	add(refsOption, s.values[refsOption], s.values[refsOption] != "1")
	add(rulesOption, strconv.Itoa(len(ruleVersions)), usesOwnRules)
	return strings.Join(parts, ":")
}

// checkSigned checks the options by which a signature states how it was scored.
func checkSigned(values map[string]string) error {
	for _, name := range []string{refsOption, rulesOption} {
		if n, _ := strconv.Atoi(values[name]); values[name] != "" && (n < 1 || strconv.Itoa(n) != values[name]) {
			return badSettings("%q is not a value of the option %s; use a whole number from 1 up, or leave the option out", values[name], name)
		}
	}
	revision, _ := strconv.Atoi(values[rulesOption])
	current := len(ruleVersions)
	if revision == 0 || revision == current {
		return nil
	}
	version := "a later version of Tula"
	if revision < current {
		version = "Tula " + ruleVersions[revision-1]
	}
	return badSettings("rules=%d names a revision of the text rules that %s has, and this version has revision %d; "+
		"use that version to get the same score, or leave rules= out to score by today's rules", revision, version, current)
}

// withReferences returns the metric with the number of references in its signature.
func (m *Metric) withReferences(n int) (*Metric, error) {
	count, stated := strconv.Itoa(n), m.settings.values[refsOption]
	if stated != "" && stated != count {
		return nil, badSettings("%s has refs=%s, but the most references that a segment has is %d; give the same references, or leave refs= out", m.Name(), stated, n)
	}
	if stated != "" || n == 1 {
		return m, nil
	}
	counted, s := *m, *m.settings
	s.values = maps.Clone(s.values)
	s.values[refsOption] = count
	counted.settings, counted.signature = &s, m.definition.signature(&s)
	return &counted, nil
}
