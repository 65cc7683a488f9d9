package dialect_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	. "github.com/golabtest/go-labtest/labtest/internal/wire/dialect"
)

// read takes a whole body, or the data of several events.
func read(api API, data ...string) (Reply, error) {
	if len(data) == 1 {
		return ReadReply(api, []byte(data[0]))
	}
	s := NewStream(api)
	for _, event := range data {
		if err := s.Event("", []byte(event)); err != nil {
			return Reply{}, err
		}
	}
	return s.Reply(), nil
}

func chat(finish string) string {
	return `{"choices":[{"message":{"content":"hi"},"finish_reason":` + finish + `}]}`
}

func callChunk(call string) string { return `{"choices":[{"delta":{"tool_calls":[` + call + `]}}]}` }

const (
	chatText   = `{"choices":[{"delta":{"content":"hi"}}]}`
	chatStop   = `{"choices":[{"delta":{},"finish_reason":"stop"}]}`
	geminiText = `{"candidates":[{"content":{"parts":[{"text":"hi"}]}}]}`
	geminiStop = `{"candidates":[{"finishReason":"STOP"}]}`
)

var endingRows = map[string]struct {
	api  API
	data []string
	want Ending
}{
	"stop":               {Chat, []string{chat(`"stop"`)}, Answered},
	"no word":            {Chat, []string{chat(`null`)}, Unfinished},
	"unknown word":       {Chat, []string{chat(`"repetition"`)}, Failed},
	"length":             {Chat, []string{chat(`"length"`)}, Truncated},
	"filter with cause":  {Chat, []string{chat(`"content_filter: RECITATION"`)}, Refused},
	"done with no word":  {Chat, []string{chatText, "[DONE]"}, Unfinished},
	"tool call in stop":  {Chat, []string{callChunk(`{"function":{"name":"f"}}`), chatStop}, ToolUse},
	"Groq's error":       {Chat, []string{chatText, chatStop, `{"x_groq":{"error":"over capacity"}}`}, Failed},
	"llama.cpp's error":  {Chat, []string{chatText, `{"code":500,"message":"m","type":"server_error"}`}, Failed},
	"null error":         {Chat, []string{chatText, `{"error":null}`, chatStop}, Answered},
	"refusal":            {Chat, []string{`{"choices":[{"delta":{"refusal":"no"}}]}`, chatStop}, Refused},
	"no stop_reason":     {Anthropic, []string{`{"content":[{"type":"text","text":"hi"}]}`}, Unfinished},
	"pause":              {Anthropic, []string{`{"content":[],"stop_reason":"pause_turn"}`}, Paused},
	"Gemini stream":      {Gemini, []string{geminiText, geminiStop}, Answered},
	"Gemini cut":         {Gemini, []string{geminiText, geminiText}, Unfinished},
	"Gemini array":       {Gemini, []string{"[" + geminiText + "," + geminiStop + "]"}, Answered},
	"Gemini array error": {Gemini, []string{"[" + geminiStop + `,{"error":{"code":503}}]`}, Failed},
	"Gemini blocked":     {Gemini, []string{`{"promptFeedback":{"blockReason":"OTHER"}}`}, Refused},
	"queued":             {Responses, []string{`{"output":[],"status":"queued"}`}, Unfinished},
	"failed":             {Responses, []string{`{}`, `{"type":"response.failed","response":{}}`}, Failed},
	"aborted by Ollama": {Responses, []string{`{"status":"completed","output":[{"content":"aaa"}],
		"usage":{"input_tokens":0,"output_tokens":0}}`}, Unfinished},
	"null content": {Anthropic, []string{`{"content":null,"stop_reason":"end_turn"}`}, Answered},
	"incomplete": {Responses, []string{
		`{"output":[],"status":"incomplete","incomplete_details":{"reason":"max_output_tokens"}}`}, Truncated},
}

func TestOnlyKnownGoodEndingsAreAnswers(t *testing.T) {
	for name, row := range endingRows {
		r, err := read(row.api, row.data...)
		require.NoError(t, err, name)
		assert.Equal(t, row.want, r.Ending, name)
	}
}

