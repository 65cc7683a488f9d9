// Package schemas holds JSON to a JSON Schema, for scorers and for model clients.
package schemas

import (
	"errors"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
)

// Compile compiles a decoded schema, of draft 2020-12 unless it names another.
// Nothing is fetched. If formats is set, "format" is enforced.
func Compile(doc any, formats bool) (*jsonschema.Schema, error) {
	const location = "labtest:///schema.json"
	compiler := jsonschema.NewCompiler()
	compiler.DefaultDraft(jsonschema.Draft2020)
	compiler.UseLoader(noLoader{})
	if formats {
		compiler.AssertFormat()
	}
	if err := compiler.AddResource(location, doc); err != nil {
		return nil, err
	}
	return compiler.Compile(location)
}

type noLoader struct{}

func (noLoader) Load(string) (any, error) {
	return nil, errors.New("nothing is fetched: move what it refers to under $defs")
}

// Faults words the root causes of an error from Validate, in an order that is the
// same in every run. The library visits an object's members in none.
func Faults(err error) (faults []string) {
	invalid, ok := errors.AsType[*jsonschema.ValidationError](err)
	if !ok {
		return []string{err.Error()}
	}
	if extra, ok := invalid.ErrorKind.(*kind.AdditionalProperties); ok {
		slices.Sort(extra.Properties)
	}
	if len(invalid.Causes) == 0 {
		return []string{strings.TrimPrefix(err.Error(), "at '': ")}
	}
	for _, cause := range invalid.Causes {
		faults = append(faults, Faults(cause)...)
	}
	slices.Sort(faults)
	return faults
}
