package engine

import (
	"cmp"
	"fmt"
	"hash/maphash"
	"slices"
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

// runName returns the name by which -run selects the case.
func (id *identity) runName() string { return cmp.Or(id.subtest, id.name) }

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
func (p *plan) identify() ([]identity, error) {
	cases := p.Cases
	ids := make([]identity, len(cases))
	for i := range cases {
		p.describeCase(&cases[i], &ids[i])
	}
	if allDiffer(ids) {
		return ids, nil
	}

	uses := map[string]int{}
	for i := range ids {
		uses[ids[i].runName()]++
	}
	twins, given := map[string]int{}, map[string]int{}
	for i := range ids {
		id := &ids[i]
		if uses[id.runName()] == 1 {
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

// allDiffer is true only if no two cases share a name. It sorts their hashes, as
// a map of a million names would be the slowest part of a plan.
func allDiffer(ids []identity) bool {
	hashes, seed := make([]uint64, len(ids)), maphash.MakeSeed()
	for i := range ids {
		hashes[i] = maphash.String(seed, ids[i].runName())
	}
	slices.Sort(hashes)
	return len(slices.Compact(hashes)) == len(ids)
}

func (p *plan) describeCase(c *Case, id *identity) {
	id.input, id.tags = record.Text(c.Input), c.Tags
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
		id.name = p.mask(strings.ToValidUTF8(c.Name, "\uFFFD"))
		if name := subtest.Name(id.name); name != id.name {
			id.subtest = name
		}
	case p.NameFrom != nil:
		words := cmp.Or(p.NameFrom(c.Input), id.input)
		id.name = derivedName(p.mask(words), hashText(hashStart, words))
	default:
		id.name = derivedName(p.mask(id.input), inputHash)
	}
	for _, value := range c.Tags {
		if p.mask(value) != value {
			id.tags = deep.MapStrings(c.Tags, p.mask)
		}
	}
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
