package cli

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tula-eval/tula/shared/internal/settings"
)

func TestManualListsTheSettings(t *testing.T) {
	const path, header = "../../../docs/settings.md", "| Key | Flag | Meaning |\n| --- | --- | --- |\n"
	page := readPage(t, path)
	table, _, _ := strings.Cut(page, header)
	table += header
	for _, row := range settings.All() {
		key, flag, help := "`"+row.Key+"`", "", strings.ToUpper(row.Help[:1])+strings.ReplaceAll(row.Help[1:], "*", `\*`)
		if row.Is(settings.OfPart) {
			key += "†"
		}
		if row.Flag != "" {
			flag = "`--" + row.Flag + "`"
		}
		if _, isList := row.In(new(settings.Settings)).(*[]string); isList {
			help = "A list. " + help
		}
		if len(row.Choices) > 0 {
			help += ": `" + strings.Join(row.Choices, "`, `") + "`"
		}
		table += fmt.Sprintf("| %s | %s | %s |\n", key, flag, help)
	}
	if *update {
		if err := os.WriteFile(path, []byte(table), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if diff := cmp.Diff(page, table); diff != "" {
		t.Errorf("the page is out of date; run go test ./shared/internal/cli -run %s -update\n%s", t.Name(), diff)
	}
}