func TestALaterStopHidesNoBadEnding(t *testing.T) {
	gemini := func(word string) string { return `{"candidates":[{"finishReason":"` + word + `"}]}` }
	anthropic := func(word string) string { return `{"type":"message_delta","delta":{"stop_reason":"` + word + `"}}` }
	done := func(item string) string { return `{"type":"response.output_item.done","item":` + item + `}` }
	const (
		words      = `{"type":"response.output_text.delta","delta":"Half"}`
		completed  = `{"type":"response.completed","response":{"status":"completed"}}`
		incomplete = `{"type":"response.incomplete","response":{"incomplete_details":{"reason":"max_output_tokens"}}}`
		cutMessage = `{"type":"message","status":"incomplete","content":"Half"}`
	)
	for name, row := range map[string]struct {
		api  API
		data []string
		want Ending
	}{
		"Anthropic cut":        {Anthropic, []string{anthropic("max_tokens"), anthropic("end_turn")}, Truncated},
		"Anthropic refusal":    {Anthropic, []string{anthropic("refusal"), anthropic("end_turn")}, Refused},
		"Anthropic abort":      {Anthropic, []string{anthropic("abort"), anthropic("end_turn")}, Failed},
		"Anthropic error":      {Anthropic, []string{`{"type":"error"}`, anthropic("end_turn")}, Failed},
		"Anthropic ends twice": {Anthropic, []string{anthropic("end_turn"), anthropic("end_turn")}, Answered},
		"Anthropic cut last":   {Anthropic, []string{anthropic("end_turn"), anthropic("max_tokens")}, Truncated},

		"Gemini cut":         {Gemini, []string{gemini("MAX_TOKENS"), geminiStop}, Truncated},
		"Gemini filter":      {Gemini, []string{gemini("SAFETY"), geminiStop}, Refused},
		"Gemini bad call":    {Gemini, []string{gemini("MALFORMED_FUNCTION_CALL"), geminiStop}, Failed},
		"Gemini blocked":     {Gemini, []string{`{"promptFeedback":{"blockReason":"OTHER"}}`, geminiStop}, Refused},
		"Gemini array error": {Gemini, []string{`[{"error":{"code":503}},` + geminiStop + "]"}, Failed},
		"Gemini has no word": {Gemini, []string{gemini("FINISH_REASON_UNSPECIFIED"), geminiStop}, Answered},

		"Responses cut":         {Responses, []string{words, incomplete, completed}, Truncated},
		"Responses cut message": {Responses, []string{words, done(cutMessage), completed}, Failed},
		"Responses cut call": {Responses, []string{
			done(`{"type":"function_call","status":"incomplete"}`), completed}, Failed},
		"Responses cut message, whole": {Responses, []string{
			`{"status":"completed","output":[` + cutMessage + `]}`}, Failed},
		"Responses cut message, by a filter": {Responses, []string{
			done(cutMessage), strings.Replace(incomplete, "max_output_tokens", "content_filter", 1)}, Refused},
		"Responses status against its event": {Responses, []string{
			words, `{"type":"response.incomplete","response":{"status":"completed"}}`}, Failed},
		"Responses refusal after words": {Responses, []string{
			words, `{"type":"response.refusal.delta","delta":"no"}`, completed}, Refused},
		"Responses failed search": {Responses, []string{
			done(`{"type":"web_search_call","status":"incomplete"}`), words, completed}, Answered},
	} {
		t.Run(name, func(t *testing.T) {
			r, err := read(row.api, row.data...)
			require.NoError(t, err)
			assert.Equal(t, row.want, r.Ending)
		})
	}
}

func TestABodyOfAnotherAPIIsForeign(t *testing.T) {
	for _, api := range []API{Chat, Responses, Anthropic, Gemini} {
		for _, body := range []string{"", "<html>", "{}", "[]", "null", `{"answers":[1]}`} {
			_, err := ReadReply(api, []byte(body))
			assert.ErrorIs(t, err, ErrForeign, "%s: %s", api, body)
			_, err = ReadRequest(api, []byte(body))
			assert.ErrorIs(t, err, ErrForeign, "%s: %s", api, body)
		}
	}
}

