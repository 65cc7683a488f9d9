package llm

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"time"

	"golang.org/x/time/rate"

	"github.com/golabtest/go-labtest/internal/scope"
	"github.com/golabtest/go-labtest/labtest/internal/wire"
	"github.com/golabtest/go-labtest/labtest/trace"
)

// Limits on a reply, in MiB. A stream spends some 300 bytes on each token.
const (
	maxReply  = 16
	maxStream = 64
)

// A dialect is what differs between providers.
type dialect interface {
	// fill adds the provider's own fields to the body of a request.
	fill(body map[string]any, r Request, stream bool)
	// whole reads a reply that came in one piece.
	whole(data []byte, into *reply) error
	// event reads one event of a streamed reply.
	event(data []byte, into *reply) (last bool, err error)
}

type price struct{ in, out float64 }

type client struct {
	dialect     dialect
	model       string
	keyVariable string

	base       string
	key, token string
	header     http.Header
	params     map[string]any
	http       http.Client
	stream     bool
	price      *price
	retries    int
	rate       *rate.Limiter
	broken     error // why no call can be made

	url, host string
	secrets   wire.Secrets
	throttle  throttle
}

// configure applies the options, and then lets authorize set the provider's headers.
func (c *client) configure(path string, opts []Option, authorize func(http.Header)) *client {
	c.header, c.params, c.retries = http.Header{}, map[string]any{}, 4
	c.http.Transport = wire.Transport
	c.key, c.token = strings.TrimSpace(c.key), strings.TrimSpace(c.token)
	for _, opt := range opts {
		opt(c)
	}
	if c.model == "" {
		c.misuse("the model's name is empty")
	}

	header := http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json"}}
	authorize(header)
	maps.Copy(header, c.header)
	c.header = header
	for name, values := range header {
		if strings.ContainsFunc(values[0], func(r rune) bool { return r < ' ' || r == 0x7f }) {
			c.misuse("the header %s holds a line break or another control character", name)
		}
		if wire.SecretHeader(name) {
			c.secrets.AddHeader(name, values)
		}
	}

	policy := c.http.CheckRedirect
	c.http.CheckRedirect = func(next *http.Request, via []*http.Request) error {
		if err := wire.Redirect(next, via); err != nil || policy == nil {
			return err
		}
		return policy(next, via)
	}
	if t, ok := c.http.Transport.(wire.Offline); ok && t.Offline() {
		c.rate = nil
	}

	base, err := url.Parse(strings.TrimSpace(c.base))
	if err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https" {
		c.misuse("the base URL is not of the form http://host:port/path or https://host/path") // it may hold a key
		return c
	}
	c.secrets.AddUser(base.User)
	c.secrets.AddPath(base.Path, wire.Environment())
	for name, values := range base.Query() {
		if wire.SecretParam(name) || wire.VagueParam(name) {
			c.secrets.Add(values...)
		}
	}
	c.url, c.host = base.JoinPath(path).String(), base.Host
	return c
}

// Format keeps the key out of a log that prints the model.
func (c *client) Format(f fmt.State, _ rune) {
	fmt.Fprint(f, c.model)
	if c.host != "" {
		fmt.Fprint(f, " at "+c.host)
	}
}

// Generate implements [Model].
func (c *client) Generate(ctx context.Context, r Request) (string, error) {
	text, hopeless, err := c.generate(ctx, r)
	if err != nil {
		err = fmt.Errorf("llm: %v: %w", c, err)
	}
	if hopeless {
		err = unworkable(ctx, err)
	}
	return text, err
}

func unworkable(ctx context.Context, err error) error {
	scope.From(ctx).AbortRun(err)
	return err
}

// generate also reports whether every later call would fail the same way.
func (c *client) generate(ctx context.Context, r Request) (text string, hopeless bool, err error) {
	body, err := c.encode(r)
	if err != nil {
		return "", true, err
	}
	var got *reply
	hopeless, err = c.persist(ctx, func() (err error) {
		got, err = c.exchange(ctx, body)
		return err
	})
	if err != nil {
		return "", hopeless, err
	}
	text, err = got.answer(c.secrets)
	return text, false, err
}

