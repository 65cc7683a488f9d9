package llm_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"math"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/internal/testkit/standin"
	"github.com/golabtest/go-labtest/labtest/llm"
)

type spy struct {
	body   string
	header http.Header
	next   http.HandlerFunc // by default a model that says "ok"
}

func (s *spy) serve(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	s.body, s.header, r.Body = string(body), r.Header, io.NopCloser(bytes.NewReader(body))
	if s.next == nil {
		s.next = standin.Says("ok")
	}
	s.next(w, r)
}

func TestOnlyWhatWasSetIsSent(t *testing.T) {
	const hi, schema = `"model":"m","messages":[{"role":"user","content":"hi"}]`, `{"type":"object"}`
	plain := llm.Request{Messages: []llm.Message{{Text: "hi"}}}
	full := llm.Request{System: "s", Schema: schema, Messages: []llm.Message{
		{Role: llm.User, Text: "a"}, {Role: llm.Assistant, Text: "b"},
	}}
	const turns = `{"role":"user","content":"a"},{"role":"assistant","content":"b"}`
	for name, tc := range map[string]struct {
		p    provider
		req  llm.Request
		opts []llm.Option
		want string
	}{
		"nothing":         {openAI, plain, nil, hi},
		"temperature 0":   {openAI, plain, []llm.Option{llm.Temperature(0)}, hi + `,"temperature":0`},
		"old token limit": {openAI, plain, []llm.Option{llm.MaxTokens(9)}, hi + `,"max_tokens":9`},
		"new token limit": {
			openAI, plain, []llm.Option{llm.Param("max_completion_tokens", 9)},
			hi + `,"max_completion_tokens":9`,
		},
		"stream": {
			openAI, plain, []llm.Option{llm.Stream()},
			hi + `,"stream":true,"stream_options":{"include_usage":true}`,
		},
		"anthropic": {anthropic, plain, nil, hi + `,"max_tokens":4096`},
		"anthropic stream": {
			anthropic, plain, []llm.Option{llm.Stream(), llm.MaxTokens(9)},
			hi + `,"max_tokens":9,"stream":true`,
		},
		"schema": {openAI, full, nil, `"model":"m","messages":[{"role":"system","content":"s"},` + turns +
			`],"response_format":{"type":"json_schema",
			"json_schema":{"name":"answer","strict":true,"schema":` + schema + `}}`},
		"responses": {
			responses, plain, []llm.Option{llm.MaxTokens(99)},
			`"model":"m","max_output_tokens":99,"input":[{"role":"user","content":"hi"}]`,
		},
		"responses schema": {responses, full, []llm.Option{llm.Param("text", map[string]string{"verbosity": "low"})},
			`"model":"m","instructions":"s","input":[` + turns + `],"text":{"verbosity":"low",
			"format":{"type":"json_schema","name":"answer","strict":true,"schema":` + schema + `}}`},
		"anthropic schema": {
			anthropic, full,
			[]llm.Option{llm.Param("output_config", map[string]string{"effort": "low"})},
			`"model":"m","system":"s","max_tokens":4096,"messages":[` + turns + `],
			"output_config":{"effort":"low","format":{"type":"json_schema","schema":` + schema + `}}`},
	} {
		t.Run(name, func(t *testing.T) {
			var s spy
			_, err := tc.p.stubbed(s.serve, tc.opts...).Generate(t.Context(), tc.req)
			require.NoError(t, err)
			assert.JSONEq(t, "{"+tc.want+"}", s.body)
			assert.Empty(t, s.header.Get("Authorization")+s.header.Get("X-Api-Key"))
		})
	}
}

func TestUsualVariables(t *testing.T) {
	var s spy
	server := standin.Serve(t, s.serve)
	t.Setenv("OPENAI_BASE_URL", server.URL+"/v1/")
	t.Setenv("OPENAI_API_KEY", "key-1\r\n")
	t.Setenv("OPENAI_PROJECT_ID", "p")
	t.Setenv("ANTHROPIC_BASE_URL", server.URL)
	t.Setenv("ANTHROPIC_AUTH_TOKEN", "token-1")
	// Were a variable ignored, this would still keep the request off the network.
	loopback := llm.HTTPClient(&http.Client{Transport: standin.Transport(func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, server.URL, "http://"+r.URL.Host)
		s.serve(w, r)
	})})
	sent := func(m llm.Model) http.Header {
		require.NoError(t, call(t.Context(), m).err)
		return s.header
	}
	assert.Equal(t, "Bearer key-1", sent(llm.OpenAI("m", loopback)).Get("Authorization"))
	assert.Equal(t, "p", s.header.Get("OpenAI-Project"))
	assert.Equal(t, "Bearer key-2", sent(llm.OpenAI("m", loopback, llm.APIKey("key-2"))).Get("Authorization"))
	assert.Empty(t, sent(llm.OpenAI("m", loopback, llm.APIKey(""))).Get("Authorization"))
	assert.Equal(t, "Bearer token-1", sent(llm.Anthropic("m", loopback)).Get("Authorization"))
	t.Setenv("ANTHROPIC_API_KEY", "key-3")
	assert.Equal(t, "key-3", sent(llm.Anthropic("m", loopback)).Get("X-Api-Key"))
	assert.Empty(t, s.header.Get("Authorization"))
	assert.Equal(t, "2023-06-01", s.header.Get("Anthropic-Version"))
	newer := llm.Anthropic("m", loopback, llm.Header("anthropic-version", "v"))
	assert.Equal(t, "v", sent(newer).Get("Anthropic-Version"))
}

