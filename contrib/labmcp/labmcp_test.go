package labmcp_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/contrib/labmcp"
	"github.com/golabtest/go-labtest/internal/call/scope"
	"github.com/golabtest/go-labtest/internal/testkit/standin"
	"github.com/golabtest/go-labtest/labtest"
	"github.com/golabtest/go-labtest/labtest/llm"
	"github.com/golabtest/go-labtest/labtest/score"
	"github.com/golabtest/go-labtest/scenario"
)

// TestMain also lets the test binary be a server on standard input and output.
func TestMain(m *testing.M) {
	switch os.Getenv("SERVE") {
	case "library":
		_ = newLibrary().Run(context.Background(), &mcp.StdioTransport{})
	case "crash":
		server := serverOf("find_book", func(context.Context) (*mcp.CallToolResult, error) {
			os.Exit(1)
			return nil, nil
		})
		_ = server.Run(context.Background(), &mcp.StdioTransport{})
	default:
		m.Run()
	}
}

func serving(what string) *exec.Cmd {
	cmd := exec.Command(os.Args[0])
	cmd.Env = append(os.Environ(), "SERVE="+what)
	return cmd
}

func serverOf(name string, handle func(context.Context) (*mcp.CallToolResult, error)) *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "test", Version: "1"}, nil)
	server.AddTool(&mcp.Tool{Name: name, InputSchema: map[string]any{"type": "object"}},
		func(ctx context.Context, _ *mcp.CallToolRequest) (*mcp.CallToolResult, error) { return handle(ctx) })
	return server
}

func overHTTP(t *testing.T, server *mcp.Server) *httptest.Server {
	s := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil))
	t.Cleanup(s.Close)
	return s
}

// scriptedModel stands in for a model. It looks up what is in quotes, and repeats the result.
func scriptedModel(t *testing.T) llm.Model {
	server := standin.Serve(t, standin.Agent(func(r standin.Request) standin.Reply {
		if r.Step == 0 {
			return standin.Calls("find_book", fmt.Sprintf(`{"title":%q}`, strings.Split(r.Prompt, `"`)[1]))
		}
		return standin.Reply{Text: r.Done[0].Text}
	}))
	return llm.OpenAI("stand-in", llm.BaseURL(server.URL+"/v1"), llm.APIKey(""))
}

func TestLibrary(t *testing.T) {
	for name, tools := range map[string]func(*testing.T) []llm.Tool{
		"in process": func(t *testing.T) []llm.Tool { return labmcp.Server(t, newLibrary()) },
		"command":    func(t *testing.T) []llm.Tool { return labmcp.Command(t, serving("library")) },
		"HTTP":       func(t *testing.T) []llm.Tool { return labmcp.URL(t, overHTTP(t, newLibrary()).URL) },
	} {
		t.Run(name, func(t *testing.T) {
			agent := llm.Agent(scriptedModel(t), "You help the readers of a library.", tools(t)...)
			cases := labtest.Load(t, "testdata/readers.yaml")
			labtest.Eval(t, agent, cases, score.All(score.ToolCalls("calls"), score.Contains()))
		})
	}
}

func TestAServerThatIsGonePassesNoEval(t *testing.T) {
	for name, tools := range map[string]func(*testing.T) []llm.Tool{
		"command": func(t *testing.T) []llm.Tool { return labmcp.Command(t, serving("crash")) },
		"HTTP": func(t *testing.T) []llm.Tool {
			server := overHTTP(t, newLibrary())
			tools := labmcp.URL(t, server.URL)
			require.NoError(t, server.Config.Close())
			return tools
		},
	} {
		t.Run(name, func(t *testing.T) {
			agent := llm.Agent(scriptedModel(t), "", tools(t)...)
			cases := labtest.Load(t, "testdata/readers.yaml")
			report, err := labtest.Evaluate(t.Context(), agent, cases, score.ToolCalls("calls"))
			require.NoError(t, err)
			assert.Equal(t, scenario.Inconclusive, report.Verdict)
			for _, c := range report.Cases {
				assert.ErrorContains(t, c.Err, "the server did not answer")
			}
		})
	}
}

func TestAHandlerSeesItsOwnCase(t *testing.T) {
	tool := labmcp.Server(t, serverOf("case.name", func(ctx context.Context) (*mcp.CallToolResult, error) {
		name := scope.From(ctx).Place().Case
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: name}}}, nil
	}))[0]
	assert.Equal(t, "case_name", tool.Name)
	var wg sync.WaitGroup
	for i := range 16 {
		wg.Go(func() {
			ctx := scope.New(t.Context(), scope.Place{Case: fmt.Sprint(i)})
			for range 2 {
				got, err := tool.Call(ctx, "{}")
				assert.NoError(t, err)
				assert.Equal(t, fmt.Sprint(i), got.Text)
			}
		})
	}
	wg.Wait()
}

func TestAHandlerHasTheWorldOrTheCaseIsAnError(t *testing.T) {
	agent := llm.Agent(scriptedModel(t), "", labmcp.Server(t,
		serverOf("find_book", func(ctx context.Context) (*mcp.CallToolResult, error) {
			shelf := labtest.World[book](ctx).Shelf
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: shelf}}}, nil
		}))...)
	cases := labtest.Cases{{Name: "A1", Input: `"a"`, Expected: "A1"}, {Name: "B2", Input: `"b"`, Expected: "B2"}}
	labtest.Eval(t, agent, cases, score.Exact(), labtest.Setup(
		func(_ context.Context, c labtest.CaseInfo) (book, error) { return book{Shelf: c.Name}, nil }))

	report, err := labtest.Evaluate(t.Context(), agent, cases, score.Exact())
	require.NoError(t, err)
	assert.ErrorContains(t, report.Cases[0].Err, "labtest.Setup")
}

func TestResults(t *testing.T) {
	png := []byte("\x89PNG\r\n\x1a\n\x00")
	holding := func(content ...mcp.Content) *mcp.CallToolResult { return &mcp.CallToolResult{Content: content} }
	for name, tc := range map[string]struct {
		result    *mcp.CallToolResult
		fault     error
		text, err string
		files     int
	}{
		"image": {result: holding(&mcp.TextContent{Text: "a"}, &mcp.ImageContent{Data: png}), text: "a", files: 1},
		"audio": {
			result: holding(&mcp.AudioContent{MIMEType: "audio/wav", Data: []byte("RIFF")}),
			text:   "[4 bytes of audio/wav, which cannot be shown]",
		},
		"resource": {
			result: holding(&mcp.EmbeddedResource{Resource: &mcp.ResourceContents{URI: "a:b", Text: "c"}}),
			text:   "c",
		},
		"structured":     {result: &mcp.CallToolResult{StructuredContent: map[string]int{"a": 1}}, text: `{"a":1}`},
		"tool's error":   {result: &mcp.CallToolResult{IsError: true}, err: "the tool failed"},
		"protocol error": {fault: errors.New("boom"), err: "boom"},
	} {
		t.Run(name, func(t *testing.T) {
			server := serverOf("f", func(context.Context) (*mcp.CallToolResult, error) { return tc.result, tc.fault })
			ctx := scope.New(t.Context(), scope.Place{})
			got, err := labmcp.Server(t, server)[0].Call(ctx, "{}")
			if tc.err == "" {
				require.NoError(t, err)
			} else {
				require.ErrorContains(t, err, tc.err)
			}
			assert.Equal(t, tc.text, got.Text)
			assert.Len(t, got.Media, tc.files)
			assert.NoError(t, ctx.Invalid(), "the model can recover from it")
		})
	}
}
