package outputs

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/golabtest/go-labtest/labtest/internal/datafile"
	"github.com/golabtest/go-labtest/labtest/internal/observe"
	"github.com/golabtest/go-labtest/labtest/internal/wire/dialect"
	"github.com/golabtest/go-labtest/labtest/trace"
)

// readLog takes from the row's conversation, if it has one, the trace and
// whichever of the input and the output has no column.
func (r *Row) readLog() error {
	if r.Saved.Log.Missing() {
		return nil
	}
	messages, err := readMessages(&r.Saved)
	if err != nil && !r.Input.Missing() && !r.Actual.Missing() && !strings.HasPrefix(r.Saved.Log.Text(), "[") {
		return nil // a whole row, whose column of that name holds something else
	} else if err != nil {
		return fmt.Errorf("this is no conversation: %w", err)
	}
	var asked []string
	for _, m := range messages {
		if m.Role == dialect.User {
			asked = append(asked, m.Text)
		}
	}
	if asked == nil {
		return errors.New("this is no conversation: no message is the user's")
	}
	if r.Input.Missing() {
		r.Input, r.Asked = datafile.TextValue(asked[0]), asked
	}

	// A log of requests keeps the last reply apart: as its text, or as the API sent it.
	var usage trace.Usage
	reply, isReply := readReply(r.Actual)
	if isReply {
		r.Actual, r.Err = datafile.Value{}, failureOf(&reply)
		usage = trace.Usage{
			TokensIn: reply.Usage.In, TokensOut: reply.Usage.Out, TokensCached: reply.Usage.Cached,
			HasTokens: reply.Usage.Known, Incomplete: reply.Usage.Known && slices.ContainsFunc(messages, isAgents),
		}
	} else {
		reply.Text = r.Actual.Text()
	}
	last := messages[len(messages)-1]
	isNew := isReply && (last.Text != reply.Text || len(last.ToolCalls) != len(reply.ToolCalls))
	if isNew || (isReply || !r.Actual.Missing()) && !isAgents(last) {
		last = dialect.Message{Role: dialect.Assistant, Text: reply.Text, ToolCalls: reply.ToolCalls}
		messages = append(messages, last)
	} else if r.Err == nil && isAgents(last) {
		end := r.Saved.Log.Member("-1")
		r.Err = badEnding(func(key string) any { return end.Member(key).Text() })
	}
	if r.Actual.Missing() {
		r.Actual = lastWords(messages)
	}
	r.Trace = trace.FromSteps(observe.Transcript(messages))
	r.Trace.Usage = usage
	return nil
}

func isAgents(m dialect.Message) bool { return m.Role == dialect.Assistant }

func readMessages(saved *datafile.Saved) ([]dialect.Message, error) {
	if saved.Log.IsObject() {
		if list := saved.Log.Member("messages"); !list.Missing() {
			if _, err := dialect.ReadMessages(list.JSON()); err != nil { // which is stricter
				return nil, err
			}
		}
		for _, api := range []dialect.API{dialect.Chat, dialect.Gemini, dialect.Responses} {
			if request, err := dialect.ReadRequest(api, saved.Log.JSON()); err == nil {
				return request.Messages, nil
			}
		}
		return nil, errors.New("it is neither a list of messages nor a request to a model")
	}
	messages, err := dialect.ReadMessages(saved.Log.JSON())
	if err != nil || saved.System.Missing() {
		return messages, err
	}
	// A column of that name need not be a prompt, and then it is only metadata.
	system, _ := dialect.ReadMessages(fmt.Appendf(nil, `[{"role":"system","content":%s}]`, saved.System.JSON()))
	return append(system, messages...), nil
}

// readReply reads the body of a model's reply, or the message in it.
func readReply(v datafile.Value) (dialect.Reply, bool) {
	if !v.IsObject() {
		return dialect.Reply{}, false
	}
	if !v.Member("status_code").Missing() && v.Member("body").IsObject() { // a line of OpenAI's batches
		v = v.Member("body")
	}
	body := v.JSON()
	for _, api := range []dialect.API{dialect.Chat, dialect.Anthropic, dialect.Responses, dialect.Gemini} {
		if reply, err := dialect.ReadReply(api, body); err == nil {
			return reply, true
		}
	}
	if m, _ := dialect.ReadMessages(fmt.Appendf(nil, "[%s]", body)); len(m) == 1 && isAgents(m[0]) {
		return dialect.Reply{Text: m[0].Text, ToolCalls: m[0].ToolCalls}, true
	}
	return dialect.Reply{}, false
}

// failureOf says why a reply is no answer. Many logs leave out how it ended.
func failureOf(reply *dialect.Reply) error {
	if reply.Error != nil {
		return reply.Error
	}
	if !slices.Contains([]dialect.Ending{dialect.Answered, dialect.ToolUse, dialect.Unfinished}, reply.Ending) {
		return fmt.Errorf("the model's reply ended with %q, and is no answer", reply.Finish)
	}
	return nil
}

// badEnding is [failureOf] for a row or a message that says how the reply ended.
// Such a field may hold an application's own words, so only known ones count.
func badEnding(field func(key string) any) error {
	for _, key := range []string{"finish_reason", "stop_reason"} {
		word, _ := field(key).(string)
		if ending := dialect.EndingOf(word); ending == dialect.Truncated || ending == dialect.Refused {
			return failureOf(&dialect.Reply{Finish: word, Ending: ending})
		}
	}
	return nil
}

// lastWords returns the last text of the last turn in which the agent did
// anything. It is missing if the agent never did: a greeting is no answer.
func lastWords(messages []dialect.Message) (words datafile.Value) {
	asked := slices.IndexFunc(messages, func(m dialect.Message) bool { return m.Role == dialect.User })
	for _, m := range slices.Backward(messages[asked:]) {
		if m.Role == dialect.User && !words.Missing() {
			break
		}
		if isAgents(m) {
			if words = datafile.TextValue(m.Text); m.Text != "" {
				break
			}
		}
	}
	return words
}
