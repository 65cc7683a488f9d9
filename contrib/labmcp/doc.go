// Package labmcp turns the tools of an MCP server into tools for [llm.Agent], so
// that an eval can ask whether a model uses the server well.
//
//	func TestLibrary(t *testing.T) {
//		model := llm.OpenAI("gpt-4o-mini", llm.HTTPClient(replay.Client(t)))
//		agent := llm.Agent(model, "You help readers.", labmcp.Server(t, library.New())...)
//		labtest.Eval(t, agent, labtest.Load(t, "testdata/readers.yaml"), score.ToolCalls("calls"))
//	}
//
// [Server] runs a server in the test's process. Each case has a session of its
// own, and handlers can read the case's world from their context. [Command],
// [URL] and [Transport] reach a server outside it, over one session that all
// cases share, along with whatever state the server keeps.
//
// An error that the server reports goes back to the model. A server that can no
// longer be reached makes the case an error, whatever the model answers.
//
// Only tools are used: the server's instructions, prompts and resources are not.
// In a tool's name, a character that model APIs refuse, such as ".", becomes "_".
package labmcp
