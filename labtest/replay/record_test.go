package replay_test

import (
	"bufio"
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/internal/testkit/standin"
	"github.com/golabtest/go-labtest/labtest/llm"
	"github.com/golabtest/go-labtest/labtest/replay"
	"github.com/golabtest/go-labtest/labtest/trace"
)

const (
	chunk = "data: {\"choices\":[{\"delta\":{\"content\":\"a\"}}]}\n\n"
	done  = "data: {\"choices\":[{\"delta\":{},\"finish_reason\":\"stop\"}]}\n\ndata: [DONE]\n\n"
)

func TestLiveTouchesNoFile(t *testing.T) {
	d := newDeck(t)
	must(agent(d.recorder(standin.Says("old")))(t.Context(), "q"))
	before := d.stored()
	live := d.client("live", replay.Transport(standin.Transport(standin.Says("new"))))
	assert.Equal(t, "new", must(agent(live)(t.Context(), "q")))
	assert.Equal(t, "new", must(agent(live, llm.Stream())(t.Context(), "q")))
	assert.Equal(t, before, d.stored())
}

// paced is a transport whose headers take 100 ms, and whose every event takes a second.
type paced []string

func (p paced) RoundTrip(*http.Request) (*http.Response, error) {
	time.Sleep(100 * time.Millisecond)
	r, w := io.Pipe()
	go func() {
		defer w.Close()
		for _, e := range p {
			time.Sleep(time.Second)
			fmt.Fprint(w, e)
		}
	}()
	return &http.Response{StatusCode: 200, Header: http.Header{"Content-Type": {"text/event-stream"}}, Body: r}, nil
}

func TestRecordedTimeCountsWithoutWaiting(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := newDeck(t)
		measure := func(c *http.Client) (waited, replayed, first time.Duration) {
			ask := agent(c, llm.Stream(), llm.RateLimit(1))
			ctx, start := trace.Record(inTrial(0)), time.Now()
			assert.Equal(t, "aa", must(ask(ctx, "q")))
			return time.Since(start), ctx.Trace().Replayed, ctx.Trace().FirstToken.Sub(start)
		}
		const ms = time.Millisecond
		waited, replayed, first := measure(d.client("record",
			replay.Transport(paced{": wait\n\n", chunk, chunk, done})))
		assert.Equal(t, []time.Duration{4100 * ms, 0, 2100 * ms}, []time.Duration{waited, replayed, first})
		waited, replayed, first = measure(d.player())
		assert.Equal(t, []time.Duration{0, 4100 * ms, 2100 * ms}, []time.Duration{waited, replayed, first})

		start, limited := time.Now(), agent(d.player(), llm.Stream(), llm.RateLimit(1))
		must(limited(inTrial(0), "q"))
		must(limited(inTrial(0), "q"))
		assert.Zero(t, time.Since(start), "a rate limit does not slow a replay")
	})
}

func TestAStreamLeftEarly(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := newDeck(t)
		c := d.client("record", replay.Transport(paced{chunk, chunk, done}))
		begin := func(ctx context.Context) io.Closer {
			resp, err := c.Do(must(http.NewRequestWithContext(ctx, http.MethodPost, stubURL, nil)))
			require.NoError(t, err)
			must(bufio.NewReader(resp.Body).ReadString('\n'))
			return resp.Body
		}
		ctx, cancel := context.WithCancel(inTrial(0))
		begin(ctx)
		cancel()
		synctest.Wait()
		assert.Empty(t, d.files(), "a cancelled stream is not whole, and holds up nobody")

		require.NoError(t, begin(inTrial(0)).Close())
		assert.Equal(t, chunk+chunk+done, must(post(t.Context(), d.player(), stubURL, "")))
	})
}

func TestCompressedRepliesAreStoredPlain(t *testing.T) {
	server := standin.Serve(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Encoding", "gzip")
		z := gzip.NewWriter(w)
		defer z.Close()
		fmt.Fprint(z, "plain "+key)
	})
	d := newDeck(t)
	assert.Equal(t, "plain [redacted]",
		must(post(t.Context(), d.client("record"), server.URL, "", "Accept-Encoding", "gzip", "X-Api-Key", key)))
	assert.Contains(t, d.stored(), "plain [redacted]")
}

func TestAFolderThatCannotBeWritten(t *testing.T) {
	for _, opts := range [][]llm.Option{nil, {llm.Stream()}} {
		d := deck{t, filepath.Join(t.TempDir(), "taken")}
		c := d.recorder(func(w http.ResponseWriter, r *http.Request) {
			require.NoError(t, os.WriteFile(d.dir, nil, 0o644))
			standin.Says("ok")(w, r)
		})
		_, err := agent(c, opts...)(t.Context(), "q")
		assert.ErrorContains(t, err, "cannot write")
	}
}

func TestOversizedRequestIsRefused(t *testing.T) {
	_, err := post(t.Context(), newDeck(t).player(), stubURL, strings.Repeat("x", 64<<20+1))
	assert.ErrorContains(t, err, "limit of 64 MiB")
}

// FuzzRoundTrip checks that a reply is the same live, while recording and on replay.
func FuzzRoundTrip(f *testing.F) {
	for _, body := range []string{
		"", "a\r\nb", "\xff\x00", `{"b":"\u00e9\/","a":1.50}`,
		"{\n  \"a\": []\n}\n", "null", `"\ud800"`, `{"a":1,"a":2}`,
		strings.Repeat("[", 99) + strings.Repeat("]", 99), chunk + done, "data: 1\r\n\r\n: end",
	} {
		f.Add(body, body)
	}
	f.Fuzz(func(t *testing.T, request, reply string) {
		d, h := newDeck(t), standin.Fixed(200, reply, "Content-Type", "text/plain")
		stream := strings.HasPrefix(reply, "data:")
		if stream {
			h = standin.Fixed(200, reply)
		}
		recorded := must(post(t.Context(), d.recorder(h), stubURL, request))
		if !stream {
			assert.Equal(t, reply, recorded)
		}
		replayed, err := post(t.Context(), d.player(), stubURL, request)
		if len(d.files()) == 0 {
			assert.ErrorIs(t, err, replay.ErrMiss)
			return
		}
		require.NoError(t, err)
		if last := strings.Index(recorded, "[DONE]"); stream && last >= 0 {
			recorded, replayed = recorded[:last], replayed[:min(last, len(replayed))] // what follows is not kept
		}
		assert.Equal(t, recorded, replayed)
	})
}
