package replay_test

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/internal/testkit/standin"
	"github.com/golabtest/go-labtest/labtest/llm"
	"github.com/golabtest/go-labtest/labtest/replay"
)

func TestWhatMatches(t *testing.T) {
	type request struct {
		query, body string
		headers     []string
	}
	form := []string{"Content-Type", "application/x-www-form-urlencoded"}
	parts := func(boundary string) request {
		body := "--" + boundary + "\r\n\r\nx\r\n--" + boundary + "--"
		return request{"", body, []string{"Content-Type", "multipart/form-data; boundary=" + boundary}}
	}
	header := func(name, value string) request { return request{headers: []string{name, value}} }
	for name, tc := range map[string]struct {
		recorded, replayed request
		hit                bool
	}{
		"key order and spacing": {request{body: `{"a":{"y":1,"x":"<"},"b":2}`},
			request{body: `{ "b": 2, "a": {"x": "\u003c", "y": 1} }`}, true},
		"order in a list": {request{body: `[1,2]`}, request{body: `[2,1]`}, false},
		"long numbers": {request{body: `{"id":12345678901234567}`},
			request{body: `{"id":12345678901234568}`}, false},
		"spacing in a prompt": {request{body: `{"p":"a b"}`}, request{body: `{"p":"a  b"}`}, false},
		"invalid UTF-8":       {request{body: "{\"p\":\"\xff\"}"}, request{body: "{\"p\":\"\xfe\"}"}, false},
		"query order":         {request{query: "a=1&b=2"}, request{query: "b=2&a=1"}, true},
		"odd query":           {request{query: "a=1;x"}, request{query: "a=2;x"}, false},
		"page token":          {request{query: "page_token=1"}, request{query: "page_token=2"}, false},
		"another key": {header("Authorization", "Bearer "+key),
			header("Authorization", "Bearer other"), true},
		"no key":          {request{"key=" + key, "", []string{"X-Api-Key", key}}, request{}, true},
		"another appid":   {request{query: "appid=" + key}, request{query: "appid=none"}, true},
		"beside an appid": {request{query: "appid=" + key}, request{query: "appid=none&b=1"}, false},
		"empty nested key": {
			request{body: `{"a":[{"Authorization":"Bearer ` + key + `"}]}`},
			request{body: `{"a":[{"Authorization":"Bearer "}]}`}, true,
		},
		"beside a nested key": {
			request{body: `{"a":{"password":"` + key + `"}}`},
			request{body: `{"a":{"password":"","z":"x"}}`}, false,
		},
		"matched field": {request{body: `[{"token":"abcd-1234"}]`},
			request{body: `[{"token":"abcd-5678"}]`}, false},
		"named nested secret": {request{body: `[{"pin":"` + key + `"}]`}, request{body: `[{"pin":"2"}]`}, true},
		"key in the body":     {request{body: `{"api_key":"` + key + `","q":1}`}, request{body: `{"q":1}`}, true},
		"field called key":    {request{body: `{"key":"a"}`}, request{body: `{"key":"b"}`}, false},
		"key in a form":       {request{"", "q=1&client_secret=" + key, form}, request{"", "q=1", form}, true},
		"multipart":           {parts("aaa"), parts("bbb"), true},
		"ordinary header":     {header("User-Agent", "1"), header("User-Agent", "2"), true},
		"matched header":      {header("X-Beta", "1"), header("X-Beta", "2"), false},
		"matched parameter":   {request{query: "token=1"}, request{query: "token=2"}, false},
		"named secret": {request{"pin=" + key, `{"pin":"` + key + `"}`, nil},
			request{"pin=2", `{"pin":"2"}`, nil}, true},
	} {
		t.Run(name, func(t *testing.T) {
			d, opts := newDeck(t), []replay.Option{replay.Match("x-beta", "token"), replay.Secret("pin")}
			send := func(c *http.Client, r request) (string, error) {
				return post(t.Context(), c, stubURL+"?"+r.query, r.body, r.headers...)
			}
			must(send(d.recorder(standin.Fixed(200, `"reply"`), opts...), tc.recorded))
			assert.NotContains(t, d.stored(), key[:7])
			got, err := send(d.player(opts...), tc.replayed)
			if tc.hit {
				assert.NoError(t, err)
				assert.Equal(t, `"reply"`, got)
			} else {
				assert.ErrorIs(t, err, replay.ErrMiss)
			}
		})
	}
}

