package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:  "testdata/script",
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "field": field},
		Setup: func(env *testscript.Env) error {
			env.Setenv("TULA_ONNXRUNTIME", env.WorkDir+"/no-runtime.so")
			env.Setenv("TULA_MODELS", env.WorkDir+"/no-models")
			env.Setenv("HF_ENDPOINT", "http://127.0.0.1:1")
			env.Setenv("ESC", "\x1b")
			env.Setenv("CSI", "\u009b")
			return nil
		},
	})
}

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"tula": func() {
		os.Exit(Run(context.Background(), os.Args[1:], os.Getenv, os.Stdin, os.Stdout, os.Stderr))
	}})
}

// exits STATUS COMMAND... runs a command that must end with that status.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	if err := ts.Exec(args[1], args[2:]...); fmt.Sprint(err) != "exit status "+args[0] {
		ts.Fatalf("got %v, want exit status %s", err, args[0])
	}
}

// field PATH VALUE checks one value of the JSON last printed. Slashes part the
// path's steps, and what is not there is "absent".
func field(ts *testscript.TestScript, negated bool, args []string) {
	var value any
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &value))
	for step := range strings.SplitSeq(args[0], "/") {
		found := false
		switch parent := value.(type) {
		case map[string]any:
			value, found = parent[step]
		case []any:
			if i, err := strconv.Atoi(step); err == nil && i < len(parent) {
				value, found = parent[i], true
			}
		}
		if !found {
			value = "absent"
		}
	}
	if value == nil {
		value = "null"
	}
	if got := fmt.Sprint(value); (got == args[1]) == negated {
		ts.Fatalf("%s is %s", args[0], got)
	}
}

func noEnvironment(string) string { return "" }

func TestAnInterruptEndsTheWaitForInput(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	stdin, typed := io.Pipe()
	defer typed.Close()
	go func() {
		_, _ = io.WriteString(typed, "half a line") // returns once the command is reading
		cancel()
	}()
	var stdout, stderr strings.Builder
	status := Run(ctx, []string{"score", "--task", "asr", "--json", "-"}, noEnvironment, stdin, &stdout, &stderr)
	if status != exitFailed || stdout.Len() > 0 || stderr.String() != "tula: interrupted\n" {
		t.Errorf("status %d, stdout %q, stderr %q", status, stdout.String(), stderr.String())
	}
}
