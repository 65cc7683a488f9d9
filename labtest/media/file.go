package media

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/golabtest/go-labtest/labtest/internal/rawdata"
)

// MaxSize is the size in bytes of the largest file, which is more than model
// providers take.
const MaxSize = 64 << 20

// A File is a PNG, JPEG, GIF or WebP image, or a PDF. It never changes, and a
// copy shares its bytes. Files with the same bytes are equal under ==. The zero
// File stands for no file.
type File struct {
	sum, mediaType, data string
}

// New makes a File of a copy of data. The media type is read from the bytes.
func New(data []byte) (File, error) {
	if len(data) > MaxSize {
		return File{}, fmt.Errorf("it is over the limit of %d MiB for a media file", MaxSize>>20)
	}
	f := File{data: string(data)}
	if f.mediaType = rawdata.MediaType(f.data); f.mediaType == "" {
		if strings.HasPrefix(f.data, "version https://git-lfs") {
			return File{}, errors.New("it is a Git LFS pointer: run git lfs pull")
		}
		return File{}, errors.New("it is no PNG, JPEG, GIF, WebP or PDF file")
	}
	sum := sha256.Sum256(data)
	f.sum = hex.EncodeToString(sum[:])
	return f, nil
}

// Read makes a File of the file at path.
func Read(path string) (File, error) {
	r, err := os.Open(path)
	if err != nil {
		return File{}, err
	}
	defer r.Close()
	data, err := io.ReadAll(io.LimitReader(r, MaxSize+1))
	if err != nil {
		return File{}, err
	}
	f, err := New(data)
	if err != nil {
		return File{}, fmt.Errorf("%s: %w", path, err)
	}
	return f, nil
}

// Type returns the media type, such as "image/png" or "application/pdf".
func (f File) Type() string { return f.mediaType }

// Size returns the number of bytes.
func (f File) Size() int { return len(f.data) }

// SHA256 returns the hash of the bytes, in hexadecimal.
func (f File) SHA256() string { return f.sum }

// Bytes returns a copy of the bytes.
func (f File) Bytes() []byte { return []byte(f.data) }

// Base64 returns the bytes in standard base64, as model APIs take them.
func (f File) Base64() string { return base64.StdEncoding.EncodeToString([]byte(f.data)) }

// DataURL returns the file as a data: URL.
func (f File) DataURL() string { return "data:" + f.mediaType + ";base64," + f.Base64() }

// IsZero reports whether f stands for no file.
func (f File) IsZero() bool { return f.sum == "" }

// Equal reports whether the files have the same bytes. go-cmp calls it.
func (f File) Equal(other File) bool { return f.sum == other.sum }

// String returns the reference that stands for the file in all text and JSON:
// "[image/png 5120 bytes sha256:" and 64 hexadecimal digits, then "]". For the
// zero File it returns "".
func (f File) String() string {
	if f.IsZero() {
		return ""
	}
	return fmt.Sprintf("[%s %d bytes sha256:%s]", f.mediaType, len(f.data), f.sum)
}

// GoString keeps the bytes out of %#v, with which assertion libraries print.
func (f File) GoString() string { return "media.File{" + f.String() + "}" }

// MarshalText returns the reference, as [File.String] does.
func (f File) MarshalText() ([]byte, error) { return []byte(f.String()), nil }

// UnmarshalText reads a data: URL in base64, or "" for no file. It refuses a
// reference, which does not hold the bytes.
func (f *File) UnmarshalText(text []byte) error {
	if len(text) == 0 {
		*f = File{}
		return nil
	}
	header, encoded, _ := strings.Cut(string(text), ",")
	if !strings.HasPrefix(header, "data:") || !strings.HasSuffix(header, ";base64") {
		return fmt.Errorf("%.60q does not hold a file's bytes, as a data: URL in base64 would", text)
	}
	data, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil {
		return fmt.Errorf("the data: URL is damaged: %w", err)
	}
	*f, err = New(data)
	return err
}
