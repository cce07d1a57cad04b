package local

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/tula-eval/tula/shared/internal/cloud/bucket"
	"github.com/tula-eval/tula/shared/internal/cloud/s3server"
)

func TestARelayedURLCreatesOneKeyOnce(t *testing.T) {
	const key, secret = "predictions/asr/calls/red/मॉडल 1+1.txt", "references/asr/calls/ref.txt"
	s := serve(t, Config{NoEvents: true})
	s.put(secret, "a reference\n")
	relay := newRelay(s3server.New(BucketName, s.store, s.runner.log))
	link := must(relay.PresignPutObject(t.Context(), &s3.PutObjectInput{Key: new(key)})).URL
	status := func(method, target string) int {
		request, got := httptest.NewRequest(method, target, strings.NewReader("sent\n")), httptest.NewRecorder()
		request.Header.Set("X-Amz-Copy-Source", BucketName+"/"+secret)
		relay.around(nil).ServeHTTP(got, request)
		return got.Code
	}
	past := time.Now().Unix() - 1
	for _, c := range [][2]string{
		{http.MethodGet, link}, {http.MethodDelete, link}, {http.MethodPut, relayPath + "?key=a"},
		{http.MethodPut, strings.Replace(link, "red", "blue", 1)},
		{http.MethodPut, strings.Replace(link, "expires=", "expires=1", 1)},
		{http.MethodPut, fmt.Sprintf("%s?key=%s&expires=%d&signature=%s", relayPath, url.QueryEscape(key), past, relay.sign(http.MethodPut, key, past))},
	} {
		if got := status(c[0], c[1]); got != http.StatusForbidden {
			t.Errorf("%s got %d", c, got)
		}
	}
	first, second := status(http.MethodPut, link), status(http.MethodPut, link)
	if _, data := s.read(key); first != http.StatusOK || second != http.StatusPreconditionFailed || string(data) != "sent\n" {
		t.Errorf("got %d and %d, and the key holds %q", first, second, data)
	}
}

func TestThePortalsPortOpensNothingElse(t *testing.T) {
	s := serve(t, Config{Portal: "127.0.0.1:0"})
	s.put("references/asr/calls/ref.txt", "a reference\n")
	for _, path := range []string{"/tula/references/asr/calls/ref.txt", "/v1/benchmarks", "/benchmarks/asr/calls", "/benchmarks/asr/calls/reports/a.txt"} {
		response, err := http.Get(s.PortalURL + path)
		if err != nil {
			t.Fatal(err)
		}
		response.Body.Close()
		if response.StatusCode/100 != 4 {
			t.Errorf("%s got %d", path, response.StatusCode)
		}
	}
}

func TestTheSiteRunsAloneOverAnotherServersBucket(t *testing.T) {
	s := serve(t, Config{})
	s.put("references/asr/calls/benchmark.json", `{"blind": true}`)
	s.put("references/asr/calls/ref.txt", "a b c d\n")
	s.put("predictions/asr/calls/red/a.txt", "a b c x\n")
	s.keys("")
	server, address, err := StartSite("127.0.0.1:0", bucket.Bucket{Client: s.Client, Name: BucketName}, s.runner.log)
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	if page := get(t, address+"/benchmarks/asr/calls"); !strings.Contains(page, "25.00") {
		t.Errorf("the maintainer sees no score:\n%s", page)
	}
}
