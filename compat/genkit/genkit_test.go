package genkit

import (
	"context"
	"net/http"
	"strings"
	"testing"

	"github.com/firebase/genkit/go/ai"
	"github.com/firebase/genkit/go/genkit"
	"github.com/firebase/genkit/go/plugins/compat_oai"
	"github.com/openai/openai-go/option"
	"github.com/stretchr/testify/assert"
	"go.opentelemetry.io/otel"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"

	"github.com/golabtest/go-labtest/compat/internal/orders"
	"github.com/golabtest/go-labtest/contrib/labotel"
	"github.com/golabtest/go-labtest/internal/testkit/standin"
	"github.com/golabtest/go-labtest/labtest/capture"
	"github.com/golabtest/go-labtest/labtest/trace"
)

// newAgent knows nothing of labtest: it is only given a client.
func newAgent(ctx context.Context, client *http.Client, url string) func(context.Context, string) (string, error) {
	g := genkit.Init(ctx, genkit.WithPlugins(&compat_oai.OpenAICompatible{
		Provider: "shop", APIKey: "none", BaseURL: url + "/v1",
		Opts: []option.RequestOption{option.WithHTTPClient(client)},
	}))
	lookup := genkit.DefineTool(g, "lookup", "Finds an order.",
		func(_ *ai.ToolContext, q orders.Query) (string, error) { return orders.Lookup(q), nil })
	return func(ctx context.Context, question string) (string, error) {
		return genkit.GenerateText(ctx, g, ai.WithModelName("shop/m"), ai.WithPrompt(question), ai.WithTools(lookup))
	}
}

func TestAnUninstrumentedAgentIsScored(t *testing.T) {
	for name, row := range map[string]struct {
		client *http.Client
		spans  bool
	}{
		"captured":      {capture.Client(), false},
		"by its spans":  {new(http.Client), true},
		"both, as once": {capture.Client(), true},
	} {
		t.Run(name, func(t *testing.T) {
			provider := sdktrace.NewTracerProvider()
			if row.spans {
				provider.RegisterSpanProcessor(labotel.Processor())
			}
			otel.SetTracerProvider(provider)
			url := orders.Serve(t, standin.Agent(orders.Decide), 2)
			for _, got := range orders.Check(t, newAgent(t.Context(), row.client, url)) {
				for _, s := range got.Steps {
					if s.Kind == trace.ToolStep {
						assert.Equal(t, orders.LookupJSON(s.Arguments), strings.Trim(s.Result, `"`))
						assert.Equal(t, row.spans, s.Parent != trace.NoParent)
					}
				}
			}
		})
	}
}
