package cli

import (
	"context"
	"io"

	"github.com/spf13/cobra"

	"github.com/tula-eval/tula/shared/internal/render"
)

func (a *app) scoreCommand() *cobra.Command {
	flags := &scoreFlags{}
	c := &cobra.Command{
		Use:   "score --task TASK [--ref FILE]... [PREDICTIONS]",
		Short: "Score one system's predictions",
		Long: `Score one system's predictions against references, with a 95% interval on each score.
PREDICTIONS is a file, a folder, a zip, or a path that holds {part}. Leave it out to read a pipe.
With no --ref, the predictions file holds the references too.`,
		Example: `  tula score --task asr --lang hi --ref ref.txt whisper.txt
  my-model < src.txt | tula score --task translation --lang ta --ref ref.txt --metric chrf++ --score-only
  tula score --task translation --ref 'flores/{part}/ref.txt' 'ours/{part}.txt'
  tula score --task ocr --ref references/ocr/my-benchmark --html report.html out.txt`,
		RunE: func(c *cobra.Command, args []string) error {
			if args = a.withPiped(c.Context(), args, 1); len(args) != 1 {
				return usageErrorf("score takes one predictions file, not %d; give each file of references its own --ref, and several systems to 'tula compare'", len(args))
			}
			return a.score(c.Context(), flags, args)
		},
	}
	flags.addTo(c, "the report page")
	return c
}

func (a *app) score(ctx context.Context, flags *scoreFlags, args []string) error {
	evaluations, err := a.evaluate(ctx, flags, args)
	if err != nil {
		return err
	}
	e, page := evaluations[0], render.Page
	if flags.whole {
		page = render.WholePage
	}
	return a.present(flags, evaluations, renderers{
		json:   e.Result.JSON,
		table:  func(w io.Writer) error { return render.Table(w, e.Result) },
		export: func(w io.Writer, format render.TableFormat) error { return render.ExportResult(w, format, e.Result) },
		page:   func(w io.Writer) error { return page(w, e) },
	})
}
