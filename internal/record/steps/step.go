// Package steps is the tree of what an agent did in one call, as plain data.
// Package trace builds it, the record stores it, and the renderers draw it. It
// imports only the standard library, because trace may sit in production code.
package steps

// Kind says what a [Step] is.
type Kind string

// The kinds of step.
const (
	Model     Kind = "model"     // one request to a model, with its reply
	Tool      Kind = "tool"      // one use of a tool
	Retrieval Kind = "retrieval" // one search for documents
	Span      Kind = "span"      // a stretch of work, or a turn of a conversation
)

// NoParent is the Parent of a step at the top of the tree.
const NoParent = -1

// Step is one thing that an agent did. The steps of a call are a flat list in
// order of start, so a parent comes before its children.
type Step struct {
	Kind       Kind    `json:"kind"`
	Name       string  `json:"name"`                 // of the model, the tool or the span
	Parent     int     `json:"parent"`               // its index in the list, or NoParent
	StartMS    float64 `json:"start_ms,omitzero"`    // since the call began
	DurationMS float64 `json:"duration_ms,omitzero"` // 0 for what was reported after the fact
	Error      string  `json:"error,omitempty"`

	// For a tool call.
	Arguments string `json:"arguments,omitempty"` // JSON
	Result    string `json:"result,omitempty"`
	NoResult  bool   `json:"no_result,omitzero"` // a model asked for it, and no result was seen

	Model     *ModelCall `json:"model,omitempty"`     // for a model call
	Documents []Document `json:"documents,omitempty"` // for a retrieval, best first
	Turn      *Turn      `json:"turn,omitempty"`      // for a span that is a turn
}

// ModelCall is the request and the reply of a step of kind [Model]. A request
// usually repeats an earlier one and adds to it, so only the addition is kept,
// without the results of tool calls, which their own steps hold.
type ModelCall struct {
	// Continues is the step, counted from 1, whose conversation and reply come
	// before Messages. It is 0 if Messages is the whole conversation.
	Continues int       `json:"continues,omitzero"`
	Messages  []Message `json:"messages,omitempty"`
	Tools     []string  `json:"tools,omitempty"` // the names of those offered
	// SameTools is set, in place of Tools, if they are those of the step that it Continues.
	SameTools bool     `json:"same_tools,omitzero"`
	Reply     *Message `json:"reply,omitempty"` // its text; its tool calls are steps
	// Asked is the steps, counted from 1, of the tool calls in a reply that has several,
	// in its order. They may start in any order, and none waited for another's result.
	Asked     []int  `json:"asked,omitempty"`
	Reasoning string `json:"reasoning,omitempty"` // what the provider showed of it
	Finish    string `json:"finish,omitempty"`    // why the reply ended, in the provider's word
	// Unreadable marks a reply that could not be read: what it spent, and which
	// tools it asked for, are unknown.
	Unreadable   bool    `json:"unreadable,omitzero"`
	Usage        *Usage  `json:"usage,omitempty"`
	FirstTokenMS float64 `json:"first_token_ms,omitzero"` // since the step began, for a stream
}

// Message is one message of a conversation with a model.
type Message struct {
	Role string `json:"role"` // system, user, assistant or tool
	Text string `json:"text,omitempty"`
	// ToolCalls is those of a history that the agent was given or made up. They
	// are no steps, since no model asked for them in this call.
	ToolCalls []ToolCall `json:"tool_calls,omitempty"`
}

// Document is one retrieved document.
type Document struct {
	ID   string `json:"id"`
	Text string `json:"text,omitempty"`
}

// Turn is one exchange of a conversation.
type Turn struct {
	User  string `json:"user"`
	Agent string `json:"agent"`
	Error string `json:"error,omitempty"`
}

// Usage is what was spent. A count means nothing unless its flag is set.
type Usage struct {
	TokensIn     int     `json:"tokens_in,omitzero"`
	TokensOut    int     `json:"tokens_out,omitzero"`
	TokensCached int     `json:"tokens_cached,omitzero"` // the part of TokensIn that was read from a cache
	CostUSD      float64 `json:"cost_usd,omitzero"`
	HasTokens    bool    `json:"has_tokens,omitzero"`
	HasCost      bool    `json:"has_cost,omitzero"`
	Incomplete   bool    `json:"incomplete,omitzero"`
}
