package labmcp

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/golabtest/go-labtest/labtest/llm"
	"github.com/golabtest/go-labtest/labtest/media"
)

// convert returns a server's result as a model is shown it.
func convert(result *mcp.CallToolResult) (llm.Result, error) {
	var texts []string
	var files []media.File
	attach := func(mediaType string, data []byte) {
		if file, err := media.New(data); err == nil {
			files = append(files, file)
		} else {
			texts = append(texts, fmt.Sprintf("[%d bytes of %s, which cannot be shown]", len(data), mediaType))
		}
	}
	for _, content := range result.Content {
		switch c := content.(type) {
		case *mcp.TextContent:
			texts = append(texts, c.Text)
		case *mcp.ImageContent:
			attach(c.MIMEType, c.Data)
		case *mcp.AudioContent:
			attach(c.MIMEType, c.Data)
		case *mcp.EmbeddedResource:
			if r := c.Resource; r != nil && r.Blob != nil {
				attach(r.MIMEType, r.Blob)
			} else if r != nil {
				texts = append(texts, r.Text)
			}
		default:
			texts = append(texts, asJSON(content))
		}
	}
	// A server should repeat its structured content as text, and may not.
	if len(texts) == 0 && result.StructuredContent != nil {
		texts = append(texts, asJSON(result.StructuredContent))
	}
	text := strings.Join(texts, "\n")
	if result.IsError {
		return llm.Result{}, errors.New(cmp.Or(text, "the tool failed"))
	}
	return llm.Result{Text: text, Media: files}, nil
}

func asJSON(value any) string {
	data, _ := json.Marshal(value) // it was read from JSON
	return string(data)
}
