package capture_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/labtest"
	"github.com/golabtest/go-labtest/labtest/capture"
	"github.com/golabtest/go-labtest/labtest/score"
	"github.com/golabtest/go-labtest/labtest/trace"
)

const (
	textEvent = "data: {\"choices\":[{\"delta\":{\"content\":\"hi\"}}]}\n\n"
	lastEvent = "data: {\"choices\":[{\"finish_reason\":\"stop\"}]," +
		"\"usage\":{\"prompt_tokens\":10,\"completion_tokens\":2}}\n\ndata: [DONE]\n\n"
)

var oneCall = trace.Usage{TokensIn: 10, TokensOut: 2, TokensCached: 4, HasTokens: true}

func TestOtherTrafficPassesUntouched(t *testing.T) {
	r := trace.Record(t.Context())
	for name, row := range map[string]struct {
		ctx       context.Context
		url, body string
	}{
		"outside an eval":     {t.Context(), chatURL, request(question)},
		"embeddings":          {r, "http://model.test/v1/embeddings", `{"model":"m","input":"q"}`},
		"a survey":            {r, "http://shop.test/surveys/1/responses", `{"input":"fine"}`},
		"a messaging service": {r, "http://shop.test/v1/messages", `{"messages":[{"to":"1"}]}`},
		"the app's own chat":  {r, "http://shop.test/api/chat", `{"messages":[]}`},
	} {
		got, err := post(row.ctx, ok(`{"id":1}`), row.url, row.body)
		require.NoError(t, err, name)
		assert.Equal(t, `{"id":1}`, got, name)
		assert.Zero(t, r.Trace(), name)
	}
}

func TestNothingIsAllocatedWhereNothingHappens(t *testing.T) {
	req, resp := &http.Request{Method: http.MethodPost}, new(http.Response)
	transport := capture.Transport(serve(func(*http.Request) (*http.Response, error) { return resp, nil }))
	r := trace.Record(t.Context())
	assert.Zero(t, testing.AllocsPerRun(10, func() {
		_, _ = transport.RoundTrip(req) //nolint:bodyclose // it has none
		_, end := trace.Span(context.Background(), "plan")
		end()
		r.Trace()
	}))
}

func TestAReplyThatCannotBeReadIsUnknown(t *testing.T) {
	for name, row := range map[string]struct{ url, contentType, body, why string }{
		"cut stream": {chatURL, stream, textEvent + `data: {"choi`, "cut short"},
		"odd event":  {chatURL, stream, "data: {\"choices\":3}\n\n" + textEvent + lastEvent, "another API"},
		"cut body":   {chatURL, "application/json", completion(done)[:30], "cut short"},
		"empty body": {chatURL, "application/json", "", "cut short"},
		"a page":     {chatURL, "text/html", "<html>", "another API"},
		"deep JSON":  {chatURL, "application/json", strings.Repeat("[", 1e5), "cut short"},
		"too large":  {chatURL, "application/json", strings.Repeat(" ", 64<<20) + completion(done), "limit of 64 MiB"},
		"Ollama's":   {"http://model.test/api/chat", "application/json", `{"done":true}`, ""},
		"Bedrock's":  {"http://model.test/model/m/converse", "application/json", `{"output":{}}`, ""},
	} {
		t.Run(name, func(t *testing.T) {
			r := trace.Record(t.Context())
			got, err := post(r, answer(200, row.contentType, row.body), row.url, request(question))
			require.NoError(t, err)
			require.True(t, got == row.body, "the agent gets what was sent")
			step := r.Trace().Steps[0]
			assert.True(t, step.Model.Unreadable)
			assert.Contains(t, step.Error, row.why)
			assert.Equal(t, trace.Usage{Incomplete: true}, r.Trace().Usage)
		})
	}
}

func TestACutReplyDoesNotShowThatNoToolWasCalled(t *testing.T) {
	agent := func(ctx context.Context, body string) (string, error) {
		return post(ctx, answer(200, stream, body), chatURL, request(question))
	}
	cases := labtest.Dataset[string, string]{{Input: textEvent + lastEvent}, {Input: textEvent}}
	report, _ := labtest.Evaluate(t.Context(), agent, cases, score.ToolsForbidden("refund"))
	assert.True(t, report.Cases[0].Passed)
	assert.False(t, report.Cases[1].Passed)
}

func TestAnAgentThatReportsByHandMayUseAnyAPI(t *testing.T) {
	r := trace.Record(t.Context())
	_, err := post(r, ok(`{}`), "http://model.test/model/m/converse", `{}`)
	require.NoError(t, err)
	trace.Tokens(r, 5, 1)
	assert.False(t, r.Trace().Steps[0].Model.Unreadable)
	assert.Equal(t, trace.Usage{TokensIn: 5, TokensOut: 1, HasTokens: true}, r.Trace().Usage)
}

