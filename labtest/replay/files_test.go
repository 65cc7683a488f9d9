package replay_test

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/internal/call/scope"
	"github.com/golabtest/go-labtest/internal/testkit/standin"
	"github.com/golabtest/go-labtest/labtest"
	"github.com/golabtest/go-labtest/labtest/judge"
	"github.com/golabtest/go-labtest/labtest/llm"
	"github.com/golabtest/go-labtest/labtest/replay"
)

func converse(ctx context.Context, c *http.Client, stream bool, questions ...string) error {
	messages := `{"role":"system","content":"You work at a help desk."}`
	for _, q := range questions {
		messages += fmt.Sprintf(`,{"role":"user","content":%q}`, q)
		body := fmt.Sprintf(`{"model":"m","stream":%t,"messages":[%s]}`, stream, messages)
		if _, err := post(ctx, c, stubURL+"/chat/completions?b=1&a=2", body); err != nil {
			return err
		}
		messages += fmt.Sprintf(`,{"role":"assistant","content":%q}`, answerTo(q))
	}
	return nil
}

func answerTo(q string) string { return "<" + strings.ToUpper(q) + "> it is." }

// The file in testdata is also what users have stored: it has to keep replaying.
func TestARecordingReadsWell(t *testing.T) {
	stored := deck{t, "testdata/version2"}
	talk := func(c *http.Client) {
		require.NoError(t, converse(inCase("refund"), c, false, "Refund", "Thanks"))
		require.NoError(t, converse(inCase("refund"), c, true, "Hello", "Bye"))
	}
	talk(stored.player())
	synctest.Test(t, func(t *testing.T) {
		d := newDeck(t)
		talk(d.recorder(func(w http.ResponseWriter, r *http.Request) {
			time.Sleep(1500 * time.Microsecond)
			var body strings.Builder
			_ = r.Write(&body)
			if strings.Contains(body.String(), `"stream":true`) {
				standin.Fixed(200, chunk+chunk+done, "X-Request-Id", "17")(w, r)
				return
			}
			standin.Fixed(200, `{"choices":[{"message":{"content":"<REFUND> it is."},"finish_reason":"stop"}]}`)(w, r)
		}))
		assert.Equal(t, stored.stored(), d.stored())
	})
}

func TestEachMessageIsStoredOnce(t *testing.T) {
	for name, stream := range map[string]bool{"whole": false, "streamed": true} {
		t.Run(name, func(t *testing.T) {
			record := func(calls int) (deck, []string) {
				d, questions := newDeck(t), make([]string, calls)
				for i := range questions {
					questions[i] = fmt.Sprintf("question %02d", i)
				}
				require.NoError(t, converse(inCase("a"), d.recorder(standin.Model(answerTo)), stream, questions...))
				return d, questions
			}
			short, _ := record(10)
			d, questions := record(40)
			assert.Less(t, len(d.stored()), len(short.stored())*9/2, "the size is in line with the length")
			for _, text := range []string{"help desk", "question 00", "question 20", "QUESTION 20"} {
				assert.Equal(t, 1, strings.Count(d.stored(), text), text)
			}
			require.NoError(t, converse(inCase("a"), d.player(), stream, questions...))

			questions[30] = "another question"
			assert.ErrorContains(t, converse(inCase("a"), d.player(), stream, questions...),
				`body.messages[61].content: recorded "question 30", now "another question"; `)
		})
	}
}

func TestPruningRewritesWhatReferredToAStaleRecording(t *testing.T) {
	t.Chdir(t.TempDir())
	run := func(mode string, questions ...string) (err error) {
		t.Setenv("LABTEST_REPLAY", mode)
		asUser(t, func(tb testing.TB) {
			c := replay.Client(tb, replay.Transport(standin.Transport(standin.Model(answerTo))))
			err = converse(inCase("a"), c, false, questions...)
		})
		return err
	}
	require.NoError(t, run("record", "first", "second"))
	require.NoError(t, run("prune", "other", "second"))
	stored := deck{t, "testdata/replay/user"}.stored()
	assert.NotContains(t, stored, "first")
	assert.Equal(t, 1, strings.Count(stored, "help desk"))
	assert.Equal(t, 1, strings.Count(stored, `"second"`))
	require.NoError(t, run("", "other", "second"))
	assert.ErrorContains(t, run("", "other", "third"), `recorded "second", now "third"; `)
}

func TestAPromptChangeTouchesOneFileForEachCase(t *testing.T) {
	t.Chdir(t.TempDir())
	server := standin.Serve(t, standin.Model(func(prompt string) string {
		if strings.HasPrefix(prompt, "question") {
			return "An answer to " + prompt
		}
		return `{"reason":"It is.","pass":true}`
	}))
	d := deck{t, "testdata/replay/user"}
	run := func(mode, prompt string) {
		t.Setenv("LABTEST_REPLAY", mode)
		asUser(t, func(tb testing.TB) {
			model := llm.OpenAI("m", llm.BaseURL(server.URL+"/v1"), llm.APIKey(""), llm.HTTPClient(replay.Client(tb)))
			for _, style := range []string{"Be brief. ", "Be kind. "} {
				r := must(labtest.Evaluate(t.Context(), llm.Agent(model, style+prompt), questions(24),
					judge.Rubric(model, "It is polite."), labtest.Repeat(3)))
				assert.Equal(t, 1.0, r.Metrics.Float("score"), r.String())
			}
		})
	}
	run("prune", "The old prompt.")
	names := d.names()
	assert.Len(t, names, 24)
	run("prune", "The new prompt.")
	assert.Equal(t, names, d.names())
	assert.NotContains(t, d.stored(), "old prompt")

	before, calls := d.stored(), server.Calls()
	run("", "The new prompt.")
	run("prune", "The new prompt.")
	assert.Equal(t, before, d.stored())
	assert.Equal(t, calls, server.Calls())
}

