package site

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/tula-eval/tula/shared/internal/cloud/service"
	"github.com/tula-eval/tula/shared/internal/input"
	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/internal/render"
	"github.com/tula-eval/tula/shared/internal/settings"
)

func (s *site) settingsPage(r request) error {
	c, err := s.existing(r)
	if err != nil {
		return err
	}
	return r.panel(http.StatusOK, settingsPanel(c))
}

// settingsPanel has a field for each setting. If the stored file cannot be read, the form
// holds its text instead, so that none of its rules is lost.
func settingsPanel(c contents) render.Panel {
	p, fields := render.Panel{Title: "Settings"}, settingsFields(c.values)
	if cause := problem.As(c.unreadable); cause != nil {
		p.Message = "The stored settings cannot be read: " + advice(cause) + "."
		fields = []render.Field{{Type: "textarea", Label: c.settings.Name, Name: "text", Values: []string{string(c.settings.Data)}}}
	}
	p.Forms = []render.Form{{
		ID: "settings", Action: settingsURL(c.Benchmark), Button: "Save", Fields: append(fields, hidden("was", versionOf(c.settings))),
		About: "An empty field keeps its default. If anything but a rule changes, " + count(len(c.systems), "system") + " will be scored again.",
	}}
	return p
}

func versionOf(file service.File) string { return fmt.Sprintf("%x", sha256.Sum256(file.Data)) }

func settingsFields(stored settings.Settings) (fields []render.Field) {
	for _, group := range []struct {
		trait settings.Trait
		title string
	}{{settings.Rule, "Rules for teams"}, {settings.Scoring, "Scoring"}, {settings.Reading, "Reading the files"}} {
		fields = append(fields, render.Field{Type: "heading", Label: group.title})
		for _, row := range settings.All() {
			if row.Is(group.trait) {
				fields = append(fields, fieldOf(row, stored))
			}
		}
	}
	return fields
}

// fieldOf shows a setting as [valueOf] reads it back.
func fieldOf(row settings.Setting, s settings.Settings) render.Field {
	f := render.Field{Type: "text", Label: row.Key, Name: row.Key, Help: strings.ToUpper(row.Help[:1]) + row.Help[1:] + ".", Choices: choicesOf(row.Choices)}
	switch value := row.In(&s).(type) {
	case *string:
		if f.Values = []string{*value}; f.Choices != nil {
			f.Type, f.Choices = "select", append([]render.Choice{{Label: "(default)"}}, f.Choices...)
		} else if row.Is(settings.Time) {
			f.Help += " For example: 2030-01-31T23:59:59+05:30."
		}
	case *settings.Limit:
		if *value != 0 {
			f.Values = []string{value.String()}
		}
	case *bool:
		f.Type, f.Values, f.Choices, f.Help = "checkbox", []string{strconv.FormatBool(*value)}, []render.Choice{{Label: f.Help, Value: "true"}}, ""
	case *[]string:
		if f.Type, f.Values = "checkbox", *value; f.Choices == nil {
			f.Type, f.Values, f.Help = "textarea", []string{strings.Join(*value, "\n")}, f.Help+" Write one on each line."
		}
	case *map[string][]string:
		var lines []string
		for _, name := range slices.Sorted(maps.Keys(*value)) {
			for _, item := range (*value)[name] {
				lines = append(lines, name+"="+item)
			}
		}
		f.Type, f.Values, f.Help = "textarea", []string{strings.Join(lines, "\n")}, f.Help+" Write one "+row.Argument+" on each line."
	}
	return f
}

// valueOf turns what a form sent for a setting into its JSON value. It is nil for an empty field.
func valueOf(row settings.Setting, sent []string) any {
	var lines []string
	for line := range strings.Lines(strings.Join(sent, "\n")) {
		if line = strings.TrimSpace(line); line != "" {
			lines = append(lines, line)
		}
	}
	if lines == nil {
		return nil
	}
	switch row.In(new(settings.Settings)).(type) {
	case *bool:
		return true
	case *[]string:
		return lines
	case *map[string][]string:
		lists := map[string][]string{}
		for _, line := range lines {
			name, item, _ := strings.Cut(line, "=")
			lists[name] = append(lists[name], item)
		}
		return lists
	case *settings.Limit:
		if n, err := strconv.Atoi(lines[0]); err == nil {
			return n
		}
	}
	if row.Key == "extract" { // a space at the end of a pattern is part of it
		return sent[0]
	}
	return lines[0]
}

// settingsText returns the benchmark.json that a form describes.
func settingsText(r request) ([]byte, error) {
	if r.PostForm.Has("text") {
		return []byte(r.PostForm.Get("text")), nil
	}
	var s settings.Settings
	for _, row := range settings.All() {
		value, err := json.Marshal(valueOf(row, r.PostForm[row.Key]))
		if err == nil {
			err = s.Set(row.Key, value)
		}
		if err != nil {
			return nil, err
		}
	}
	text, err := json.MarshalIndent(s, "", "  ")
	return append(text, '\n'), err
}

func (s *site) saveSettings(r request) error {
	c, err := s.existing(r)
	if err != nil {
		return err
	}
	p, stored := settingsPanel(c), c.settings
	text, err := settingsText(r)
	switch {
	case err != nil || bytes.Equal(text, stored.Data):
	case r.FormValue("was") != versionOf(stored):
		p.Message = "Nothing was changed, because the settings had been saved again after you opened the form. These are the present ones."
		return r.panel(http.StatusConflict, p)
	default:
		err = s.put(r.Context(), c, service.File{Name: stored.Name, Data: text})
	}
	if err != nil {
		return r.refuse(p, "settings", err)
	}
	return r.redirect(benchmarkURL(r.b))
}

// keepsRules refuses an uploaded benchmark.json that changes a rule which is in force. An old
// copy in a folder of corrected references would lift the deadline, or publish hidden scores.
func (c contents) keepsRules(files []service.File) error {
	i := slices.IndexFunc(files, func(f service.File) bool { return isSettings(f.Name) })
	if i < 0 {
		return nil
	}
	sent, err := input.ReadSettings(new(files[i].Input()), nil)
	for _, row := range settings.All() {
		if err == nil && row.Is(settings.Rule) && row.IsSet(c.values) && !reflect.DeepEqual(row.In(&c.values), row.In(&sent)) {
			return problem.Errorf(problem.BadSettings, `this benchmark.json would change the rule "%s"; leave the file out, or change the rule under Settings first`, row.Key)
		}
	}
	return err
}

func isSettings(name string) bool { return strings.EqualFold(name, service.SettingsName) }
