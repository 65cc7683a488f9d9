// Package capture reads an agent's model calls and tool calls off the wire, so
// that an eval sees them with no change to the agent.
//
// Give the agent's SDK or framework the client:
//
//	client := openai.NewClient(option.WithHTTPClient(capture.Client()))
//
// Each request that is made with the context of a case becomes a step of that
// case, with its tokens. A tool call is taken from the model's reply, and its
// result from the next request. The clients of packages replay and llm capture
// by themselves.
//
// It reads OpenAI's chat completions and the servers that copy it, OpenAI's
// Responses, Anthropic's messages and Gemini, whole or streamed. Other traffic
// passes untouched.
//
// The agent gets every byte as it arrives. Capture keeps a copy, of at most 64
// MiB a body, and reads that once the agent has answered. A reply that it cannot
// read makes the usage unknown, and keeps a check that some tool was not called
// from passing.
//
// The package may stay in production code: outside an eval it only hands each
// request on.
package capture
