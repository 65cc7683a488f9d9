package llm_test

import (
	"context"
	"errors"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/internal/testkit/standin"
	"github.com/golabtest/go-labtest/labtest/llm"
)

// The times in this file are those of a synctest bubble, and so are exact.

func failure(status int, kind, message string, headers ...string) http.HandlerFunc {
	return standin.Fixed(status, `{"error":{"type":"`+kind+`","message":"`+message+`"}}`, headers...)
}

func TestRetries(t *testing.T) {
	const s = time.Second
	ok := standin.Says("ok")
	then := standin.Sequence
	const bare = `{"code":500,"message":"boom","type":"server_error"}`
	const spendLimit = `{"type":"error","error":{"type":"rate_limit_error","message":"wait",
		"details":{"error_code":"contract_spend_limit_reached"}}}`
	for name, tc := range map[string]struct {
		h           http.HandlerFunc
		calls       int
		least, most time.Duration
		err         string
		stopsRun    bool
	}{
		"429 once": {then(failure(429, "", "", "Retry-After", "1"), ok), 2, s, s * 5 / 4, "", false},
		"wait in ms": {
			then(failure(429, "", "", "Retry-After-Ms", "40", "Retry-After", "1"), ok),
			2, s / 25, s / 20, "", false,
		},
		"wait until a date": {
			then(failure(503, "", "", "Retry-After", "Sat, 01 Jan 2000 00:00:20 GMT"), ok),
			2, 20 * s, 25 * s, "", false,
		},
		"unreadable wait":   {then(failure(429, "", "", "Retry-After", "NaN"), ok), 2, s / 4, s, "", false},
		"5xx twice":         {then(failure(500, "", ""), failure(529, "", ""), ok), 3, s, 2 * s, "", false},
		"stream cut once":   {then(standin.Fixed(200, events(textChunk)), ok), 2, s / 4, s, "", false},
		"overloaded in 200": {then(failure(200, "overloaded_error", ""), ok), 2, s / 4, s, "", false},
		"500 for ever": {
			failure(500, "", "boom"),
			5, 5 * s, 10 * s, "gave up after 5 attempts: 500 Internal Server Error: boom", false,
		},
		"429 for ever": {
			failure(429, "", "slow down", "Retry-After", "1"),
			9, 8 * s, 10 * s, "slow down", true,
		},
		"told not to retry": {failure(500, "", "", "X-Should-Retry", "false"), 1, 0, 0, "500", false},
		"400": {
			failure(400, "invalid_request_error", "temperature is unsupported"),
			1, 0, 0, "temperature is unsupported", false,
		},
		"error in a 200": {standin.Fixed(200, `{"error":"no luck"}`), 1, 0, 0, "no luck", false},
		"wrong key":      {failure(401, "", "bad"), 1, 0, 0, "no API key is set: set OPENAI_API_KEY", true},
		"no such model":  {failure(404, "", "no model m"), 1, 0, 0, "no model m", true},
		"quota": {
			failure(429, "insufficient_quota", "", "Retry-After", "1"),
			1, 0, 0, "exhausted", true,
		},
		"quota as a code": {
			standin.Fixed(429, `{"error":{"code":"project_spend_limit_exceeded"}}`),
			1, 0, 0, "exhausted", true,
		},
		"credit": {
			failure(400, "invalid_request_error", "Your credit balance is too low"),
			1, 0, 0, "exhausted", true,
		},
		"a quoted prompt": {
			failure(400, "invalid_request_error", "bad input: What is my credit balance?"),
			1, 0, 0, "bad input", false,
		},
		"come back tomorrow": {failure(429, "", "", "Retry-After", "86400"), 1, 0, 0, "a wait of 24h", true},
		"budget full for now": {
			then(failure(402, "", "in flight", "Retry-After", "2"), ok),
			2, 2 * s, 3 * s, "", false,
		},
		"no credit":    {failure(402, "", "add credits"), 1, 0, 0, "exhausted", true},
		"budget spent": {failure(403, "", "Key limit exceeded"), 1, 0, 0, "exhausted", true},
		"forbidden":    {failure(403, "", "not in your region"), 1, 0, 0, "region", true},
		"no capacity":  {then(failure(498, "capacity_exceeded", ""), ok), 2, s / 4, s, "", false},
		"not implemented": {
			failure(501, "not_supported_error", "no embeddings"),
			1, 0, 0, "no embeddings", false,
		},
		"bare error in a stream": {then(standin.Fixed(200, events(textChunk, bare)), ok), 2, s / 4, s, "", false},
		"spend limit":            {standin.Fixed(429, spendLimit), 1, 0, 0, "exhausted", true},
		"absurd wait":            {failure(429, "", "", "Retry-After", "1e300"), 1, 0, 0, "a wait of", true},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				calls, start := 0, time.Now()
				got := call(t.Context(), stubbed(func(w http.ResponseWriter, r *http.Request) { calls++; tc.h(w, r) }))
				if tc.err == "" {
					assert.NoError(t, got.err)
					assert.Equal(t, "ok", got.text)
				} else {
					assert.ErrorContains(t, got.err, tc.err)
				}
				assert.Equal(t, tc.calls, calls)
				assert.Equal(t, tc.stopsRun, got.stopsRun)
				assert.WithinRange(t, time.Now(), start.Add(tc.least), start.Add(tc.most))
			})
		})
	}
}

