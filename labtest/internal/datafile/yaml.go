package datafile

import (
	"errors"
	"io"
	"regexp"
	"slices"
	"strconv"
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
	yamlMessage = regexp.MustCompile(`(?s)^yaml: (?:line (\d+): )?(.*)`)
)

func (f *File) readYAML(m *mapper, row rowFunc) error {
	values := lineEnds(f.text) // an estimate, since counting would take the parser
	for _, mark := range []string{",", "[", "{", "- ", "? "} {
		values += strings.Count(f.text, mark)
	}
	if values > maxValues {
		return f.errorf(0, "more than the limit of %d lines, items and commas in YAML: "+
			"split the file, or use JSON Lines",
			maxValues)
	}
	// The parser takes only 1.1, which differs in how it types scalars. Here they stay as written.
	f.text = version12.ReplaceAllString(withoutMarks(f.text), "%YAML 1.1")
	var docs []*yaml.Node
	check := yamlCheck{file: f, anchors: map[*yaml.Node]extent{}, used: map[*yaml.Node]bool{}}
	for d := yaml.NewDecoder(strings.NewReader(f.text)); ; {
		var doc yaml.Node
		if err := d.Decode(&doc); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return f.yamlError(err)
		}
		if _, err := check.walk(doc.Content[0], 0); err != nil {
			return err
		}
		if yamlValue(doc.Content[0]).kind != null {
			docs = append(docs, doc.Content[0])
		}
	}
	for _, n := range check.named {
		if !check.used[n] {
			return f.errorf(n.Line, "YAML drops %s as an anchor, which no alias uses: "+
				"put the text in quotes, or remove the anchor", quote("&"+n.Anchor))
		}
	}
	for _, doc := range docs {
		if err := f.readDocument(m, yamlValue(doc), len(docs) > 1, row); err != nil {
			return err
		}
	}
	return nil
}

func (f *File) yamlError(err error) error {
	parts := yamlMessage.FindStringSubmatch(err.Error())
	if parts == nil {
		return f.errorf(0, "invalid YAML: %w", err)
	}
	line, _ := strconv.Atoi(parts[1]) // left out for some faults
	if strings.Contains(parts[2], "max depth") {
		return f.errorf(line, "%w", errTooDeep)
	}
	if strings.HasPrefix(f.text, "```") {
		return f.errorf(1, "invalid YAML: remove the Markdown fence")
	}
	if at := pastedSpace.FindStringIndex(f.text); at != nil {
		return f.errorf(f.lineAt(at[0]), "invalid YAML: replace the no-break space with a plain one (%s)", parts[2])
	}
	fix := `indent with spaces, and quote text that holds ": " or starts with a symbol`
	switch cause := parts[2]; {
	case strings.Contains(cause, "escape"), strings.Contains(cause, "hexadecimal"):
		fix = "in double quotes a backslash starts an escape: double it, or use single quotes"
	case strings.Contains(cause, "expected ','"):
		fix = "close each [ and {, and between them quote text that holds a comma, a colon or a bracket"
	case strings.Contains(cause, "incompatible"):
		fix = "remove the %YAML line"
	}
	return f.errorf(line, "invalid YAML: %s (%s)", parts[2], fix)
}

func yamlValue(n *yaml.Node) Value {
	line := n.Line
	if n.Kind == yaml.AliasNode {
		n = n.Alias
	}
	v := Value{kind: plain, text: n.Value, at: line, node: n}
	switch tag := n.ShortTag(); {
	case n.Kind == yaml.SequenceNode:
		v.kind = list
	case n.Kind == yaml.MappingNode:
		v.kind = object
	case tag == "!!null":
		v.kind = null
	case tag == "!!bool" && (strings.EqualFold(n.Value, "true") || strings.EqualFold(n.Value, "false")):
		v.kind = boolean
	case (tag == "!!int" || tag == "!!float") && jsonNumber.MatchString(n.Value):
		v.kind = number // 007 and 0x1F stay text
	}
	return v
}

