package datafile

import (
	"errors"
	"fmt"
	"slices"
)

// ErrNoInput is the fault of a row whose input is blank.
var ErrNoInput = errors.New("this case has no input: fill it in, or remove the row")

// Case is a row whose columns have been given their roles.
type Case struct {
	Line                      int
	Name                      string
	Input, Expected, Accepted Value
	Tags                      map[string]string
	Metadata                  map[string]any
	Saved                     Saved
}

// A plan holds the roles for rows that have the same columns.
type plan struct {
	keys                  []string
	input, expected, name source
	accepted              source
	saved                 savedPlan
	chosenTags            []source
	tags, metadata        int // columns, or -1
	others                []int
}

// width returns how many cells reach the input and the expected output.
func (p *plan) width() int {
	return 1 + slices.Max(slices.Concat(p.input.columns, p.expected.columns, p.saved.log.columns))
}

// A mapper turns the rows of one file into cases.
type mapper struct {
	Layout
	plans   []*plan // the latest first
	current Case
	met     map[string]bool // the chosen columns that some row has
}

func (m *mapper) planFor(row []member) (*plan, error) {
	for _, p := range m.plans {
		if slices.EqualFunc(p.keys, row, func(key string, m member) bool { return key == m.key }) {
			return p, nil
		}
	}
	p, err := m.newPlan(row)
	if err != nil {
		return nil, err
	}
	const kept = 16
	m.plans = slices.Insert(m.plans[:min(len(m.plans), kept)], 0, p)
	return p, nil
}

func (m *mapper) newPlan(row []member) (p *plan, err error) {
	keys := keysOf(row)
	seen := make(map[string]bool, len(keys))
	for _, key := range keys {
		if seen[key] {
			return nil, repeatedKey(key)
		}
		seen[key] = true
	}
	p = &plan{keys: keys, tags: indexOf(keys, "tags"), metadata: indexOf(keys, "metadata")}
	var taken []int
	for _, chosen := range []string{m.Input, m.Expected, m.Name, m.Output} {
		if chosen != "" && chosen != None {
			taken = append(taken, locate(keys, chosen).whole()...)
		}
	}
	if p.input, err = inputRole.find(keys, m.Input, inputRole.spread(row, m.InputType), taken); err != nil {
		return nil, err
	}
	if !p.input.found() && (m.Input != "" || !m.findLog(keys).found()) {
		return nil, m.noInput(keys)
	}
	p.expected, err = expectedRole.find(keys, m.Expected, expectedRole.spread(row, m.OutputType), taken)
	if err != nil {
		return nil, err
	}
	if m.Expected != None {
		p.accepted = locate(keys, "accepted_outputs")
	}
	for _, answer := range []source{p.expected, p.accepted} {
		if p.input.holds(answer) {
			return nil, fmt.Errorf("the input includes the expected output in %s, which the agent must not see: "+
				"choose them apart with labtest.Fields, or take the field out of the input's type",
				quote(keys[answer.columns[0]]))
		}
	}
	taken = slices.Concat(p.input.whole(), p.expected.whole(), p.accepted.whole())
	if m.Outputs {
		if p.saved, err = m.planSaved(keys, taken); err != nil {
			return nil, err
		}
		if out := p.saved.output; out.holds(p.expected) {
			return nil, fmt.Errorf("%s is both the output and the expected output, which would always agree: "+
				"choose them apart with labtest.Fields", quote(keys[out.columns[0]]))
		}
		taken = append(taken, p.saved.columns()...)
	}
	if p.name, err = nameRole.find(keys, m.Name, nil, taken); err != nil {
		return nil, err
	}
	taken = append(taken, p.name.whole()...)
	for i := range keys {
		if !slices.Contains(taken, i) {
			p.others = append(p.others, i)
		}
	}
	for _, tag := range m.Tags {
		s := locate(keys, tag)
		if !s.found() && p.metadata >= 0 {
			s = source{columns: []int{p.metadata}, path: steps(tag)}
		}
		p.chosenTags = append(p.chosenTags, s)
	}
	return p, nil
}

func (m *mapper) caseOf(row []member) (*Case, error) {
	p, err := m.planFor(row)
	if err != nil {
		return nil, err
	}
	c := &m.current
	c.Tags, c.Metadata = nil, nil
	c.Input = p.input.in(row)
	c.Expected = m.pick(m.Expected, &p.expected, row)
	c.Accepted = p.accepted.in(row)
	if m.Outputs {
		c.Saved = p.saved.in(row)
	}
	if c.Input.Missing() && !m.BlankInputs && (m.Input != "" || c.Saved.Log.Missing()) {
		if p.input.path != nil {
			return nil, fmt.Errorf("this case has no input at %s", quote(m.Input))
		}
		return nil, ErrNoInput
	}
	name := m.pick(m.Name, &p.name, row)
	if !name.scalar() {
		return nil, fmt.Errorf("the name is a list or an object: "+
			"choose another column with labtest.NameField, or none with labtest.NameField(%q)", None)
	}
	c.Name = name.Text()
	c.annotate(p, row)
	for i, s := range p.chosenTags {
		key, v := m.Tags[i], m.pick(m.Tags[i], &s, row)
		if !v.scalar() {
			return nil, fmt.Errorf("the tag %s is a list or an object, and a tag has one value", quote(key))
		}
		if s.path != nil {
			key = s.path[len(s.path)-1]
		}
		if !v.Missing() {
			set(&c.Tags, key, v.Text())
		}
	}
	return c, nil
}

// pick reads a source, and remembers that a column chosen by the user exists.
func (m *mapper) pick(chosen string, s *source, row []member) Value {
	v := s.in(row)
	if chosen != "" && v.kind != absent {
		m.met[chosen] = true
	}
	return v
}

// annotate fills the tags and metadata from the columns that have no other role.
func (c *Case) annotate(p *plan, row []member) {
	var nested []member
	for _, i := range p.others {
		switch v := row[i].Value; {
		case v.kind == cell && v.text == "" && position(row[i].key) == i+1: // a margin, with no header
		case i == p.metadata && v.kind <= null:
		case i == p.metadata && v.kind == object:
			nested = v.members()
		case i == p.tags && v.kind == object && allScalar(v.members()):
			for _, tag := range v.members() {
				set(&c.Tags, tag.key, tag.Text())
			}
		default:
			set(&c.Metadata, row[i].key, v.untyped(asWritten))
		}
	}
	for _, m := range nested {
		if _, clash := c.Metadata[m.key]; clash {
			m.key = "metadata." + m.key
		}
		set(&c.Metadata, m.key, m.untyped(asWritten))
	}
}

func allScalar(members []member) bool {
	return !slices.ContainsFunc(members, func(m member) bool { return !m.scalar() })
}

func set[V any](m *map[string]V, key string, v V) {
	if *m == nil {
		*m = map[string]V{}
	}
	(*m)[key] = v
}

// unused reports an option that matched nothing, which is likely misspelled.
func (m *mapper) unused() error {
	for i, chosen := range append([]string{m.Expected, m.Name}, m.Tags...) {
		if optional := i < 2 && (chosen == "" || chosen == None); !optional && !m.met[chosen] {
			return fmt.Errorf("no case has %s: the columns are %s", quote(chosen), quoteAll(m.plans[0].keys))
		}
	}
	return nil
}
