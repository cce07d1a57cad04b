//go:build !purego

package align

import "golang.org/x/sys/cpu"

var canQueue = cpu.X86.HasAVX2

// fillAbreast is the recurrence of [fillPortable] for one block of 64 rows in each lane. It
// fills n+1 entries of the table, and replaces the n carries from the block above by those
// for the block below. Above the first block they are zero.
//
//go:noescape
func fillAbreast(table, carries *columns, hyps *[abreast][queueColumns]int32, n int, masks *[abreast][queueUnits]uint64)
