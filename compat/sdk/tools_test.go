package sdk

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"testing"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/responses"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/internal/testkit/standin"
	"github.com/golabtest/go-labtest/labtest/llm"
	"github.com/golabtest/go-labtest/labtest/media"
	"github.com/golabtest/go-labtest/labtest/trace"
)

// Each client is sent an image, a PDF and a question, and runs the loop on one tool.

const system, description = "Be brief.", "Gives the weather."

var (
	png, _ = media.New([]byte("\x89PNG\r\n\x1a\n\x00"))
	pdf, _ = media.New([]byte("%PDF-1.7\n%%EOF"))

	citySchema = map[string]any{
		"type": "object", "required": []string{"city"}, "additionalProperties": false,
		"properties": map[string]any{"city": map[string]any{"type": "string"}},
	}
)

type place struct {
	City string `json:"city"`
}

func weather(arguments string) string {
	var p place
	_ = json.Unmarshal([]byte(arguments), &p)
	return "rain in " + p.City
}

func loopOurs(newModel func(string, ...llm.Option) llm.Model, path string) asker {
	return func(ctx context.Context, c call) (answer, error) {
		model := newModel("m", c.options(path)...)
		withFiles := llm.Func(func(ctx context.Context, r llm.Request) (string, error) {
			return model.Generate(ctx, r.WithMedia(png, pdf))
		})
		tool := llm.NewTool("weather", description, func(_ context.Context, p place) (string, error) {
			return "rain in " + p.City, nil
		})
		recorder := trace.Record(ctx)
		text, err := llm.Agent(withFiles, system, tool)(recorder, c.prompt)
		usage := recorder.Trace().Usage
		return answer{text, int64(usage.TokensIn), int64(usage.TokensOut)}, err
	}
}

func loopChat(ctx context.Context, c call) (got answer, err error) {
	params := openai.ChatCompletionNewParams{
		Model: "m",
		Messages: []openai.ChatCompletionMessageParamUnion{
			openai.SystemMessage(system),
			openai.UserMessage([]openai.ChatCompletionContentPartUnionParam{
				openai.ImageContentPart(openai.ChatCompletionContentPartImageImageURLParam{URL: png.DataURL()}),
				openai.FileContentPart(openai.ChatCompletionContentPartFileFileParam{
					Filename: openai.String("document.pdf"), FileData: openai.String(pdf.DataURL()),
				}),
				openai.TextContentPart(c.prompt),
			}),
		},
		Tools: []openai.ChatCompletionToolUnionParam{openai.ChatCompletionFunctionTool(openai.FunctionDefinitionParam{
			Name: "weather", Description: openai.String(description), Parameters: citySchema,
		})},
	}
	for {
		completion, err := sendChat(ctx, c, params)
		if err != nil {
			return got, err
		}
		message, usage := completion.Choices[0].Message, completion.Usage
		got = answer{message.Content, got.in + usage.PromptTokens, got.out + usage.CompletionTokens}
		if len(message.ToolCalls) == 0 {
			return got, nil
		}
		params.Messages = append(params.Messages, message.ToParam())
		for _, asked := range message.ToolCalls {
			params.Messages = append(params.Messages, openai.ToolMessage(weather(asked.Function.Arguments), asked.ID))
		}
	}
}

func loopResponses(ctx context.Context, c call) (got answer, err error) {
	parts := responses.ResponseInputMessageContentListParam{
		{OfInputImage: &responses.ResponseInputImageParam{ImageURL: openai.String(png.DataURL()), Detail: "auto"}},
		{OfInputFile: &responses.ResponseInputFileParam{
			Filename: openai.String("document.pdf"), FileData: openai.String(pdf.DataURL()),
		}},
		{OfInputText: &responses.ResponseInputTextParam{Text: c.prompt}},
	}
	tool := responses.ToolParamOfFunction("weather", citySchema, false)
	tool.OfFunction.Description = openai.String(description)
	params := responses.ResponseNewParams{
		Model: "m", Instructions: openai.String(system), Tools: []responses.ToolUnionParam{tool},
	}
	input := &params.Input.OfInputItemList
	*input = append(*input, responses.ResponseInputItemParamOfMessage(parts, "user"))
	for {
		response, err := sendResponses(ctx, c, params)
		if err != nil {
			return got, err
		}
		got = answer{response.OutputText(), got.in + response.Usage.InputTokens, got.out + response.Usage.OutputTokens}
		var results responses.ResponseInputParam
		for _, item := range response.Output {
			var again responses.ResponseInputItemUnionParam
			switch item.Type {
			case "reasoning":
				again.OfReasoning = new(item.AsReasoning().ToParam())
			case "message":
				again.OfOutputMessage = new(item.AsMessage().ToParam())
			case "function_call":
				asked := item.AsFunctionCall()
				again.OfFunctionCall = new(asked.ToParam())
				result := &responses.ResponseInputItemFunctionCallOutputParam{CallID: openai.String(asked.CallID)}
				result.Output.OfString = openai.String(weather(asked.Arguments))
				results = append(results, responses.ResponseInputItemUnionParam{OfFunctionCallOutput: result})
			}
			*input = append(*input, again)
		}
		if results == nil {
			return got, nil
		}
		*input = append(*input, results...)
	}
}

