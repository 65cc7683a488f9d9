package labtest

import (
	"cmp"
	"fmt"
	"hash/maphash"
	"reflect"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/go-json-experiment/json"

	"github.com/golabtest/go-labtest/internal/record"
	"github.com/golabtest/go-labtest/labtest/internal/subtest"
)

// Names and fingerprints are stored in baselines, golden files and reports, so
// the way they are derived here must not change.

// identity is what tells a case from others, now and in later runs.
type identity struct {
	name, subtest   string // subtest is "" if it is the name
	input, expected string // as text, taken before an agent could change them
	fingerprint     record.Digest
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

// valueText returns text as it is, and any other value as JSON if it can.
func valueText[T any](v T) string {
	switch v := any(v).(type) {
	case string:
		return v
	case int:
		return strconv.Itoa(v)
	}
	return otherText(v)
}

func otherText(v any) string {
	if b, ok := v.([]byte); ok {
		return string(b)
	}
	if rv := reflect.ValueOf(v); rv.Kind() == reflect.String {
		return rv.String()
	}
	if text, err := json.Marshal(v, record.JSON); err == nil {
		return string(text)
	}
	return fmt.Sprintf("%+v", v)
}

// identify names the cases. Derived names that clash are told apart by the
// expected answer, and cases that are alike in that too by their order.
func identify[I, O any](dataset Dataset[I, O]) ([]identity, error) {
	ids := make([]identity, len(dataset))
	for i := range dataset {
		c, id := &dataset[i], &ids[i]
		id.input = valueText(c.Input)
		if !c.origin.noExpected || !reflect.ValueOf(&c.Expected).Elem().IsZero() {
			id.expected = valueText(c.Expected)
		}
		inputHash := hashText(hashStart, id.input)
		h := hashText(inputHash, id.expected)
		for _, answer := range c.Accepted {
			h = hashText(h, valueText(answer))
		}
		id.fingerprint = record.Digest(h)

		if id.name = strings.ToValidUTF8(c.Name, "\uFFFD"); id.name == "" {
			id.name = derivedName(id.input, inputHash)
			if talk, ok := any(&c.Input).(*Conversation); ok {
				id.name = derivedName(talk.userWords(), hashText(hashStart, talk.userWords()))
			}
		} else if name := subtest.Name(id.name); name != id.name {
			id.subtest = name
		}
	}

	twins, given := map[string]int{}, map[string]int{}
	for _, i := range clashes(ids) {
		id := &ids[i]
		if dataset[i].Name == "" {
			id.name += "-" + shortHash(uint64(id.fingerprint))
			stem := id.name
			if twins[stem]++; twins[stem] > 1 {
				id.name += "-" + strconv.Itoa(twins[stem])
			}
			continue
		}
		if first, taken := given[id.name]; taken {
			return nil, fmt.Errorf("%s and %s have the same name %q: rename one, or leave names empty to derive them", dataset.place(first), dataset.place(i), id.name)
		}
		given[id.name] = i
		if id.subtest != "" {
			id.subtest += "~" + shortHash(hashText(hashStart, id.name))
		}
	}
	return ids, nil
}

// clashes returns, in order, the cases that share their subtest name with
// another. A table of every name would miss the cache twice for each case, so a
// bit set of their hashes first rules out nearly all.
func clashes(ids []identity) (shared []int) {
	key := func(i int) string { return cmp.Or(ids[i].subtest, ids[i].name) }
	words, seed := len(ids)/4+1, maphash.MakeSeed()
	once, twice, bits := make([]uint64, words), make([]uint64, words), make([]uint32, len(ids))
	for i := range ids {
		bit := uint32(maphash.String(seed, key(i)) % uint64(words*64))
		twice[bit/64] |= once[bit/64] & (1 << (bit % 64))
		once[bit/64] |= 1 << (bit % 64)
		bits[i] = bit
	}
	counts := map[string]int{}
	for i, bit := range bits {
		if twice[bit/64]&(1<<(bit%64)) != 0 {
			counts[key(i)]++
			shared = append(shared, i)
		}
	}
	return slices.DeleteFunc(shared, func(i int) bool { return counts[key(i)] == 1 })
}

// place says where a case is, for an error message.
func (d Dataset[I, O]) place(i int) string {
	if source := d[i].origin.source(); source != "" {
		return source
	}
	return "case " + strconv.Itoa(i+1)
}

func (o origin) source() string {
	if o.file == "" {
		return ""
	}
	return o.file + ":" + strconv.Itoa(o.line)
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

var literalName = regexp.MustCompile(`^(func)?\d+$`)

// functionName returns the name of the agent's function or method.
func functionName[I, O any](agent Agent[I, O]) string {
	if p := speakersOf(agent); p != nil && p.agent != nil {
		return functionName(p.agent)
	}
	name := runtime.FuncForPC(reflect.ValueOf(agent).Pointer()).Name()
	name = strings.TrimSuffix(strings.ReplaceAll(name, "[...]", ""), "-fm")
	name = name[strings.LastIndex(name, ".")+1:]
	if name == "" || literalName.MatchString(name) {
		return "unknown"
	}
	return name
}
