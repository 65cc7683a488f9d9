package replay

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/golabtest/go-labtest/internal/safetext"
	"github.com/golabtest/go-labtest/internal/scope"
	"github.com/golabtest/go-labtest/internal/settings"
	"github.com/golabtest/go-labtest/labtest/internal/wire"
)

// ErrMiss is wrapped by the error for a request that has no recording.
var ErrMiss = errors.New("no recording")

// An Option configures [Client].
type Option func(*transport)

// Dir keeps the recordings in a folder of your choice. Several tests can share
// one, and for that reason it is never pruned.
func Dir(path string) Option { return func(t *transport) { t.dir = path } }

// Transport sets how requests are sent when recording or live.
func Transport(next http.RoundTripper) Option { return func(t *transport) { t.next = next } }

// Secret names further headers, query parameters or top-level fields of a body
// that hold credentials. They are neither matched nor stored.
func Secret(names ...string) Option { return func(t *transport) { t.rules.set(names, secret) } }

// Match names headers that a request must match, such as anthropic-beta, and
// parameters that only look like credentials, such as key. They are stored.
func Match(names ...string) Option { return func(t *transport) { t.rules.set(names, matched) } }

// Client returns an HTTP client that replays from, or records to,
// testdata/replay/<name of the test>. It is safe for concurrent use.
func Client(tb testing.TB, opts ...Option) *http.Client {
	tb.Helper()
	set, err := settings.Read()
	if err != nil {
		tb.Fatalf("replay: %v", err)
	}
	t := &transport{
		test: tb.Name(), mode: set.Replay, rules: rules{}, environment: wire.Environment(), next: wire.Transport,
		counts: map[string]int{}, vacated: map[series][]int{}, vague: map[string]string{},
	}
	for _, opt := range opts {
		opt(t)
	}
	if t.live() {
		settings.DefeatCache()
	}
	shared := t.dir != ""
	if !shared {
		t.dir = filepath.Join("testdata", "replay")
		for part := range strings.SplitSeq(tb.Name(), "/") {
			t.dir = filepath.Join(t.dir, safetext.FileName(part))
		}
	}
	t.folder = open(tb, t.dir, shared, set)
	tb.Cleanup(func() {
		tb.Helper()
		if err := t.stray.Load(); err != nil {
			tb.Errorf("%v\nThe agent may have carried on without the model. To have such an error count for its case, make each request with the context that the agent was given.", *err)
		}
	})
	return &http.Client{Transport: t}
}

type transport struct {
	test        string
	mode        string
	dir         string
	rules       rules
	next        http.RoundTripper
	folder      *folder
	environment wire.Secrets
	stray       atomic.Pointer[error] // see [transport.spoil]

	mu      sync.Mutex
	counts  map[string]int    // repeats of requests made outside an eval
	vacated map[series][]int  // repeats whose request failed, for its retry
	vague   map[string]string // see [transport.confusable]
}

// series is the repeats of one request within one case.
type series struct {
	call *scope.Call
	id   string
}

func (t *transport) live() bool { return t.mode == "record" || t.mode == "live" }

// Offline implements [wire.Offline].
func (t *transport) Offline() bool { return !t.live() }

// RoundTrip implements [http.RoundTripper].
func (t *transport) RoundTrip(req *http.Request) (*http.Response, error) {
	if err := deferredError(req); err != nil {
		return nil, err
	}
	r, err := t.rules.read(req, t.environment)
	if err != nil {
		return t.fail(req, r, wire.Final(fmt.Errorf("replay: %w", err)))
	}
	resp, err := t.answer(r)
	if err != nil {
		return t.fail(req, r, err)
	}
	resp.Request = req
	return resp, nil
}

