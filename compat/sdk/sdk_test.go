package sdk

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/anthropics/anthropic-sdk-go/v2"
	anthropicoption "github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/openai/openai-go/v3"
	openaioption "github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/responses"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/internal/testkit/standin"
	"github.com/golabtest/go-labtest/labtest/llm"
	"github.com/golabtest/go-labtest/labtest/replay"
	"github.com/golabtest/go-labtest/labtest/trace"
)

const key = "sk-1234-abcd-5678"

// call is one question to a server, by any client.
type call struct {
	url, key, prompt string
	http             *http.Client
	stream           bool
	schema           map[string]any
}

type answer struct {
	text    string
	in, out int64
}

func (c call) openAI() openai.Client {
	return openai.NewClient(
		openaioption.WithBaseURL(c.url+"/v1"), openaioption.WithAPIKey(c.key), openaioption.WithHTTPClient(c.http))
}

func (c call) options(path string) []llm.Option {
	opts := []llm.Option{llm.BaseURL(c.url + path), llm.APIKey(c.key), llm.HTTPClient(c.http)}
	if c.stream {
		opts = append(opts, llm.Stream())
	}
	return opts
}

func sendChat(ctx context.Context, c call, params openai.ChatCompletionNewParams) (*openai.ChatCompletion, error) {
	client := c.openAI()
	if !c.stream {
		return client.Chat.Completions.New(ctx, params)
	}
	params.StreamOptions.IncludeUsage = openai.Bool(true)
	stream := client.Chat.Completions.NewStreaming(ctx, params)
	defer stream.Close()
	var whole openai.ChatCompletionAccumulator
	for stream.Next() {
		whole.AddChunk(stream.Current())
	}
	return &whole.ChatCompletion, stream.Err()
}

func sendResponses(ctx context.Context, c call, params responses.ResponseNewParams) (*responses.Response, error) {
	client := c.openAI()
	if !c.stream {
		return client.Responses.New(ctx, params)
	}
	stream := client.Responses.NewStreaming(ctx, params)
	defer stream.Close()
	var last responses.Response
	for stream.Next() {
		last = stream.Current().Response
	}
	return &last, stream.Err()
}

func sendAnthropic(ctx context.Context, c call, params anthropic.MessageNewParams) (*anthropic.Message, error) {
	client := anthropic.NewClient(anthropicoption.WithoutEnvironmentDefaults(),
		anthropicoption.WithBaseURL(c.url), anthropicoption.WithAPIKey(c.key), anthropicoption.WithHTTPClient(c.http))
	if !c.stream {
		return client.Messages.New(ctx, params)
	}
	stream := client.Messages.NewStreaming(ctx, params)
	defer stream.Close()
	message := new(anthropic.Message)
	for stream.Next() {
		if err := message.Accumulate(stream.Current()); err != nil {
			return nil, err
		}
	}
	return message, stream.Err()
}

func inputTokens(u anthropic.Usage) int64 {
	return u.InputTokens + u.CacheReadInputTokens + u.CacheCreationInputTokens
}

func askOpenAI(ctx context.Context, c call) (answer, error) {
	params := openai.ChatCompletionNewParams{
		Model:    "m",
		Messages: []openai.ChatCompletionMessageParamUnion{openai.UserMessage(c.prompt)},
	}
	if c.schema != nil {
		params.ResponseFormat.OfJSONSchema = &openai.ResponseFormatJSONSchemaParam{
			JSONSchema: openai.ResponseFormatJSONSchemaJSONSchemaParam{
				Name: "answer", Strict: openai.Bool(true), Schema: c.schema,
			},
		}
	}
	whole, err := sendChat(ctx, c, params)
	if err != nil {
		return answer{}, err
	}
	return answer{whole.Choices[0].Message.Content, whole.Usage.PromptTokens, whole.Usage.CompletionTokens}, nil
}

func askResponses(ctx context.Context, c call) (answer, error) {
	params := responses.ResponseNewParams{Model: "m"}
	params.Input.OfInputItemList = responses.ResponseInputParam{
		responses.ResponseInputItemParamOfMessage(c.prompt, "user"),
	}
	if c.schema != nil {
		params.Text.Format.OfJSONSchema = &responses.ResponseFormatTextJSONSchemaConfigParam{
			Name: "answer", Strict: openai.Bool(true), Schema: c.schema,
		}
	}
	response, err := sendResponses(ctx, c, params)
	if err != nil {
		return answer{}, err
	}
	return answer{response.OutputText(), response.Usage.InputTokens, response.Usage.OutputTokens}, nil
}

func askAnthropic(ctx context.Context, c call) (answer, error) {
	params := anthropic.MessageNewParams{
		Model:     "m",
		MaxTokens: 4096,
		Messages:  []anthropic.MessageParam{anthropic.NewUserMessage(anthropic.NewTextBlock(c.prompt))},
	}
	params.OutputConfig.Format.Schema = c.schema
	message, err := sendAnthropic(ctx, c, params)
	if err != nil {
		return answer{}, err
	}
	return answer{message.Content[0].Text, inputTokens(message.Usage), message.Usage.OutputTokens}, nil
}

type asker func(context.Context, call) (answer, error)

