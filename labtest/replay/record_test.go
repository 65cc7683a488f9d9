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
	start = "event: message_start\ndata: {\"type\":\"message_start\"}\n\n"
	done  = "data: [DONE]\n\n"
)

func TestErrorsAreNotRecorded(t *testing.T) {
	for name, h := range map[string]http.HandlerFunc{
		"429":              standin.Fixed(429, `{}`),
		"error in a 200":   standin.Fixed(200, `{"error":{"message":"boom"}}`),
		"error as text":    standin.Fixed(200, `{"error":"boom"}`, "Content-Type", "text/plain"),
		"error in a line":  standin.Fixed(200, "{\"a\":1}\n{\"error\":\"boom\"}\n", "Content-Type", "application/x-ndjson"),
		"abandoned":        standin.Fixed(200, `{"choices":[{"finish_reason":"insufficient_system_resource"}]}`),
		"broken JSON":      standin.Fixed(200, `{"choi`),
		"empty":            standin.Fixed(200, ``),
		"sign-in page":     standin.Fixed(200, `<html>`, "Content-Type", "text/html"),
		"error in stream":  standin.Fixed(200, chunk+"data: {\"error\":{\"code\":500}}\n\n"+done),
		"error event":      standin.Fixed(200, start+"event: error\ndata: boom\n\n"),
		"chat stream cut":  standin.Fixed(200, chunk),
		"message cut":      standin.Fixed(200, start),
		"cut in an event":  standin.Fixed(200, `data: {"a`),
		"stream of naught": standin.Fixed(200, done),
	} {
		d := newDeck(t)
		_, err := post(t.Context(), d.recorder(h), stubURL, "", "Accept", "application/json")
		assert.NoError(t, err, "%s reaches the caller", name)
		assert.Empty(t, d.files(), name)
	}
}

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
		waited, replayed, first := measure(d.client("record", replay.Transport(paced{": wait\n\n", chunk, chunk, done})))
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

func TestARecordingReadsWell(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := newDeck(t)
		c := d.recorder(func(w http.ResponseWriter, r *http.Request) {
			time.Sleep(1500 * time.Microsecond)
			standin.Fixed(200, `{"z":"<ø>","error":null}`+"\n", "X-Request-Id", "17")(w, r)
		})
		must(post(inTrial(2), c, stubURL+"?b=1&a=2", `{"model":"m","input":["hi"]}`))
		assert.Equal(t, "5e9ed869b28da4b39836-2-0.json", filepath.Base(d.files()[0]), "a new hash makes every user's recordings miss")
		assert.Equal(t, `{
  "schema": 1,
  "request": {
    "method": "POST",
    "url": "http://127.0.0.1/v1?a=2&b=1",
    "json": {
      "input": [
        "hi"
      ],
      "model": "m"
    }
  },
  "trial": 2,
  "repeat": 0,
  "response": {
    "status": 200,
    "headers": {
      "Content-Type": "application/json"
    },
    "ms": 1.5,
    "json": {
      "z": "<ø>",
      "error": null
    },
    "newline": true
  }
}
`, d.stored())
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
	assert.Equal(t, "plain [redacted]", must(post(t.Context(), d.client("record"), server.URL, "", "Accept-Encoding", "gzip", "X-Api-Key", key)))
	assert.Contains(t, d.stored(), "plain [redacted]")
}

func TestEditedRecordings(t *testing.T) {
	d := newDeck(t)
	must(post(t.Context(), d.recorder(standin.Fixed(200, `{"a":1}`)), stubURL, ""))
	file, clean := d.files()[0], d.stored()
	for text, want := range map[string]string{
		"\uFEFF" + strings.ReplaceAll(clean, "\n", "\r\n"):                 "",
		strings.Replace(clean, `"schema": 1`, `"new": {}, "schema": 2`, 1): "has schema 2, and this labtest reads schema 1",
		strings.Replace(clean, `  "trial"`, "<<<<<<< HEAD\n", 1):           filepath.Base(file) + ":7: the recording is damaged",
		strings.Replace(clean, `"json"`, `"jsno"`, 1):                      "jsno",
		strings.Replace(clean, `"status": 200`, `"status": 0`, 1):          "no HTTP",
		strings.Replace(clean, `"ms": `, `"ms": -1`, 1):                    "negative",
		clean[:len(clean)/2]:                             "damaged",
		`{"request":{"json":` + strings.Repeat("[", 1e6): "damaged",
		"{}": "damaged",
	} {
		require.NoError(t, os.WriteFile(file, []byte(text), 0o644))
		for _, c := range []*http.Client{d.player(), d.recorder(standin.Fixed(200, "2"))} {
			if got, err := post(t.Context(), c, stubURL, ""); want == "" {
				assert.Equal(t, `{"a":1}`, got)
			} else if assert.ErrorContains(t, err, want) {
				assert.Less(t, len(err.Error()), 1000)
			}
		}
		assert.Equal(t, text, d.stored(), "a damaged recording is not overwritten")
	}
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
		"", "a\r\nb", "\xff\x00", `{"b":"\u00e9\/","a":1.50}`, "{\n  \"a\": []\n}\n", "null", `"\ud800"`, `{"a":1,"a":2}`,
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

// FuzzRecording reads any file as a recording, and as the nearest to a miss.
func FuzzRecording(f *testing.F) {
	f.Add(`{"schema":1,"request":{"method":"POST","url":"u","json":{"a":[1,{}]}},"response":{"status":200,"ms":1,"lines":["a"]}}`)
	f.Add(`{"schema":1,"request":{"base64":"/w=="},"response":{"status":200,"headers":{"a":"b"},"events":[{"ms":1,"text":"a"}]}}`)
	d := newDeck(f)
	must(post(f.Context(), d.recorder(standin.Fixed(200, "1")), stubURL, ""))
	name := filepath.Base(d.files()[0])
	f.Fuzz(func(t *testing.T, text string) {
		d := newDeck(t)
		require.NoError(t, os.WriteFile(filepath.Join(d.dir, name), []byte(text), 0o644))
		ctx := trace.Record(t.Context())
		if _, err := post(ctx, d.player(), stubURL, ""); err != nil {
			assert.ErrorContains(t, err, name)
			assert.NotContains(t, err.Error(), "\x1b")
		} else {
			assert.Positive(t, ctx.Trace().Replayed)
		}
		_, err := post(ctx, d.player(), stubURL, `{"a":[2]}`)
		assert.ErrorIs(t, err, replay.ErrMiss)
	})
}
