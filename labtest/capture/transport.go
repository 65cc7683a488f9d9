package capture

import (
	"io"
	"net/http"

	"github.com/golabtest/go-labtest/internal/call/journal"
	"github.com/golabtest/go-labtest/labtest/internal/observe"
	"github.com/golabtest/go-labtest/labtest/internal/wire"
)

// Client returns a client that captures, on [http.DefaultTransport].
func Client() *http.Client { return &http.Client{Transport: Transport(nil)} }

// Transport returns a transport that captures the model calls that it hands to
// base. A nil base is [http.DefaultTransport]. A request that passes through
// several such transports is captured once.
func Transport(base http.RoundTripper) http.RoundTripper { return &transport{base} }

type transport struct{ base http.RoundTripper }

func (t *transport) next() http.RoundTripper {
	if t.base == nil {
		return http.DefaultTransport
	}
	return t.base
}

// RoundTrip implements [http.RoundTripper].
func (t *transport) RoundTrip(req *http.Request) (*http.Response, error) {
	ctx := req.Context()
	if req.Method != http.MethodPost || req.URL == nil || !observe.Wanted(ctx) {
		return t.next().RoundTrip(req)
	}
	to, isModel := endpointOf(req.URL.Path)
	if !isModel {
		return t.next().RoundTrip(req)
	}

	x := newExchange(req, to)
	sent := req.WithContext(observe.Watch(ctx, journal.Add(ctx, x)))
	if req.Body != nil && req.Body != http.NoBody {
		sent.Body = x.copyRequest(req)
	}
	resp, err := t.next().RoundTrip(sent)
	journal.Holding(ctx, x.responded(resp, err, ctx.Err() != nil))
	if err != nil || resp == nil {
		return resp, err
	}
	if resp.Request == sent {
		resp.Request = req
	}
	if resp.Body != nil && resp.Body != http.NoBody {
		resp.Body = &tee{resp.Body, x.receiving}
	}
	return resp, nil
}

// Offline implements [wire.Offline] for the transport underneath.
func (t *transport) Offline() bool {
	base, ok := t.base.(wire.Offline)
	return ok && base.Offline()
}

// CloseIdleConnections lets [http.Client.CloseIdleConnections] reach the transport underneath.
func (t *transport) CloseIdleConnections() {
	(&http.Client{Transport: t.next()}).CloseIdleConnections()
}

// tee shows each read of a body to note. To note, closing is the end of the body.
type tee struct {
	body io.ReadCloser
	note func(data []byte, err error)
}

func (t *tee) Read(p []byte) (int, error) {
	n, err := t.body.Read(p)
	t.note(p[:n], err)
	return n, err
}

func (t *tee) Close() error {
	t.note(nil, io.EOF)
	return t.body.Close()
}
