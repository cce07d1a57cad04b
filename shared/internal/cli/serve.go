package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"

	"github.com/spf13/cobra"

	"github.com/tula-eval/tula/shared/internal/cloud/local"
	"github.com/tula-eval/tula/shared/internal/cloud/samlocal"
	"github.com/tula-eval/tula/shared/internal/model"
	"github.com/tula-eval/tula/shared/internal/render"
)

type serveFlags struct {
	local.Config
	load        string
	neural, sam bool
}

func (a *app) serveCommand() *cobra.Command {
	var f serveFlags
	command := &cobra.Command{
		Use:   "serve",
		Short: "Run the whole service on this machine: bucket, functions and API",
		Long: `Run the whole service on this machine. The S3 server has one bucket, tula, and
accepts any credentials. Each upload is scored as it would be on AWS.`,
		Example: `  tula serve --load testdata/samples
  aws --endpoint-url http://127.0.0.1:9000 s3 cp out.txt s3://tula/predictions/ocr/sample-hi/`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if f.MemoryMB < 1 || f.Timeout <= 0 {
				return usageErrorf("--memory and --timeout must be above 0")
			}
			if f.neural {
				models := model.FromEnvironment(a.getenv)
				models.Folders = false // an uploaded benchmark.json must not read this machine's files
				if err := models.Check(); err != nil {
					return err
				}
				f.BERTScore = models.MeasureStored
			}
			f.Log = slog.New(slog.NewJSONHandler(a.stderr, nil))
			if f.sam {
				return a.serveForSAM(command.Context(), f)
			}
			return a.serve(command.Context(), f)
		},
	}
	flags := command.Flags()
	flags.StringVar(&f.Dir, "dir", "tula-data", "the `folder` that keeps the bucket")
	flags.StringVar(&f.S3, "s3", "127.0.0.1:9000", "the `address` of the S3 server")
	flags.StringVar(&f.API, "api", "127.0.0.1:8080", "the `address` of the API and the pages")
	flags.StringVar(&f.Portal, "portal", "", "also serve the teams' portal at this `address`, the only one that may face a network")
	flags.StringVar(&f.load, "load", "", "at the start, upload the files of this `folder` whose keys the bucket has never held")
	flags.IntVar(&f.MemoryMB, "memory", local.DefaultMemoryMB, "take only the input that a function with this many `MB` would take")
	flags.DurationVar(&f.Timeout, "timeout", local.DefaultTimeout, "the `time` that one file of predictions may take")
	flags.BoolVar(&f.neural, "neural", false, "compute BERTScore and COMET for the benchmarks that ask for them")
	flags.BoolVar(&f.NoEvents, "no-events", false, "store files without scoring them")
	flags.BoolVar(&f.sam, "sam", false, "be the bucket and the queue for sam local, and print its commands")
	return command
}

func (a *app) serve(ctx context.Context, f serveFlags) error {
	server, err := local.Start(f.Config)
	if err != nil {
		return err
	}
	for _, address := range server.Exposed {
		fmt.Fprintf(a.stderr, "tula: warning: %s is not a loopback address, and there is no authorisation: whoever can reach it can read and replace every file, references too\n", address)
	}
	if f.Portal != "" && !local.IsLoopback(f.Portal) {
		fmt.Fprintln(a.stderr, "tula: warning: the portal speaks plain HTTP, over which tokens can be read and no browser can sign in; let teams reach it only through a TLS proxy")
	}
	return errors.Join(a.serveUntilDone(ctx, server, f, ""), server.Close())
}

func (a *app) serveForSAM(ctx context.Context, f serveFlags) error {
	address, err := samlocal.FindAddress(ctx)
	if err != nil {
		return err
	}
	server, err := samlocal.Start(f.Config, address)
	if err != nil {
		return err
	}
	for _, address := range server.Exposed {
		fmt.Fprintf(a.stderr, "tula: warning: there is no authorisation, so whoever can reach %s can read and replace every file\n", address)
	}
	advice := fmt.Sprintf(`
Uploads start no function, and SQS messages are dropped. In another terminal, run one event:

  sam local invoke AsrFunction --event events/asr.json %s

or the API:

  sam local start-api %[1]s
`, render.Printable(server.Flags()))
	return errors.Join(a.serveUntilDone(ctx, server.Server, f, advice), server.Close())
}

// serveUntilDone loads the first files, says where the server is, and waits for a signal.
func (a *app) serveUntilDone(ctx context.Context, server *local.Server, f serveFlags, advice string) error {
	if f.load != "" {
		loaded, left, err := server.Load(ctx, os.DirFS(f.load))
		if err == nil && loaded+left == 0 {
			err = errors.New("it has no files under references/, predictions/ or outputs/; give a folder that is laid out like the bucket, such as testdata/samples")
		}
		if err != nil {
			return fmt.Errorf("--load %s: %w", f.load, err)
		}
		if left > 0 {
			fmt.Fprintf(a.stderr, "tula: --load left out %d of %d files, because the bucket has held their keys before; to replace one, upload it\n", left, loaded+left)
		}
	}
	if server.PortalURL != "" {
		advice = "Portal  " + server.PortalURL + "\n" + advice
	}
	fmt.Fprintf(a.stdout, "S3   %s  (bucket %s, kept in %s)\nAPI  %s\n%s", server.S3URL, local.BucketName, render.Printable(f.Dir), server.APIURL, advice)
	<-ctx.Done()
	return nil
}
