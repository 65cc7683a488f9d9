package labotel_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	oteltrace "go.opentelemetry.io/otel/trace"

	"github.com/golabtest/go-labtest/contrib/labotel"
	"github.com/golabtest/go-labtest/internal/testkit/standin"
	"github.com/golabtest/go-labtest/labtest/capture"
	"github.com/golabtest/go-labtest/labtest/trace"
)

var tracer = sdktrace.NewTracerProvider(sdktrace.WithSpanProcessor(labotel.Processor())).Tracer("test")

func Example() {
	tracer := sdktrace.NewTracerProvider(sdktrace.WithSpanProcessor(labotel.Processor())).Tracer("shop")

	recorder := trace.Record(context.Background()) // as an eval does for each call
	_, span := tracer.Start(recorder, "execute_tool refund")
	span.SetAttributes(
		attribute.String("gen_ai.operation.name", "execute_tool"),
		attribute.String("gen_ai.tool.call.arguments", `{"order":7}`))
	span.End()

	call := recorder.Trace().ToolCalls[0]
	fmt.Println(call.Name, call.Arguments)
	// Output: refund {"order":7}
}

// start starts a span, with attributes given as keys and values in turn.
func start(ctx context.Context, name string, pairs ...string) (context.Context, oteltrace.Span) {
	ctx, span := tracer.Start(ctx, name)
	for i := 0; i < len(pairs); i += 2 {
		span.SetAttributes(attribute.String(pairs[i], pairs[i+1]))
	}
	return ctx, span
}

// outline gives each step as its kind and name, after a dot for each ancestor.
func outline(t trace.Trace) (lines []string) {
	for _, s := range t.Steps {
		line := string(s.Kind) + " " + s.Name
		for p := s.Parent; p != trace.NoParent; p = t.Steps[p].Parent {
			line = "." + line
		}
		lines = append(lines, line)
	}
	return lines
}

func askModel(t *testing.T, ctx context.Context) {
	model := standin.Transport(standin.Script(standin.Calls("refund", `{"order":7}`)))
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://model.test/v1/chat/completions",
		strings.NewReader(`{"model":"m","messages":[{"role":"user","content":"q"}]}`))
	require.NoError(t, err)
	resp, err := capture.Transport(model).RoundTrip(req)
	require.NoError(t, err)
	defer resp.Body.Close()
	_, _ = io.Copy(io.Discard, resp.Body)
}

func TestThreeWitnessesCountOnce(t *testing.T) {
	for name, row := range map[string]struct {
		passesContext, hasUsage bool
		model                   string
	}{
		"request inside the span":         {true, true, "..model m"},
		"request beside the span":         {false, true, ".model m"},
		"beside a span that has no usage": {false, false, ".model m"},
	} {
		t.Run(name, func(t *testing.T) {
			r := trace.Record(t.Context())
			ctx, agent := start(r, "agent", "gen_ai.operation.name", "invoke_agent")
			inside, chat := start(ctx, "chat m", "gen_ai.operation.name", "chat", "gen_ai.request.model", "m")
			if !row.passesContext {
				inside = ctx
			}
			askModel(t, inside)
			if row.hasUsage {
				chat.SetAttributes(attribute.Int("gen_ai.usage.input_tokens", standin.TokensIn),
					attribute.Int("gen_ai.usage.output_tokens", standin.TokensOut))
			}
			chat.End()
			inside, tool := start(ctx, "refund", "openinference.span.kind", "TOOL")
			trace.Tool(inside, trace.ToolCall{Name: "refund", Result: "paid"})
			tool.End()
			agent.End()

			got := r.Trace()
			assert.Equal(t, []string{"span agent", ".span m", row.model, ".tool refund"}, outline(got))
			assert.Equal(t, []trace.ToolCall{{Name: "refund", Arguments: `{"order":7}`, Result: "paid"}}, got.ToolCalls)
			assert.Equal(t, trace.Usage{
				TokensIn: standin.TokensIn, TokensOut: standin.TokensOut,
				TokensCached: standin.TokensCached, HasTokens: true,
			}, got.Usage)
		})
	}
}

func TestEachCaseGetsItsOwnSpans(t *testing.T) {
	shared, outside := start(t.Context(), "outside every case")
	defer outside.End()
	var wg sync.WaitGroup
	for i := range 16 {
		wg.Go(func() {
			r, name := trace.Record(shared), fmt.Sprint("tool", i)
			ctx, end := trace.Span(r, "own")
			ctx, tool := start(ctx, "execute_tool "+name, "gen_ai.operation.name", "execute_tool")
			_, _ = start(ctx, "never ended")
			tool.SetStatus(codes.Error, "declined")
			tool.End()
			end()
			assert.Equal(t, []string{"span own", ".tool " + name, "..span never ended"}, outline(r.Trace()))
			assert.Equal(t, "declined", r.Trace().ToolCalls[0].Error)
		})
	}
	wg.Wait()
}

func TestTwoProcessorsGiveOneStep(t *testing.T) {
	provider := sdktrace.NewTracerProvider(sdktrace.WithSpanProcessor(labotel.Processor()))
	provider.RegisterSpanProcessor(labotel.Processor())
	r := trace.Record(t.Context())
	_, span := provider.Tracer("test").Start(r, "once")
	span.End()
	assert.Equal(t, []string{"span once"}, outline(r.Trace()))
}