func TestAMissNamesTheDifference(t *testing.T) {
	d := newDeck(t)
	_, err := agent(d.player())(inTrial(0), "q")
	assert.ErrorContains(t, err, "the folder has none; record with LABTEST_REPLAY=record go test")

	d = newDeck(t)
	record := agent(d.recorder(standin.Counter()), llm.Temperature(0))
	for _, q := range []string{"How long is the warranty on a kettle?", "Where is my parcel?", "Can I pay later?"} {
		must(record(inTrial(0), q))
	}
	player := d.player()
	miss := func(trial int, q string, opts ...llm.Option) string {
		_, err := agent(player, append([]llm.Option{llm.Temperature(0)}, opts...)...)(inTrial(trial), q)
		require.ErrorIs(t, err, replay.ErrMiss)
		assert.NotContains(t, err.Error(), "attempts", "a miss is not retried")
		return err.Error()
	}
	assert.Contains(t, miss(0, "Where is your parcel?"),
		`differs in body.messages[0].content: recorded "Where is my parcel?", now "Where is your parcel?"`)
	assert.Contains(t, miss(0, "Can I pay later?", llm.Temperature(0.5)),
		"differs in body.temperature: recorded 0, now 0.5;")
	assert.Contains(t, miss(0, "Can I pay later?", llm.MaxTokens(9)),
		"differs in body.max_tokens: recorded nothing, now 9;")
	assert.Contains(t, miss(0, "Can I pay later?", llm.BaseURL("http://127.0.0.1:81/v1")), "differs in the URL")
	assert.Contains(t, miss(3, "Can I pay later?"),
		"the same request in trial 0, repeat 0, and this is trial 3, repeat 0")
	assert.NotContains(t, miss(0, "\x1b[2J\x16"), "\x1b")

	other := llm.OpenAI("n", llm.BaseURL(stubURL), llm.HTTPClient(player), llm.Temperature(0))
	_, err = llm.Agent(other, "")(inTrial(0), "Can I pay later?")
	assert.ErrorContains(t, err, `differs in body.model: recorded "m", now "n";`)
}

func TestRepeats(t *testing.T) {
	d := newDeck(t)
	twice := func(c *http.Client) []string {
		ask, ctx := agent(c), inTrial(0)
		return []string{must(ask(ctx, "q")), must(ask(ctx, "q")), must(ask(inTrial(0), "q")),
			must(ask(inTrial(1), "q"))}
	}
	want := []string{"reply 1", "reply 2", "reply 1", "reply 3"}
	assert.Equal(t, want, twice(d.recorder(standin.Counter())))
	assert.Equal(t, want, twice(d.player()))
	assert.Equal(t, want, twice(d.recorder(standin.Says("again"))), "recording only fills in misses")

	outside := agent(d.player())
	assert.Equal(t, "reply 1", must(outside(t.Context(), "q")))
	assert.Equal(t, "reply 2", must(outside(t.Context(), "q")))
	_, err := outside(t.Context(), "q")
	assert.ErrorIs(t, err, replay.ErrMiss)
}

func TestARetryKeepsItsRepeatNumber(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := newDeck(t)
		// Three at once in one case: the first two fail, while the third is recorded.
		sample := func(c *http.Client) []string {
			ask, ctx, got := agent(c), inTrial(0), make([]string, 3)
			var wg sync.WaitGroup
			for i := range got {
				wg.Go(func() { got[i] = must(ask(ctx, "q")) })
			}
			wg.Wait()
			return got
		}
		flaky := standin.Sequence(standin.Fixed(500, ""),
			standin.Fixed(200, "data: {\"choices\":[{\"delta\":{}}]}\n\n"), standin.Counter())
		recorded := sample(d.recorder(func(w http.ResponseWriter, r *http.Request) {
			time.Sleep(time.Millisecond)
			flaky(w, r)
		}))
		assert.ElementsMatch(t, []string{"reply 1", "reply 2", "reply 3"}, recorded)
		assert.ElementsMatch(t, recorded, sample(d.player()))
		assert.Equal(t, 3, strings.Count(d.stored(), `"repeat"`))
	})
}

