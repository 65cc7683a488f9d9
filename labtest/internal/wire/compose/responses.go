package compose

import "github.com/golabtest/go-labtest/labtest/media"

var responsesParts = partWriter{"input_text", func(f media.File) object {
	if isPDF(f) {
		return object{"type": "input_file", "filename": pdfName, "file_data": f.DataURL()}
	}
	return object{"type": "input_image", "image_url": f.DataURL(), "detail": "auto"}
}}

func fillResponses(body object, r Request) {
	rename(body, "max_tokens", "max_output_tokens")
	if r.System != "" {
		body["instructions"] = r.System
	}
	if r.Schema != "" {
		format := strictSchema(r.Schema)
		format["type"] = "json_schema"
		setInside(body, "text", "format", format)
	}
	addTools(body, r.Tools, func(t Tool) object {
		tool := function(t)
		// Left to its default, this API makes optional arguments required.
		tool["type"], tool["strict"] = "function", false
		return tool
	})

	body["input"] = responsesParts.appendTurns(nil, r.Messages, func(input []any, round Round) []any {
		input = appendRaw(input, round.Turn)
		if body["conversation"] != nil {
			input = nil // the server has kept all that came so far
		}
		for _, result := range round.Results {
			input = append(input, object{
				"type": "function_call_output", "call_id": result.CallID,
				"output": responsesParts.content(result.errorText(), result.Media),
			})
		}
		return input
	})
}
