package scope

// SetSubtest says by what name -run selects the case that is about to be checked
// or called.
func (c *Call) SetSubtest(name string) { c.subtest = name }

// Subtest returns the name by which -run selects the case, or "" if it cannot.
func (c *Call) Subtest() string {
	if c == nil {
		return ""
	}
	return c.subtest
}

// Expect notes, during a check, an expected output that replaces the dataset's.
func (c *Call) Expect(output any) { c.note(func(n *Notes) { n.expected = output }) }

// TakeExpected returns what Expect has noted since the last call, or nil.
func (c *Call) TakeExpected() (output any) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.notes != nil {
		output, c.notes.expected = c.notes.expected, nil
	}
	return output
}

// OnceScored puts off a change to a file until every scorer of the call has
// succeeded. Outside an eval it makes the change at once.
func (c *Call) OnceScored(change func() error) error {
	if c == nil {
		return change()
	}
	c.note(func(n *Notes) { n.changes = append(n.changes, change) })
	return nil
}

// Scored makes the changes that OnceScored put off.
func (c *Call) Scored() error {
	var changes []func() error
	c.mu.Lock()
	if c.notes != nil {
		changes = c.notes.changes
	}
	c.mu.Unlock()
	for _, change := range changes {
		if err := change(); err != nil {
			return err
		}
	}
	return nil
}
