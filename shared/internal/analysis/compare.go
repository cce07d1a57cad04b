package analysis

import (
	"math"
	"slices"

	"github.com/tula-eval/tula/shared/internal/eval"
	"github.com/tula-eval/tula/shared/internal/problem"
)

// How many segments are found for each system.
const (
	maxCostliest = 15
	maxWidest    = 10
)

// Pair holds two systems' views of one part, through the same metric. Every [2] in
// this package is in their order.
type Pair [2]*View

// Pairs pairs the parts that two evaluations both have. It chooses the metric as
// [NewView] does, among those that both have.
func Pairs(a, b *eval.Evaluation, spec string) (pairs []Pair, err error) {
	for _, first := range a.Parts {
		for _, second := range b.Parts {
			if first.Name != second.Name {
				continue
			}
			shared := *first
			shared.Columns = slices.DeleteFunc(slices.Clone(first.Columns), func(c eval.Column) bool { return columnOf(second, c.Spec) < 0 })
			if v := NewView(&shared, spec); v != nil && second.Corpus != nil && len(second.Corpus.Segments) == len(v.Segments) {
				pairs = append(pairs, Pair{v, NewView(second, v.Spec)})
			}
		}
	}
	if pairs == nil {
		return nil, problem.Errorf(problem.BadSettings, "%s and %s have no part and metric in common; score both on the same parts, with the same settings", a.Result.System, b.Result.System)
	}
	return pairs, nil
}

func columnOf(p *eval.Part, spec string) int {
	return slices.IndexFunc(p.Columns, func(c eval.Column) bool { return c.Spec == spec })
}

// margin is how much better the first system is on segment i.
func (p Pair) margin(i int) float64 {
	a, b := p[0], p[1]
	if math.IsNaN(a.Value(i) - b.Value(i)) {
		// An empty reference has no error rate, but its insertions count in the total.
		if gain := b.gain(i, a.row(i)); gain != 0 && a.Counted {
			return math.Copysign(1, gain)
		}
	}
	return a.better(a.Value(i), b.Value(i))
}

// Lead says which system is better on a segment.
type Lead struct {
	Place
	// Winner is 0 or 1, or -1 for a tie.
	Winner int
	// Gain is how much the other system's score in this part would improve if it had
	// the winner's output here.
	Gain float64
}

// Lead compares the two systems on segment i.
func (p Pair) Lead(i int) Lead {
	margin := p.margin(i)
	lead := Lead{Place: Place{Index: i, cost: math.Inf(-1), length: len(first(p[0].Segments[i].References))}, Winner: winnerBy(margin)}
	if lead.Winner >= 0 {
		lead.Gain = p[1-lead.Winner].gain(i, p[lead.Winner].row(i))
		lead.cost, lead.score = lead.Gain, math.Abs(margin)
	}
	return lead
}

func (l Lead) winnerName() string { return [...]string{"tie", "A", "B"}[1+l.Winner] }

func winnerBy(margin float64) int {
	switch {
	case margin > tolerance:
		return 0
	case margin < -tolerance:
		return 1
	}
	return -1
}

// Record counts segments by which system has the better score on them.
type Record struct {
	Wins [2]int
	Ties int
}

// Segments is how many segments were counted.
func (r Record) Segments() int { return r.Wins[0] + r.Wins[1] + r.Ties }

// add counts a segment on which the first system is better by margin.
func (r *Record) add(margin float64) {
	if winner := winnerBy(margin); winner >= 0 {
		r.Wins[winner]++
	} else {
		r.Ties++
	}
}

// Comparison says where two systems differ.
type Comparison struct {
	// Records has a record for each spec that both systems have.
	Records map[string]Record
	// Costliest lists, for each system, the segments that gain it most in the
	// corpus score. Widest lists the further ones where the two segment scores are
	// furthest apart, which are often too short to matter to the total.
	Costliest, Widest [2][]Place
	// ByLength goes by the length of the first reference: in characters if
	// LengthInCharacters is true, and otherwise in words.
	ByLength           []Subset
	LengthInCharacters bool
	ByPart             []Subset
	// ByField is keyed by the field's name.
	ByField map[string][]Subset
	Words   Words
}

// Compare analyses two systems on their [Pairs].
func Compare(pairs []Pair) *Comparison {
	c := &Comparison{Records: map[string]Record{}, Words: compareWords(pairs)}
	for n, p := range pairs {
		c.addRecords(p)
		for i := range p[0].Segments {
			if lead := p.Lead(i); lead.Winner >= 0 {
				lead.Part = n
				c.Costliest[lead.Winner] = keepFirst(c.Costliest[lead.Winner], lead.Place, maxCostliest, byCost)
				c.Widest[lead.Winner] = keepFirst(c.Widest[lead.Winner], lead.Place, maxWidest, byScore)
			}
		}
	}
	for side, costliest := range c.Costliest {
		c.Widest[side] = slices.DeleteFunc(c.Widest[side], func(p Place) bool { return slices.Contains(costliest, p) })
	}
	c.findSubsets(pairs)
	return c
}

func (c *Comparison) addRecords(p Pair) {
	for _, column := range p[0].Part.Columns {
		other, record := Pair{NewView(p[0].Part, column.Spec), NewView(p[1].Part, column.Spec)}, c.Records[column.Spec]
		for i := range p[0].Segments {
			record.add(other.margin(i))
		}
		c.Records[column.Spec] = record
	}
}
