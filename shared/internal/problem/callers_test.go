package problem

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var (
	wordsAMessage = regexp.MustCompile(`^(Errorf|ErrorAt|Warnf|Phrase|warn)$`)
	quotingVerb   = regexp.MustCompile(`%[-+# .\d\[\]]*q`)
)

// The packages that read files must quote them through Quote, which knows whose text it is.
// A bare string is shown to every reader.
func TestNoMessageQuotesAFileWithoutItsOrigin(t *testing.T) {
	files, messages := token.NewFileSet(), 0
	inspect := func(node ast.Node) bool {
		call, _ := node.(*ast.CallExpr)
		if call == nil {
			return true
		}
		if name, ok := call.Fun.(*ast.SelectorExpr); !ok || !wordsAMessage.MatchString(name.Sel.Name) {
			return true
		}
		messages++
		ast.Inspect(call, func(part ast.Node) bool {
			if text, ok := part.(*ast.BasicLit); ok && quotingVerb.MatchString(text.Value) {
				t.Errorf("%s quotes a bare string; use problem.Quote", files.Position(text.Pos()))
			}
			return true
		})
		return false
	}
	for _, folder := range []string{"../input", "../checks", "../document"} {
		err := filepath.WalkDir(folder, func(path string, _ fs.DirEntry, err error) error {
			if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
				return err
			}
			file, err := parser.ParseFile(files, path, nil, parser.SkipObjectResolution)
			if err == nil {
				ast.Inspect(file, inspect)
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	if messages < 100 {
		t.Errorf("only %d messages were found", messages)
	}
}
