package llm

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"

	derive "github.com/google/jsonschema-go/jsonschema"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/golabtest/go-labtest/labtest/internal/schemas"
)

// schemaFor derives the schema of T, and applies adjust to it and to each one in it.
func schemaFor[T any](adjust func(*derive.Schema)) (string, error) {
	t := reflect.TypeFor[T]()
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	root, err := derive.ForType(t, &derive.ForOptions{
		TypeSchemas: map[reflect.Type]*derive.Schema{reflect.TypeFor[json.RawMessage](): {}},
	})
	if err != nil {
		return "", fmt.Errorf("no schema can be derived: %w", err)
	}
	var visit func(*derive.Schema)
	visit = func(s *derive.Schema) {
		if s == nil {
			return
		}
		if slices.Contains(s.Types, "array") { // a model has no use for a nil slice
			s.Type, s.Types = "array", nil
		}
		if s.Type == "object" && s.Properties == nil { // OpenAI wants the field
			s.Properties = map[string]*derive.Schema{}
		}
		adjust(s)
		visit(s.Items)
		visit(s.AdditionalProperties)
		for _, property := range s.Properties {
			visit(property)
		}
	}
	visit(root)
	data, err := json.Marshal(root)
	return string(data), err
}

// answerSchema returns the schema of T in the form to which providers can hold
// a model: no field is optional, and no number has bounds.
func answerSchema[T any]() (string, error) {
	return schemaFor[T](func(s *derive.Schema) {
		s.Required, s.Minimum, s.Maximum = s.PropertyOrder, nil, nil
	})
}

// compiled maps the text of a schema to its *jsonschema.Schema.
var compiled sync.Map

// compile returns nil for a schema that only the server can make sense of.
func compile(schema string) *jsonschema.Schema {
	if known, ok := compiled.Load(schema); ok {
		return known.(*jsonschema.Schema)
	}
	var s *jsonschema.Schema
	if doc, err := jsonschema.UnmarshalJSON(strings.NewReader(schema)); err == nil {
		s, _ = schemas.Compile(doc, false)
	}
	compiled.Store(schema, s)
	return s
}

// checkJSON returns an error unless text is JSON that meets the schema. Its words
// go back to a model, and so into recordings: they are the same in every run.
func checkJSON(text, schema string) error {
	if !json.Valid([]byte(text)) { // which also limits the depth
		return errors.New("not JSON")
	}
	s := compile(schema)
	value, err := jsonschema.UnmarshalJSON(strings.NewReader(text))
	if s == nil || err != nil {
		return err
	}
	if err := s.Validate(value); err != nil {
		faults := schemas.Faults(err)
		slices.Sort(faults)
		return errors.New(excerpt(strings.Join(faults, "; ")))
	}
	return nil
}
