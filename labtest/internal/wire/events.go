package wire

import (
	"bufio"
	"bytes"
	"io"
	"net/http"
	"strings"

	"github.com/golabtest/go-labtest/labtest/internal/wire/dialect"
)

// IsEventStream reports whether a response is made of server-sent events.
func IsEventStream(h http.Header) bool {
	return strings.HasPrefix(strings.ToLower(h.Get("Content-Type")), "text/event-stream")
}

// Event is one server-sent event. A comment or a stray blank line is an Event
// with no Data.
type Event struct {
	Name string
	Data []byte
	Raw  []byte // as sent, so the events of a stream add up to the stream
}

// Events reads server-sent events whose lines end in LF or CRLF.
type Events struct{ r *bufio.Reader }

// NewEvents returns a reader of the events in r, which the caller limits in size.
func NewEvents(r io.Reader) Events { return Events{bufio.NewReader(r)} }

// Next returns the next event, or [io.EOF] after the last. It reads no further
// than it must, so an event is returned when it arrives. The blank line after
// the last event may be missing.
func (s Events) Next() (Event, error) {
	var e Event
	for {
		line, err := s.r.ReadBytes('\n')
		if err != nil && (err != io.EOF || len(line)+len(e.Raw) == 0) {
			return Event{}, err
		}
		e.Raw = append(e.Raw, line...)
		line = bytes.TrimRight(bytes.TrimPrefix(line, []byte("\uFEFF")), "\r\n")
		field, value, _ := bytes.Cut(line, []byte(":"))
		value = bytes.TrimPrefix(value, []byte(" "))
		switch string(field) {
		case "event":
			e.Name = string(value)
		case "data":
			e.Data = append(append(e.Data, value...), '\n')
		}
		if len(line) == 0 || err != nil {
			e.Data = bytes.TrimSuffix(e.Data, []byte("\n"))
			if len(e.Data) == 0 && dialect.ReadError(e.Raw) != nil {
				e.Data = e.Raw // Gemini ends a stream that failed with an error and no "data:"
			}
			return e, nil
		}
	}
}
