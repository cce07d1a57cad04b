package align

import (
	"math/rand/v2"
	"testing"
)

func TestAQueueCountsAsAnAlignerDoes(t *testing.T) {
	if !canQueue {
		t.Skip("this processor has no queue")
	}
	r := rand.New(rand.NewPCG(9, 9))
	var q Queue
	var a Aligner
	got, want, queued := make([][4]int64, 4000), make([][4]int64, 4000), 0
	for i := range got {
		size := []int32{2, 5, 60, queueUnits}[r.IntN(4)]
		ref, hyp, wrong := make([]int32, 64*r.IntN(9)+[]int{0, 1, 63, r.IntN(64)}[r.IntN(4)]), []int32{}, 1+r.IntN(12)
		for n := range ref {
			ref[n] = r.Int32N(size)
			for range []int{1, r.IntN(3)}[bit(r.IntN(wrong) == 0)] {
				hyp = append(hyp, []int32{ref[n], r.Int32N(size)}[bit(r.IntN(wrong) == 0)])
			}
		}
		if r.IntN(8) == 0 {
			hyp = hyp[:r.IntN(len(hyp)+1)/3]
		}
		if q.Add(ref, hyp, int(size), &got[i]) {
			c := a.Count(ref, hyp)
			want[i], queued = [4]int64{int64(c.Hits), int64(c.Substitutions), int64(c.Deletions), int64(c.Insertions)}, queued+1
		}
		if r.IntN(100) == 0 {
			q.Flush()
		}
	}
	q.Flush()
	for i := range got {
		if got[i] != want[i] {
			t.Fatalf("pair %d has the counts %v, want %v", i, got[i], want[i])
		}
	}
	if queued < len(got)/2 {
		t.Errorf("only %d of %d pairs were queued", queued, len(got))
	}
}
