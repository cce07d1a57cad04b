package align

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
)

// slowOps is the package comment's rule, on a table of plain integers.
func slowOps(ref, hyp []int32) []Op {
	var head, tail, middle []Op
	for len(ref) > 0 && len(hyp) > 0 && ref[0] == hyp[0] {
		head, ref, hyp = append(head, Hit), ref[1:], hyp[1:]
	}
	for len(ref) > 0 && len(hyp) > 0 && ref[len(ref)-1] == hyp[len(hyp)-1] {
		tail, ref, hyp = append(tail, Hit), ref[:len(ref)-1], hyp[:len(hyp)-1]
	}
	d := make([][]int32, len(ref)+1)
	for i := range d {
		d[i] = make([]int32, len(hyp)+1)
		for j := range d[i] {
			if i == 0 || j == 0 {
				d[i][j] = int32(i + j)
				continue
			}
			d[i][j] = min(d[i-1][j]+1, d[i][j-1]+1, d[i-1][j-1]+int32(bit(ref[i-1] != hyp[j-1])))
		}
	}
	for i, j := len(ref), len(hyp); i > 0 || j > 0; {
		switch {
		case i > 0 && d[i][j] == d[i-1][j]+1:
			middle, i = append(middle, Deletion), i-1
		case i == 0 || j > 1 && d[i][j-1] == d[i-1][j-1]-1:
			middle, j = append(middle, Insertion), j-1
		case ref[i-1] == hyp[j-1]:
			middle, i, j = append(middle, Hit), i-1, j-1
		default:
			middle, i, j = append(middle, Substitution), i-1, j-1
		}
	}
	slices.Reverse(middle)
	return slices.Concat(head, middle, tail)
}

func slowCommon(ref, hyp []int32) int {
	above, row := make([]int, len(hyp)+1), make([]int, len(hyp)+1)
	for _, r := range ref {
		for j, h := range hyp {
			row[j+1] = max(row[j], above[j+1], above[j]+bit(r == h))
		}
		above, row = row, above
	}
	return above[len(hyp)]
}

// replay fails unless ops really turn ref into hyp, and counts them.
func replay(t *testing.T, ops []Op, ref, hyp []int32) (c Counts) {
	t.Helper()
	i, j := 0, 0
	for _, op := range ops {
		switch op {
		case Deletion:
			c.Deletions, i = c.Deletions+1, i+1
		case Insertion:
			c.Insertions, j = c.Insertions+1, j+1
		default:
			if (ref[i] == hyp[j]) != (op == Hit) {
				t.Fatalf("step %d at reference unit %d and predicted unit %d is wrong", op, i, j)
			}
			c.Hits, c.Substitutions, i, j = c.Hits+bit(op == Hit), c.Substitutions+bit(op != Hit), i+1, j+1
		}
	}
	if i != len(ref) || j != len(hyp) {
		t.Fatalf("the steps cover %d and %d units of %d and %d", i, j, len(ref), len(hyp))
	}
	return c
}

func noise(r *rand.Rand, n, alphabet int) []int32 {
	units := make([]int32, n)
	for i := range units {
		units[i] = r.Int32N(int32(alphabet))
	}
	return units
}

// garble makes about rate errors a unit, each up to burst units long.
func garble(r *rand.Rand, ref []int32, alphabet int, rate float64, burst int) (hyp []int32) {
	for i := 0; i < len(ref); i++ {
		if r.Float64() >= rate {
			hyp = append(hyp, ref[i])
			continue
		}
		hyp = append(hyp, noise(r, r.IntN(burst+1), alphabet)...)
		i += r.IntN(burst+1) - bit(r.IntN(2) == 0)
	}
	return hyp
}

