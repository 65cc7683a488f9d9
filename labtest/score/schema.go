package score

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/golabtest/go-labtest/internal/text/safetext"
	"github.com/golabtest/go-labtest/labtest/internal/schemas"
)

// JSONSchema scores 1 if the output meets a JSON Schema, given as JSON text. The
// draft is 2020-12 unless $schema names another, and "format" is enforced.
// Nothing is fetched, from the network or from disk, so a $ref must point inside
// the schema. The output is read as by [JSONEqual]; none need be expected.
func JSONSchema(schema string) Scorer {
	doc, err := parseJSON(schema)
	if err != nil {
		return misused("score.JSONSchema: the schema is not JSON (%w): pass its text, not its path", err)
	}
	compiled, err := compileSchema(doc)
	if err != nil {
		return misused("score.JSONSchema: %w", err)
	}
	check := func(context.Context, sample) error { return nil } // any output either meets a schema or does not
	return &scorer{name: "JSONSchema", check: check, score: func(_ context.Context, s sample) (Score, error) {
		actual, err := toJSON(s.Actual)
		if errors.Is(err, errUnfit) {
			return Score{}, fmt.Errorf("score.JSONSchema, the output: %w", err)
		} else if err != nil {
			return notJSON(err), nil
		}
		if err := compiled.Validate(actual); err != nil {
			return miss("the output breaks the schema: %s", schemaFaults(err)), nil
		}
		return hit, nil
	}}
}

func compileSchema(doc any) (*jsonschema.Schema, error) {
	compiled, err := schemas.Compile(doc, true)
	if err != nil {
		return nil, fmt.Errorf("correct the schema: %w", err)
	}
	object, _ := doc.(map[string]any)
	words := slices.Sorted(maps.Keys(object))
	if len(words) > 0 && !slices.ContainsFunc(words, func(w string) bool { return slices.Contains(constraints, w) }) {
		return nil, fmt.Errorf("every output meets this schema, which has only %s: "+
			`pass the object that has "type" and "properties"`, listOf(words))
	}
	return compiled, nil
}

// constraints are the keywords that can reject a value. A schema ignores words
// that it doesn't know, so a provider's wrapper round one would accept anything.
var constraints = strings.Fields(`type enum const format $ref $dynamicRef $recursiveRef allOf anyOf oneOf not if
	properties patternProperties additionalProperties unevaluatedProperties propertyNames required
	minProperties maxProperties dependencies dependentRequired dependentSchemas
	items prefixItems unevaluatedItems contains minItems maxItems uniqueItems
	pattern minLength maxLength minimum maximum exclusiveMinimum exclusiveMaximum multipleOf`)

// schemaFaults words an error from Validate.
func schemaFaults(err error) string {
	var faults findings
	for _, fault := range schemas.Faults(err) {
		faults.add(func() string { return safetext.Line(safetext.Clip(fault, 200)) })
	}
	return faults.String()
}
