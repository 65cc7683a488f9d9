package datafile

import (
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

const (
	maxAliasBytes = 128 << 20 // that the aliases of one file may stand for
	nodeBytes     = 64        // what a value costs beside its text
)

var (
	jsonNumber  = regexp.MustCompile(`^-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][-+]?[0-9]+)?$`)
	pastedSpace = regexp.MustCompile(`(?m)^[ -]*(\w+:)?\x{a0}`)
	version12   = regexp.MustCompile(`(?m)^%YAML 1\.2\b`)
	scalarTag   = regexp.MustCompile(`^!!(str|int|float|bool|null|binary|timestamp|merge|python/.*)$`)
)

func (f *File) readYAML(m *mapper, row rowFunc) error {
	values := 0 // an estimate, since counting would take the parser
	for _, mark := range []string{"\n", ",", "[", "{", "- ", "? "} {
		values += strings.Count(f.Text, mark)
	}
	if values > maxValues {
		return f.Errorf(0, "more than the limit of %d lines, items and commas in YAML: "+
			"split the file, or use JSON Lines", maxValues)
	}
	// The parser takes only 1.1, which differs in how it types scalars. Here they stay as written.
	f.Text = version12.ReplaceAllString(f.Text, "%YAML 1.1")
	var docs []Value
	r := yamlReader{file: f, anchors: map[*yaml.Node]sizedValue{}, used: map[*yaml.Node]bool{}}
	for d := yaml.NewDecoder(strings.NewReader(f.Text)); ; {
		var node yaml.Node
		if err := d.Decode(&node); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return f.yamlError(err)
		}
		doc, err := r.value(node.Content[0], 0)
		if err != nil {
			return err
		} else if doc.kind != null {
			docs = append(docs, doc.Value)
		}
	}
	for _, n := range r.named {
		if !r.used[n] {
			return f.Errorf(n.Line, "YAML drops %s as an anchor, which no alias uses: "+
				"put the text in quotes, or remove the anchor", quote("&"+n.Anchor))
		}
	}
	for _, doc := range docs {
		if err := f.readDocument(m, doc, len(docs) > 1, row); err != nil {
			return err
		}
	}
	return nil
}

func (f *File) yamlError(err error) error {
	fault, ok := errors.AsType[*yaml.LoadError](err)
	if !ok {
		return f.Errorf(0, "invalid YAML: %v", err)
	}
	line, cause := fault.Mark.Line, fault.Message
	if strings.Contains(cause, "max depth") {
		return f.Errorf(line, "%v", errTooDeep)
	}
	if strings.HasPrefix(f.Text, "```") {
		return f.Errorf(1, "invalid YAML: remove the Markdown fence")
	}
	if at := pastedSpace.FindStringIndex(f.Text); at != nil {
		return f.Errorf(f.lineAt(at[0]), "invalid YAML: replace the no-break space with a plain one (%s)", cause)
	}
	fix := `indent with spaces, and quote text that holds ": " or starts with a symbol`
	switch {
	case strings.Contains(cause, "escape"), strings.Contains(cause, "hexadecimal"):
		fix = "in double quotes a backslash starts an escape: double it, or use single quotes"
	case strings.Contains(cause, "expected ','"):
		fix = "close each [ and {, and between them quote text that holds a comma, a colon or a bracket"
	case strings.Contains(cause, "incompatible"):
		fix = "remove the %YAML line"
	case fault.ContextMsg == "while scanning a quoted scalar", fault.ContextMsg == "while scanning a simple key":
		line = fault.ContextMark.Line // an open quote or a missing colon is noticed only further down
	}
	return f.Errorf(line, "invalid YAML: %s (%s)", cause, fix)
}

// A yamlReader makes Values of nodes, and refuses what would be unsafe or
// ambiguous to read. It visits each node once, however many aliases name it.
type yamlReader struct {
	file    *File
	anchors map[*yaml.Node]sizedValue
	aliased int                 // bytes
	named   []*yaml.Node        // scalars with an anchor, which may be text such as "&mut self"
	used    map[*yaml.Node]bool // by an alias
}

// A sizedValue is a Value with the size that it has once its aliases are expanded.
type sizedValue struct {
	Value
	bytes, depth int
}

