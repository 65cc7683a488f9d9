// Package baseline reads and writes the files of NoRegression: JSON Lines, with
// a header that gives the version and then one line for each case, by name, so
// that a diff shows exactly the cases that moved.
package baseline

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/golabtest/go-labtest/internal/files/staging"
	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/labtest/internal/datafile"
)

const (
	version  = 1
	maxBytes = 1 << 30
)

// ErrNewer marks a file that a later labtest wrote.
var ErrNewer = errors.New("upgrade labtest to read it")

type header struct {
	Version int `json:"labtest_baseline"`
}

// Write replaces the file at path.
func Write(path string, entries []record.CaseScore) error {
	slices.SortFunc(entries, func(a, b record.CaseScore) int { return cmp.Compare(a.Name, b.Name) })
	var b bytes.Buffer
	fmt.Fprintf(&b, "{\"labtest_baseline\":%d}\n", version)
	for i := range entries {
		if err := json.MarshalWrite(&b, &entries[i]); err != nil {
			return fmt.Errorf("cannot write %s: %w", path, err)
		}
		b.WriteByte('\n')
	}
	return staging.Write(path, b.Bytes())
}

// Read returns the entries of the file at path, by name.
func Read(path string) (map[string]record.CaseScore, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || info.Size() > maxBytes {
		return nil, cmp.Or(err, fmt.Errorf("%s is larger than the limit of %d MiB", path, maxBytes>>20))
	}
	decoded, err := datafile.Read(path, file, 0)
	if err != nil {
		return nil, err
	}
	return parse(path, decoded.Text)
}

func parse(path, text string) (map[string]record.CaseScore, error) {
	var entries map[string]record.CaseScore
	number := 0
	fail := func(problem string) error {
		return fmt.Errorf("%s:%d: %s: restore the baseline from version control, "+
			"or rewrite it with LABTEST_UPDATE=baseline", path, max(number, 1), problem)
	}
	for line := range strings.Lines(text) {
		number++
		var h header
		var entry struct {
			record.CaseScore
			Score *float64 `json:"score"` // an absent score is not 0
		}
		switch line = strings.TrimSpace(line); {
		case line == "":
		case strings.HasPrefix(line, "<<<<<<<"):
			return nil, fail("a merge conflict")
		case entries == nil:
			if json.Unmarshal([]byte(line), &h) != nil || h.Version < 1 {
				return nil, fail(`the first line is not {"labtest_baseline":1}`)
			}
			if h.Version > version {
				return nil, fmt.Errorf("%s is a baseline of version %d, and this labtest knows version %d: %w", path,
					h.Version, version, ErrNewer)
			}
			entries = map[string]record.CaseScore{}
		case json.Unmarshal([]byte(line), &entry) != nil || entry.Name == "" || entry.Fingerprint == 0 ||
			entry.Score == nil || *entry.Score < 0 || *entry.Score > 1 || entry.Trials < 0 || entry.Variance < 0:
			return nil, fail("want a case's name, its score from 0 to 1 and its fingerprint, as JSON")
		case entries[entry.Name].Name != "":
			return nil, fail(fmt.Sprintf("the case %q is there twice", entry.Name))
		default:
			entry.CaseScore.Score = *entry.Score
			entries[entry.Name] = entry.CaseScore
		}
	}
	if entries == nil {
		return nil, fail("the file is empty")
	}
	return entries, nil
}