func TestARenamedCaseKeepsItsReplies(t *testing.T) {
	d := newDeck(t)
	ask := func(c *http.Client, name string) string { return must(agent(c)(inCase(name), "q")) }
	assert.Equal(t, "reply 1", ask(d.recorder(standin.Counter()), "old"))
	assert.Equal(t, "reply 1", ask(d.player(), "new"))
	assert.Equal(t, []string{"old.calls.json"}, d.names())
	assert.Equal(t, "reply 1", ask(d.recorder(standin.Says("paid again")), "new"))
	assert.Equal(t, []string{"new.calls.json", "old.calls.json"}, d.names())
}

func TestEditedRecordings(t *testing.T) {
	d := newDeck(t)
	must(post(t.Context(), d.recorder(standin.Fixed(200, `{"a":1}`)), stubURL, ""))
	clean := d.stored()
	edit := func(old, with string) string { return strings.Replace(clean, old, with, 1) }
	for name, row := range map[string]struct{ text, fault string }{
		"saved on Windows": {"\uFEFF" + strings.ReplaceAll(clean, "\n", "\r\n"), ""},
		"on one line":      {strings.ReplaceAll(clean, "\n", ""), ""},
		"merged twice":     {clean + clean, ""},
		"newer": {clean + edit(`"schema": 2`, `"new": {}, "schema": 3`),
			"has schema 3, and this labtest reads schema 2"},
		"conflict":      {edit(`  "trial"`, "<<<<<<< HEAD\n"), "calls.json:4: the recording is damaged"},
		"misspelt":      {edit(`"json"`, `"jsno"`), "jsno"},
		"no status":     {edit(`"status": 200`, `"status": 0`), "no HTTP"},
		"negative time": {edit(`"ms": `, `"ms": -1`), "negative"},
		"too deep":      {`{"request":{"json":` + strings.Repeat("[", 1e6), "damaged"},
		"another file":  {"{}", "damaged"},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDeck(t)
			require.NoError(t, os.WriteFile(filepath.Join(d.dir, "+other.calls.json"), []byte(row.text), 0o644))
			for _, c := range []*http.Client{d.player(), d.recorder(standin.Fixed(200, "2"))} {
				ctx := inTrial(0)
				if got, err := post(ctx, c, stubURL, ""); row.fault == "" {
					assert.Equal(t, `{"a":1}`, got)
				} else if assert.ErrorContains(t, err, row.fault) {
					assert.Less(t, len(err.Error()), 1000)
					assert.True(t, scope.From(ctx).Notes().Unrecorded)
				}
			}
			assert.Equal(t, row.text, d.stored(), "a damaged recording is not overwritten")
		})
	}
}

func TestAKillWhileWritingLosesOnlyThatReply(t *testing.T) {
	d := newDeck(t)
	require.NoError(t, converse(inCase("a"), d.recorder(standin.Model(answerTo)), false, "one", "two"))
	whole := d.stored()
	for end := strings.Index(whole, "\n}\n") + 4; end < len(whole)-1; end += 7 {
		require.NoError(t, os.WriteFile(d.files()[0], []byte(whole[:end]), 0o644))
		require.NoError(t, converse(inCase("a"), d.player(), false, "one"))
		require.ErrorContains(t, converse(inCase("a"), d.player(), false, "one", "two"), "damaged", whole[:end])

		once := standin.Sequence(standin.Model(answerTo), func(http.ResponseWriter, *http.Request) {
			t.Error("the first reply was paid for again")
		})
		require.NoError(t, converse(inCase("a"), d.recorder(once), false, "one", "two"))
		require.NoError(t, converse(inCase("a"), d.player(), false, "one", "two"))
	}
}

// FuzzRecording reads any file as a case's, as the nearest to a miss, and to add to.
func FuzzRecording(f *testing.F) {
	d := newDeck(f)
	must(post(inCase("a"), d.recorder(standin.Fixed(200, `"[redacted#0]"`)), stubURL, ""))
	f.Add(d.stored())
	f.Add(d.stored() + deck{f, "testdata/version2"}.stored())
	f.Fuzz(func(t *testing.T, text string) {
		d := newDeck(t)
		require.NoError(t, os.WriteFile(filepath.Join(d.dir, "a.calls.json"), []byte(text), 0o644))
		if _, err := post(inCase("a"), d.player(), stubURL, ""); err != nil {
			assert.NotContains(t, err.Error(), "\x1b")
		}
		if converse(inCase("a"), d.recorder(standin.Model(answerTo)), false, "one", "two") == nil {
			assert.NoError(t, converse(inCase("a"), d.player(), false, "one", "two"))
		}
	})
}