func TestAServerThatHasAnsweredGetsAMinute(t *testing.T) {
	for outage, stopsRun := range map[time.Duration]bool{50 * time.Second: false, time.Hour: true} {
		synctest.Test(t, func(t *testing.T) {
			start := time.Now()
			m := stubbed(standin.Sequence(standin.Says("ok"), func(w http.ResponseWriter, r *http.Request) {
				if time.Since(start) < outage {
					failure(429, "", "", "Retry-After", "2")(w, r)
					return
				}
				standin.Says("ok")(w, r)
			}))
			require.NoError(t, call(t.Context(), m).err)
			got := call(t.Context(), m)
			assert.Equal(t, []bool{stopsRun, stopsRun}, []bool{got.err != nil, got.stopsRun})
			assert.Less(t, time.Since(start), 63*time.Second)
		})
	}
}

func TestForbiddenAfterASuccessCostsOneCase(t *testing.T) {
	m := stubbed(standin.Sequence(standin.Says("ok"), failure(403, "", "flagged input")))
	require.NoError(t, call(t.Context(), m).err)
	got := call(t.Context(), m)
	assert.ErrorContains(t, got.err, "flagged input")
	assert.False(t, got.stopsRun)
}

func TestAFilteredInputIsRefusedAndCostsOneCase(t *testing.T) {
	for name, h := range map[string]http.HandlerFunc{
		"Azure":  standin.Fixed(400, `{"error":{"code":"content_filter","message":"filtered","status":400}}`),
		"OpenAI": standin.Fixed(400, `{"error":{"code":"invalid_prompt","message":"your prompt was flagged"}}`),
		"OpenRouter": standin.Fixed(403, `{"error":{"code":403,"message":"no",
			"metadata":{"reasons":["violence"],"flagged_input":"my invalid_api_key"}}}`),
	} {
		t.Run(name, func(t *testing.T) {
			got := call(t.Context(), stubbed(h))
			assert.ErrorIs(t, got.err, llm.ErrRefused)
			assert.False(t, got.stopsRun)
		})
	}
}

func TestDroppedConnections(t *testing.T) {
	t.Parallel()
	drop := func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }
	cut := standin.Fixed(200, "{", "Content-Length", "99")
	server := standin.Serve(t, standin.Sequence(drop, cut, standin.Says("ok")))
	got := call(t.Context(), openAI(server.URL))
	assert.Equal(t, "ok", got.text)
	assert.True(t, got.trace.Usage.Incomplete, "the reply that was cut may have been billed")
}

func TestAServerThatNeverAnsweredStopsTheRun(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		down := &http.Transport{DialContext: func(context.Context, string, string) (net.Conn, error) {
			return nil, &net.OpError{Op: "dial", Err: errors.New("connection refused")}
		}}
		got := call(t.Context(), openAI("http://127.0.0.1", llm.HTTPClient(&http.Client{Transport: down})))
		assert.ErrorContains(t, got.err, "gave up after 5 attempts: dial: connection refused")
		assert.True(t, got.stopsRun)
	})
}

func TestAWaitEndsWithItsContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		got := call(ctx, stubbed(failure(429, "", "slow down", "Retry-After", "60")))
		assert.ErrorIs(t, got.err, context.DeadlineExceeded)
		assert.ErrorContains(t, got.err, "slow down")
	})
}

