package labmcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"regexp"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/golabtest/go-labtest/internal/call/scope"
	"github.com/golabtest/go-labtest/labtest/llm"
)

// startLimit is how long a server has to start and list its tools.
const startLimit = 2 * time.Minute

// Command starts a server that speaks on its standard input and output, and
// returns its tools. It is stopped when the test ends. Its standard error goes
// to the test's log, unless cmd.Stderr is set.
func Command(tb testing.TB, cmd *exec.Cmd) []llm.Tool {
	tb.Helper()
	if cmd.Stderr == nil {
		cmd.Stderr = tb.Output()
		cmd.WaitDelay = time.Second // a child of the server may keep the pipe open
	}
	return Transport(tb, &mcp.CommandTransport{Command: cmd})
}

// URL returns the tools of a server on streamable HTTP. For one that needs
// credentials, give [Transport] an [mcp.StreamableClientTransport].
func URL(tb testing.TB, endpoint string) []llm.Tool {
	tb.Helper()
	return Transport(tb, &mcp.StreamableClientTransport{Endpoint: endpoint})
}

// Transport returns the tools of the server at the other end of any transport.
// The session ends with the test, which fails if the server has no tools.
func Transport(tb testing.TB, transport mcp.Transport) []llm.Tool {
	tb.Helper()
	// Some transports end the session with this context, so it has to outlive the start.
	ctx, cancel := context.WithCancel(context.Background())
	tb.Cleanup(cancel)
	defer time.AfterFunc(startLimit, cancel).Stop()
	session, err := connect(ctx, transport)
	if err != nil {
		tb.Fatalf("labmcp: connecting to the server: %v", err)
	}
	tb.Cleanup(func() { _ = session.Close() })
	return list(ctx, tb, session, func(context.Context) (*mcp.ClientSession, error) { return session, nil })
}

func connect(ctx context.Context, transport mcp.Transport) (*mcp.ClientSession, error) {
	return mcp.NewClient(&mcp.Implementation{Name: "labtest", Version: "1"}, nil).Connect(ctx, transport, nil)
}

// sessionFor returns the session in which to make a tool call.
type sessionFor func(context.Context) (*mcp.ClientSession, error)

var notInName = regexp.MustCompile(`[^\w-]`)

func list(ctx context.Context, tb testing.TB, lister *mcp.ClientSession, session sessionFor) []llm.Tool {
	tb.Helper()
	var tools []llm.Tool
	for listed, err := range lister.Tools(ctx, nil) {
		if err != nil {
			tb.Fatalf("labmcp: listing the server's tools: %v", err)
		}
		run := func(ctx context.Context, arguments json.RawMessage) (llm.Result, error) {
			return call(ctx, session, listed.Name, arguments)
		}
		tool := llm.NewTool(notInName.ReplaceAllString(listed.Name, "_"), listed.Description, run)
		if schema, ok := listed.InputSchema.(map[string]any); ok {
			if schema["properties"] == nil {
				schema["properties"] = map[string]any{} // OpenAI wants the field
			}
			text, _ := json.Marshal(schema) // it was read from JSON
			tool.Schema = string(text)
		}
		tools = append(tools, tool)
	}
	if len(tools) == 0 {
		tb.Fatal("labmcp: the server has no tools")
	}
	return tools
}

func call(ctx context.Context, session sessionFor, name string, arguments json.RawMessage) (llm.Result, error) {
	var result *mcp.CallToolResult
	s, err := session(ctx)
	if err == nil {
		result, err = s.CallTool(ctx, &mcp.CallToolParams{Name: name, Arguments: arguments})
	}
	switch {
	case err == nil:
		return convert(result)
	case ctx.Err() == nil && !fromServer(err):
		// What the model makes of a server that is gone says nothing of its tools.
		scope.From(ctx).Invalidate(fmt.Errorf("labmcp: the server did not answer a call of %s: %w", name, err))
	}
	return llm.Result{}, err
}

// fromServer reports whether the server sent err. The SDK gives its own errors
// of transport the same type, with codes in the range left to implementations.
func fromServer(err error) bool {
	sent, ok := errors.AsType[*jsonrpc.Error](err)
	return ok && (sent.Code > -32003 || sent.Code < -32005)
}
