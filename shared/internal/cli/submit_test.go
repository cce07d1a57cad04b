package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/cloud/local"
)

// Each script gets a server that has scored the script's own folder called bucket.
func TestSubmit(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:  "testdata/submit",
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "field": field, "keep-token": keepToken},
		Setup: func(env *testscript.Env) error {
			server, err := local.Start(local.Config{Dir: filepath.Join(env.WorkDir, "server"), Temporary: true, Portal: "127.0.0.1:0"})
			if err != nil {
				return err
			}
			env.Defer(func() { server.Close() })
			env.Vars = append(env.Vars, strings.Fields("AWS_ACCESS_KEY_ID=test AWS_SECRET_ACCESS_KEY=test AWS_EC2_METADATA_DISABLED=true")...)
			env.Setenv("AWS_ENDPOINT_URL", server.S3URL)
			env.Setenv("PORTAL", server.PortalURL)
			to := bucket.Bucket{Client: server.Client, Name: local.BucketName}
			if _, err := local.Upload(t.Context(), to, os.DirFS(filepath.Join(env.WorkDir, "bucket"))); err != nil {
				return err
			}
			return server.Idle(t.Context())
		},
	})
}

// keepToken puts what the last command printed into TULA_TOKEN.
func keepToken(ts *testscript.TestScript, _ bool, _ []string) {
	ts.Setenv("TULA_TOKEN", ts.ReadFile("stdout"))
}
