package local

import (
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"time"

	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/tula-eval/tula/shared/internal/cloud/api"
	"github.com/tula-eval/tula/shared/internal/problem"
)

const (
	relayPath = "/transfer"
	// maxRelayBytes is the largest file that scoring reads.
	maxRelayBytes = 512 << 20
)

// relay gives the portal its presigned URLs. The S3 server checks no signature, so teams
// must never reach it. These URLs lead to the portal's own port, where the relay checks
// them and passes on one read, or one write that cannot replace a file.
type relay struct {
	s3     http.Handler
	secret []byte
}

func newRelay(s3 http.Handler) *relay { return &relay{s3, []byte(rand.Text())} }

type originKey struct{}

// around serves the relay's URLs, and passes every other request to the portal.
func (l *relay) around(portal http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == relayPath {
			l.transfer(w, r)
			return
		}
		// A sender who forges these headers only spoils the URLs in its own answers.
		origin := cmp.Or(r.Header.Get("X-Forwarded-Proto"), "http") + "://" + cmp.Or(r.Header.Get("X-Forwarded-Host"), r.Host)
		portal.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), originKey{}, origin)))
	})
}

// PresignGetObject makes a URL to read one key.
func (l *relay) PresignGetObject(ctx context.Context, in *s3.GetObjectInput, _ ...func(*s3.PresignOptions)) (*v4.PresignedHTTPRequest, error) {
	return l.link(ctx, http.MethodGet, *in.Key), nil
}

// PresignPutObject makes a URL to create one key.
func (l *relay) PresignPutObject(ctx context.Context, in *s3.PutObjectInput, _ ...func(*s3.PresignOptions)) (*v4.PresignedHTTPRequest, error) {
	return l.link(ctx, http.MethodPut, *in.Key), nil
}

func (l *relay) link(ctx context.Context, method, key string) *v4.PresignedHTTPRequest {
	expires := time.Now().Add(api.LinkLifetime).Unix()
	query := url.Values{"key": {key}, "expires": {strconv.FormatInt(expires, 10)}, "signature": {l.sign(method, key, expires)}}
	origin, _ := ctx.Value(originKey{}).(string)
	return &v4.PresignedHTTPRequest{Method: method, URL: origin + relayPath + "?" + query.Encode()}
}

func (l *relay) sign(method, key string, expires int64) string {
	mac := hmac.New(sha256.New, l.secret)
	fmt.Fprintf(mac, "%s %d %s", method, expires, key)
	return hex.EncodeToString(mac.Sum(nil))
}

func (l *relay) transfer(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	expires, _ := strconv.ParseInt(query.Get("expires"), 10, 64)
	switch key := query.Get("key"); {
	case !hmac.Equal([]byte(query.Get("signature")), []byte(l.sign(r.Method, key, expires))) || time.Now().Unix() > expires:
		api.Refuse(w, problem.Errorf(problem.Forbidden, "this URL has expired, or is not one that the portal made; ask for a new one"))
	case r.ContentLength < 0 || r.ContentLength > maxRelayBytes:
		api.Refuse(w, problem.Errorf(problem.TooLarge, "send a file of at most %d MiB, with its Content-Length", maxRelayBytes>>20))
	default:
		// The S3 server gets none of the sender's headers, which could ask it for a copy of another key.
		inner := &http.Request{Method: r.Method, URL: &url.URL{Path: "/" + BucketName + "/" + key}, Header: http.Header{}, Body: r.Body, ContentLength: r.ContentLength}
		if r.Method == http.MethodPut {
			inner.Header.Set("If-None-Match", "*")
		}
		l.s3.ServeHTTP(w, inner.WithContext(r.Context()))
	}
}
