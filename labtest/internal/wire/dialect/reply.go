package dialect

import (
	"bytes"
	"cmp"
	"math"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// Reply is a model's reply, or as much of it as has come. Of several choices or
// candidates it is the first.
type Reply struct {
	ID, Model  string
	Text       string
	Reasoning  string // what was shown of it, apart from the text
	Refusal    string
	ToolCalls  []ToolCall
	HasText    bool // there was text, if only an empty one
	Reasoned   bool // there was reasoning, if only hidden
	Begun      bool // a token of any kind has come
	FromOllama bool // it bears the signature of Ollama's chat completions

	Finish string // why it ended, in the provider's word
	Ending Ending
	Usage  Usage
	Error  *ServerError

	// Turn is the reply as the API takes it back, with its signatures: the
	// values to append to the messages or input of the next request. Gemini's is left out.
	Turn []jsontext.Value
}

// reader is what differs between the APIs in reading a reply.
type reader interface {
	whole(data []byte, into *gathered) error
	event(data []byte, into *gathered) error
	// complete adds the Turn, and whatever else the reader has held back.
	complete(r *Reply)
}

// gathered is what a reader has found so far.
type gathered struct {
	Reply
	text, reasoning, refusal strings.Builder
	in, out                  *float64
	cached, cacheWritten     float64
	closed                   bool // the API's last event has come
	found                    bool // something that only a reply of this API holds
}

func (g *gathered) addText(text string) {
	g.text.WriteString(text)
	g.HasText, g.Begun = true, g.Begun || text != ""
}

func (g *gathered) addReasoning(text string) {
	g.reasoning.WriteString(text)
	g.Reasoned, g.Begun = true, g.Begun || text != ""
}

func (g *gathered) identify(id, model loose) {
	g.ID, g.Model = cmp.Or(g.ID, string(id)), cmp.Or(g.Model, string(model))
}

// end notes a word with which the reply ended. A bad ending stays, whatever a
// later event says, since a gateway may close any stream with a stop of its own.
func (g *gathered) end(word string) {
	placeholder := g.Finish == "null" || g.Finish == "FINISH_REASON_UNSPECIFIED" // sent in place of no word
	if word != "" && (placeholder || EndingOf(g.Finish) != Failed && !endsBadly(g.Finish)) {
		g.Finish = word
	}
}

// usage returns the counts if they can be true. No prompt is empty and no text
// is free, so a server that says 0 does not count.
func (g *gathered) usage() Usage {
	if g.in == nil || g.out == nil {
		return Usage{}
	}
	for _, n := range []float64{*g.in, *g.out, g.cached, g.cacheWritten} {
		if n < 0 || n > math.MaxInt32 || n != math.Trunc(n) {
			return Usage{}
		}
	}
	if *g.in == 0 || *g.out == 0 && g.Begun {
		return Usage{}
	}
	return Usage{
		In: int(*g.in), Out: int(*g.out), Known: true,
		Cached: int(min(g.cached, *g.in)), CacheWritten: int(g.cacheWritten),
	}
}

// A Stream gathers a reply from its events.
type Stream struct {
	reader reader
	got    gathered
}

// NewStream returns a Stream for a reply of the API.
func NewStream(api API) *Stream {
	switch api {
	case Responses:
		return &Stream{reader: new(responsesReader)}
	case Anthropic:
		return &Stream{reader: &anthropicReader{byIndex: map[int]*growingBlock{}}}
	case Gemini:
		return &Stream{reader: new(geminiReader)}
	}
	return &Stream{reader: &chatReader{byIndex: map[int]*growingCall{}}}
}

// Event reads one server-sent event, and keeps no hold of data. It returns
// [ErrForeign] or nil: an error of the server goes to [Reply.Error], and closes
// the stream.
func (s *Stream) Event(name string, data []byte) error {
	if len(data) == 0 && name != "error" {
		return nil
	}
	if !s.got.Begun {
		s.got.FromOllama = signedByOllama(data)
	}
	e := ReadError(data)
	if e == nil && name == "error" {
		e = describeError(data, data)
	}
	switch {
	case e != nil:
		_ = s.reader.event(data, &s.got) // it may also say what was spent
		s.got.Error, s.got.closed = cmp.Or(s.got.Error, e), true
	case string(data) == "[DONE]":
		s.got.closed = true
		if !s.got.Begun && s.got.Finish == "" && s.got.Error == nil {
			return ErrForeign
		}
	default:
		return s.reader.event(data, &s.got)
	}
	return nil
}

// Begun reports whether a token of any kind has come.
func (s *Stream) Begun() bool { return s.got.Begun }

// Closed reports whether the API's last event, or an error, has come. Gemini
// and some copies of chat completions have no last event.
func (s *Stream) Closed() bool { return s.got.closed }

// Reply returns what has come so far. It takes time in line with the reply's
// length, so it is not for every event.
func (s *Stream) Reply() Reply {
	g := &s.got
	r := g.Reply
	r.Text, r.Reasoning, r.Refusal = g.text.String(), g.reasoning.String(), g.refusal.String()
	r.Usage = g.usage()
	s.reader.complete(&r)
	r.Ending = endingOf(&r)
	return r
}

// ReadReply reads a reply that is no event stream. It returns [ErrForeign] or
// nil: an error of the server is in [Reply.Error].
func ReadReply(api API, body []byte) (Reply, error) {
	body = bytes.TrimPrefix(body, []byte("\uFEFF"))
	s := NewStream(api)
	s.got.Error, s.got.FromOllama = ReadError(body), signedByOllama(body)
	if err := s.reader.whole(body, &s.got); (err != nil || !s.got.found) && s.got.Error == nil {
		return Reply{}, ErrForeign
	}
	return s.Reply(), nil
}

func signedByOllama(data []byte) bool { return bytes.Contains(data, []byte(`"fp_ollama"`)) }
