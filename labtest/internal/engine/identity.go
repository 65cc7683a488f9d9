package engine

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/internal/values/deep"
	"github.com/golabtest/go-labtest/labtest/internal/subtest"
)

// Names and fingerprints are stored in baselines, golden files and reports, so
// the way they are derived here must not change.

// identity is what tells a case from others, now and in later runs.
type identity struct {
	name, subtest   string // subtest is "" if it is the name
	input, expected string // as text, taken before an agent could change them
	fingerprint     record.Digest
	tags            map[string]string // with secrets masked
}

const hashStart = 14695981039346656037

// hashText continues a 64-bit FNV-1a hash over s and a byte that UTF-8 lacks.
// It is spelled out because hash/fnv would allocate twice for each case.
func hashText(h uint64, s string) uint64 {
	const prime = 1099511628211
	for i := range len(s) {
		h = (h ^ uint64(s[i])) * prime
	}
	return (h ^ 0xff) * prime
}

// mix spreads every bit of a hash over all others, as SplitMix64 does.
func mix(h uint64) uint64 {
	h = (h ^ h>>30) * 0xbf58476d1ce4e5b9
	h = (h ^ h>>27) * 0x94d049bb133111eb
	return h ^ h>>31
}

// identify names the cases. Derived names that clash are told apart by the
// expected answer, and cases that are alike in that too by their order.
func identify(cases []Case, mask func(string) string) ([]identity, error) {
	ids := make([]identity, len(cases))
	uses := make(map[string]int32, len(cases)) // of each name, as -run would spell it
	for i := range cases {
		ids[i] = cases[i].identity(mask)
		uses[cmp.Or(ids[i].subtest, ids[i].name)]++
	}
	if len(uses) == len(cases) {
		return ids, nil
	}

	twins, given := map[string]int{}, map[string]int{}
	for i := range ids {
		id := &ids[i]
		if uses[cmp.Or(id.subtest, id.name)] == 1 {
			continue
		}
		if cases[i].Name == "" {
			id.name += "-" + shortHash(uint64(id.fingerprint))
			stem := id.name
			if twins[stem]++; twins[stem] > 1 {
				id.name += "-" + strconv.Itoa(twins[stem])
			}
			continue
		}
		if other, taken := given[id.name]; taken {
			fix := "leave names empty to derive them"
			if cases[i].File != "" {
				fix = `choose another column with labtest.NameField, or none with labtest.NameField("-")`
			}
			return nil, fmt.Errorf("%s and %s have the same name %q: rename one, or %s",
				cases[other].Place(other), cases[i].Place(i), id.name, fix)
		}
		given[id.name] = i
		if id.subtest != "" {
			id.subtest += "~" + shortHash(hashText(hashStart, id.name))
		}
	}
	return ids, nil
}

func (c *Case) identity(mask func(string) string) identity {
	id := identity{input: record.Text(c.Input), tags: c.Tags}
	if !c.Blank {
		id.expected = record.Text(c.Expected)
	}
	inputHash := hashText(hashStart, id.input)
	h := hashText(inputHash, id.expected)
	for _, answer := range c.Accepted {
		h = hashText(h, record.Text(answer))
	}
	id.fingerprint = record.Digest(h)

	switch {
	case c.Name != "":
		id.name = mask(strings.ToValidUTF8(c.Name, "\uFFFD"))
		if name := subtest.Name(id.name); name != id.name {
			id.subtest = name
		}
	case c.NameFrom != "":
		id.name = derivedName(mask(c.NameFrom), hashText(hashStart, c.NameFrom))
	default:
		id.name = derivedName(mask(id.input), inputHash)
	}
	for _, value := range c.Tags {
		if mask(value) != value {
			id.tags = deep.MapStrings(c.Tags, mask)
		}
	}
	return id
}

// Place says where the i-th case is, for an error message.
func (c *Case) Place(i int) string { return cmp.Or(c.source(), "case "+strconv.Itoa(i+1)) }

func (c *Case) source() string {
	if c.File == "" {
		return ""
	}
	return c.File + ":" + strconv.Itoa(c.Line)
}

// derivedName returns the first words of the input and a hash of all of it.
func derivedName(input string, hash uint64) string {
	const mostBytes, mostRead = 32, 256
	var buffer [mostBytes + 16]byte
	name, inWord := buffer[:0], false
	for at, r := range input {
		if len(name) >= mostBytes || at > mostRead {
			break
		}
		switch {
		case r >= 'a' && r <= 'z' || r >= '0' && r <= '9':
			name, inWord = append(name, byte(r)), true
		case r >= 'A' && r <= 'Z' || r >= utf8.RuneSelf && unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark):
			name, inWord = utf8.AppendRune(name, unicode.ToLower(r)), true
		case inWord:
			name, inWord = append(name, '-'), false
		}
	}
	if inWord {
		name = append(name, '-')
	}
	return string(appendHash(name, hash))
}

func shortHash(h uint64) string { return string(appendHash(nil, h)) }

func appendHash(b []byte, h uint64) []byte {
	h = mix(h)
	for range 6 {
		b, h = append(b, "0123456789abcdefghjkmnpqrstvwxyz"[h%32]), h/32
	}
	return b
}
