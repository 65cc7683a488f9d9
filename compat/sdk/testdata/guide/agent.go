// Package support is a user's agent on openai-go. It knows nothing of labtest.
package support

import (
	"context"
	"encoding/json"

	"github.com/openai/openai-go/v3"
)

type Shop struct{ Refunded []string }

func NewShop() *Shop { return &Shop{} }

func Answer(ctx context.Context, client openai.Client, shop *Shop, said string) (string, error) {
	refund := openai.FunctionDefinitionParam{Name: "refund", Parameters: openai.FunctionParameters{
		"type": "object", "properties": map[string]any{"order": map[string]any{"type": "string"}},
	}}
	params := openai.ChatCompletionNewParams{
		Model:    "stand-in",
		Messages: []openai.ChatCompletionMessageParamUnion{openai.UserMessage(said)},
		Tools:    []openai.ChatCompletionToolUnionParam{openai.ChatCompletionFunctionTool(refund)},
	}
	for {
		completion, err := client.Chat.Completions.New(ctx, params)
		if err != nil {
			return "", err
		}
		message := completion.Choices[0].Message
		if len(message.ToolCalls) == 0 {
			return message.Content, nil
		}
		params.Messages = append(params.Messages, message.ToParam())
		for _, call := range message.ToolCalls {
			var arguments struct{ Order string }
			if err := json.Unmarshal([]byte(call.Function.Arguments), &arguments); err != nil {
				return "", err
			}
			shop.Refunded = append(shop.Refunded, arguments.Order)
			params.Messages = append(params.Messages, openai.ToolMessage("done", call.ID))
		}
	}
}
