// Package llm calls language models, as agents under test or as judges.
//
// [OpenAI] speaks to any server with the chat completions API (OpenAI, Ollama,
// vLLM, llama.cpp), [Responses] to OpenAI's Responses API, and [Anthropic] to the
// messages API. A model and a system prompt make an agent:
//
//	model := llm.OpenAI("llama3.2", llm.BaseURL("http://localhost:11434/v1"), llm.Temperature(0))
//	labtest.Eval(t, llm.Agent(model, "Answer in one word."), cases, score.Contains())
//
// [NewTool] makes a tool of a Go function, and [Agent] runs the tools that its
// model asks for. [AgentAs] decodes the answer into a struct, and [AgentOf] also
// takes an input of any type, with images and PDFs. [Embeddings] gives vectors.
//
// The clients send only what you set, retry what is worth retrying, and slow down
// when the server answers 429. Each model call and tool call becomes a step of the
// case's trace, with its tokens, cost and time. A reply that was aborted,
// truncated or refused is an error, as is a prompt that the server cut. A wrong
// key or an exhausted quota stops the eval. Keys are masked in errors and
// answers, and follow no redirect to another host.
//
// Make one model and share it: the limits on rate and on requests in flight
// belong to the value. To run without a key or a network, pass
// replay.Client(t) to [HTTPClient].
//
// Any other SDK becomes a [Model] through [Func].
package llm
