package input

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/tula-eval/tula/shared/internal/input/format"
	"github.com/tula-eval/tula/shared/internal/input/join"
	"github.com/tula-eval/tula/shared/internal/input/message"
	"github.com/tula-eval/tula/shared/internal/problem"
	"github.com/tula-eval/tula/shared/internal/task"
)

// TakesPages reports whether each file of a folder is one segment, given the task and the
// setting format. In translation a file is more likely to be a language.
func TakesPages(taskName, formats string) bool {
	return taskName == task.ASR || taskName == task.OCR || strings.Contains(strings.ToLower(formats), "whole")
}

// read returns the rows of a file, a zip or a folder in one role.
func (p *Part) read(ctx context.Context, f File, role format.Role) (rows *format.Records, digest Digest, err error) {
	if f, err = p.unpack(ctx, f, role); err != nil {
		return nil, digest, err
	}
	takesPages := TakesPages(p.Task, "") || p.choice().IsWhole(role)
	switch {
	case f.Members == nil || len(f.Members) == 1 && (!takesPages || p.isWrapped(f, role)):
		digest, err = p.parse(ctx, f, role, func(content format.File) (err error) {
			rows, err = format.Read(ctx, content)
			return err
		})
		return rows, digest, err
	case len(f.Members) > 1 && !takesPages:
		return nil, digest, problem.Errorf(problem.BadFormat, "%s holds %d files, and for %s each is more likely a language than a segment. "+
			"If each is a part of the benchmark, put {part} in the path, as in 'refs/{part}.txt', or give each part's references a subfolder. "+
			"If each is one segment, set %s to whole", f.Name, len(f.Members), p.Task, message.Format)
	}
	return p.readPages(ctx, f, role)
}

// unpack leaves a folder with only the files that are scored.
func (p *Part) unpack(ctx context.Context, f File, role format.Role) (File, error) {
	f, err := p.Unpack(ctx, f)
	if err != nil {
		return f, err
	}
	// Beside one table, a file such as readme.txt or notes.md is no page.
	data := slices.DeleteFunc(slices.Clone(f.Members), func(member File) bool { return IsDocument(member.Name) })
	if len(data) == 1 && (!TakesPages(p.Task, p.Settings.Format) || p.choice().HoldsRows(data[0].Name, role)) {
		f.Members = data
	}
	for _, member := range f.Members {
		switch name := path.Base(member.Name); {
		case IsPage(name) || path.Ext(name) != ".txt" || !isPaperwork(strings.ToLower(name)):
		case role == format.Reference:
			p.paperwork = append(p.paperwork, name)
		case slices.Contains(p.paperwork, name):
			return f, problem.Errorf(problem.BadFormat, "both %s and the references hold %s, which could be a page or a note on the pages; "+
				"write its name in small letters if it is a page, or else take it out", f.Name, problem.Quote(name, problem.Own))
		}
	}
	f.Members = slices.DeleteFunc(f.Members, func(member File) bool { return !IsPage(member.Name) })
	return f, nil
}

// choice is the setting format, which [Part.ReadReferences] has checked.
func (p *Part) choice() format.Choice {
	choice, _ := format.ParseChoice(p.Settings.Format)
	return choice
}

// isWrapped reports whether the only file of a folder is a whole set of rows, and not one page or recording.
func (p *Part) isWrapped(folder File, role format.Role) bool {
	name := folder.Members[0].Name
	base := strings.ToLower(path.Base(name))
	switch {
	case p.choice().HoldsRows(name, role):
		return true
	case role == format.Reference:
		return strings.HasPrefix(base, "ref") || base == "data.json"
	case p.choice().IsWhole(role):
		return false
	case p.rows.References == nil:
		return p.Segments != 1
	}
	hasItsID := func(references *format.Records) bool {
		have, _ := join.Covered(idsOf(folder.Members), []*format.Records{references}, p.options())
		return have > 0
	}
	return p.rows.References[0].Len > 1 && !slices.ContainsFunc(p.rows.References, hasItsID)
}

// idsOf returns the id of each file of a folder.
func idsOf(members []File) []string {
	root, ids := Root(members), make([]string, len(members))
	for i, member := range members {
		ids[i] = format.FileID(member.Name[len(root):])
	}
	return ids
}

// inFolder names a member for messages.
func inFolder(folder, member File) File {
	member.Name = strings.TrimSuffix(folder.Name, "/") + "/" + member.Name
	return member
}

