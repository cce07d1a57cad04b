package local

import (
	"errors"
	"log/slog"
	"net"
	"net/http"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/cloud/pipeline"
	"github.com/tula-eval/tula/shared/internal/cloud/site"
)

// StartSite is `tula site`: the maintainers' site alone, over a bucket that a deployed
// stack scores. Whoever reaches it acts with this process's credentials, so it listens
// only on the loopback. The caller must close the server.
func StartSite(address string, b bucket.Bucket, log *slog.Logger) (server *http.Server, url string, err error) {
	if !IsLoopback(address) {
		return nil, "", errors.New("the site authenticates nobody, so it listens only on the loopback; give --address as 127.0.0.1:PORT")
	}
	pages := site.New(site.Config{Pipeline: &pipeline.Pipeline{Bucket: b, Readers: 16, Log: log}})
	server, bound, err := listen("--address", address, guard(address, sitePolicy, pages))
	if err != nil {
		return nil, "", err
	}
	return server, "http://" + bound.String(), nil
}

// IsLoopback reports whether only this machine can reach an address such as 127.0.0.1:8080.
func IsLoopback(address string) bool {
	host, _, _ := net.SplitHostPort(address)
	return host == "localhost" || net.ParseIP(host).IsLoopback()
}
