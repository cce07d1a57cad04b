// Package local is `tula serve`: the whole service in one process. It has an S3
// server, the real handlers behind it, the API, the site and the portal. The handlers reach the
// bucket through the AWS SDK, as they do in Lambda, so the same code stores results in both.
package local

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/tula-eval/tula/shared/internal/cloud/api"
	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/cloud/dispatch"
	"github.com/tula-eval/tula/shared/internal/cloud/pipeline"
	"github.com/tula-eval/tula/shared/internal/cloud/portal"
	"github.com/tula-eval/tula/shared/internal/cloud/s3server"
	"github.com/tula-eval/tula/shared/internal/cloud/site"
	"github.com/tula-eval/tula/shared/internal/cloud/store"
	"github.com/tula-eval/tula/shared/internal/cloud/transient"
)

// BucketName is the name of the one bucket.
const BucketName = "tula"

// Config says how to run the service.
type Config struct {
	Dir string // where the bucket is kept
	// Temporary says that Dir will be thrown away, so writes need not wait for the disk.
	Temporary bool
	// S3 and API are the addresses to listen on. Empty means a free loopback port.
	S3, API string
	// Portal is the address of the teams' portal. Empty means that there is none.
	Portal string
	// NoEvents stores files without scoring them.
	NoEvents bool
	// MemoryMB and Timeout are those of a task's function, and set its limits on input.
	// Zero means the template's default.
	MemoryMB int
	Timeout  time.Duration
	// BERTScore computes shards. If it is nil, BERTScore is off.
	BERTScore pipeline.Measurer
	Log       *slog.Logger // may be nil

	retryWait time.Duration                     // tests shorten it
	adapt     func(map[string]dispatch.Handler) // tests make a handler fail with it
}

// Server is a running service.
type Server struct {
	S3URL, APIURL, PortalURL string
	// Exposed lists the addresses of the S3 server and the API that other machines may be able to reach.
	Exposed []string
	// Client is an S3 client for the bucket.
	Client *s3.Client

	store   *store.Store
	runner  *runner
	servers []*http.Server
	stop    context.CancelFunc
	running sync.WaitGroup
}

// Start opens the bucket, listens, and resumes any unfinished work.
func Start(c Config) (_ *Server, err error) {
	if c.Log == nil {
		c.Log = slog.New(slog.DiscardHandler)
	}
	c.MemoryMB, c.Timeout, c.retryWait = cmp.Or(c.MemoryMB, DefaultMemoryMB), cmp.Or(c.Timeout, DefaultTimeout), cmp.Or(c.retryWait, time.Second)
	s := &Server{runner: newRunner(c)}
	changed := func(key string, deleted bool) {
		s.runner.tries.changed(key)
		if !c.NoEvents {
			s.runner.changed(key, deleted)
		}
	}
	if s.store, err = store.Open(c.Dir, c.Log, changed); err != nil {
		return nil, err
	}
	if c.Temporary {
		s.store.SkipSyncs()
	}
	ctx, stop := context.WithCancel(context.Background())
	s.stop = stop
	defer func() {
		if err != nil {
			s.Close()
		}
	}()

	s.runner.tries = openTries(c.Dir)
	objects := s3server.New(BucketName, s.store, c.Log)
	if s.S3URL, err = s.serveGuarded("--s3", c.S3, objectPolicy, objects); err != nil {
		return nil, err
	}
	s.Client = NewClient(s.S3URL)
	f := dispatch.New(c.getenv, s.Client, s.runner, c.Log)
	f.Measure = c.BERTScore
	routes := s.afterRules(api.New(api.Config{Pipeline: f.Pipeline, Presigner: s3.NewPresignClient(s.Client)}))
	if s.APIURL, err = s.serveGuarded("--api", c.API, sitePolicy, site.New(site.Config{Pipeline: f.Pipeline, API: routes})); err != nil {
		return nil, err
	}
	if c.Portal != "" {
		relay := newRelay(objects)
		handler := relay.around(s.afterRules(portal.New(api.Config{Pipeline: f.Pipeline, Presigner: relay})))
		if s.PortalURL, _, err = s.serve("--portal", c.Portal, handler); err != nil {
			return nil, err
		}
	}
	if c.NoEvents {
		return s, nil
	}
	// The server must start even so, because on a full disk it is the only way to delete files.
	if err := f.Resume(ctx); err != nil {
		c.Log.Error("some unfinished work could not be taken up; start the server again to retry", "cause", transient.Describe(err))
	}
	s.runner.handlers, s.runner.writeErrors = handlersOf(f), s.store.WriteErrors
	if c.adapt != nil {
		c.adapt(s.runner.handlers)
	}
	s.running.Go(func() { s.runner.run(ctx) })
	return s, nil
}

// NewClient makes an S3 client for a local server. It reads no AWS settings and
// uses no proxy, so its requests cannot go anywhere else.
func NewClient(endpoint string) *s3.Client {
	return bucket.NewClient(aws.Config{
		Region:       "us-east-1",
		BaseEndpoint: &endpoint,
		Credentials:  credentials.NewStaticCredentialsProvider("tula", "tula-local", ""),
		HTTPClient:   &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 128, IdleConnTimeout: time.Minute, DisableCompression: true}},
	})
}

// afterRules lets the keeper publish new rules before it serves a request. So a script can
// upload a benchmark, and submit to it at once.
func (s *Server) afterRules(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		awaitZero(r.Context(), &s.runner.publishing, time.Second)
		next.ServeHTTP(w, r)
	})
}

// serveGuarded serves a handler that authenticates nobody behind the [guard].
func (s *Server) serveGuarded(flag, address, policy string, handler http.Handler) (string, error) {
	address = cmp.Or(address, "127.0.0.1:0")
	url, bound, err := s.serve(flag, address, guard(address, policy, handler))
	if err == nil && !bound.IP.IsLoopback() {
		s.Exposed = append(s.Exposed, bound.String())
	}
	return url, err
}

// serve returns the URL by which this machine reaches the handler.
func (s *Server) serve(flag, address string, handler http.Handler) (url string, bound *net.TCPAddr, err error) {
	server, bound, err := listen(flag, address, handler)
	if err != nil {
		return "", nil, err
	}
	s.servers = append(s.servers, server)
	own := *bound
	if own.IP.IsUnspecified() {
		own.IP = net.IPv4(127, 0, 0, 1)
	}
	return "http://" + own.String(), bound, nil
}

func listen(flag, address string, handler http.Handler) (*http.Server, *net.TCPAddr, error) {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, nil, fmt.Errorf("%w; give %s another address, such as 127.0.0.1:0 for any free port", err, flag)
	}
	server := &http.Server{Handler: handler, ReadHeaderTimeout: 30 * time.Second, IdleTimeout: 5 * time.Minute}
	go server.Serve(listener) //nolint:errcheck // it returns only when Close ends it
	return server, listener.Addr().(*net.TCPAddr), nil
}

// pollInterval is how often something that waits for the runner checks on it.
const pollInterval = 2 * time.Millisecond

// Idle waits until every event so far has been handled.
func (s *Server) Idle(ctx context.Context) error {
	for s.runner.pending.Load() > 0 {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pollInterval):
		}
	}
	return nil
}

// Close stops the service. The next [Start] resumes any unfinished work.
func (s *Server) Close() error {
	s.stop()
	s.running.Wait()
	var errs []error
	for _, server := range s.servers {
		errs = append(errs, server.Close())
	}
	return errors.Join(append(errs, s.store.Close())...)
}
