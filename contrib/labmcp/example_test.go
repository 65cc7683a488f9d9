package labmcp_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/golabtest/go-labtest/contrib/labmcp"
	"github.com/golabtest/go-labtest/internal/testkit/standin"
	"github.com/golabtest/go-labtest/labtest/llm"
)

// exampleT stands in for the *testing.T of a test, with end for the end of that test.
type exampleT struct {
	testing.TB
	cleanups []func()
}

func (*exampleT) Helper()                           {}
func (*exampleT) Context() context.Context          { return context.Background() }
func (*exampleT) Fatalf(format string, args ...any) { log.Fatalf(format, args...) }
func (t *exampleT) Cleanup(f func())                { t.cleanups = append([]func(){f}, t.cleanups...) }

func (t *exampleT) end() {
	for _, cleanup := range t.cleanups {
		cleanup()
	}
}

func ExampleServer() {
	t := new(exampleT)
	defer t.end()

	// A scripted model, which looks a book up and repeats what it is told.
	script := standin.Agent(func(r standin.Request) standin.Reply {
		if r.Step == 0 {
			return standin.Calls("find_book", `{"title": "Dracula"}`)
		}
		return standin.Reply{Text: r.Done[0].Text}
	})
	server := httptest.NewServer(script)
	defer server.Close()
	model := llm.OpenAI("stand-in", llm.BaseURL(server.URL+"/v1"))

	agent := llm.Agent(model, "You help the readers of a library.", labmcp.Server(t, newLibrary())...)
	fmt.Println(agent(context.Background(), "Where is Dracula?"))
	// Output: {"copies":0,"shelf":"S1","title":"Dracula"} <nil>
}

func ExampleURL() {
	library := newLibrary()
	server := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return library }, nil))
	defer server.Close()
	t := new(exampleT)
	defer t.end()

	fmt.Println(labmcp.URL(t, server.URL)[0].Name)
	// Output: find_book
}

func ExampleTransport() {
	t := new(exampleT)
	defer t.end()
	near, far := mcp.NewInMemoryTransports()
	if _, err := newLibrary().Connect(t.Context(), far, nil); err != nil {
		log.Fatal(err)
	}

	fmt.Println(labmcp.Transport(t, near)[0].Description)
	// Output: Says where a book is, and how many copies are in.
}

// This example needs a server program of yours, so it is compiled and not run.
func ExampleCommand() {
	t := new(exampleT)
	defer t.end()

	for _, tool := range labmcp.Command(t, exec.Command("go", "run", "./cmd/library")) {
		fmt.Println(tool.Name)
	}
}
