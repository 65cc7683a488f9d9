package secret

import (
	"slices"
	"sync"
	"sync/atomic"
)

// index finds many values in one pass over a text. A bit set of their first
// bytes rules out nearly every position without taking the lock.
type index struct {
	used   atomic.Bool
	starts [1 << 10]atomic.Uint64

	mu      sync.RWMutex
	forms   map[string]bool
	lengths map[string][]int // of the forms, by their first minLength bytes
}

// startBit hashes the first four bytes of s to a place in index.starts.
func startBit(s string) (word uint32, bit uint64) {
	h := (uint32(s[0]) | uint32(s[1])<<8 | uint32(s[2])<<16 | uint32(s[3])<<24) * 2654435761
	return h >> 22, 1 << (h >> 16 & 63)
}

func (x *index) add(values []string) {
	for _, value := range values {
		x.mu.RLock()
		known := x.forms[value]
		x.mu.RUnlock()
		if !known && distinctive(value) {
			x.addForms(formsOf(value))
		}
	}
}

func (x *index) addForms(forms []string) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.forms == nil {
		x.forms, x.lengths = map[string]bool{}, map[string][]int{}
	}
	for _, form := range forms {
		x.forms[form] = true
		if start := form[:minLength]; !slices.Contains(x.lengths[start], len(form)) {
			x.lengths[start] = append(x.lengths[start], len(form))
		}
		word, bit := startBit(form)
		x.starts[word].Or(bit)
	}
	x.used.Store(true)
}

// find appends the places in text that hold one of the values.
func (x *index) find(text string, spans []Span) []Span {
	if !x.used.Load() {
		return spans
	}
	for i := 0; i+minLength <= len(text); i++ {
		if word, bit := startBit(text[i : i+4]); x.starts[word].Load()&bit != 0 {
			if n := x.longestAt(text[i:]); n > 0 {
				spans = append(spans, Span{Start: i, End: i + n})
			}
		}
	}
	return spans
}

func (x *index) longestAt(text string) (longest int) {
	x.mu.RLock()
	defer x.mu.RUnlock()
	for _, n := range x.lengths[text[:minLength]] {
		if n > longest && n <= len(text) && x.forms[text[:n]] {
			longest = n
		}
	}
	return longest
}
