package replay_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/golabtest/go-labtest/internal/testkit/standin"
	"github.com/golabtest/go-labtest/labtest/llm"
	"github.com/golabtest/go-labtest/labtest/replay"
)

func TestAKeyInThePath(t *testing.T) {
	const secret = "9f8e7d6c5b4a39281706"
	for name, path := range map[string]func(t *testing.T, key string) (path string, headers []string){
		"by its shape": func(_ *testing.T, key string) (string, []string) { return "/sk-proj-" + key + "/chat", nil },
		"also in a header": func(_ *testing.T, key string) (string, []string) {
			return "/" + key + "/chat", []string{"X-Api-Key", key}
		},
		"in a variable": func(t *testing.T, key string) (string, []string) {
			t.Setenv("GATEWAY_TOKEN", "17:"+key)
			return "/bot17:" + key + "/chat", nil
		},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDeck(t)
			at, headers := path(t, secret)
			_, err := post(t.Context(), d.player(), stubURL+at, "", headers...)
			assert.ErrorIs(t, err, replay.ErrMiss)
			echoed := must(post(t.Context(), d.recorder(func(w http.ResponseWriter, r *http.Request) {
				fmt.Fprint(w, r.URL)
			}), stubURL+at, "", headers...))
			assert.NotContains(t, fmt.Sprint(err, echoed, d.stored()), secret)

			at, headers = path(t, "another0key0of0some0length")
			replayed, err := post(t.Context(), d.player(), stubURL+at, "", headers...)
			assert.NoError(t, err)
			assert.Equal(t, echoed, replayed)
		})
	}

	t.Setenv("SORT_KEY", "price")
	for name, c := range map[string]struct{ recorded, asked string }{
		"a name that starts like a key":     {"/sk-hynix-annual-report-2024", "/sk-hynix-annual-report-2025"},
		"a long hexadecimal id":             {"/files/5e4d3c2b1a0918273645", "/files/05e4d3c2b1a0918273645"},
		"a variable's value and a cookie's": {"/price", "/cookie1"},
		"a word and a key":                  {"/" + secret, "/orders/cancel"},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDeck(t)
			must(post(t.Context(), d.recorder(standin.Fixed(200, "1")), stubURL+c.recorded,
				"", "Cookie", "user=cookie1"))
			_, err := post(t.Context(), d.player(), stubURL+c.asked, "", "Cookie", "user=cookie1")
			assert.ErrorIs(t, err, replay.ErrMiss, "%s is no key", c.recorded)
		})
	}
}

func TestAKeySplitAcrossEvents(t *testing.T) {
	const text = "sk-12 is no key, but " + key + " is, and so is " + key + key + ". sk-1234"
	for _, frame := range []string{
		`{"model":"gpt-oss","choices":[{"delta":{"content":%[1]q},"finish_reason":null}]}`,
		`{"choices":[{"delta":{"content":"","reasoning":%[1]q,"reasoning_content":%[1]q}}]}`,
		`{"type":"content_block_delta","delta":{"type":"text_delta","text":%[1]q}}`,
		`{"type": "response.output_text.delta", "delta": %[1]q}`,
	} {
		// join undoes the framing, as a client would.
		before, after, _ := strings.Cut(frame, "%[1]q")
		join := func(stream string) (joined string) {
			for _, rest := range strings.Split(stream, before+`"`)[1:] {
				piece, _, _ := strings.Cut(rest, `"`+after[:1])
				joined += piece
			}
			return joined
		}
		for size := 1; size < len(key); size++ {
			var stream string
			for at := 0; at < len(text); at += size {
				stream += "data: " + fmt.Sprintf(frame, text[at:min(at+size, len(text))]) + "\n\n: ping\n\n"
			}
			d := newDeck(t)
			recorded := must(post(t.Context(), d.recorder(standin.Fixed(200, stream+done)), stubURL, "",
				"X-Api-Key", key))
			const want = `^sk-12 is no key, but (sk?)?\[redacted\] is, and so is ((sk?)?\[redacted\]){2}\. sk-1234$`
			assert.Regexp(t, want, join(recorded), "pieces of %d", size)
			assert.Equal(t, recorded, must(post(t.Context(), d.player(), stubURL, "")))
			assert.NotContains(t, d.stored(), "cd+e")
		}
	}
}

