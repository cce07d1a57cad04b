// Package heap lets the command's heap reach 100 MB, not 4, before the first garbage
// collection, which most runs then never need. After it the usual pace returns, so a
// large run takes no more memory.
//
// The libraries' initialisers alone fill 4 MB, so main would be too late. This package
// imports so little that it is initialised before the largest of them.
package heap

import (
	"runtime"
	"runtime/debug"
	"syscall"
)

func init() {
	if chosen, _ := syscall.Getenv("GOGC"); chosen == "" {
		usual := debug.SetGCPercent(2500)
		runtime.AddCleanup(new([32]byte), func(percent int) { debug.SetGCPercent(percent) }, usual)
	}
}
