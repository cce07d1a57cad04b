package analysis

import (
	"maps"
	"slices"
	"strings"

	"github.com/clipperhouse/uax29/v2/words"

	"github.com/tula-eval/tula/shared/internal/lang/text"
	"github.com/tula-eval/tula/shared/internal/task"
	"github.com/tula-eval/tula/shared/metrics"
)

// Difference says how a piece of one system's output relates to the other's.
type Difference uint8

// The kinds of difference.
const (
	// Shared text is in both outputs, at the same place.
	Shared Difference = iota
	// InReference text is not shared, and a reference has it.
	InReference
	// NotInReference text is not shared, and no reference has it that often.
	NotInReference
	// LooksAlike text is not in a reference either. But it has the [Ink] of a unit in
	// a reference or in the other output.
	LooksAlike
)

// Span is a piece of an output. An output's spans add up to its whole text.
type Span struct {
	Text       string
	Difference Difference
}

// Differences holds two outputs with their differences marked.
type Differences struct {
	Outputs [2][]Span
	// Alike explains the marks that a reader could not explain by looking. Each holds
	// a unit of a reference or of the other output, and the marked unit that looks like it.
	Alike []Edit
}

// Differences aligns the two outputs for segment i with each other. It reports false
// if that costs more than is left.
func (p Pair) Differences(i int, left *Budget) (d Differences, ok bool) {
	split := splitWords
	if p[0].Part.Task == task.Transliteration {
		split = Clusters
	}
	var pieces, units [2][]string
	for side, v := range p {
		pieces[side] = split(p[0].compared(first(v.Segments[i].Predictions)))
		units[side] = withoutSpaces(pieces[side])
	}
	if !left.spend(Budget(len(units[0]))*Budget(len(units[1])) + unitEffort*Budget(len(units[0])+len(units[1]))) {
		return d, false
	}
	var shared [2][]bool
	for _, op := range alignUnits(units[0], units[1]) {
		if op != metrics.Insertion {
			shared[0] = append(shared[0], op == metrics.Hit)
		}
		if op != metrics.Deletion {
			shared[1] = append(shared[1], op == metrics.Hit)
		}
	}
	references := p[0].referenceUnits(p[0].Segments[i], split)
	accepted := mostOfEach(references, single)
	for side := range pieces {
		kinds := differences(units[side], shared[side], maps.Clone(accepted))
		d.findAlike(units[side], kinds, accepted, slices.Concat(slices.Concat(references...), units[1-side]))
		d.Outputs[side] = spans(pieces[side], kinds)
	}
	return d, true
}

// findAlike changes the kind of each unit that no reference has, but that looks like one of the others.
func (d *Differences) findAlike(units []string, kinds []Difference, accepted map[string]int, others []string) {
	const most = 10
	byInk := map[string]string{}
	for _, other := range slices.Backward(others) {
		byInk[Ink(other)] = other
	}
	for i, unit := range units {
		if e := (Edit{Reference: byInk[Ink(unit)], Prediction: unit}); kinds[i] == NotInReference && accepted[unit] == 0 && LookAlike(e.Reference, unit) {
			if kinds[i] = LooksAlike; len(d.Alike) < most && !slices.Contains(d.Alike, e) {
				d.Alike = append(d.Alike, e)
			}
		}
	}
}

// differences lets the shared units use up the reference's units first. So a
// word that one output repeats is not in the reference the second time.
func differences(units []string, shared []bool, accepted map[string]int) []Difference {
	for i, unit := range units {
		if shared[i] {
			accepted[unit]--
		}
	}
	kinds := make([]Difference, len(units))
	for i, unit := range units {
		switch {
		case shared[i]:
		case accepted[unit] > 0:
			kinds[i] = InReference
			accepted[unit]--
		default:
			kinds[i] = NotInReference
		}
	}
	return kinds
}

// spans joins neighbours of one kind, with the spaces between them. kinds has an
// entry for each piece that is not a space.
func spans(pieces []string, kinds []Difference) []Span {
	out := []Span{}
	whole, start, end, last := strings.Join(pieces, ""), 0, 0, Shared
	for _, piece := range pieces {
		kind := Shared
		if !isSpace(piece) {
			kind, kinds = kinds[0], kinds[1:]
		} else if len(kinds) > 0 && kinds[0] == last {
			kind = last
		}
		if kind != last && end > start {
			out, start = append(out, Span{whole[start:end], last}), end
		}
		end, last = end+len(piece), kind
	}
	if end > start {
		out = append(out, Span{whole[start:], last})
	}
	return out
}

// referenceUnits splits each reference. All the spellings of a lattice count as one more.
func (v *View) referenceUnits(s metrics.Segment, split func(string) []string) [][]string {
	references := s.References
	if s.Lattice != nil {
		references = append(slices.Clip(references), strings.Join(slices.Concat(s.Lattice...), " "))
	}
	units := make([][]string, len(references))
	for i, reference := range references {
		units[i] = withoutSpaces(split(v.compared(reference)))
	}
	return units
}

// splitWords cuts a text at Unicode's word boundaries. Spaces and punctuation
// marks are pieces too, so the pieces add up to the text.
func splitWords(s string) []string {
	var pieces []string
	for all := words.FromString(s); all.Next(); {
		pieces = append(pieces, all.Value())
	}
	return pieces
}

func isSpace(piece string) bool { return text.Trim(piece) == "" }

func withoutSpaces(pieces []string) []string { return slices.DeleteFunc(slices.Clone(pieces), isSpace) }
