package golden

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"

	"github.com/golabtest/go-labtest/internal/files/disk"
)

const (
	testdata  = "testdata"
	autoDir   = "golden" // within testdata, for the files that this package names
	fileExt   = ".golden"
	folderExt = ".cases"

	maxSize = 64 << 20
)

// A file is the place of one golden output, or of a Scorer's folder.
type file struct {
	root string // the absolute path of testdata
	name string // within root, slash-separated
}

func locate(name string) (file, error) {
	root, err := filepath.Abs(testdata)
	return file{root, name}, err
}

// String returns the path to show to the user.
func (f file) String() string { return path.Join(testdata, f.name) }

func (f file) path() string { return filepath.Join(f.root, filepath.FromSlash(f.name)) }

func (f file) read() (string, error) {
	info, err := os.Stat(f.path())
	switch {
	case err != nil:
		return "", err
	case !info.Mode().IsRegular():
		return "", fmt.Errorf("%s is not a regular file", f)
	case info.Size() > maxSize:
		return "", fmt.Errorf("%s is over the limit of %d MiB", f, maxSize>>20)
	}
	data, err := os.ReadFile(f.path())
	return string(data), err
}

// unportable matches what Windows refuses in a path: some characters, a final
// dot or space, and the names of devices.
var unportable = regexp.MustCompile(`(?i)[<>:"\\|?*\x00-\x1f]|[. ](/|$)|(^|/)(con|prn|aux|nul|com\d|lpt\d)([./]|$)`)

func (f file) write(content string) error {
	if len(content) > maxSize {
		return fmt.Errorf("the output for %s is over the limit of %d MiB", f, maxSize>>20)
	}
	err := f.statInside()
	isNew := errors.Is(err, fs.ErrNotExist)
	switch {
	case err != nil && !isNew:
		return fmt.Errorf("cannot write %s: %w", f, err)
	case isNew && unportable.MatchString(f.name):
		return fmt.Errorf("%s could not be checked out on Windows: choose a plainer name", f)
	}
	return disk.Write(f.path(), []byte(content))
}

// statInside fails if the file is missing, or if a link leads out of testdata.
func (f file) statInside() error {
	root, err := os.OpenRoot(f.root)
	if err != nil {
		return err
	}
	defer root.Close()
	_, err = root.Stat(filepath.FromSlash(f.name))
	return err
}
