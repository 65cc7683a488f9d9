package replay_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/internal/call/scope"
	"github.com/golabtest/go-labtest/internal/testkit/standin"
	"github.com/golabtest/go-labtest/labtest/llm"
	"github.com/golabtest/go-labtest/labtest/replay"
)

const (
	stubURL = "http://127.0.0.1/v1" // only ever given to a stub transport
	key     = "sk-1234/abcd+efgh"
)

func TestMain(m *testing.M) {
	if os.Getenv("REPLAY_CHILD") == "" {
		os.Unsetenv("LABTEST_REPLAY") // the example must only replay
	}
	m.Run()
}

// deck records to a folder and replays from it.
type deck struct {
	tb  testing.TB
	dir string
}

func newDeck(tb testing.TB) deck { return deck{tb, tb.TempDir()} }

func (d deck) client(mode string, opts ...replay.Option) *http.Client {
	d.tb.Setenv("LABTEST_REPLAY", mode)
	return replay.Client(d.tb, append(opts, replay.Dir(d.dir))...)
}

func (d deck) recorder(h http.HandlerFunc, opts ...replay.Option) *http.Client {
	return d.client("record", append(opts, replay.Transport(standin.Transport(h)))...)
}

func (d deck) player(opts ...replay.Option) *http.Client {
	refuse := func(http.ResponseWriter, *http.Request) { d.tb.Error("a replay sent a request") }
	return d.client("", append(opts, replay.Transport(standin.Transport(refuse)))...)
}

func (d deck) files() []string {
	files, err := filepath.Glob(filepath.Join(d.dir, "*"))
	require.NoError(d.tb, err)
	return files
}

func (d deck) names() (names []string) {
	for _, file := range d.files() {
		names = append(names, filepath.Base(file))
	}
	return names
}

// userTB is a test called "user" that keeps what it is told.
type userTB struct {
	testing.TB
	said *strings.Builder
}

func (userTB) Name() string                      { return "user" }
func (u userTB) Logf(format string, args ...any) { fmt.Fprintf(u.said, format+"\n", args...) }

// asUser runs a test to the end of its cleanups, and returns what it logged.
func asUser(t *testing.T, test func(testing.TB)) string {
	var said strings.Builder
	t.Run("user", func(t *testing.T) { test(userTB{t, &said}) })
	return said.String()
}

// stored returns the text of every recording.
func (d deck) stored() string {
	var all []byte
	for _, file := range d.files() {
		data, err := os.ReadFile(file)
		require.NoError(d.tb, err)
		all = append(all, data...)
	}
	return string(all)
}

// inTrial returns the context of a fresh case.
func inTrial(trial int) context.Context {
	return scope.New(context.Background(), scope.Place{Trial: trial})
}

// inCase returns the context of the first trial of a case.
func inCase(name string) context.Context {
	return scope.New(context.Background(), scope.Place{Case: name})
}

// post sends a request, with headers given as names and values.
func post(ctx context.Context, c *http.Client, url, body string, headers ...string) (string, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, url, strings.NewReader(body))
	if err != nil {
		return "", err
	}
	for i := 0; i < len(headers); i += 2 {
		req.Header.Set(headers[i], headers[i+1])
	}
	resp, err := c.Do(req)
	if err != nil {
		return "", err
	}
	defer resp.Body.Close()
	reply, err := io.ReadAll(resp.Body)
	return string(reply), err
}

func agent(c *http.Client, opts ...llm.Option) func(context.Context, string) (string, error) {
	opts = append([]llm.Option{llm.BaseURL(stubURL), llm.APIKey(""), llm.HTTPClient(c)}, opts...)
	return llm.Agent(llm.OpenAI("m", opts...), "")
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}
