// Command tula scores speech recognition, OCR, translation and transliteration
// models. Its manual is docs/command.md.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	_ "github.com/tula-eval/tula/shared/cmd/tula/heap" // delays the first garbage collection
	"github.com/tula-eval/tula/shared/internal/cli"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	os.Exit(cli.Run(ctx, os.Args[1:], os.Getenv, os.Stdin, os.Stdout, os.Stderr))
}
