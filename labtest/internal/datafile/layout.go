package datafile

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// None says, in a [Layout], that no column plays the role.
const None = "-"

// Layout says which columns play which role. Each is a name, a path or a
// position; where it is empty, the usual names are tried.
type Layout struct {
	Input, Expected, Name string
	Tags                  []string
	Within                string // the path of the list of cases
	// A struct type may take its fields from several columns.
	InputType, OutputType reflect.Type

	Outputs     bool // each row has an agent's output too, or a conversation
	Output      string
	BlankInputs bool // the caller deals with a row whose input is blank
}

// A role is a part that a column can play.
type role struct {
	name   string
	option string   // the call that chooses the column %s
	usual  []string // folded
}

var (
	inputRole    = role{"input", `labtest.Fields(%s, "")`, []string{"input", "inputs", "question", "prompt"}}
	expectedRole = role{"expected output", `labtest.Fields("", %s)`,
		[]string{"expected", "expectedoutput", "expectedanswer", "target", "ideal", "answer"}}
	nameRole = role{"name", "labtest.NameField(%s)", []string{"name", "id"}}
)

func (r role) fits(key string) bool { return slices.Contains(r.usual, Fold(key)) }

// Fold makes "Expected Output", expected_output and expectedOutput alike. A
// leading underscore stays, since tools use it to set a column apart.
func Fold(name string) string {
	name = strings.TrimSpace(name)
	rest := strings.TrimLeft(name, "_")
	return name[:len(name)-len(rest)] + strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || unicode.IsSpace(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, rest)
}

// indexOf finds name among keys, as it is spelled or else folded.
func indexOf(keys []string, name string) int {
	if i := slices.Index(keys, name); i >= 0 {
		return i
	}
	name = Fold(name)
	return slices.IndexFunc(keys, func(key string) bool { return Fold(key) == name })
}

// position returns the column that name gives by number, from 1, or 0.
func position(name string) int {
	n, _ := strconv.Atoi(name)
	return max(n, 0)
}

// A source is where a row keeps one of its roles. The zero source is nowhere.
type source struct {
	columns  []int
	path     []string // below the only column
	gathered bool     // the columns are the fields of a struct
}

func (s source) found() bool { return len(s.columns) > 0 }

// whole returns the columns that s uses up.
func (s source) whole() []int {
	if s.path != nil {
		return nil
	}
	return s.columns
}

// holds reports whether any of other is inside s.
func (s source) holds(other source) bool {
	covers := func(a, b string) bool { return a == every || strings.EqualFold(a, b) }
	return len(s.path) <= len(other.path) && slices.EqualFunc(s.path, other.path[:len(s.path)], covers) &&
		slices.ContainsFunc(other.columns, func(i int) bool { return slices.Contains(s.columns, i) })
}

func (s source) in(row []member) Value {
	if len(s.columns) == 0 {
		return Value{}
	}
	if !s.gathered && s.path == nil {
		return row[s.columns[0]].Value
	} else if !s.gathered {
		return row[s.columns[0]].follow(s.path)
	}
	var columns []member
	for _, i := range s.columns {
		columns = append(columns, row[i])
	}
	if !slices.ContainsFunc(columns, func(m member) bool { return !m.Missing() }) {
		return Value{}
	}
	return Value{kind: object, parts: columns}
}

// locate finds a column that the user chose.
func locate(keys []string, name string) source {
	if i := indexOf(keys, name); i >= 0 {
		return source{columns: []int{i}}
	}
	if n := position(name); n > 0 && n <= len(keys) {
		return source{columns: []int{n - 1}}
	}
	if path := steps(name); len(path) > 1 {
		if i := indexOf(keys, path[0]); i >= 0 {
			return source{columns: []int{i}, path: path[1:]}
		}
	}
	return source{}
}

// savedKeys are those of a saved case, which always has its metadata.
var savedKeys = []string{"name", "input", "expected_output", "accepted_outputs", "tags", "metadata"}

