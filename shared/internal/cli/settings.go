package cli

import (
	"errors"
	"path/filepath"
	"strings"

	"github.com/spf13/pflag"

	"github.com/tula-eval/tula/shared/internal/input"
	"github.com/tula-eval/tula/shared/internal/settings"
)

// addSettings gives a command a flag for each setting that has one.
func addSettings(flags *pflag.FlagSet, s *settings.Settings) {
	for _, row := range settings.All() {
		if row.Flag == "" {
			continue
		}
		help, choices := row.Help, row.Choices
		if row.Key == "format" {
			choices = input.Formats()
		}
		if len(choices) > 0 {
			help += " (" + strings.Join(choices, ", ") + ")"
		}
		if _, single := row.In(s).(*string); !single {
			help += " (repeatable)"
		}
		flags.Var(settingFlag{row, s}, row.Flag, help)
	}
}

// settingFlag is a [pflag.Value] that fills in one setting.
type settingFlag struct {
	settings.Setting
	into *settings.Settings
}

func (f settingFlag) Type() string   { return f.Argument }
func (f settingFlag) String() string { return "" }

func (f settingFlag) Set(value string) error {
	switch field := f.In(f.into).(type) {
	case *string:
		if *field = value; f.Is(settings.File) {
			*field = filepath.ToSlash(value)
		}
	case *[]string:
		if len(f.Choices) == 0 {
			*field = append(*field, value) // a spec or a field's value may hold a comma
		} else {
			*field = append(*field, strings.Split(value, ",")...)
		}
	case *map[string][]string:
		name, pattern, ok := strings.Cut(value, "=")
		if !ok {
			return errors.New("it has no name; write NAME=GLOB, as in --average 'into-english=*-en'")
		}
		if *field == nil {
			*field = map[string][]string{}
		}
		(*field)[name] = append((*field)[name], pattern)
	}
	return nil
}
