package replay

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/golabtest/go-labtest/internal/call/scope"
	"github.com/golabtest/go-labtest/internal/text/secret"
	"github.com/golabtest/go-labtest/labtest/internal/wire"
)

// The headers that say what a body means. The rest change with every reply or
// identify an account.
var keptHeaders = []string{"Content-Type", "Content-Encoding", "Link", "Location"}

// drainTime is how long the rest of a stream may take once its reader has closed it.
const drainTime = 30 * time.Second

type outcomeFunc func(got *response, whyNot error) error

// forward sends a request for real. When recording it calls done exactly once:
// with the response, or with why there is none to keep.
func (t *transport) forward(r *request, done outcomeFunc) (*http.Response, error) {
	scope.From(r.http.Context()).Note(func(n *scope.Notes) { n.Live = true })
	start := time.Now()
	resp, err := t.send(r)
	if err != nil {
		_ = done(nil, wire.Cause(err))
		return nil, wire.Cause(err)
	}
	got := &response{Status: resp.StatusCode, Headers: map[string]string{}}
	for _, values := range resp.Header {
		for i := range values {
			values[i] = r.secrets.Redact(values[i])
		}
	}
	for _, name := range keptHeaders {
		if values := resp.Header.Values(name); len(values) > 0 {
			got.Headers[name] = strings.Join(values, ", ")
		}
	}
	resp.Header.Del("Content-Length") // masking changes it

	if resp.StatusCode/100 == 2 && wire.IsEventStream(resp.Header) {
		got.MS = milliseconds(time.Since(start))
		resp.Body, resp.ContentLength = newTap(r, resp.Body, got, done, t.mode.records()), -1
		return resp, nil
	}

	defer resp.Body.Close()
	body, err := io.ReadAll(wire.Limit(resp.Body, maxBody))
	if err != nil {
		_ = done(nil, err)
		return nil, fmt.Errorf("replay: reading the reply: %w", err)
	}
	got.MS = milliseconds(time.Since(start))
	whyNot := faultOf(r, resp, body)
	if whyNot != nil {
		body = []byte(r.secrets.Scrub(string(body)))
	} else {
		body = []byte(r.secrets.Redact(string(body)))
		got.content = contentOf(body)
	}
	if err := done(got, whyNot); err != nil {
		return nil, err
	}
	resp.Body, resp.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
	return resp, nil
}

// send follows redirects itself, so that the last reply is recorded under the
// first request, and so that no client's policy can send credentials elsewhere.
func (t *transport) send(r *request) (*http.Response, error) {
	req := r.http.Clone(r.http.Context())
	req.RequestURI, req.Body, req.GetBody, req.ContentLength = "", nil, nil, int64(len(r.sent))
	if len(r.sent) > 0 {
		req.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(r.sent)), nil }
		req.Body, _ = req.GetBody()
	}
	req.Header.Del("Accept-Encoding") // a compressed body could be neither masked nor reviewed
	client := http.Client{Transport: t.next}
	if len(r.secrets) > 0 || r.named != r.plain {
		client.CheckRedirect = wire.Redirect
	}
	return client.Do(req)
}

// tap hands a stream on as it arrives, and records it once it is whole.
type tap struct {
	secrets  secret.Values
	upstream io.Closer
	events   wire.Events
	done     outcomeFunc
	unwatch  func() bool

	mu       sync.Mutex
	got      *response
	progress progress
	splicer  *wire.Splicer
	times    []float64 // of the events that it holds
	ended    bool      // done has been called, or has nothing to do
	pending  strings.Reader
	err      error // follows pending
}

func newTap(r *request, upstream io.ReadCloser, got *response, done outcomeFunc, keep bool) *tap {
	t := &tap{
		secrets: r.secrets, upstream: upstream, events: wire.NewEvents(wire.Limit(upstream, maxBody)),
		done: done, got: got, progress: progress{request: r}, splicer: wire.NewSplicer(r.secrets),
		ended: !keep,
	}
	// A reader that is cancelled may never close, and others may be waiting for this recording.
	t.unwatch = context.AfterFunc(r.http.Context(), func() {
		upstream.Close()
		t.mu.Lock()
		defer t.mu.Unlock()
		_ = t.end(context.Cause(r.http.Context()))
	})
	return t
}

func (t *tap) Read(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for t.pending.Len() == 0 {
		if t.err != nil {
			return 0, t.err
		}
		t.advance()
	}
	return t.pending.Read(p)
}

// advance reads one event. Readers stop at an error or at the last event, so
// the outcome is settled before either is handed on.
func (t *tap) advance() {
	start := time.Now()
	e, err := t.events.Next()
	t.times = append(t.times, milliseconds(time.Since(start)))
	t.progress.note(e)
	text := t.secrets.Redact(string(e.Raw))
	if t.progress.failure != nil {
		text = t.secrets.Scrub(text)
	}
	ready := t.splicer.Add(strings.ToValidUTF8(text, "\uFFFD")) // as the standard has every reader do
	last := err != nil || t.progress.ended()
	if last {
		ready = append(ready, t.splicer.Flush()...)
	}
	for i, text := range ready {
		if text != "" && !t.ended {
			t.got.Stream = append(t.got.Stream, event{t.times[i], text})
		}
	}
	t.times = t.times[len(ready):]
	t.pending.Reset(strings.Join(ready, ""))
	t.err = err
	if err != nil && !errors.Is(err, io.EOF) {
		t.err = t.secrets.ScrubError(err)
	}
	if last {
		whyNot := t.err
		if whyNot == nil || errors.Is(whyNot, io.EOF) {
			whyNot = t.progress.fault()
		}
		if err := t.end(whyNot); err != nil {
			t.pending.Reset("")
			t.err = err
		}
	}
}

func (t *tap) end(whyNot error) error {
	if t.ended {
		return nil
	}
	t.ended = true
	return t.done(t.got, whyNot)
}

// Close reads the rest, since a reader that stops early will need the same
// stream on replay.
func (t *tap) Close() error {
	defer time.AfterFunc(drainTime, func() { t.upstream.Close() }).Stop()
	t.mu.Lock()
	defer t.mu.Unlock()
	for !t.ended {
		t.advance()
	}
	t.unwatch()
	return t.upstream.Close()
}
