package dialect

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Request is what a model was asked.
type Request struct {
	Model    string    // empty where the URL names it
	Messages []Message // the system prompt first
	Tools    []string  // the names of those offered
	// Previous is the ID of a reply whose conversation the server has kept, and
	// which Messages continues.
	Previous string
}

type requestBody struct {
	Model    string `json:"model"`
	Version  string `json:"anthropic_version"` // in place of the model, on Vertex AI
	Previous string `json:"previous_response_id"`
	Prompt   struct {
		ID string `json:"id"` // of a stored prompt, which names the model
	} `json:"prompt"`

	System            content `json:"system"`
	Instructions      content `json:"instructions"`
	SystemInstruction entries `json:"systemInstruction,case:ignore"`

	Messages entries `json:"messages"`
	Input    entries `json:"input"`
	Contents entries `json:"contents"`

	Tools     []offeredTool `json:"tools"`
	Functions []named       `json:"functions"`
}

type named struct {
	Name string `json:"name"`
}

type offeredTool struct {
	Type         string  `json:"type"`
	Name         string  `json:"name"`
	Function     named   `json:"function"`
	Custom       named   `json:"custom"`
	Declarations []named `json:"functionDeclarations,case:ignore"`
}

// ReadRequest reads the body of a request. It returns [ErrForeign] or nil.
func ReadRequest(api API, body []byte) (Request, error) {
	r, _, err := ReadRequestAfter(nil, api, body)
	return r, err
}

// Bookmark is what was read of a request, for the next one to start from.
type Bookmark struct {
	api      API
	body     []byte
	start    int // of its list of messages, after the bracket
	ends     []entryEnd
	messages conversation
}

// entryEnd is how much had been read at the end of an entry of the list.
type entryEnd struct{ bytes, messages, lastCalls int }

// shared returns the ends of the entries that body has in the same place.
func (m *Bookmark) shared(api API, body []byte) []entryEnd {
	if m == nil || m.api != api {
		return nil
	}
	n, from := 0, 0
	for _, end := range m.ends {
		if end.bytes > len(body) || !bytes.Equal(body[from:end.bytes], m.body[from:end.bytes]) {
			break
		}
		n, from = n+1, end.bytes
	}
	return m.ends[:n:n]
}

// ReadRequestAfter is [ReadRequest] that does not read again the messages with
// which an earlier request began too. The caller must not change body afterwards.
func ReadRequestAfter(earlier *Bookmark, api API, body []byte) (Request, *Bookmark, error) {
	mark := &Bookmark{api: api, body: body, ends: earlier.shared(api, body)}
	rest, skipped := body, 0
	if len(mark.ends) > 0 {
		const standIn = "{}" // for all that is skipped
		end := mark.ends[len(mark.ends)-1]
		rest = slices.Concat(body[:earlier.start], []byte(standIn), body[end.bytes:])
		skipped = len(body) - len(rest)
		if mark.messages = slices.Clone(earlier.messages[:end.messages]); end.messages > 0 {
			last := &mark.messages[end.messages-1] // later entries may have added tool calls to it
			last.ToolCalls = append([]ToolCall(nil), last.ToolCalls[:end.lastCalls]...)
		}
	}
	var b requestBody
	if err := decode(rest, &b); err != nil {
		return Request{}, nil, err
	}
	found, ours := b.list(api)
	if !ours {
		return Request{}, nil, ErrForeign
	}
	list := found.list
	if mark.start = found.start; len(mark.ends) > 0 {
		if found.start != earlier.start { // the body has its list twice
			return ReadRequestAfter(nil, api, body)
		}
		list = list[1:]
	}
	for i := range list {
		if mark.messages.add(&list[i]) != nil {
			return Request{}, nil, ErrForeign
		}
		end := entryEnd{bytes: list[i].end + skipped, messages: len(mark.messages)}
		if end.messages > 0 {
			end.lastCalls = len(mark.messages[end.messages-1].ToolCalls)
		}
		if found.start > 0 {
			mark.ends = append(mark.ends, end)
		}
	}
	return b.request(mark.messages), mark, nil
}

// list returns the request's messages, and whether it is a request of the API.
func (b *requestBody) list(api API) (entries, bool) {
	switch api {
	case Anthropic:
		return b.Messages, b.Messages.list != nil && cmp.Or(b.Model, b.Version) != ""
	case Responses:
		return b.Input, cmp.Or(b.Model, b.Prompt.ID, b.Previous) != ""
	case Gemini:
		return b.Contents, b.Contents.list != nil
	}
	return b.Messages, b.Messages.list != nil
}

func (b *requestBody) request(messages conversation) Request {
	var c conversation
	system := append(b.System, b.Instructions...)
	for _, e := range b.SystemInstruction.list {
		system = append(system, e.Parts...)
	}
	if c.addParts(System, system); len(c) == 1 && c[0].Text != "" {
		messages = append(c, messages...)
	}
	r := Request{Model: b.Model, Messages: messages, Previous: b.Previous}
	for _, t := range append(b.Tools, offeredTool{Declarations: b.Functions}) {
		if name := cmp.Or(t.Function.Name, t.Custom.Name, t.Name, t.Type); name != "" {
			r.Tools = append(r.Tools, name)
		}
		for _, d := range t.Declarations {
			r.Tools = append(r.Tools, d.Name)
		}
	}
	return r
}

// entries is a list of messages, or one, or just the user's text.
type entries struct {
	list  []entry
	start int // the offset after the bracket, or 0 if there is none
}

func (e *entries) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	*e = entries{}
	switch d.PeekKind() {
	case 'n':
		return d.SkipValue()
	case '"':
		e.list = make([]entry, 1)
		return json.UnmarshalDecode(d, &e.list[0].Parts)
	case '[':
	default:
		e.list = make([]entry, 1)
		return json.UnmarshalDecode(d, &e.list[0])
	}
	_, err := d.ReadToken()
	e.list, e.start = []entry{}, int(d.InputOffset())
	for err == nil && d.PeekKind() != ']' {
		e.list = append(e.list, entry{})
		last := &e.list[len(e.list)-1]
		if d.PeekKind() != '{' {
			return ErrForeign
		}
		err = json.UnmarshalDecode(d, last)
		last.end = int(d.InputOffset())
	}
	if err == nil {
		_, err = d.ReadToken()
	}
	return err
}