func TestErrorsAreRead(t *testing.T) {
	e := ReadError([]byte(`{"error":{"type":"rate_limit_error","message":"m","details":{"error_code":"spent"}}}`))
	assert.Equal(t, []string{"rate_limit_error", "m", "spent"}, []string{e.Type, e.Message, e.Detail})
	e = ReadError([]byte(`[{"error":{"code":429,"status":"RESOURCE_EXHAUSTED","message":"m","details":[]}}]`))
	assert.Equal(t, 429, e.Status)
	assert.EqualError(t, e, "RESOURCE_EXHAUSTED: m")
	assert.Nil(t, ReadError([]byte(`{"choices":[{"message":{"content":"an error"}}]}`)))
}

func TestStreamedToolCallsAreKeptApart(t *testing.T) {
	for name, pieces := range map[string][]string{
		"interleaved": {
			`{"index":0,"function":{"name":"f","arguments":"{\"a\""}}`,
			`{"index":1,"function":{"name":"g","arguments":"{}"}}`,
			`{"index":0,"function":{"arguments":":1}"}}`},
		"no index, no id": {
			`{"function":{"name":"f","arguments":"{\"a\":1}"}}`, `{"function":{"name":"g","arguments":"{}"}}`},
		"name repeated": {
			`{"function":{"name":"f","arguments":"{\"a\""}}`, `{"function":{"name":"f","arguments":":1}"}}`,
			`{"index":1,"function":{"name":"g","arguments":{}}}`},
	} {
		for i := range pieces {
			pieces[i] = callChunk(pieces[i])
		}
		r, err := read(Chat, pieces...)
		require.NoError(t, err, name)
		assert.Equal(t, []ToolCall{{Name: "f", Arguments: `{"a":1}`}, {Name: "g", Arguments: "{}"}}, r.ToolCalls, name)
	}
}

func TestAStreamedTurnKeepsItsSignature(t *testing.T) {
	delta := func(index, d string) string {
		return `{"type":"content_block_delta","index":` + index + `,"delta":` + d + `}`
	}
	r, err := read(Anthropic,
		`{"type":"message_start","message":{"usage":{"input_tokens":3,"cache_read_input_tokens":7,"output_tokens":1}}}`,
		`{"index":0,"content_block":{"type":"thinking","thinking":"","signature":""}}`,
		delta("0", `{"type":"thinking_delta","thinking":"hm"}`),
		delta("0", `{"type":"signature_delta","signature":"sig"}`),
		`{"index":1,"content_block":{"type":"tool_use","id":"t","name":"f","input":{}}}`,
		delta("1", `{"type":"input_json_delta","partial_json":"{\"a\":1}"}`),
		`{"type":"message_delta","delta":{"stop_reason":"tool_use"},"usage":{"output_tokens":9}}`)
	require.NoError(t, err)
	assert.JSONEq(t, `{"role":"assistant","content":[{"type":"thinking","thinking":"hm","signature":"sig"},
		{"type":"tool_use","id":"t","name":"f","input":{"a":1}}]}`, string(r.Turn[0]))
	assert.Equal(t, Usage{In: 10, Out: 9, Cached: 7, Known: true}, r.Usage)
}

func TestCountsThatCannotBeTrueAreUnknown(t *testing.T) {
	for _, counts := range []string{"0,5", "5,0", "-1,5", "1e30,5", "1.5,5", "null,5"} {
		in, out, _ := strings.Cut(counts, ",")
		r, err := read(Chat, chatText, `{"usage":{"prompt_tokens":`+in+`,"completion_tokens":`+out+`}}`)
		require.NoError(t, err)
		assert.Zero(t, r.Usage, counts)
	}
}