func TestCasesWithOneRequestShareOneReply(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d, counter := newDeck(t), standin.Sequence(standin.Fixed(503, ""), standin.Counter())
		slow := func(w http.ResponseWriter, r *http.Request) { time.Sleep(time.Second); counter(w, r) }
		clients := []*http.Client{d.recorder(slow), d.recorder(slow)}
		var wg sync.WaitGroup
		for i := range 8 {
			wg.Go(func() { assert.Equal(t, "reply 1", must(agent(clients[i%2], llm.Stream())(inTrial(0), "q"))) })
		}
		wg.Wait()
	})
}

func TestAGuessedCredentialNeverMergesTwoRequests(t *testing.T) {
	c := newDeck(t).recorder(standin.Fixed(200, "1"))
	must(post(inTrial(0), c, stubURL+"?key=apples", ""))
	_, err := post(inTrial(0), c, stubURL+"?key=pears", "")
	assert.ErrorContains(t, err, `replay.Secret("key") if it is, and replay.Match("key") if not`)

	// Two agents answer one case, and only one has the right password.
	d := newDeck(t)
	for _, c := range []*http.Client{d.recorder(standin.Fixed(200, "1")), d.player()} {
		must(post(inCase("a"), c, stubURL, `{"password":"right"}`))
		_, err = post(inCase("a"), c, stubURL, `{"password":"wrong"}`)
		assert.ErrorContains(t, err, `replay.Match("password") if not`)
	}
}

func TestEchoedCredentialsAreNeverShownOrStored(t *testing.T) {
	const queryKey, password = "q-5678/ijkl", "pw-9012-mnop"
	echo := func(status int, prefix, suffix string) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			text := fmt.Sprint(r.Header.Get("X-Api-Key"), r.Header.Get("Authorization"), r.URL.RawQuery,
				strings.ReplaceAll(queryKey, "/", `\/`), password)
			standin.Fixed(status, prefix+text+suffix, "Link", text, "Set-Cookie", "s="+key)(w, r)
		}
	}
	for name, h := range map[string]http.HandlerFunc{
		"error":        echo(401, `{"error":"`, `"}`),
		"error in 200": echo(200, `{"error":"`, `"}`),
		"reply":        echo(200, `{"text":"`, `"}`),
		"stream":       echo(200, `data: {"text":"`, "\"}\n\n"),
		"dropped":      func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
	} {
		d := newDeck(t)
		host := strings.TrimPrefix(standin.Serve(t, h).URL, "http://")
		for _, mode := range []string{"", "live", "record", ""} {
			got, err := post(t.Context(), d.client(mode),
				"http://u:"+password+"@"+host+"/?key="+url.QueryEscape(queryKey), `{"p":"`+key+`"}`, "X-Api-Key", key)
			shown := fmt.Sprint(got, err, d.stored())
			if mode != "" && name != "dropped" {
				assert.Contains(t, got, "[redacted]")
			} else if len(d.files()) == 0 {
				assert.Error(t, err)
			}
			for _, part := range []string{"sk-1234", "q-5678", "pw-9012", "dTpwdy05"} {
				assert.NotContains(t, shown, part, "%s in mode %q", name, mode)
			}
		}
	}
}

func TestAnIssuedTokenIsUsedButNotStored(t *testing.T) {
	d := newDeck(t)
	const reply = `{"access_token": "` + key + `", "expires_in": 60}`
	assert.Equal(t, reply, must(post(t.Context(), d.recorder(standin.Fixed(200, reply)), stubURL, "")))
	assert.Equal(t, `{"access_token": "[redacted]", "expires_in": 60}`,
		must(post(t.Context(), d.player(), stubURL, "")))
}

func TestRedirects(t *testing.T) {
	other := standin.Serve(t, standin.Fixed(200, `"there"`))
	first := standin.Serve(t, standin.Fixed(307, "", "Location", other.URL))
	d := newDeck(t)
	for _, mode := range []string{"record", "live"} {
		_, err := post(t.Context(), d.client(mode), first.URL, "", "X-Api-Key", key)
		assert.ErrorContains(t, err, "refused a redirect")
		_, err = post(t.Context(), d.client(mode), first.URL+"?api_key="+key, "")
		assert.ErrorContains(t, err, "refused a redirect")
	}
	assert.Zero(t, other.Calls())
	assert.Empty(t, d.files())

	assert.Equal(t, `"there"`, must(post(t.Context(), d.client("record"), first.URL, "")),
		"with no credential there is nothing to protect")
	assert.Equal(t, `"there"`, must(post(t.Context(), d.player(), first.URL, "")))
}