func (c *client) encode(r Request) ([]byte, error) {
	if c.broken != nil {
		return nil, c.broken
	}
	if r.Schema != "" && !json.Valid([]byte(r.Schema)) {
		return nil, errors.New("the request's Schema is not JSON")
	}
	body := maps.Clone(c.params)
	body["model"] = c.model
	if c.stream {
		body["stream"] = true
	}
	c.dialect.fill(body, r, c.stream)
	data, err := json.Marshal(body)
	if err != nil {
		return nil, fmt.Errorf("an option's value cannot be sent: %w", err)
	}
	return data, nil
}

// message is a turn as both providers take it.
type message struct {
	Role    Role   `json:"role"`
	Content string `json:"content"`
}

func appendMessages(to []message, r Request) []message {
	for _, m := range r.Messages {
		to = append(to, message{cmp.Or(m.Role, User), m.Text})
	}
	return to
}

// exchange makes one attempt.
func (c *client) exchange(ctx context.Context, body []byte) (*reply, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, c.url, bytes.NewReader(body))
	if err != nil {
		return nil, wire.Final(wire.Cause(err))
	}
	req.Header = c.header.Clone()
	resp, err := c.http.Do(req)
	if err != nil {
		return nil, c.secrets.ScrubError(wire.Cause(err))
	}
	defer resp.Body.Close()
	if resp.StatusCode/100 != 2 {
		return nil, c.refusal(resp)
	}

	got := new(reply)
	if wire.IsEventStream(resp.Header) {
		err = c.readStream(ctx, resp.Body, got)
		if err == nil {
			// A connection is reused only if its body is read to the end.
			defer time.AfterFunc(time.Second, cancel).Stop()
			_, _ = io.CopyN(io.Discard, resp.Body, 64<<10)
		}
	} else {
		err = c.readWhole(resp.Body, got)
	}
	if err == nil {
		c.meter(ctx, got)
	} else if _, declined := errors.AsType[*serverError](err); !declined || got.begun {
		trace.Unmetered(ctx) // the model may have run, and be billed
	}
	return got, err
}

func (c *client) readWhole(body io.Reader, into *reply) error {
	data, err := io.ReadAll(wire.Limit(body, maxReply))
	if err != nil {
		return fmt.Errorf("reading the reply: %w", c.secrets.ScrubError(err))
	}
	return c.explain(c.dialect.whole(data, into), data)
}

func (c *client) readStream(ctx context.Context, body io.Reader, into *reply) error {
	events := wire.NewEvents(wire.Limit(body, maxStream))
	for {
		e, err := events.Next()
		switch {
		case errors.Is(err, io.EOF) && into.finished:
			return nil
		case errors.Is(err, io.EOF):
			return errCut
		case err != nil:
			return fmt.Errorf("reading the stream: %w", c.secrets.ScrubError(err))
		case len(e.Data) == 0:
			continue
		}
		begun := into.begun
		last, err := c.dialect.event(e.Data, into)
		if e.Name == "error" {
			err = errReported
		}
		if err != nil {
			if !bytes.HasSuffix(e.Raw, []byte("\n")) && !json.Valid(e.Data) {
				return errCut
			}
			return c.explain(err, e.Data)
		}
		if into.begun && !begun {
			trace.FirstToken(ctx)
		}
		if last {
			return nil
		}
	}
}

var errCut = errors.New("the stream ended before the reply did")

// explain turns a dialect's complaint about data into an error for the user.
func (c *client) explain(err error, data []byte) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, errReported):
		return c.serverError(http.StatusOK, data)
	}
	return wire.Final(fmt.Errorf("the reply is not what this API sends (is the base URL right?): %s", excerpt(c.secrets.Scrub(string(data)))))
}

func (c *client) meter(ctx context.Context, r *reply) {
	in, out, known := r.tokens()
	switch {
	case !known:
		trace.Unmetered(ctx)
		return
	case c.price == nil:
		trace.Unpriced(ctx)
	default:
		trace.Cost(ctx, (float64(in)*c.price.in+float64(out)*c.price.out)/1e6)
	}
	trace.Tokens(ctx, in, out)
}