func (r *yamlReader) value(n *yaml.Node, depth int) (v sizedValue, err error) {
	v = sizedValue{Value: Value{kind: yamlKind(n), text: n.Value}, bytes: nodeBytes + len(n.Value)}
	if n.Kind == yaml.AliasNode {
		r.used[n.Alias] = true
		if v = r.anchors[n.Alias]; v.kind == absent {
			return v, r.file.Errorf(n.Line, "the alias %s is inside the value that it names", quote(n.Value))
		}
		if r.aliased += v.bytes; r.aliased > maxAliasBytes {
			return v, r.file.Errorf(n.Line, "aliases expand to more than the limit of %d MiB", maxAliasBytes>>20)
		}
	}
	v.at = n.Line
	if err := r.dropped(n); err != nil {
		return v, err
	}
	const aboveColumns = 3 // an object, its list of cases, and a case
	if depth+v.depth > maxDepth+aboveColumns {
		return v, r.file.Errorf(n.Line, "%v", errTooDeep)
	}
	for _, child := range n.Content {
		inner, err := r.value(child, depth+1)
		if err != nil {
			return v, err
		}
		v.parts = append(v.parts, member{Value: inner.Value})
		v.bytes, v.depth = v.bytes+inner.bytes, max(v.depth, inner.depth+1)
	}
	if n.Kind == yaml.MappingNode {
		v.parts, err = r.entries(n, v.parts)
	}
	if n.Anchor != "" {
		if r.anchors[n] = v; v.scalar() {
			r.named = append(r.named, n)
		}
	}
	return v, err
}

func yamlKind(n *yaml.Node) kind {
	switch tag := n.ShortTag(); {
	case n.Kind == yaml.SequenceNode:
		return list
	case n.Kind == yaml.MappingNode:
		return object
	case tag == "!!null":
		return null
	case tag == "!!bool" && (strings.EqualFold(n.Value, "true") || strings.EqualFold(n.Value, "false")):
		return boolean
	case (tag == "!!int" || tag == "!!float") && jsonNumber.MatchString(n.Value):
		return number // 007 and 0x1F stay text
	}
	return plain
}

// dropped refuses text that the parser took for syntax and left out, as it does
// the end of "Where is order #1042?".
func (r *yamlReader) dropped(n *yaml.Node) error {
	scalar := n.Kind == yaml.ScalarNode
	unknown := n.Style&yaml.TaggedStyle != 0 &&
		(!strings.HasPrefix(n.Tag, "!!") || scalar && !scalarTag.MatchString(n.Tag))
	switch comment := n.LineComment; {
	case n.Tag == "!", unknown:
		return r.file.Errorf(n.Line, "YAML drops %s as a tag: put the text in quotes, or remove the tag", quote(n.Tag))
	case scalar && n.Style == 0 && len(comment) > 1 && '0' <= comment[1] && comment[1] <= '9':
		return r.file.Errorf(n.Line, "YAML drops %s as a comment: "+
			"put the text in quotes or, if it is a comment, a space after the #", quote(comment))
	}
	return nil
}

// entries pairs the keys and values that alternate in the content of a mapping.
// Those that it merges in with "<<" come last, unless their key is taken.
func (r *yamlReader) entries(n *yaml.Node, content []member) ([]member, error) {
	var entries, sources []member
	seen := map[string]bool{}
	for i := 0; i < len(content); i += 2 {
		key, value := content[i], content[i+1]
		switch {
		case !key.scalar():
			return nil, r.file.Errorf(key.at, "a key is a list or an object: quote text such as {{name}}")
		case seen[key.text]:
			return nil, r.file.Errorf(key.at, `the key %s appears twice: remove one, or start a new case with "- "`,
				quote(key.text))
		case n.Content[i].ShortTag() != "!!merge":
			entries = append(entries, member{key.text, value.Value})
		case value.kind == object:
			sources = append(sources, value)
		case value.kind == list && !slices.ContainsFunc(value.parts, func(m member) bool { return m.kind != object }):
			sources = append(sources, value.parts...)
		default:
			return nil, r.file.Errorf(key.at, "<< merges only objects")
		}
		seen[key.text] = true
	}
	for _, source := range sources {
		for _, m := range source.parts {
			if !seen[m.key] {
				entries, seen[m.key] = append(entries, m), true
			}
		}
	}
	return entries, nil
}
