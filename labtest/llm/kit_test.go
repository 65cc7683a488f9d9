package llm_test

import (
	"context"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/golabtest/go-labtest/internal/call/scope"
	"github.com/golabtest/go-labtest/internal/testkit/standin"
	"github.com/golabtest/go-labtest/labtest/llm"
	"github.com/golabtest/go-labtest/labtest/trace"
)

func TestMain(m *testing.M) {
	for _, v := range os.Environ() {
		name, _, _ := strings.Cut(v, "=")
		if strings.HasPrefix(name, "OPENAI_") || strings.HasPrefix(name, "ANTHROPIC_") {
			os.Unsetenv(name)
		}
	}
	m.Run()
}

// A provider makes a model on the server at url.
type provider func(url string, opts ...llm.Option) llm.Model

func openAI(url string, opts ...llm.Option) llm.Model {
	return llm.OpenAI("m", append([]llm.Option{llm.BaseURL(url + "/v1")}, opts...)...)
}

func responses(url string, opts ...llm.Option) llm.Model {
	return llm.Responses("m", append([]llm.Option{llm.BaseURL(url + "/v1")}, opts...)...)
}

func anthropic(url string, opts ...llm.Option) llm.Model {
	return llm.Anthropic("m", append([]llm.Option{llm.BaseURL(url)}, opts...)...)
}

// stubbed makes a model whose requests go straight to h.
func (p provider) stubbed(h http.HandlerFunc, opts ...llm.Option) llm.Model {
	return p("http://127.0.0.1", append(opts, llm.HTTPClient(&http.Client{Transport: standin.Transport(h)}))...)
}

func stubbed(h http.HandlerFunc, opts ...llm.Option) llm.Model {
	return provider(openAI).stubbed(h, opts...)
}

// eachWay runs f for each API, whole and streamed.
func eachWay(t *testing.T, f func(t *testing.T, p provider, streamed bool)) {
	for name, p := range map[string]provider{"openai": openAI, "responses": responses, "anthropic": anthropic} {
		t.Run(name, func(t *testing.T) { f(t, p, false) })
		t.Run(name+"-stream", func(t *testing.T) {
			f(t, func(url string, opts ...llm.Option) llm.Model {
				return p(url, append(opts, llm.Stream())...)
			}, true)
		})
	}
}

// outcome is a call as an eval sees it.
type outcome struct {
	text     string
	err      error
	trace    trace.Trace
	stopsRun bool
}

func call(ctx context.Context, m llm.Model, tools ...llm.Tool) outcome {
	return callWith(ctx, llm.Agent(m, "", tools...), "hi")
}

func callWith[I any](ctx context.Context, agent func(context.Context, I) (string, error), input I) outcome {
	s := scope.New(ctx, scope.Place{})
	r := trace.Record(s)
	text, err := agent(r, input)
	return outcome{text, err, r.Trace(), s.Notes().Abort}
}

func events(data ...string) string { return "data: " + strings.Join(data, "\n\ndata: ") + "\n\n" }
