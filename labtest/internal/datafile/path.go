package datafile

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// every is the step of a path that stands for each item of a list.
const every = "*"

var indexes = strings.NewReplacer("[", ".", "]", "")

// steps splits a path such as choices[0].text.
func steps(path string) []string {
	return strings.Split(indexes.Replace(strings.TrimPrefix(path, "[")), ".")
}

// reach returns the values at a path below v: one, or one for each item that a
// [*] stands for. Those that are not there are absent. With open set, the path
// may lead into text that spells JSON.
func (v Value) reach(path []string, open bool) []Value {
	if len(path) == 0 {
		return []Value{v}
	}
	if open {
		v = v.opened()
	}
	if path[0] != every || v.scalar() {
		return v.Member(path[0]).reach(path[1:], open)
	}
	var values []Value
	for item := range v.each {
		values = append(values, item.reach(path[1:], open)...)
	}
	return values
}

// follow returns what lies at a path below v, which is a list if it has a [*].
func (v Value) follow(path []string) Value {
	values := v.reach(path, true)
	if !slices.Contains(path, every) {
		return values[0]
	}
	var items []member
	for _, value := range values {
		if value.kind != absent {
			items = append(items, member{Value: value})
		}
	}
	if len(items) == 0 && len(values) > 0 {
		return Value{}
	}
	return Value{kind: list, parts: items}
}

// Member returns an entry of an object, or an item of a list, counted from 0 or
// back from -1. It is missing if there is none.
func (v Value) Member(name string) Value {
	members := v.members()
	i, err := strconv.Atoi(name)
	if v.kind != list || err != nil {
		i = indexOf(keysOf(members), name)
	} else if i < 0 {
		i += len(members)
	}
	if i < 0 || i >= len(members) {
		return Value{}
	}
	return members[i].Value
}

// Lookup finds a key or a path in a case's metadata, as a field is found in a
// row. It returns nil if there is none.
func Lookup(metadata map[string]any, path string) any {
	if v, ok := metadata[path]; ok {
		return v
	}
	keys := slices.Sorted(maps.Keys(metadata))
	s := locate(keys, path)
	if !s.found() || position(path) > 0 {
		return nil
	}
	v := metadata[keys[s.columns[0]]]
	if s.path == nil {
		return v
	}
	text, err := json.Marshal(v)
	if err != nil {
		return nil
	}
	root, _ := scanJSON(string(text), 0, nil)
	return root.follow(s.path).untyped(asWritten)
}
