package replay

import (
	"errors"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/golabtest/go-labtest/internal/settings"
	"github.com/golabtest/go-labtest/internal/text/safetext"
	"github.com/golabtest/go-labtest/internal/text/secret"
	"github.com/golabtest/go-labtest/labtest/capture"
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

// Secret names further headers, query parameters or fields of a body that hold
// credentials. Their values are neither matched nor stored.
func Secret(names ...string) Option { return declare(names, true) }

// Match names headers that a request must match, such as anthropic-beta, and
// parameters or fields that only look like credentials, such as key or the
// password of a made-up user. They are matched and stored.
func Match(names ...string) Option { return declare(names, false) }

func declare(names []string, isSecret bool) Option {
	return func(t *transport) {
		for _, name := range names {
			t.reader.names[strings.ToLower(name)] = isSecret
		}
	}
}

// Client returns an HTTP client that replays from, or records to,
// testdata/replay/<name of the test>. Like [capture.Client], it reads model calls
// and tool calls into the steps of a case. It is safe for concurrent use.
func Client(tb testing.TB, opts ...Option) *http.Client {
	tb.Helper()
	set, err := settings.Read()
	if err != nil {
		tb.Fatalf("replay: %v", err)
	}
	t := &transport{test: tb.Name(), mode: mode(set.Replay), next: wire.Transport}
	t.reader.names, t.reader.environment = secret.Names{}, secret.Environment()
	t.repeats.outside, t.repeats.vacated = map[string]int{}, map[series][]int{}
	t.masker = secret.NewMasker()
	for _, opt := range opts {
		opt(t)
	}
	if !t.Offline() {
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
			tb.Errorf("%v\nThe agent may have carried on without the model. To have such an error "+
				"count for its case, make each request with the context that the agent was given.", *err)
		}
	})
	return &http.Client{Transport: capture.Transport(t)}
}
