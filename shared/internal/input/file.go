package input

import (
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"path"
	"strings"
	"unsafe"

	"github.com/tula-eval/tula/shared/internal/input/format"
	"github.com/tula-eval/tula/shared/internal/problem"
)

// File is one input. Its name gives its format and stands in messages.
type File struct {
	Name string
	// Size is the stored size in bytes, or 0 if that is unknown.
	Size int64
	// An error of Open or of its reader is transient, and never becomes a [problem.Error].
	// If the reader is an [io.ReaderAt], only the needed columns of a Parquet file are read.
	Open func() (io.ReadCloser, error)
	// Members, if not nil, makes the File a folder, which needs no Open. The Name of
	// each member is its path inside the folder, with slashes.
	Members []File
	// Archive is the digest of the zip that the members were unpacked from, if any.
	Archive Digest

	// meter is shared by the members of a zip, whose limit holds for them together.
	meter *meter
}

// Digest identifies a file by the SHA-256 of its bytes as stored. That of a
// folder is the SHA-256 of a line for each file: its SHA-256, two spaces and its path.
type Digest struct {
	Name   string `json:"name"`
	SHA256 string `json:"sha256"`
}

// readText returns the text of a small file that is not scored.
func readText(f File, limit int64) (string, error) {
	content, _, err := readFile(context.Background(), f, &meter{name: f.Name, limit: limit}, false)
	if err != nil {
		return "", err
	}
	return format.Decode(f.Name, content)
}

func isGzip(name string) bool { return strings.EqualFold(path.Ext(name), ".gz") }

// readFile returns a file's content, unpacked, in one string of which every row can be a substring.
func readFile(ctx context.Context, f File, m *meter, withDigest bool) (string, Digest, error) {
	if f.Members != nil {
		return "", Digest{}, problem.Errorf(problem.BadFormat, "%s is a folder; name a file in it", f.Name)
	}
	// A file that is known to be too large is not even opened.
	if f.Size > m.room() {
		if err := m.forPacked().take(f.Size); err != nil {
			return "", Digest{}, err
		}
	}
	r, err := f.Open()
	if err != nil {
		return "", Digest{}, fmt.Errorf("opening %s: %w", f.Name, err)
	}
	defer r.Close()
	return readOpened(ctx, f, r, m, withDigest)
}

func readOpened(ctx context.Context, f File, r io.Reader, m *meter, withDigest bool) (string, Digest, error) {
	storedMeter := m
	if isGzip(f.Name) {
		storedMeter = m.forPacked()
	}
	stored, err := collect(format.ContextReader(ctx, r), f.Size, storedMeter)
	if p := problem.As(err); p != nil {
		return "", Digest{}, p
	} else if err != nil {
		return "", Digest{}, fmt.Errorf("reading %s: %w", f.Name, err)
	}
	digest := Digest{Name: f.Name}
	if withDigest {
		digest.SHA256 = fmt.Sprintf("%x", sha256.Sum256(stored))
	}
	if isGzip(f.Name) {
		stored, err = gunzip(ctx, f.Name, stored, m)
	}
	// Nothing else refers to these bytes, so they can become a string without a copy.
	return unsafe.String(unsafe.SliceData(stored), len(stored)), digest, err
}

// collect reads r to its end. If it gives the expected size, its bytes are read straight
// into place. If not, they are gathered in pieces, so that a stream which turns out too
// long has cost no more than the limit.
func collect(r io.Reader, expected int64, m *meter) ([]byte, error) {
	if err := m.take(expected); err != nil {
		return nil, err
	}
	var pieces [][]byte
	// One byte more than expected is asked for, to see the end.
	for size, counted := expected+1, expected; ; size, counted = min(2*size+512, 1<<20), 0 {
		piece, err := fill(r, newBuffer(size))
		if err != nil {
			return nil, err
		}
		if err := m.take(int64(len(piece)) - counted); err != nil {
			return nil, err
		}
		if pieces = append(pieces, piece); int64(len(piece)) < size {
			break
		}
	}
	if len(pieces) == 1 {
		return pieces[0], nil
	}
	return bytes.Join(pieces, nil), nil
}

// fill reads until the buffer is full or r ends. Unlike [io.ReadFull], it tells the end from a dropped connection.
func fill(r io.Reader, buffer []byte) ([]byte, error) {
	for n := 0; n < len(buffer); {
		read, err := r.Read(buffer[n:])
		if n += read; err == io.EOF {
			return buffer[:n], nil
		} else if err != nil {
			return nil, err
		}
	}
	return buffer, nil
}

// gunzip unpacks twice: first only to count, so that a file which unpacks past
// the limit is never held.
func gunzip(ctx context.Context, name string, packed []byte, m *meter) ([]byte, error) {
	var size int64
	room := m.room()
	z, err := gzip.NewReader(bytes.NewReader(packed))
	if err == nil {
		size, err = io.Copy(io.Discard, io.LimitReader(format.ContextReader(ctx, z), room+1))
	}
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case err != nil:
		return nil, problem.Errorf(problem.BadFormat,
			"%s is cut short, damaged or not gzip at all; compress it again, or take .gz off its name if it is not compressed", name)
	}
	if err := z.Reset(bytes.NewReader(packed)); err != nil {
		return nil, err
	}
	return collect(format.ContextReader(ctx, z), size, m)
}
