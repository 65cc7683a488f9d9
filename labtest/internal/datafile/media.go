package datafile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/golabtest/go-labtest/labtest/media"
)

const maxMediaBytes int64 = 4 << 30 // of one dataset, all of which is held in memory

var errOutside = errors.New("a dataset may name only files in its own folder or below: " +
	"copy the file there, and give its relative path")

// mediaFile returns the file that v names or holds.
func (f *File) mediaFile(v Value) (file media.File, err error) {
	if v = v.opened(); v.kind == object { // as Hugging Face stores an image
		if inline := v.Member("bytes"); !inline.Missing() {
			v = inline
		} else if v = v.Member("path"); v.Missing() {
			return file, errors.New("want the path of an image or a PDF")
		}
	}
	name := strings.TrimSpace(v.Text())
	if name == "" || strings.HasPrefix(name, "data:") {
		err = file.UnmarshalText([]byte(name))
		return file, err
	}
	name = path.Clean(strings.ReplaceAll(name, `\`, "/"))
	if known, ok := f.Media[name]; ok {
		return known, nil
	}
	data, err := f.readBeside(name)
	if err != nil {
		return file, err
	}
	if file, err = media.New(data); err == nil {
		set(&f.Media, name, file)
	}
	return file, err
}

// readBeside reads a file in the dataset's folder. A dataset may come from
// anyone, and what it names is sent to a model, so no path or link may lead out.
func (f *File) readBeside(name string) ([]byte, error) {
	if !fs.ValidPath(name) || strings.Contains(name, ":/") { // a drive, or a URL
		return nil, errOutside
	}
	folder := f.fsys
	if folder == nil {
		root, err := os.OpenRoot(filepath.Dir(f.Path))
		if err != nil {
			return nil, err
		}
		defer root.Close()
		folder = root.FS()
	} else {
		var err error
		if folder, err = fs.Sub(folder, path.Dir(f.Path)); err != nil {
			return nil, err
		}
		// An fs.FS follows a link wherever it leads.
		for part := name; part != "."; part = path.Dir(part) {
			if info, err := fs.Lstat(folder, part); err == nil && info.Mode()&fs.ModeSymlink != 0 {
				return nil, fmt.Errorf("%s is a symbolic link: %w", quote(part), errOutside)
			}
		}
	}
	info, err := fs.Stat(folder, name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, errors.New("there is no such file in the dataset's folder")
	case err != nil:
		return nil, fmt.Errorf("%w (%w)", errOutside, err)
	case !info.Mode().IsRegular():
		return nil, errors.New("it is not a regular file")
	case info.Size() > media.MaxSize:
		return nil, fmt.Errorf("it is over the limit of %d MiB for a media file", media.MaxSize>>20)
	}
	if f.mediaBytes += info.Size(); f.mediaBytes > maxMediaBytes {
		return nil, fmt.Errorf("the dataset's files are over the limit of %d GiB: split it", maxMediaBytes>>30)
	}
	return fs.ReadFile(folder, name)
}
