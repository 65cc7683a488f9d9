package replay_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/golabtest/go-labtest/internal/testkit/standin"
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
			echoed := must(post(t.Context(), d.recorder(func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.URL) }), stubURL+at, "", headers...))
			assert.NotContains(t, fmt.Sprint(err, echoed, d.stored()), secret)

			at, headers = path(t, "another0key0of0some0length")
			replayed, err := post(t.Context(), d.player(), stubURL+at, "", headers...)
			assert.NoError(t, err)
			assert.Equal(t, echoed, replayed)
		})
	}

	t.Setenv("SORT_KEY", "price")
	for _, pair := range [][2]string{
		{"/sk-hynix-annual-report-2024", "/sk-hynix-annual-report-2025"}, {"/files/" + secret, "/files/0" + secret}, {"/price", "/cookie1"},
	} {
		d := newDeck(t)
		must(post(t.Context(), d.recorder(standin.Fixed(200, "1")), stubURL+pair[0], "", "Cookie", "user=cookie1"))
		_, err := post(t.Context(), d.player(), stubURL+pair[1], "", "Cookie", "user=cookie1")
		assert.ErrorIs(t, err, replay.ErrMiss, "%s is no key", pair[0])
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
			recorded := must(post(t.Context(), d.recorder(standin.Fixed(200, stream+done)), stubURL, "", "X-Api-Key", key))
			assert.Regexp(t, `^sk-12 is no key, but (sk?)?\[redacted\] is, and so is ((sk?)?\[redacted\]){2}\. sk-1234$`, join(recorded), "pieces of %d", size)
			assert.Equal(t, recorded, must(post(t.Context(), d.player(), stubURL, "")))
			assert.NotContains(t, d.stored(), "cd+e")
		}
	}
}
