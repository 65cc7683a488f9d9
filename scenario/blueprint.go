package scenario

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
)

// Registry holds the factories that blueprints may name, by factory_id.
type Registry map[string]Factory

// A Factory builds a scenario for a blueprint. It calls decode with a pointer to
// get the blueprint's init_config. [FactoryOf] covers the usual case; write a
// Factory to fill in defaults before decoding.
type Factory func(decode func(config any) error) (Scenario, error)

// FactoryOf returns a Factory that decodes init_config into a C, by its yaml tags,
// and hands it to build. A key that C lacks is an error.
func FactoryOf[C any](build func(config C) (Scenario, error)) Factory {
	return func(decode func(any) error) (Scenario, error) {
		var config C
		if err := decode(&config); err != nil {
			return nil, err
		}
		return build(config)
	}
}

// A Blueprint is an experiment defined in a file, {name}.exp.yaml, and ready to
// run: [Registry.Load] returns it as a [Scenario].
type Blueprint struct {
	Name        string            `yaml:"name"` // by default that of the file
	Description string            `yaml:"description"`
	FactoryID   string            `yaml:"factory_id"`
	FactoryInit bool              `yaml:"factory_init"` // always true
	InitConfig  any               `yaml:"init_config"`  // in maps and slices
	Tags        map[string]string `yaml:"tags"`
	Gates       []string          `yaml:"gates"`

	file, source string
	scenario     Scenario
}

// RunScenario runs the scenario that the factory built, then applies the gates.
// They decide if the scenario set no verdict; otherwise they can only make its
// verdict worse.
func (b *Blueprint) RunScenario(ctx context.Context, folders Folders) (RunResult, error) {
	if b.scenario == nil {
		return RunResult{}, errors.New("the blueprint has no scenario: get it from Registry.Load")
	}
	result, err := b.scenario.RunScenario(ctx, folders)
	if err != nil {
		return result, err
	}
	judged := resume(result)
	for _, rule := range b.Gates {
		judged.Gate(rule)
	}
	return judged.Finalize(), nil
}

// label gives a result the blueprint's tags, and its description for want of a summary.
func (b *Blueprint) label(result *Builder) {
	for key, value := range b.Tags {
		result.Tag(key, value)
	}
	if result.Finalize().Summary == "" {
		result.Summarize(b.Description)
	}
}

// RunExperiment runs the blueprint dir/{name}.exp.yaml outside a test, with its
// files in a new folder inside results. See [Run] for the outcome and the error.
func RunExperiment(ctx context.Context, registry Registry, dir, name, results string) (Outcome, error) {
	blueprint, err := registry.Load(dir, name)
	if err != nil {
		return refused(err)
	}
	return Run(ctx, blueprint, results)
}

// Load reads the blueprint dir/{name}.exp.yaml and has its factory build the
// scenario. An error gives the file, and the line where there is one.
func (r Registry) Load(dir, name string) (_ *Blueprint, err error) {
	path, err := findBlueprint(dir, name)
	if err != nil {
		return nil, err
	}
	doc, err := readDocument(path)
	if err != nil {
		return nil, err
	}
	b := &Blueprint{Name: name, FactoryInit: true, file: path, source: doc.source}
	if err := doc.decode(doc.root, "", b); err != nil {
		return nil, err
	}
	if !b.FactoryInit {
		return nil, doc.fault(doc.value("factory_init"), "factory_init is false, but a factory builds every "+
			"scenario: set it to true or leave it out")
	}
	for i, rule := range b.Gates {
		if _, err := ParseRule(rule); err != nil {
			return nil, doc.fault(doc.value("gates").Content[i], "%w", err)
		}
	}
	id := doc.value("factory_id")
	switch {
	case b.FactoryID == "":
		return nil, doc.fault(id, "factory_id is missing: %s", r.known())
	case r[b.FactoryID] == nil:
		return nil, doc.fault(id, "unknown factory_id %q: %s", b.FactoryID, r.known())
	}

	defer func() {
		if p := recover(); p != nil {
			err = doc.fault(id, "factory %q panicked: %v", b.FactoryID, p)
		}
	}()
	var misfit error
	b.scenario, err = r[b.FactoryID](func(config any) error {
		misfit = doc.decode(doc.value("init_config"), "init_config", config)
		return misfit
	})
	switch {
	case misfit != nil:
		return nil, misfit
	case err != nil:
		return nil, doc.fault(id, "factory %q: %w", b.FactoryID, err)
	case isNil(b.scenario):
		return nil, doc.fault(id, "factory %q returned a nil scenario", b.FactoryID)
	}
	return b, nil
}

func (r Registry) known() string {
	if len(r) == 0 {
		return "the registry is empty"
	}
	return fmt.Sprintf("the registry has %s", list(slices.Sorted(maps.Keys(r))))
}
