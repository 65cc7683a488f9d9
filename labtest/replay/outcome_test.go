package replay_test

import (
	"encoding/base64"
	"encoding/binary"
	"hash/crc32"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/golabtest/go-labtest/internal/call/scope"
	"github.com/golabtest/go-labtest/internal/testkit/standin"
)

// awsFrame returns a message of an AWS event stream.
func awsFrame(kind, name, payload string) string {
	var headers []byte
	for _, h := range [][2]string{{":message-type", kind}, {":" + kind + "-type", name}} {
		headers = append(append(headers, byte(len(h[0]))), h[0]...)
		headers = append(append(headers, 7, 0, byte(len(h[1]))), h[1]...)
	}
	b := binary.BigEndian.AppendUint32(nil, uint32(16+len(headers)+len(payload)))
	b = binary.BigEndian.AppendUint32(b, uint32(len(headers)))
	b = binary.BigEndian.AppendUint32(b, crc32.ChecksumIEEE(b))
	b = append(append(b, headers...), payload...)
	return string(binary.BigEndian.AppendUint32(b, crc32.ChecksumIEEE(b)))
}

func bedrock(frames string) http.HandlerFunc {
	return standin.Fixed(200, frames, "Content-Type", "application/vnd.amazon.eventstream")
}

func TestWhatIsRecordedAndWhyNot(t *testing.T) {
	const (
		recorded   = ""
		unfinished = "never said that the model had finished"
		start      = "event: message_start\ndata: {\"type\":\"message_start\"}\n\n"
		gemini     = `{"candidates":[{"content":{"parts":[{"text":"a"}]}}]}`
		geminiEnd  = `{"candidates":[{"content":{"parts":[{"text":"b"}]},"finishReason":"STOP"}]}`
		ollama     = `{"model":"m","response":"a","done":false}` + "\n"
	)
	ok := func(body string) http.HandlerFunc { return standin.Fixed(200, body) }
	as := func(kind, body string) http.HandlerFunc { return standin.Fixed(200, body, "Content-Type", kind) }
	ending := func(word string) http.HandlerFunc {
		return ok(`{"choices":[{"message":{"content":"a"},"finish_reason":` + word + `}]}`)
	}
	begun := awsFrame("event", "messageStart", `{}`)
	inChunk := base64.StdEncoding.EncodeToString([]byte(`{"type":"message_start"}`))
	for name, row := range map[string]struct {
		path   string
		server http.HandlerFunc
		why    string
	}{
		"429":               {"", standin.Fixed(429, `{}`), "its status is 429 Too Many Requests"},
		"error in a 200":    {"", ok(`{"error":{"message":"boom"}}`), "boom"},
		"error as text":     {"", as("text/plain", `{"error":"boom"}`), "boom"},
		"error in a line":   {"", ok("{\"a\":1}\n{\"error\":\"boom\"}\n"), "boom"},
		"broken JSON":       {"", ok(`{"choi`), "cut off"},
		"empty":             {"", ok(``), "empty"},
		"sign-in page":      {"", as("text/html", `<html>`), "not the JSON"},
		"error in a stream": {"", ok(chunk + "data: {\"error\":{\"code\":500}}\n\n" + done), "500"},
		"error event":       {"", ok(start + "event: error\ndata: boom\n\n"), "boom"},
		"chat stream cut":   {"", ok(chunk), unfinished},
		"message cut":       {"", ok(start), unfinished},
		"cut in an event":   {"", ok(`data: {"a`), "cut off"},
		"only [DONE]":       {"", ok("data: [DONE]\n\n"), "empty"},
		"aborted stream":    {"", ok(chunk + "data: [DONE]\n\n"), unfinished},
		"aborted reply":     {"/chat/completions", ending("null"), unfinished},
		"no stop_reason":    {"/messages", ok(`{"type":"message","content":[{"type":"text","text":"a"}]}`), unfinished},
		"repetition":        {"", ending(`"repetition"`), `ended with "repetition"`},
		"Groq's error":      {"", ok(chunk + `data: {"x_groq":{"error":"over capacity"}}` + "\n\n"), "over capacity"},
		"token limit":       {"/chat/completions", ending(`"length"`), recorded},
		"Gemini cut":        {"", ok("data: " + gemini + "\n\n"), unfinished},
		"Gemini bare error": {"", ok("data: " + geminiEnd + "\n\n{\n\"error\":{\"message\":\"boom\"}\n}\n"), "boom"},
		"Gemini whole":      {"", ok("data: " + gemini + "\n\ndata: " + geminiEnd + "\n\n"), recorded},
		"array with error":  {"", ok("[" + gemini + `,{"error":{"message":"boom"}}]`), "boom"},
		"array cut":         {"/m:streamGenerateContent", ok("[" + gemini + "]"), unfinished},
		"array whole":       {"/m:streamGenerateContent", ok("[" + gemini + "," + geminiEnd + "]"), recorded},
		"Ollama lines cut":  {"", as("application/x-ndjson", ollama+ollama), unfinished},
		"Ollama one line":   {"", as("application/x-ndjson", ollama), unfinished},
		"Ollama whole":      {"", as("application/x-ndjson", ollama+`{"model":"m","done":true}`), recorded},
		"Bedrock throttled": {"", bedrock(begun + awsFrame("exception", "throttlingException", `{}`)),
			"throttlingException"},
		"Bedrock cut":       {"", bedrock(begun), unfinished},
		"Bedrock torn":      {"", bedrock(begun + begun[:20]), "cut off"},
		"Bedrock chunk cut": {"", bedrock(awsFrame("event", "chunk", `{"bytes":"`+inChunk+`"}`)), unfinished},
		"Bedrock whole":     {"", bedrock(begun + awsFrame("event", "messageStop", `{}`)), recorded},
		"a to-do list":      {"", ok(`{"done":false,"choices":[{"text":"a"}],"candidates":[{}]}`), recorded},
		"another stream":    {"", ok("data: 1\n\ndata: 2\n\n"), recorded},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			said := asUser(t, func(tb testing.TB) {
				_, err := post(t.Context(), deck{tb, dir}.recorder(row.server), stubURL+row.path,
					`{"model":"m","messages":[{"role":"user","content":"q"}],"contents":[{"parts":[{"text":"q"}]}]}`,
					"Accept", "application/json")
				assert.NoError(t, err, "the reply reaches the caller")
			})
			if row.why == recorded {
				assert.Len(t, deck{t, dir}.files(), 1)
				assert.Empty(t, said)
				return
			}
			assert.Empty(t, deck{t, dir}.files())
			assert.Contains(t, said, "did not record the reply to POST "+stubURL)
			assert.Contains(t, said, row.why)
		})
	}
}

func TestAFailureThatARetryMendsIsNotReported(t *testing.T) {
	assert.Empty(t, asUser(t, func(tb testing.TB) {
		c := newDeck(tb).recorder(standin.Sequence(standin.Fixed(500, ""), standin.Fixed(200, "1")))
		must(post(t.Context(), c, stubURL, ""))
		must(post(t.Context(), c, stubURL, ""))
	}))
}

func TestWhatACaseIsTold(t *testing.T) {
	d := newDeck(t)
	notes := func(c *http.Client, url string) scope.Notes {
		ctx := inCase("a")
		_, _ = post(ctx, c, url, "")
		return scope.From(ctx).Notes()
	}
	recorder := d.recorder(standin.Fixed(200, "1"))
	assert.Equal(t, scope.Notes{Live: true}, notes(recorder, stubURL+"?key=a"))
	assert.Zero(t, notes(recorder, stubURL+"?key=a"), "it was replayed")
	assert.True(t, notes(d.player(), stubURL+"/new").Unrecorded)

	refused := notes(recorder, stubURL+"?key=b")
	assert.Error(t, refused.Invalid)
	assert.False(t, refused.Unrecorded, "recording again would not help")
}
