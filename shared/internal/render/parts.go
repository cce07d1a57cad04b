package render

import (
	"slices"

	"github.com/tula-eval/tula/shared/internal/eval"
)

// meanName labels a named mean where it stands among the parts.
func meanName(name string) string { return name + " (mean)" }

// allParts lists the benchmark's parts in name order, with those that the system lacks.
func allParts(r *eval.Result) []string {
	return slices.Sorted(slices.Values(slices.Concat(r.PartNames(), r.MissingParts)))
}