// readPages makes a row of each file in a folder.
func (p *Part) readPages(ctx context.Context, f File, role format.Role) (*format.Records, Digest, error) {
	const batch = 256
	type fetched struct {
		content format.File
		digest  Digest
		err     error
	}
	folder, ids, m := format.NewFolder(f.Name, role), idsOf(f.Members), p.meter(f)
	var listing strings.Builder
	for from := 0; from < len(ids); from += batch {
		files := make([]fetched, min(batch, len(ids)-from))
		var fetchers errgroup.Group
		fetchers.SetLimit(max(1, p.Workers))
		for i := range files {
			fetchers.Go(func() error {
				member, file := inFolder(f, f.Members[from+i]), &files[i]
				file.content = p.describe(member, role, m)
				file.content.Content, file.digest, file.err = readFile(ctx, member, m, !p.NoDigests)
				return nil
			})
		}
		_ = fetchers.Wait() // The errors are taken in the files' order.
		for i, file := range files {
			if file.err == nil {
				file.err = folder.Add(ctx, ids[from+i], file.content)
			}
			if file.err != nil {
				return nil, Digest{}, hideName(file.err, file.content, fmt.Sprintf("%s, file %d", f.Name, from+i+1))
			}
			fmt.Fprintf(&listing, "%s  %s\n", file.digest.SHA256, f.Members[from+i].Name)
		}
	}
	rows, err := folder.Records()
	if err != nil {
		return nil, Digest{}, err
	}
	digest, err := p.digestOf(ctx, f.Name, strings.NewReader(listing.String()))
	return rows, cmp.Or(f.Archive, digest), err
}

// hideName keeps the name of a page of references from submitters. An image may be named for its word.
func hideName(err error, page format.File, instead string) error {
	cause := problem.As(err)
	if cause == nil || page.Role == format.Prediction {
		return err
	}
	full := problem.Name(problem.Explain(cause), problem.Secret)
	return problem.Errorf(cause.Code, "%s", full.Or(strings.ReplaceAll(cause.Message, page.Name, instead)))
}

// describe returns what a parser needs to know of a file, but for its bytes.
func (p *Part) describe(f File, role format.Role, m *meter) format.File {
	s := p.Settings
	content := format.File{Name: f.Name, Role: role, Choice: p.choice(), Reserve: m.take}
	content.Fields = format.FieldNames{ID: s.IDField, Reference: s.RefField, Prediction: s.PredField, Others: p.options().FieldNames()}
	if role == format.Prediction {
		content.References = &format.Records{}
		if p.rows.References != nil {
			content.References = p.rows.References[0]
		}
	}
	return content
}

// parse hands a parser the bytes of a file, or of the only file of a folder.
func (p *Part) parse(ctx context.Context, f File, role format.Role, parser func(format.File) error) (digest Digest, err error) {
	m, archive := p.meter(f), f.Archive
	if f.Members != nil {
		f = inFolder(f, f.Members[0])
	}
	content := p.describe(f, role, m)
	if !content.Choice.Seeks(f.Name, role) || isGzip(f.Name) {
		if content.Content, digest, err = readFile(ctx, f, m, !p.NoDigests); err != nil {
			return digest, err
		}
		return cmp.Or(archive, digest), parser(content)
	}

	opened, err := f.Open()
	if err != nil {
		return digest, fmt.Errorf("opening %s: %w", f.Name, err)
	}
	defer opened.Close()
	if at, ok := opened.(io.ReaderAt); ok && f.Size > 0 {
		content.Reader = io.NewSectionReader(at, 0, f.Size)
		digest, err = p.digestOf(ctx, f.Name, io.NewSectionReader(at, 0, f.Size))
	} else {
		content.Content, digest, err = readOpened(ctx, f, opened, m.forPacked(), !p.NoDigests)
	}
	if err != nil {
		return digest, err
	}
	return cmp.Or(archive, digest), parser(content)
}

func (l Limits) digestOf(ctx context.Context, name string, r io.Reader) (Digest, error) {
	if l.NoDigests {
		return Digest{Name: name}, nil
	}
	hash := sha256.New()
	if _, err := io.Copy(hash, format.ContextReader(ctx, r)); err != nil {
		return Digest{}, fmt.Errorf("reading %s: %w", name, err)
	}
	return Digest{Name: name, SHA256: hex.EncodeToString(hash.Sum(nil))}, nil
}
