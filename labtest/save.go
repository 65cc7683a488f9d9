package labtest

import (
	"errors"
	"fmt"
	"path/filepath"
	"reflect"
	"strings"

	"github.com/golabtest/go-labtest/internal/files/disk"
	"github.com/golabtest/go-labtest/internal/values/plainjson"
	"github.com/golabtest/go-labtest/labtest/internal/datafile"
	"github.com/golabtest/go-labtest/labtest/media"
)

// savedCase is a form that other tools read too, so it has no version: input,
// expected_output and metadata never change, and the rest appear only if used.
type savedCase[I, O any] struct {
	Name     string            `json:"name,omitempty"`
	Input    I                 `json:"input"`
	Expected *O                `json:"expected_output,omitempty"`
	Accepted []O               `json:"accepted_outputs,omitempty"`
	Tags     map[string]string `json:"tags,omitempty"`
	Metadata map[string]any    `json:"metadata"`
}

// Save writes the dataset as JSON or JSON Lines, by the extension of path. It
// replaces the file whole or not at all, and makes its folder if need be.
//
// Each media.File goes into the folder "media" beside it, named by its hash.
//
// What is saved loads back equal. A dataset that would not, because of an
// unexported field or text that is not UTF-8, say, is refused.
func (d Dataset[I, O]) Save(path string) error {
	text, err := d.encode(datafile.FormatOf(path))
	text, files := namingFiles(text, media.Find(d))
	if err == nil {
		err = d.loadsBack(path, text, files)
	}
	if err != nil {
		return fmt.Errorf("cannot save %s: %w", path, err)
	}
	for name, file := range files { // first, so that no dataset names a file that is missing
		if err := disk.Write(filepath.Join(filepath.Dir(path), name), file.Bytes()); err != nil {
			return err
		}
	}
	return disk.Write(path, []byte(text))
}

// namingFiles puts the path of each file in place of its reference.
func namingFiles(text string, files []media.File) (string, map[string]media.File) {
	byPath := map[string]media.File{}
	var pairs []string
	for _, file := range files {
		_, extension, _ := strings.Cut(file.Type(), "/")
		name := "media/" + file.SHA256() + "." + extension
		byPath[name] = file
		pairs = append(pairs, `"`+file.String()+`"`, `"`+name+`"`)
	}
	return strings.NewReplacer(pairs...).Replace(text), byPath
}

func (d Dataset[I, O]) encode(format datafile.Format) (text string, err error) {
	if format != datafile.JSON && format != datafile.JSONLines {
		return "", errors.New("the name must end in .json or .jsonl")
	}
	if len(d) == 0 {
		return "", errors.New("the dataset is empty")
	}
	indent := ""
	if format == datafile.JSON {
		indent = "  "
	}
	cases := make([]string, len(d))
	for i := range d {
		if cases[i], err = plainjson.Text(d[i].saved(), indent); err != nil {
			return "", fmt.Errorf("case %d: %w", i+1, err)
		}
	}
	if format == datafile.JSONLines {
		return strings.Join(cases, "\n") + "\n", nil
	}
	return "[\n  " + strings.ReplaceAll(strings.Join(cases, ",\n"), "\n", "\n  ") + "\n]\n", nil
}

func (c *Case[I, O]) saved() *savedCase[I, O] {
	s := &savedCase[I, O]{
		Name: c.Name, Input: emptyForNil(c.Input), Accepted: c.Accepted,
		Tags: c.Tags, Metadata: emptyForNil(c.Metadata),
	}
	if !c.lacksExpected() {
		s.Expected = new(emptyForNil(c.Expected))
	}
	return s
}

// emptyForNil keeps a nil list or map from being written as null, which would
// read as no value at all.
func emptyForNil[T any](value T) T {
	switch v := reflect.ValueOf(&value).Elem(); {
	case v.Kind() == reflect.Slice && v.IsNil():
		v.Set(reflect.MakeSlice(v.Type(), 0, 0))
	case v.Kind() == reflect.Map && v.IsNil():
		v.Set(reflect.MakeMap(v.Type()))
	}
	return value
}

func (d Dataset[I, O]) loadsBack(path, text string, files map[string]media.File) error {
	var back Dataset[I, O]
	file, err := datafile.Read(path, strings.NewReader(text), len(text))
	if err == nil {
		file.Media = files
		back, err = decodeDataset[I, O](file, loadSettingsOf[I, O](nil).layout)
	}
	if err != nil {
		return fmt.Errorf("it would not load back: %w", err)
	}
	for i := range d {
		if !d[i].Equal(back[i]) {
			return fmt.Errorf("case %d would load back changed: JSON holds only UTF-8 text, "+
				`and no unexported field, field tagged "-", or media.File in a value of type any`, i+1)
		}
	}
	return nil
}
