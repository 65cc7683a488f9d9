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

// Faults words the root causes of an error from Validate, in the order of their
// places in the value. The library visits an object's members in no fixed order.
func Faults(err error) (faults []string) {
	invalid, ok := errors.AsType[*jsonschema.ValidationError](err)
	if !ok {
		return []string{err.Error()}
	}
	causes := rootCauses(nil, invalid)
	slices.SortStableFunc(causes, func(a, b *jsonschema.ValidationError) int {
		return slices.Compare(a.InstanceLocation, b.InstanceLocation)
	})
	for _, cause := range causes {
		if extra, ok := cause.ErrorKind.(*kind.AdditionalProperties); ok {
			slices.Sort(extra.Properties)
		}
		faults = append(faults, strings.TrimPrefix(cause.Error(), "at '': "))
	}
	return faults
}

func rootCauses(found []*jsonschema.ValidationError, e *jsonschema.ValidationError) []*jsonschema.ValidationError {
	if len(e.Causes) == 0 {
		return append(found, e)
	}
	for _, cause := range e.Causes {
		found = rootCauses(found, cause)
	}
	return found
}
