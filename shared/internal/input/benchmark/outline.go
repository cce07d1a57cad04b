package benchmark

import (
	"context"
	"maps"
	"slices"

	"github.com/tula-eval/tula/shared/internal/input"
	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/internal/settings"
)

// Outline is what a team can know of a benchmark without its references.
type Outline struct {
	Task     string
	Settings settings.Settings
	// Segments gives each part's number of segments, or 0 if that is unknown. It is
	// nil if not even the parts are known.
	Segments map[string]int
	Limits   input.Limits
}

// Check takes predictions through all the steps that need no references, and returns the first mistake.
func (o Outline) Check(ctx context.Context, predictions input.File) error {
	o.Limits.NoDigests = true
	predictions, err := o.Limits.Unpack(ctx, predictions)
	if err != nil {
		return err
	}
	whole := input.Part{Task: o.Task, Settings: o.Settings, Limits: o.Limits, Unseen: true}
	if o.Segments == nil && len(predictions.Members) > 1 {
		// The files may be parts or pages, so all that can be said is whether each can be read.
		for _, file := range predictions.Members {
			if !input.IsDocument(file.Name) && err == nil {
				err = whole.ReadPredictions(ctx, file)
			}
		}
		return err
	}
	var parts []input.Part
	for _, name := range slices.Sorted(maps.Keys(o.Segments)) {
		p := whole
		p.Name, p.Segments = name, o.Segments[name]
		parts = append(parts, p)
	}
	if parts == nil {
		parts = append(parts, whole)
	}
	d, err := divide(ctx, parts, predictions)
	if err != nil {
		return err
	}
	system, err := joinParts(ctx, predictions.Name, d)
	for _, part := range system.Parts {
		if part.Error != nil {
			return problem.At("the part "+part.Name, part.Error)
		}
	}
	return err
}
