package page

import (
	"bytes"
	"encoding/base64"
	"encoding/xml"
	"errors"
	"fmt"
	"html/template"
	"image"
	_ "image/gif" // for image.DecodeConfig, as are the next two
	_ "image/jpeg"
	_ "image/png"
	"io"
	"net/http"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/golabtest/go-labtest/internal/record"
)

// Limits on a scenario's files.
const (
	maxImage   = 4 << 20  // bytes
	pageImages = 16 << 20 // bytes in all
	maxPixels  = 50_000_000
	maxFiles   = 500
)

var imageExtensions = []string{".png", ".jpg", ".jpeg", ".gif", ".webp", ".svg"}

type file struct {
	Name  string
	Image template.URL
	Why   string // why an image is not shown
}

// An album embeds the images of one page.
type album struct{ used int }

// files lists a scenario's files. The names come from a report, which anyone
// may have written, so only what is an image and lies within the run's folder
// gets into the page.
func (a *album) files(run *record.Run) (shown, others []file) {
	for _, name := range run.Files[:min(len(run.Files), maxFiles)] {
		if !slices.Contains(imageExtensions, strings.ToLower(path.Ext(name))) {
			others = append(others, file{Name: name})
		} else if image, err := a.embed(run.Folder, name); err != nil {
			others = append(others, file{Name: name, Why: err.Error()})
		} else {
			shown = append(shown, file{Name: name, Image: image})
		}
	}
	return shown, others
}

func (a *album) embed(folder, name string) (template.URL, error) {
	data, err := readWithin(folder, name)
	switch {
	case err != nil:
		return "", errors.New("it cannot be read from the run's folder")
	case len(data) > maxImage:
		return "", fmt.Errorf("it is over %d MiB", maxImage>>20)
	case a.used+len(data) > pageImages:
		return "", fmt.Errorf("the page holds at most %d MiB of images", pageImages>>20)
	}
	mediaType, err := imageType(data)
	if err != nil {
		return "", err
	}
	a.used += len(data)
	return template.URL("data:" + mediaType + ";base64," + base64.StdEncoding.EncodeToString(data)), nil
}

// readWithin reads a regular file, up to one byte past maxImage.
func readWithin(folder, name string) ([]byte, error) {
	// Opening a named pipe would wait for ever, so each step looks first.
	if info, err := os.Stat(folder); err != nil || !info.IsDir() {
		return nil, os.ErrNotExist
	}
	root, err := os.OpenRoot(folder)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	if info, err := root.Stat(name); err != nil || !info.Mode().IsRegular() {
		return nil, os.ErrNotExist
	}
	f, err := root.Open(name)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return io.ReadAll(io.LimitReader(f, maxImage+1))
}

// imageType reads the media type of an image from its content, never its name.
func imageType(data []byte) (string, error) {
	if config, format, err := image.DecodeConfig(bytes.NewReader(data)); err == nil {
		if int64(config.Width)*int64(config.Height) > maxPixels {
			return "", fmt.Errorf("it has over %d million pixels", maxPixels/1_000_000)
		}
		return "image/" + format, nil
	}
	if sniffed := http.DetectContentType(data); sniffed == "image/webp" {
		return sniffed, nil
	}
	// In an img element, SVG runs no script and loads nothing.
	var svg struct {
		XMLName xml.Name `xml:"http://www.w3.org/2000/svg svg"`
	}
	if xml.Unmarshal(data, &svg) == nil {
		return "image/svg+xml", nil
	}
	return "", errors.New("it is no PNG, JPEG, GIF, WebP or SVG image")
}