func ours(newModel func(string, ...llm.Option) llm.Model, path string) asker {
	return func(ctx context.Context, c call) (answer, error) {
		req := llm.Request{Messages: []llm.Message{{Text: c.prompt}}}
		if c.schema != nil {
			req.Schema = trace.Args(c.schema)
		}
		recorder := trace.Record(ctx)
		text, err := newModel("m", c.options(path)...).Generate(recorder, req)
		usage := recorder.Trace().Usage
		return answer{text, int64(usage.TokensIn), int64(usage.TokensOut)}, err
	}
}

// eachWay runs f for each API, whole and streamed.
func eachWay(t *testing.T, f func(t *testing.T, official, own asker, c call)) {
	for name, askers := range map[string][2]asker{
		"openai":    {askOpenAI, ours(llm.OpenAI, "/v1")},
		"responses": {askResponses, ours(llm.Responses, "/v1")},
		"anthropic": {askAnthropic, ours(llm.Anthropic, "")},
	} {
		for _, stream := range []bool{false, true} {
			t.Run(fmt.Sprintf("%s/stream=%v", name, stream), func(t *testing.T) {
				c := call{key: key, prompt: "Hei, \"verden\"\n", http: new(http.Client), stream: stream}
				f(t, askers[0], askers[1], c)
			})
		}
	}
}

func TestSDKsReadWhatOurClientsRead(t *testing.T) {
	server := standin.Serve(t, standin.Model(func(prompt string) string { return "blåbær <og> " + prompt }))
	eachWay(t, func(t *testing.T, official, own asker, c call) {
		c.url = server.URL
		for _, ask := range []asker{official, own} {
			got, err := ask(t.Context(), c)
			require.NoError(t, err)
			assert.Equal(t, answer{"blåbær <og> " + c.prompt, standin.TokensIn, standin.TokensOut}, got)
		}
	})
}

func TestOurClientsSendWhatTheSDKsSend(t *testing.T) {
	eachWay(t, func(t *testing.T, official, own asker, c call) {
		var sent []string
		c.url = standin.Serve(t, func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			sent = append(sent, r.Method+" "+r.URL.String(), string(body))
			w.WriteHeader(http.StatusBadRequest)
		}).URL
		c.prompt, c.schema = "hi", map[string]any{"type": "object"}
		for _, ask := range []asker{official, own} {
			_, err := ask(t.Context(), c)
			require.Error(t, err)
		}
		require.Len(t, sent, 4)
		assert.Equal(t, sent[0], sent[2])
		// The messages API defines a string as short for one block of text.
		assert.JSONEq(t, strings.Replace(sent[1], `[{"text":"hi","type":"text"}]`, `"hi"`, 1), sent[3])
	})
}

func TestSDKsRecordAndReplay(t *testing.T) {
	eachWay(t, func(t *testing.T, official, _ asker, c call) {
		// The SDK retries the first request by itself.
		failure := standin.Fixed(500, "{}", "Retry-After-Ms", "1")
		server := standin.Serve(t, standin.Sequence(failure, standin.Counter()))
		dir := t.TempDir()
		askTwice := func(mode, key string) {
			t.Setenv("LABTEST_REPLAY", mode)
			c.url, c.key, c.http = server.URL, key, replay.Client(t, replay.Dir(dir))
			recorder := trace.Record(t.Context())
			for _, want := range []string{"reply 1", "reply 2"} {
				got, err := official(recorder, c)
				require.NoError(t, err)
				assert.Equal(t, answer{want, standin.TokensIn, standin.TokensOut}, got)
			}
			assert.Equal(t, mode == "", recorder.Trace().Replayed > 0)
			assert.Equal(t, 3, server.Calls())
		}
		askTwice("record", key)
		askTwice("", "sk-another-key")
		askTwice("", "")

		files, err := filepath.Glob(filepath.Join(dir, "*"))
		require.NoError(t, err)
		assert.Len(t, files, 1)
		for _, file := range files {
			text, err := os.ReadFile(file)
			require.NoError(t, err)
			assert.NotContains(t, string(text), key)
		}

		counted := &counting{next: c.http.Transport}
		c.prompt, c.http = "another prompt", &http.Client{Transport: counted}
		_, err = official(t.Context(), c)
		assert.ErrorIs(t, err, replay.ErrMiss)
		assert.ErrorContains(t, err, `now "another prompt"`)
		assert.Equal(t, 1, counted.requests, "a miss is not retried")
	})
}

type counting struct {
	next     http.RoundTripper
	requests int
}

func (c *counting) RoundTrip(r *http.Request) (*http.Response, error) {
	c.requests++
	return c.next.RoundTrip(r)
}

func TestAnEchoedKeyDoesNotReachAnSDKsError(t *testing.T) {
	server := standin.Serve(t, standin.Fixed(401,
		`{"type":"error","error":{"type":"authentication_error","message":"wrong key `+key+`"}}`))
	eachWay(t, func(t *testing.T, official, _ asker, c call) {
		t.Setenv("LABTEST_REPLAY", "record")
		c.url, c.http = server.URL, replay.Client(t, replay.Dir(t.TempDir()))
		_, err := official(t.Context(), c)
		require.ErrorContains(t, err, "401")
		var raw interface{ RawJSON() string }
		require.ErrorAs(t, err, &raw)
		assert.Contains(t, raw.RawJSON(), "wrong key [redacted]")
		assert.NotContains(t, err.Error(), key)
	})
}
