package view

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/record/labels"
)

// A caseRequest asks for a trial's input to become a case.
type caseRequest struct {
	Section string `json:"section"`
	Case    string `json:"case"`
	Agent   int    `json:"agent"`
	Trial   int    `json:"trial"`

	Name string `json:"name"`
	// Expected is nil if the output is right as it is. The page may have only a
	// shortened or escaped copy of that.
	Expected *string `json:"expected"`
}

// A datasetLine is a case as labtest.Load reads it from JSON Lines.
type datasetLine struct {
	Name     string            `json:"name"`
	Input    jsontext.Value    `json:"input"`
	Expected jsontext.Value    `json:"expected"`
	Tags     map[string]string `json:"tags,omitempty"`
}

type caseReply struct {
	File string `json:"file"`
	Load string `json:"load"` // the call that reads it, from the test's package
}

func (s *Server) addCase(w http.ResponseWriter, r *http.Request, sub subject) error {
	asked, err := readJSON[caseRequest](w, r)
	if err != nil {
		return err
	}
	run, i := sub.Trial(asked.Section, asked.Case, asked.Agent, asked.Trial)
	if i < 0 {
		return refuse(http.StatusNotFound, "the run has no such trial")
	}
	c, name := run.Case(i), strings.TrimSpace(asked.Name)
	if asked.Expected != nil {
		// A corrected struct stays one, however it was laid out.
		typed := jsontext.Value(*asked.Expected)
		if structured(c.Actual) && typed.Format() == nil {
			c.Actual = string(typed)
		} else {
			c.Actual = *asked.Expected
		}
	}
	switch {
	case sub.file.spool.Err() != nil:
		return sub.file.spool.Err()
	case name == "":
		return refuse(http.StatusBadRequest, "give the case a name")
	case c.Input == "":
		return errors.New("the run did not keep the input of this trial")
	case strings.TrimSpace(c.Actual) == "":
		return refuse(http.StatusBadRequest, "give the case its right answer")
	case slices.ContainsFunc(c.Media, func(hash string) bool { data, _ := sub.File(hash); return data == nil }):
		return errors.New("the saved run lacks a file of this trial")
	case !utf8.ValidString(c.Input) || !utf8.ValidString(c.Actual):
		return errors.New("the input or the answer is not UTF-8, which a dataset file cannot hold")
	}

	// The dataset goes where the test's labels would, under the same rules.
	notInAName := regexp.MustCompile(`[^\pL\pN_-]+`) // too large to compile as every command starts
	within := "testdata/" + notInAName.ReplaceAllString(run.Name, "_") + "-cases.jsonl"
	path, err := labels.Path(&record.Plan{Package: run.Package, Labels: within}, s.module)
	if err != nil {
		return err
	}
	s.adding.Lock()
	defer s.adding.Unlock()
	line := datasetLine{name, datasetValue(c.Input, run.Media), datasetValue(c.Actual, run.Media), c.Tags}
	if err := appendCase(path, line); err != nil {
		return fmt.Errorf("%s: %w", s.shortPath(path), err)
	}
	load := "Load"
	if len(c.Media) > 0 { // which text cannot hold
		load = "LoadAs[I, O]"
	}
	return writeJSON(w, caseReply{s.shortPath(path), fmt.Sprintf("labtest.%s(t, %q)", load, within)})
}

var fileReference = regexp.MustCompile(`\[[a-z]+/[a-z]+ \d+ bytes sha256:([0-9a-f]{64})\]`)

// datasetValue returns a recorded text as a dataset holds it, with each file in
// place of its reference.
func datasetValue(text string, files []record.File) jsontext.Value {
	if reference := fileReference.FindString(text); text == `"`+reference+`"` && reference != "" {
		text = reference // a file alone is recorded as its JSON
	}
	text = fileReference.ReplaceAllStringFunc(text, func(reference string) string {
		for _, f := range files {
			if f.SHA256 == fileReference.FindStringSubmatch(reference)[1] {
				return "data:" + f.Type + ";base64," + base64.StdEncoding.EncodeToString(f.Data)
			}
		}
		return reference
	})
	if structured(text) {
		return jsontext.Value(text)
	}
	quoted, _ := jsontext.AppendQuote(nil, text) // it is valid UTF-8
	return quoted
}

// structured reports whether a text is how a run records a struct, a map or a
// list of them. Written as JSON, it loads as that type, and into a string as the
// same text. A list of plain values would load as several right answers.
func structured(text string) bool {
	compact := jsontext.Value(text)
	return (strings.HasPrefix(text, "{") || strings.HasPrefix(text, "[{")) &&
		compact.Format() == nil && string(compact) == text
}

// appendCase adds a line to a dataset, and leaves every byte that it has.
func appendCase(path string, c datasetLine) error {
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
		return errors.New("it is not a regular file")
	}
	old, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	number := 0
	for line := range bytes.Lines(bytes.TrimPrefix(old, []byte("\ufeff"))) {
		var known struct {
			Name string `json:"name"`
		}
		if number++; len(bytes.TrimSpace(line)) > 0 && json.Unmarshal(line, &known) != nil {
			return fmt.Errorf("line %d is no case in JSON: mend it, or move the file away", number)
		} else if known.Name == c.Name {
			return refuse(http.StatusConflict, "line %d has a case named %q: choose another name", number, c.Name)
		}
	}
	line, err := json.Marshal(c, record.JSON)
	if err != nil {
		return err
	}
	if len(old) > 0 && !bytes.HasSuffix(old, []byte("\n")) {
		line = append([]byte("\n"), line...)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	// One appending write loses nothing that an editor or another viewer adds meanwhile.
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
	if err != nil {
		return err
	}
	_, err = file.Write(append(line, '\n'))
	return errors.Join(err, file.Sync(), file.Close())
}