func TestMisuseStopsTheRunBeforeAnyRequest(t *testing.T) {
	for want, opt := range map[string]llm.Option{
		"base URL":       llm.BaseURL("localhost:11434"),
		"MaxTokens(0)":   llm.MaxTokens(0),
		"Price(NaN":      llm.Price(math.NaN(), 1),
		"MaxSteps(0)":    llm.MaxSteps(0),
		"Retries(-1)":    llm.Retries(-1),
		"RateLimit(0)":   llm.RateLimit(0),
		`Param("model")`: llm.Param("model", "x"),
		"cannot be sent": llm.Temperature(math.Inf(1)),
		"line break":     llm.APIKey("a\nb"),
		"given nil":      llm.HTTPClient(nil),
	} {
		never := func(http.ResponseWriter, *http.Request) { t.Error("a request was sent") }
		got := call(t.Context(), stubbed(never, opt))
		assert.ErrorContains(t, got.err, want)
		assert.True(t, got.stopsRun, want)
	}
	assert.ErrorContains(t, call(t.Context(), nil).err, "the model is nil")
}

func TestAgentAs(t *testing.T) {
	type city struct{ Name string }
	answer := func(text string) (city, error) {
		return llm.AgentAs[city](llm.Func(func(_ context.Context, r llm.Request) (string, error) {
			asked := []llm.Message{{Role: llm.User, Text: "q"}}
			assert.Equal(t, llm.Request{System: "s", Schema: "{}", Messages: asked}, r)
			return text, nil
		}), "s", "{}")(t.Context(), "q")
	}
	got, err := answer(`{"name":"Oslo"}`)
	require.NoError(t, err)
	assert.Equal(t, city{"Oslo"}, got)
	_, err = answer("Oslo, I think")
	assert.ErrorContains(t, err, "Oslo, I think")
}

func TestCredentialsAreNeverShown(t *testing.T) {
	const key, queryKey, password = "sk-head/1234+abcd", "q-5678/efgh", "pw-9012-ijkl"
	echo := func(r *http.Request) string {
		return fmt.Sprint(r.Header.Get("Authorization"), r.Header.Get("X-Api-Key"),
			" ", r.URL.RawQuery, " ", r.URL.Query().Get("key"), " ", password)
	}
	for name, h := range map[string]http.HandlerFunc{
		"error": func(w http.ResponseWriter, r *http.Request) {
			standin.Fixed(401, `{"error":{"message":"`+strings.ReplaceAll(echo(r), "/", `\/`)+`"}}`)(w, r)
		},
		"long page": func(w http.ResponseWriter, r *http.Request) {
			standin.Fixed(400, strings.Repeat(echo(r), 99))(w, r)
		},
		"foreign": func(w http.ResponseWriter, r *http.Request) { standin.Fixed(200, echo(r))(w, r) },
		"stream error": func(w http.ResponseWriter, r *http.Request) {
			standin.Fixed(200, events(`{"error":"`+echo(r)+`"}`))(w, r)
		},
		"answer":  func(w http.ResponseWriter, r *http.Request) { standin.Says(echo(r))(w, r) },
		"dropped": func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
	} {
		host := strings.TrimPrefix(standin.Serve(t, h).URL, "http://")
		for path, newModel := range map[string]func(string, ...llm.Option) llm.Model{
			"/v1": llm.OpenAI, "": llm.Anthropic,
		} {
			base := llm.BaseURL("http://u:" + password + "@" + host + path + "?key=q-5678%2Fefgh")
			m := newModel("m", base, llm.APIKey(key), llm.Retries(0))
			got := call(t.Context(), m)
			shown := fmt.Sprintf("%s %v %+v %#v", got.text, got.err, m, m)
			assert.Equal(t, name == "answer", got.err == nil, shown)
			assert.Equal(t, name != "dropped", strings.Contains(shown, "[redacted]"), shown)
			for _, part := range []string{key[:8], key[8:12], queryKey[:6], password[:7]} {
				assert.NotContains(t, strings.ReplaceAll(shown, host, ""), part, name)
			}
		}
	}
}

func TestPlaceholderKeyDoesNotGarbleAnswers(t *testing.T) {
	for _, key := range []string{"anything", "x", "EMPTY", "1234"} {
		const answer = "Is anything extra EMPTY? 1234"
		assert.Equal(t, answer, call(t.Context(), stubbed(standin.Says(answer), llm.APIKey(key))).text)
	}
}

func TestRedirects(t *testing.T) {
	eachWay(t, func(t *testing.T, p provider, _ bool) {
		other := standin.Serve(t, standin.Says("elsewhere"))
		first := standin.Serve(t, standin.Fixed(307, "", "Location", other.URL+"/v1/messages"))
		follower := &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return nil }}
		got := call(t.Context(), p(first.URL, llm.APIKey("sk-1234-abcd"), llm.HTTPClient(follower)))
		assert.ErrorContains(t, got.err, "refused a redirect to "+other.URL)
		assert.Equal(t, []int{1, 0}, []int{first.Calls(), other.Calls()})

		moved := standin.Serve(t, func(w http.ResponseWriter, r *http.Request) {
			if path, old := strings.CutPrefix(r.URL.Path, "/old"); old {
				http.Redirect(w, r, path, http.StatusPermanentRedirect)
				return
			}
			standin.Says("here")(w, r)
		})
		assert.Equal(t, "here", call(t.Context(), p(moved.URL+"/old")).text)
	})
}