func loopAnthropic(ctx context.Context, c call) (got answer, err error) {
	tool := anthropic.ToolUnionParamOfTool(anthropic.ToolInputSchemaParam{
		Properties: citySchema["properties"], Required: []string{"city"},
		ExtraFields: map[string]any{"additionalProperties": false},
	}, "weather")
	tool.OfTool.Description = anthropic.String(description)
	params := anthropic.MessageNewParams{
		Model: "m", MaxTokens: 4096, System: []anthropic.TextBlockParam{{Text: system}},
		Tools: []anthropic.ToolUnionParam{tool},
		Messages: []anthropic.MessageParam{anthropic.NewUserMessage(
			anthropic.NewImageBlockBase64(png.Type(), png.Base64()),
			anthropic.NewDocumentBlock(anthropic.Base64PDFSourceParam{Data: pdf.Base64()}),
			anthropic.NewTextBlock(c.prompt),
		)},
	}
	for {
		message, err := sendAnthropic(ctx, c, params)
		if err != nil {
			return got, err
		}
		got = answer{"", got.in + inputTokens(message.Usage), got.out + message.Usage.OutputTokens}
		var results []anthropic.ContentBlockParamUnion
		for _, block := range message.Content {
			if got.text += block.Text; block.Type == "tool_use" {
				results = append(results, anthropic.NewToolResultBlock(block.ID, weather(string(block.Input)), false))
			}
		}
		if results == nil {
			return got, nil
		}
		params.Messages = append(params.Messages, message.ToParam(), anthropic.NewUserMessage(results...))
	}
}

// plain undoes two differences that the messages API defines as none: one block
// of text for a string, and an is_error that is false.
func plain(value any) any {
	switch v := value.(type) {
	case map[string]any:
		if v["is_error"] == false {
			delete(v, "is_error")
		}
		for name := range v {
			v[name] = plain(v[name])
		}
	case []any:
		for i := range v {
			if block, _ := v[i].(map[string]any); len(v) == 1 && block["type"] == "text" {
				return block["text"]
			}
			v[i] = plain(v[i])
		}
	}
	return value
}

func TestToolsAndMediaGoAsTheSDKsSendThem(t *testing.T) {
	first := standin.Calls("weather", `{"city":"Oslo"}`, "weather", `{"city":"Tromsø"}`)
	first.Text = "One moment."
	for name, tc := range map[string]struct {
		official, own asker
		reasoning     string // OpenAI's chat completions have none to send back
	}{
		"chat":      {loopChat, loopOurs(llm.OpenAI, "/v1"), ""},
		"responses": {loopResponses, loopOurs(llm.Responses, "/v1"), "Both at once."},
		"anthropic": {loopAnthropic, loopOurs(llm.Anthropic, ""), "Both at once."},
	} {
		for way, stream := range map[string]bool{"whole": false, "streamed": true} {
			t.Run(name+"/"+way, func(t *testing.T) {
				first.Reasoning = tc.reasoning
				model := standin.Script(first, standin.Reply{Text: "Rain in both."})
				var sent []any
				server := standin.Serve(t, func(w http.ResponseWriter, r *http.Request) {
					body, _ := io.ReadAll(r.Body)
					var request any
					assert.NoError(t, json.Unmarshal(body, &request))
					sent, r.Body = append(sent, plain(request)), io.NopCloser(bytes.NewReader(body))
					model(w, r)
				})
				c := call{url: server.URL, key: key, prompt: "And here?", http: new(http.Client), stream: stream}
				for _, ask := range []asker{tc.official, tc.own} {
					got, err := ask(t.Context(), c)
					require.NoError(t, err)
					assert.Equal(t, answer{"Rain in both.", 2 * standin.TokensIn, 2 * standin.TokensOut}, got)
				}
				require.Len(t, sent, 4)
				assert.Equal(t, sent[:2], sent[2:])
			})
		}
	}
}

func TestEmbeddingsAreThoseOfTheSDK(t *testing.T) {
	var sent []string
	server := standin.Serve(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		sent, r.Body = append(sent, r.URL.Path, string(body)), io.NopCloser(bytes.NewReader(body))
		standin.Embeddings(w, r)
	})
	c, texts := call{url: server.URL, key: key, http: new(http.Client)}, []string{"a kettle", "a toaster"}
	client := c.openAI()
	theirs, err := client.Embeddings.New(t.Context(), openai.EmbeddingNewParams{
		Model: "m", Input: openai.EmbeddingNewParamsInputUnion{OfArrayOfStrings: texts},
	})
	require.NoError(t, err)
	ours, err := llm.Embeddings("m", c.options("/v1")...).Embed(t.Context(), texts)
	require.NoError(t, err)
	assert.Equal(t, [][]float64{theirs.Data[0].Embedding, theirs.Data[1].Embedding}, ours)
	assert.Equal(t, sent[0], sent[2])
	assert.JSONEq(t, sent[1], sent[3])
}
