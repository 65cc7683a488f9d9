package dialect

import "strings"

// Ending is how a reply ended. Only [Answered] is an answer.
type Ending uint8

// The ways in which a reply can end.
const (
	Unfinished Ending = iota // the server never said: it was cut, or gave up in silence
	Failed                   // with an error, or with a word that is not known to be good
	Answered
	ToolUse   // the model waits for the results of its tool calls
	Paused    // the server waits to be sent the turn again, to go on with it
	Truncated // at a limit on tokens
	Refused   // by the model or by a filter
)

// Whole reports whether the server ended the reply on purpose, so that asking
// again would mend nothing.
func (e Ending) Whole() bool { return e >= Answered }

// endings is the one list of the words with which a reply may end. It serves
// every API, because gateways pass one provider's word on in another's format.
var endings = map[string]Ending{
	"stop":          Answered,
	"end_turn":      Answered,
	"stop_sequence": Answered,
	"completed":     Answered,
	"eos":           Answered, // Together
	"eos_token":     Answered, // Hugging Face's TGI

	"tool_calls":    ToolUse,
	"function_call": ToolUse,
	"tool_use":      ToolUse,

	"pause_turn": Paused,

	"length":                        Truncated,
	"model_length":                  Truncated,
	"max_tokens":                    Truncated,
	"max_output_tokens":             Truncated,
	"model_context_window_exceeded": Truncated,

	"content_filter":     Refused,
	"refusal":            Refused,
	"safety":             Refused,
	"recitation":         Refused,
	"blocklist":          Refused,
	"prohibited_content": Refused,
	"spii":               Refused,
	"image_safety":       Refused,
}

// EndingOf returns the ending for a word that a log has kept apart from its reply.
func EndingOf(finish string) Ending { return endingOf(&Reply{Finish: finish}) }

// endsBadly reports whether a provider's own word is known to mean no answer,
// although a gateway may have called it "stop".
func endsBadly(word string) bool {
	ending := EndingOf(word)
	return ending == Truncated || ending == Refused || strings.EqualFold(word, "malformed_function_call")
}

func endingOf(r *Reply) Ending {
	// Gemini's copy of chat completions adds a cause: "content_filter: RECITATION".
	word, _, _ := strings.Cut(strings.ToLower(r.Finish), ":")
	ending, known := endings[word]
	switch {
	case r.Error != nil:
		return Failed
	case word == "":
		return Unfinished
	case !known:
		return Failed
	case r.Refusal != "":
		return Refused
	}
	for _, call := range r.ToolCalls {
		if ending == Answered && !call.Server {
			return ToolUse // Gemini and several others end these with "stop"
		}
	}
	return ending
}
