//go:build unix

package testkit

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

// DiskSize is the size past which no file can grow during [WithFullDisk].
const DiskSize = 4 << 20

// WithFullDisk runs f while a write past DiskSize in any file fails part-way, as
// on a full disk. It affects the whole process, so the test must not be parallel.
func WithFullDisk(tb testing.TB, f func()) {
	tb.Helper()
	var old syscall.Rlimit
	succeed(tb, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &old))
	succeed(tb, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: DiskSize, Max: old.Max}))
	defer func() { succeed(tb, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &old)) }()
	f()
}

// WithReadOnly runs f while dir is read-only. Permissions do not bind root, so
// root becomes another user meanwhile, and the test must not be parallel.
func WithReadOnly(tb testing.TB, dir string, f func()) {
	tb.Helper()
	succeed(tb, os.Chmod(dir, 0o555))
	defer func() { succeed(tb, os.Chmod(dir, 0o755)) }()
	if os.Geteuid() == 0 {
		const nobody = 65534
		succeed(tb, os.Chmod(filepath.Dir(tb.TempDir()), 0o755)) // holds all the test's temporary folders
		if err := syscall.Seteuid(nobody); err != nil {
			tb.Skipf("root can write anywhere, and cannot become another user: %v", err)
		}
		defer func() { succeed(tb, syscall.Seteuid(0)) }()
	}
	f()
}

func succeed(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}
