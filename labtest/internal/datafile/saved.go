package datafile

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Saved is what a row says of an agent's work on its case. It is read only under
// [Layout.Outputs].
type Saved struct {
	Output         Value
	Log            Value // a list of messages, or the request that held them
	System         Value // the prompt that Anthropic's form keeps beside the messages
	Error          Value
	Trial, Latency Value
}

var (
	outputRole = role{"output", "labtest.OutputField(%s)", []string{
		"output", "actual", "actualoutput", "modeloutput", "response", "completion", "prediction",
	}}
	logNames = []string{"messages", "conversation", "request"}
)

// savedPlan says where a row keeps each part of a [Saved].
type savedPlan struct{ output, log, system, err, trial, latency source }

// findLog returns the column that holds a conversation.
func (l *Layout) findLog(keys []string) source {
	for _, name := range logNames {
		if s := locate(keys, name); l.Outputs && s.found() {
			return s
		}
	}
	return source{}
}

func (l *Layout) planSaved(keys []string, taken []int) (p savedPlan, err error) {
	if p.output, err = outputRole.find(keys, l.Output, nil, taken); err != nil {
		return p, err
	}
	p.log, p.system = l.findLog(keys), locate(keys, "system")
	p.err, p.trial, p.latency = locate(keys, "error"), locate(keys, "trial"), locate(keys, "latency_ms")
	switch {
	case slices.Contains(keys, "report_verdict"):
		return p, errors.New("labreport's CSV mixes runs, and shortens long text: load the JSON report")
	case p.output.found(), p.err.found():
	case l.Output != "":
		return p, fmt.Errorf("there is no column %s among %s", quote(l.Output), quoteAll(keys))
	case !p.log.found():
		return p, fmt.Errorf("found no output and no messages among %s: "+
			"call a column output, or choose one with labtest.OutputField", quoteAll(keys))
	}
	return p, nil
}

// columns returns those that are no metadata.
func (p *savedPlan) columns() []int {
	return slices.Concat(p.output.whole(), p.log.whole(), p.err.whole(), p.latency.whole())
}

func (p *savedPlan) in(row []member) Saved {
	return Saved{
		Output: p.output.in(row), Log: p.log.in(row).opened(), System: p.system.in(row),
		Error: p.err.in(row), Trial: p.trial.in(row), Latency: p.latency.in(row),
	}
}

// isLog reports whether v is one conversation: a list of messages, or an object with one.
func (l *Layout) isLog(v Value) bool {
	switch {
	case !l.Outputs:
		return false
	case v.kind == list:
		return v.first().Member("role").kind != absent
	}
	members := v.members()
	s := l.findLog(keysOf(members))
	log := s.in(members)
	return log.kind == object || log.kind == list && l.isLog(log)
}

// Keys returns the keys of the first object of a JSON file, or of the list that
// starts it. They tell what kind of file it is.
func (f *File) Keys() []string {
	text := strings.TrimLeft(f.Text, "[ \t\r\n")
	if f.format != JSON && f.format != JSONLines || !strings.HasPrefix(text, "{") {
		return nil
	}
	var keys []string
	for m := range (Value{kind: object, text: text}).each {
		if keys = append(keys, m.key); len(keys) > maxColumns {
			break
		}
	}
	return keys
}

// Values calls yield for each value of a JSON file, or each item if that is a
// list, and adds the file and line to its error.
func (f *File) Values(yield func(line int, v Value) error) error {
	return f.eachJSON(func(r *jsonReader, v Value, _ []member) error {
		items := []member{{Value: v}}
		if r.deepest > maxDepth {
			return f.Errorf(f.lineOf(v), "%v", errTooDeep)
		} else if v.kind == list {
			items = v.members()
		}
		for _, item := range items {
			line := f.lineOf(item.Value)
			if err := yield(line, item.Value); err != nil {
				return f.Errorf(line, "%v", err)
			}
		}
		return nil
	})
}

// TextValue returns text as a Value, to be decoded like a cell that is not blank.
func TextValue(text string) Value { return Value{kind: plain, text: text} }

// IsObject reports whether v is an object.
func (v Value) IsObject() bool { return v.kind == object }

// JSON returns v as JSON.
func (v Value) JSON() []byte {
	if !v.scalar() && v.text != "" {
		return []byte(v.text) // as it stands, which saves a pass over a long conversation
	}
	return v.appendJSON(nil)
}
