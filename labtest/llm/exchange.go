package llm

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/golabtest/go-labtest/labtest/internal/observe"
	"github.com/golabtest/go-labtest/labtest/internal/wire"
	"github.com/golabtest/go-labtest/labtest/internal/wire/compose"
	"github.com/golabtest/go-labtest/labtest/internal/wire/dialect"
)

// Limits on a reply, in MiB. A stream spends some 300 bytes on each token.
const (
	maxReply  = 16
	maxStream = 64
)

var errCut = errors.New("the stream ended before the reply did")

// ask makes one model call, with its retries. If the server lacks a feature that
// the request can do without, this and all later requests do without it.
func (c *client) ask(ctx context.Context, r compose.Request) (got dialect.Reply, err error) {
	original, err := compose.Body(c.api, r)
	if err != nil {
		return got, hopeless{fmt.Errorf("an option's value cannot be sent: %w", err)}
	}
	var refused []byte
	for {
		sendCtx, body := ctx, original
		if r.Avoid = compose.Feature(c.avoided.Load()); r.Avoid != 0 {
			sendCtx = wire.WithOriginal(ctx, original)
			body, _ = compose.Body(c.api, r) // of the same values as the original
		}
		if bytes.Equal(body, refused) {
			return got, err
		}
		err = c.persist(ctx, func() (err error) {
			got, err = c.exchange(sendCtx, body)
			return err
		})
		e, fromServer := errors.AsType[*serverError](err)
		if !fromServer || e.unsupported() == 0 {
			return got, err
		}
		c.avoided.Or(uint32(e.unsupported()))
		refused = body
	}
}

// post sends a body, and hands a response that has a good status to read.
func (c *client) post(ctx context.Context, body []byte, read func(*http.Response) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, c.url, bytes.NewReader(body))
	if err != nil {
		return wire.Final(wire.Cause(err))
	}
	req.Header = c.header.Clone()
	resp, err := c.http.Do(req)
	if err != nil {
		return c.secrets.ScrubError(wire.Cause(err))
	}
	defer resp.Body.Close()
	if resp.StatusCode/100 != 2 {
		return c.failure(resp)
	}
	if err := read(resp); err != nil {
		return err
	}
	// A connection is reused only if its body is read to the end.
	defer time.AfterFunc(time.Second, cancel).Stop()
	_, _ = io.CopyN(io.Discard, resp.Body, 64<<10)
	return nil
}

// exchange makes one attempt at a model call.
func (c *client) exchange(ctx context.Context, body []byte) (got dialect.Reply, err error) {
	ctx, step := observe.ModelCall(ctx, c.api, body, c.price)
	billed := false
	err = c.post(ctx, body, func(resp *http.Response) (err error) {
		if wire.IsEventStream(resp.Header) {
			stream := dialect.NewStream(c.api)
			err = c.readStream(resp.Body, stream, step)
			got = stream.Reply()
		} else {
			got, err = c.readWhole(resp.Body)
		}
		if got.Error != nil {
			err = c.serverError(http.StatusOK, got.Error)
		}
		billed = got.Error == nil || got.Begun // the model may have run
		return err
	})
	step.End(got, err, billed)
	return got, err
}

func (c *client) readAll(body io.Reader, mib int) ([]byte, error) {
	data, err := io.ReadAll(wire.Limit(body, mib))
	if err != nil {
		return nil, fmt.Errorf("reading the reply: %w", c.secrets.ScrubError(err))
	}
	return data, nil
}

func (c *client) readWhole(body io.Reader) (got dialect.Reply, err error) {
	data, err := c.readAll(body, maxReply)
	if err != nil {
		return got, err
	}
	if got, err = dialect.ReadReply(c.api, data); err != nil {
		return got, c.foreign(data)
	}
	return got, nil
}

func (c *client) readStream(body io.Reader, stream *dialect.Stream, step *observe.Call) error {
	events := wire.NewEvents(wire.Limit(body, maxStream))
	for !stream.Closed() {
		e, err := events.Next()
		switch {
		case errors.Is(err, io.EOF) && stream.Reply().Ending == dialect.Unfinished:
			return errCut
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return fmt.Errorf("reading the stream: %w", c.secrets.ScrubError(err))
		}
		begun := stream.Begun()
		if stream.Event(e.Name, e.Data) != nil {
			if !bytes.HasSuffix(e.Raw, []byte("\n")) && !json.Valid(e.Data) {
				return errCut
			}
			return c.foreign(e.Data)
		}
		if stream.Begun() && !begun {
			step.FirstToken()
		}
	}
	return nil
}

func (c *client) foreign(data []byte) error {
	return wire.Final(errors.New(
		"the reply is not what this API sends (is the base URL right?): " + c.quote(string(data))))
}
