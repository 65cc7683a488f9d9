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

// Change is the label of one output before and after an edit. Nil is no label.
type Change struct {
	Output        labels.Output
	Before, After *labels.Label
}

// ErrChanged is the error of an [Undo] that would discard a later edit.
var ErrChanged = errors.New("the label was changed elsewhere since, so it was left as it is")

// Set gives an output a label and a note, in place of those it has. A label that
// came from the queue stays in the sample when it is corrected out of turn.
func Set(path string, l labels.Label) (Change, error) {
	return apply(path, l.Output, func(old *labels.Label) (*labels.Label, error) {
		if old != nil && old.Queue {
			l.Queue, l.Trial, l.Witness = true, old.Trial, old.Witness
		} else if !l.Queue {
			l.Witness = labels.Witness{}
		}
		return &l, nil
	})
}

// Remove takes away the label of an output.
func Remove(path string, out labels.Output) (Change, error) {
	return apply(path, out, func(*labels.Label) (*labels.Label, error) { return nil, nil })
}

// Undo takes back a change.
func Undo(path string, c Change) error {
	_, err := apply(path, c.Output, func(now *labels.Label) (*labels.Label, error) {
		if !same(now, c.After) {
			return nil, ErrChanged
		}
		return c.Before, nil
	})
	return err
}

func same(a, b *labels.Label) bool {
	if a == nil || b == nil {
		return a == b
	}
	return a.Right == b.Right && a.Note == b.Note && a.Queue == b.Queue
}

// apply replaces the label of an output with what next makes of it.
func apply(path string, out labels.Output, next func(*labels.Label) (*labels.Label, error)) (Change, error) {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target // every name of the file must lead to one lock
	}
	lock, err := acquire(path)
	if err != nil {
		return Change{}, fmt.Errorf("cannot lock %s: %w", path, err)
	}
	defer lock.Close()

	f, err := labels.Read(path)
	if err != nil {
		return Change{}, err
	}
	before := f.Find(out)
	after, err := next(before)
	if err != nil {
		return Change{}, err
	}
	if after == nil {
		f.Remove(out)
	} else {
		f.Put(*after)
	}
	data, err := f.Encode()
	if err != nil {
		return Change{}, fmt.Errorf("cannot write %s: %w", path, err)
	}
	if err := disk.Write(path, data); err != nil {
		return Change{}, err
	}
	// The content is on disk. This puts the rename there too, where the system can.
	if folder, err := os.Open(filepath.Dir(path)); err == nil {
		_ = folder.Sync()
		folder.Close()
	}
	return Change{out, before, f.Find(out)}, nil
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
