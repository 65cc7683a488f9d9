package replay

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/golabtest/go-labtest/labtest/internal/wire"
)

// A history is the requests and replies of a file so far. It lets a request
// refer to what is already there, so that each message is stored once:
//
//	"@<id> messages[0:12]"     those items of the same field of an earlier request
//	"@<id> reply <hash>"       a text from the reply to that request
//
// No reply depends on a reference, so one that an edit has broken is left as text.
type history struct {
	requests map[string]pastRequest // by id
	items    map[pieceKey]itemPlace // the latest place of each
	texts    map[string]string      // the insides of JSON strings, by reference
	textRefs map[string]string      // the reverse
}

type pastRequest struct {
	stored  *storedRequest
	members []member[string] // with no references; nil unless it is a JSON object
}

type itemPlace struct {
	id    string
	index int
}

var itemsRef = regexp.MustCompile(`^"@([0-9a-f]{20}) [^"]*\[(\d+):(\d+)\]"$`)

// The shortest value and text that are worth a reference. A message always is.
const minItem, minText = 48, 12

func newHistory() *history {
	return &history{map[string]pastRequest{}, map[pieceKey]itemPlace{}, map[string]string{}, map[string]string{}}
}

// add takes the next exchange of a file.
func (h *history) add(e *exchange) {
	if _, known := h.requests[e.ID]; !known && e.Request != nil {
		past := pastRequest{stored: e.Request}
		members, _ := splitObject(e.Request.bytes())
		for _, m := range members {
			items := h.expand(m)
			for i, item := range items {
				h.items[pieceKey{m.name, item}] = itemPlace{e.ID, i}
			}
			past.members = append(past.members, member[string]{m.name, m.list, items})
		}
		h.requests[e.ID] = past
	}
	parts, _ := wire.SplitTexts(string(e.Response.JSON) + `"text":` + quoted(e.Response.Says))
	for i := 1; i < len(parts); i += 2 {
		text, _ := canonical([]byte(`"` + parts[i] + `"`)) // as a request will have it
		if text = text[1 : len(text)-1]; len(text) >= minText {
			ref := fmt.Sprintf("@%s reply %.4x", e.ID, sha256.Sum256([]byte(text)))
			h.texts[ref], h.textRefs[text] = text, ref
		}
	}
}

func (h *history) itemsOf(id, name string) []string {
	for _, m := range h.requests[id].members {
		if m.name == name {
			return m.items
		}
	}
	return nil
}

func (h *history) expand(m member[[]byte]) (items []string) {
	for _, item := range m.items {
		if ref := itemsRef.FindStringSubmatch(string(item)); ref != nil {
			source := h.itemsOf(ref[1], m.name)
			from, _ := strconv.Atoi(ref[2])
			to, _ := strconv.Atoi(ref[3])
			if from < to && to <= len(source) && len(items) < maxItems && (m.list || to-from == 1) {
				items = append(items, source[from:to]...)
				continue
			}
		}
		items = append(items, swapTexts(string(item), h.texts))
	}
	return items
}

// maxItems keeps references to references from growing a list without bound.
const maxItems = 1 << 16

func swapTexts(item string, swaps map[string]string) string {
	if len(swaps) == 0 {
		return item
	}
	parts, _ := wire.SplitTexts(item)
	for i := 1; i < len(parts); i += 2 {
		if other, ok := swaps[parts[i]]; ok {
			parts[i] = other
		}
	}
	return strings.Join(parts, "")
}

// request returns the request with an id, in full.
func (h *history) request(id string) requestText {
	past, known := h.requests[id]
	if !known {
		return requestText{}
	}
	r := past.stored.text()
	if len(past.stored.JSON) > 0 && past.members != nil {
		r.body = joinObject(past.members, func(item string) string { return item })
	}
	return r
}

// shorten returns a request as the next exchange of the file is to hold it.
func (h *history) shorten(id string, r requestText) *storedRequest {
	if _, known := h.requests[id]; known {
		return nil
	}
	stored := &storedRequest{Method: r.method, URL: r.url, Headers: r.headerMap()}
	members, isObject := splitObject([]byte(r.body))
	if !isObject {
		stored.content = contentOf([]byte(r.body))
		return stored
	}
	short := make([]member[string], len(members))
	for i, m := range members {
		short[i] = member[string]{m.name, m.list, h.shortenItems(m)}
	}
	body := jsontext.Value(joinObject(short, func(item string) string { return item }))
	if stored.content = contentOf(body); len(stored.JSON) == 0 { // too deep, or duplicate names
		stored.content = contentOf([]byte(r.body))
	}
	return stored
}

func (h *history) shortenItems(m member[[]byte]) (short []string) {
	for i := 0; i < len(m.items); {
		item := m.items[i]
		at, seen := h.items[pieceKey{m.name, string(item)}]
		isMessage := m.list && item[0] == '{'
		if !seen || !isMessage && len(item) < minItem || i >= maxItems {
			short, i = append(short, swapTexts(string(item), h.textRefs)), i+1
			continue
		}
		source, end := h.itemsOf(at.id, m.name), at.index
		for end < len(source) && i < len(m.items) && source[end] == string(m.items[i]) {
			end, i = end+1, i+1
		}
		if end == at.index { // only in an edited file, with two fields of one name
			short, i = append(short, string(item)), i+1
			continue
		}
		name := strings.ReplaceAll(m.name, `"`, "")
		short = append(short, quoted(fmt.Sprintf("@%s %s[%d:%d]", at.id, name, at.index, end)))
	}
	return short
}
