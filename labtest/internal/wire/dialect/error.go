package dialect

import (
	"bytes"
	"cmp"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// ServerError is an error that a server sent, in place of a reply or inside one.
// Any of its fields may be empty, and any may hold a secret.
type ServerError struct {
	Type    string // such as overloaded_error, or Gemini's RESOURCE_EXHAUSTED
	Code    string // a word, or a number
	Status  int    // Code, if that is an HTTP status of failure
	Detail  string // Anthropic's details.error_code
	Message string
	Raw     []byte // the body or the event that held it
}

func (e *ServerError) Error() string {
	message := cmp.Or(e.Message, strings.TrimSpace(string(e.Raw)))
	if kind := cmp.Or(e.Type, e.Code); kind != "" {
		return kind + ": " + message
	}
	return message
}

// errorSigns is the places where an error can be in a body or an event.
type errorSigns struct {
	Type    loose          `json:"type"`
	Object  loose          `json:"object"`
	Code    loose          `json:"code"`
	Message jsontext.Value `json:"message"`
	Error   jsontext.Value `json:"error"`
	Groq    struct {
		Error jsontext.Value `json:"error"`
	} `json:"x_groq"`
	Response struct {
		Error jsontext.Value `json:"error"`
	} `json:"response"`
}

// ReadError returns the error in a body or an event of any API, or nil. In an
// array, it is that of the last element.
func ReadError(data []byte) *ServerError {
	if !bytes.Contains(data, []byte("error")) && !bytes.Contains(data, []byte("failed")) {
		return nil // spares most events of a stream a second reading
	}
	if jsontext.Value(data).Kind() == '[' {
		var list []jsontext.Value
		if decode(data, &list) != nil || len(list) == 0 {
			return nil
		}
		data = list[len(list)-1]
	}
	var s errorSigns
	_ = decode(data, &s) // data of any other shape gives no sign
	for _, inner := range []jsontext.Value{s.Error, s.Groq.Error, s.Response.Error} {
		if filled(inner) {
			return describeError(inner, data)
		}
	}
	bare := s.Message.Kind() == '"' && strings.HasSuffix(string(s.Type), "_error") // llama.cpp
	if bare || s.Type == "error" || s.Object == "error" || s.Type == "response.failed" {
		return describeError(data, data)
	}
	return nil
}

func describeError(value jsontext.Value, raw []byte) *ServerError {
	e := &ServerError{Raw: bytes.Clone(raw)}
	if value.Kind() == '"' {
		_ = decode(value, &e.Message)
		return e
	}
	var fields struct {
		Type    loose          `json:"type"`
		Status  loose          `json:"status"`
		Code    loose          `json:"code"`
		Message loose          `json:"message"`
		Details jsontext.Value `json:"details"`
	}
	var details struct {
		Code loose `json:"error_code"`
	}
	_ = decode(value, &fields) // Raw shows what has another shape
	_ = decode(fields.Details, &details)
	e.Type, e.Code = string(cmp.Or(fields.Type, fields.Status)), string(fields.Code)
	e.Message, e.Detail = string(fields.Message), string(details.Code)
	if status, _ := strconv.Atoi(e.Code); status >= 400 && status < 600 {
		e.Status = status
	}
	return e
}
