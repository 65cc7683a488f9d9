package replay_test

import (
	"context"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/internal/call/scope"
	"github.com/golabtest/go-labtest/internal/testkit/standin"
	"github.com/golabtest/go-labtest/labtest/llm"
	"github.com/golabtest/go-labtest/labtest/replay"
)

// askAsVersion1 makes the requests that testdata/version1 holds, which commit
// cac48be recorded. The server numbered its replies.
func askAsVersion1(t *testing.T, c *http.Client) {
	t.Setenv("GATEWAY_TOKEN", "0a1b2c3d4e5f60718293")
	t.Setenv("SHOP_KEY", "9f8e7d6c5b4a39281706") // no credential to version 1
	in := func(name string, trial int) context.Context {
		return scope.New(t.Context(), scope.Place{Case: name, Trial: trial})
	}
	var got []string
	ask := func(answer string, err error) {
		require.NoError(t, err)
		got = append(got, strings.TrimPrefix(answer, "reply "))
	}
	login, tool := in("login", 0), stubURL+"/tool"
	ask(agent(c)(login, "Where is my parcel?"))
	ask(agent(c)(login, "Where is my parcel?"))
	ask(agent(c)(in("twin", 0), "Where is my parcel?"))
	ask(agent(c, llm.Stream())(in("login", 1), "Hello"))
	ask(post(login, c, tool, `{"user":"ann","password":"wrong-pw-1"}`))
	ask(post(login, c, tool, `{"user":"ann","password":"right-pw-2"}`))
	ask(post(login, c, tool+"?q=Oslo&appid=app-id-34567&key=left-out-1", ""))
	ask(post(login, c, tool,
		`{"😀":1,"ｚ":[],"api_key":"left-out-2","mcp":[{"authorization_token":"nested-789","a":"\u003c"}]}`))
	ask(post(login, c, tool, "b=1&assertion=signed.jwt.42&client_secret=left-out-3",
		"Content-Type", "application/x-www-form-urlencoded", "X-Beta", "on"))
	ask(post(login, c, tool+"/0a1b2c3d4e5f60718293", ""))
	ask(post(login, c, tool+"/9f8e7d6c5b4a39281706/a", ""))
	ask(post(t.Context(), c, tool, "outside any case"))
	assert.Equal(t, "1 2 1 3 4 5 6 7 8 9 10 11", strings.Join(got, " "))
}

func TestVersion1ReplaysAndIsMovedOver(t *testing.T) {
	old := must(filepath.Abs("testdata/version1"))
	t.Chdir(t.TempDir())
	d := deck{t, filepath.Join("testdata", "replay", "user")}
	require.NoError(t, os.CopyFS(d.dir, os.DirFS(old)))
	run := func(mode string) string {
		t.Setenv("LABTEST_REPLAY", mode)
		return asUser(t, func(tb testing.TB) {
			askAsVersion1(t, replay.Client(tb, replay.Match("X-Beta"), replay.Transport(standin.Transport(
				func(http.ResponseWriter, *http.Request) { t.Error("a request was sent") }))))
		})
	}
	before := d.stored()
	assert.Empty(t, run(""))
	assert.Empty(t, run("record"))
	assert.Equal(t, before, d.stored())

	assert.Contains(t, run("prune"), "version 1 files replaced in testdata/replay/user: 11")
	assert.Equal(t, []string{"+other.calls.json", "login.calls.json", "twin.calls.json"}, d.names())
	for _, value := range []string{"wrong-pw", "app-id-3", "nested-7", "signed.jwt", "9f8e7d6c"} {
		assert.Contains(t, before, value)
		assert.NotContains(t, d.stored(), value)
	}
	assert.Empty(t, run(""))
}

func TestADamagedVersion1FileIsNamed(t *testing.T) {
	d := newDeck(t)
	require.NoError(t, os.CopyFS(d.dir, os.DirFS("testdata/version1")))
	for _, file := range d.files() {
		require.NoError(t, os.WriteFile(file, []byte("{\n<<<<<<< HEAD\n"), 0o644))
	}
	_, err := post(t.Context(), d.recorder(standin.Counter()), stubURL+"/tool", "outside any case")
	assert.ErrorContains(t, err, "-0-0.json:2: the recording is damaged")
}
