// Package edit changes label files. Each change reads the file afresh under a lock
// and replaces it whole, so several tabs and processes can share one, and a change
// that has returned survives a kill.
//
// It is apart from package labels so that tests, which only read, compile no locking.
package edit

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/gofrs/flock"

	"github.com/golabtest/go-labtest/internal/files/disk"
	"github.com/golabtest/go-labtest/internal/record/labels"
)

// ErrChanged is the error of a [Swap] that would discard somebody else's edit.
var ErrChanged = errors.New("the label was changed elsewhere since, so it was left as it is")

func same(a, b *labels.Label) bool {
	if a == nil || b == nil {
		return a == b
	}
	return a.Right == b.Right && a.Note == b.Note && a.Queue == b.Queue
}

// Swap replaces the label of an output, if that is still from. Nil is no label, so
// labelling, a note, a removal and an undo are all this.
func Swap(path string, out labels.Output, from, to *labels.Label) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target // every name of the file must lead to one lock
	}
	lock, err := acquire(path)
	if err != nil {
		return fmt.Errorf("cannot lock %s: %w", path, err)
	}
	defer lock.Close()

	f, err := labels.Read(path)
	if err != nil {
		return err
	}
	switch {
	case !same(f.Find(out), from):
		return ErrChanged
	case to == nil:
		f.Remove(out)
	default:
		f.Put(*to)
	}
	data, err := f.Encode()
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	if err := disk.Write(path, data); err != nil {
		return err
	}
	// The content is on disk. This puts the rename there too, where the system can.
	if folder, err := os.Open(filepath.Dir(path)); err == nil {
		_ = folder.Sync()
		folder.Close()
	}
	return nil
}

// acquire takes a lock that the system releases if the process dies. It is on the
// folder, as the file is replaced and a lock file would litter the repository.
func acquire(path string) (*flock.Flock, error) {
	folder := filepath.Dir(path)
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return nil, err
	}
	lock := flock.New(folder, flock.SetFlag(os.O_RDONLY))
	if runtime.GOOS == "windows" { // which cannot lock a folder
		lock = flock.New(path + ".lock")
	}
	ctx, cancel := context.WithTimeoutCause(context.Background(), 30*time.Second,
		errors.New("another program has held it for 30 seconds"))
	defer cancel()
	if locked, err := lock.TryLockContext(ctx, 2*time.Millisecond); !locked {
		if ctx.Err() != nil {
			err = context.Cause(ctx)
		}
		return nil, err
	}
	return lock, nil
}