func (t *transport) answer(r *request) (*http.Response, error) {
	ctx := r.http.Context()
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if t.mode == "live" {
		return t.forward(r, func(*response) error { return nil })
	}
	if err := t.confusable(r); err != nil {
		return nil, err
	}

	s := series{scope.From(ctx), r.id}
	at := slot{r.id, s.call.Place().Trial, t.takeRepeat(s)}
	release, waited := func() {}, time.Duration(0)
	if t.mode == "record" {
		var err error
		if release, waited, err = t.folder.claim(ctx, at); err != nil {
			t.vacate(s, at.repeat)
			return nil, err
		}
	}
	found, err := t.folder.load(at)
	switch {
	case found != nil:
		release()
		return found.serve(ctx, waited, t.mustWait(s.call)), nil
	case err == nil && t.mode == "record":
		return t.forward(r, func(got *response) (err error) {
			defer release()
			if got != nil {
				err = t.folder.save(at, r.stored(), got)
			}
			if got == nil || err != nil {
				t.vacate(s, at.repeat)
			}
			return err
		})
	case err == nil:
		err = t.folder.miss(at, r.stored())
	}
	release()
	t.vacate(s, at.repeat)
	return nil, wire.Final(err)
}

// takeRepeat numbers a request among its equals. Only those that get a reply
// keep their number, so that the retries made while recording leave no gap.
func (t *transport) takeRepeat(s series) int {
	t.mu.Lock()
	defer t.mu.Unlock()
	if free := t.vacated[s]; len(free) > 0 {
		if t.vacated[s] = free[1:]; len(free) == 1 {
			delete(t.vacated, s)
		}
		return free[0]
	}
	if s.call != nil {
		return s.call.Repeat(s.id)
	}
	t.counts[s.id]++
	return t.counts[s.id] - 1
}

func (t *transport) vacate(s series, repeat int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.vacated[s] = append(t.vacated[s], repeat)
	slices.Sort(t.vacated[s])
}

// confusable refuses to record two requests as one when all that tells them
// apart is a parameter, such as ?key=, that was only guessed to be a credential.
func (t *transport) confusable(r *request) error {
	if t.mode != "record" || len(r.vague) == 0 {
		return nil
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	values := r.vague.Encode()
	if first, seen := t.vague[r.id]; !seen {
		t.vague[r.id] = values
	} else if first != values {
		names := quotedNames(r.vague)
		return wire.Final(fmt.Errorf("replay: two requests differ only in the parameter %s, which may be a credential: pass replay.Secret(%[1]s) if it is, and replay.Match(%[1]s) if not", names))
	}
	return nil
}

// spoil sees that a run does not pass on what an agent makes up when it gets
// one of our errors. Outside a run, the error is the test's own to judge.
func (t *transport) spoil(ctx context.Context, err error) {
	if call := scope.From(ctx); call != nil {
		call.Unrecorded(err)
	} else if underWay, _ := scope.Running(t.test); underWay {
		t.stray.CompareAndSwap(nil, &err)
	}
}

// mustWait reports whether waiting is the only way to have a recorded time
// count: a run judges latency, and the request does not say which case it is from.
func (t *transport) mustWait(call *scope.Call) bool {
	if call != nil {
		return false
	}
	_, timed := scope.Running(t.test)
	return timed
}

type deferredKey struct{}

// fail returns err in the way that does least harm to this caller.
func (t *transport) fail(req *http.Request, r *request, err error) (*http.Response, error) {
	if err = r.secrets.ScrubError(err); wire.IsFinal(err) {
		t.spoil(req.Context(), err)
	}
	switch {
	case wire.IsFinal(err) && req.Header.Get("X-Stainless-Retry-Count") != "":
		// The official SDKs retry every transport error, but hand on the error
		// from reading the body of a response that asks for no retry.
		resp := newResponse(http.StatusFailedDependency, io.NopCloser(failedBody{err}))
		resp.Header.Set("X-Should-Retry", "false")
		resp.Request = req
		return resp, nil
	case r.secretInURL:
		// An http.Client quotes the last URL that it asked for in its error. So
		// send it on to the URL without the key, and fail there.
		resp := newResponse(http.StatusSeeOther, io.NopCloser(strings.NewReader(err.Error())))
		resp.Header.Set("Location", r.secrets.Redact(r.url))
		resp.Request = req.WithContext(context.WithValue(req.Context(), deferredKey{}, err))
		return resp, nil
	}
	return nil, err
}

// deferredError returns the error that [transport.fail] redirected req to meet, if any.
func deferredError(req *http.Request) error {
	if req.Response == nil || req.Response.Request == nil {
		return nil
	}
	err, _ := req.Response.Request.Context().Value(deferredKey{}).(error)
	return err
}

type failedBody struct{ err error }

func (b failedBody) Read([]byte) (int, error) { return 0, b.err }
