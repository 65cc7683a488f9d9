package compose

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/golabtest/go-labtest/labtest/media"
)

var chatParts = partWriter{"text", func(f media.File) object {
	if isPDF(f) {
		return object{"type": "file", "file": object{"filename": pdfName, "file_data": f.DataURL()}}
	}
	return object{"type": "image_url", "image_url": object{"url": f.DataURL()}}
}}

func fillChat(body object, r Request) {
	switch {
	case r.Schema != "" && r.Avoid&JSONSchema != 0:
		body["response_format"] = object{"type": "json_object"}
		r.System = strings.TrimSpace(r.System + "\n\nAnswer in JSON that meets this schema:\n" + r.Schema)
	case r.Schema != "":
		body["response_format"] = object{"type": "json_schema", "json_schema": strictSchema(r.Schema)}
	}
	if _, set := body["stream_options"]; r.Stream && !set {
		body["stream_options"] = object{"include_usage": true}
	}
	if r.Avoid&StreamOptions != 0 {
		delete(body, "stream_options")
	}
	if r.Avoid&MaxTokens != 0 {
		rename(body, "max_tokens", "max_completion_tokens")
	}
	addTools(body, r.Tools, func(t Tool) object {
		return object{"type": "function", "function": function(t)}
	})

	var messages []any
	if r.System != "" {
		messages = append(messages, turn{"system", r.System})
	}
	body["messages"] = chatParts.appendTurns(messages, r.Messages, appendChatRound)
}

func strictSchema(schema string) object {
	return object{"name": "answer", "strict": true, "schema": json.RawMessage(schema)}
}

func appendChatRound(messages []any, round Round) []any {
	reply := as[object](round.Turn[0])
	calls, _ := reply["tool_calls"].([]any)
	messages = append(messages, reply)
	var files []media.File
	for i, result := range round.Results {
		if call, ok := calls[i].(object); ok && result.CallID == "" {
			// Gemini's copy of the API sends no id, and wants one back.
			result.CallID = fmt.Sprintf("call_%d", len(messages))
			call["id"] = result.CallID
		}
		messages = append(messages,
			object{"role": "tool", "tool_call_id": result.CallID, "content": result.errorText()})
		files = append(files, result.Media...)
	}
	if files != nil { // a tool's message can hold only text
		messages = append(messages, turn{"user", chatParts.content("The tools returned these files.", files)})
	}
	return messages
}
