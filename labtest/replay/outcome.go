package replay

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/golabtest/go-labtest/labtest/internal/wire"
	"github.com/golabtest/go-labtest/labtest/internal/wire/dialect"
)

var lenient = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

var (
	errCutOff     = errors.New("it was cut off before its end")
	errEmpty      = errors.New("it was empty")
	errUnfinished = errors.New("the server never said that the model had finished")
)

// signs is the fields that show which API a reply or an event is of.
type signs struct {
	Type    string `json:"type"`
	Choices []struct {
		Delta        jsontext.Value `json:"delta"`
		FinishReason jsontext.Value `json:"finish_reason"`
	} `json:"choices"`
	Candidates []struct {
		Content struct {
			Parts jsontext.Value `json:"parts"`
		} `json:"content"`
	} `json:"candidates"`
	// Ollama's own API says "done":false in every line but the last.
	Model string `json:"model"`
	Done  *bool  `json:"done"`
}

func signsOf(data []byte) (s signs) {
	_ = json.Unmarshal(data, &s, lenient) // data of any other shape gives no sign
	return s
}

// apiOf returns the API of a reply by its path or, since a gateway may use any
// path, by the start of the reply. It returns "" for any other service.
func apiOf(r *request, data []byte) dialect.API {
	if api := dialect.ForPath(r.http.URL.Path); api != "" {
		if _, err := dialect.ReadRequest(api, r.sent); err == nil {
			return api
		}
	}
	switch s := signsOf(data); {
	case len(s.Choices) > 0 && len(s.Choices[0].Delta)+len(s.Choices[0].FinishReason) > 0:
		return dialect.Chat
	case s.Type == "message_start":
		return dialect.Anthropic
	case s.Type == "response.created":
		return dialect.Responses
	case len(s.Candidates) > 0 && len(s.Candidates[0].Content.Parts) > 0:
		return dialect.Gemini
	}
	return ""
}

func faultOfReply(reply dialect.Reply) error {
	switch {
	case reply.Ending.Whole():
		return nil
	case reply.Error != nil:
		return reported(reply.Error)
	case reply.Ending == dialect.Unfinished:
		return errUnfinished
	}
	return fmt.Errorf("the model ended with %q", reply.Finish)
}

func reported(e *dialect.ServerError) error { return fmt.Errorf("it reports an error: %w", e) }

// faultOf returns why a reply that is no event stream is not to be recorded, or nil.
func faultOf(r *request, resp *http.Response, body []byte) error {
	if resp.StatusCode/100 != 2 {
		return fmt.Errorf("its status is %d %s", resp.StatusCode, http.StatusText(resp.StatusCode))
	}
	kind := resp.Header.Get("Content-Type")
	body = bytes.TrimPrefix(body, []byte("\uFEFF"))
	switch {
	case isFrameType(kind):
		return faultOfFrames(r, kind, body)
	case jsontext.Value(body).IsValid(lenient):
		return faultOfJSON(r, body)
	case strings.Contains(kind, "json") && !strings.Contains(kind, "json-seq"):
	case r.http.Header.Get("Accept") == "application/json" &&
		(kind == "" || strings.HasPrefix(kind, "text/html")):
	default:
		return nil
	}

	// JSON was promised, or asked for and a page came: all that is left is a value a line.
	if len(body) == 0 && resp.StatusCode == http.StatusOK && r.plain.method != http.MethodHead {
		return errEmpty
	}
	p := progress{request: r, begun: true}
	for line := range bytes.Lines(body) {
		if len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		if !jsontext.Value(line).IsValid(lenient) {
			return errors.New("it is not the JSON that was expected, or was cut off")
		}
		p.note(wire.Event{Data: line, Raw: line})
	}
	return p.fault()
}

func faultOfJSON(r *request, body []byte) error {
	if e := dialect.ReadError(body); e != nil {
		return reported(e)
	}
	if api := dialect.ForPath(r.http.URL.Path); api != "" {
		if reply, _ := dialect.ReadReply(api, body); reply.Ending.Whole() {
			return nil // as a rule, with no need to read the request
		}
	}
	if api := apiOf(r, body); api != "" {
		reply, err := dialect.ReadReply(api, body)
		// A background response is whole when it is queued: the caller polls for the rest.
		if err == nil && !strings.Contains(r.plain.body, `"background":true`) {
			return faultOfReply(reply)
		}
	}
	if s := signsOf(body); s.Model != "" && s.Done != nil && !*s.Done {
		return errUnfinished
	}
	return nil
}