func TestAStreamReachesTheAgentAsItComes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		body, server := io.Pipe()
		r := trace.Record(t.Context())
		req, _ := http.NewRequestWithContext(r, http.MethodPost, chatURL, strings.NewReader(request(question)))
		resp, err := capture.Transport(serve(func(*http.Request) (*http.Response, error) {
			return &http.Response{StatusCode: 200, Header: http.Header{"Content-Type": {stream}}, Body: body}, nil
		})).RoundTrip(req)
		require.NoError(t, err)
		defer resp.Body.Close()

		for _, piece := range []string{": wait\n\n", textEvent[:9], textEvent[9:], lastEvent} {
			assert.True(t, r.Trace().Usage.Incomplete, "as after a time-out")
			time.Sleep(time.Second)
			trace.Replayed(r, time.Second)
			go func() { _, _ = io.WriteString(server, piece) }()
			got := make([]byte, 1000)
			n, _ := resp.Body.Read(got)
			require.Equal(t, piece, string(got[:n]))
		}
		time.Sleep(time.Second) // closing late makes the model no slower
		resp.Body.Close()
		got := r.Trace()
		assert.Equal(t, "hi", got.Steps[0].Model.Reply.Text)
		assert.Equal(t, 6000.0, got.Steps[0].Model.FirstTokenMS)
		assert.Equal(t, 8000.0, got.Steps[0].DurationMS)
		assert.Equal(t, time.Second, time.Until(got.FirstToken))
		assert.Equal(t, trace.Usage{TokensIn: 10, TokensOut: 2, HasTokens: true}, got.Usage)
	})
}

func TestABodyThatTheAgentCompressesOrStreamsItself(t *testing.T) {
	var zipped bytes.Buffer
	w := gzip.NewWriter(&zipped)
	_, _ = io.WriteString(w, completion(done))
	require.NoError(t, w.Close())

	r := trace.Record(t.Context())
	unsized := io.MultiReader(strings.NewReader(request(question)))
	req, _ := http.NewRequestWithContext(r, http.MethodPost, chatURL, unsized)
	resp, err := capture.Transport(serve(func(req *http.Request) (*http.Response, error) {
		sent, _ := io.ReadAll(req.Body)
		assert.Equal(t, request(question), string(sent))
		header := http.Header{"Content-Encoding": {"gzip"}}
		return &http.Response{StatusCode: 200, Header: header, Body: io.NopCloser(&zipped), Request: req}, nil
	})).RoundTrip(req)
	require.NoError(t, err)
	defer resp.Body.Close()
	assert.Same(t, req, resp.Request)
	_, _ = io.Copy(io.Discard, resp.Body)
	assert.Equal(t, []trace.Message{{Role: "user", Text: "q"}}, r.Trace().Steps[0].Model.Messages)
	assert.Equal(t, oneCall, r.Trace().Usage)
}

func TestTheRequestIsSentAsItWas(t *testing.T) {
	body, broken := request(question), errors.New("broken")
	for name, row := range map[string]struct {
		length int
		end    error
	}{
		"whole":                {len(body), io.EOF},
		"longer than it says":  {10, io.EOF},
		"shorter than it says": {len(body) + 10, io.EOF},
		"failing":              {len(body), broken},
	} {
		r, shared := trace.Record(t.Context()), strings.NewReader(body)
		req, _ := http.NewRequestWithContext(r, http.MethodPost,
			chatURL, io.MultiReader(shared, iotest.ErrReader(row.end)))
		req.ContentLength = int64(row.length)
		req.GetBody = func() (io.ReadCloser, error) { // as in OpenAI's SDK
			_, err := shared.Seek(0, io.SeekStart)
			return io.NopCloser(shared), err
		}
		resp, err := capture.Transport(serve(func(req *http.Request) (*http.Response, error) {
			sent, err := io.ReadAll(req.Body)
			assert.Equal(t, body, string(sent), name)
			assert.Equal(t, errors.Is(row.end, broken), errors.Is(err, broken), name)
			return ok(completion(done))(req)
		})).RoundTrip(req)
		require.NoError(t, err)
		resp.Body.Close()
		assert.Len(t, r.Trace().Steps[0].Model.Messages, 1, name)
	}
}

