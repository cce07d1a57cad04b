package bucket

import (
	"context"
	"net/url"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"github.com/tula-eval/tula/shared/internal/cloud/transient"
)

// Listing is what a folder holds, in the order of the keys.
type Listing struct {
	Files   []Object // without folder markers and dot files
	Ignored []Object // the folder markers and dot files
	Notes   []Object // those of Ignored that are a [Note]
	Folders []string // names, without slashes
}

// List returns the files and the folders that are directly in a folder.
func (b Bucket) List(ctx context.Context, folder string) (Listing, error) {
	return b.listPages(ctx, Query{Folder: folder})
}

// ListDeep returns the files in a folder and in all its subfolders.
func (b Bucket) ListDeep(ctx context.Context, folder string) ([]Object, error) {
	listing, err := b.ListAll(ctx, folder)
	return listing.Files, err
}

// ListAll is [Bucket.ListDeep] with the keys that it leaves out.
func (b Bucket) ListAll(ctx context.Context, folder string) (Listing, error) {
	return b.listPages(ctx, Query{Folder: folder, Deep: true})
}

// Lookup is [Bucket.Head] for a caller that may list a key but not read it. The
// object has no metadata.
func (b Bucket) Lookup(ctx context.Context, key string) (Object, error) {
	page, err := b.ListPage(ctx, Query{Folder: key, Deep: true, Limit: 1})
	if len(page.Files) > 0 && page.Files[0].Key == key {
		return page.Files[0], nil
	}
	return Object{Key: key}, err
}

// Query asks for one page of a listing.
type Query struct {
	Folder string
	Deep   bool   // list the files of subfolders too, in place of their names
	After  string // list only the keys that sort after this one
	Limit  int    // the most keys to return; 0 means S3's own limit of 1,000
}

// Page is the answer to a [Query].
type Page struct {
	Listing
	// Last is the page's last key, or the prefix of its last folder. It is empty if
	// the listing ends with this page.
	Last string
}

// ListPage returns one page of a listing, for a caller that skips over keys.
func (b Bucket) ListPage(ctx context.Context, q Query) (Page, error) {
	var page Page
	out, err := b.Client.ListObjectsV2(ctx, b.listInput(q))
	if err == nil {
		page.Last, err = page.add(q.Folder, out)
	}
	if err != nil {
		return Page{}, transient.Of("s3:ListObjectsV2", err)
	}
	if !aws.ToBool(out.IsTruncated) {
		page.Last = ""
	}
	return page, nil
}

func (b Bucket) listPages(ctx context.Context, q Query) (Listing, error) {
	var all Listing
	for pages := s3.NewListObjectsV2Paginator(b.Client, b.listInput(q)); pages.HasMorePages(); {
		page, err := pages.NextPage(ctx)
		if err == nil {
			_, err = all.add(q.Folder, page)
		}
		if err != nil {
			return Listing{}, transient.Of("s3:ListObjectsV2", err)
		}
	}
	return all, nil
}

func (b Bucket) listInput(q Query) *s3.ListObjectsV2Input {
	// XML cannot carry every character that a key can, so ask for encoded keys.
	in := &s3.ListObjectsV2Input{Bucket: &b.Name, Prefix: &q.Folder, EncodingType: types.EncodingTypeUrl}
	if !q.Deep {
		in.Delimiter = aws.String("/")
	}
	if q.After != "" {
		in.StartAfter = &q.After
	}
	if q.Limit > 0 {
		in.MaxKeys = aws.Int32(int32(q.Limit))
	}
	return in
}

// add appends a page, and returns the last key or prefix on it.
func (l *Listing) add(folder string, page *s3.ListObjectsV2Output) (last string, err error) {
	decode := func(key string) (string, error) { return key, nil }
	if page.EncodingType == types.EncodingTypeUrl {
		decode = url.QueryUnescape
	}
	for _, item := range page.Contents {
		if last, err = decode(aws.ToString(item.Key)); err != nil {
			return "", err
		}
		object := Object{Key: last, ETag: aws.ToString(item.ETag), Size: aws.ToInt64(item.Size), LastModified: wholeSeconds(item.LastModified)}
		if !Ignored(last) {
			l.Files = append(l.Files, object)
			continue
		}
		l.Ignored = append(l.Ignored, object)
		if _, ok := ParseNote(last); ok {
			l.Notes = append(l.Notes, object)
		}
	}
	for _, item := range page.CommonPrefixes {
		prefix, err := decode(aws.ToString(item.Prefix))
		if err != nil {
			return "", err
		}
		if name := strings.TrimSuffix(strings.TrimPrefix(prefix, folder), "/"); IsName(name) {
			l.Folders = append(l.Folders, name)
		}
		last = max(last, prefix)
	}
	return last, nil
}
