package capture

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/golabtest/go-labtest/internal/call/journal"
	"github.com/golabtest/go-labtest/labtest/internal/wire"
)

// maxBody is the most that is kept of a request or a reply. A stream spends
// some 300 bytes on each token.
const (
	maxBodyMiB = 64
	maxBody    = maxBodyMiB << 20
)

// An exchange is one request that may be a model call, and its response. While
// the agent waits it only copies bytes; [exchange.Report] reads them.
type exchange struct {
	endpoint
	pool   *journal.Pool
	url    *url.URL
	header http.Header

	mu   sync.Mutex
	seen traffic

	reading sync.Mutex // apart from mu, so that reading never holds the agent up
	final   *journal.Report
}

// traffic is what has passed so far. Its slices only grow, so a copy of it can
// be read while more passes.
type traffic struct {
	start, end     time.Duration // end is 0 until the exchange is over
	request, reply body
	status         int // 0 until there is a response
	isStream       bool
	reads          []read
	err            error // in place of the response, or of the end of its body
	abandoned      bool  // the agent stopped waiting for the response
}

type body struct {
	data     []byte
	encoding string
	tooLarge bool
}

func (b *body) add(data []byte) {
	if b.tooLarge = b.tooLarge || len(b.data)+len(data) > maxBody; b.tooLarge {
		b.data = nil
		return
	}
	b.data = append(b.data, data...)
}

// read is how much of the reply had come by a certain time.
type read struct {
	size int
	at   time.Duration
}

func newExchange(req *http.Request, to endpoint) *exchange {
	x := &exchange{endpoint: to, pool: journal.PoolOf(req.Context()), url: new(*req.URL), header: req.Header.Clone()}
	x.seen.start, x.seen.request.encoding = journal.Now(), req.Header.Get("Content-Encoding")
	return x
}

// copyRequest returns a body to send in place of req's, and keeps a copy of it.
//
// A body that is in memory is read at once, since net/http sends the headers in
// a packet of their own before any body that it cannot tell is. GetBody is only
// the sign of that: in some SDKs it rewinds the very reader that is to be sent.
func (x *exchange) copyRequest(req *http.Request) io.ReadCloser {
	if req.GetBody == nil || req.ContentLength <= 0 || req.ContentLength > maxBody {
		return &tee{req.Body, x.sending}
	}
	held := bytes.NewBuffer(make([]byte, 0, req.ContentLength+bytes.MinRead))
	n, err := held.ReadFrom(io.LimitReader(req.Body, req.ContentLength+1))
	x.mu.Lock()
	x.seen.request.data = held.Bytes()[:n:n]
	x.mu.Unlock()
	if err == nil && n <= req.ContentLength {
		req.Body.Close()
		return io.NopCloser(held)
	}
	// The body failed, or is longer than it says. That is for the transport to find.
	var rest io.Reader = &tee{req.Body, x.sending}
	if err != nil {
		rest = failedReader{err}
	}
	return struct {
		io.Reader
		io.Closer
	}{io.MultiReader(held, rest), req.Body}
}

type failedReader struct{ err error }

func (f failedReader) Read([]byte) (int, error) { return 0, f.err }

func (x *exchange) sending(data []byte, _ error) {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.seen.request.add(data)
}

// responded returns how many bytes the exchange holds.
func (x *exchange) responded(resp *http.Response, err error, abandoned bool) int {
	x.mu.Lock()
	defer x.mu.Unlock()
	t := &x.seen
	if err != nil || resp == nil {
		t.end, t.err, t.abandoned = journal.Now(), err, abandoned
		return len(t.request.data)
	}
	t.status, t.isStream = resp.StatusCode, wire.IsEventStream(resp.Header)
	t.reply.encoding, t.reads = resp.Header.Get("Content-Encoding"), []read{{0, journal.Now()}}
	if resp.Body == nil || resp.Body == http.NoBody {
		t.end = journal.Now()
	}
	return len(t.request.data)
}

func (x *exchange) receiving(data []byte, err error) {
	x.mu.Lock()
	defer x.mu.Unlock()
	t, now := &x.seen, journal.Now()
	if t.end != 0 {
		return
	}
	if t.reply.add(data); len(data) > 0 && !t.reply.tooLarge {
		t.reads = append(t.reads, read{len(t.reply.data), now})
	}
	if err != nil {
		t.end = now
	}
	if !errors.Is(err, io.EOF) {
		t.err = err
	}
}

// Report implements [journal.Reporter].
func (x *exchange) Report() journal.Report {
	x.reading.Lock()
	defer x.reading.Unlock()
	if x.final != nil {
		return *x.final
	}
	x.mu.Lock()
	t := x.seen
	x.mu.Unlock()

	r, over := x.read(t)
	if over {
		x.final = &r
		x.mu.Lock()
		x.seen = traffic{end: journal.Now()} // frees the bodies, and ends the copying
		x.mu.Unlock()
	}
	return r
}
