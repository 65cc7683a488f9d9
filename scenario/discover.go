package scenario

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
)

// Blueprints returns the sorted names of the blueprints in dir: the files called
// {name}.exp.yaml or {name}.exp.yml. A folder with none is an error, and so is a
// YAML file that has a factory_id but lacks the ".exp", since it would never run.
func Blueprints(dir string) ([]string, error) {
	paths, others, err := scan(dir)
	if err != nil {
		return nil, err
	}
	for _, path := range others {
		if doc, err := readDocument(path); err == nil && doc.value("factory_id") != nil {
			return nil, fmt.Errorf("%s looks like a blueprint, but its name does not end in .exp.yaml: rename it, "+
				"or move it out of the folder", path)
		}
	}
	if len(paths) == 0 {
		return nil, fmt.Errorf("no blueprints in %s: add a file called {name}.exp.yaml", dir)
	}
	return slices.Sorted(maps.Keys(paths)), nil
}

func findBlueprint(dir, name string) (string, error) {
	paths, _, err := scan(dir)
	if err != nil || paths[name] != "" {
		return paths[name], err
	}
	names, err := Blueprints(dir)
	if err != nil {
		return "", err
	}
	return "", fmt.Errorf("no blueprint %q in %s: it has %s", name, dir, list(names))
}

// Names that start with a dot are the side files of editors and of macOS.
var yamlFile = regexp.MustCompile(`(?i)^([^.].*?)(\.exp)?\.ya?ml$`)

// scan returns the paths of the blueprints by name, and those of other YAML files.
func scan(dir string) (paths map[string]string, others []string, err error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, nil, fmt.Errorf("cannot read the folder of blueprints: %w", err)
	}
	paths = map[string]string{}
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		switch m := yamlFile.FindStringSubmatch(entry.Name()); {
		case m == nil:
		case m[2] == "":
			others = append(others, path)
		case paths[m[1]] != "":
			return nil, nil, fmt.Errorf("%s and %s are both the blueprint %q: rename or remove one",
				paths[m[1]], path, m[1])
		default:
			paths[m[1]] = path
		}
	}
	return paths, others, nil
}
