package golden

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/golabtest/go-labtest/labtest/media"
)

// A golden file holds a media.File as its reference. The bytes are in a file
// beside it, where a reviewer can look at them and a judge can be shown them.

// reference matches what a media.File is in JSON, and captures its extension and hash.
var reference = regexp.MustCompile(`"\[\w+/(\w+) \d+ bytes sha256:([0-9a-f]{64})\]"`)

// attachment returns the place of the bytes for a match of [reference].
func (f file) attachment(match []string) file {
	return file{f.root, strings.TrimSuffix(f.name, fileExt) + "." + match[2][:12] + "." + match[1]}
}

// attachments returns the places of the files that content refers to.
func (f file) attachments(content string) (places []file) {
	for _, match := range reference.FindAllStringSubmatch(content, -1) {
		if place := f.attachment(match); !slices.Contains(places, place) && place.statInside() == nil {
			places = append(places, place)
		}
	}
	return places
}

// attach writes an output's files beside f, and removes those that only its old content had.
func (f file) attach(files []media.File, old, content string) error {
	for _, m := range files {
		place := f.attachment(reference.FindStringSubmatch(`"` + m.String() + `"`))
		if data, err := place.read(); err == nil && data == string(m.Bytes()) {
			continue
		}
		if err := place.write(string(m.Bytes())); err != nil {
			return err
		}
	}
	kept := f.attachments(content)
	for _, place := range f.attachments(old) {
		if !slices.Contains(kept, place) {
			if err := os.Remove(place.path()); err != nil {
				return err
			}
		}
	}
	return nil
}

// withBytes returns content with a data: URL for each reference, from the files
// in like or else from those beside f.
func (f file) withBytes(content string, like any) (expanded string, err error) {
	own := media.Find(like)
	expanded = reference.ReplaceAllStringFunc(content, func(text string) string {
		match := reference.FindStringSubmatch(text)
		if at := slices.IndexFunc(own, func(m media.File) bool { return m.SHA256() == match[2] }); at >= 0 {
			return `"` + own[at].DataURL() + `"`
		}
		place := f.attachment(match)
		data, _ := place.read()
		m, _ := media.New([]byte(data))
		if m.SHA256() != match[2] {
			err = fmt.Errorf("%s is missing, or is not the file that was saved", place)
		}
		return `"` + m.DataURL() + `"`
	})
	return expanded, err
}
