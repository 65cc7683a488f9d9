package datafile

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
)

var shapes = map[kind]string{plain: "a bare value", list: "a list", object: "an object"}

// readRow hands on the columns of a row, given its members. A list has numbered
// columns, and a bare value is an input.
func (f *File) readRow(m *mapper, v Value, members []member, row rowFunc) error {
	shape := v.kind
	if v.scalar() {
		shape, members = plain, []member{{"input", v}}
	} else if v.kind == list && m.isLog(v) {
		shape, members = object, []member{{"messages", v}}
	} else if v.kind == list {
		for i := range members {
			members[i].key = strconv.Itoa(i + 1)
		}
	}
	// Among objects, a bare value is a remark or a slip, and no question.
	if f.shape = cmp.Or(f.shape, shape); shape != f.shape && !v.Missing() {
		return f.Errorf(f.lineOf(v), "this is %s, and the first case is %s: write them alike, or remove one",
			shapes[shape], shapes[f.shape])
	}
	return row(f.lineOf(v), members)
}

// readDocument reads a JSON or YAML value that holds cases, or that is one.
func (f *File) readDocument(m *mapper, doc Value, oneLine bool, row rowFunc) error {
	cases, err := m.listIn(doc, oneLine)
	if err != nil {
		return f.Errorf(f.lineOf(doc), "%v", err)
	}
	for item := range cases.each {
		var columns []member
		err := item.scan(func(m member) bool {
			columns = append(columns, m)
			return len(columns) <= maxColumns
		})
		if err != nil {
			return f.Errorf(f.lineOf(item.Value), "%v", err)
		}
		if err := f.readRow(m, item.Value, columns, row); err != nil {
			return err
		}
	}
	return nil
}

// listIn finds the list of cases in the only document of a file. If the document
// is itself a case, as one line of JSON Lines would be, that is a list of one.
func (m *mapper) listIn(doc Value, oneLine bool) (cases Value, err error) {
	itself := Value{kind: list, parts: []member{{Value: doc}}}
	switch {
	case m.Within != "":
		return m.listsAt(doc)
	case m.isLog(doc), doc.kind == list && oneLine && m.positional() && doc.first().scalar():
		return itself, nil
	case doc.kind == list:
		return doc, nil
	case doc.kind != object:
		return cases, errors.New("want a list of cases, or an object that holds one")
	}
	members := doc.members()
	if len(members) > maxColumns {
		return cases, errTooWide
	}
	isCase := m.hasInput(keysOf(members))
	if isCase && (oneLine || allScalar(members)) {
		return itself, nil
	}
	lists := slices.DeleteFunc(slices.Clone(members), func(m member) bool { return m.kind != list })
	fitting := slices.DeleteFunc(slices.Clone(lists), func(l member) bool {
		first := l.first()
		return first.kind != object || !m.hasInput(keysOf(first.members()))
	})
	deeper := slices.IndexFunc(members, func(m member) bool { return m.kind == object && !allScalar(m.members()) })
	switch {
	case isCase && (len(fitting) == 0 || m.hasExpected(keysOf(members))):
		return cases, errors.New(
			"want a list with one object a case: put [ ] round a single case, and export a table by rows")
	case len(fitting) > 0:
		lists = fitting
	case oneLine:
		return itself, nil
	case len(lists) == 1 && deeper >= 0 && lists[0].first().scalar():
		return cases, fmt.Errorf(
			"the cases could be the list %s or lie inside %s: give their path to labtest.Within",
			quote(lists[0].key), quote(members[deeper].key))
	}
	switch len(lists) {
	case 0:
		return cases, fmt.Errorf(
			"found no list of cases among %s: if it lies deeper, give its path to labtest.Within",
			quoteAll(keysOf(members)))
	case 1:
		return lists[0].Value, nil
	}
	return cases, fmt.Errorf("several lists could be the cases, %s: choose one with labtest.Within",
		quoteAll(keysOf(lists)))
}

// listsAt returns the list that Within names, or all those lists as one.
func (m *mapper) listsAt(doc Value) (Value, error) {
	lists := []Value{doc.Member(m.Within)}
	if lists[0].kind == absent {
		lists = doc.reach(steps(m.Within), false)
	}
	var cases []member
	for _, l := range lists {
		if l.kind != list {
			return Value{}, fmt.Errorf("there is no list at %s", quote(m.Within))
		}
		cases = slices.AppendSeq(cases, l.each)
	}
	return Value{kind: list, parts: cases}, nil
}

// first returns the first item of a list, without reading the others.
func (v Value) first() Value {
	for item := range v.each {
		return item.Value
	}
	return Value{}
}