func faultOfFrames(r *request, kind string, body []byte) error {
	frames, whole := splitFrames(kind, body)
	if !whole {
		return errCutOff
	}
	p, open := progress{request: r}, false
	for _, f := range frames {
		if kind := f.header(":message-type"); kind == "exception" || kind == "error" {
			name := cmp.Or(f.header(":exception-type"), f.header(":error-code"))
			return reported(&dialect.ServerError{Type: name, Raw: f.payload})
		}
		data := f.payload
		switch f.header(":event-type") {
		case "messageStart", "contentBlockDelta":
			open = true
		case "messageStop":
			open = false
		case "chunk": // holds an event of the model's own API
			var chunk struct {
				Bytes []byte `json:"bytes"`
			}
			if json.Unmarshal(data, &chunk) == nil {
				data = chunk.Bytes
			}
		}
		p.note(wire.Event{Data: data, Raw: []byte("\n")})
	}
	if open {
		return errUnfinished
	}
	return p.fault()
}

// progress follows a stream, to tell one that ended from one that failed or was cut.
type progress struct {
	request *request
	model   *dialect.Stream // nil unless it is the reply of a known API
	failure *dialect.ServerError
	begun   bool // some data has come
	closed  bool // the last event has come
	torn    bool // the latest event lacks its end
	notDone bool // the latest line is Ollama's, and not its last
}

func (p *progress) note(e wire.Event) {
	if len(e.Raw) == 0 {
		return
	}
	p.torn = !bytes.HasSuffix(e.Raw, []byte("\n")) && !jsontext.Value(e.Data).IsValid(lenient) &&
		string(e.Data) != "[DONE]"
	if p.failure == nil {
		p.failure = dialect.ReadError(e.Data)
	}
	if p.failure == nil && e.Name == "error" {
		p.failure = &dialect.ServerError{Raw: e.Raw}
	}
	if string(e.Data) == "[DONE]" {
		p.closed = true
		return
	}
	if len(e.Data) == 0 {
		return
	}
	if p.model == nil {
		p.model = p.recognize(e.Data)
	}
	p.begun = true
	if p.model != nil {
		_ = p.model.Event(e.Name, e.Data) // if all are foreign, the reply stays unfinished
		p.closed = p.model.Closed()
	} else if s := signsOf(e.Data); s.Model != "" && s.Done != nil {
		p.notDone = !*s.Done
	}
}

func (p *progress) recognize(data []byte) *dialect.Stream {
	r := p.request
	if p.begun { // the request has been read already, and showed nothing
		r = &request{http: r.http}
	}
	if api := apiOf(r, data); api != "" {
		return dialect.NewStream(api)
	}
	return nil
}

// ended reports whether nothing that may follow can change the outcome.
func (p *progress) ended() bool { return p.closed || p.failure != nil }

// fault returns why the stream is not to be recorded if it stops here, or nil.
func (p *progress) fault() error {
	switch {
	case p.failure != nil:
		return reported(p.failure)
	case !p.begun:
		return errEmpty
	case p.torn:
		return errCutOff
	case p.model != nil:
		return faultOfReply(p.model.Reply())
	case p.notDone:
		return errUnfinished
	}
	return nil
}

// spokenText returns the text that a model's stream adds up to, for a reviewer,
// unless one event already shows it.
func (r *response) spokenText(req *request) string {
	var all strings.Builder
	for _, e := range r.Stream {
		all.WriteString(e.Text)
	}
	p, events := progress{request: req}, wire.NewEvents(strings.NewReader(all.String()))
	for e, err := events.Next(); err == nil; e, err = events.Next() {
		p.note(e)
	}
	if p.model == nil {
		return ""
	}
	if text := p.model.Reply().Text; !strings.Contains(all.String(), quoted(text)) {
		return text
	}
	return ""
}
