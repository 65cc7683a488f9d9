package scenario

import (
	"cmp"
	"encoding"
	"fmt"
	"maps"
	"math"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"
)

// decode fills the value that into points to from n, which may be nil. The path
// of keys that leads to n is for messages.
func (d *document) decode(n *yaml.Node, path string, into any) error {
	if reflect.ValueOf(into).Kind() != reflect.Pointer {
		return d.fault(n, "cannot decode %s into a %T: pass a pointer", path, into)
	}
	if n == nil {
		return nil
	}
	if err := d.conform(n, path, reflect.TypeOf(into)); err != nil {
		return err
	}
	if err := n.Decode(into); err != nil {
		return d.translate(err)
	}
	return nil
}

// conform checks n against a type. Left to itself, the YAML library ignores unknown
// keys, drops the empty items of a list, and reads 2.5 into an int as 2.
func (d *document) conform(n *yaml.Node, path string, t reflect.Type) error {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	value := resolve(n)
	if isNull(value) || t.Kind() == reflect.Interface || t == reflect.TypeFor[yaml.Node]() {
		return nil
	}
	if decodesItself(t) {
		if err := value.Decode(reflect.New(t).Interface()); err != nil {
			return d.fault(n, "%s: %w", path, err)
		}
		return nil
	}

	switch kind := t.Kind(); {
	case value.Kind == yaml.MappingNode && (kind == reflect.Struct || kind == reflect.Map):
		return d.conformKeys(value, path, t)
	case value.Kind == yaml.SequenceNode && (kind == reflect.Slice || kind == reflect.Array):
		for i, item := range value.Content {
			at := fmt.Sprintf("%s[%d]", path, i)
			if k := t.Elem().Kind(); isNull(resolve(item)) && k != reflect.Interface && k != reflect.Pointer {
				return d.fault(item, "%s is empty: want %s", at, wanted(t.Elem()))
			}
			if err := d.conform(item, at, t.Elem()); err != nil {
				return err
			}
		}
		return nil
	case value.Kind == yaml.ScalarNode && fits(value, t):
		if kind != reflect.String && zeroPadded.MatchString(value.Value) {
			return d.fault(n, "%s: YAML reads %s as octal: drop the leading zero, or start with 0o", path, value.Value)
		}
		return nil
	}
	if value.Kind == yaml.ScalarNode && fits(&yaml.Node{Kind: yaml.ScalarNode, Value: value.Value}, t) &&
		value.Value != "" {
		return d.fault(n, "%s: want %s, found the text %q: remove the quotes", path, wanted(t), value.Value)
	}
	found := map[yaml.Kind]string{yaml.MappingNode: "keys and values", yaml.SequenceNode: "a list"}[value.Kind]
	return d.fault(n, "%s: want %s, found %s", path, wanted(t), cmp.Or(found, fmt.Sprintf("%.60q", value.Value)))
}

var zeroPadded = regexp.MustCompile(`^[+-]?0+[1-7][0-7]+$`)

func (d *document) conformKeys(n *yaml.Node, path string, t reflect.Type) error {
	fields := map[string]reflect.Type{}
	rest := collectKeys(t, fields)
	for pair := range slices.Chunk(entries(n), 2) {
		key, value := pair[0], pair[1]
		at := strings.TrimPrefix(path+"."+key.Value, ".")
		field := cmp.Or(fields[key.Value], rest)
		if field == nil {
			known := cmp.Or(list(slices.Sorted(maps.Keys(fields))), "none")
			return d.fault(key, "unknown key %q (known keys: %s)", at, known)
		}
		if err := d.conform(value, at, field); err != nil {
			return err
		}
	}
	return nil
}

// collectKeys adds the YAML keys of a struct to fields. It returns the type that
// takes any other key, if t is a map or inlines one.
func collectKeys(t reflect.Type, fields map[string]reflect.Type) (rest reflect.Type) {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	switch {
	case decodesItself(t):
		return reflect.TypeFor[any]()
	case t.Kind() == reflect.Map:
		return t.Elem()
	}
	for field := range t.Fields() {
		tag := field.Tag.Get("yaml")
		name, flags, _ := strings.Cut(tag, ",")
		switch {
		case tag == "-" || !field.IsExported() && !field.Anonymous:
		case strings.Contains(flags, "inline"):
			rest = cmp.Or(collectKeys(field.Type, fields), rest)
		default:
			fields[cmp.Or(name, strings.ToLower(field.Name))] = field.Type
		}
	}
	return rest
}

// entries returns the keys and values of a mapping in turn, and then those that it
// merges in with "<<".
func entries(n *yaml.Node) (own []*yaml.Node) {
	var merged []*yaml.Node
	for pair := range slices.Chunk(n.Content, 2) {
		switch value := resolve(pair[1]); {
		case pair[0].Value != "<<" || pair[0].ShortTag() != "!!merge":
			own = append(own, resolve(pair[0]), pair[1])
		case value.Kind == yaml.SequenceNode:
			merged = value.Content
		default:
			merged = []*yaml.Node{value}
		}
	}
	for _, source := range merged {
		if source = resolve(source); source.Kind == yaml.MappingNode { // the library refuses any other
			own = append(own, entries(source)...)
		}
	}
	return own
}

func decodesItself(t reflect.Type) bool {
	_, yamlMethod := reflect.PointerTo(t).MethodByName("UnmarshalYAML") // of either signature
	return yamlMethod || reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.TextUnmarshaler]())
}

func fits(scalar *yaml.Node, t reflect.Type) bool {
	v := reflect.New(t)
	if scalar.Decode(v.Interface()) != nil {
		return false
	}
	var x float64
	whole := v.Elem().CanInt() || v.Elem().CanUint()
	return !whole || scalar.Decode(&x) != nil ||
		x == math.Trunc(x) && !math.IsInf(x, 0) && (x >= 0 || v.Elem().CanInt())
}

func wanted(t reflect.Type) string {
	switch v := reflect.Zero(t); {
	case t == reflect.TypeFor[time.Duration]():
		return "a duration, such as 30s"
	case v.CanInt() || v.CanUint():
		return "a whole number (" + t.Kind().String() + ")"
	case v.CanFloat():
		return "a number"
	}
	switch t.Kind() {
	case reflect.Bool:
		return "true or false"
	case reflect.String:
		return "text"
	case reflect.Slice, reflect.Array:
		return "a list"
	case reflect.Struct, reflect.Map:
		return "keys and values"
	}
	return t.String()
}
