package store

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// onSmallDisk runs the test again in namespaces of its own, where it may mount a
// file system. There it returns the folder of a 2 MiB disk. Outside it returns "".
func onSmallDisk(t *testing.T) string {
	const variable = "TULA_TEST_SMALL_DISK"
	if dir := os.Getenv(variable); dir != "" {
		if err := syscall.Mount("tmpfs", dir, "tmpfs", 0, "size=2m"); err != nil {
			t.Skipf("cannot mount a small disk: %v", err)
		}
		return dir
	}
	again := exec.CommandContext(t.Context(), os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$")
	again.Env = append(os.Environ(), variable+"="+t.TempDir())
	again.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNS,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
	}
	output, err := again.CombinedOutput()
	if _, failed := errors.AsType[*exec.ExitError](err); failed {
		t.Errorf("%s", output)
	} else if err != nil || strings.Contains(string(output), "--- SKIP") {
		t.Skipf("this machine gives no small disk: %v %s", err, output)
	}
	return ""
}

func TestFilesCanBeDeletedFromAFullDisk(t *testing.T) {
	dir := onSmallDisk(t)
	if dir == "" {
		return
	}
	s := open(t, dir)
	var keys []string
	for i := range 200 { // long keys, so that the index has many pages
		keys = append(keys, fmt.Sprintf("%0500d", i))
		s.putText(keys[i], "")
	}
	s.putText("large", strings.Repeat("a", 200<<10))
	if err := os.WriteFile(filepath.Join(dir, "another program's"), make([]byte, 2<<20), 0o600); !isFull(err) {
		t.Fatalf("the disk is not full: %v", err)
	}
	if _, err := s.WriteBlob(strings.NewReader("a")); !isFull(err) {
		t.Fatalf("a write got %v", err)
	}
	var some []string
	for i := 0; i < len(keys); i += 10 {
		some = append(some, keys[i])
	}
	if err := s.Delete(some, nil); err != nil {
		t.Fatal(err)
	}
	if err := s.Delete([]string{"large"}, nil); err != nil {
		t.Fatal(err)
	}
	s.putText("new", "there is room again")
	if size := must(os.Stat(s.reserve.path)).Size(); size != reserveBytes || s.WriteErrors() < 2 {
		t.Errorf("the reserve has %d bytes, after %d refused writes", size, s.WriteErrors())
	}
}
