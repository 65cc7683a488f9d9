package compose

import (
	"encoding/json"

	"github.com/golabtest/go-labtest/labtest/media"
)

var anthropicParts = partWriter{"text", func(f media.File) object {
	source := object{"type": "base64", "media_type": f.Type(), "data": f.Base64()}
	if isPDF(f) {
		return object{"type": "document", "source": source}
	}
	return object{"type": "image", "source": source}
}}

func fillAnthropic(body object, r Request) {
	if r.System != "" {
		body["system"] = r.System
	}
	if _, set := body["max_tokens"]; !set {
		body["max_tokens"] = 4096 // the API requires a limit
	}
	if r.Schema != "" {
		format := object{"type": "json_schema", "schema": json.RawMessage(r.Schema)}
		setInside(body, "output_config", "format", format)
	}
	addTools(body, r.Tools, func(t Tool) object {
		return object{"name": t.Name, "description": t.Description, "input_schema": json.RawMessage(t.Schema)}
	})
	body["messages"] = anthropicParts.appendTurns(nil, r.Messages, appendAnthropicRound)
}

func appendAnthropicRound(messages []any, round Round) []any {
	var blocks []object
	for _, result := range round.Results {
		block := object{"type": "tool_result", "tool_use_id": result.CallID}
		block["content"] = anthropicParts.content(result.Text, result.Media)
		if result.IsError {
			block["is_error"] = true
		}
		blocks = append(blocks, block)
	}
	return append(appendRaw(messages, round.Turn), turn{"user", blocks})
}
