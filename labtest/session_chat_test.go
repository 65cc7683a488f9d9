package labtest_test

import (
	"context"
	"io"
	"os"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/labtest"
)

func TestChatCommands(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("mine.json", []byte("kept"), 0o644))
	s := sessionAfter(t)
	dialogue := [][2]string{
		{"/save a.json", "error: there is no exchange to save yet"},
		{"hi \x1b[2J\r", `agent: 1: hi \x1b[2J`},
		{"/save", "error: name a file"},
		{"/save a.json", "Saved to a.json (exchanges: 1)."},
		{"fail", "error: the model is down"},
		{"panic", "error: the agent panicked: a bug"},
		{"/hlep", "There is no command /hlep."},
		{"/help", "/script FILE"},
		{"", ""},
		{"//etc", "agent: 2: /etc"},
		{"/save a.json", "Saved to a.json (exchanges: 2)."},
		{`/script "my script.jsonl"`, "Saved to my script.jsonl"},
		{"/save mine.json", "error: mine.json exists"},
		{"/save a.txt", "must end in .json or .jsonl"},
		{"/history", "-- 4 at "},
		{"/clear", "The history is cleared."},
		{"/history", "The history is empty."},
		{"again", "agent: 1: again"},
		{"/save a.json", "error: a.json exists"},
		{"/quit", ""},
	}
	var typed, shown strings.Builder
	for _, step := range dialogue {
		typed.WriteString(step[0] + "\n")
	}
	require.NoError(t, s.Chat(t.Context(), strings.NewReader(typed.String()+"never sent\n"), &shown))
	rest := shown.String()
	assert.NotContains(t, rest, "\x1b")
	for _, step := range dialogue {
		var found bool
		_, rest, found = strings.Cut(rest, step[1])
		require.True(t, found, "%q is not answered by %q in\n%s", step[0], step[1], &shown)
	}
	assert.Len(t, s.History(), 1)
	assert.Equal(t, "2: /etc", labtest.Load(t, "a.json")[1].Expected)
	assert.Len(t, labtest.LoadAs[labtest.Conversation, string](t, "my script.jsonl")[0].Input.Turns, 2)
	kept, err := os.ReadFile("mine.json")
	require.NoError(t, err)
	assert.Equal(t, "kept", string(kept))
}

func TestChatEndings(t *testing.T) {
	s, long := sessionAfter(t), strings.Repeat("x", 1<<17)
	require.NoError(t, s.Chat(t.Context(), strings.NewReader(long), io.Discard))
	assert.Equal(t, long, s.History()[0].Prompt, "a long last line needs no line end")

	assert.ErrorIs(t, s.Chat(t.Context(), iotest.ErrReader(errSessionDown), io.Discard), errSessionDown)

	idle, closed := io.Pipe()
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		_, _ = closed.Write([]byte("\n"))
		cancel()
	}()
	assert.ErrorIs(t, s.Chat(ctx, idle, io.Discard), context.Canceled)

	require.NoError(t, closed.Close())
	assert.ErrorIs(t, s.Chat(t.Context(), strings.NewReader("unseen\n"), closed), io.ErrClosedPipe)
	assert.Len(t, s.History(), 1, "no call is paid for once nobody can see the reply")
}
