//go:build integration

package integration

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/tula-eval/tula/shared/internal/cloud/stacktest"
)

const key, secret = "test", "test-secret"

// binaries holds what the tests build.
var binaries string

func TestMain(m *testing.M) {
	var err error
	if binaries, err = os.MkdirTemp("", "tula-integration"); err != nil {
		panic(err)
	}
	code := m.Run()
	os.RemoveAll(binaries)
	os.Exit(code)
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// isolated is an environment in which no AWS client can look beyond this machine.
func isolated(more map[string]string) []string {
	env := map[string]string{
		"AWS_ACCESS_KEY_ID": key, "AWS_SECRET_ACCESS_KEY": secret, "AWS_REGION": stacktest.Region, "AWS_DEFAULT_REGION": stacktest.Region,
		"AWS_EC2_METADATA_DISABLED": "true", "AWS_ENDPOINT_URL": "http://127.0.0.1:9", "AWS_CONFIG_FILE": os.DevNull, "AWS_SHARED_CREDENTIALS_FILE": os.DevNull,
		"SAM_CLI_TELEMETRY": "0", "ORT_DISABLE_TELEMETRY": "1", "MINIO_UPDATE": "off",
	}
	for _, name := range []string{"PATH", "HOME", "XDG_CACHE_HOME", "TULA_MODELS", "TULA_ONNXRUNTIME", "DOCKER_HOST", "SAM_SKIP_PULL_IMAGE", "GOCACHE", "GOMODCACHE", "GOPATH"} {
		if value := os.Getenv(name); value != "" {
			env[name] = value
		}
	}
	maps.Copy(env, more)
	var list []string
	for name, value := range env {
		list = append(list, name+"="+value)
	}
	return list
}

// built returns a program's path: "tula", or a function's logical id. A zip
// function is built by the rule that sam build calls.
func built(t testing.TB, name string) string {
	t.Helper()
	path := filepath.Join(binaries, name, "bootstrap")
	if _, err := os.Stat(path); err == nil {
		return path
	}
	command := exec.Command("make", "build-"+name, "ARTIFACTS_DIR="+filepath.Dir(path), "ARCH="+architecture)
	if source, ok := map[string]string{"tula": "./shared/cmd/tula", "BertScoreFunction": "./functions/bertscore"}[name]; ok {
		command = exec.Command("go", "build", "-o", path, source)
	}
	command.Dir = stacktest.Root()
	if out, err := command.CombinedOutput(); err != nil {
		t.Fatalf("building %s: %v\n%s", name, err, out)
	}
	return path
}

func freeAddress(t testing.TB) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	defer listener.Close()
	return listener.Addr().String()
}

// process is a server that runs until its test ends.
type process struct {
	pid   int
	log   string // the file that has its output
	ended chan struct{}
}

func start(t testing.TB, env map[string]string, program string, args ...string) *process {
	t.Helper()
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	check(t, err)
	defer log.Close()
	command := exec.Command(program, args...)
	command.Env, command.Stdout, command.Stderr = isolated(env), log, log
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := command.Start(); err != nil {
		t.Fatalf("%v; make integration installs it", err)
	}
	p := &process{command.Process.Pid, log.Name(), make(chan struct{})}
	go func() {
		_ = command.Wait()
		close(p.ended)
	}()
	t.Cleanup(func() {
		// SIGTERM first: the emulator's function has a process group of its own.
		_ = syscall.Kill(-p.pid, syscall.SIGTERM)
		timer := time.AfterFunc(10*time.Second, func() { _ = syscall.Kill(-p.pid, syscall.SIGKILL) })
		<-p.ended
		timer.Stop()
		if out := p.output(); t.Failed() {
			t.Logf("%s %q ended with:\n%s", program, args, out[max(0, len(out)-1500):])
		}
	})
	return p
}

func (p *process) output() string {
	out, _ := os.ReadFile(p.log)
	return string(out)
}

// eventually gives up at once if the process ends.
func (p *process) eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	eventually(t, what, func() bool {
		select {
		case <-p.ended:
			t.Fatalf("the process ended before %s", what)
		default:
		}
		return holds()
	})
}

func (p *process) awaitListening(t testing.TB, address string) {
	t.Helper()
	p.eventually(t, "it listens", func() bool {
		connection, err := net.Dial("tcp", address)
		return err == nil && connection.Close() == nil
	})
}

func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(4 * time.Minute); !holds(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// emulator is one function under the Runtime Interface Emulator.
type emulator struct {
	*process
	url string
	mu  sync.Mutex // a second call at once would crash it
}

func startEmulator(t testing.TB, f *stacktest.Function, overrides map[string]string) *emulator {
	t.Helper()
	env := maps.Clone(f.Env)
	maps.Copy(env, overrides)
	env["AWS_LAMBDA_FUNCTION_TIMEOUT"], env["AWS_LAMBDA_LOG_FORMAT"] = fmt.Sprint(f.Timeout), "JSON"
	address := freeAddress(t)
	p := start(t, env, "aws-lambda-rie",
		"--runtime-interface-emulator-address", address, "--runtime-api-address", freeAddress(t), built(t, f.Name))
	p.awaitListening(t, address)
	return &emulator{process: p, url: "http://" + address + "/2015-03-31/functions/function/invocations"}
}

func (e *emulator) invoke(payload []byte) ([]byte, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	response, err := http.Post(e.url, "application/json", bytes.NewReader(payload))
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return nil, err
	}
	return body, failure(body)
}

// failure reads the body, because the emulator answers 200 to an error too.
func failure(body []byte) error {
	if !bytes.Contains(body, []byte(`"batchItemFailures"`)) && !bytes.Contains(body, []byte(`"statusCode"`)) {
		return errors.New(string(body))
	}
	return nil
}

// BenchmarkColdStart times a function's first invocation, which starts its
// process, with an event that asks for nothing.
func BenchmarkColdStart(b *testing.B) {
	stack := stacktest.Load(b)
	for _, name := range []string{"AsrFunction", "TranslationFunction", "KeeperFunction", "ApiFunction"} {
		event := `{"Event": "s3:TestEvent"}`
		if name == "ApiFunction" {
			event = string(request("GET", "/v1/metrics", "/v1/metrics", ""))
		}
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				b.StopTimer()
				e := startEmulator(b, stack.Functions[name], nil)
				b.StartTimer()
				_, err := e.invoke([]byte(event))
				check(b, err)
			}
		})
	}
}
