package replay

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"
	"sync"
	"unicode/utf16"

	"github.com/go-json-experiment/json/jsontext"
)

// A member is one field of a JSON object. Each call of a conversation sends the
// items of the call before again, so requests are read and stored item by item.
type member[T any] struct {
	name  string
	list  bool
	items []T // the elements of a list, or else the one value
}

// splitObject returns the members of a JSON object. The items are parts of data.
func splitObject(data []byte) (members []member[[]byte], ok bool) {
	// Looking for duplicates is slow, and is left to whoever formats an item.
	d := jsontext.NewDecoder(bytes.NewBuffer(data), jsontext.AllowDuplicateNames(true))
	if token, _ := d.ReadToken(); token.Kind() != '{' {
		return nil, false
	}
	for d.PeekKind() == '"' {
		name, err := d.ReadToken()
		if err != nil {
			return nil, false
		}
		m := member[[]byte]{name: name.String()}
		if m.list = d.PeekKind() == '['; m.list {
			_, _ = d.ReadToken() // just seen, as is the end of the list below
		}
		for m.list && d.PeekKind() != ']' || !m.list && len(m.items) == 0 {
			item, err := d.ReadValue()
			if err != nil {
				return nil, false
			}
			end := int(d.InputOffset())
			m.items = append(m.items, data[end-len(item):end])
		}
		if m.list {
			_, _ = d.ReadToken()
		}
		members = append(members, m)
	}
	closing, _ := d.ReadToken()
	ok = closing.Kind() == '}'
	_, err := d.ReadToken()
	return members, ok && errors.Is(err, io.EOF)
}

// joinObject is the reverse of [splitObject].
func joinObject[T any](members []member[T], text func(T) string) string {
	size := len("{}")
	for _, m := range members {
		size += len(m.name) + len(`"":[],`)
		for _, item := range m.items {
			size += len(text(item)) + len(",")
		}
	}
	var b strings.Builder
	b.Grow(size)
	b.WriteByte('{')
	for i, m := range members {
		if i > 0 {
			b.WriteByte(',')
		}
		b.WriteString(quoted(m.name) + ":")
		if m.list {
			b.WriteByte('[')
		}
		for j, item := range m.items {
			if j > 0 {
				b.WriteByte(',')
			}
			b.WriteString(text(item))
		}
		if m.list {
			b.WriteByte(']')
		}
	}
	b.WriteByte('}')
	return b.String()
}

func quoted(text string) string {
	inJSON, _ := jsontext.AppendQuote(nil, text) // it mends invalid UTF-8
	return string(inJSON)
}

// canonical returns JSON with its keys sorted, and no needless space or escape.
// Numbers keep their spelling: as floats, two long ids could become one.
func canonical(data []byte) (string, bool) {
	v := jsontext.Value(data).Clone()
	err := v.Format(jsontext.ReorderRawObjects(true))
	return string(v), err == nil
}

// readObject reads the body of a request, if it is a JSON object.
func (rd *reader) readObject(r *request, body []byte) bool {
	members, ok := splitObject(body)
	if !ok {
		return false
	}
	slices.SortFunc(members, func(a, b member[[]byte]) int { // as canonical sorts
		return slices.Compare(utf16.Encode([]rune(a.name)), utf16.Encode([]rune(b.name)))
	})
	var kept []member[*piece]
	var dropped []string
	guessed, anyMasked := r.guessed, false
	for i, m := range members {
		if i > 0 && m.name == members[i-1].name {
			return false
		}
		if !m.list && m.items[0][0] == '"' && rd.drops(m.name) {
			value, _ := jsontext.AppendUnquote(nil, m.items[0])
			dropped = append(dropped, string(value))
			continue
		}
		pieces := make([]*piece, len(m.items))
		for j, item := range m.items {
			if pieces[j] = rd.readItem(m.name, item); pieces[j] == nil {
				return false
			}
			guessed = append(guessed, pieces[j].guessed...)
			anyMasked = anyMasked || pieces[j].masked != pieces[j].plain
		}
		kept = append(kept, member[*piece]{m.name, m.list, pieces})
	}
	r.secrets.Add(dropped...)
	r.guessed = guessed
	r.plain.body = joinObject(kept, func(p *piece) string { return p.plain })
	r.named.body = r.plain.body
	if anyMasked {
		r.named.body = joinObject(kept, func(p *piece) string { return p.masked })
	}
	return true
}

// readItem returns nil for an item that has no canonical form.
func (rd *reader) readItem(name string, item []byte) *piece {
	if p := rd.pieces.get(name, item); p != nil {
		return p
	}
	text, ok := canonical(item)
	if !ok {
		return nil
	}
	label := quoted(name) + ":" // which may make the item a credential
	p := rd.maskNamed(label + text)
	p.plain = p.plain[len(label):]
	if p.masked, ok = strings.CutPrefix(p.masked, label); !ok {
		p.masked = p.plain // a name that holds one is left to maskRequest
	}
	rd.pieces.put(name, item, &p)
	return &p
}

// pieceCache spares a long conversation the sorting and masking of its earlier
// messages, which would take most of the time of a replay.
type pieceCache struct {
	mu     sync.RWMutex
	pieces map[pieceKey]*piece
	size   int
}

type pieceKey struct{ name, item string }

// maxCached is how many bytes of items the cache holds before it starts afresh.
const maxCached = 16 << 20

func (c *pieceCache) get(name string, item []byte) *piece {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return c.pieces[pieceKey{name, string(item)}]
}

func (c *pieceCache) put(name string, item []byte, p *piece) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.size += len(item); c.pieces == nil || c.size > maxCached {
		c.pieces, c.size = map[pieceKey]*piece{}, len(item)
	}
	c.pieces[pieceKey{name, string(item)}] = p
}