func yamlMembers(n *yaml.Node) []member {
	if n.Kind == yaml.SequenceNode {
		items := make([]member, len(n.Content))
		for i, item := range n.Content {
			items[i].Value = yamlValue(item)
		}
		return items
	}
	members := make([]member, 0, len(n.Content)/2)
	var merged []member
	for pair := range slices.Chunk(n.Content, 2) {
		if !isMerge(pair[0]) {
			members = append(members, member{yamlValue(pair[0]).text, yamlValue(pair[1])})
			continue
		}
		for _, source := range mergeSources(pair[1]) {
			merged = append(merged, source.members()...)
		}
	}
	if merged == nil {
		return members
	}
	seen := map[string]bool{}
	return slices.DeleteFunc(append(members, merged...), func(m member) bool {
		overridden := seen[m.key]
		seen[m.key] = true
		return overridden
	})
}

func isMerge(key *yaml.Node) bool { return key.ShortTag() == "!!merge" }

func mergeSources(n *yaml.Node) []member {
	if v := yamlValue(n); v.kind != list {
		return []member{{Value: v}}
	}
	return yamlValue(n).members()
}

// extent is the size that a value has once its aliases are expanded.
type extent struct{ bytes, depth int }

// A yamlCheck refuses a document that would be unsafe or ambiguous to read. It
// visits each node once, however many aliases name it.
type yamlCheck struct {
	file    *File
	anchors map[*yaml.Node]extent
	aliased int
	named   []*yaml.Node        // scalars with an anchor, which may be text such as "&mut self"
	used    map[*yaml.Node]bool // by an alias
}

func (c *yamlCheck) walk(n *yaml.Node, depth int) (extent, error) {
	size := extent{bytes: nodeBytes + len(n.Value)}
	if n.Kind == yaml.AliasNode {
		c.used[n.Alias] = true
		var complete bool
		if size, complete = c.anchors[n.Alias]; !complete {
			return size, c.file.errorf(n.Line, "the alias %s is inside the value that it names", quote(n.Value))
		}
		if c.aliased += size.bytes; c.aliased > maxAliasBytes {
			return size, c.file.errorf(n.Line, "aliases expand to more than the limit of %d MiB", maxAliasBytes>>20)
		}
	}
	if err := c.dropped(n); err != nil {
		return size, err
	}
	const aboveColumns = 3 // an object, its list of cases, and a case
	if depth+size.depth > maxDepth+aboveColumns {
		return size, c.file.errorf(n.Line, "%w", errTooDeep)
	}
	for _, child := range n.Content {
		inner, err := c.walk(child, depth+1)
		if err != nil {
			return size, err
		}
		size = extent{size.bytes + inner.bytes, max(size.depth, inner.depth+1)}
	}
	if n.Anchor != "" {
		c.anchors[n] = size
		if n.Kind == yaml.ScalarNode {
			c.named = append(c.named, n)
		}
	}
	if n.Kind == yaml.MappingNode {
		return size, c.keys(n)
	}
	return size, nil
}

// dropped refuses text that the parser took for syntax and left out, as it does
// the end of "Where is order #1042?".
func (c *yamlCheck) dropped(n *yaml.Node) error {
	scalar := n.Kind == yaml.ScalarNode
	unknown := n.Style&yaml.TaggedStyle != 0 &&
		(!strings.HasPrefix(n.Tag, "!!") || scalar && !scalarTag.MatchString(n.Tag))
	switch comment := n.LineComment; {
	case n.Tag == "!", unknown:
		return c.file.errorf(n.Line, "YAML drops %s as a tag: put the text in quotes, or remove the tag", quote(n.Tag))
	case scalar && n.Style == 0 && len(comment) > 1 && '0' <= comment[1] && comment[1] <= '9':
		return c.file.errorf(n.Line, "YAML drops %s as a comment: "+
			"put the text in quotes or, if it is a comment, a space after the #", quote(comment))
	}
	return nil
}

func (c *yamlCheck) keys(n *yaml.Node) error {
	seen := map[string]bool{}
	noObject := func(m member) bool { return m.kind != object }
	for pair := range slices.Chunk(n.Content, 2) {
		key, line := yamlValue(pair[0]), pair[0].Line
		switch {
		case !key.scalar():
			return c.file.errorf(line, "a key is a list or an object: quote text such as {{name}}")
		case seen[key.text]:
			return c.file.errorf(line, `the key %s appears twice: remove one, or start a new case with "- "`,
				quote(key.text))
		case isMerge(pair[0]) && slices.ContainsFunc(mergeSources(pair[1]), noObject):
			return c.file.errorf(line, "<< merges only objects")
		}
		seen[key.text] = true
	}
	return nil
}
