package agents

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/anthropics/anthropic-sdk-go/v2"
	anthropicoption "github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/responses"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/genai"

	"github.com/golabtest/go-labtest/internal/testkit"
	"github.com/golabtest/go-labtest/labtest/capture"
	"github.com/golabtest/go-labtest/labtest/trace"
)

// exchange is a recorded exchange with a provider. As a transport it gives the
// recorded reply, and has capture see the recorded request.
type exchange struct {
	URL         string
	Request     string `json:"request_body"`
	Status      int
	ContentType string `json:"content_type"`
	Response    string `json:"response_body"`
}

type transport func(*http.Request) (*http.Response, error)

func (t transport) RoundTrip(r *http.Request) (*http.Response, error) { return t(r) }

func (x exchange) RoundTrip(r *http.Request) (*http.Response, error) {
	recorded, err := http.NewRequestWithContext(r.Context(), http.MethodPost, x.URL, strings.NewReader(x.Request))
	if err != nil {
		return nil, err
	}
	return capture.Transport(transport(func(*http.Request) (*http.Response, error) {
		return &http.Response{
			StatusCode: x.Status, Header: http.Header{"Content-Type": {x.ContentType}}, Request: r,
			Body: io.NopCloser(strings.NewReader(x.Response)),
		}, nil
	})).RoundTrip(recorded)
}

// reading is what was read from a reply.
type reading struct {
	Text            string
	Calls           []string
	In, Out, Cached int64
}

func (r *reading) call(name, arguments string) {
	var v any
	if json.Unmarshal([]byte(arguments), &v) == nil {
		arguments = fmt.Sprint(v)
	}
	r.Calls = append(r.Calls, name+" "+arguments)
}

func TestCaptureReadsWhatTheSDKsRead(t *testing.T) {
	total := 0
	for file, sdk := range map[string]func(context.Context, *http.Client, bool) (reading, error){
		"openai_chat": readChat, "openai_responses": readResponses,
		"anthropic_messages": readAnthropic, "gemini": readGemini,
	} {
		data, err := os.ReadFile(testkit.Shared(t, "data", "providers", file+".jsonl"))
		require.NoError(t, err)
		for i, line := range strings.Split(strings.TrimSpace(string(data)), "\n") {
			total++
			t.Run(fmt.Sprint(file, ":", i+1), func(t *testing.T) {
				var x exchange
				require.NoError(t, json.Unmarshal([]byte(line), &x))
				r := trace.Record(t.Context())
				want, err := sdk(r, &http.Client{Transport: x}, strings.Contains(x.ContentType, "event-stream"))

				captured := r.Trace()
				require.NotEmpty(t, captured.Steps)
				step, u := captured.Steps[0], captured.Usage
				assert.NotEmpty(t, step.Model.Messages)
				assert.NotEqual(t, "model", step.Name)
				if x.Status != http.StatusOK {
					assert.Error(t, err)
					assert.Contains(t, step.Error, fmt.Sprint(x.Status))
					assert.Zero(t, u)
					return
				}
				require.NoError(t, err)
				got := reading{In: int64(u.TokensIn), Out: int64(u.TokensOut), Cached: int64(u.TokensCached)}
				if step.Model.Reply != nil {
					got.Text = step.Model.Reply.Text
				}
				for _, c := range captured.ToolCalls {
					got.call(c.Name, c.Arguments)
				}
				assert.Equal(t, want, got)
				assert.Empty(t, step.Error)
				assert.False(t, u.Incomplete)
			})
		}
	}
	assert.Equal(t, 70, total)
}

func openAI(client *http.Client, url string) *openai.Client {
	return new(openai.NewClient(option.WithHTTPClient(client), option.WithBaseURL(url), option.WithAPIKey("none")))
}

func claude(client *http.Client, url string) *anthropic.Client {
	return new(anthropic.NewClient(
		anthropicoption.WithHTTPClient(client), anthropicoption.WithBaseURL(url), anthropicoption.WithAPIKey("none")))
}

func gemini(ctx context.Context, client *http.Client, url string) (*genai.Client, error) {
	return genai.NewClient(ctx, &genai.ClientConfig{
		APIKey: "none", Backend: genai.BackendGeminiAPI, HTTPClient: client,
		HTTPOptions: genai.HTTPOptions{BaseURL: url},
	})
}

// nowhere is the base URL for a client whose transport answers by itself.
const nowhere = "https://model.test"

func completeChat(
	ctx context.Context, client *openai.Client, params openai.ChatCompletionNewParams, streamed bool,
) (*openai.ChatCompletion, error) {
	if !streamed {
		return client.Chat.Completions.New(ctx, params)
	}
	params.StreamOptions.IncludeUsage = openai.Bool(true)
	var sum openai.ChatCompletionAccumulator
	stream := client.Chat.Completions.NewStreaming(ctx, params)
	defer stream.Close()
	for stream.Next() {
		sum.AddChunk(stream.Current())
	}
	return &sum.ChatCompletion, stream.Err()
}

func readChat(ctx context.Context, client *http.Client, streamed bool) (r reading, err error) {
	c, err := completeChat(ctx, openAI(client, nowhere), openai.ChatCompletionNewParams{}, streamed)
	if err != nil {
		return r, err
	}
	u, m := c.Usage, c.Choices[0].Message
	// Gemini's copy of this API counts its reasoning only in the total.
	r = reading{Text: m.Content, In: u.PromptTokens, Out: u.TotalTokens - u.PromptTokens}
	r.Cached = u.PromptTokensDetails.CachedTokens
	for _, call := range m.ToolCalls {
		r.call(call.Function.Name, call.Function.Arguments)
	}
	return r, nil
}

func respond(
	ctx context.Context, client *openai.Client, params responses.ResponseNewParams, streamed bool,
) (last *responses.Response, err error) {
	if !streamed {
		return client.Responses.New(ctx, params)
	}
	stream := client.Responses.NewStreaming(ctx, params)
	defer stream.Close()
	for stream.Next() {
		last = new(stream.Current().Response)
	}
	return last, stream.Err()
}

func readResponses(ctx context.Context, client *http.Client, streamed bool) (r reading, err error) {
	got, err := respond(ctx, openAI(client, nowhere), responses.ResponseNewParams{}, streamed)
	if err != nil {
		return r, err
	}
	u := got.Usage
	r = reading{Text: got.OutputText(), In: u.InputTokens, Out: u.OutputTokens}
	r.Cached = u.InputTokensDetails.CachedTokens
	for _, item := range got.Output {
		switch item.Type {
		case "function_call":
			r.call(item.Name, item.AsFunctionCall().Arguments)
		case "web_search_call":
			r.call("web_search", item.JSON.Action.Raw())
		}
	}
	return r, nil
}

func message(
	ctx context.Context, client *anthropic.Client, params anthropic.MessageNewParams, streamed bool,
) (*anthropic.Message, error) {
	if params.Model, params.MaxTokens = "m", 100; !streamed {
		return client.Messages.New(ctx, params)
	}
	var sum anthropic.Message
	stream := client.Messages.NewStreaming(ctx, params)
	defer stream.Close()
	for stream.Next() {
		if err := sum.Accumulate(stream.Current()); err != nil {
			return nil, err
		}
	}
	return &sum, stream.Err()
}

func readAnthropic(ctx context.Context, client *http.Client, streamed bool) (r reading, err error) {
	m, err := message(ctx, claude(client, nowhere), anthropic.MessageNewParams{}, streamed)
	if err != nil {
		return r, err
	}
	u := m.Usage
	r = reading{In: u.InputTokens + u.CacheReadInputTokens + u.CacheCreationInputTokens, Out: u.OutputTokens}
	r.Cached = u.CacheReadInputTokens
	for _, block := range m.Content {
		r.Text += block.Text
		if strings.HasSuffix(block.Type, "tool_use") {
			r.call(block.Name, string(block.Input))
		}
	}
	return r, nil
}

func generate(
	ctx context.Context, client *genai.Client, contents []*genai.Content, streamed bool,
) (chunks []*genai.GenerateContentResponse, err error) {
	if !streamed {
		whole, err := client.Models.GenerateContent(ctx, "m", contents, nil)
		return append(chunks, whole), err
	}
	for chunk, err := range client.Models.GenerateContentStream(ctx, "m", contents, nil) {
		if err != nil {
			return nil, err
		}
		chunks = append(chunks, chunk)
	}
	return chunks, nil
}

func readGemini(ctx context.Context, client *http.Client, streamed bool) (r reading, err error) {
	sdk, err := gemini(ctx, client, nowhere)
	if err != nil {
		return r, err
	}
	chunks, err := generate(ctx, sdk, genai.Text("q"), streamed)
	if err != nil {
		return r, err
	}
	for _, chunk := range chunks {
		r.Text += chunk.Text()
		for _, call := range chunk.FunctionCalls() {
			r.call(call.Name, trace.Args(call.Args))
		}
		if u := chunk.UsageMetadata; u != nil {
			r.In, r.Cached = int64(u.PromptTokenCount), int64(u.CachedContentTokenCount)
			r.Out = int64(u.CandidatesTokenCount + u.ThoughtsTokenCount)
		}
	}
	return r, nil
}
