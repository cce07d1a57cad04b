package cli

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/tula-eval/tula/shared/internal/cloud/selftest"
)

func (a *app) checkCommand() *cobra.Command {
	var name string
	test := selftest.Test{Poll: 500 * time.Millisecond, Passed: func(step string) { fmt.Fprintf(a.stdout, "ok  %s\n", step) }}
	c := &cobra.Command{
		Use:   "check --bucket BUCKET",
		Short: "Test a deployed bucket with a tiny benchmark",
		Long: `Upload a tiny benchmark, wait until it is scored and ranked, correct it, and remove it again.
A new bucket can take five minutes to answer. It needs a maintainer's rights.`,
		Args: cobra.NoArgs,
		RunE: func(c *cobra.Command, _ []string) (err error) {
			if test.Bucket, err = openBucket(c.Context(), name); err != nil {
				return err
			}
			return test.Run(c.Context())
		},
	}
	c.Flags().StringVar(&name, "bucket", "", "the `BUCKET`'s name (required)")
	c.Flags().DurationVar(&test.Timeout, "timeout", 10*time.Minute, "fail a step that takes longer than this `DURATION`")
	return c
}
