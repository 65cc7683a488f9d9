package scenario

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// The limits on a blueprint. Each holds with its aliases expanded.
const (
	maxBytes  = 1 << 20
	maxValues = 20_000
	maxDepth  = 64
)

// A document is a YAML file of one mapping, within the limits. It is read with
// version 3 of the library, and datasets with version 4, because a factory's
// configuration may have an UnmarshalYAML method that takes the Node of version 3.
type document struct {
	path, source string
	root         *yaml.Node

	values, bytes int // counted by measure
}

func readDocument(path string) (*document, error) {
	d := &document{path: path}
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, d.fault(nil, "not a regular file")
	case info.Size() > maxBytes:
		return nil, d.fault(nil, "the file is over the limit of %d MiB: keep data in a file of its own", maxBytes>>20)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}

	d.source = string(data)
	for decoder := yaml.NewDecoder(bytes.NewReader(data)); ; {
		var next yaml.Node
		if err := decoder.Decode(&next); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, d.translate(err)
		}
		switch root := next.Content[0]; {
		case isNull(root):
		case d.root != nil:
			return nil, d.fault(root, "a second YAML document: give each blueprint a file of its own")
		default:
			d.root = root
		}
	}
	if d.root == nil || d.root.Kind != yaml.MappingNode {
		return nil, d.fault(d.root, `want keys and values, such as "factory_id: retrieval"`)
	}
	return d, d.measure(d.root, 1)
}

// measure enforces the limits before anything is built. An alias that contains
// itself meets the limit on depth.
func (d *document) measure(n *yaml.Node, depth int) error {
	target := resolve(n)
	d.values++
	d.bytes += len(target.Value)
	switch {
	case depth > maxDepth:
		return d.fault(n, "nested more than %d levels deep", maxDepth)
	case d.values > maxValues || d.bytes > maxBytes:
		return d.fault(n, "over the limit of %d keys and values or %d MiB, with aliases expanded",
			maxValues, maxBytes>>20)
	}
	lines := map[string]int{}
	for i, child := range target.Content {
		if target.Kind == yaml.MappingNode && i%2 == 0 {
			key := resolve(child)
			if key.Kind != yaml.ScalarNode {
				return d.fault(child, "a key has to be plain text: put quotes round text that starts with { or [")
			}
			if first, again := lines[key.Value]; again {
				return d.fault(child, "the key %q was already given in line %d", key.Value, first)
			}
			lines[key.Value] = child.Line
		}
		if err := d.measure(child, depth+1); err != nil {
			return err
		}
	}
	return nil
}

// value returns what a top-level key holds, or nil.
func (d *document) value(key string) *yaml.Node {
	for pair := range slices.Chunk(entries(d.root), 2) {
		if pair[0].Value == key {
			return resolve(pair[1])
		}
	}
	return nil
}

// fault returns an error at the line of n, which may be nil.
func (d *document) fault(n *yaml.Node, format string, args ...any) error {
	if n == nil {
		return fmt.Errorf("%s: %w", d.path, fmt.Errorf(format, args...))
	}
	return fmt.Errorf("%s:%d: %w", d.path, n.Line, fmt.Errorf(format, args...))
}

var libraryError = regexp.MustCompile(`^(?:yaml: )?(?:unmarshal errors:\s+)?(?:line (\d+): )?`)

// slips are the common causes of a syntax error that the library does not name.
var slips = []struct {
	pattern *regexp.Regexp
	advice  string
}{
	{regexp.MustCompile(`(?m)^ *\t`), "is indented with a tab: use spaces"},
	{regexp.MustCompile("(?m)^```"), "is a Markdown fence: remove it"},
	{regexp.MustCompile(`(?m)(^ *-?|:)\x{a0}`), "has a no-break space: use a plain one"},
}

// translate gives an error of the YAML library the form file:line: cause.
func (d *document) translate(err error) error {
	m := libraryError.FindStringSubmatch(err.Error())
	cause := err.Error()[len(m[0]):]
	for _, slip := range slips {
		if at := slip.pattern.FindStringIndex(d.source); at != nil && d.root == nil {
			cause += fmt.Sprintf(" (line %d %s)", 1+strings.Count(d.source[:at[0]], "\n"), slip.advice)
		}
	}
	if m[1] == "" {
		return d.fault(nil, "%s", cause)
	}
	return fmt.Errorf("%s:%s: %s", d.path, m[1], cause)
}

func resolve(n *yaml.Node) *yaml.Node {
	if n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}

func isNull(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode && n.ShortTag() == "!!null" }
