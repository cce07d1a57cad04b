package input

import (
	"archive/zip"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/tula-eval/tula/shared/internal/input/format"
	"github.com/tula-eval/tula/shared/internal/problem"
)

// IsZip reports whether a file's name says that it is a zip archive.
func IsZip(name string) bool { return strings.EqualFold(path.Ext(name), ".zip") }

// Unpack turns a zip into a folder. It leaves a folder with the files that may be input,
// in natural order, and returns any other file as it is.
func (l Limits) Unpack(ctx context.Context, f File) (_ File, err error) {
	if f.Members == nil && IsZip(f.Name) {
		f.Members, f.Archive, err = unzip(ctx, f, l.meter(f), !l.NoDigests)
	}
	if f.Members == nil || err != nil {
		return f, err
	}
	f.Members = slices.DeleteFunc(slices.Clone(f.Members), func(member File) bool { return Skipped(member.Name) })
	if len(f.Members) > format.MaxMembers {
		return f, format.TooManyMembers(f.Name)
	}
	SortNaturally(f.Members, func(member File) string { return member.Name })
	f.Members, err = asDocuments(f.Members)
	return f, problem.At(f.Name, err)
}

// SortNaturally sorts by name, with p2 before p10.
func SortNaturally[T any](items []T, name func(T) string) {
	keys := make(map[string]string, len(items))
	for _, item := range items {
		var key strings.Builder
		for rest := name(item); rest != ""; {
			after := strings.TrimLeft(rest, "0123456789")
			if digits := rest[:len(rest)-len(after)]; digits != "" {
				fmt.Fprintf(&key, "%020s", digits)
			} else {
				key.WriteByte(rest[0])
				after = rest[1:]
			}
			rest = after
		}
		keys[name(item)] = key.String()
	}
	slices.SortStableFunc(items, func(a, b T) int {
		return cmp.Or(strings.Compare(keys[name(a)], keys[name(b)]), strings.Compare(name(a), name(b)))
	})
}

// Root returns the folders that all the files are in, such as the one that was zipped. It is empty or ends in a slash.
func Root(files []File) string {
	if len(files) == 0 {
		return ""
	}
	root, _ := path.Split(files[0].Name)
	for _, f := range files {
		for !strings.HasPrefix(f.Name, root) {
			root, _ = path.Split(strings.TrimSuffix(root, "/"))
		}
	}
	return root
}

// unzip lists the members of an archive, and only checks that m has room for them.
// A member is unpacked when it is read, and nothing is written to disk.
func unzip(ctx context.Context, f File, m *meter, withDigest bool) ([]File, Digest, error) {
	content, digest, err := readFile(ctx, f, m.forPacked(), withDigest)
	if err == nil {
		err = format.CheckMembers(f.Name, content)
	}
	if err != nil {
		return nil, Digest{}, err
	}
	// The only error that comes with an archive is about a name such as ../x, and no name is used as a path.
	archive, _ := zip.NewReader(strings.NewReader(content), int64(len(content)))
	if archive == nil {
		return nil, Digest{}, damagedZip(f.Name)
	}
	members, total := []File{}, m.forPacked()
	for _, entry := range archive.File {
		name := path.Clean("/" + strings.ToValidUTF8(strings.ReplaceAll(entry.Name, `\`, "/"), "\ufffd"))[1:]
		if Skipped(name) || !entry.Mode().IsRegular() || strings.HasSuffix(entry.Name, `\`) {
			continue
		}
		if len(name) > 1024 {
			return nil, Digest{}, problem.Errorf(problem.TooLarge, "%s holds a path that is over the limit of 1,024 bytes; give the files shorter names", f.Name)
		}
		// archive/zip fails a member that runs past its stated size, so that can be trusted.
		size := int64(min(entry.UncompressedSize64, MaxBytes+1))
		if err := total.take(size); err != nil {
			return nil, Digest{}, err
		}
		members = append(members, File{Name: name, Size: size, meter: m, Open: func() (io.ReadCloser, error) {
			const encrypted = 1
			r, err := entry.Open()
			if err != nil || entry.Flags&encrypted != 0 {
				return nil, damagedZip(f.Name)
			}
			return zipMember{r, f.Name}, nil
		}})
	}
	return members, digest, nil
}

// zipMember reads from memory, so every failure is a fault of the archive, and none is transient.
type zipMember struct {
	io.ReadCloser
	archive string
}

func (z zipMember) Read(p []byte) (int, error) {
	n, err := z.ReadCloser.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = damagedZip(z.archive)
	}
	return n, err
}

func damagedZip(name string) error {
	return problem.Errorf(problem.BadFormat, "%s is damaged, cut short, has a password or is not a zip archive; zip the files again without a password", name)
}
