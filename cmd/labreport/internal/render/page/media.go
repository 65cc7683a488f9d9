package page

import (
	"bufio"
	"fmt"
	"html"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/golabtest/go-labtest/internal/record"
)

// pageMedia is how many bytes of the cases' files a page holds in all.
const pageMedia = 96 << 20

// media gathers the files that the rows of a page hold, each once.
type media struct {
	stored map[string]*record.File
	held   []*record.File // in the order of the rows
	noted  map[string]bool
}

// A mediaEntry describes a file to media.js.
type mediaEntry struct {
	SHA256 string `json:"sha256"`
	Type   string `json:"type"`
	Size   int    `json:"size"`
	Image  bool   `json:"image,omitzero"` // an img element can draw it; anything else is only saved
	Why    string `json:"why,omitzero"`   // why it is not in the page
	Data   []byte `json:"base64,omitzero"`
}

func (p *Page) newMedia() *media {
	m := &media{stored: map[string]*record.File{}, noted: map[string]bool{}}
	for _, t := range p.tables {
		for _, run := range t.runs {
			for i := range run.Media {
				if f := &run.Media[i]; len(f.Data) > 0 {
					m.stored[f.SHA256] = f
				}
			}
		}
	}
	return m
}

// note takes the hashes of a trial's files, and returns them as inert text.
func (m *media) note(hashes []string) []string {
	hashes = slices.Clone(hashes)
	for i, hash := range hashes {
		if f := m.stored[hash]; f != nil && !m.noted[hash] {
			m.noted[hash], m.held = true, append(m.held, f)
		}
		hashes[i] = line(hash)
	}
	return hashes
}

// describe goes by a file's content, since the type in a report is only a claim.
func describe(f *record.File) mediaEntry {
	e := mediaEntry{SHA256: line(f.SHA256), Type: line(f.Type), Size: len(f.Data)}
	if mediaType, err := imageType(f.Data); err == nil {
		e.Type, e.Image = mediaType, true
	}
	return e
}

// embed writes each file as a script element of its own, which is parsed only
// when a case shows it.
func (m *media) embed(w *bufio.Writer) error {
	room := pageMedia
	for _, f := range m.held {
		e := describe(f)
		if len(f.Data) <= room {
			e.Data, room = f.Data, room-len(f.Data)
		} else {
			e.Why = fmt.Sprintf("a page holds at most %d MiB of files; labreport view shows them all", pageMedia>>20)
		}
		fmt.Fprintf(w, `<script type="application/json" data-media="%s">`, html.EscapeString(e.SHA256))
		if err := json.MarshalWrite(w, e, embedded); err != nil {
			return err
		}
		fmt.Fprintln(w, "</script>")
	}
	return nil
}
