package cli

import (
	"fmt"
	"log/slog"

	"github.com/spf13/cobra"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/cloud/local"
	"github.com/tula-eval/tula/shared/internal/cloud/submit"
	"github.com/tula-eval/tula/shared/internal/render"
)

func (a *app) siteCommand() *cobra.Command {
	var bucketName, address string
	c := &cobra.Command{
		Use:   "site --bucket BUCKET",
		Short: "Serve the maintainers' site on this machine, over a deployed bucket",
		Long: `Serve the maintainers' site on this machine. It reads and writes the bucket with your own
AWS credentials, which need MaintainerPolicy. The deployed functions do the scoring.`,
		Args: cobra.NoArgs,
		RunE: func(c *cobra.Command, _ []string) error {
			b, err := openBucket(c.Context(), bucketName)
			if err != nil {
				return err
			}
			if _, err := b.List(c.Context(), bucket.References); err != nil {
				return submit.Explain(b, "list the references", "they need MaintainerPolicy", err)
			}
			server, url, err := local.StartSite(address, b, slog.New(slog.NewJSONHandler(a.stderr, nil)))
			if err != nil {
				return err
			}
			fmt.Fprintf(a.stdout, "Site  %s  (bucket %s)\n", url, render.Printable(b.Name))
			<-c.Context().Done()
			return server.Close()
		},
	}
	c.Flags().StringVar(&bucketName, "bucket", "", "the `BUCKET`'s name (required)")
	c.Flags().StringVar(&address, "address", "127.0.0.1:8081", "the loopback `ADDRESS` to listen on")
	return c
}
