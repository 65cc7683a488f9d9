package labotel

import (
	"cmp"
	"context"
	"sync"

	"go.opentelemetry.io/otel/codes"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"

	"github.com/golabtest/go-labtest/internal/call/journal"
	"github.com/golabtest/go-labtest/internal/call/spans"
)

// Processor returns a span processor that gives each case the spans started
// under its context. It sees only those that the provider's sampler records,
// which by default is all.
func Processor() sdktrace.SpanProcessor {
	journal.FindSpansWith(func(ctx context.Context) string { return idOf(trace.SpanContextFromContext(ctx)) })
	return processor{}
}

func idOf(span trace.SpanContext) string {
	if !span.HasSpanID() {
		return ""
	}
	return span.SpanID().String()
}

type processor struct{}

// OnStart only notes the span. It is read with the case's trace, so one that
// has not ended by then is a step too.
func (processor) OnStart(ctx context.Context, span sdktrace.ReadWriteSpan) {
	if journal.From(ctx) != nil {
		journal.AddSpan(ctx, idOf(span.SpanContext()), &reporter{span: span, pool: journal.PoolOf(ctx)})
	}
}

func (processor) OnEnd(sdktrace.ReadOnlySpan)      {}
func (processor) Shutdown(context.Context) error   { return nil }
func (processor) ForceFlush(context.Context) error { return nil }

type reporter struct {
	span sdktrace.ReadOnlySpan
	pool *journal.Pool

	mu     sync.Mutex
	report journal.Report
}

// Report implements [journal.Reporter].
func (r *reporter) Report() journal.Report {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.report.End != 0 {
		return r.report
	}
	// The end is read first: a span that has one changes no more.
	s := spans.Span{
		End: r.span.EndTime(), Name: r.span.Name(), Start: r.span.StartTime(), Attributes: spans.Attributes{},
	}
	if status := r.span.Status(); status.Code == codes.Error {
		s.Error = cmp.Or(status.Description, spans.Failed)
	}
	for _, a := range r.span.Attributes() {
		s.Attributes[string(a.Key)] = spans.Text(a.Value.AsInterface())
	}
	r.report = s.Report(r.pool)
	return r.report
}
