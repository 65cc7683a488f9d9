package llm_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/golabtest/go-labtest/internal/call/scope"
	"github.com/golabtest/go-labtest/internal/testkit/standin"
	"github.com/golabtest/go-labtest/labtest/judge"
	"github.com/golabtest/go-labtest/labtest/llm"
	"github.com/golabtest/go-labtest/labtest/media"
	"github.com/golabtest/go-labtest/labtest/score"
)

const pngBytes = "\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR"

var (
	png, _ = media.New([]byte(pngBytes))
	pdf, _ = media.New([]byte("%PDF-1.7\n%%EOF"))
)

// describing says what it was sent.
var describing = standin.Agent(func(r standin.Request) standin.Reply {
	if len(r.Tools) > 0 && r.Step == 0 {
		return standin.Calls(r.Tools[0], "{}")
	}
	return standin.Reply{Text: fmt.Sprint(r.Files, r.Prompt)}
})

func TestMediaIsSentAsParts(t *testing.T) {
	type question struct {
		Text  string
		Files []media.File
	}
	eachWay(t, func(t *testing.T, p provider, _ bool) {
		s := spy{next: describing}
		m := p.stubbed(s.serve)
		got := callWith(t.Context(), llm.AgentOf[question, string](m, ""), question{"a<b", []media.File{png, pdf}})
		assert.Equal(t, `[image/png application/pdf]{"Text":"a<b","Files":["[attached file 1]","[attached file 2]"]}`,
			got.text)
		assert.Equal(t, 1, strings.Count(s.body, png.Base64()))

		assert.Equal(t, "[image/png]", callWith(t.Context(), llm.AgentOf[media.File, string](m, ""), png).text)

		photo := llm.NewTool("photo", "", func(context.Context, struct{}) (media.File, error) { return png, nil })
		assert.Equal(t, "[image/png]hi", call(t.Context(), m, photo).text)
	})
}

func TestAModelThatOverlooksTheMediaStopsTheRun(t *testing.T) {
	blind := llm.Func(func(context.Context, llm.Request) (string, error) { return `{"reason":"","pass":true}`, nil })
	got := callWith(t.Context(), llm.AgentOf[media.File, string](blind, ""), png)
	assert.ErrorContains(t, got.err, "never shown the files")
	assert.True(t, got.stopsRun)

	_, err := judge.Rubric(blind, "It is a cat.").Score(t.Context(), score.Sample[any, any]{Input: "draw", Actual: png})
	assert.ErrorContains(t, err, "never shown the files")
}

func TestBinaryDataThatIsNotMediaIsRefused(t *testing.T) {
	server := standin.Serve(t, describing)
	m := openAI(server.URL)
	_, direct := m.Generate(t.Context(), llm.Request{Messages: []llm.Message{{Text: pngBytes}}})
	_, embedded := llm.Embeddings("m", llm.BaseURL(server.URL)).Embed(t.Context(), []string{pngBytes})
	for name, err := range map[string]error{
		"a string":   callWith(t.Context(), llm.Agent(m, ""), pngBytes).err,
		"bytes":      callWith(t.Context(), llm.AgentOf[[]byte, string](m, ""), []byte(pngBytes)).err,
		"no file":    callWith(t.Context(), llm.AgentOf[media.File, string](m, ""), media.File{}).err,
		"a request":  direct,
		"embeddings": embedded,
	} {
		assert.ErrorContains(t, err, "media.File", name)
	}
	assert.Zero(t, server.Calls())

	raw := llm.NewTool("raw", "", func(context.Context, struct{}) ([]byte, error) { return []byte(pngBytes), nil })
	ctx := scope.New(t.Context(), scope.Place{})
	_, _ = llm.Agent(m, "", raw)(ctx, "hi")
	assert.ErrorContains(t, ctx.Invalid(), "the result of the tool raw holds")
}

type ticket struct {
	Urgent bool     `json:"urgent" jsonschema:"whether it cannot wait"`
	Tags   []string `json:"tags,omitempty"`
	Count  uint8    `json:"count"`
}

func TestTheSchemaOfAnAnswerIsDerived(t *testing.T) {
	m := llm.Func(func(_ context.Context, r llm.Request) (string, error) {
		assert.JSONEq(t, `{"type":"object","additionalProperties":false,"required":["urgent","tags","count"],
			"properties":{"urgent":{"type":"boolean","description":"whether it cannot wait"},
			"tags":{"type":"array","items":{"type":"string"}},"count":{"type":"integer"}}}`, r.Schema)
		return `{"urgent":true,"tags":["fire"],"count":1}`, nil
	})
	for _, agent := range []func(context.Context, string) (ticket, error){
		llm.AgentAs[ticket](m, "", llm.SchemaFromType), llm.AgentOf[string, ticket](m, ""),
	} {
		got, err := agent(t.Context(), "hi")
		require.NoError(t, err)
		assert.Equal(t, ticket{true, []string{"fire"}, 1}, got)
	}
	_, err := llm.AgentOf[string, func()](m, "")(t.Context(), "hi")
	assert.ErrorContains(t, err, "no schema can be derived")
}

func TestAServerThatIgnoresTheSchemaIsNamed(t *testing.T) {
	for name, answer := range map[string]string{"prose": "It is not urgent.", "other JSON": `{"priority":"high"}`} {
		m := provider(anthropic).stubbed(standin.Says(answer))
		_, err := llm.AgentAs[ticket](m, "", llm.SchemaFromType)(t.Context(), "hi")
		assert.ErrorContains(t, err, "the server ignored the schema", name)
	}
}

func TestACallNotesTheSettingsThatItUsed(t *testing.T) {
	ids := func(system string, tools []llm.Tool, opts ...llm.Option) []string {
		ctx := scope.New(t.Context(), scope.Place{})
		_, err := llm.Agent(stubbed(standin.Says("ok"), opts...), system, tools...)(ctx, "hi")
		require.NoError(t, err)
		for _, id := range ctx.Notes().Models {
			assert.True(t, scope.HasModel(id))
		}
		return ctx.Notes().Models
	}
	plain := ids("", nil)
	assert.Equal(t, plain, ids("", nil, llm.APIKey("sk-1234-abcd"), llm.Retries(1), llm.BaseURL("http://[::1]:1/v1")))
	for name, other := range map[string][]string{
		"prompt":      ids("Be brief.", nil),
		"tools":       ids("", []llm.Tool{divide}),
		"temperature": ids("", nil, llm.Temperature(0)),
		"header":      ids("", nil, llm.Header("anthropic-beta", "b")),
		"server":      ids("", nil, llm.BaseURL("http://models.invalid/v1")),
	} {
		assert.NotEqual(t, plain, other, name)
	}
}