// spread returns the fields of t that the columns of row may fill. There are
// none if the row plainly holds the whole value in one column, even though a
// field has that column's name.
func (r role) spread(row []member, t reflect.Type) *structFields {
	fields, keys := spreadOf(t), keysOf(row)
	foreign := func(key string) bool { return !slices.Contains(savedKeys, key) }
	if slices.Contains(keys, "metadata") && !slices.ContainsFunc(keys, foreign) {
		return nil
	}
	for _, m := range row {
		if i := fields.index(m.key); i >= 0 && m.kind == object && r.fits(m.key) {
			k := indirect(indirect(t).FieldByIndex(fields.indexes[i]).Type).Kind()
			if k != reflect.Struct && k != reflect.Map && k != reflect.Interface {
				return nil
			}
		}
	}
	return fields
}

// find locates a role among the columns that are not taken.
func (r role) find(keys []string, chosen string, spread *structFields, taken []int) (source, error) {
	if chosen == None {
		return source{}, nil
	} else if chosen != "" {
		return locate(keys, chosen), nil
	}
	var usual, fields []int
	for i, key := range keys {
		if spread.index(key) >= 0 {
			fields = append(fields, i)
		} else if r.fits(key) && !slices.Contains(taken, i) {
			usual = append(usual, i)
		}
	}
	switch {
	case len(usual) == 0:
		return source{columns: fields, gathered: true}, nil
	case len(usual) > 1:
		first := quote(keys[usual[0]])
		return source{}, fmt.Errorf("both %s and %s could be the %s: choose one with "+r.option,
			first, quote(keys[usual[1]]), r.name, first)
	}
	return source{columns: usual}, nil
}

// hasInput reports whether a row with these columns could be a case.
func (l *Layout) hasInput(keys []string) bool {
	switch {
	case l.Input == "" && l.findLog(keys).found():
		return true
	case position(l.Input) > 0 && !l.positional():
		return locate(keys, l.Expected).found()
	case l.Input != "":
		return locate(keys, l.Input).found()
	}
	s, ambiguous := inputRole.find(keys, "", spreadOf(l.InputType), nil)
	return s.found() || ambiguous != nil
}

func (l *Layout) hasExpected(keys []string) bool {
	s, ambiguous := expectedRole.find(keys, l.Expected, spreadOf(l.OutputType), nil)
	return s.found() || ambiguous != nil
}

func (l *Layout) noInput(keys []string) error {
	if l.Input != "" {
		return fmt.Errorf("there is no column %s among %s", quote(l.Input), quoteAll(keys))
	}
	if l.Outputs {
		return fmt.Errorf(`this is no conversation and no case: found no "messages" and no input among %s`,
			quoteAll(keys))
	}
	if spreadOf(l.InputType) == nil && max(indexOf(keys, "turns"), indexOf(keys, "goal")) >= 0 {
		return fmt.Errorf("found no input among %s: load conversations with "+
			"labtest.LoadAs[labtest.Conversation, string], or choose a column with labtest.Fields", quoteAll(keys))
	}
	names := "input, question or prompt"
	if fields := spreadOf(l.InputType); fields != nil {
		names = fmt.Sprintf("input, or after a field of %v", l.InputType)
	}
	return fmt.Errorf("found no input among %s: call a column %s, or choose one with labtest.Fields",
		quoteAll(keys), names)
}

// positional reports whether the columns were chosen by number alone.
func (l *Layout) positional() bool {
	return position(l.Input) > 0 && (position(l.Expected) > 0 || l.Expected == "" || l.Expected == None)
}

// namesPositions reports whether cells are a header for a positional layout.
func (l *Layout) namesPositions(cells []string) bool {
	names := func(r role, chosen string) bool {
		n := position(chosen)
		return n == 0 || n <= len(cells) && r.fits(cells[n-1])
	}
	return names(inputRole, l.Input) && names(expectedRole, l.Expected)
}
