// Package labotel makes steps of an agent's OpenTelemetry spans. Set it up once,
// in TestMain or at the top of a test:
//
//	otel.SetTracerProvider(sdktrace.NewTracerProvider(sdktrace.WithSpanProcessor(labotel.Processor())))
//
// Each case then gets the spans that are started under its context. Those of
// model calls, tool calls and retrievals are known by the GenAI and
// OpenInference conventions and by the keys of ADK, Genkit and OpenLLMetry. Any
// other is a plain span in the case's tree.
//
// A model call or tool call that is also captured, or reported by hand, counts
// once. Outside an eval the processor does nothing.
package labotel