func TestACaseThatTimesOutKeepsItsSteps(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		release := make(chan struct{})
		defer close(release)
		agent := func(ctx context.Context, _ string) (string, error) {
			chat(t, ctx, find, question)
			return post(ctx, serve(func(*http.Request) (*http.Response, error) {
				<-release // heeds no deadline
				return nil, errors.New("late")
			}), chatURL, request(question, find, result("1", "r")))
		}
		cases := labtest.Dataset[string, string]{{Input: "q", Expected: "a"}}
		report, _ := labtest.Evaluate(t.Context(), agent, cases, score.Exact(), labtest.Timeout(time.Second))
		got := report.Cases[0].Trace
		assert.Equal(t, []string{"model m", "tool find", "model m"}, outline(*got))
		assert.Equal(t, "r", got.ToolCalls[0].Result)
		assert.Contains(t, got.Steps[2].Error, "had not come")
		assert.GreaterOrEqual(t, got.Steps[2].DurationMS, 1000.0)
		assert.True(t, got.Usage.Incomplete)
	})
}

func TestARetryIsOneModelCall(t *testing.T) {
	reset := serve(func(*http.Request) (*http.Response, error) { return nil, errors.New("reset") })
	for name, row := range map[string]struct {
		first  serve
		why    string
		billed bool
	}{
		"refused": {answer(429, "", `{"error":{"message":"slow down"}}`),
			"429 Too Many Requests: slow down", false},
		"no response": {reset, "reset", false},
		"cut":         {answer(200, stream, textEvent), "cut short", true},
	} {
		t.Run(name, func(t *testing.T) {
			r := trace.Record(t.Context())
			_, _ = post(r, row.first, chatURL, request(question))
			assert.Equal(t, []string{"model m"}, outline(r.Trace()))
			chat(t, r, done, question)
			assert.Equal(t, []string{"span failed attempt", "model m"}, outline(r.Trace()))
			assert.Contains(t, r.Trace().Steps[0].Error, row.why)
			want := oneCall
			want.Incomplete = row.billed
			assert.Equal(t, want, r.Trace().Usage)
		})
	}
}

func TestNestedTransportsAndRecordersCountOnce(t *testing.T) {
	outer := trace.Record(t.Context())
	inner := trace.Record(outer)
	_, err := post(inner, capture.Transport(ok(completion(find))), chatURL, request(question))
	require.NoError(t, err)
	chat(t, outer, done, question, find, result("1", "r"))
	assert.Equal(t, []string{"model m", "tool find"}, outline(inner.Trace()))
	assert.True(t, inner.Trace().Steps[1].NoResult)
	assert.Equal(t, []string{"model m", "tool find", "model m"}, outline(outer.Trace()))
	assert.Equal(t, "r", outer.Trace().ToolCalls[0].Result)
	assert.Equal(t, 20, outer.Trace().Usage.TokensIn)
}

func TestAKeyThatAServerQuotesIsMasked(t *testing.T) {
	const key = "k3y-0f-the-r3quest-12345"
	r := trace.Record(t.Context())
	_, err := post(r, answer(401, "", `{"error":{"message":"wrong: `+key+`"}}`), chatURL+"?key="+key, request(question))
	require.NoError(t, err)
	assert.Equal(t, "401 Unauthorized: wrong: [redacted]", r.Trace().Steps[0].Error)
}

func TestAConversationThatPilesUpIsReadOnTheWay(t *testing.T) {
	r := trace.Record(t.Context())
	var wg sync.WaitGroup
	for agent := range 4 {
		wg.Go(func() {
			history := []string{says("user", fmt.Sprint(agent, strings.Repeat(" long", 50_000)))}
			for i := range 12 {
				chat(t, r, find, history...)
				history = append(history, find, result("1", fmt.Sprint(agent, i)))
			}
		})
	}
	wg.Wait()
	results := map[string]bool{}
	for _, c := range r.Trace().ToolCalls {
		results[c.Result] = true
	}
	assert.Len(t, results, 4*11+1, "each last tool call has none")
}

func FuzzExchanges(f *testing.F) {
	f.Add(request(question), completion(find), request(question, find, result("1", "r")), textEvent+lastEvent)
	f.Fuzz(func(t *testing.T, request1, reply1, request2, reply2 string) {
		for _, path := range []string{"/chat/completions", "/responses", "/v1/messages", "/m:generateContent"} {
			r := trace.Record(t.Context())
			for _, x := range [][2]string{{request1, reply1}, {request2, reply2}, {request2, reply1}} {
				got, err := post(r, ok(x[1]), "http://model.test"+path, x[0])
				require.NoError(t, err)
				require.Equal(t, x[1], got)
			}
			for i, s := range r.Trace().Steps {
				require.True(t, s.Parent < i && (s.Model == nil || s.Model.Continues <= i))
			}
		}
	})
}
