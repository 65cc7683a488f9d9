package spans

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/golabtest/go-labtest/internal/values/plainjson"
)

type otlpScope struct {
	Spans []struct {
		TraceID, SpanID, ParentSpanID, Name string
		StartTimeUnixNano, EndTimeUnixNano  loose
		Attributes                          []otlpAttribute
		Status                              struct {
			Code    loose
			Message string
		}
	}
}

type otlpAttribute struct {
	Key   string
	Value otlpValue
}

type otlpValue struct {
	StringValue, BytesValue *string
	IntValue, DoubleValue   loose // a number, or a number as text
	BoolValue               *bool
	ArrayValue              *struct{ Values []otlpValue }
	KvlistValue             *struct{ Values []otlpAttribute }
}

// plain returns the value as encoding/json would give it.
func (v *otlpValue) plain() any {
	number := string(cmp.Or(v.IntValue, v.DoubleValue))
	switch {
	case v.ArrayValue != nil:
		list := make([]any, len(v.ArrayValue.Values))
		for i := range list {
			list[i] = v.ArrayValue.Values[i].plain()
		}
		return list
	case v.KvlistValue != nil:
		object := map[string]any{}
		for _, a := range v.KvlistValue.Values {
			object[a.Key] = a.Value.plain()
		}
		return object
	case v.BoolValue != nil:
		return *v.BoolValue
	case json.Valid([]byte(number)):
		return json.RawMessage(number)
	}
	return *cmp.Or(v.StringValue, v.BytesValue, &number)
}

// Text returns a value as [Attributes] holds it.
func Text(value any) string {
	if text, ok := value.(string); ok {
		return text
	}
	text, _ := plainjson.Text(value, "") // a number that is not finite gives no text
	return text
}

// ReadOTLP returns the spans in one JSON value of OTLP, also with the older
// keys that Tempo exports.
func ReadOTLP(data []byte) ([]Span, error) {
	var export struct {
		ResourceSpans, Batches []struct{ ScopeSpans, InstrumentationLibrarySpans []otlpScope }
	}
	if err := json.Unmarshal(data, &export); err != nil {
		if e, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			return nil, fmt.Errorf("it is not OTLP JSON: %s holds a JSON %s", cmp.Or(e.Field, "it"), e.Value)
		}
		return nil, err
	}
	if export.ResourceSpans == nil && export.Batches == nil {
		return nil, errors.New(`it has no "resourceSpans", so it is not OTLP JSON`)
	}
	var list []Span
	for _, resource := range append(export.ResourceSpans, export.Batches...) {
		for _, scope := range append(resource.ScopeSpans, resource.InstrumentationLibrarySpans...) {
			for _, o := range scope.Spans {
				if o.TraceID == "" || o.SpanID == "" {
					return nil, fmt.Errorf("the span %q lacks its traceId or its spanId", o.Name)
				}
				s := Span{
					TraceID: o.TraceID, ID: o.SpanID, ParentID: o.ParentSpanID, Name: o.Name,
					Start: unixNano(o.StartTimeUnixNano), End: unixNano(o.EndTimeUnixNano),
					Attributes: make(Attributes, len(o.Attributes)),
				}
				if o.Status.Code == "2" || o.Status.Code == "STATUS_CODE_ERROR" {
					s.Error = cmp.Or(o.Status.Message, Failed)
				}
				for _, a := range o.Attributes {
					s.Attributes[a.Key] = Text(a.Value.plain())
				}
				list = append(list, s)
			}
		}
	}
	return list, nil
}

// Failed is the Error of a span whose status gives no message.
const Failed = "an error with no message"

func unixNano(text loose) time.Time {
	n, err := strconv.ParseInt(string(text), 10, 64)
	if err != nil {
		// A tool that reads numbers as floats has written it again.
		f, _ := strconv.ParseFloat(string(text), 64)
		n = int64(min(f, 1<<62))
	}
	if n <= 0 {
		return time.Time{}
	}
	return time.Unix(0, n)
}
