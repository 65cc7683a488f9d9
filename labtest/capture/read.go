package capture

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/golabtest/go-labtest/internal/call/journal"
	"github.com/golabtest/go-labtest/internal/record/steps"
	"github.com/golabtest/go-labtest/internal/text/secret"
	"github.com/golabtest/go-labtest/labtest/internal/observe"
	"github.com/golabtest/go-labtest/labtest/internal/wire"
	"github.com/golabtest/go-labtest/labtest/internal/wire/dialect"
)

var (
	errTooLarge = fmt.Errorf("it is larger than the limit of %d MiB", maxBodyMiB)
	errCut      = errors.New("it was cut short, or not read to its end")
	errOtherAPI = errors.New("its API is none of chat completions, Responses, Anthropic's and Gemini's")
)

// read returns the report of the traffic so far, and whether that is final.
func (x *exchange) read(t traffic) (r journal.Report, over bool) {
	r = journal.Report{Source: journal.Wire, Start: t.start, End: t.end}
	request, requestErr := x.readRequest(t.request)
	reply, firstToken, replyErr := x.readReply(t)
	succeeded := t.status/100 == 2
	if t.status != 0 && replyErr == nil {
		r.End = t.reads[len(t.reads)-1].at // the agent may close the body much later, or never
	}
	over = t.end != 0 || r.End != 0 && succeeded && firstToken == 0 && !t.isStream

	isModel := x.certain || requestErr == nil || x.api != "" && (t.request.tooLarge || reply.Usage.Known)
	if !isModel || t.status/100 == 3 { // the request that a redirect leads to is captured in its turn
		return r, over
	}
	secrets := wire.Credentials(x.header, x.url) // a server may quote them
	secret.Note(secrets...)

	call := observe.Answered(observe.Asked(x.pool, request), reply)
	r.Call, r.FirstToken = call, firstToken
	r.Kind, r.Name = steps.Model, cmp.Or(request.Model, x.model, reply.Model, "model")
	switch {
	case t.status == 0 && t.err == nil:
		r.Error, call.Billed = observe.NoReply, true
	case t.status == 0:
		r.Error, call.Billed = wire.Cause(t.err).Error(), t.abandoned
	case !succeeded:
		r.Error = strings.TrimSpace(fmt.Sprint(t.status, " ", http.StatusText(t.status)))
		if reply.Error != nil {
			r.Error += ": " + reply.Error.Error()
		}
	case reply.Error != nil:
		r.Error, call.Billed = reply.Error.Error(), reply.Begun
	case errors.Is(replyErr, errOtherAPI):
		call.Billed, call.Unreadable, call.OtherAPI = true, true, true
	case replyErr != nil:
		r.Error = "the reply could not be read: " + cmp.Or(t.err, replyErr).Error()
		call.Billed, call.Unreadable, call.Tokens = true, true, journal.Tokens{}
	default:
		call.Billed = true
	}
	r.Error = secrets.Scrub(r.Error)
	return r, over
}

// plain returns the body without its compression. net/http removes that only
// if the agent did not ask for it by itself.
func (b body) plain() ([]byte, error) {
	switch {
	case b.tooLarge:
		return nil, errTooLarge
	case b.encoding == "", b.encoding == "identity":
		return b.data, nil
	case !strings.EqualFold(b.encoding, "gzip"):
		return nil, fmt.Errorf("it is compressed with %q, and only gzip is read", b.encoding)
	}
	r, err := gzip.NewReader(bytes.NewReader(b.data))
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(wire.Limit(r, maxBodyMiB))
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = nil // what is missing, if anything, shows when the data is read
	}
	return data, err
}

func (x *exchange) readRequest(b body) (dialect.Request, error) {
	data, err := b.plain()
	if err != nil {
		return dialect.Request{}, err
	}
	if x.api != "" {
		return observe.ReadRequest(x.pool, x.api, data)
	}
	var other struct {
		Model            string
		Messages, Prompt json.RawMessage
	}
	if json.Unmarshal(data, &other) != nil || other.Model == "" || other.Messages == nil && other.Prompt == nil {
		return dialect.Request{}, dialect.ErrForeign
	}
	return dialect.Request{Model: other.Model}, nil
}

// readReply returns as much of the reply as it can, with any reason why that is not all.
func (x *exchange) readReply(t traffic) (reply dialect.Reply, firstToken time.Duration, err error) {
	data, err := t.reply.plain()
	switch {
	case x.api == "":
		return dialect.Reply{Error: dialect.ReadError(data)}, 0, errOtherAPI
	case err != nil:
		return reply, 0, err
	case t.status/100 != 2:
		return dialect.Reply{Error: dialect.ReadError(data)}, 0, nil
	}
	// An SDK goes by what it asked for, so a server can get the content type wrong.
	start := bytes.TrimLeft(data, "\uFEFF \t\r\n")
	mayBeJSON := len(start) == 0 || start[0] == '{' || start[0] == '['
	if mayBeJSON || !t.isStream && !bytes.Contains(data, []byte("data:")) {
		reply, err = dialect.ReadReply(x.api, data)
		if err != nil && mayBeJSON && !json.Valid(start) {
			err = errCut
		}
		return reply, 0, err
	}
	return x.readStream(data, t.reads)
}

func (x *exchange) readStream(data []byte, reads []read) (dialect.Reply, time.Duration, error) {
	stream, events := dialect.NewStream(x.api), wire.NewEvents(bytes.NewReader(data))
	var firstToken time.Duration
	var fault error
	for size := 0; !stream.Closed(); {
		e, err := events.Next()
		if err != nil {
			break
		}
		size += len(e.Raw)
		// A last event that is torn spoils nothing if the reply had ended before it.
		if err := stream.Event(e.Name, e.Data); err != nil && bytes.HasSuffix(e.Raw, []byte("\n")) {
			fault = err
		}
		if firstToken == 0 && stream.Begun() {
			i, _ := slices.BinarySearchFunc(reads, size, func(r read, size int) int { return r.size - size })
			firstToken = reads[min(i, len(reads)-1)].at
		}
	}
	reply := stream.Reply()
	if fault == nil && !stream.Closed() && reply.Finish == "" {
		fault = errCut
	}
	return reply, firstToken, fault
}
