//go:build !amd64 || purego

package align

const canQueue = false

func fillAbreast(_, _ *columns, _ *[abreast][queueColumns]int32, _ int, _ *[abreast][queueUnits]uint64) {
	panic("align: this processor cannot fill a queue's table")
}