// crowded is a server that takes 200 ms a call and answers 429 beyond its capacity.
type crowded struct{ capacity, busy, refused atomic.Int64 }

func (c *crowded) serve(w http.ResponseWriter, r *http.Request) {
	if c.busy.Add(1) > c.capacity.Load() {
		c.busy.Add(-1)
		c.refused.Add(1)
		failure(429, "rate_limit_error", "", "Retry-After", "1")(w, r)
		return
	}
	time.Sleep(200 * time.Millisecond)
	c.busy.Add(-1)
	standin.Says("ok")(w, r)
}

// drive makes calls from several workers, and returns how long they took.
func drive(t *testing.T, m llm.Model, workers, calls int) time.Duration {
	var wg sync.WaitGroup
	var next atomic.Int64
	start := time.Now()
	for range workers {
		wg.Go(func() {
			for next.Add(1) <= int64(calls) {
				assert.NoError(t, call(t.Context(), m).err)
			}
		})
	}
	wg.Wait()
	return time.Since(start)
}

func TestThrottleFindsTheServersCapacity(t *testing.T) {
	for _, tc := range []struct{ capacity, workers int }{
		{capacity: 8, workers: 16}, {capacity: 1, workers: 16},
		{capacity: 3, workers: 64}, {capacity: 20, workers: 256},
	} {
		synctest.Test(t, func(t *testing.T) {
			var server crowded
			server.capacity.Store(int64(tc.capacity))
			m := stubbed(server.serve)
			best := 1000 * 200 * time.Millisecond / time.Duration(tc.capacity)
			assert.Less(t, drive(t, m, tc.workers, 1000), best*13/10, tc)
			assert.Less(t, server.refused.Load(), int64(tc.workers+1000/4/tc.capacity*2), tc)

			server.capacity.Store(1000)
			drive(t, m, tc.workers, 4*tc.workers)
			assert.Equal(t, 200*time.Millisecond, drive(t, m, tc.workers, tc.workers),
				"successes raise the limit again: %v", tc)
		})
	}
}

func TestALimitByTheMinuteLosesNoCall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var mu sync.Mutex
		spent := map[int]int{}
		m := stubbed(func(w http.ResponseWriter, r *http.Request) {
			mu.Lock()
			minute := time.Now().Minute()
			spent[minute]++
			over := spent[minute] > 100
			mu.Unlock()
			if over {
				next := time.Now().Truncate(time.Minute).Add(time.Minute)
				failure(429, "", "", "Retry-After", next.UTC().Format(http.TimeFormat))(w, r)
				return
			}
			time.Sleep(200 * time.Millisecond)
			standin.Says("ok")(w, r)
		})
		assert.Less(t, drive(t, m, 16, 500), 5*time.Minute)
	})
}

func TestCancelledCallsGiveUpTheirPlace(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var server crowded
		server.capacity.Store(1)
		m := stubbed(server.serve)
		var wg sync.WaitGroup
		for i := range 60 {
			wg.Go(func() {
				ctx, cancel := context.WithTimeout(t.Context(), time.Duration(i)*50*time.Millisecond)
				defer cancel()
				call(ctx, m)
			})
		}
		wg.Wait()
		assert.Equal(t, 200*time.Millisecond, drive(t, m, 1, 1))
	})
}

func TestRateLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		assert.Equal(t, 10*time.Second, drive(t, stubbed(standin.Says("ok"), llm.RateLimit(120)), 16, 21))
	})
}

func TestConnectionsAreReused(t *testing.T) {
	eachWay(t, func(t *testing.T, p provider, _ bool) {
		const workers = 32
		var mu sync.Mutex
		var round sync.WaitGroup
		connections := map[string]bool{}
		server := standin.Serve(t, func(w http.ResponseWriter, r *http.Request) {
			mu.Lock()
			connections[r.RemoteAddr] = true
			mu.Unlock()
			round.Done()
			round.Wait() // so that all are in use at once
			standin.Says("ok")(w, r)
		})
		m := p(server.URL)
		for range 3 {
			round.Add(workers)
			drive(t, m, workers, workers)
		}
		assert.Len(t, connections, workers)
	})
}