var requests = map[API]string{
	Chat: `{"model":"m","tools":[{"type":"function","function":{"name":"f"}}],"messages":[
		{"role":"developer","content":"s"},{"role":"user","content":[{"type":"text","text":"q"}]},
		{"role":"assistant","content":null,"tool_calls":[{"id":"1","function":{"name":"f","arguments":"{}"}}]},
		{"role":"tool","tool_call_id":"1","content":"{\"r\":1}"}]}`,
	Responses: `{"model":"m","tools":[{"type":"function","name":"f"}],"instructions":"s","input":[
		{"role":"user","content":"q"},{"type":"reasoning","summary":[]},
		{"type":"function_call","call_id":"1","name":"f","arguments":"{}"},
		{"type":"function_call_output","call_id":"1","output":"{\"r\":1}"}]}`,
	Anthropic: `{"model":"m","tools":[{"name":"f"}],"system":"s","messages":[{"role":"user","content":"q"},
		{"role":"assistant","content":[{"type":"thinking","thinking":"hm"},
			{"type":"tool_use","id":"1","name":"f","input":{}}]},
		{"role":"user","content":[
			{"type":"tool_result","tool_use_id":"1","content":[{"type":"text","text":"{\"r\":1}"}]}]}]}`,
	Gemini: `{"model":"m","tools":[{"function_declarations":[{"name":"f"}]}],
		"systemInstruction":{"role":"user","parts":[{"text":"s"}]},"contents":[{"parts":[{"text":"q"}]},
		{"role":"model","parts":[{"functionCall":{"id":"1","name":"f","args":{}}}]},
		{"role":"user","parts":[{"functionResponse":{"id":"1","response":{"r": 1}}}]}]}`,
}

func TestEveryAPIGivesTheSameRequest(t *testing.T) {
	for api, body := range requests {
		r, err := ReadRequest(api, []byte(body))
		require.NoError(t, err, api)
		assert.Equal(t, Request{Model: "m", Tools: []string{"f"}, Messages: []Message{
			{Role: System, Text: "s"},
			{Role: User, Text: "q"},
			{Role: Assistant, ToolCalls: []ToolCall{{ID: "1", Name: "f", Arguments: "{}"}}},
			{Role: Tool, CallID: "1", Text: `{"r":1}`},
		}}, r, api)
	}
}

func TestABadLogNamesTheMessage(t *testing.T) {
	for log, want := range map[string]string{
		`{}`:                            "not a list",
		`[{"role":"user"},{"a":1}]`:     `message 2 has no "role"`,
		`[{"role":"robot"}]`:            `message 1 has the role "robot"`,
		`[{"role":"user","content":1}]`: "message 1 has content that is neither",
		`[3]`:                           "message 1 is not a message",
	} {
		_, err := ReadMessages([]byte(log))
		assert.ErrorContains(t, err, want)
	}
}

func FuzzReaders(f *testing.F) {
	for _, row := range endingRows {
		f.Add(strings.Join(row.data, "\n"))
	}
	for _, body := range requests {
		f.Add(body)
	}
	f.Fuzz(func(t *testing.T, data string) {
		_, _ = ReadMessages([]byte(data))
		for api := range requests {
			_, _ = ReadRequest(api, []byte(data))
			r, _ := read(api, strings.Split(data, "\n")...)
			for _, value := range r.Turn {
				assert.NotEmpty(t, value)
			}
			assert.False(t, r.Error != nil && r.Ending.Whole())
		}
	})
}

func FuzzABookmarkChangesNothing(f *testing.F) {
	for _, body := range requests {
		end := strings.LastIndex(body, "]")
		f.Add(body, body[:end]+`,{"role":"user","content":"more"}]}`)
		f.Add(body, body[:end]+`],"messages":[{"role":"user","content":"again"}]}`)
	}
	const start = `{"model":"m","input":[{"role":"assistant","content":"a"},{"type":"function_call","name":"f"}`
	f.Add(start+`,{"type":"function_call","name":"g"}]}`, start+`,{"type":"function_call","name":"h"}]}`)
	f.Fuzz(func(t *testing.T, first, second string) {
		for api := range requests {
			var mark *Bookmark
			for _, body := range []string{first, second, first, second, second} {
				want, wantErr := ReadRequest(api, []byte(body))
				got, next, err := ReadRequestAfter(mark, api, []byte(body))
				require.Equal(t, wantErr, err)
				require.Equal(t, fmt.Sprintf("%+v", want), fmt.Sprintf("%+v", got))
				mark = next
			}
		}
	})
}
