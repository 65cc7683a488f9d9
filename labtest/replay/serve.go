package replay

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/golabtest/go-labtest/labtest/trace"
)

func newResponse(status int, body io.ReadCloser) *http.Response {
	return &http.Response{
		Status: fmt.Sprint(status, " ", http.StatusText(status)), StatusCode: status,
		Proto: "HTTP/1.1", ProtoMajor: 1, ProtoMinor: 1,
		Header: http.Header{}, Body: body, ContentLength: -1,
	}
}

// serve replays a response. Waited is how long the caller has really waited
// for it, while another case was recording it.
func (r *response) serve(ctx context.Context, waited time.Duration, wait bool) *http.Response {
	body := &playback{ctx: ctx, waited: waited, wait: wait, events: r.Stream}
	body.elapse(r.MS)
	body.current.Reset(string(r.bytes()))
	resp := newResponse(r.Status, body)
	if len(r.Stream) == 0 {
		resp.ContentLength = body.current.Size()
	}
	for name, value := range r.Headers {
		resp.Header.Set(name, value)
	}
	return resp
}

// playback gives out one event a read, and reports each one's time as it does.
// So a reader that notes its first token sees the time that had passed by then.
type playback struct {
	ctx     context.Context
	waited  time.Duration
	wait    bool // the time is to pass, not to be reported
	current strings.Reader
	events  []event
}

func (p *playback) Read(into []byte) (int, error) {
	for p.current.Len() == 0 && len(p.events) > 0 {
		if ms := p.events[0].MS; ms > 0 {
			p.elapse(ms)
		}
		p.current.Reset(p.events[0].Text)
		p.events = p.events[1:]
	}
	return p.current.Read(into)
}

func (p *playback) Close() error { return nil }

func (p *playback) elapse(ms float64) {
	d := time.Duration(ms * float64(time.Millisecond))
	spent := min(d, p.waited)
	p.waited -= spent
	if d -= spent; p.wait {
		select {
		case <-time.After(d):
		case <-p.ctx.Done():
		}
		d = 0
	}
	trace.Replayed(p.ctx, d)
}

func milliseconds(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }
