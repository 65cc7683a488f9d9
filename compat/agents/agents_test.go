package agents

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/anthropics/anthropic-sdk-go/v2"
	einoopenai "github.com/cloudwego/eino-ext/components/model/openai"
	"github.com/cloudwego/eino/components/tool"
	"github.com/cloudwego/eino/components/tool/utils"
	"github.com/cloudwego/eino/compose"
	einoagent "github.com/cloudwego/eino/flow/agent"
	"github.com/cloudwego/eino/flow/agent/react"
	"github.com/cloudwego/eino/schema"
	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/responses"
	"github.com/stretchr/testify/require"
	"google.golang.org/genai"

	"github.com/golabtest/go-labtest/compat/internal/orders"
	"github.com/golabtest/go-labtest/internal/testkit/standin"
	"github.com/golabtest/go-labtest/labtest/capture"
)

type agent = func(ctx context.Context, question string) (string, error)

// None of these agents knows of labtest: each is only given a client.
func TestUninstrumentedAgentsAreScored(t *testing.T) {
	model := standin.Agent(orders.Decide)
	for name, row := range map[string]struct {
		build    func(t *testing.T, client *http.Client, url string, streamed bool) agent
		model    http.HandlerFunc
		refusals int // for an SDK that retries
	}{
		"OpenAI chat":      {chatAgent, model, 2},
		"OpenAI Responses": {responsesAgent, model, 2},
		"Anthropic":        {anthropicAgent, model, 2},
		"Gemini":           {geminiAgent, geminiModel, 0},
		"eino":             {einoAgent, model, 0},
	} {
		for form, streamed := range map[string]bool{"whole": false, "streamed": true} {
			t.Run(name+" "+form, func(t *testing.T) {
				orders.Check(t, row.build(t, capture.Client(), orders.Serve(t, row.model, row.refusals), streamed))
			})
		}
	}
}

func chatAgent(_ *testing.T, client *http.Client, url string, streamed bool) agent {
	sdk := openAI(client, url+"/v1")
	return func(ctx context.Context, question string) (string, error) {
		params := openai.ChatCompletionNewParams{Model: "m"}
		params.Messages = append(params.Messages, openai.UserMessage(question))
		for {
			c, err := completeChat(ctx, sdk, params, streamed)
			if err != nil {
				return "", err
			}
			m := c.Choices[0].Message
			if len(m.ToolCalls) == 0 {
				return m.Content, nil
			}
			params.Messages = append(params.Messages, m.ToParam())
			for _, call := range m.ToolCalls {
				params.Messages = append(params.Messages,
					openai.ToolMessage(orders.LookupJSON(call.Function.Arguments), call.ID))
			}
		}
	}
}

func responsesAgent(_ *testing.T, client *http.Client, url string, streamed bool) agent {
	sdk := openAI(client, url+"/v1")
	return func(ctx context.Context, question string) (string, error) {
		params := responses.ResponseNewParams{Model: "m"}
		input := &params.Input.OfInputItemList
		*input = append(*input, responses.ResponseInputItemParamOfMessage(question, "user"))
		for {
			r, err := respond(ctx, sdk, params, streamed)
			if err != nil {
				return "", err
			}
			if text := r.OutputText(); text != "" {
				return text, nil
			}
			for _, item := range r.Output {
				call := item.AsFunctionCall()
				*input = append(*input,
					responses.ResponseInputItemParamOfFunctionCall(call.Arguments, call.CallID, call.Name))
			}
			for _, item := range r.Output {
				call := item.AsFunctionCall()
				output := responses.ResponseInputItemParamOfFunctionCallOutput(orders.LookupJSON(call.Arguments))
				output.OfFunctionCallOutput.CallID = openai.String(call.CallID)
				*input = append(*input, output)
			}
		}
	}
}

func anthropicAgent(_ *testing.T, client *http.Client, url string, streamed bool) agent {
	sdk := claude(client, url)
	return func(ctx context.Context, question string) (string, error) {
		history := []anthropic.MessageParam{anthropic.NewUserMessage(anthropic.NewTextBlock(question))}
		for {
			m, err := message(ctx, sdk, anthropic.MessageNewParams{Messages: history}, streamed)
			if err != nil {
				return "", err
			}
			var results []anthropic.ContentBlockParamUnion
			for _, block := range m.Content {
				if block.Type == "tool_use" {
					results = append(results,
						anthropic.NewToolResultBlock(block.ID, orders.LookupJSON(string(block.Input)), false))
				}
			}
			if results == nil {
				return m.Content[0].Text, nil
			}
			history = append(history, m.ToParam(), anthropic.NewUserMessage(results...))
		}
	}
}

func geminiAgent(t *testing.T, client *http.Client, url string, streamed bool) agent {
	sdk, err := gemini(t.Context(), client, url)
	require.NoError(t, err)
	return func(ctx context.Context, question string) (string, error) {
		history := genai.Text(question)
		for {
			chunks, err := generate(ctx, sdk, history, streamed)
			if err != nil {
				return "", err
			}
			var results []*genai.Part
			for _, call := range chunks[0].FunctionCalls() {
				status := orders.Lookup(orders.Query{Order: fmt.Sprint(call.Args["order"])})
				results = append(results,
					genai.NewPartFromFunctionResponse(call.Name, map[string]any{"status": status}))
			}
			if results == nil {
				return chunks[0].Text(), nil
			}
			history = append(history, chunks[0].Candidates[0].Content, genai.NewContentFromParts(results, "user"))
		}
	}
}

// geminiModel is [orders.Decide] in Gemini's form, whose tool calls have no ids.
func geminiModel(w http.ResponseWriter, r *http.Request) {
	var request struct{ Contents []genai.Content }
	if err := json.NewDecoder(r.Body).Decode(&request); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	reply := orders.Decide(standin.Request{Prompt: request.Contents[0].Parts[0].Text, Step: len(request.Contents) / 2})
	parts := []string{fmt.Sprintf(`{"text":%q}`, reply.Text)}
	for _, call := range reply.Calls {
		parts = append(parts, fmt.Sprintf(`{"functionCall":{"name":%q,"args":%s}}`, call.Name, call.Arguments))
	}
	body := fmt.Sprintf(`{"candidates":[{"content":{"role":"model","parts":[%s]},"finishReason":"STOP"}],`+
		`"usageMetadata":{"promptTokenCount":%d,"candidatesTokenCount":%d,"cachedContentTokenCount":%d}}`,
		strings.Join(parts, ","), standin.TokensIn, standin.TokensOut, standin.TokensCached)
	if r.URL.Query().Get("alt") == "sse" {
		w.Header().Set("Content-Type", "text/event-stream")
		body = "data: " + body + "\r\n\r\n"
	}
	_, _ = io.WriteString(w, body)
}

func einoAgent(t *testing.T, client *http.Client, url string, streamed bool) agent {
	model, err := einoopenai.NewChatModel(t.Context(),
		&einoopenai.ChatModelConfig{Model: "m", APIKey: "none", BaseURL: url + "/v1", HTTPClient: client})
	require.NoError(t, err)
	lookup, err := utils.InferTool("lookup", "Finds an order.",
		func(_ context.Context, q orders.Query) (string, error) { return orders.Lookup(q), nil })
	require.NoError(t, err)
	loop, err := react.NewAgent(t.Context(), &react.AgentConfig{
		ToolCallingModel: model, ToolsConfig: compose.ToolsNodeConfig{Tools: []tool.BaseTool{lookup}},
	})
	require.NoError(t, err)

	run := loop.Generate
	if streamed {
		run = func(ctx context.Context, input []*schema.Message, _ ...einoagent.AgentOption) (*schema.Message, error) {
			stream, err := loop.Stream(ctx, input)
			if err != nil {
				return nil, err
			}
			return schema.ConcatMessageStream(stream)
		}
	}
	return func(ctx context.Context, question string) (string, error) {
		m, err := run(ctx, []*schema.Message{schema.UserMessage(question)})
		if err != nil {
			return "", err
		}
		return m.Content, nil
	}
}
