package cache

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// Folder is a [Store] on disk that only its user can read. Several processes may use it at
// once: an entry is replaced whole, and a lost race only loses some kept rows.
type Folder struct {
	Dir string
	// MaxBytes bounds its size. The entries that were used longest ago go first.
	MaxBytes int64
}

// Owner is the same for all of a user's runs.
func (Folder) Owner() string { return "" }

// Get reads an entry, and marks it as used.
func (f Folder) Get(_ context.Context, key string) ([]byte, error) {
	path := filepath.Join(f.Dir, key)
	_ = os.Chtimes(path, time.Time{}, time.Now()) // without the mark, it is only removed sooner
	return os.ReadFile(path)
}

// Update writes an entry, and then removes old ones until the folder is within its bound.
func (f Folder) Update(_ context.Context, key string, change func([]byte) []byte) error {
	path := filepath.Join(f.Dir, key)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(path), "new-") // with the mode 0600
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	defer file.Close()
	old, _ := os.ReadFile(path) // a missing entry is empty
	if _, err := file.Write(change(old)); err != nil {
		return err
	}
	if err := file.Close(); err != nil {
		return err
	}
	defer f.trim()
	return os.Rename(file.Name(), path)
}

// trim looks only where entries are, so it removes nothing else that the folder holds.
func (f Folder) trim() {
	type entry struct {
		path string
		fs.FileInfo
	}
	var entries []entry
	for _, kind := range []string{"vectors", "segments"} {
		files, _ := os.ReadDir(filepath.Join(f.Dir, kind))
		for _, file := range files {
			if info, err := file.Info(); err == nil {
				entries = append(entries, entry{filepath.Join(f.Dir, kind, file.Name()), info})
			}
		}
	}
	slices.SortFunc(entries, func(a, b entry) int { return b.ModTime().Compare(a.ModTime()) })
	room := f.MaxBytes
	for _, e := range entries {
		if room -= e.Size(); room < 0 {
			_ = os.Remove(e.path) // another process may have removed it
		}
	}
}
