package replay

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json"
)

// Version 1 has a file for each reply, named for its slot. Its ids are those of
// requests in which nothing is masked but keys in the path.
var isVersion1File = regexp.MustCompile(`^[0-9a-f]{20}-\d+-\d+\.json$`).MatchString

func version1Name(s slot) string { return fmt.Sprintf("%s-%d-%d.json", s.id, s.trial, s.repeat) }

// version1Series keeps the count of repeats apart, since requests that version 1
// tells apart may now have one id.
const version1Series = "1:"

type version1 struct {
	Schema   int           `json:"schema"`
	Request  storedRequest `json:"request"`
	Trial    int           `json:"trial"`
	Repeat   int           `json:"repeat"`
	Response struct {
		response
		Events []struct {
			MS   float64 `json:"ms"`
			Text string  `json:"text"`
		} `json:"events"`
	} `json:"response"`
}

func (f *folder) readVersion1IDs() map[string]bool {
	ids := map[string]bool{}
	for _, name := range f.list(isVersion1File) {
		id, _, _ := strings.Cut(name, "-")
		ids[id] = true
	}
	return ids
}

// version1ID returns the id under which version 1 recorded a request, or "".
func (f *folder) version1ID(r *request) string {
	ids := f.version1IDs()
	if len(ids) == 0 {
		return ""
	}
	// Version 1 took fewer variables for credentials.
	for _, url := range []string{r.plain.url, r.urlWithVariables} {
		text := r.plain
		text.url = url
		if id := text.id(); ids[id] {
			return id
		}
	}
	return ""
}

// loadVersion1 returns the reply in a slot, or nil if there is none.
func (f *folder) loadVersion1(s *slot) (*response, error) {
	if s == nil {
		return nil, nil
	}
	name := version1Name(*s)
	old, err := f.readVersion1(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	f.noteVersion1(name, false)
	return &old.Response.response, nil
}

func (f *folder) noteVersion1(name string, replaced bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.version1Used[name] = f.version1Used[name] || replaced
}

func (f *folder) readVersion1(name string) (*version1, error) {
	shown := f.shown + "/" + name
	data, err := readFile(filepath.Join(f.path, name), shown)
	if err != nil {
		return nil, err
	}
	old := new(version1)
	err = json.Unmarshal(data, old, json.RejectUnknownMembers(true))
	for _, e := range old.Response.Events {
		old.Response.Stream = append(old.Response.Stream, event(e))
	}
	if err == nil && old.Schema != 1 {
		err = errors.New(`it has no "schema": 1`)
	}
	if err == nil {
		err = old.Response.check()
	}
	if err != nil {
		return nil, damaged(shown, data, 0, err)
	}
	return old, nil
}

// moveOver copies a version 1 reply into the file of its case. The old file
// stays until [folder.prune] is sure that nothing needs it.
func (t *transport) moveOver(l *lookup, old *response) error {
	if l.file.use(l.slot) == nil {
		if err := t.save(l, old); err != nil {
			return err
		}
	}
	t.folder.noteVersion1(version1Name(*l.old), l.mayShare() && l.slot == *l.old)
	return nil
}
