package input

import (
	"cmp"
	"fmt"
	"math"
	"sync/atomic"

	"github.com/tula-eval/tula/shared/internal/problem"
)

// MaxBytes is the limit on the unpacked size of one file or folder.
const MaxBytes = 512 << 20

// Limits says how much reading may cost. The zero value allows [MaxBytes] for each file.
type Limits struct {
	// MaxBytes, if not zero, lowers the limit on each file's unpacked size.
	MaxBytes int64
	// Budget, if not nil, limits the unpacked size of all files together.
	Budget *Budget
	// NoDigests leaves each [Digest] without its SHA256, which saves a pass over the bytes.
	NoDigests bool
	// Workers is how many files of a folder may be opened at once. Zero is one.
	Workers int
}

func (l Limits) meter(f File) *meter {
	if len(f.Members) > 0 && f.Members[0].meter != nil {
		return f.Members[0].meter
	} else if f.meter != nil {
		return f.meter
	}
	return &meter{name: f.Name, limit: min(cmp.Or(max(l.MaxBytes, 0), MaxBytes), MaxBytes), budget: l.Budget}
}

// Budget limits the unpacked bytes of all the files that one run loads, and the
// text that parsers make of them. It is safe for concurrent use. A nil Budget has no limit.
type Budget struct {
	total int64
	spent atomic.Int64
	cure  string
}

// NewBudget allows the given number of bytes. The error for going over ends with cure.
func NewBudget(bytes int64, cure string) *Budget { return &Budget{total: bytes, cure: cure} }

func (b *Budget) left() int64 {
	if b == nil {
		return math.MaxInt64
	}
	return b.total - b.spent.Load()
}

// spend takes size bytes for a file, or refuses it if there is no room.
func (b *Budget) spend(name string, size int64) error {
	if b != nil && b.spent.Add(size) > b.total {
		b.spent.Add(-size)
		return b.exceeded(name)
	}
	return nil
}

func (b *Budget) exceeded(name string) error {
	return problem.Errorf(problem.TooLarge, "with %s, the files of this run are over the limit of %s unpacked for all of them together; %s",
		name, byteCount(b.total), b.cure)
}

// meter counts the unpacked bytes of one file or folder against its own limit and the run's budget.
type meter struct {
	name   string
	limit  int64
	used   atomic.Int64
	budget *Budget
}

// take counts size more bytes, before they are held.
func (m *meter) take(size int64) error {
	if m.used.Add(size) > m.limit {
		return tooManyBytes(m.name, m.limit)
	}
	return m.budget.spend(m.name, size)
}

// room is the most that take could still allow.
func (m *meter) room() int64 { return max(0, min(m.limit-m.used.Load(), m.budget.left())) }

// forPacked returns a meter for the packed form of the same file. Those bytes must fit
// too, but they are not charged to the budget, which counts what they unpack to.
func (m *meter) forPacked() *meter {
	packed := &meter{name: m.name, limit: m.limit}
	if m.budget != nil {
		packed.budget = &Budget{total: m.budget.total, cure: m.budget.cure}
		packed.budget.spent.Store(m.budget.spent.Load())
	}
	return packed
}

func byteCount(n int64) string {
	if n%(1<<20) == 0 {
		return fmt.Sprintf("%d MiB", n>>20)
	}
	return fmt.Sprintf("%d bytes", n)
}

func tooManyBytes(name string, limit int64) error {
	cure := "split it, or leave out the fields and files that are not scored"
	if limit < MaxBytes {
		cure += "; the tula command reads up to 512 MiB"
	}
	return problem.Errorf(problem.TooLarge, "%s is over the limit of %s unpacked; %s", name, byteCount(limit), cure)
}
