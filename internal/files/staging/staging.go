// Package staging holds files back until labreport update knows that every run
// went well. The test binaries of many packages write them, and none of those
// can know how the others end.
package staging

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/golabtest/go-labtest/internal/files/disk"
)

// Variable names the folder in which files wait. Only labreport sets it.
const Variable = "LABTEST_STAGING"

// Write replaces the file at path with data, or leaves that to [Commit] if
// [Variable] is set.
func Write(path string, data []byte) error {
	dir := os.Getenv(Variable)
	if dir == "" {
		return disk.Write(path, data)
	}
	path, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	// A waiting file is its destination, a zero byte and its content.
	name := fmt.Sprintf("%x", sha256.Sum256([]byte(path)))
	return disk.Write(filepath.Join(dir, name), append([]byte(path+"\x00"), data...))
}

// Commit writes the files that wait in dir, and returns the paths of those that
// it changed. If one cannot be written, it puts the others back as they were.
func Commit(dir string) (changed []string, err error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	var undo []func() error
	defer func() {
		for i := 0; err != nil && i < len(undo); i++ {
			err = errors.Join(err, undo[i]())
		}
	}()
	for _, entry := range entries {
		waiting, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		if err != nil {
			return nil, err
		}
		destination, data, _ := bytes.Cut(waiting, []byte{0})
		path := string(destination)
		old, unread := os.ReadFile(path)
		if unread == nil && bytes.Equal(old, data) {
			continue
		}
		if err := disk.Write(path, data); err != nil {
			return nil, err
		}
		changed = append(changed, path)
		undo = append(undo, func() error {
			if unread != nil {
				return os.Remove(path)
			}
			return disk.Write(path, old)
		})
	}
	return changed, nil
}