func randomPair(r *rand.Rand, longest int) (ref, hyp []int32) {
	alphabet := []int{1, 2, 4, 30, 1000}[r.IntN(5)]
	ref = noise(r, r.IntN(longest+1), alphabet)
	switch r.IntN(4) {
	case 0:
		hyp = noise(r, r.IntN(longest+1)>>r.IntN(8), alphabet+1)
	case 1:
		hyp = garble(r, ref, alphabet+1, 4/float64(len(ref)+8), longest/5)
	default:
		hyp = garble(r, ref, alphabet+1, r.Float64()*r.Float64(), 1)
	}
	if r.IntN(2) == 0 {
		return hyp, ref
	}
	return ref, hyp
}

func TestShortPairsFollowTheTieRule(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	var a Aligner
	for n := range 3000 {
		ref, hyp := randomPair(r, []int{5, 20, 70, 200}[n%4])
		want := slowOps(ref, hyp)
		if got := a.Ops(nil, ref, hyp); !slices.Equal(got, want) {
			t.Fatalf("Ops(%v, %v) = %v, want %v", ref, hyp, got, want)
		}
		if got, want := a.Count(ref, hyp), replay(t, want, ref, hyp); got != want {
			t.Fatalf("Count(%v, %v) = %v, want %v", ref, hyp, got, want)
		}
		if got, want := a.Common(ref, hyp), slowCommon(ref, hyp); got != want {
			t.Fatalf("Common(%v, %v) = %d, want %d", ref, hyp, got, want)
		}
	}
}

func TestLongPairsHaveTheFewestEdits(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	var a Aligner
	for n := range 120 {
		longest := 1400
		if n%30 == 0 {
			longest = 6000 // more stripes than checkpoints
		}
		ref, hyp := randomPair(r, longest)
		got, want := replay(t, a.Ops(nil, ref, hyp), ref, hyp), replay(t, slowOps(ref, hyp), ref, hyp)
		if got.Edits() != want.Edits() || a.Count(ref, hyp) != got {
			t.Fatalf("pair %d: Ops has %v, Count %v, want %d edits", n, got, a.Count(ref, hyp), want.Edits())
		}
	}
}

// The whole table is held to the slow rule above, so it can judge pairs that the
// slow rule would take minutes over, and which nest the checkpoints.
func TestBandAgreesWithTheWholeTable(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	var a, whole Aligner
	for n := range 20 {
		ref, hyp := randomPair(r, 20000)
		whole.load(ref, hyp)
		whole.path = whole.path[:0]
		want := whole.traceTable(edge{}, cell{row: len(whole.ref), col: len(whole.hyp)})
		for _, op := range whole.path {
			want += bit(op != Hit)
		}
		if got := replay(t, a.Ops(nil, ref, hyp), ref, hyp).Edits(); got != want {
			t.Fatalf("pair %d: %d edits, want %d", n, got, want)
		}
	}
}

func TestAnyIntegersAreUnits(t *testing.T) {
	var a Aligner
	got := a.Count([]int32{-1, 1 << 30, 7, -9}, []int32{1 << 30, 7, 8})
	if want := (Counts{Hits: 2, Substitutions: 1, Deletions: 1}); got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestAnAbandonedAlignerCanBeUsedAgain(t *testing.T) {
	r := rand.New(rand.NewPCG(4, 4))
	ref, hyp := noise(r, 3000, 9), noise(r, 3000, 9)
	done := make(chan struct{})
	close(done)
	a := Aligner{Done: done}
	if ops := a.Ops(nil, ref, hyp); len(ops) >= len(ref) {
		t.Errorf("an abandoned search went on to find %d steps", len(ops))
	}
	a.Done = nil
	if got, want := a.Count(ref, hyp), new(Aligner).Count(ref, hyp); got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func BenchmarkCount(b *testing.B) {
	for _, n := range []int{20, 150, 50000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			r := rand.New(rand.NewPCG(5, 5))
			ref := noise(r, n, 30)
			hyp := garble(r, ref, 30, 0.15, 1)
			var a Aligner
			for b.Loop() {
				a.Count(ref, hyp)
			}
		})
	}
}
