package labmcp_test

import (
	"context"
	"fmt"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

type book struct {
	Title  string `json:"title"`
	Shelf  string `json:"shelf"`
	Copies int    `json:"copies"`
}

type search struct {
	Title string `json:"title" jsonschema:"the title of the book"`
}

// newLibrary returns the server under test: the catalogue of a small library.
func newLibrary() *mcp.Server {
	books := []book{{"Middlemarch", "E2", 3}, {"Dracula", "S1", 0}}
	server := mcp.NewServer(&mcp.Implementation{Name: "library", Version: "1"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "find_book", Description: "Says where a book is, and how many copies are in."},
		func(_ context.Context, _ *mcp.CallToolRequest, s search) (*mcp.CallToolResult, book, error) {
			for _, b := range books {
				if strings.EqualFold(b.Title, s.Title) {
					return nil, b, nil
				}
			}
			return nil, book{}, fmt.Errorf("the library has no book named %q", s.Title)
		})
	return server
}