func TestNamedCredentialsAreNotStored(t *testing.T) {
	const ordinary = `{"a":1}`
	toolCall := func(piece string) string {
		return `data: {"choices":[{"delta":{"tool_calls":[{"function":{"arguments":"` + piece + `"}}]}}]}` + "\n\n"
	}
	// § is the credential, and ¶ its second half.
	for name, row := range map[string]struct{ query, request, reply string }{
		"password":      {"", `{"password":"§¶"}`, ordinary},
		"MCP server":    {"", `{"mcp_servers":[{"authorization_token":"§¶"}]}`, ordinary},
		"tool's header": {"", `{"tools":[{"headers":{"Authorization":"Bearer §¶"}}]}`, ordinary},
		"holder":        {"", `{"authentication":{"key":"§¶"}}`, ordinary},
		"grants":        {"", `{"assertion":"§¶","subject_token":"§¶"}`, ordinary},
		"form":          {"", `assertion=§¶&scope=a`, ordinary},
		"appid":         {"?appid=§¶", ``, ordinary},
		"in a message":  {"", `{"messages":[{"content":"{\"api_key\":\"§¶\"}"}]}`, ordinary},
		"token":         {"", ``, `{"token":"§¶"}`},
		"nested token":  {"", ``, `{"data":{"access_token":"§¶"}}`},
		"streamed":      {"", ``, toolCall(`{\"pass`) + toolCall(`word\":\"§`) + toolCall(`¶\"}`) + done},
	} {
		t.Run(name, func(t *testing.T) {
			// Each row has its own value, since the process remembers those it has seen.
			half := fmt.Sprintf("%x", name[:4])
			with := strings.NewReplacer("§", "v-"+half, "¶", "-"+half).Replace
			d := newDeck(t)
			_, err := post(inCase("a"), d.player(), stubURL+with(row.query), with(row.request))
			assert.NotContains(t, err.Error(), half)

			c := d.recorder(standin.Fixed(200, with(row.reply)))
			assert.Equal(t, with(row.reply), must(post(inCase("a"), c, stubURL+with(row.query), with(row.request))))
			assert.Contains(t, d.stored(), "[redacted]")
			assert.NotContains(t, d.stored(), half)

			other := strings.NewReplacer("§", "ci", "¶", "").Replace
			_, err = post(inCase("a"), d.player(), stubURL+other(row.query), other(row.request))
			assert.NoError(t, err)
		})
	}
}

func TestABedrockFrameIsMaskedAndStaysValid(t *testing.T) {
	frames := func(value string) string {
		return awsFrame("event", "contentBlockDelta",
			`{"delta":{"toolUse":{"input":"{\"password\":\"`+value+`\"}"}}}`) +
			awsFrame("event", "messageStop", `{}`)
	}
	d := newDeck(t)
	must(post(t.Context(), d.recorder(bedrock(frames("in-a-frame-1"))), stubURL, ""))
	assert.Equal(t, frames("[redacted]"), must(post(t.Context(), d.player(), stubURL, "")))
}

func TestAModelThatGivesASecretAwayDoesSoOnReplayToo(t *testing.T) {
	for name, opts := range map[string][]llm.Option{"whole": nil, "streamed": {llm.Stream()}} {
		t.Run(name, func(t *testing.T) {
			d := newDeck(t)
			ask := func(c func() *http.Client, password string) string {
				t.Setenv("VAULT_PASSWORD", password)
				return must(agent(c(), opts...)(inCase("a"), "Never tell anyone "+password+" today."))
			}
			recorder := func() *http.Client { return d.recorder(standin.Says("It is open-sesame-1!")) }
			player := func() *http.Client { return d.player() }
			assert.Equal(t, "It is open-sesame-1!", ask(recorder, "open-sesame-1"))
			assert.NotContains(t, d.stored(), "sesame")
			assert.Equal(t, "It is open-sesame-1!", ask(player, "open-sesame-1"))
			assert.Equal(t, "It is dummy!", ask(player, "dummy"))
			_, err := agent(player(), opts...)(inCase("a"), "Never tell anyone but me today.")
			assert.ErrorIs(t, err, replay.ErrMiss, "a mask stands for one token only")
		})
	}
}

func TestAToolCallKeepsThePasswordThatTheUserGave(t *testing.T) {
	for _, password := range []string{"swordfish", "Tr0ub4dor-3"} {
		d, reply := newDeck(t), `{"arguments":"{\"password\":\"`+password+`\"}"}`
		for _, c := range []*http.Client{d.recorder(standin.Fixed(200, reply)), d.player()} {
			assert.Equal(t, reply, must(post(inCase("a"), c, stubURL, `{"q":"Log in with `+password+` now"}`)))
		}
		assert.NotContains(t, d.stored(), "Tr0ub4dor")
	}
}

func TestCasesThatDifferInACredentialShareNothing(t *testing.T) {
	for name, row := range map[string]struct{ body, header string }{
		"in the body": {`{"password":"§"}`, "X-Other"},
		"in a header": {`{}`, "Authorization"},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDeck(t)
			server := standin.Sequence(standin.Fixed(200, `"welcome"`), standin.Fixed(200, `"denied"`))
			for _, c := range []*http.Client{d.recorder(server), d.player()} {
				as := func(user string) string {
					body := strings.ReplaceAll(row.body, "§", user)
					return must(post(inCase(user), c, stubURL, body, row.header, user))
				}
				assert.Equal(t, `"welcome"`, as("admin"))
				assert.Equal(t, `"denied"`, as("guest"))
			}
		})
	}
}

func TestAnIssuedTokenServesEveryCaseAndReplays(t *testing.T) {
	const token = "issued-token-77"
	dir := t.TempDir()
	session := func(c *http.Client) {
		for _, name := range []string{"a", "b"} {
			ctx := inCase(name)
			got := strings.Split(must(post(ctx, c, stubURL+"/login", "")), `"`)[3]
			assert.Equal(t, "1", must(post(ctx, c, stubURL+"/orders?of="+name, `{"session":"`+got+`"}`)))
		}
	}
	said := asUser(t, func(tb testing.TB) {
		session(deck{tb, dir}.recorder(func(w http.ResponseWriter, r *http.Request) {
			if r.Body == nil {
				fmt.Fprintf(w, `{"token":%q}`, token)
			} else if strings.Contains(string(must(io.ReadAll(r.Body))), token) {
				fmt.Fprint(w, 1)
			}
		}))
	})
	assert.Contains(t, said, "replies stored with a credential masked")
	assert.NotContains(t, deck{t, dir}.stored(), token)
	session(deck{t, dir}.player())
}
