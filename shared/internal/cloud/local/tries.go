package local

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
)

// triesFolder is beside the store's own files.
const triesFolder = "tries"

// fatalTries is how often the server may die during one piece of work.
const fatalTries = 3

// errFatal is returned in place of a try that would kill the server again. The
// keeper finds the cause in its words, as in Lambda's.
var errFatal = errors.New("the server died on every try (signal: killed)")

// tries counts the tries that the server did not survive. Lambda would count them
// from outside. Here an empty file is made before each try and removed after it, so
// the files that a new server finds are those of the tries that were cut off.
type tries struct {
	folder string
	// suspect is held during work that was cut off before. Of all the work that a death
	// cuts off, only one piece is to blame, and this keeps the others from dying with it again.
	suspect chan struct{}

	mu     sync.Mutex
	cutOff []string // file names
}

func openTries(dir string) *tries {
	t := &tries{folder: filepath.Join(dir, triesFolder), suspect: make(chan struct{}, 1)}
	entries, _ := os.ReadDir(t.folder) // the first try makes the folder
	for _, entry := range entries {
		t.cutOff = append(t.cutOff, entry.Name())
	}
	return t
}

// subject names a piece of work, by the benchmark, the upload and the shard, if any.
type subject struct{ key, shard string }

// prefixOf is how the names of the files start that belong to these steps of a subject.
func prefixOf(steps ...string) (prefix string) {
	for _, step := range steps {
		prefix += fmt.Sprintf("%.12x.", sha256.Sum256([]byte(step)))
	}
	return prefix
}

// begin counts a try, or returns [errFatal]. The caller must call end if it survives the try.
func (t *tries) begin(ctx context.Context, s subject) (end func(succeeded bool), err error) {
	prefix := prefixOf(benchmarkOf(s.key), s.key, s.shard)
	deaths := t.count(prefix)
	if deaths >= fatalTries {
		return nil, errFatal
	}
	if deaths > 0 {
		select {
		case t.suspect <- struct{}{}:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	// If the disk takes not even an empty file, the try goes uncounted. It may be the clean-up that makes room.
	path := filepath.Join(t.folder, prefix+rand.Text())
	_ = os.Mkdir(t.folder, 0o700)
	_ = os.WriteFile(path, nil, 0o600)
	return func(succeeded bool) {
		_ = os.Remove(path)
		if succeeded {
			t.forget(prefix)
		}
		if deaths > 0 {
			<-t.suspect
		}
	}, nil
}

// changed gives new tries to the work whose input a key is.
func (t *tries) changed(key string) {
	switch top, _, _ := strings.Cut(key, "/"); top + "/" {
	case bucket.Predictions:
		t.forget(prefixOf(benchmarkOf(key), key))
	case bucket.Outputs:
		if s, ok := bucket.ParseOutput(key); ok {
			t.changed(s.PredictionsKey())
		}
	case bucket.References:
		t.forget(prefixOf(benchmarkOf(key)))
	}
}

func (t *tries) count(prefix string) (n int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, name := range t.cutOff {
		if strings.HasPrefix(name, prefix) {
			n++
		}
	}
	return n
}

func (t *tries) forget(prefix string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.cutOff = slices.DeleteFunc(t.cutOff, func(name string) bool {
		return strings.HasPrefix(name, prefix) && os.Remove(filepath.Join(t.folder, name)) == nil
	})
}

// benchmarkOf returns the task and the benchmark in a key, whatever its top folder.
func benchmarkOf(key string) string {
	steps := strings.SplitN(key, "/", 4)
	return strings.Join(steps[1:min(len(steps), 3)], "/")
}
