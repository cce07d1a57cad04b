package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/tula-eval/tula/shared/metrics"
)

func (a *app) metricsCommand() *cobra.Command {
	var asJSON bool
	c := &cobra.Command{
		Use:   "metrics",
		Short: "List the metrics, their options and the recipes",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			catalog := metrics.Describe()
			if asJSON {
				encoder := json.NewEncoder(a.stdout)
				encoder.SetIndent("", "  ")
				return encoder.Encode(catalog)
			}
			w := tabwriter.NewWriter(a.stdout, 0, 0, 2, ' ', 0)
			listMetrics(w, catalog.Metrics)
			listRecipes(w, catalog.Recipes)
			return w.Flush()
		},
	}
	c.Flags().BoolVar(&asJSON, "json", false, "print JSON in place of the list")
	return c
}

func listMetrics(w io.Writer, all []metrics.MetricInfo) {
	fmt.Fprint(w, "Metrics, for --metric. Options follow colons, as in chrf:words=2:tok=auto; the default comes first.\n\n")
	for _, m := range all {
		better := "lower"
		if m.HigherIsBetter {
			better = "higher"
		}
		fmt.Fprintf(w, "  %s\t%s (%s is better)\n", m.Name, strings.TrimSuffix(m.Summary, "."), better)
		for _, o := range m.Options {
			values := cmp.Or(strings.Join(o.Values, "|"), "<"+o.Takes+">")
			if len(o.Values) == 0 && o.Default != "" {
				values = o.Default + "|" + values
			}
			fmt.Fprintf(w, "\t  %s=%s\n", o.Name, values)
		}
		for _, s := range m.Shorthands {
			fmt.Fprintf(w, "  %s\tShort for %s\n", s.Name, s.Spec)
		}
	}
}

func listRecipes(w io.Writer, all []metrics.RecipeInfo) {
	fmt.Fprint(w, "\nRecipes, for --recipe. The first metric ranks a leaderboard.\n")
	for _, r := range all {
		fmt.Fprintf(w, "\n  %s: %s\n", r.Name, strings.TrimSuffix(r.Summary, "."))
		for _, task := range slices.Sorted(maps.Keys(r.Specs)) {
			fmt.Fprintf(w, "    %s\t%s\n", task, strings.Join(r.Specs[task], " "))
			if english, ok := r.English[task]; ok {
				fmt.Fprintf(w, "      into English\t%s\n", strings.Join(english, " "))
			}
		}
	}
}
