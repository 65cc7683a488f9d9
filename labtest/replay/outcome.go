package replay

import (
	"bytes"
	"net/http"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/golabtest/go-labtest/labtest/internal/wire"
)

var lenient = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

// signs is what model APIs put in a reply or an event to say how it went.
type signs struct {
	Type    any            `json:"type"`
	Error   jsontext.Value `json:"error"`
	Choices []struct {
		FinishReason any `json:"finish_reason"`
	} `json:"choices"`
}

func signsOf(data []byte) signs {
	var s signs
	_ = json.Unmarshal(data, &s, lenient) // data of any other shape gives no sign
	return s
}

func (s signs) failed() bool {
	for _, c := range s.Choices {
		if c.FinishReason == "error" || c.FinishReason == "abort" || c.FinishReason == "insufficient_system_resource" {
			return true
		}
	}
	switch string(s.Error) {
	case "", "null", "false", "0", `""`, "[]", "{}":
		return s.Type == "error" || s.Type == "response.failed"
	}
	return true
}

// failed reports whether a reply that is no stream is an error, whatever its status.
func failed(req *http.Request, resp *http.Response, body []byte) bool {
	if resp.StatusCode/100 != 2 {
		return true
	}
	if jsontext.Value(body).IsValid(lenient) {
		return signsOf(body).failed()
	}
	// JSON was promised, or asked for and a page came: all that is left is a value a line.
	kind := resp.Header.Get("Content-Type")
	isJSON := strings.Contains(kind, "json") && !strings.Contains(kind, "json-seq")
	wantedJSON := req.Header.Get("Accept") == "application/json" && (kind == "" || strings.HasPrefix(kind, "text/html"))
	if !isJSON && !wantedJSON {
		return false
	}
	for line := range bytes.Lines(body) {
		if len(bytes.TrimSpace(line)) > 0 && (!jsontext.Value(line).IsValid(lenient) || signsOf(line).failed()) {
			return true
		}
	}
	return len(body) == 0 && resp.StatusCode == http.StatusOK && req.Method != http.MethodHead
}

// progress follows a stream, to tell one that ended from one that was cut.
type progress struct {
	failed bool
	closed bool // the API's last event has come
	open   bool // the stream is of a known API, which has more to send
	torn   bool // the latest event lacks its end
	begun  bool
}

func (p *progress) note(e wire.Event) {
	if len(e.Raw) == 0 {
		return
	}
	p.torn = !bytes.HasSuffix(e.Raw, []byte("\n")) && !jsontext.Value(e.Data).IsValid(lenient)
	s, done := signsOf(e.Data), string(e.Data) == "[DONE]"
	p.failed = p.failed || e.Name == "error" || s.failed() || done && !p.begun
	p.begun = p.begun || len(e.Data) > 0
	switch {
	case done, s.Type == "message_stop", s.Type == "response.completed", s.Type == "response.incomplete":
		p.closed = true
	case s.Type == "message_start", s.Type == "response.created":
		p.open = true
	case len(s.Choices) > 0:
		p.open = s.Choices[0].FinishReason == nil || s.Choices[0].FinishReason == ""
	}
}

func (p *progress) mayEnd() bool { return p.begun && !p.open && !p.torn }
